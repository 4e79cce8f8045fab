"""Links between the topics of two periods, and whether a change shows in the documents.

Two fits of the same themes often differ, so a pattern of links is only a candidate. It is then
measured in both periods on documents that the fit has not seen, by the topics' *own words*: a word
counts by the square of the part of its tokens that they hold.
"""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.tallies import Floats
from ladle.model import Model

LINKED_FROM = 0.25  # of similarity
_RARE = 5  # tokens added to every word's total, so that a rare word belongs to no topic
MOST_REMAINING = {"birth": 1 / 4, "end": 1 / 4, "split": 1 / 2, "merge": 1 / 2}


class Change(NamedTuple):
    event: Literal["birth", "end", "split", "merge"]
    topics: tuple[int, ...]
    next_topics: tuple[int, ...]

    @property
    def side(self) -> int:
        """The period whose topics the other one lacks: 0 for the earlier, and 1 for the later."""
        return int(self.event in ("birth", "split"))

    @property
    def measured(self) -> tuple[int, ...]:
        return self.next_topics if self.side else self.topics


def profiles(model: Model) -> Any:
    """Return sparse profiles of topics x words, with rows of length 1.

    A word counts by how much commoner it is in the topic than in the period, so that words which
    all topics use link nothing.
    """
    table = model.counts.copy()
    sizes = np.maximum(table.sum(axis=1), 1e-9).repeat(np.diff(table.indptr))
    usual = (model.frequencies() / model.frequencies().sum())[table.indices]
    table.data /= sizes
    table.data *= np.maximum(0, np.log(table.data / usual))
    lengths = np.sqrt(table.power(2).sum(axis=1))
    table.data /= np.maximum(lengths, 1e-12).repeat(np.diff(table.indptr))
    return table


def similarity(first: Model, second: Model) -> Floats:
    """Return the cosines between the first model's topics and the second's."""
    return np.asarray((first.cached(profiles) @ second.cached(profiles).T).toarray())


def candidates(alike: Floats) -> Iterator[Change]:
    """Yield possible changes. A topic splits into those whose nearest predecessor it is."""
    is_linked = alike >= LINKED_FROM
    has_next, has_earlier = is_linked.any(axis=1), is_linked.any(axis=0)
    yield from (Change("birth", (), (topic,)) for topic in np.flatnonzero(~has_earlier).tolist())
    yield from (Change("end", (topic,), ()) for topic in np.flatnonzero(~has_next).tolist())
    for topic in range(alike.shape[0]):
        if len(parts := np.flatnonzero(has_earlier & (alike.argmax(axis=0) == topic))) > 1:
            yield Change("split", (topic,), tuple(parts.tolist()))
    for topic in range(alike.shape[1]):
        if len(parts := np.flatnonzero(has_next & (alike.argmax(axis=1) == topic))) > 1:
            yield Change("merge", tuple(parts.tolist()), (topic,))


def own_words(model: Model, topics: list[int]) -> Floats:
    """Weigh words x these topics, dividing each word's weight as its tokens are divided."""
    counts = model.word_sums[:, topics] / model.n_states
    totals = counts.sum(axis=1, keepdims=True)
    return np.asarray(counts * totals / np.square(model.frequencies()[:, None] + _RARE))


def presence(words: Floats, documents: Any) -> Floats:
    """Return each document's numerator and denominator of a measure of how present topics are.

    `documents` marks the words that each document has. For one topic, the measure is the chance
    that two words of a document are both its own; single words also have other uses. For several
    topics, it is how much two of their words in a document tend to be of the same topic: 0 if the
    topics are one theme, and 1 if they never meet. A document weighs by its words, not its pairs.
    """

    def over_pairs(table: Floats) -> Floats:
        """For each document, the sum of the products of the rows of two different words."""
        squares = documents @ np.square(table).sum(axis=1)
        return np.asarray(np.square(documents @ table).sum(axis=1) - squares)

    if words.shape[1] == 1:
        n_words = documents.sum(axis=1)
        # Squared weights keep the topic's general words from counting as its presence.
        return np.column_stack([over_pairs(words**2) / np.maximum(1, n_words - 1), n_words])
    weights = words.sum(axis=1, keepdims=True)
    masses = documents @ weights
    shares = (documents @ words).sum(axis=0) / max(1, masses.sum())
    most = max(0.1, 1 - float(np.square(shares).sum()))
    parts = over_pairs(words - weights * shares) / most, over_pairs(weights)
    return np.asarray(np.column_stack(parts).round(9) / np.maximum(1, masses))


def level(parts: Floats) -> float:
    return float(parts[:, 0].sum() / max(1, parts[:, 1].sum()))


def p_value(ours: Floats, theirs: Floats, clusters: tuple[NDArray[np.int64], ...]) -> float:
    """Test whether the measure is higher in our period, by Welch's test over clusters.

    It takes square roots, since a few clusters often hold most of a topic.
    """
    samples = []
    for parts, codes in zip((ours, theirs), clusters, strict=True):
        sums, sizes = (np.bincount(codes, column) for column in parts.T)
        levels = sums[sizes > 0] / sizes[sizes > 0]
        samples.append(np.sign(levels) * np.sqrt(np.abs(levels)))
    if (fewest := min(map(len, samples))) < 2:
        return 1.0
    error = np.sqrt(sum(sample.var(ddof=1) / len(sample) for sample in samples))
    statistic = (samples[1].mean() - samples[0].mean()) / max(error, 1e-12)
    return float(scipy.special.stdtr(fewest - 1, statistic))
