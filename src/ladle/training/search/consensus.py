"""One start from several chains, by grouping the documents that they keep together.

All sums are of whole numbers, so that every machine finds the same groups.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.runtime.threads import in_threads
from ladle.sampling.centres import Centres
from ladle.sampling.layouts import Assignments
from ladle.training.search.k_means import Groups, k_means

_UNIT = 1000  # of the whole numbers that stand for the root of a share
_MOST_TRIES = 16  # of k-means, each from one chain's own topics


def agreed(
    chains: Sequence[Assignments], lengths: NDArray[np.int64], n_topics: int, n_threads: int = 1
) -> Assignments:
    """Return a topic for every token: that of its document's group.

    A document is the point of its mixes in all chains. Each chain's own top topics are one start
    for k-means, which keeps a small topic that a random start would lose.
    """
    mixes = [_root_mixes(topics, lengths, n_topics) for topics in chains]
    points = scipy.sparse.hstack(mixes, format="csr")

    def grouped(mix: Any) -> tuple[float, Groups]:
        nearness_to = Centres(points, n_topics).nearness_to
        return k_means(nearness_to(mix.toarray().argmax(axis=1)), nearness_to)

    tries = in_threads(grouped, mixes[:_MOST_TRIES], n_threads)
    _, groups = max(tries, key=lambda found: found[0])
    return np.repeat(groups.astype(np.uint16), lengths)


def _root_mixes(topics: Assignments, lengths: NDArray[np.int64], n_topics: int) -> Any:
    documents = np.repeat(np.arange(len(lengths)), lengths)
    table = scipy.sparse.csr_array(
        (np.ones(len(topics)), (documents, topics)), (len(lengths), n_topics)
    )
    table.data = np.rint(_UNIT * np.sqrt(table.data / np.repeat(lengths, np.diff(table.indptr))))
    return table.astype(np.uint32)
