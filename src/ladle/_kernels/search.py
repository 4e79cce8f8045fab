"""Sums and searches across the lanes of vectors."""

from typing import Any

from llvmlite import ir
from numba import types

from ladle._kernels.lanes import LANES, VectorType, constant, emit_read
from ladle._kernels.memory import I32, I64, intrinsic

F32 = ir.FloatType()


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        sums, width = args[0], vector.width
        while width > 1:
            width //= 2
            halves = (constant(range(first, first + width)) for first in (0, width))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, half) for half in halves))
        return builder.extract_element(sums, I32(0))

    return types.float32(vector), emit


@intrinsic
def running_sums(_: Any, vector: Any) -> Any:
    """Return the cumulative sums of the lanes."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        sums, zeros = args[0], constant([0.0] * LANES, F32)
        for by in (1, 2, 4, 8):
            order = constant(lane - by if lane >= by else LANES for lane in range(LANES))
            sums = builder.fadd(sums, builder.shuffle_vector(sums, zeros, order))
        return sums

    return vector(vector), emit


@intrinsic
def last_lane(_: Any, vector: Any) -> Any:
    """Copy the last lane's value into every lane."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.shuffle_vector(args[0], args[0], constant([LANES - 1] * LANES))

    return vector(vector), emit


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Transpose a tile. Each round swaps one bit of the row with the same bit of the column."""
    for step in (8, 4, 2, 1):
        low = constant(LANES + i - step if i & step else i for i in range(LANES))
        high = constant(LANES + i if i & step else i + step for i in range(LANES))
        for row in (row for row in range(LANES) if not row & step):
            pair = rows[row], rows[row + step]
            rows[row] = builder.shuffle_vector(*pair, low)
            rows[row + step] = builder.shuffle_vector(*pair, high)
    return rows


@intrinsic
def find_lanes(_: Any, tile: Any, uniforms: Any) -> Any:
    """Find, in each vector of `tile`, the lane where the running sum reaches a share of its total.

    Gives the lanes, the masses left on entering them, and the totals. The tile is transposed, so
    that sixteen searches go down their trees of sums at once.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.VectorType(F32, LANES)
        rows = [emit_read(builder, args[0], I64(row * LANES), kind) for row in range(LANES)]
        tree = [_transposed(builder, rows)]
        while len(tree[-1]) > 1:
            tree.append(list(map(builder.fadd, tree[-1][::2], tree[-1][1::2])))
        (totals,) = tree.pop()
        left, lanes = builder.fmul(totals, args[1]), constant([0] * LANES)
        while tree:
            lower = tree.pop()[0]
            passed = builder.fcmp_ordered(">=", left, lower)
            left = builder.select(passed, builder.fsub(left, lower), left)
            upper_lanes = builder.or_(lanes, constant([1 << len(tree)] * LANES))
            lanes = builder.select(passed, upper_lanes, lanes)
            for depth, sums in enumerate(tree):
                halves = zip(sums[len(sums) // 2 :], sums, strict=False)
                tree[depth] = [builder.select(passed, *pair) for pair in halves]
        return context.make_tuple(builder, signature.return_type, [lanes, left, totals])

    return types.Tuple([VectorType(types.uint32, LANES), uniforms, uniforms])(tile, uniforms), emit
