"""Histograms and sums of counts, for the priors, the log joint and the averages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.compiler import inlined, kernel
from ladle._kernels.memory import pointer
from ladle._kernels.rows import count_of, row_of, topic_of
from ladle._kernels.sparse import Block, Shard

BINS = 64  # counts from here up are few, and are listed one by one

Integers = NDArray[np.int64]


@inlined
def _note(column: int, count: int, histogram: Integers, large: Integers, n_large: int) -> int:
    if count < BINS:
        pointer(histogram)[count * histogram.shape[1] + column] += 1
        return n_large
    large[n_large, 0], large[n_large, 1] = column, count
    return n_large + 1


@kernel
def tally_table(counts: NDArray[Any], histogram: Integers, large: Integers) -> int:
    """Count each value in each column of a flat table. Returns how much of `large` is used."""
    table, n_columns, n_large = pointer(counts), histogram.shape[1], 0
    for start in range(0, len(counts), n_columns):
        for column in range(n_columns):
            n_large = _note(column, np.int64(table[start + column]), histogram, large, n_large)
    return n_large


@kernel
def tally_rows(table: Block | Shard, histogram: Integers, large: Integers) -> int:
    """Do what `tally_table` does, for the rows of the sparse kernel."""
    n_large = 0
    for row in range(len(table.lengths)):
        entries, length = row_of(table, row)
        for j in range(length):
            n_large = _note(topic_of(entries[j]), count_of(entries[j]), histogram, large, n_large)
    return n_large


@kernel
def add_table(counts: NDArray[Any], stride: int, sums: NDArray[Any]) -> None:
    for row in range(len(sums)):
        source, target = pointer(counts[row * stride :]), pointer(sums[row])
        for k in range(sums.shape[1]):
            target[k] += np.int32(source[k])


@kernel
def add_rows(table: Block | Shard, sums: NDArray[Any]) -> None:
    for row in range(len(sums)):
        entries, length = row_of(table, row)
        for j in range(length):
            sums[row, topic_of(entries[j])] += count_of(entries[j])
