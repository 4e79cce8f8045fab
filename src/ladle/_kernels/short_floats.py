"""Tables of each document's own alpha, as the upper 16 bits of single-precision numbers.

A shard without such a table has an empty array of bytes. Kernels are compiled for each of the two
types, so a plain fit pays nothing for this.
"""

from typing import Any

from llvmlite import ir
from numba import types

from ladle._kernels.lanes import LANES, VectorType, constant, emit_read
from ladle._kernels.memory import I32, intrinsic


@intrinsic
def is_table(_: Any, start: Any) -> Any:
    """Tell whether it is a table. This is known when compiling, so the other branch is removed."""
    return types.boolean(start), lambda *_: ir.IntType(1)(start.dtype == types.uint16)


@intrinsic
def load_short(_: Any, start: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = context.get_value_type(VectorType(start.dtype, LANES))
        stored = emit_read(builder, args[0], args[1], kind)
        bits = builder.shl(builder.zext(stored, ir.VectorType(I32, LANES)), constant([16] * LANES))
        return builder.bitcast(bits, context.get_value_type(signature.return_type))

    return VectorType(types.float32, LANES)(start, types.int64), emit


@intrinsic
def short_at(_: Any, start: Any, index: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        stored = builder.load(builder.gep(args[0], [args[1]]))
        return builder.bitcast(builder.shl(builder.zext(stored, I32), I32(16)), ir.FloatType())

    return types.float32(start, types.int64), emit
