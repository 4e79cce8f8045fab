"""Many long texts: a sample is embedded, and all get their vectors from their words."""

import pickle

import invented
import numpy as np
import pytest

import ladle
from ladle.core.document_prior import EncoderName
from ladle.corpus import word_vectors
from ladle.report.prior_methods import described
from ladle.text.encoder import Encoder
from ladle.training import side_input

N_EMBEDDED = 150
THEMES = np.arange(400) % 4
RANDOM = np.random.default_rng(0)
MEANINGS = RANDOM.normal(size=(40, 24)).repeat(40, axis=0) + RANDOM.normal(size=(1600, 24))
MEANING_OF = dict(zip(invented.WORDS, MEANINGS, strict=True))


def meanings(texts):
    return np.array([sum(MEANING_OF.get(word, 0) for word in text.split()) for text in texts])


def long_texts(themes=THEMES, seed=0, length=60):
    return invented.on_themes(np.random.default_rng(seed), themes, length, purity=0.4)


@pytest.fixture(autouse=True)
def embedded(monkeypatch):
    """The texts that a named encoder was given, each with the pieces that it could read."""
    given = []

    def embed(texts, most_pieces=4):
        given.extend((text, most_pieces) for text in texts)
        return meanings(texts)

    named = Encoder(embed, EncoderName("invented", "1", "0" * 64))
    monkeypatch.setattr(
        side_input, "encoder_for", lambda own, *_: Encoder(own, None) if callable(own) else named
    )
    monkeypatch.setattr(word_vectors, "FEWEST_EMBEDDED", N_EMBEDDED)
    return given


def fit(texts, n_topics=4, encoder="auto", **options):
    options = {"max_iter": 60, "n_starts": 2, "random_state": 0} | options
    return ladle.LDA(n_topics, encoder=encoder, **options).fit(texts)


def vectors_of(lda):
    return lda.model_.documents.features.vectors.astype(float)


def test_a_sample_is_embedded_and_the_others_get_nearly_their_own_vectors(embedded):
    lda = fit(texts := long_texts())
    assert len(embedded) == N_EMBEDDED and {pieces for _, pieces in embedded} == {1}
    own, found = vectors_of(fit(texts, encoder=meanings)), vectors_of(lda)
    cosines = (own * found).sum(axis=1) / np.sqrt((own**2).sum(axis=1) * (found**2).sum(axis=1))
    assert cosines[~np.isin(texts, [text for text, _ in embedded])].mean() > 0.9
    assert lda.agreement(THEMES).accuracy > 0.97
    assert "openings of 150 texts" in str(next(described(lda.model_.sources, ())))


@pytest.mark.parametrize("texts", [long_texts(length=30), long_texts(THEMES[:N_EMBEDDED])])
def test_short_or_few_texts_are_all_embedded(texts, embedded):
    assert fit(texts).model_.sources.word_vectors is None and len(embedded) == len(texts)


def test_new_and_added_texts_get_the_same_vectors_with_no_encoder(embedded, tmp_path):
    lda, new = fit(long_texts()), long_texts(THEMES[:20], seed=1)
    embedded.clear()
    lda.save(tmp_path / "whole.ladle")
    lda.save(tmp_path / "bare.ladle", documents=False)
    mixes = lda.transform(new)
    assert (mixes.argmax(axis=1) == lda.doc_topic_[:20].argmax(axis=1)).mean() > 0.9
    for again in ladle.load(tmp_path / "bare.ladle"), pickle.loads(pickle.dumps(lda)):
        np.testing.assert_array_equal(again.transform(new), mixes)
    backwards = [" ".join(text.split()[::-1]) for text in long_texts()[:5]]
    longer = ladle.load(tmp_path / "whole.ladle").resume(5, add=backwards)
    np.testing.assert_array_equal(vectors_of(longer)[-5:], vectors_of(lda)[:5])
    assert not embedded


def test_another_fit_takes_them_on_any_threads(embedded):
    lda = fit(texts := long_texts(), n_jobs=1)
    np.testing.assert_array_equal(fit(texts, n_jobs=2).doc_topic_, lda.doc_topic_)
    embedded.clear()
    again = ladle.LDA(4, max_iter=60, n_starts=2, random_state=0).fit(texts, vectors=lda)
    np.testing.assert_array_equal(again.transform(texts[:3]), lda.transform(texts[:3]))
    assert not embedded


def test_a_text_with_no_word_has_no_mix():
    assert fit([*long_texts(), "the of"]).model_.is_placed.tolist() == [True] * 400 + [False]


def test_they_are_no_evidence_of_themes():
    texts = invented.random_words(np.random.default_rng(0), 400, 90)
    lda = fit(texts, max_iter=150)
    assert lda.model_.sources.word_vectors and lda.verdict().grade == "noise"
