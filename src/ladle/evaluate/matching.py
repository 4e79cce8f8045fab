"""Matches the topics of two fits one to one, and says which of them recur."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from ladle.core.tallies import Floats
from ladle.corpus.alignment import places_among
from ladle.errors import some_of
from ladle.evaluate.topics import best, names, top_words
from ladle.model import Model
from ladle.runtime.memory import require_memory
from ladle.runtime.progress import activity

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


@activity("Matching topics")
def match_topics(ours: Model, theirs: Model) -> Matching:
    """Words are the same if they are spelled the same."""
    cells = sum(model.word_sums.size for model in (ours, theirs))
    require_memory(
        24 * (cells + ours.n_topics * theirs.n_topics),
        "Comparing these models",
        "Use a larger machine.",
    )
    places = places_among(ours.vocabulary, theirs.vocabulary)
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


def changed_topics(earlier: Model, later: Model) -> str | None:
    """Names the topics that don't recur under their own number, among the words that both have."""
    places = places_among(earlier.vocabulary, later.vocabulary)
    shared = np.flatnonzero(places >= 0)
    pairs = zip(earlier.components()[:, shared], later.components()[:, places[shared]], strict=True)
    kept = [np.isin(best(was, N_WORDS), best(now, N_WORDS)).mean() for was, now in pairs]
    is_gone = earlier.topic_word()[:, shared].sum(axis=1) < 0.5
    changed = np.flatnonzero((np.array(kept) < RECURS_FROM) | is_gone)
    return _changes(earlier, changed.tolist())


def changed_by_adding(earlier: Model, later: Model) -> str | None:
    """Names the topics with a name of the user's whose top words are now others, old or new."""
    if not earlier.names or earlier.run.starts_due:
        return None
    was, now = top_words(earlier, N_WORDS), top_words(later, N_WORDS)
    changed = [k for k in sorted(earlier.names) if np.isin(was[k], now[k]).mean() < RECURS_FROM]
    return _changes(earlier, changed)


def _changes(earlier: Model, topics: list[int]) -> str | None:
    if not topics:
        return None
    called = names(earlier)
    changed = [f"{topic} ({called[topic]})" for topic in topics]
    return (
        "These topics changed much, and kept fewer than 7 of their 10 top words: "
        f"{some_of(changed, 50)}. Check that their names still fit."
    )
