"""Rows of counts by topic that hold only those that are not zero, in no order.

An entry is count << 16 | topic + 1, and an unused place is 0. A table of rows has `starts` (and
the end), `lengths`, and the entries as `counts`. A row has room for one more than it can need.
"""

from typing import Any

import numpy as np

from ladle._kernels.compiler import helper, inlined
from ladle._kernels.lanes import LANES, Vector, either, lowest_bit, read, true_bits
from ladle._kernels.memory import Pointer, pointer, shift

SHIFT = 16
ONE = 1 << SHIFT
_SHORT_ROW = 24  # rows up to this long are sorted by insertion


@inlined
def topic_of(entry: int) -> int:
    return int(np.int64(entry) & (ONE - 1)) - 1


@inlined
def count_of(entry: int) -> int:
    return int(np.int64(entry) >> SHIFT)


@inlined
def row_of(table: Any, row: int) -> tuple[Pointer, int]:
    entries = shift(pointer(table.counts), pointer(table.starts)[row])
    return entries, int(np.int64(pointer(table.lengths)[row]))


@inlined
def matching(entries: Vector, topic: int) -> Vector:
    return ((entries & (ONE - 1)) ^ (topic + 1)) < 1


@inlined
def position(matches: Vector, start: int, otherwise: int) -> int:
    """Return the place of the match among the sixteen entries from `start`, or `otherwise`."""
    found = true_bits(matches)
    return int(either(found != 0, start + lowest_bit(found), otherwise))


@inlined
def find(entries: Pointer, length: int, topic: int) -> int:
    """Return the topic's place in a row, or the first free place. It may read a vector further."""
    place = length
    for j in range(length & -LANES, -1, -LANES):
        place = position(matching(read(entries, j), topic), j, place)
    return min(place, length)


@inlined
def add(entries: Pointer, length: int, place: int, topic: int) -> int:
    """Add a token at the place that `find` gave. Returns the row's length."""
    entries[place] = (entries[place] | (topic + 1)) + ONE
    return length + (place == length)


@inlined
def remove(entries: Pointer, length: int, place: int) -> int:
    """Take a token from a row. The last entry fills any gap, with no branch to mispredict."""
    less, last = entries[place] - ONE, entries[length - 1]
    entries[place] = either(less < ONE, last, less)
    length -= int(less < ONE)
    entries[length] = 0
    return length


@helper
def sort(table: Any, spread: Pointer) -> None:
    """Sort each row by topic. `spread` is K zeros, before and after."""
    for row in range(len(table.lengths)):
        entries, length = row_of(table, row)
        if length <= _SHORT_ROW:
            for j in range(1, length):
                entry, place = entries[j], j
                while place and topic_of(entries[place - 1]) > topic_of(entry):
                    entries[place] = entries[place - 1]
                    place -= 1
                entries[place] = entry
        else:
            for j in range(length):
                spread[topic_of(entries[j])] = count_of(entries[j])
            place = k = 0
            while place < length:
                present = true_bits(read(spread, k) >= 1)
                while present:
                    topic = k + lowest_bit(present)
                    entries[place] = np.int64(spread[topic]) << SHIFT | topic + 1
                    spread[topic] = 0
                    present &= present - 1
                    place += 1
                k += LANES
