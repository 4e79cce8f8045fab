"""Tables of counts, in whole vectors, as a bit for each place and the counts that are not zero."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.compiler import kernel
from ladle._kernels.lanes import LANES, lowest_bit, read, true_bits
from ladle._kernels.memory import pointer


@kernel
def encode(counts: NDArray[Any], bitmap: NDArray[np.uint16], values: NDArray[Any]) -> int:
    """Returns how much of `values` is used. It needs as much room as `counts`.

    `bitmap` has a zero for each vector, and more up to a multiple of four.
    """
    table, found, n_values = pointer(counts), pointer(values), 0
    for vector in range(len(counts) // LANES):
        bitmap[vector] = true_bits(read(table, vector * LANES) >= 1)
    # Four vectors at a time, since the end of each inner loop is mispredicted.
    words = bitmap.view(np.uint64)
    for word in range(len(words)):
        present = np.int64(words[word])
        while present:
            found[n_values] = table[4 * LANES * word + lowest_bit(present)]
            n_values += 1
            present &= present - 1
    return n_values


@kernel
def decode(bitmap: NDArray[np.uint16], values: NDArray[Any], counts: NDArray[Any]) -> None:
    """Unpack a bitmap and its values into `counts`, which must hold zeros."""
    table, found, n_values = pointer(counts), pointer(values), 0
    words = bitmap.view(np.uint64)
    for word in range(len(words)):
        present = np.int64(words[word])
        while present:
            table[4 * LANES * word + lowest_bit(present)] = found[n_values]
            n_values += 1
            present &= present - 1
