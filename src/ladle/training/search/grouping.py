"""A start from vectors or codes: documents are put into groups, and each group becomes a topic.

Points are rounded to whole numbers, so that their products are the same on every machine.
"""

from collections.abc import Generator
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.document_prior import Features
from ladle.core.keywords import Keywords
from ladle.core.random_keys import random_key
from ladle.core.tokens import Tokens
from ladle.core.tree import MeanVectors, Tree, build_tree
from ladle.corpus.counts import batch_matrix, count_matrix, rarity_in, tf_idf
from ladle.locales import say
from ladle.runtime.memory import require_memory
from ladle.training.search.k_means import (
    MOST_ROUNDS,
    UNIT,
    Groups,
    k_means,
    members,
    nearest,
    whole_units,
)
from ladle.training.search.uneven import GroupScores, merged

MOST_DOCUMENTS = 8000  # that are grouped; the others then join the nearest group
N_NEIGHBOURS = 15  # over which a vector is smoothed, as is usual in UMAP
_SMOOTHINGS = 8  # rounds, after which groups have drawn together
_FINER = 2.5  # times as many groups as topics are found, and then merged
_LEAST_IN_GROUP = 3  # documents, on average, in those
_EVENNESSES = 1.0, 0.2, 0.0  # with which they are merged
_SHIFT_ROUNDS = 2  # more gained nothing
# Added to the cosine of texts in two languages, which share no wording, in choosing neighbours.
_OTHER_LANGUAGE = round(0.06 * UNIT**2)
_ROWS_AT_ONCE = 1000  # bounds the memory of the table of cosines


