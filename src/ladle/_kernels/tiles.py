"""Draws topics for sixteen tokens at once, from running sums of their weights.

Topic k lies in lane k % 16 of vector k // 16. Tile v holds, for each token in turn, its weights
summed lane by lane over vectors 0 to v. A draw picks a lane from the last tile, then a vector.
"""

from ladle._kernels.compiler import inlined
from ladle._kernels.lanes import LANES, Vector, find_lanes
from ladle._kernels.memory import Pointer, opaque, shift

TILE = LANES * LANES


@inlined
def draw_topics(
    tiles: Pointer, n_tiles: int, uniforms: Pointer, topics: Pointer, left: Pointer
) -> Vector:
    """Fill `topics`, and return each token's total weight. `left` is scratch for 16 floats.

    By rounding, a topic can very rarely lie in the padding past K.
    """
    totals = find_lanes(shift(tiles, (n_tiles - 1) * TILE), uniforms, topics, left)
    while n_tiles > 1:
        half = n_tiles // 2
        for t in range(LANES):
            topic = opaque(topics[t])
            below = shift(tiles, (half - 1) * TILE + t * LANES)
            passed = below[(topic & -LANES) * (LANES - 1) + topic] <= left[t]
            topics[t] = topic + half * LANES * opaque(passed)
        n_tiles -= half
    return totals
