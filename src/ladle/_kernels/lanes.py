"""Vectors of float32 for Numba, which LLVM lowers to whatever vector unit the CPU has.

Widths and the order of additions are fixed here, so every CPU computes the same bits.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from ladle._kernels.memory import I32, I64, intrinsic

LANES = 16
HALF = 8
F32 = ir.FloatType()
Vector = Any


class VectorType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"float32x{width}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(F32, kind.width))


def _define(operation: Callable[..., Any], instruction: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        return left if isinstance(left, VectorType) and left == right else None

    type_callable(operation)(lambda _: typer)
    lower_builtin(operation, VectorType, VectorType)(
        lambda _, builder, __, args: getattr(builder, instruction)(*args)
    )


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _integers(values: Iterable[int]) -> Any:
    values = list(values)
    return ir.Constant(ir.VectorType(I32, len(values)), values)


def _zeros(width: int) -> Any:
    return ir.Constant(ir.VectorType(F32, width), [0.0] * width)


def _broadcast(builder: Any, value: Any, width: int) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, width), ir.Undefined)
    first = builder.insert_element(blank, value, I32(0))
    return builder.shuffle_vector(first, blank, _integers([0] * width))


def _read(builder: Any, start: Any, index: Any, element: Any, width: int) -> Any:
    kind = ir.VectorType(element, width)
    address = builder.bitcast(builder.gep(start, [index]), kind.as_pointer())
    return builder.load(address, align=1)


def _write(builder: Any, start: Any, index: Any, vector: Any) -> None:
    address = builder.bitcast(builder.gep(start, [index]), vector.type.as_pointer())
    builder.store(vector, address, align=1)


def _bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(mask.type.count)), I64)


def _loader(width: int) -> Callable[..., Any]:
    @intrinsic
    def load(_: Any, start: Any, index: Any) -> Any:
        """Consecutive float32, int32 or uint16 values, as floats."""

        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            values = _read(builder, args[0], args[1], context.get_data_type(start.dtype), width)
            if start.dtype == types.float32:
                return values
            if start.dtype == types.uint16:
                values = builder.zext(values, ir.VectorType(I32, width))
            return builder.sitofp(values, ir.VectorType(F32, width))

        return VectorType(width)(start, types.int64), emit

    return load


def _filler(width: int) -> Callable[..., Any]:
    @intrinsic
    def fill(_: Any, value: Any) -> Any:
        def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
            return _broadcast(builder, args[0], width)

        return VectorType(width)(types.float32), emit

    return fill


load, load_half = _loader(LANES), _loader(HALF)
fill, fill_half = _filler(LANES), _filler(HALF)


@intrinsic
def store(_: Any, start: Any, index: Any, vector: Any) -> Any:
    return types.void(start, types.int64, vector), lambda _, b, __, args: _write(b, *args)


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        sums, width = args[0], vector.width
        while width > 1:
            width //= 2
            halves = (_integers(range(first, first + width)) for first in (0, width))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, half) for half in halves))
        return builder.extract_element(sums, I32(0))

    return types.float32(vector), emit


@intrinsic
def find_lane(_: Any, vector: Any, mass: Any) -> Any:
    """The lane in which the running sum passes `mass`, and the mass left on entering it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        width = vector.width

        def moved_up(values: Any, by: int) -> Any:
            order = _integers(lane - by if lane >= by else width for lane in range(width))
            return builder.shuffle_vector(values, _zeros(width), order)

        running = args[0]
        for power in range(width.bit_length() - 1):
            running = builder.fadd(running, moved_up(running, 1 << power))
        beyond = builder.fcmp_ordered(">", running, _broadcast(builder, args[1], width))
        lane = builder.cttz(
            builder.or_(_bits(builder, beyond), I64(1 << (width - 1))), cgutils.true_bit
        )
        left = builder.fsub(args[1], builder.extract_element(moved_up(running, 1), lane))
        return context.make_tuple(builder, signature.return_type, [lane, left])

    return types.Tuple([types.int64, types.float32])(vector, types.float32), emit


@intrinsic
def gather_half(_: Any, table: Any, indices: Any, start: Any) -> Any:
    """`table[indices[start + lane]]` for eight uint16 indices."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        # Plain loads: the gather instruction is slower on AMD and on patched Intel CPUs.
        values = _zeros(HALF)
        first = builder.gep(args[1], [args[2]])
        for lane in range(HALF):
            index = builder.zext(builder.load(builder.gep(first, [I64(lane)])), I64)
            value = builder.load(builder.gep(args[0], [index]))
            values = builder.insert_element(values, value, I32(lane))
        return values

    return VectorType(HALF)(table, indices, types.int64), emit


@intrinsic
def position_half(_: Any, indices: Any, start: Any, wanted: Any, otherwise: Any) -> Any:
    """Where `wanted` stands among the eight uint16 values from `start`, or else `otherwise`."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        values = _read(builder, args[0], args[1], args[2].type, HALF)
        found = _bits(
            builder, builder.icmp_unsigned("==", values, _broadcast(builder, args[2], HALF))
        )
        position = builder.add(args[1], builder.cttz(found, cgutils.false_bit))
        return builder.select(builder.icmp_unsigned("!=", found, I64(0)), position, args[3])

    return types.int64(indices, types.int64, types.uint16, types.int64), emit


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Each round swaps one bit of the row with the same bit of the column."""
    for step in (8, 4, 2, 1):
        low = _integers(LANES + i - step if i & step else i for i in range(LANES))
        high = _integers(LANES + i if i & step else i + step for i in range(LANES))
        for row in (row for row in range(LANES) if not row & step):
            pair = rows[row], rows[row + step]
            rows[row] = builder.shuffle_vector(*pair, low)
            rows[row + step] = builder.shuffle_vector(*pair, high)
    return rows


@intrinsic
def find_lanes(_: Any, tile: Any, uniforms: Any, lanes: Any, left: Any) -> Any:
    """`find_lane` for the sixteen vectors of `tile`, each at `uniforms[i]` of its own total.

    The tile is transposed, so that sixteen running sums advance at once. Returns the totals.
    """

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        rows = [_read(builder, args[0], I64(row * LANES), F32, LANES) for row in range(LANES)]
        rows = _transposed(builder, rows)
        for row in range(1, LANES):
            rows[row] = builder.fadd(rows[row - 1], rows[row])
        mass = builder.fmul(rows[-1], _read(builder, args[1], I64(0), F32, LANES))
        chosen, before = _integers([0] * LANES), _zeros(LANES)
        for lane, running in enumerate(rows[:-1], 1):
            passed = builder.fcmp_ordered("<=", running, mass)
            chosen = builder.select(passed, _integers([lane] * LANES), chosen)
            before = builder.select(passed, running, before)
        _write(builder, args[2], I64(0), chosen)
        _write(builder, args[3], I64(0), builder.fsub(mass, before))
        return rows[-1]

    return VectorType(LANES)(tile, uniforms, lanes, left), emit
