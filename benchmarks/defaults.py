"""Seconds of a default fit beside tomotopy's 1,000 sweeps, both on two threads and in turns."""

import warnings
from typing import Any

import corpora
import numpy as np
import pandas as pd
from common import Parser, logged, show
from peers import fitter
from small import SMALL

N_TOPICS = {"demo": 24, "simulated": 20}  # else as many as there are labels, or 50


def seconds(given: Any, name: str) -> dict[str, Any]:
    counts, labels = corpora.counted(given.data, name)
    n_topics = N_TOPICS.get(name, 50 if labels is None else len(set(labels)))
    runs = [
        {tool: fitter(tool)(counts, n_topics, 2, seed).seconds for tool in given.tools}
        for seed in given.seeds
    ]
    return logged({"tokens": int(np.sum(counts)), "K": n_topics, **pd.DataFrame(runs).median()})


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    given = Parser(
        __doc__,
        corpora=(f"{SMALL},tweets,sogou,demo", "simulated"),
        tools=("ladle,tomotopy", "ladle"),
        seeds="4,5,6",
    ).given()
    table = pd.DataFrame({name: seconds(given, name) for name in given.corpora}).T
    if {"ladle", "tomotopy"} <= {*table}:
        table["ratio"] = table["tomotopy"] / table["ladle"]
    show("Seconds, and how many times as fast Ladle is", table)
