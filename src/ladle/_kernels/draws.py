"""Random numbers as a function of a key and a position, so a chain has no generator to save."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.compiler import inlined, kernel
from ladle._kernels.lanes import Vector, convert, lane_numbers

_STEP = np.uint64(0x9E3779B97F4A7C15)


@inlined
def _mixed(bits: Any) -> Any:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def random_bits(key: int, position: int) -> np.uint64:
    """Return output number `position` of the SplitMix64 stream that starts at `key`."""
    return np.uint64(_mixed(np.uint64(key) + np.uint64(position) * _STEP))


@inlined
def uniform_pairs(starts: Vector) -> tuple[Vector, Vector]:
    """Return two independent numbers in [0, 1) for each lane, from the two ends of its bits."""
    bits = _mixed(starts)
    high, low = convert(bits >> 40, np.float32), convert(bits & 0xFFFFFF, np.float32)
    return high * 2.0**-24, low * 2.0**-24


@inlined
def consecutive(key: int, first: int) -> Vector:
    """Return sixteen consecutive positions of one stream, for `uniform_pairs`."""
    return lane_numbers(np.uint64) * _STEP + (np.uint64(key) + np.uint64(first) * _STEP)


@inlined
def scattered(positions: Vector) -> Vector:
    """Return any sixteen positions of the stream that starts at 0, for `uniform_pairs`."""
    return positions * _STEP


@inlined
def fine_uniform(bits: np.uint64) -> float:
    """Return a number in [0, 1), made from the top 53 bits."""
    return np.float64(np.int64(bits >> np.uint64(11))) * 2.0**-53


@kernel
def starting_topics(key: int, first: int, n_topics: int, topics: NDArray[np.uint16]) -> None:
    """Draw uniform starting topics for the tokens from position `first` of the corpus."""
    for token in range(len(topics)):
        topics[token] = int(fine_uniform(random_bits(key, first + token)) * n_topics)
