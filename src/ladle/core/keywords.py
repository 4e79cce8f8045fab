"""Keywords: a prior that holds named topics to given words, by pseudo-counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ladle.core.tallies import Integers
from ladle.core.word_languages import WordLanguages

_ONE_NEIGHBOUR_IN = 5  # of the tokens in a document that has a keyword


class PseudoCounts(NamedTuple):
    """Topic `topics[i]` has a prior count of `counts[i]` for `words[i]`. Sorted by word."""

    words: Integers
    topics: Integers
    counts: Integers

    def totals(self, languages: WordLanguages, n_topics: int) -> Integers:
        """Add them up as languages x topics."""
        totals = np.zeros((len(languages), n_topics), np.int64)
        np.add.at(totals, (languages.of_word[self.words], self.topics), self.counts)
        return totals

    def by_word(self, n_words: int) -> Integers:
        return np.bincount(self.words, self.counts, n_words).astype(np.int64)

    def free_topics(self, n_topics: int) -> Integers:
        """Return the topics that tokens start in: those without keywords, if there are any."""
        free = np.setdiff1d(range(n_topics), self.topics)
        return free if len(free) else np.arange(n_topics)

    def place(self, words: NDArray[Any], offsets: Integers, topics: NDArray[Any]) -> None:
        """Start each keyword's tokens in a topic that it serves, with some of their neighbours.

        A named topic then grows outward from its keywords, and general words stay in free topics.
        """
        tokens = np.flatnonzero(np.isin(words, self.words))
        first, end = (np.searchsorted(self.words, words[tokens], s) for s in ("left", "right"))
        homes = self.topics[first + tokens % (end - first)]
        others = np.arange(0, len(words), _ONE_NEIGHBOUR_IN)
        documents = np.searchsorted(offsets, others, "right")
        first, end = (np.searchsorted(tokens, offsets[documents + step]) for step in (-1, 0))
        turns = others // _ONE_NEIGHBOUR_IN % np.maximum(1, end - first)
        topics[others[first < end]] = homes[(first + turns)[first < end]]
        topics[tokens] = homes


@dataclass(frozen=True)
class Keywords:
    """The ids of each steered topic's words."""

    by_topic: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    weight: float = 1.0

    def __bool__(self) -> bool:
        return bool(self.by_topic)

    def pseudo_counts(self, frequencies: NDArray[Any]) -> PseudoCounts:
        """Give each keyword `weight` times its tokens in the corpus; at least 1 if it has any."""
        pairs = sorted((word, topic) for topic, words in self.by_topic.items() for word in words)
        words, topics = np.array(pairs, np.int64).reshape(-1, 2).T
        occurs = frequencies[words] > 0
        counts = np.maximum(1, np.rint(self.weight * frequencies[words])).astype(np.int64)
        return PseudoCounts(words[occurs], topics[occurs], counts[occurs])

    def with_topics(self, into: NDArray[Any]) -> Self:
        """Renumber topic k as `into[k]`. Merged topics share their keywords."""
        pooled: dict[int, tuple[int, ...]] = {}
        for topic, words in self.by_topic.items():
            pooled[int(into[topic])] = (*pooled.get(int(into[topic]), ()), *words)
        return replace(self, by_topic={k: tuple(dict.fromkeys(pooled[k])) for k in sorted(pooled)})

    def with_words(self, into: NDArray[Any]) -> Self:
        """Renumber word w as `into[w]`, where -1 removes it. An emptied topic becomes free."""
        moved = {
            topic: tuple(dict.fromkeys(int(into[word]) for word in words if into[word] >= 0))
            for topic, words in self.by_topic.items()
        }
        return replace(self, by_topic={topic: words for topic, words in moved.items() if words})


NO_KEYWORDS = Keywords()
