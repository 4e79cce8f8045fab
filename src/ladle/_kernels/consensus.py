"""Distances between sparse points and the means of their groups, in whole numbers."""

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.compiler import kernel
from ladle._kernels.lanes import LANES, read, store
from ladle._kernels.memory import pointer, stack

Integers = NDArray[np.int64]
Words = NDArray[np.uint32]


@kernel
def move_points(
    starts: Integers,
    columns: Words,
    values: Words,
    before: Integers,
    after: Integers,
    sums: Integers,
) -> None:
    """Bring `sums`, columns x groups, from one grouping to another. A group of -1 is none."""
    for point in range(len(after)):
        old, new = before[point], after[point]
        if old != new:
            for entry in range(starts[point], starts[point + 1]):
                sums[columns[entry], new] += values[entry]
                if old >= 0:
                    sums[columns[entry], old] -= values[entry]


@kernel
def measure_nearness(
    starts: Integers,
    columns: Words,
    values: Words,
    centres: Words,
    squares: Integers,
    out: Integers,
) -> None:
    """Write twice each point's product with each centre, less that centre's `squares`.

    `centres` is columns x groups, with rows padded to whole vectors.
    """
    table, stride, products = pointer(centres), centres.shape[1], stack(LANES, np.uint32)
    for point in range(len(out)):
        for first in range(0, stride, LANES):
            sums = read(table, 0) * np.uint32(0)
            for entry in range(starts[point], starts[point + 1]):
                sums = sums + read(table, np.int64(columns[entry]) * stride + first) * values[entry]
            store(products, 0, sums)
            for lane in range(min(LANES, len(squares) - first)):
                out[point, first + lane] = 2 * np.int64(products[lane]) - squares[first + lane]
