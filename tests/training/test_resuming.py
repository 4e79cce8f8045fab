import pickle
import warnings

import numpy as np
import pytest
import samples

import ladle
from ladle.errors import LadleWarning


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_a_model_owns_its_data(table):
    corpus = ladle.Corpus.read(table)
    lda = ladle.LDA(3, max_iter=40, random_state=0).fit(corpus)
    expected = lda.prevalence("theme"), lda.top_documents(0)
    for theirs in corpus, lda.corpus_:
        theirs.metadata.sort_values("theme", inplace=True)
    # Sorted before a fit, rows still belong to their documents.
    again = ladle.LDA(3, max_iter=40, random_state=0).fit(corpus)
    corpus.metadata["theme"] = "changed"
    corpus.excerpts.reverse()
    for model in lda, again:
        assert model.prevalence("theme").equals(expected[0])
        assert model.top_documents(0).equals(expected[1])
    corpus.metadata.drop(index=3, inplace=True)
    with pytest.raises(ladle.LadleError, match="89 rows for 90"):
        again.fit(corpus)


@pytest.mark.slow
def test_a_document_of_millions_of_tokens_gets_its_true_mix():
    lda = ladle.LDA(2, doc_topic_prior=0.1, max_iter=50, random_state=0).fit(np.eye(2) * 500)
    assert lda.transform([[2_700_000, 300_000]]).max() == pytest.approx(0.9, abs=1e-3)


def test_added_texts_are_split_as_the_models_were(here, tmp_path):
    (tmp_path / "some.txt").write_text("\n".join(samples.texts(30)))
    here("train some.txt -k 3 --split 14 --sweeps 20 -o out")
    in_python = ladle.load("out/model.ladle").resume(5, add=samples.texts(30, seed=1))
    (tmp_path / "some.txt").write_text("\n".join(samples.texts(30, seed=1)))
    assert "Warning" not in here("resume out/model.ladle --add some.txt --sweeps 5").err.replace(
        "Warning: The fit", ""
    )
    lda = ladle.load("out/model.ladle")
    assert list(lda.corpus_.ids) == [f"{row}#{part}" for row in range(60) for part in (1, 2)]
    samples.assert_same_fit(lda, in_python)
    with pytest.warns(LadleWarning, match="split=14"):
        lda.resume(1, add=ladle.Corpus.read("some.txt"))


def test_ids_that_the_model_has_get_a_warning(fitted):
    other_texts = ladle.Corpus.from_texts(samples.texts(seed=1), ids=fitted.corpus_.ids)
    with pytest.warns(LadleWarning, match="90 added documents have an id .* 000, 001"):
        fitted.resume(1, add=other_texts)


@pytest.mark.parametrize(("given", "expected"), [("auto", 4), (1, 1)])
def test_partitions_follow_the_corpus_unless_they_were_given(given, expected, tmp_path):
    counts = ladle.simulate(3000, 2000, 5, length=100, eta=0.5).corpus.to_matrix()
    ladle.LDA(5, max_iter=5, partitions=given).fit(counts[:50]).save(tmp_path / "m.ladle")
    lda = ladle.load(tmp_path / "m.ladle").resume(2, add=counts[50:]).resume(1)
    assert lda.model_.settings.partitions == expected


def test_changed_parameters_are_honoured_or_named(fitted):
    fitted.set_params(
        doc_topic_prior=0.7, topic_word_prior="per_word", sampler="sparse", n_averaged=2
    )
    lda = pickle.loads(pickle.dumps(fitted))
    with pytest.warns(LadleWarning, match="ignores the change to doc_topic_prior, n_averaged"):
        lda.resume()
    with warnings.catch_warnings(action="error", category=LadleWarning):
        lda.resume(30)
    assert list(lda.doc_topic_prior_) == [0.7] * 3
    assert (lda.model_.settings.sampler, lda.model_.n_states) == ("sparse", 2)
    assert np.ptp(lda.topic_word_prior_) > 0
    with pytest.warns(LadleWarning, match="ignores the change to n_components\\."):
        assert len(lda.set_params(n_components=5).resume(5).topics()) == 3
    with pytest.raises(ladle.LadleError, match="alpha"):
        lda.set_params(n_components=3, doc_topic_prior=-1).resume(5)
