"""Hands out the cells of a sweep to threads, turn by turn, without returning to Python.

A thread takes a cell only when its turn is open, so any one thread can finish a job alone.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.compiler import inlined
from ladle._kernels.draws import random_bits
from ladle._kernels.memory import arrays_at, atomic_add, atomic_advance, atomic_read, pointer, shift

# Places in `Job.counters`, a cache line apart.
NEXT = 0
FINISHED = 8
MERGED = 16
N_COUNTERS = 24
_SPINS = 100_000  # about 50 microseconds; after that the thread sleeps


class Job(NamedTuple):
    """Whole turns over the shards that this process holds."""

    cells: NDArray[np.int64]  # rows of: place in shards and in blocks, shard, block, language
    per_turn: int
    keys: NDArray[np.int64]  # the cells are sampled once for each key
    counters: NDArray[np.int64]
    pending: NDArray[np.int64]  # for each thread, what the open turn has changed in the totals
    shard_example: Any
    shards: NDArray[np.int64]  # for `arrays_at`
    block_example: Any
    blocks: NDArray[np.int64]


class Workspace(NamedTuple):
    """What one thread samples with. Arrays by topic are padded to whole vectors."""

    n_topics: int
    thread: int
    alpha: NDArray[np.float32]  # zero in the padding
    eta_sums: NDArray[np.float64]  # by language
    all_totals: NDArray[np.int64]  # shared: languages x topics, as the turn opened
    eta_sum: float  # this and the next are of one language; `in_language` sets them
    totals: NDArray[np.int64]
    change: NDArray[np.int32]  # what this cell has added to them
    weights: NDArray[np.float32]
    topic_counts: NDArray[np.int32]  # all zero between cells
    places: NDArray[np.int32]  # by topic, in the row of the document that is open


def must_wait(job: Job) -> bool:
    """Tell whether every cell of the open turn is taken, and some are not finished."""
    merged = job.counters[MERGED]
    return bool(merged + job.per_turn == job.counters[NEXT])


@inlined
def claim(job: Job) -> int:
    """Take the next cell, and return its number: -1 if all are done, -2 after a long wait."""
    counters = pointer(job.counters)
    for _ in range(_SPINS):
        merged = atomic_read(shift(counters, MERGED))
        if merged == len(job.cells) * len(job.keys):
            return -1
        ticket: int = atomic_read(shift(counters, NEXT))
        if ticket < merged + job.per_turn and atomic_advance(shift(counters, NEXT), ticket):
            return ticket
    return -2


@inlined
def open_cell(job: Job, ticket: int) -> tuple[Any, int, Any, int, int]:
    """Return the shard, its cell's number, the block, its language, and the shard's random key."""
    cell = shift(pointer(job.cells), 5 * (ticket % len(job.cells)))
    shard = arrays_at(job.shard_example, shift(pointer(job.shards), cell[0] * job.shards.shape[1]))
    block = arrays_at(job.block_example, shift(pointer(job.blocks), cell[1] * job.blocks.shape[1]))
    key = random_bits(job.keys[ticket // len(job.cells)], cell[2])
    return shard, cell[3], block, cell[4], key


@inlined
def in_language(work: Workspace, language: int) -> Workspace:
    return Workspace(
        work.n_topics,
        work.thread,
        work.alpha,
        work.eta_sums,
        work.all_totals,
        work.eta_sums[language],
        work.all_totals[language],
        work.change,
        work.weights,
        work.topic_counts,
        work.places,
    )


@inlined
def finish(job: Job, work: Workspace, language: int) -> None:
    """Hand in a cell's changes. The last thread of a turn merges them and opens the next."""
    counters, stride, n_totals = pointer(job.counters), len(work.change), work.all_totals.size
    change, totals = pointer(work.change), pointer(work.all_totals)
    pending = shift(pointer(job.pending), work.thread * n_totals + language * stride)
    for k in range(stride):
        pending[k] += change[k]
        change[k] = 0
    if (atomic_add(shift(counters, FINISHED), 1) + 1) % job.per_turn == 0:
        for first in range(0, len(job.pending), n_totals):
            pending = shift(pointer(job.pending), first)
            for k in range(n_totals):
                totals[k] += pending[k]
                pending[k] = 0
        atomic_add(shift(counters, MERGED), job.per_turn)
