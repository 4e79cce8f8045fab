"""On a small corpus the priors are steadied, and the start is a consensus."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import samples
from scipy.optimize import linear_sum_assignment

import ladle
from ladle.core.priors import evidence
from ladle.training.search.consensus import agreed
from ladle.training.starting import Recipe


def headlines(n_documents=800, n_themes=6, seed=0):
    """Six words each: most are of the theme, with a long tail, and the rest are of none."""
    random, labels = np.random.default_rng(seed), np.arange(n_documents) % n_themes
    weights = 1 / np.arange(20, 620)
    ranks = random.choice(600, (n_documents, 6), p=weights / weights.sum())
    themes = np.where(random.random(ranks.shape) < 0.6, labels[:, None], n_themes)
    return [[f"w{word}" for word in row] for row in 600 * themes + ranks], labels


def accuracy(lda, labels):
    table = pd.crosstab(labels, lda.doc_topic_.argmax(axis=1)).to_numpy()
    return table[linear_sum_assignment(table, maximize=True)].sum() / len(labels)


def test_short_documents_land_in_their_themes_topic():
    documents, labels = headlines()
    steadied = ladle.LDA(6, random_state=0).fit(documents)
    with patch("ladle.core.priors.evidence", return_value=1.0):
        plain = ladle.LDA(6, random_state=0).fit(documents)
    assert accuracy(steadied, labels) > 0.7 > 0.5 > accuracy(plain, labels)
    np.testing.assert_allclose(steadied.doc_topic_prior_, 1 / 6, rtol=0.05)
    assert steadied.topic_word_prior_ == pytest.approx(0.1, rel=0.05)


def test_the_rule_fades_and_leaves_a_large_corpus_alone():
    trusts = [evidence(n_tokens, 2000) for n_tokens in (1e4, 5e4, 7e4, 9e4, 1e5, 1e7)]
    assert trusts == pytest.approx([0.01, 0.25, 0.49, 0.81, 1, 1])
    finalists = []
    for n_tokens in 10_000, 50_000, 70_000, 90_000, 100_000:
        corpus = ladle.Corpus(np.arange(n_tokens) % 2000, np.arange(0, n_tokens + 1, 10), 2000)
        finalists.append(Recipe(10).start(corpus).run.plan.n_finalists)
    assert finalists == [16, 8, 8, 4, 1]
    corpus = ladle.simulate(600, 300, 4, length=80).corpus
    steadied = ladle.LDA(4, max_iter=30, n_starts=4, random_state=0).fit(corpus)
    with patch("ladle.core.priors.evidence", return_value=1.0):
        plain = ladle.LDA(4, max_iter=30, n_starts=4, random_state=0).fit(corpus)
    samples.assert_same_fit(steadied, plain)


def test_a_given_prior_stays():
    options = {"doc_topic_prior": 0.7, "topic_word_prior": 0.003, "n_starts": 4, "max_iter": 40}
    lda = ladle.LDA(6, **options).fit(headlines(120)[0])
    assert (list(lda.doc_topic_prior_), lda.topic_word_prior_) == ([0.7] * 6, 0.003)


def test_threads_and_saving_change_nothing(tmp_path):
    documents = headlines(300)[0]
    one, two = (
        ladle.LDA(6, max_iter=40, n_starts=5, n_jobs=n_jobs, random_state=0).fit(documents)
        for n_jobs in (1, 2)
    )
    two.save(tmp_path / "model.ladle")
    loaded = ladle.load(tmp_path / "model.ladle")
    assert len(one.model_.run.other_fits.top_words) == 4
    samples.assert_same_fit(one.resume(30), loaded.resume(30))
    assert one.diagnostics().equals(loaded.diagnostics())
    common = one.topics(1).words[0]
    assert one.refine(drop_words=common, n_iter=10).diagnostics().reliability.mean() > 0.2


def test_the_consensus_outvotes_each_chains_own_mistakes():
    random, lengths = np.random.default_rng(0), np.tile([1, 3, 7], 100)
    truth = random.choice(4, 300, p=[0.6, 0.25, 0.1, 0.05])
    chains = []
    for _ in range(12):  # each numbers its topics in its own way, and errs on a fifth
        topics = np.where(random.random(300) < 0.2, random.integers(4, size=300), truth)
        chains.append(np.repeat(random.permutation(4)[topics], lengths).astype(np.uint16))
    found = agreed(chains, lengths, 4)
    assert len(set(zip(found, np.repeat(truth, lengths), strict=True))) == len(set(found)) == 4
