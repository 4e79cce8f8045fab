"""What merging each pair of topics does to the rows' terms of the log joint.

A row matters to a pair only if it holds both topics, so the work grows with non-zero counts.
Only the lower triangle of `gains` is written.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.compiler import inlined, kernel
from ladle._kernels.dense import Block, Shard
from ladle._kernels.memory import Pointer, pointer, shift

Floats = NDArray[np.float64]


@inlined
def _non_zero(row: Pointer, n_topics: int, topics: Pointer, counts: Pointer) -> int:
    n_found = 0
    for topic in range(n_topics):
        topics[n_found], counts[n_found] = topic, np.int64(row[topic])
        n_found += row[topic] > 0
    return n_found


@kernel
def add_word_gains(
    block: Block, stride: int, rising: Floats, room: NDArray[np.int64], gains: Floats
) -> None:
    """Add the words' part of what merging each pair of topics gains in the log joint.

    `rising[n]` is log Gamma(n + eta) / Gamma(eta), up to the largest sum of a row.
    """
    table, n_topics, term = block.counts, len(gains), pointer(rising)
    topics, counts = pointer(room), shift(pointer(room), n_topics)
    for start in range(0, len(table), stride):
        for i in range(_non_zero(shift(pointer(table), start), n_topics, topics, counts)):
            pairs, own = shift(pointer(gains), topics[i] * n_topics), counts[i]
            for j in range(i):
                pairs[topics[j]] += term[own + counts[j]] - term[own] - term[counts[j]]


@kernel
def add_document_gains(
    shard: Shard,
    stride: int,
    alpha: Floats,
    rising: NDArray[np.float32],
    room: NDArray[np.int64],
    gains: Floats,
) -> None:
    """Add the documents' part of what merging each pair of topics gains.

    `rising[a, b, n]` is log Gamma(n + p) / Gamma(p) for small n, where p is both alphas.

    This is the gain over keeping the two counts apart, each under that same p.
    """
    table, n_topics, n_small = shard.counts, len(gains), rising.shape[2]
    topics, counts = pointer(room), shift(pointer(room), n_topics)
    for start in range(0, len(table), stride):
        for i in range(_non_zero(shift(pointer(table), start), n_topics, topics, counts)):
            a, own = topics[i], counts[i]
            for j in range(i):
                b, other = topics[j], counts[j]
                term = shift(pointer(rising), (a * n_topics + b) * n_small)
                if own + other < n_small:
                    gains[a, b] += term[own + other] - term[own] - term[other]
                    continue
                p, less, more = alpha[a] + alpha[b], min(own, other), max(own, other)
                gains[a, b] += math.lgamma(own + other + p) - math.lgamma(more + p)
                gains[a, b] -= (
                    term[less] if less < n_small else math.lgamma(less + p) - math.lgamma(p)
                )
