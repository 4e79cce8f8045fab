"""One start from several chains, by grouping the documents that they keep together.

All sums are of whole numbers, so that every machine finds the same groups.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from ladle.sampling.layouts import Assignments
from ladle.training.search.k_means import Groups, Nearness, k_means, members

_UNIT = 1000  # of the whole numbers that stand for the root of a share
_MOST_TRIES = 16  # of k-means, each from one chain's own topics


def agreed(chains: Sequence[Assignments], lengths: NDArray[np.int64], n_topics: int) -> Assignments:
    """Return a topic for every token: that of its document's group.

    A document is the point of its mixes in all chains. Each chain's own top topics are one start
    for k-means, which keeps a small topic that a random start would lose.
    """
    mixes = [_root_mixes(topics, lengths, n_topics) for topics in chains]
    points = scipy.sparse.hstack(mixes, format="csr")
    nearness_to = partial(_nearness, points, n_topics)
    tries = [k_means(nearness_to(mix.argmax(axis=1)), nearness_to) for mix in mixes[:_MOST_TRIES]]
    _, groups = max(tries, key=lambda found: found[0])
    return np.repeat(groups.astype(np.uint16), lengths)


def _root_mixes(topics: Assignments, lengths: NDArray[np.int64], n_topics: int) -> Any:
    documents = np.repeat(np.arange(len(lengths)), lengths)
    table = scipy.sparse.csr_array(
        (np.ones(len(topics)), (documents, topics)), (len(lengths), n_topics)
    )
    table.data = np.rint(_UNIT * np.sqrt(table.data / np.repeat(lengths, np.diff(table.indptr))))
    return table


def _nearness(points: Any, n_groups: int, groups: Groups) -> Nearness:
    """Return minus the squared distances to the groups' means, up to a constant for each point."""
    sizes = np.maximum(1, np.bincount(groups, minlength=n_groups))
    centres = np.rint((members(groups, n_groups) @ points).toarray() / sizes[:, None])
    return np.asarray(2 * (points @ centres.T) - np.square(centres).sum(axis=1))
