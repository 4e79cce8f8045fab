"""Matches the topics of two fits one to one, and says which of them recur."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from ladle.corpus.alignment import has_names
from ladle.errors import LadleError
from ladle.evaluate.topics import names, top_words
from ladle.memory import require_memory
from ladle.model import Floats, Model

N_WORDS = 10
RECURS_FROM = 0.7  # the share of a topic's top words that its match must have among its own


class Matching(NamedTuple):
    """For each topic of the first fit. One that is left over has match -1, and zeros."""

    match: NDArray[np.int64]
    similarity: Floats  # the sum over words of the root of both probabilities; 1 is the same
    overlap: Floats

    @property
    def recurs(self) -> NDArray[np.bool_]:
        return self.overlap >= RECURS_FROM


def match_topics(ours: Model, theirs: Model) -> Matching:
    """Words are the same if they are spelled the same."""
    cells = sum(model.word_sums.size for model in (ours, theirs))
    require_memory(
        24 * (cells + ours.n_topics * theirs.n_topics),
        "Comparing these models",
        "Use a larger machine.",
    )
    places = _places(ours.vocabulary, theirs.vocabulary)
    shared = np.flatnonzero(places >= 0)
    alike = (
        np.sqrt(ours.topic_word()[:, shared]) @ np.sqrt(theirs.topic_word()[:, places[shared]]).T
    )
    rows, columns = linear_sum_assignment(alike, maximize=True)
    found = Matching(np.full(ours.n_topics, -1), *np.zeros((2, ours.n_topics)))
    found.match[rows], found.similarity[rows] = columns, alike[rows, columns].clip(0, 1)
    our_top, their_top = places[top_words(ours, N_WORDS)[rows]], top_words(theirs, N_WORDS)[columns]
    found.overlap[rows] = (our_top[:, :, None] == their_top[:, None]).any(axis=2).mean(axis=1)
    return found


def _places(ours: "pd.Index[Any]", theirs: "pd.Index[Any]") -> NDArray[np.int64]:
    """Where each of our words is among theirs, or -1."""
    if ours.equals(theirs):
        return np.arange(len(ours))
    if not (has_names(ours) and has_names(theirs)):
        raise LadleError(
            "A model that was fitted on counts without a vocabulary can be compared only with one "
            "that has the same columns. Give both their words."
        )
    columns = {word: column for column, word in enumerate(theirs)}
    places = np.array([columns.pop(word, -1) for word in ours])
    if places.max() < 0:
        raise LadleError("These models have no word in common, so their topics can't be matched.")
    return places


def comparison(ours: Model, theirs: Model) -> pd.DataFrame:
    found, their_names = match_topics(ours, theirs), names(theirs)
    is_left_over = found.match < 0
    table = pd.DataFrame(
        {
            "topic": range(ours.n_topics),
            "name": names(ours),
            "match": pd.arrays.IntegerArray(found.match, is_left_over),
            "similarity": np.where(is_left_over, np.nan, found.similarity),
            "overlap": np.where(is_left_over, np.nan, found.overlap),
            "match_name": [their_names[topic] if topic >= 0 else None for topic in found.match],
        }
    )
    table.attrs["unmatched"] = np.setdiff1d(range(theirs.n_topics), found.match).tolist()
    return table
