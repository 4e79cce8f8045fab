"""The cosines between one model's topics, from the counts that are not zero."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ladle.core.tallies import Floats
from ladle.evaluate.topics import best
from ladle.model import Model

_CELLS_AT_ONCE = 1 << 22
_DENSE_FROM = 0.1  # of the topics: a word that so many hold is quicker in a dense product


def cosines(model: Model) -> Iterator[Floats]:
    """Yield the rows of the table of cosines between topics, some at a time."""
    counts, eta, n_topics = model.counts, model.eta.of(slice(None)), model.n_topics
    is_spread = np.bincount(counts.indices, minlength=len(eta)) >= _DENSE_FROM * n_topics
    dense, sparse = counts[:, is_spread].toarray(), counts[:, ~is_spread]
    transposed = sparse.T.tocsr()
    with_prior = counts @ eta + eta @ eta / 2
    lengths = np.sqrt(counts.power(2).sum(axis=1) + 2 * with_prior)
    step = max(1, _CELLS_AT_ONCE // n_topics)
    for rows in (slice(first, first + step) for first in range(0, n_topics, step)):
        products = dense[rows] @ dense.T + (sparse[rows] @ transposed).toarray()
        products += with_prior[rows, None] + with_prior
        yield (products / lengths[rows, None] / lengths).clip(0, 1)


def nearest(model: Model, n: int) -> tuple[NDArray[np.int64], Floats]:
    """Return each topic's `n` most similar others, or all if fewer, and their cosines."""
    others, values = [], []
    for topic, row in enumerate(row for rows in cosines(model) for row in rows):
        row[topic] = -1
        others.append(best(row, n)[: model.n_topics - 1])
        values.append(row[others[-1]])
    return np.array(others), np.array(values)
