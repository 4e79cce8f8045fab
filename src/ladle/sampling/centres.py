"""The nearness of sparse points to the means of their groups."""

from typing import Any

import numpy as np

from ladle._kernels import consensus
from ladle._kernels.lanes import LANES
from ladle.core.tallies import Integers


class Centres:
    """The means of groups of points. From one grouping to the next, only what moved is summed."""

    def __init__(self, points: Any, n_groups: int) -> None:
        """Take a CSR table of whole numbers, whose rows' products stay under 2 ** 32."""
        self._points = (
            points.indptr.astype(np.int64, copy=False),
            points.indices.astype(np.uint32),
            points.data.astype(np.uint32, copy=False),
        )
        self._groups = np.full(points.shape[0], -1, np.int64)
        self._sums = np.zeros((points.shape[1], n_groups), np.int64)
        self._centres = np.zeros((points.shape[1], -(-n_groups // LANES) * LANES), np.uint32)
        self._nearness = np.empty((points.shape[0], n_groups), np.int64)

    def nearness_to(self, groups: Integers) -> Integers:
        """Return minus the squared distances to the groups' means, up to a constant for each point.

        The next call overwrites the table.
        """
        n_groups = self._sums.shape[1]
        consensus.move_points(*self._points, self._groups, groups, self._sums)
        self._groups = groups
        means = np.rint(self._sums / np.maximum(1, np.bincount(groups, minlength=n_groups)))
        self._centres[:, :n_groups] = means
        squares = np.einsum("ck,ck->k", means, means).astype(np.int64)
        consensus.measure_nearness(*self._points, self._centres, squares, self._nearness)
        return self._nearness
