"""Draws topics for sixteen tokens at once, from running sums of their weights.

Topic k lies in lane k % 16 of vector k // 16. Tile v holds, for each token in turn, its weights
summed lane by lane over vectors 0 to v. A draw picks a lane from the last tile, then a vector.
"""

import numpy as np

from ladle._kernels.compiler import inlined
from ladle._kernels.lanes import LANES, Vector, gather, lane_numbers, store, where
from ladle._kernels.memory import Pointer, force_reload, shift
from ladle._kernels.search import find_lanes

TILE = LANES * LANES


@inlined
def draw_topics(
    tiles: Pointer, n_tiles: int, uniforms: Vector, scratch: Pointer
) -> tuple[Vector, Vector]:
    """Draw each token's topic, and return the total weights too. `scratch` holds 16 uint32.

    By rounding, a topic can very rarely lie in the padding past K.
    """
    lanes, left, totals = find_lanes(shift(tiles, (n_tiles - 1) * TILE), uniforms)
    places = lanes + lane_numbers(np.uint32) * LANES
    while n_tiles > 1:
        half = n_tiles // 2
        store(scratch, 0, places)
        force_reload(scratch)
        below = gather(shift(tiles, (half - 1) * TILE), scratch, 0)
        places = where(left >= below, places + half * TILE, places)
        n_tiles -= half
    return lanes + (places >> 8) * LANES, totals
