"""The verdict on real corpora, and on the same with their words shuffled across documents.

A cell is a corpus, K, and perhaps a number of documents to draw. `overlap` is what `reliability`
estimates: the share of a topic's top words that its match in a fit with another seed has.
"""

import warnings
from time import perf_counter
from typing import Any

import corpora
import numpy as np
import pandas as pd
from common import Parser, logged, show

import ladle
from ladle.evaluate.checks import checks_of

CELLS = (
    "20ng:20,sogou:10,demo:24,20ng1000:20,sogou500:10,snippets:8,stackoverflow:20,biomedical:20,"
    "banking:77,thucnews:10,tnews:15,thucnews:10:500,thucnews:10:200,tnews:15:200,"
    "stackoverflow:20:200"
)


def judged(given: Any, cell: str) -> tuple[dict[str, Any], pd.DataFrame]:
    name, n_topics, *size = cell.split(":")
    corpus, random = corpora.read(given.data, name), np.random.default_rng(0)
    if size:
        rows = random.choice(len(corpus), int(size[0]), replace=False)
        corpus = ladle.Corpus.from_texts(corpus.texts_at(rows))
    fits, grades, costs = [], [], []
    for seed in given.seeds:
        start = perf_counter()
        fits.append(ladle.LDA(int(n_topics), n_jobs=1, random_state=seed).fit(corpus))
        fitted = perf_counter()
        grades.append(fits[-1].verdict().grade)
        costs.append((perf_counter() - fitted) / (fitted - start))
    topics = pd.concat(
        lda.diagnostics()[["reliability", "support"]].assign(
            overlap=np.mean([ladle.compare(lda, b).overlap for b in fits if b is not lda], axis=0),
            has_refits=bool(lda.model_.run.refit_words),
        )
        for lda in fits
    )
    # Whether a fit is noise doesn't depend on its topics, so short runs will do for these.
    shuffled = [
        ladle.LDA(int(n_topics), max_iter=2).fit(
            ladle.Corpus(random.permutation(corpus.words), corpus.offsets, corpus.vocabulary)
        )
        for _ in range(20)
    ]
    row = {
        "cell": cell,
        "grades": " ".join(grades),
        "cooccurrence": checks_of(fits[0].model_).cooccurrence,
        **topics[["reliability", "overlap"]].mean(),
        "cost": np.mean(costs),
        "shuffled: noise": np.mean([lda.verdict().grade == "noise" for lda in shuffled]),
        "shuffled: most": max(checks_of(lda.model_).cooccurrence for lda in shuffled),
    }
    return logged(row), topics


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    given = Parser(__doc__, cells=(CELLS, "demo:24"), seeds="4,5,6").given()
    rows, topics = zip(*(judged(given, cell) for cell in given.cells), strict=True)
    show("Verdicts", pd.DataFrame(rows).set_index("cell"))
    for has_refits, table in pd.concat(topics).groupby("has_refits"):
        levels = pd.cut(table["reliability"], [0, 0.5, 0.7, 2], right=False)
        found = table.groupby(levels)["overlap"].agg(["size", "mean"])
        show(f"Overlap by reliability, from {'refits' if has_refits else 'support'}", found)
        print(table[["reliability", "support"]].corrwith(table["overlap"]).round(2).to_string())
