"""One start from several chains, by grouping the documents that they keep together.

All sums are of whole numbers, so that every machine finds the same groups.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from ladle.sampling.layouts import Assignments

_UNIT = 1000  # of the whole numbers that stand for the root of a share
_MOST_TRIES, _MOST_ROUNDS = 16, 30


def agreed(chains: Sequence[Assignments], lengths: NDArray[np.int64], n_topics: int) -> Assignments:
    """A topic for every token: that of its document's group.

    A document is the point of its mixes in all chains. Each chain's own top topics are one start
    for k-means, which keeps a small topic that a random start would lose.
    """
    mixes = [_root_mixes(topics, lengths, n_topics) for topics in chains]
    points = scipy.sparse.hstack(mixes, format="csr")
    tries = [_grouped(points, mix.argmax(axis=1), n_topics) for mix in mixes[:_MOST_TRIES]]
    _, groups = max(tries, key=lambda found: found[0])
    return np.repeat(groups.astype(np.uint16), lengths)


def _root_mixes(topics: Assignments, lengths: NDArray[np.int64], n_topics: int) -> Any:
    documents = np.repeat(np.arange(len(lengths)), lengths)
    table = scipy.sparse.csr_array(
        (np.ones(len(topics)), (documents, topics)), (len(lengths), n_topics)
    )
    table.data = np.rint(_UNIT * np.sqrt(table.data / np.repeat(lengths, np.diff(table.indptr))))
    return table


def _grouped(
    points: Any, groups: NDArray[np.int64], n_groups: int
) -> tuple[float, NDArray[np.int64]]:
    """By k-means. Also a score, which rises as the points come nearer to their centres."""
    rows = np.arange(len(groups))
    for _ in range(_MOST_ROUNDS):
        members = scipy.sparse.csr_array(
            (np.ones(len(rows)), (groups, rows)), (n_groups, len(rows))
        )
        sizes = np.maximum(1, np.bincount(groups, minlength=n_groups))
        centres = np.rint((members @ points).toarray() / sizes[:, None])
        nearness = 2 * (points @ centres.T) - np.square(centres).sum(axis=1)
        before, groups = groups, nearness.argmax(axis=1)
        if np.array_equal(before, groups):
            break
    return float(nearness[rows, groups].sum()), groups
