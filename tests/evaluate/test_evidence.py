import numpy as np
import pandas as pd
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from scipy import stats

import ladle
from ladle.corpus.dates import as_dates
from ladle.evaluate.coherence import _together, by_documents, by_windows
from ladle.evaluate.regression import q_values_of


def test_coherence_worked_by_hand():
    corpus = ladle.Corpus.from_tokens([["a", "b"], ["a", "b"], ["a"], ["c"]])
    top = np.array([[0, 1], [0, 2]])
    scores = by_documents(top, corpus) | by_windows(top, corpus)
    npmi = np.log(0.5 / (0.75 * 0.5)) / -np.log(0.5)
    assert scores["npmi"] == pytest.approx([npmi, -1])
    assert scores["umass"] == pytest.approx([np.log(2 / 3), np.log(1e-12 / 0.75)])
    assert scores["c_v"][0] == pytest.approx((1 + npmi) / np.sqrt(2 + 2 * npmi**2))


def test_coherence_against_gensim():
    corpus = ladle.simulate(80, 60, 4, length=20, eta=0.2).corpus
    documents = [list(corpus.vocabulary[words]) for words in corpus.words.reshape(80, 20)]
    lda = ladle.LDA(4, max_iter=100, random_state=0).fit(corpus)
    for ours, theirs in ("umass", "u_mass"), ("c_v", "c_v"):
        model = CoherenceModel(
            topics=list(lda.topics().words),
            texts=documents,
            dictionary=Dictionary(documents),
            coherence=theirs,
            processes=1,
        )
        np.testing.assert_allclose(
            lda.diagnostics()[ours], model.get_coherence_per_topic(), rtol=1e-5
        )


def test_sliding_windows_against_counting_each():
    corpus = ladle.simulate(6, 12, 2, length=[0, 3, 5, 20, 9, 40], eta=1).corpus
    documents = np.split(corpus.words, corpus.offsets[1:-1])
    held = (
        np.array(
            [np.isin([3, 0, 7], d[s : s + 5]) for d in documents for s in range(max(1, len(d) - 4))]
        )
        * 1
    )
    np.testing.assert_allclose(
        _together(np.array([[3, 0, 7]]), corpus, 5)[0], held.T @ held / len(held)
    )


def test_separate_themes_are_exclusive_and_unalike(fitted):
    table = fitted.diagnostics()
    assert (table.exclusivity > 0.99).all()
    assert (table.similarity < 0.01).all()
    assert (table.closest != table.topic).all()


def test_relevance_demotes_a_word_that_every_topic_has():
    counts = pd.DataFrame([[9, 5, 0], [9, 0, 5]] * 30, columns=["common", "left", "right"])
    lda = ladle.LDA(2, doc_topic_prior=0.01, max_iter=200, random_state=0).fit(counts)
    assert [words[0] for words in lda.topics().words] == ["common", "common"]
    assert {words[0] for words in lda.topics(relevance=0).words} == {"left", "right"}


def test_perplexity_favours_the_true_k_and_ignores_the_size_of_the_test_set():
    counts = ladle.simulate(600, 400, 8, length=60).corpus.to_matrix()
    few, right = (ladle.LDA(k, max_iter=200, random_state=0).fit(counts[:500]) for k in (3, 8))
    assert right.perplexity(counts[500:]) < 0.8 * few.perplexity(counts[500:])
    assert right.score(counts[500:]) == pytest.approx(
        (right.score(counts[500:550]) + right.score(counts[550:])) / 2
    )


@pytest.mark.parametrize(("true_k", "seed"), [(5, 0), (10, 1), (20, 2), (40, 3)])
@pytest.mark.slow
def test_choose_finds_the_planted_k(true_k, seed):
    corpus = ladle.simulate(700, 800, true_k, length=60, eta=0.02, seed=seed).corpus
    choice = ladle.choose(corpus, [5, 10, 20, 40], random_state=seed, max_iter=300)
    assert choice.best == true_k
    assert ("doesn't separate" in choice.reason) == bool(choice.tied)


def test_prevalence(fitted):
    table = fitted.prevalence("THEME").set_index(["theme", "topic"]).loc["space", 1]
    shares = fitted.doc_topic_[1::3, 1]
    assert (table.share, table.documents) == (pytest.approx(shares.mean()), 30)
    assert (table.low, table.high) == pytest.approx(
        stats.t.interval(0.95, 29, shares.mean(), stats.sem(shares) + 1e-12), abs=1e-6
    )
    assert list(fitted.prevalence("date", period="year").date.unique()) == [
        str(year) for year in range(2000, 2010)
    ]
    assert list(fitted.prevalence(["a", None] * 45).group.unique()) == ["a", "(missing)"]


@pytest.mark.parametrize(
    "spelling",
    [
        "2021-03-25",
        "2021/3/25 14:00",
        "25.03.2021",
        "3/25/21",
        "25 March 2021",
        "Mar 25, 2021",
        "2021年3月25日",
        20210325,
        "2021-03-25T23:00:00+08:00",
    ],
)
def test_date_spellings(spelling):
    assert as_dates(pd.Series([spelling]))[0] == pd.Timestamp("2021-03-25")


def test_ambiguous_dates_are_named():
    column = pd.Series(["03/04/2021", "05/06/2021"])
    with pytest.raises(ladle.LadleError, match="ambiguous"):
        as_dates(column)
    assert as_dates(column, dayfirst=True)[0].month == 4
    assert as_dates(pd.Series(["march", "mayor"])) is None


@pytest.mark.parametrize("eta", [0.01, "per_word"])
def test_rankings_from_sparse_counts_equal_plain_ones(eta, monkeypatch):
    monkeypatch.setattr("ladle.runtime.memory._PIECE_BYTES", 8 * 60 * 7)
    corpus = ladle.simulate(80, 150, 8, length=12, seed=0).corpus
    options = {"topic_word_prior": eta, "n_averaged": 2, "keywords": {"A": [str(corpus.words[0])]}}
    lda = ladle.LDA(60, max_iter=20, random_state=0, **options).fit(corpus)
    phi, counts = lda.topic_word_, corpus.frequencies()
    for relevance in 1, 0.3:
        weights = np.where(counts > 0, np.maximum(counts, 1) ** (relevance - 1.0), 0)
        top = np.argsort(-lda.components_ * weights, axis=1, kind="stable")[:, :10]
        assert lda.topics(10, relevance).words.tolist() == lda.vocabulary_.to_numpy()[top].tolist()
    unit = phi / np.linalg.norm(phi, axis=1, keepdims=True)
    table = lda.diagnostics()
    assert list(table.similarity) == pytest.approx((unit @ unit.T - 2 * np.eye(60)).max(axis=1))
    top = np.argsort(-phi * (counts > 0), axis=1, kind="stable")[:, :10]
    assert list(table.exclusivity) == pytest.approx(
        np.take_along_axis(phi / phi.sum(axis=0), top, 1).mean(axis=1)
    )
    for topic in 0, 59:
        shares = np.where(np.diff(corpus.offsets) > 0, lda.doc_topic_[:, topic], 0)
        assert list(lda.top_documents(topic).share) == pytest.approx(np.sort(shares)[::-1][:10])


@pytest.mark.parametrize("n_tests", [1, 2, 200])
def test_q_values_are_scipys(n_tests):
    p_values = np.random.default_rng(0).beta(0.3, 1, n_tests).round(3)
    assert q_values_of(p_values) == pytest.approx(stats.false_discovery_control(p_values))
