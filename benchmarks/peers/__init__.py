"""One adapter for each tool. An adapter module has whichever of these the tool can do:

sample(counts, n_topics, threads, sweeps, seed) -> Sampled    with alpha and eta fixed
fit(counts, n_topics, threads, seed, sweeps=None) -> Fitted   with the tool's own defaults
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ALPHA, ETA = 0.1, 0.01


class Sampled(NamedTuple):
    setup_seconds: float
    sweep_seconds: float
    documents: NDArray[Any]  # of each token, in any order
    words: NDArray[Any]
    topics: NDArray[Any]


class Fitted(NamedTuple):
    seconds: float
    topic_word: NDArray[Any]
    alpha: NDArray[Any]
    # From counts and a number of sweeps to a function that gives mixes: conversion is not timed.
    prepare: Callable[[Any, int], Callable[[], NDArray[Any]]] | None = None
    top_topics: Any = None  # of the training documents that have words


def adapter(tool: str) -> Any:
    return import_module(f"peers.with_{tool}")


def fitter(tool: str) -> Callable[..., Fitted]:
    """A tool's default fit; `ladle-random` has no search, and `topica-ensemble` joins fits.

    `ladle-unsteadied` treats a small corpus as it does a large one.
    """
    if tool == "ladle-unsteadied":
        return adapter("ladle").unsteadied
    if tool == "gsdmm":
        return adapter("topica").gsdmm
    if tool == "ladle-random":
        return partial(adapter("ladle").fit, n_starts=0)
    return adapter("topica").ensemble if tool == "topica-ensemble" else adapter(tool).fit


def first_part(counts: Any, n_tokens: int = 100_000) -> Any:
    """For warming up."""
    return counts[: 1 + np.searchsorted(np.cumsum(counts.sum(axis=1)), n_tokens)]


def word_lists(counts: Any) -> list[list[str]]:
    """Documents as the peers take them. A word is its column's number."""
    names = np.array([str(column) for column in range(counts.shape[1])], dtype=object)
    rows = map(slice, counts.indptr[:-1], counts.indptr[1:])
    return [np.repeat(names[counts.indices[row]], counts.data[row]).tolist() for row in rows]


def by_column(table: Any, vocabulary: Any, n_words: int) -> NDArray[Any]:
    """A peer's topics x words table, with its words back in the order of the columns."""
    ordered = np.zeros((len(table), n_words))
    ordered[:, np.array(list(vocabulary), int)] = table
    return ordered


def read_state(path: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Documents, words and topics from a state file in MALLET's format."""
    import pandas as pd

    table = pd.read_csv(
        path, sep=" ", header=None, skiprows=3, usecols=[0, 4, 5], compression="gzip"
    )
    documents, words, topics = table.to_numpy().T
    return documents, words, topics
