"""Puts a shard's tokens in the order that the samplers visit them."""

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.compiler import kernel
from ladle._kernels.lanes import LANES
from ladle._kernels.memory import pointer, stack

_OPEN_DOCUMENTS = 48  # how many documents may wait for a place in a group
_LOOK_AHEAD = 8  # how many of a document's tokens are tried for each group

Integers = NDArray[np.int32]


@kernel
def split_by_block(
    words: Integers, offsets: NDArray[np.int64], block_of: Integers, order: Integers, cuts: Integers
) -> None:
    """Sort each document's tokens by block, into `order`.

    `cuts` starts at zero, with a row per block and one more. Document d's tokens of block b end
    up at order[cuts[b, d]:cuts[b + 1, d]].
    """
    for document in range(len(offsets) - 1):
        first, end = offsets[document], offsets[document + 1]
        for token in range(first, end):
            cuts[block_of[words[token]], document] += 1
        cuts[0, document] += first
        for block in range(1, len(cuts)):
            cuts[block, document] += cuts[block - 1, document]
        for token in range(end - 1, first - 1, -1):
            block = block_of[words[token]]
            cuts[block, document] -= 1
            order[cuts[block, document]] = token


@kernel
def form_groups(
    order: Integers,
    starts: Integers,
    ends: Integers,
    words: Integers,
    last_group: Integers,
    grouped: Integers,
    owners: Integers,
    sizes: NDArray[np.uint8],
) -> int:
    """Arrange a cell into groups that repeat no document and no word, and return how many.

    Visit v holds order[starts[v]:ends[v]], which is used up. Tokens go to `grouped` and their
    visits to `owners`. `last_group` starts at -1 for the block's words.
    """
    waiting, word_of, taken_by = pointer(order), pointer(words), pointer(last_group)
    open_visits = stack(_OPEN_DOCUMENTS, np.int64)
    n_open = unread = placed = group = 0
    while placed < len(grouped):
        size = kept = slot = 0
        while slot < n_open or (size < LANES and kept < _OPEN_DOCUMENTS and unread < len(starts)):
            visit = open_visits[slot] if slot < n_open else unread
            unread += slot >= n_open
            slot += 1
            start, end = starts[visit], ends[visit]
            # From both ends, because a word's repeats often stand together.
            for step in range(min(_LOOK_AHEAD, end - start) if size < LANES else 0):
                place = end - 1 - step // 2 if step % 2 else start + step // 2
                token = waiting[place]
                if taken_by[word_of[token]] != group:
                    taken_by[word_of[token]] = group
                    grouped[placed + size], owners[placed + size] = token, visit
                    waiting[place] = waiting[start]
                    starts[visit] += 1
                    size += 1
                    break
            if starts[visit] < end:
                open_visits[kept] = visit
                kept += 1
        sizes[group] = size
        n_open, placed, group = kept, placed + size, group + 1
    return group
