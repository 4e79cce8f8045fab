"""Takes each special case out of a fit's start in turn, and measures what is lost.

A row is the change from the usual fit, as a mean over its corpora and seeds. `noise` is two
standard errors of that change, from the spread between seeds. Changes in perplexity and seconds
are relative. `accuracy` is as in small.py; for a planted corpus it is the share of topics found.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from time import process_time
from typing import Any
from unittest.mock import patch

import corpora
import numpy as np
import pandas as pd
import priors
from common import Parser, logged, show
from judge import Split
from recurrence import matched
from small import SMALL, recurrence

import ladle
from ladle.core.priors import Alpha, Eta
from ladle.model import run
from ladle.training.search import consensus, grouping, knockout, parts, plan
from ladle.training.search.k_means import members, whole_units

# A cell is a corpus, with K after a colon and the number of documents after a slash.
CELLS = {
    "small": SMALL.split(","),
    "few": ["nips:20/20", "sogou500:20/40"],
    "large": ["sogou", "20ng", "tweets:50", "planted:60"],
    "million": ["20ng", "nips:20"],
    "keywords": ["sogou", "sogou500", "20ng1000"],
    "vectors": SMALL.split(","),
}
N_FREE = 5  # topics beside those with keywords
MEASURES = ["accuracy", "perplexity", "npmi", "recur", "seconds"]


@contextmanager
def unshrunk_priors() -> Iterator[None]:
    with (
        patch.object(Alpha, "pulled", lambda alpha, _: alpha),
        patch.object(Eta, "pulled", lambda eta, _: eta),
    ):
        yield


class ByCosines:
    def __init__(self, points: Any, n_groups: int) -> None:
        self.points, self.n_groups = points.astype(float), n_groups

    def nearness_to(self, groups: Any) -> Any:
        return self.points @ whole_units(members(groups, self.n_groups) @ self.points).T


def all_spares() -> Any:
    prepare = knockout.Knockout.__init__

    def prepared(search: Any, *arguments: Any) -> None:
        prepare(search, *arguments)
        search._first_sizes = search._pooled_sizes

    return patch.object(knockout.Knockout, "__init__", prepared)


def unsettled(*arguments: Any, **options: Any) -> run.StartPlan:
    return run.StartPlan(*arguments, **options | {"is_settled": False})


def setting(module: Any, name: str, value: Any) -> Any:
    return partial(patch.object, module, name, value)


# For each special case, the corpora that it applies to, and how to take it out.
CASES = {
    "shrunk priors": ("small", unshrunk_priors),
    "consensus": ("small", setting(plan, "LEAST_DOCUMENTS_A_TOPIC", 10**9)),
    "distances in the consensus": ("small", setting(consensus, "Centres", ByCosines)),
    "crossing few documents": ("few", setting(plan, "LEAST_DOCUMENTS_A_TOPIC", 0)),
    "merging": ("vectors", setting(grouping, "_LEAST_IN_GROUP", 10**9)),
    "smoothing": ("vectors", setting(grouping, "_SMOOTHINGS", 0)),
    "few spares": ("keywords", all_spares),
    "longer starts": ("keywords", setting(knockout, "_STEERED_SWEEPS", 50)),
    "four starts": ("keywords", setting(plan, "N_GUIDED_STARTS", 16)),
    "dropping": ("large", setting(knockout, "_DROPPED_FROM", 0)),
    "evened alpha": ("large", setting(knockout, "_MOST_TRUST_IN_ALPHA", 1)),
    "short burn-in": ("large", setting(plan, "StartPlan", unsettled)),
    "shared documents": ("large", setting(parts, "_least_piece", lambda _: 10**9)),
    "parts": ("large", setting(plan, "MOST_PARTS", 1)),
    "short pieces": ("million", setting(parts, "_LEAST_PIECE_IF_LARGE", 64)),
    "eight starts": ("million", setting(plan, "is_mostly_shared", lambda _: False)),
}


def planted(n_topics: int) -> Any:
    alpha = np.arange(1, n_topics + 1) ** -0.9
    alpha *= 0.1 * n_topics / alpha.sum()
    return ladle.simulate(4000, 3000, n_topics, length=100, alpha=alpha, eta=0.02)


def timed_fit(n_topics: int, seed: int, X: Any, keywords: Any = None, vectors: Any = None) -> Any:
    lda, start = ladle.LDA(n_topics, keywords=keywords, n_jobs=1, random_state=seed), process_time()
    return lda.fit(X, vectors=vectors), {"seconds": process_time() - start}


def by_words(cell: str, seed: int) -> tuple[Any, dict[str, float]]:
    name, _, n_documents = cell.partition("/")
    name, _, n_topics = name.partition(":")
    truth = planted(int(n_topics)) if name == "planted" else None
    counts, labels = (
        (truth.corpus.to_matrix(), None) if truth else corpora.counted(given.data, name)
    )
    if n_documents:
        rows = np.random.default_rng(0).choice(counts.shape[0], int(n_documents), replace=False)
        counts, labels = counts[rows], None if labels is None else np.asarray(labels)[rows]
    split = Split(counts, labels)
    lda, scores = timed_fit(int(n_topics or len(set(labels))), seed, split.train)
    scores |= split.score(lda.topic_word_, lda.doc_topic_prior_)
    if truth:
        _, alike = matched(truth.topic_word[:, split.known], lda.topic_word_)
        scores["accuracy"] = np.mean(alike > 0.8)
    elif labels is not None:
        scores["accuracy"] = priors.accuracy(split.train_labels, lda.doc_topic_.argmax(axis=1))
    return lda.topic_word_, scores


def with_keywords(name: str, seed: int) -> tuple[Any, dict[str, float]]:
    corpus, _, n_named = priors.labelled(name)
    keywords = given.data / "keywords" / ("sogou.txt" if name.startswith("sogou") else "20ng.txt")
    lda, scores = timed_fit(n_named + N_FREE, seed, corpus, keywords=keywords)
    is_right = lda.suggest()["label"] == corpus.metadata[corpora.LABEL]
    return lda.topic_word_, scores | {"accuracy": is_right.mean()}


def with_vectors(name: str, seed: int) -> tuple[Any, dict[str, float]]:
    corpus, labels, n_topics = priors.labelled(name)
    lda, scores = timed_fit(n_topics, seed, corpus, vectors=priors.vectors_of(name))
    scores["accuracy"] = priors.accuracy(labels, lda.doc_topic_.argmax(axis=1))
    return lda.topic_word_, scores


@cache
def measured(case: str | None, fit: Any, cell: str) -> pd.DataFrame:
    """Return a row for each seed. With no `case`, nothing is taken out."""
    with CASES[case][1]() if case else nullcontext():
        tables, scores = zip(*(fit(cell, seed) for seed in given.seeds), strict=True)
    rows = pd.DataFrame(scores)
    rows["recur"] = [
        np.mean([recurrence([own, other]) for other in tables if other is not own])
        for own in tables
    ]
    logged({"case": case, "cell": cell} | rows.to_dict("list"))
    relative = rows.columns.intersection(["perplexity", "seconds"])
    return rows.assign(**np.log(rows[relative])).reindex(columns=MEASURES)


def change(case: str) -> pd.DataFrame:
    kind = CASES[case][0]
    fit = {"keywords": with_keywords, "vectors": with_vectors}.get(kind, by_words)
    pairs = [(measured(None, fit, cell), measured(case, fit, cell)) for cell in CELLS[kind]]
    means = pd.DataFrame([after.mean() - before.mean() for before, after in pairs])
    variances = pd.DataFrame([(after.var() + before.var()) / len(after) for before, after in pairs])
    noise = 2 * np.sqrt(variances.mean() / variances.count())
    return pd.DataFrame({"change": means.mean(), "noise": noise}).T


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    options = Parser(__doc__, cases=",".join(CASES), seeds="4,5,6", cache="vectors")
    given = priors.given = options.given()
    if given.data is None:
        options.error("This benchmark needs the folder of corpora.")
    ladle.LDA(3).fit(planted(3).corpus[:200])  # loads the kernels
    for case in given.cases:
        show(f"Without: {case}", change(case), 3)
