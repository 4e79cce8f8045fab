"""How often `effects` calls a false difference, how it understates a true one, and its time."""

import argparse
import warnings
from itertools import product
from time import perf_counter

import numpy as np
import pandas as pd
from common import show
from scipy.special import stdtr

import ladle


def by_authors(sizes: np.ndarray, random: np.random.Generator) -> tuple[ladle.LDA, np.ndarray]:
    """Each author has a mix of their own, around which their documents vary."""
    words = random.dirichlet(np.full(500, 0.05), 10)
    authors = np.repeat(np.arange(len(sizes)), sizes)
    habits = random.dirichlet(np.ones(10), len(sizes))
    mixes = np.array([random.dirichlet(3 * habit + 0.01) for habit in habits[authors]])
    counts = random.multinomial(50, mixes @ words)
    return ladle.LDA(10, max_iter=100, random_state=0).fit(counts), authors


def false_alarms(seeds: list[int]) -> None:
    """Also the power that the design's degrees of freedom cost, against t on clusters - 1."""
    rows = []
    for n_clusters, spread, share, seed in product((10, 30, 200), (0, 1.5), (0.5, 0.2), seeds):
        random = np.random.default_rng(seed)
        weights = np.exp(spread * random.standard_normal(n_clusters))
        lda, authors = by_authors(np.ceil(3000 * weights / weights.sum()).astype(int), random)
        labellings = [
            np.where(random.permutation(n_clusters) < share * n_clusters, "a", "b")[authors]
            for _ in range(300)
        ]
        tests = pd.concat([lda.effects(labels, cluster=authors) for labels in labellings])
        unclustered = pd.concat([lda.effects(labels, cluster=None) for labels in labellings[:30]])
        # Adding a constant to one group's shares moves the estimate, and not its error.
        planted = (tests["estimate"] + 2.8 * tests["estimate"].std()) / tests["std_error"]
        null = tests["estimate"] / tests["std_error"]
        rows.append(
            {
                "clusters": n_clusters,
                "sizes": "unequal" if spread else "equal",
                "smaller group": share,
                "under 0.05": percent(tests["p_value"] < 0.05),
                "under 0.002": percent(tests["p_value"] < 0.002),
                "power": percent(2 * stdtr(tests["df"], -planted.abs()) < 0.05),
                "G - 1: under 0.05": percent(2 * stdtr(n_clusters - 1, -null.abs()) < 0.05),
                "G - 1: power": percent(2 * stdtr(n_clusters - 1, -planted.abs()) < 0.05),
                "by document": percent(unclustered["p_value"] < 0.05),
            }
        )
    show("Tests that pass, in percent", pd.DataFrame(rows).groupby(list(rows[0])[:3]).mean(), 2)


def percent(passed: pd.Series) -> float:
    return 100 * passed.mean()


def shrinkage(seeds: list[int]) -> None:
    """One topic's mean share is 0.1 in one group and 0.2 in the other."""
    rows = []
    for length, seed in product((10, 50, 200), seeds):
        random = np.random.default_rng(seed)
        words, is_b = random.dirichlet(np.full(1000, 0.02), 10), np.arange(4000) % 2 == 1
        alphas = np.array([[0.1] * 10, [0.2] + [0.8 / 9] * 9])
        mixes = np.array([random.dirichlet(alpha) for alpha in alphas[is_b.astype(int)]])
        lda = ladle.LDA(10, random_state=seed).fit(random.multinomial(length, mixes @ words))
        topic = (np.sqrt(lda.topic_word_) @ np.sqrt(words[0])).argmax()
        found = lda.effects(np.where(is_b, "b", "a"), reference="a").iloc[topic]
        true = mixes[is_b, 0].mean() - mixes[~is_b, 0].mean()
        expected = length / (length + lda.doc_topic_prior_.sum())
        rows.append(
            {
                "tokens": length,
                "found": found["q_value"] < 0.05,
                "of its size": found["estimate"] / true,
                "n / (n + sum alpha)": expected,
            }
        )
    show("A planted difference", pd.DataFrame(rows).groupby("tokens").mean(), 3)


def speed() -> None:
    random, n = np.random.default_rng(0), 100_000
    corpus = ladle.simulate(n, 2000, 100, length=20).corpus
    authors = random.integers(10_000, size=n)
    metadata = {
        "author": authors.astype(str),
        "party": np.array(list("abcde"))[authors % 5],
        "year": random.integers(1950, 2020, n),
    }
    corpus = ladle.Corpus.from_matrix(corpus.to_matrix(), metadata=metadata)
    lda = ladle.LDA(100, max_iter=20, random_state=0).fit(corpus)
    start = perf_counter()
    lda.effects("party", controls=["year"], cluster="author")
    print(f"\n100,000 documents, 100 topics, 10,000 clusters: {perf_counter() - start:.1f} s")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    given = options.parse_args()
    warnings.simplefilter("ignore")  # of few clusters, which are the point here
    false_alarms(given.seeds)
    shrinkage(given.seeds)
    speed()