class Grouping:
    def __init__(
        self,
        corpus: Tokens,
        features: Features,
        keywords: Keywords,
        n_topics: int,
        seed: int,
    ) -> None:
        self._corpus, self._features, self._n_topics, self._seed = corpus, features, n_topics, seed
        require_memory(
            32 * n_topics * (MOST_DOCUMENTS + corpus.n_words),
            say("Grouping documents into {n_topics:,} topics", n_topics=n_topics),
            say("Use fewer topics."),
        )
        self._rows = self._sampled_rows()
        self._sample = corpus.tokens_at(self._rows)
        self._counts = count_matrix(self._sample)
        self._rarity = rarity_in(self._counts)
        self._codes = features.codes[self._rows]
        self._is_coded = features.is_coded[self._rows]
        # A topic's first centre is that of its coded documents and those with its keywords.
        self._seeds = np.zeros((len(self._rows), n_topics))
        self._seeds[:, : self._codes.shape[1]] = self._codes
        for topic, words in keywords.by_topic.items():
            self._seeds[:, topic] += self._counts[:, list(words)].sum(axis=1) > 0

        self._shifts: NDArray[np.float64] | None = None
        if (n_languages := int(features.languages.max()) + 1) > 1:
            self._shifts = self._shifts_of(n_languages)

    def _shifts_of(self, n_languages: int) -> NDArray[np.float64]:
        """Estimate what each language adds to a vector, from texts that k-means puts together.

        A language's plain mean would also hold the subjects that occur in it alone.
        """
        points = self._points(self._rows, self._counts)
        languages = self._features.languages[self._rows].astype(np.int64)
        no_seeds = np.zeros((len(points), min(self._n_topics, len(points))))
        _, groups = self._k_means(points, no_seeds, "languages")
        # The last row is for texts of no language.
        shifts = np.zeros((n_languages + 1, points.shape[1]))
        for _ in range(_SHIFT_ROUNDS):
            rest = points - shifts[languages]
            rest -= _means(rest, groups, no_seeds.shape[1])[groups]
            shifts[:-1] += _means(rest, languages % len(shifts), len(shifts))[:-1]
        return shifts

    def seed_free_topics(self, top_topics: Groups) -> None:
        """Begin each topic that has no code at the documents that have it as their top topic."""
        topics = top_topics[self._rows]
        places = np.flatnonzero(topics >= self._codes.shape[1])
        self._seeds[places, topics[places]] += 1

    def _sampled_rows(self) -> Groups:
        order = self._random("rows").permutation(len(self._corpus))
        coded = order[self._features.is_coded[order]][: MOST_DOCUMENTS // 2]
        return np.sort(np.concatenate([coded, order[~np.isin(order, coded)]])[:MOST_DOCUMENTS])

    def _random(self, purpose: object) -> np.random.Generator:
        return np.random.default_rng(random_key(self._seed, f"grouping {purpose}") % 2**64)

    def _points(self, rows: Groups, counts: Any) -> Any:
        """Return the documents' vectors if there are any, and else their weighted words."""
        if self._features.vectors.shape[1]:
            points = whole_units(self._features.vectors[rows])
            if self._shifts is None:
                return points
            is_placed = points.any(axis=1, keepdims=True)
            return whole_units((points - self._shifts[self._features.languages[rows]]) * is_placed)
        return _whole_tf_idf(counts, self._rarity)

    @cached_property
    def _sample_points(self) -> Any:
        points = self._points(self._rows, self._counts)
        return (
            _smoothed(points, self._links, _SMOOTHINGS)
            if isinstance(points, np.ndarray)
            else points
        )

    @cached_property
    def _links(self) -> Any:
        """The graph of neighbours. None among so few documents that all would become alike."""
        points, n_each = (
            self._points(self._rows, self._counts),
            min(N_NEIGHBOURS, len(self._rows) // 20),
        )
        if not n_each:
            return None
        neighbours = _neighbours(points, self._features.languages[self._rows], n_each)
        return _links(neighbours, np.asarray(points.any(axis=1)))

    def start(self, number: int, merges: bool = False) -> tuple[float, Groups]:
        """Return a score, and each sampled document's group."""
        points = self._sample_points
        found = self._k_means(points, self._seeds, number)
        n_small = min(int(_FINER * self._n_topics) + 4, len(self._rows) // _LEAST_IN_GROUP)
        if not merges or n_small <= self._n_topics or self._links is None:
            return found
        _, small = self._k_means(points, np.zeros((len(self._rows), n_small)), number)
        results = [found[1], *(merged(points, small, self._n_topics, e) for e in _EVENNESSES)]
        return max(map(self._scores.settled, results), key=lambda result: result[0])

    @cached_property
    def _scores(self) -> GroupScores:
        points = self._points(self._rows, self._counts)
        return GroupScores(
            points, _smoothed(points, self._links, 1), self._links, self._counts, self._n_topics
        )

    def _k_means(
        self, points: Any, seeds: NDArray[np.float64], number: object
    ) -> tuple[float, Groups]:
        """Run k-means by cosines, with a group for each column of `seeds`."""
        return k_means(
            points @ self._first_centres(points, seeds, number).T,
            lambda groups: points @ self._centres(points, groups, seeds.shape[1]).T,
            self._codes,
        )

    def starts(self, n_starts: int, merges: bool) -> Generator[int, None, list[Groups]]:
        """Return the sample's groups from each start, the best first. Yield the sweeps done."""
        found = []
        for number in range(n_starts):
            found.append(self.start(number, merges))
            yield MOST_ROUNDS
        return [groups for _, groups in sorted(found, key=lambda start: -start[0])]

    def _first_centres(
        self, points: Any, seeds: NDArray[np.float64], number: object
    ) -> NDArray[np.float32]:
        """Seed the centres. A topic with no seed gets a far document, as in k-means++."""
        random, centres = self._random(number), whole_units(seeds.T @ points)
        is_set = centres.any(axis=1)
        nearness = (points @ centres[is_set].T).max(axis=1, initial=0).astype(np.float64)
        is_usable = abs(points).sum(axis=1) > 0
        for topic in np.flatnonzero(~is_set):
            chances = np.maximum(0, UNIT**2 - nearness) * is_usable + 1
            tried = points[random.choice(len(chances), 6, p=chances / chances.sum())]
            tried = tried if isinstance(tried, np.ndarray) else tried.toarray()
            results = np.maximum(nearness[:, None], points @ tried.T)
            best = results.sum(axis=0).argmax()
            centres[topic], nearness = tried[best], results[:, best]
        return centres

    def _centres(self, points: Any, groups: Groups, n_groups: int) -> NDArray[np.float32]:
        """Return the groups' centres. The coded documents together weigh as much as all."""
        weights = np.where(self._is_coded, len(groups) // max(1, self._is_coded.sum()), 1.0)
        return whole_units(members(groups, n_groups, weights) @ points)

    def counts_and_tree(self, groups: Groups) -> tuple[Any, Tree | None]:
        """Count topics x words in the sample, and build the tree of these topics."""
        in_group, vectors = members(groups, self._n_topics), None
        if self._features.vectors.shape[1]:
            points = self._points(self._rows, self._counts)
            sizes = in_group @ points.any(axis=1)
            vectors = MeanVectors(_means(points, groups, self._n_topics) / UNIT, sizes)
        counts = in_group @ self._counts
        return counts, build_tree(counts, vectors, self._codes.shape[1])

    def assignments(self, groups: Groups) -> NDArray[np.uint16]:
        """Return a topic for every token of the corpus: that of its document's group."""
        centres = self._centres(self._points(self._rows, self._counts), groups, self._n_topics)
        everyone, first = np.empty(len(self._corpus), np.uint16), 0
        for batch in self._corpus.batches(1 << 16):
            rows = np.arange(first, first := first + len(batch.lengths))
            points = self._points(rows, batch_matrix(batch, self._corpus.n_words))
            everyone[rows] = nearest(points @ centres.T, self._features.codes[rows])
        everyone[self._rows] = groups
        return np.repeat(everyone, np.diff(self._corpus.offsets))


def _means(points: Any, groups: Groups, n_groups: int) -> NDArray[np.float64]:
    sizes = np.maximum(1, np.bincount(groups, minlength=n_groups))
    return np.asarray(np.rint(members(groups, n_groups) @ points / sizes[:, None]))


def _whole_tf_idf(counts: Any, rarity: NDArray[np.float64]) -> Any:
    """Return tf-idf rows of length `UNIT`, in whole numbers."""
    table = tf_idf(counts, rarity)
    lengths = np.sqrt(table.power(2).sum(axis=1)).repeat(np.diff(table.indptr))
    table.data = np.rint(UNIT * table.data / lengths)
    return table.astype(np.float32)


def _smoothed(points: NDArray[np.float32], links: Any, n_rounds: int) -> NDArray[np.float32]:
    """Move each point to the mean of its neighbours, several times, so that groups tighten."""
    for _ in range(0 if links is None else n_rounds):
        moved = whole_units(links @ points).astype(np.float64)
        is_placed = moved.any(axis=1, keepdims=True)
        points = whole_units((moved - np.rint(moved.mean(axis=0))) * is_placed)
    return points


def _neighbours(points: NDArray[np.float32], languages: NDArray[np.int8], n_each: int) -> Groups:
    """Return each document's `n_each` nearest others."""
    n_points, found = len(points), []
    for first in range(0, n_points, _ROWS_AT_ONCE):
        alike = points[first : first + _ROWS_AT_ONCE] @ points.T
        if np.ptp(languages):
            alike += _OTHER_LANGUAGE * (languages[first : first + _ROWS_AT_ONCE, None] != languages)
        # No two keys are equal, so the choice doesn't depend on how they are partitioned.
        keys = alike.astype(np.int64) * n_points + np.arange(n_points)
        keys[np.arange(len(keys)), first + np.arange(len(keys))] = np.iinfo(np.int64).min
        found.append(np.argpartition(keys, -n_each, axis=1)[:, -n_each:].copy())
    return np.concatenate(found)


def _links(neighbours: Groups, has_vector: NDArray[np.bool_]) -> Any:
    """Link each document to itself and its neighbours, by the neighbours that they share."""
    own = np.column_stack([np.arange(len(neighbours)), neighbours])
    shared = [(own[:, :, None] == own[others][:, None]).sum(axis=(1, 2)) for others in own.T]
    weights = np.column_stack(shared) * (has_vector[:, None] & has_vector[own])
    cells = own[:, 0].repeat(own.shape[1]), own.ravel()
    links = scipy.sparse.csr_array((weights.ravel().astype(np.float64), cells), (len(own),) * 2)
    return links.maximum(links.T)
