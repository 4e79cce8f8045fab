"""Matches the topics of two fits one to one, and says which of them recur."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from ladle.core.tallies import Floats
from ladle.corpus.alignment import places_among
from ladle.evaluate.topics import best, names, top_words
from ladle.locales import Message, listed, say
from ladle.model import Model
from ladle.runtime.memory import require_memory
from ladle.runtime.progress import activity

TopWords = Sequence[Sequence[int]]  # for each topic, the ids of its top words
N_WORDS = 10  # top words, by which two topics are compared
RECURS_FROM = 0.7  # the share of a topic's top words that its match must have among its own


class Matching(NamedTuple):
    """For each topic of the first fit. One that is left over has match -1, and zeros."""

    match: NDArray[np.int64]
    similarity: Floats  # by which it was matched; 1 is the same
    overlap: Floats  # the share of its top words that its match has

    @property
    def recurs(self) -> NDArray[np.bool_]:
        return self.overlap >= RECURS_FROM


def match_topics(ours: TopWords, theirs: TopWords, similarity: Floats | None = None) -> Matching:
    """Match topics one to one: by `similarity` if that is known, and else by their top words."""
    overlap = overlaps(ours, theirs)
    return matched(overlap, overlap if similarity is None else similarity)


def matched(overlap: Floats, similarity: Floats) -> Matching:
    pairs = rows, columns = scipy.optimize.linear_sum_assignment(similarity, maximize=True)
    found = Matching(np.full(len(overlap), -1), *np.zeros((2, len(overlap))))
    found.match[rows], found.overlap[rows] = columns, overlap[pairs]
    found.similarity[rows] = similarity[pairs].clip(0, 1)
    return found


def overlaps(ours: TopWords, theirs: TopWords) -> Floats:
    """Return, for each of our topics and each of theirs, the share of our words that theirs has.

    A word of ours that is -1 is one that their vocabulary lacks.
    """
    n_words = 2 + max((word for words in (*ours, *theirs) for word in words), default=0)

    def as_rows(topics: TopWords) -> Any:
        words = np.array([word + 1 for words in topics for word in words], np.int64)
        offsets = np.cumsum([0, *map(len, topics)])
        return scipy.sparse.csr_array((np.ones(len(words)), words, offsets), (len(topics), n_words))

    sizes = np.array([max(1, len(words)) for words in ours])
    return np.asarray((as_rows(ours) @ as_rows(theirs).T).toarray() / sizes[:, None])


@activity("Matching topics")
def match_models(ours: Model, theirs: Model) -> Matching:
    """Match by the sum over words of the root of both probabilities. Words match by spelling."""
    cells = sum(model.word_sums.size for model in (ours, theirs))
    require_memory(
        24 * (cells + ours.n_topics * theirs.n_topics),
        say("Comparing these models"),
        say("Use a larger machine."),
    )
    places = places_among(ours.vocabulary, theirs.vocabulary)
    shared = np.flatnonzero(places >= 0)
    alike = (
        np.sqrt(ours.topic_word()[:, shared]) @ np.sqrt(theirs.topic_word()[:, places[shared]]).T
    )
    return match_topics(
        places[top_words(ours, N_WORDS)].tolist(), top_words(theirs, N_WORDS).tolist(), alike
    )


def comparison(ours: Model, theirs: Model) -> pd.DataFrame:
    found, their_names = match_models(ours, theirs), names(theirs)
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


def changed_topics(earlier: Model, later: Model) -> Message | None:
    """Name the topics that don't recur under their own number, among the shared words."""
    places = places_among(earlier.vocabulary, later.vocabulary)
    shared = np.flatnonzero(places >= 0)
    pairs = zip(earlier.components()[:, shared], later.components()[:, places[shared]], strict=True)
    kept = [np.isin(best(was, N_WORDS), best(now, N_WORDS)).mean() for was, now in pairs]
    is_gone = earlier.topic_word()[:, shared].sum(axis=1) < 0.5
    changed = np.flatnonzero((np.array(kept) < RECURS_FROM) | is_gone)
    return _changes(earlier, changed.tolist())


def changed_by_adding(earlier: Model, later: Model) -> Message | None:
    """Name the topics that the user has named, and whose top words are now others."""
    if not earlier.names or earlier.run.is_searching:
        return None
    was, now = top_words(earlier, N_WORDS), top_words(later, N_WORDS)
    changed = [k for k in sorted(earlier.names) if np.isin(was[k], now[k]).mean() < RECURS_FROM]
    return _changes(earlier, changed)


def _changes(earlier: Model, topics: list[int]) -> Message | None:
    if not topics:
        return None
    called = names(earlier)
    changed = [f"{topic} ({called[topic]})" for topic in topics]
    return say(
        "These topics changed much, and kept fewer than 7 of their 10 top words: {topics}. Check "
        "that their names still fit.",
        topics=listed(changed, 50),
    )
