"""Random numbers as a function of a key and a position, so a chain has no generator to save."""

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.compiler import inlined, kernel


@inlined
def random_bits(key: int, position: int) -> np.uint64:
    """Output number `position` of the SplitMix64 stream that starts at `key`."""
    bits = np.uint64(key) + np.uint64(position) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def high_uniform(bits: np.uint64) -> np.float32:
    """In [0, 1), from the top 24 bits."""
    return np.float32(np.int32(bits >> np.uint64(40))) * np.float32(2.0**-24)


@inlined
def low_uniform(bits: np.uint64) -> np.float32:
    """In [0, 1), from the bottom 24 bits, and so independent of `high_uniform`."""
    return np.float32(np.int32(bits & np.uint64(0xFFFFFF))) * np.float32(2.0**-24)


@inlined
def fine_uniform(bits: np.uint64) -> float:
    """In [0, 1), from the top 53 bits."""
    return np.float64(np.int64(bits >> np.uint64(11))) * 2.0**-53


@kernel
def starting_topics(key: int, first: int, n_topics: int, topics: NDArray[np.uint16]) -> None:
    """Uniform starting topics for the tokens from position `first` of the corpus."""
    for token in range(len(topics)):
        topics[token] = int(fine_uniform(random_bits(key, first + token)) * n_topics)
