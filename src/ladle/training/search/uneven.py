"""Finds groups of any size. By itself, k-means cuts up large themes and loses small ones.

Many small groups are merged, and documents then move to the group that scores best. One score, of
words, vectors and sizes, moves the documents and chooses among the results.
"""

from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.document_prior import lengths_of
from ladle.core.tallies import Floats
from ladle.training.search.k_means import UNIT, Groups, members, whole_units

# What a document's words and its cosine weigh, beside the logarithm of its group's size.
_IN_MOVING = 2.0, 20.0
_IN_CHOOSING = 0.5, 9.0
_APARTNESS_WEIGHT = 2.0  # in choosing; it tells a small theme from a splinter of a large one
_N_ROUNDS = 5
_LEAST_SMOOTHING = 200  # tokens of the whole sample's words that each group is taken to have
_SMOOTHING = 0.3  # the same, as a part of the mean group's tokens


def merged(points: NDArray[np.float32], groups: Groups, n_groups: int, evenness: float) -> Groups:
    """Merge the pair that loses the least cosine for the entropy that it saves, and so on.

    Two halves of a large theme lose little for each document. `evenness` adds to every saving, in
    units of the mean size, so that small groups go first.
    """
    sums = members(groups, groups.max() + 1) @ points  # whole numbers, so the products are exact
    products, sizes = sums @ sums.T / UNIT**2, np.bincount(groups).astype(float)
    owners, is_left = np.arange(len(sizes)), sizes > 0
    added = evenness * len(groups) / n_groups

    def fit(square: Any, size: Any) -> Any:
        """Estimate a group's sum of cosines, without each document's own part."""
        return np.sqrt(np.maximum(0, square - size) * size / np.maximum(size - 1, 1))

    def costs_of(group: int) -> Floats:
        squares, both = products.diagonal(), sizes + sizes[group]
        apart = fit(squares, sizes) + fit(squares[group], sizes[group])
        lost = apart - fit(squares + squares[group] + 2 * products[group], both)
        saved = (
            scipy.special.xlogy(both, both)
            - scipy.special.xlogy(sizes, sizes)
            - scipy.special.xlogy(sizes[group], sizes[group])
        )
        is_other = is_left & is_left[group] & (np.arange(len(sizes)) != group)
        return np.where(is_other, lost / np.maximum(saved + added, 1e-9), np.inf)

    costs = np.array([costs_of(group) for group in range(len(sizes))])
    for _ in range(is_left.sum() - n_groups):
        kept, gone = divmod(int(costs.argmin()), len(sizes))
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        sizes[kept] += sizes[gone]
        owners[owners == gone], is_left[gone] = kept, False
        costs[gone] = costs[:, gone] = np.inf
        costs[kept] = costs[:, kept] = costs_of(kept)
    return np.unique(owners[groups], return_inverse=True)[1]


class GroupScores:
    """How well each document fits each group, with the document left out of its own."""

    def __init__(
        self,
        points: NDArray[np.float32],
        steadier: NDArray[np.float32],
        links: Any,
        counts: Any,
        n_groups: int,
    ) -> None:
        """`steadier` are the points after one smoothing, by which documents are moved."""
        self._points, self._steadier, self._links, self._n_groups = (
            points,
            steadier,
            links,
            n_groups,
        )
        self._words = (counts > 0).astype(np.float64)
        self._lengths = np.diff(self._words.indptr)
        frequencies = self._words.sum(axis=0) + 1
        self._smoothing = max(_LEAST_SMOOTHING, _SMOOTHING * self._words.nnz / n_groups)
        self._pseudo_counts = self._smoothing * frequencies / frequencies.sum()

    def settled(self, groups: Groups) -> tuple[float, Groups]:
        """Move each document to its best group, a few times. Return the score, and the groups."""
        for _ in range(_N_ROUNDS):
            moved = self._table(self._steadier, groups, *_IN_MOVING).argmax(axis=1)
            # A topic that began empty would stay so.
            groups = np.where(np.isin(groups, moved), moved, groups)
        fit = self._table(self._points, groups, *_IN_CHOOSING)[
            np.arange(len(groups)), groups
        ].mean()
        return float(fit + _APARTNESS_WEIGHT * self._apartness(groups)), groups

    def _apartness(self, groups: Groups) -> float:
        """Return the mean, over the groups, of the part of their links that stay inside them."""
        in_group = members(groups, self._n_groups)
        between = in_group @ self._links @ in_group.T
        return float(np.mean(between.diagonal() / np.maximum(1, between.sum(axis=1))))

    def _table(
        self, points: NDArray[np.float32], groups: Groups, word_weight: float, vector_weight: float
    ) -> Floats:
        own = np.arange(len(groups)), groups
        sizes = np.tile(np.bincount(groups, minlength=self._n_groups) + 0.01, (len(groups), 1))
        sizes[own] -= 1
        return np.asarray(
            word_weight * self._by_words(groups)
            + vector_weight * self._cosines(points, groups)
            + np.log(sizes)
        )

    def _cosines(self, points: NDArray[np.float32], groups: Groups) -> Floats:
        sums, own = members(groups, self._n_groups) @ points, (np.arange(len(groups)), groups)
        cosines = (points @ whole_units(sums).T).astype(float) / UNIT**2
        lengths, itself = lengths_of(sums)[groups, 0] / UNIT, points.any(axis=1)
        with_sum = cosines[own] * lengths
        others = np.sqrt(np.maximum(lengths**2 - 2 * with_sum + itself, 0.1))
        cosines[own] = (with_sum - itself) / others
        return np.asarray(cosines)

    def _by_words(self, groups: Groups) -> Floats:
        """Return how much likelier a document's words are than in the whole sample.

        That logarithm is divided by the root of their number, or a long text's would decide alone.
        """
        words, lengths = self._words, self._lengths
        counts = (members(groups, self._n_groups) @ words).toarray()
        totals, rows = counts.sum(axis=1), np.repeat(np.arange(len(groups)), lengths)
        table = words @ np.log1p(counts / self._pseudo_counts).T
        table -= np.outer(lengths, np.log1p(totals / self._smoothing))
        others = (counts[groups[rows], words.indices] - 1) / self._pseudo_counts[words.indices]
        own = np.bincount(rows, np.log1p(others), len(groups))
        table[np.arange(len(groups)), groups] = own - lengths * np.log1p(
            (totals[groups] - lengths) / self._smoothing
        )
        return np.asarray(table / np.sqrt(np.maximum(lengths, 1))[:, None])
