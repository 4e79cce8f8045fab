"""A start from vectors or codes: documents are put into groups, and each group becomes a topic.

Points are rounded to whole numbers, so that their products are the same on every machine.
"""

from collections.abc import Generator
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from scipy.linalg import solve_triangular

from ladle.core.document_prior import Features, lengths_of
from ladle.core.keywords import Keywords
from ladle.core.random_keys import random_key
from ladle.core.tokens import Tokens
from ladle.corpus.counts import batch_matrix, count_matrix, rarity_in, tf_idf
from ladle.runtime.memory import require_memory

Groups = NDArray[np.int64]

MOST_DOCUMENTS = 8000  # that are grouped; the others then join the nearest group
N_NEIGHBOURS, _SMOOTHINGS = 15, 8
_WORDS_SHARE = 0.3  # of the weight that vectors have, in choosing neighbours
MOST_SWEEPS = 30  # of k-means over the documents, for each start
_UNIT, _ROWS_AT_ONCE = 1024, 1000


class Grouping:
    def __init__(
        self, corpus: Tokens, features: Features, keywords: Keywords, n_topics: int, seed: int
    ) -> None:
        self._corpus, self._features, self._n_topics, self._seed = corpus, features, n_topics, seed
        require_memory(
            32 * n_topics * (MOST_DOCUMENTS + corpus.n_words),
            f"Grouping documents into {n_topics:,} topics",
            "Use fewer topics.",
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
        """The documents' vectors if there are any, and else their weighted words."""
        if self._features.vectors.shape[1]:
            return _whole_units(self._features.vectors[rows])
        return _whole_tf_idf(counts, self._rarity)

    @cached_property
    def _sample_points(self) -> Any:
        points = self._points(self._rows, self._counts)
        if isinstance(points, np.ndarray):
            return _smoothed(points, _whole_tf_idf(self._counts, self._rarity))
        return points

    def start(self, number: int) -> tuple[float, Groups]:
        """One run of k-means: its score, and the group of each document of the sample."""
        return self._k_means(self._sample_points, self._first_centres(self._sample_points, number))

    def starts(self, n_starts: int) -> Generator[int, None, list[Groups]]:
        """The sample's groups from each start, the best first. Yields the sweeps done."""
        found = []
        for number in range(n_starts):
            found.append(self.start(number))
            yield MOST_SWEEPS
        return [groups for _, groups in sorted(found, key=lambda start: -start[0])]

    def _first_centres(self, points: Any, number: int) -> NDArray[np.float32]:
        """A topic without seeds gets a document that is far from the others' (k-means++)."""
        random, centres = self._random(number), _whole_units(self._seeds.T @ points)
        is_set = centres.any(axis=1)
        nearness = (points @ centres[is_set].T).max(axis=1, initial=0).astype(np.float64)
        is_usable = abs(points).sum(axis=1) > 0
        for topic in np.flatnonzero(~is_set):
            chances = np.maximum(0, _UNIT**2 - nearness) * is_usable + 1
            tried = points[random.choice(len(chances), 6, p=chances / chances.sum())]
            tried = tried if isinstance(tried, np.ndarray) else tried.toarray()
            results = np.maximum(nearness[:, None], points @ tried.T)
            best = results.sum(axis=0).argmax()
            centres[topic], nearness = tried[best], results[:, best]
        return centres

    def _k_means(self, points: Any, centres: NDArray[np.float32]) -> tuple[float, Groups]:
        """By cosines. The score rises as the documents come nearer to their centres."""
        groups = np.full(len(self._rows), -1)
        for _ in range(MOST_SWEEPS):
            nearness = points @ centres.T
            before, groups = groups, _nearest(nearness, self._codes)
            if np.array_equal(before, groups):
                break
            centres = self._centres(points, groups)
        return float(nearness[np.arange(len(groups)), groups].sum(dtype=np.float64)), groups

    def _centres(self, points: Any, groups: Groups) -> NDArray[np.float32]:
        """The coded documents together weigh as much as all the documents."""
        weights = np.where(self._is_coded, len(groups) // max(1, self._is_coded.sum()), 1.0)
        members = scipy.sparse.csr_array(
            (weights, (groups, np.arange(len(groups)))), (self._n_topics, len(groups))
        )
        return _whole_units(members @ points)

    def word_counts(self, groups: Groups) -> NDArray[np.int64]:
        """Topics x words, in the sample."""
        members = scipy.sparse.csr_array(
            (np.ones(len(groups)), (groups, np.arange(len(groups)))), (self._n_topics, len(groups))
        )
        return np.asarray((members @ self._counts).toarray().astype(np.int64))

    def assignments(self, groups: Groups) -> NDArray[np.uint16]:
        """A topic for every token of the corpus: that of its document's group."""
        centres = self._centres(self._points(self._rows, self._counts), groups)
        everyone, first = np.empty(len(self._corpus), np.uint16), 0
        for batch in self._corpus.batches(1 << 16):
            rows = np.arange(first, first := first + len(batch.lengths))
            points = self._points(rows, batch_matrix(batch, self._corpus.n_words))
            everyone[rows] = _nearest(points @ centres.T, self._features.codes[rows])
        everyone[self._rows] = groups
        return np.repeat(everyone, np.diff(self._corpus.offsets))


def _nearest(nearness: NDArray[np.float32], codes: NDArray[np.bool_]) -> Groups:
    """Each document's nearest group. A coded document stays among its codes."""
    groups, coded = nearness.argmax(axis=1), np.flatnonzero(codes.any(axis=1))
    if len(coded):
        groups[coded] = np.where(codes[coded], nearness[coded, : codes.shape[1]], -np.inf).argmax(1)
    return np.asarray(groups)


def _whole_tf_idf(counts: Any, rarity: NDArray[np.float64]) -> Any:
    """Rows of length `_UNIT`, in whole numbers."""
    table = tf_idf(counts, rarity)
    lengths = np.sqrt(table.power(2).sum(axis=1)).repeat(np.diff(table.indptr))
    table.data = np.rint(_UNIT * table.data / lengths)
    return table.astype(np.float32)


def _whole_units(rows: Any) -> NDArray[np.float32]:
    table = np.asarray(rows if isinstance(rows, np.ndarray) else rows.toarray(), np.float64)
    return np.asarray(np.rint(_UNIT * table / lengths_of(table)), np.float32)


def _smoothed(points: NDArray[np.float32], words: Any) -> NDArray[np.float32]:
    """Move each point to the mean of its neighbours, several times, so that groups tighten."""
    n_each = min(N_NEIGHBOURS, len(points) // 20)  # among few documents, all would become alike
    if not n_each:
        return points
    links = _links(_neighbours(points, words, n_each), np.asarray(points.any(axis=1)))
    for _ in range(_SMOOTHINGS):
        moved = _whole_units(links @ points).astype(np.float64)
        is_placed = moved.any(axis=1, keepdims=True)
        points = _whole_units((moved - np.rint(moved.mean(axis=0))) * is_placed)
    # Smoothing lets a few broad contrasts dominate, so give the finer ones their weight back.
    scatter = points.T.astype(np.float64) @ points
    scatter[np.diag_indices(len(scatter))] += scatter.trace() / len(scatter) + 1
    return _whole_units(solve_triangular(np.linalg.cholesky(scatter), points.T, lower=True).T)


def _neighbours(points: NDArray[np.float32], words: Any, n_each: int) -> Groups:
    """Documents x `n_each`: the nearest others, by vectors and by words."""
    n_points, found = len(points), []
    for first in range(0, n_points, _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        alike = points[rows] @ points.T + np.rint(_WORDS_SHARE * (words[rows] @ words.T).toarray())
        # No two keys are equal, so the choice doesn't depend on how they are partitioned.
        keys = alike.astype(np.int64) * n_points + np.arange(n_points)
        keys[np.arange(len(keys)), first + np.arange(len(keys))] = np.iinfo(np.int64).min
        found.append(np.argpartition(keys, -n_each, axis=1)[:, -n_each:].copy())
    return np.concatenate(found)


def _links(neighbours: Groups, has_vector: NDArray[np.bool_]) -> Any:
    """Each document to itself and its neighbours, weighted by the neighbours that both have."""
    own = np.column_stack([np.arange(len(neighbours)), neighbours])
    shared = [(own[:, :, None] == own[others][:, None]).sum(axis=(1, 2)) for others in own.T]
    weights = np.column_stack(shared) * (has_vector[:, None] & has_vector[own])
    cells = own[:, 0].repeat(own.shape[1]), own.ravel()
    links = scipy.sparse.csr_array((weights.ravel().astype(np.float64), cells), (len(own),) * 2)
    return links.maximum(links.T)
