"""Whether each tool's topics come back under another seed, with their quality and time.

Topics of two fits are matched one to one by the sum of root probabilities. A topic recurs if 7 of
its 10 top words are in its match's. `documents` is the share with the same top topic.
"""

import itertools
import json
import sys
from pathlib import Path
from typing import Any

import corpora
import numpy as np
import pandas as pd
from common import Parser, in_fresh_process, show
from peers import Fitted, fitter
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score

import ladle


def fit(
    data: Path | None, cell: str, tool: str, threads: int, seed: int
) -> tuple[Fitted, dict[str, Any]]:
    """A cell is a corpus and K, as in 20ng:50. One with only texts in DATA is used whole."""
    corpus, n_topics = cell.rsplit(":", 1)
    run = fitter(tool)
    is_text = data and (data / "text" / f"{corpus}.jsonl.gz").exists()
    if not is_text or (data / "counts" / f"{corpus}.npz").exists():
        split = corpora.held_out(data, corpus)
        fitted = run(split.train, int(n_topics), threads, seed)
        scores = split.score(fitted.topic_word, fitted.alpha)
    else:
        read = corpora.read(data, corpus)
        has_words = np.diff(read.offsets) > 0
        counts = read.to_matrix()[has_words]
        fitted = run(counts, int(n_topics), threads, seed)
        labels = read.metadata["label"][has_words]
        scores = {"nmi": normalized_mutual_info_score(labels, fitted.top_topics)}
    return fitted._replace(prepare=None), scores


def matched(ours: Any, theirs: Any) -> tuple[Any, Any]:
    """Each topic's match, and their similarity."""
    roots = [np.sqrt(table / table.sum(axis=1, keepdims=True)) for table in (ours, theirs)]
    alike = roots[0] @ roots[1].T
    rows, match = linear_sum_assignment(alike, maximize=True)
    return match, alike[rows, match]


def agreement(a: Fitted, b: Fitted) -> tuple[Any, float]:
    """Which of a's topics recur in b, and the share of documents with the same top topic."""
    match, _ = matched(a.topic_word, b.topic_word)
    tops = (np.argsort(-table, axis=1)[:, :10] for table in (a.topic_word, b.topic_word[match]))
    recurs = np.array([len(set(x) & set(y)) >= 7 for x, y in zip(*tops, strict=True)])
    return recurs, np.mean(match[a.top_topics] == b.top_topics)


def real(given: Any) -> None:
    rows = []
    for cell in given.cells:
        fits: dict[str, list[tuple[Fitted, dict[str, Any]]]] = {tool: [] for tool in given.tools}
        for seed, tool in itertools.product(given.seeds, given.tools):  # tools take turns
            fits[tool].append(in_fresh_process(fit, given.data, cell, tool, given.threads, seed))
        for tool, found in fits.items():
            pairs = [agreement(a, b) for (a, _), (b, _) in itertools.combinations(found, 2)]
            row = {
                "cell": cell,
                "tool": tool,
                "recur": np.mean([recurs for recurs, _ in pairs]),
                "documents": np.mean([same for _, same in pairs]),
                "seconds": np.mean([fitted.seconds for fitted, _ in found]),
                **pd.DataFrame([scores for _, scores in found]).mean(),
            }
            print(json.dumps(row), file=sys.stderr, flush=True)
            rows.append(row)
    table = pd.DataFrame(rows)
    show("By corpus", table.set_index(["cell", "tool"]), 3)
    show("Means", table.groupby("tool")[["recur", "documents", "seconds"]].mean(), 3)


def planted(given: Any) -> None:
    """The share of planted topics found, with a similarity over 0.8. Alphas fall as rank^-0.9."""
    found: dict[tuple[int, str], dict[int, float]] = {}
    for n_topics, seed in itertools.product(given.planted, given.seeds):
        alpha = np.arange(1, n_topics + 1) ** -0.9
        alpha *= 0.1 * n_topics / alpha.sum()
        truth = ladle.simulate(4000, 3000, n_topics, length=100, alpha=alpha, eta=0.02, seed=seed)
        for tool in given.tools:
            fitted = fitter(tool)(truth.corpus.to_matrix(), n_topics, given.threads, seed)
            _, alike = matched(truth.topic_word, fitted.topic_word)
            found.setdefault((n_topics, tool), {})[seed] = np.mean(alike > 0.8)
    if found:
        show("Planted topics found, by seed", pd.DataFrame(found).T)


def main() -> None:
    options = Parser(
        __doc__,
        cells=("sogou:10,20ng:20,20ng:50,nips:50,tweets:50", "demo:24"),
        planted="30,45,60",
        seeds="4,5,6",
        tools="ladle,ladle-random",
    )
    options.add_argument("--threads", type=int, default=2, help="for each fit")
    given = options.given()
    if given.cells:
        real(given)
    planted(given)


if __name__ == "__main__":
    main()
