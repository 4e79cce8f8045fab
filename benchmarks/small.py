"""Topics of small corpora against people's labels, with K the number of labels.

`accuracy` is the share of documents whose top topic is their label's, matched one to one. Topics
`recur` between seeds, and between fits of different random 90% samples (`resampled`).
"""

import warnings
from itertools import combinations, product
from pathlib import Path
from typing import Any

import corpora
import numpy as np
import pandas as pd
from common import Parser, logged, show
from judge import Split
from peers import fitter
from recurrence import matched
from scipy.optimize import linear_sum_assignment

import ladle

SMALL = "thucnews,tnews,stackoverflow,snippets,biomedical,banking,sogou500,20ng1000"
CANDIDATES = (2, 3, 5, 8, 10, 15, 20, 30, 50, 80)


def recurrence(tables: list[Any]) -> float:
    found = []
    for ours, theirs in combinations(tables, 2):
        tops = (np.argsort(-t, axis=1)[:, :10] for t in (ours, theirs[matched(ours, theirs)[0]]))
        found += [len({*x} & {*y}) >= 7 for x, y in zip(*tops, strict=True)]
    return float(np.mean(found))


def scored(counts: Any, labels: Any, tool: str, seeds: list[int]) -> dict[str, float]:
    n_topics, has_words, fit = len(set(labels)), np.diff(counts.indptr) > 0, fitter(tool)
    runs, whole, resampled = [], [], []
    for seed in seeds:
        fitted, split = fit(counts, n_topics, 1, seed), Split(counts, seed=seed)
        part = fit(split.train, n_topics, 1, seed)
        table = pd.crosstab(labels[has_words], fitted.top_topics).to_numpy()
        runs.append(
            {
                "accuracy": table[linear_sum_assignment(table, maximize=True)].sum() / len(labels),
                "perplexity": split.score(part.topic_word, part.alpha)["perplexity"],
                "seconds": fitted.seconds,
            }
        )
        whole.append(fitted.topic_word)
        resampled.append(np.zeros((n_topics, counts.shape[1])))
        resampled[-1][:, split.known] = part.topic_word
    means = pd.DataFrame(runs).mean().to_dict()
    return means | {"recur": recurrence(whole), "resampled": recurrence(resampled)}


def against_labels(given: Any) -> None:
    rows = []
    for name, tool in product(given.corpora, given.tools):
        counts, labels = corpora.counted(given.data, name)
        found = scored(counts, np.asarray(labels), tool, given.seeds)
        rows.append(logged({"corpus": name, "tool": tool} | found))
    table = pd.DataFrame(rows)
    for measure in table.columns[2:]:
        wide = table.pivot_table(measure, "corpus", "tool", sort=False)
        show(measure, pd.concat([wide, wide.mean().to_frame("mean").T]), 3)


def experiment(path: Path) -> None:
    """Those who were asked what worries them speak more of jobs and welfare."""
    corpus, rows = ladle.Corpus.read(path), []
    words = corpus.vocabulary.isin(["jobs", "welfare"])
    for seed in range(10):
        lda = ladle.LDA(3, random_state=seed).fit(corpus)
        effects = lda.effects("treatment", controls=["pid_rep"], reference=0)
        found = effects.iloc[lda.topic_word_[:, words].sum(axis=1).argmax()]
        largest = np.bincount(lda.doc_topic_.argmax(axis=1)).max() / len(corpus)
        rows.append({"largest topic": largest, **found[["name", "estimate", "q_value"]]})
    show("The experiment, by seed", pd.DataFrame(rows), 5)


def choices(given: Any) -> None:
    rows = {}
    for name in given.corpora:
        counts, labels = corpora.counted(given.data, name)
        found = ladle.choose(counts, CANDIDATES, n_jobs=1)
        rows[name] = logged({"labels": len(set(labels)), "best": found.best, "range": found.range})
    show("Recommended numbers of topics", pd.DataFrame(rows).T)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    given = Parser(
        __doc__,
        corpora=(SMALL, "simulated"),
        tools=("ladle,ladle-unsteadied,tomotopy,mallet,gsdmm", "ladle"),
        seeds="4,5,6",
        parts=("labels,experiment,choose", "labels"),
    ).given()
    if "labels" in given.parts:
        against_labels(given)
    if "experiment" in given.parts:
        experiment(given.data / "small" / "gadarian.csv")
    if "choose" in given.parts:
        choices(given)
