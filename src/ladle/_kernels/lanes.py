"""Vectors for Numba, which LLVM lowers to whatever vector unit the CPU has.

Widths and the order of additions are fixed here, so every CPU computes the same bits. Operators
work lane by lane; a number on the right is first converted to the vector's own type.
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
Vector = Any


class VectorType(types.Type):
    def __init__(self, element: Any, width: int) -> None:
        self.element, self.width = element, width
        super().__init__(f"{element}x{width}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        element = manager.lookup(kind.element).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.width))


def constant(values: Iterable[float], element: Any = I32) -> Any:
    values = list(values)
    return ir.Constant(ir.VectorType(element, len(values)), values)


def emit_fill(builder: Any, value: Any, width: int) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, width), ir.Undefined)
    first = builder.insert_element(blank, value, I32(0))
    return builder.shuffle_vector(first, blank, constant([0] * width))


def emit_read(builder: Any, start: Any, index: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(start, [index]), kind.as_pointer()), align=1)


def emit_bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(mask.type.count)), I64)


def _define(operation: Callable[..., Any], for_floats: str, for_integers: str) -> None:
    """Define an operator on vectors. The names are LLVM builder methods, or a comparison's sign."""
    compares = for_floats[:1] in ("<", ">")

    def typer(left: Any, right: Any) -> Any:
        if isinstance(left, VectorType) and (left == right or isinstance(right, types.Number)):
            return VectorType(types.boolean, left.width) if compares else left
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (left, right), (kind, other) = args, signature.args
        if other != kind:
            right = context.cast(builder, right, other, kind.element)
            right = emit_fill(builder, right, kind.width)
        is_float = isinstance(kind.element, types.Float)
        if compares:
            compare = builder.fcmp_ordered if is_float else builder.icmp_unsigned
            return compare(for_floats, left, right)
        return getattr(builder, for_floats if is_float else for_integers)(left, right)

    type_callable(operation)(lambda _: typer)
    for other in (VectorType, types.Number):
        lower_builtin(operation, VectorType, other)(emit)


# Integers in vectors are never negative.
_define(operator.add, "fadd", "add")
_define(operator.sub, "fsub", "sub")
_define(operator.mul, "fmul", "mul")
_define(operator.truediv, "fdiv", "")
_define(operator.and_, "", "and_")
_define(operator.or_, "", "or_")
_define(operator.xor, "", "xor")
_define(operator.rshift, "", "lshr")
_define(operator.lt, "<", "<")
_define(operator.ge, ">=", ">=")


def _convert(builder: Any, values: Any, kind: Any) -> Any:
    """Convert a vector's type. Integers become floats through int32, which every CPU supports."""
    if values.type == kind:
        return values
    if isinstance(kind.element, ir.FloatType):
        return builder.sitofp(_convert(builder, values, ir.VectorType(I32, kind.count)), kind)
    widens = kind.element.width > values.type.element.width
    return (builder.zext if widens else builder.trunc)(values, kind)


@intrinsic
def convert(_: Any, vector: Any, element: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _convert(builder, args[0], context.get_value_type(signature.return_type))

    return VectorType(element.dtype, vector.width)(vector, element), emit


def _loader(element: Any = None) -> Callable[..., Any]:
    @intrinsic
    def load(_: Any, start: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            stored = context.get_value_type(VectorType(start.dtype, LANES))
            values = emit_read(builder, args[0], args[1], stored)
            return _convert(builder, values, context.get_value_type(signature.return_type))

        return VectorType(element or start.dtype, LANES)(start, types.int64), emit

    return load


def _gatherer(bits: int) -> Callable[..., Any]:
    @intrinsic
    def gather(_: Any, table: Any, indices: Any, start: Any) -> Any:
        """`table[indices[start + lane]]`, by the low `bits` of unsigned indices."""

        def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
            # Plain loads: the gather instruction is slower on AMD and on patched Intel CPUs.
            values = constant([0.0] * LANES, ir.FloatType())
            first = builder.gep(args[1], [args[2]])
            for lane in range(LANES):
                index = builder.load(builder.gep(first, [I64(lane)]))
                index = builder.zext(builder.trunc(index, ir.IntType(bits)), I64)
                value = builder.load(builder.gep(args[0], [index]))
                values = builder.insert_element(values, value, I32(lane))
            return values

        return VectorType(types.float32, LANES)(table, indices, types.int64), emit

    return gather


# Values as they are stored, and as floats.
read = _loader()
load = _loader(types.float32)
gather = _gatherer(32)
gather_low = _gatherer(16)


@intrinsic
def fill(_: Any, value: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return emit_fill(builder, args[0], LANES)

    return VectorType(types.float32, LANES)(types.float32), emit


@intrinsic
def store(_: Any, start: Any, index: Any, vector: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> None:
        address = builder.bitcast(builder.gep(args[0], [args[1]]), args[2].type.as_pointer())
        builder.store(args[2], address, align=1)

    return types.void(start, types.int64, vector), emit


@intrinsic
def lane_numbers(_: Any, element: Any) -> Any:
    def emit(context: Any, *_: Any) -> Any:
        return constant(range(LANES), context.get_value_type(element.dtype))

    return VectorType(element.dtype, LANES)(element), emit


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    return chosen(mask, chosen, chosen), lambda _, builder, __, args: builder.select(*args)


@intrinsic
def true_bits(_: Any, mask: Any) -> Any:
    """Return a number with a bit for each lane that is true."""
    return types.int64(mask), lambda _, builder, __, args: emit_bits(builder, args[0])


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """Return the place of the lowest set bit, in a number that is not 0."""
    return bits(bits), lambda _, builder, __, args: builder.cttz(args[0], cgutils.true_bit)


@intrinsic
def either(_: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """Choose between two numbers without a branch."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        choice = builder.select(*args)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), emit
