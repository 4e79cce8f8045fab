"""Pointers, stack space and atomic counters for compiled code."""

from collections.abc import Callable
from typing import Any

import numba.extending
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

Pointer = Any
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.extending.intrinsic
I32 = ir.IntType(32)
I64 = ir.IntType(64)


@intrinsic
def pointer(_: Any, array: Any) -> Any:
    """Point to the first element. Indexing a pointer skips the test for negative indices."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return types.CPointer(array.dtype)(array), emit


@intrinsic
def shift(_: Any, start: Any, index: Any) -> Any:
    return start(start, types.int64), lambda _, builder, __, args: builder.gep(args[0], [args[1]])


@intrinsic
def stack(_: Any, length: Any, kind: Any) -> Any:
    """Reserve zeroed, aligned memory for a constant number of values, on the caller's stack."""
    if not isinstance(length, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, _: Any, __: Any) -> Any:
        element = context.get_data_type(kind.dtype)
        room = cgutils.alloca_once(builder, ir.ArrayType(element, length.literal_value), zfill=True)
        room.align = 64
        return builder.gep(room, [I32(0), I32(0)])

    return types.CPointer(kind.dtype)(length, kind), emit


@intrinsic
def prefetch(_: Any, start: Any, index: Any) -> Any:
    """Ask for a cache line. Any address is harmless."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> None:
        address = builder.bitcast(builder.gep(args[0], [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, I32, I32, I32])
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(call, [address, I32(0), I32(3), I32(1)])

    return types.void(start, types.int64), emit


@intrinsic
def force_reload(_: Any, start: Any) -> Any:
    """Make LLVM read these values afresh. Taking a stored vector apart lane by lane is slower."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [args[0].type])
        builder.asm(kind, "", "r,~{memory}", args, side_effect=True)

    return types.void(start), emit


@intrinsic
def arrays_at(_: Any, example: Any, places: Any) -> Any:
    """Make a tuple of flat arrays typed like `example`, from an (address, length) pair for each.

    Numba's own lists compile for seconds in every process; a table of addresses costs nothing.
    The caller keeps the arrays alive.
    """

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        arrays = []
        for field, kind in enumerate(example):
            address, length = (
                builder.load(builder.gep(args[1], [I64(2 * field + part)])) for part in (0, 1)
            )
            array = context.make_array(kind)(context, builder)
            size = I64(kind.dtype.bitwidth // 8)
            populate_array(
                array, builder.inttoptr(address, array.data.type), [length], [size], size, None
            )
            arrays.append(array._getvalue())  # noqa: SLF001 - Numba has no public way
        return context.make_tuple(builder, example, arrays)

    return example(example, places), emit


@intrinsic
def atomic_read(_: Any, counter: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.load_atomic(args[0], "acquire", 8, typ=I64)

    return types.int64(counter), emit


@intrinsic
def atomic_add(_: Any, counter: Any, amount: Any) -> Any:
    """Add, and return the value before."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.atomic_rmw("add", args[0], args[1], "acq_rel")

    return types.int64(counter, types.int64), emit


@intrinsic
def atomic_advance(_: Any, counter: Any, expected: Any) -> Any:
    """Add one if the counter still holds `expected`, and say whether it did."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        following = builder.add(args[1], I64(1))
        outcome = builder.cmpxchg(args[0], args[1], following, "acq_rel", "acquire")
        return builder.extract_value(outcome, 1)

    return types.boolean(counter, types.int64), emit
