"""Adds up an array from each member of a ring, in as many messages as their number has bits."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


def ring_sum(
    own: Integers, n_members: int, exchange: Callable[[int, Integers], Integers]
) -> Integers:
    """Add up the members' values. Every member calls it, and gets the same sum."""
    # Sums from this member on: of `distance` members, and of `n_members % distance`.
    run, rest, distance = own, np.zeros_like(own), 1
    while distance < n_members:
        their_run, their_rest = exchange(distance, np.stack([run, rest]))
        if n_members & distance:
            rest = run + their_rest
        run, distance = run + their_run, 2 * distance
    return run if distance == n_members else rest
