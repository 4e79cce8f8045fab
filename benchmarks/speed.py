"""Sweep speed beside the peers: same corpus, K, fixed priors, threads and sweeps, interleaved."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Parser, logged, show
from corpora import load_counts
from peers import ALPHA, ETA, Sampled, adapter, first_part
from scipy.special import gammaln

CONTENDER = 2 / 3  # of the fastest peer's speed in a cell; a slower peer is not run again


def log_joint(state: Sampled, n_topics: int, n_words: int) -> float:
    """log p(w, z) a token, by one formula for every tool."""

    def rising(keys: Any, prior: float) -> float:
        counts = np.unique(keys, return_counts=True)[1]
        return float((gammaln(counts + prior) - gammaln(prior)).sum())

    documents, words, topics = (np.asarray(part, np.int64) for part in state[2:])
    by_word = rising(words * n_topics + topics, ETA) - rising(topics, ETA * n_words)
    by_document = rising(documents * n_topics + topics, ALPHA) - rising(documents, ALPHA * n_topics)
    return (by_word + by_document) / len(topics)


def measure(
    data: Path | None, sweeps: int, corpus: str, k: int, threads: int, seed: int, tool: str
) -> dict[str, Any]:
    counts = load_counts(data, corpus)
    if tool != "mallet":  # which warms up inside its JVM
        adapter(tool).sample(first_part(counts), k, threads, 2, seed)
    state = adapter(tool).sample(counts, k, threads, sweeps, seed)
    assert len(state.topics) == counts.sum(), f"{tool} dropped tokens"
    return {
        "seed": seed,
        "corpus": corpus,
        "K": k,
        "threads": threads,
        "tool": tool,
        "speed": len(state.topics) * sweeps / state.sweep_seconds / 1e6,
        "setup": state.setup_seconds,
        "log_joint": log_joint(state, k, counts.shape[1]),
    }


def summarise(runs: pd.DataFrame) -> None:
    medians = runs.groupby(["corpus", "K", "threads", "tool"]).median().unstack()
    speed, joint = medians["speed"].copy(), medians["log_joint"].copy()
    if len(speed.columns) > 1:
        speed["ratio"] = speed["ladle"] / speed.drop(columns="ladle").max(axis=1)
        joint["behind best"] = joint.drop(columns="ladle").max(axis=1) - joint["ladle"]
    show("Million tokens a second, and Ladle's ratio to the fastest peer", speed, 1)
    show("Log joint a token", joint, 3)
    show("Set-up seconds", medians["setup"])
    if "ratio" in speed:
        print(
            f"\nRatio: geometric mean {np.exp(np.log(speed['ratio']).mean()):.2f}, "
            f"least {speed['ratio'].min():.2f}"
        )


def main() -> None:
    options = Parser(
        __doc__,
        corpora=("20ng,nips,tweets,imdb,cells", "simulated,demo"),
        topics="20,100,1000",
        threads="1,2",
        seeds="0,1,2",
        tools="ladle,tomotopy,topica,mallet,pyrmallet",
    )
    options.add_argument("--sweeps", type=int, default=100, help="for every tool and cell")
    given, runs = options.given(), []
    for corpus, k, threads in itertools.product(given.corpora, given.topics, given.threads):
        tools = given.tools
        for seed in given.seeds:
            cell = given.data, given.sweeps, corpus, k, threads, seed
            found = {tool: logged(measure(*cell, tool)) for tool in tools}
            runs += found.values()
            fastest = max((found[tool]["speed"] for tool in tools if tool != "ladle"), default=0)
            if seed == given.seeds[0]:
                tools = [
                    t for t in tools if t == "ladle" or found[t]["speed"] >= CONTENDER * fastest
                ]
    summarise(pd.DataFrame(runs))


if __name__ == "__main__":
    main()
