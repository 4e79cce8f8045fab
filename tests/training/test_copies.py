"""Copies of a text shape the topics as a few texts would, and each is counted."""

from pathlib import Path

import numpy as np
import pytest
import samples

import ladle
from ladle import Corpus
from ladle.core.tokens import Tokens

PASTED = "Butter your rocket and tackle the comet with garlic"
TEXTS = samples.texts(60)


def fit(texts, n_jobs=-1, **given):
    corpus = Corpus.from_texts(texts, max_df=1.0)
    lda = ladle.LDA(3, max_iter=40, tol=0, n_starts=0, random_state=0, n_jobs=n_jobs)
    return lda.fit(corpus, **given)


def test_a_pasted_comment_makes_no_topic_and_is_quoted():
    corpus = Corpus.read(Path(__file__).parents[1] / "data/inputs/pasted-comment.csv")
    assert "penguin" not in corpus.vocabulary and corpus.row_counts.answered == 200
    assert (
        '"Copy this lucky penguin' in (note := corpus.summary()["notes"][0]) and "12 times" in note
    )


def test_many_copies_give_the_topics_that_three_give(tmp_path):
    few, many = (fit([*TEXTS, *[PASTED] * n]) for n in (3, 200))
    np.testing.assert_allclose(few.topic_word_, many.topic_word_, atol=0.002)
    assert many.count()["count"].sum() == 260
    assert len(np.unique(many.doc_topic_[60:], axis=0)) <= 3
    tokens = many.model_.documents.sums.sum(axis=0)
    for documents in True, False:
        many.save(tmp_path / "a.ladle", documents=documents)
        loaded = ladle.load(tmp_path / "a.ladle")
        np.testing.assert_allclose(loaded.topics().share, tokens / tokens.sum())
        assert loaded.coarser(2).topics().share.max() > tokens.max() / tokens.sum()


def test_counts_and_short_answers_are_modelled_as_given():
    short = fit([*TEXTS, *["Garlic butter"] * 50])
    matrix = Corpus.from_texts([*TEXTS, *[PASTED] * 50], max_df=1.0).to_matrix()
    for lda in short, ladle.LDA(3, max_iter=5).fit(matrix):
        assert lda.model_.frequencies().sum() == len(lda.assignments_)


@pytest.mark.parametrize("freeze", [False, True])
def test_added_copies_are_left_out_too(freeze, tmp_path):
    lda = fit([*TEXTS, *[PASTED] * 2]).resume(10, add=[PASTED] * 30, freeze=freeze)
    lda.save(tmp_path / "a.ladle")
    model = ladle.load(tmp_path / "a.ladle").model_
    assert len(model.documents.corpus.words) - model.frequencies().sum() == 29 * 5


def test_copies_with_codes_and_vectors_on_any_threads():
    texts = [*TEXTS, *[PASTED] * 20]
    labels = [*[None] * 60, *["A"] * 10, *["B"] * 10]
    vectors = (
        np.eye(4, 8)[[*[0, 1, 2] * 20, *[3] * 20]] + np.random.default_rng(0).random((80, 8)) / 9
    )
    one, two = (fit(texts, n_jobs, labels=labels, vectors=vectors) for n_jobs in (1, 2))
    samples.assert_same_fit(one.resume(5), two.resume(5))
    assert list(one.doc_topic_[60:].argmax(axis=1)) == [0] * 10 + [1] * 10


def test_copies_keep_their_topics_in_a_corpus_of_many_batches(monkeypatch):
    texts = [text for pair in zip(TEXTS, [PASTED] * 60, strict=True) for text in pair]
    whole = fit(texts).resume(5)
    monkeypatch.setattr(Tokens.batches, "__defaults__", (100,))
    samples.assert_same_fit(fit(texts).resume(5), whole)
    topics = np.split(whole.assignments_, whole.corpus_.offsets[1:-1])[1::2]
    assert {each.tobytes() for each in topics} == {each.tobytes() for each in topics[:3]}


def test_texts_with_the_same_few_words_keep_their_own_vectors():
    endings = "it is", "it was", "they are", "they were", "it has been", "we had"
    texts = [f"The garlic and the butter, as {ending}" for ending in endings]
    texts = [*TEXTS, *texts, *[texts[0].upper()] * 10]
    groups = [*[0, 1, 2] * 20, 0, 0, 0, 1, 1, 1, *[0] * 10]
    lda = fit(texts, vectors=np.eye(3)[groups] + np.random.default_rng(0).random((76, 3)) / 9)
    assert set(np.diff(lda.corpus_.offsets)[60:]) == {2}
    assert len(lda.assignments_) - lda.model_.frequencies().sum() == 2 * (11 - 3)
