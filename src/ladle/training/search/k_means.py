"""The k-means of every start that groups documents. Its caller says what nearness is."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.document_prior import lengths_of

Groups = NDArray[np.int64]  # each document's
Nearness = NDArray[Any]  # documents x groups

UNIT = 1024  # the length of a point; products of two stay exact in single precision
MOST_ROUNDS = 30  # k-means has nearly always settled by then


def k_means(
    nearness: Nearness,
    nearness_to: Callable[[Groups], Nearness],
    codes: NDArray[np.bool_] | None = None,
) -> tuple[float, Groups]:
    """Group documents, from their `nearness` to the first centres. Return a score, and the groups.

    `nearness_to` measures the documents against the centres of some groups. The score is the sum of
    each document's nearness to its own.
    """
    groups = nearest(nearness, codes)
    for _ in range(MOST_ROUNDS - 1):
        nearness = nearness_to(groups)
        before, groups = groups, nearest(nearness, codes)
        if np.array_equal(before, groups):
            break
    return float(nearness[np.arange(len(groups)), groups].sum(dtype=np.float64)), groups


def nearest(nearness: Nearness, codes: NDArray[np.bool_] | None = None) -> Groups:
    """Return each document's nearest group. A coded document stays among its codes."""
    groups = nearness.argmax(axis=1)
    if codes is not None and len(coded := np.flatnonzero(codes.any(axis=1))):
        groups[coded] = np.where(codes[coded], nearness[coded, : codes.shape[1]], -np.inf).argmax(1)
    return np.asarray(groups)


def members(groups: Groups, n_groups: int, weights: NDArray[np.float64] | None = None) -> Any:
    """Return groups x documents, whose product with a table sums its rows by group."""
    weights = np.ones(len(groups)) if weights is None else weights
    return scipy.sparse.csr_array(
        (weights, (groups, np.arange(len(groups)))), (n_groups, len(groups))
    )


def whole_units(rows: Any) -> NDArray[np.float32]:
    table = np.asarray(rows if isinstance(rows, np.ndarray) else rows.toarray(), np.float64)
    return np.asarray(np.rint(UNIT * table / lengths_of(table)), np.float32)
