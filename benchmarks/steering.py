"""Whether keywords give the topics that they name, and what refining keeps and costs.

`accuracy` is the share of documents whose top keyword topic is their label.
"""

import json
import sys
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from common import Parser, in_fresh_process, show
from corpora import load_counts

import ladle
from ladle.readers.codebook import readings_of

N_FREE = 5
KEYATM_SWEEPS = 500  # a third of its default, which would take half an hour on 20ng


def with_keywords(data: Path, name: str, tool: str, seed: int) -> dict[str, Any]:
    corpus = ladle.Corpus.read(data / "text" / f"{name}.jsonl.gz")
    (codebook,) = readings_of(data / "keywords" / f"{name}.txt")
    n_topics, has_words = len(codebook) + N_FREE, np.diff(corpus.offsets) > 0
    if tool == "keyatm":
        import topica

        words = corpus.vocabulary.to_numpy()[corpus.words]
        documents = [part.tolist() for part in np.split(words, corpus.offsets[1:-1]) if len(part)]
        start = perf_counter()
        model = topica.KeyATM(codebook, num_topics=n_topics, seed=seed)
        model.fit(documents, iters=KEYATM_SWEEPS, progress=False)
        mixes = np.asarray(model.doc_topic)
    else:
        n_starts = 0 if tool == "ladle-random" else "auto"
        start = perf_counter()
        lda = ladle.LDA(n_topics, keywords=codebook, n_starts=n_starts, n_jobs=1, random_state=seed)
        mixes = lda.fit(corpus).doc_topic_[has_words]
    seconds = perf_counter() - start
    found = np.array(list(codebook))[mixes[:, : len(codebook)].argmax(axis=1)]
    accuracy = np.sum(found == corpus.metadata["label"][has_words]) / len(corpus)
    return {"corpus": name, "tool": tool, "seed": seed, "accuracy": accuracy, "seconds": seconds}


def refining(data: Path | None, cell: str, seed: int) -> dict[str, Any]:
    """Merges the closest pair and a random one, splits the largest other, and drops ten words."""
    name, n_topics = cell.rsplit(":", 1)
    corpus = ladle.Corpus.from_matrix(load_counts(data, name))
    start = perf_counter()
    lda = ladle.LDA(int(n_topics), n_jobs=2, random_state=seed).fit(corpus)
    fit_seconds, table = perf_counter() - start, lda.diagnostics()
    lda.rename({topic: f"was {topic}" for topic in table["topic"]})
    closest = [first := int(table["similarity"].idxmax()), int(table["closest"][first])]
    largest, *others = table.drop(closest).sort_values("share", ascending=False)["topic"]
    far = np.random.default_rng(seed).choice(others, 2, replace=False).tolist()
    is_dropped = np.isin(np.arange(len(corpus.vocabulary)), np.argsort(-corpus.frequencies())[:10])
    start = perf_counter()
    new = lda.refine([closest, far], [largest], list(corpus.vocabulary[is_dropped]))
    seconds = perf_counter() - start

    before, after = (model.topics().set_index("name") for model in (lda, new))
    untouched = [f"was {topic}" for topic in others if topic not in far]
    overlaps = [len({*before["words"][name]} & {*after["words"][name]}) for name in untouched]
    was = lda.assignments_[~is_dropped[corpus.words]]

    def kept(group: list[int], model: ladle.LDA) -> float:
        """The least share of a merged topic's tokens that are in the result."""
        now = after["topic"][f"was {min(group)}"]
        return min(np.mean(model.assignments_[was == topic] == now) for topic in group)

    return {
        "time": seconds / fit_seconds,
        "untouched recur": np.mean(np.array(overlaps) >= 7),
        "tokens stay: untouched": np.median([kept([int(name[4:])], new) for name in untouched]),
        "closest pair": kept(closest, new),
        "random pair": kept(far, new),
        "after 300 more": kept(far, new.resume(300)),
    }


def main() -> None:
    given = Parser(
        __doc__,
        corpora=("sogou,20ng", ""),
        tools="ladle,keyatm",
        refine=("20ng:50", "demo:24"),
        seeds="1,2,3",
    ).given()
    rows = []
    for name in given.corpora:
        for tool in given.tools:
            for seed in given.seeds[: 1 if tool == "keyatm" else None]:  # it takes minutes
                rows.append(in_fresh_process(with_keywords, given.data, name, tool, seed))
                print(json.dumps(rows[-1]), file=sys.stderr, flush=True)
    if rows:
        table = pd.DataFrame(rows).groupby(["corpus", "tool"])
        show("Keywords", table[["accuracy", "seconds"]].mean(), 3)
    for cell in given.refine:
        found = [in_fresh_process(refining, given.data, cell, seed) for seed in given.seeds]
        show(f"Refining {cell}, by seed", pd.DataFrame(found, given.seeds), 3)


if __name__ == "__main__":
    main()
