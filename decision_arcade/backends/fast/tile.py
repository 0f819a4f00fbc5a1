"""The inner loop of every matrix product here, built as vector code for this processor.

Numba compiles it in process, so no compiler is needed. No library has what it offers: products
of 16-bit integers run at twice the rate of float32 on AVX2, which has no half-precision floats.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

PROCESSOR: tuple[str, str, str] = cpu_target.target_context.codegen().magic_tuple()
"""The system, model and features that Numba compiles for."""
_FEATURES = set(PROCESSOR[2].split(","))
SUPPORTED = {"+avx2", "+fma"} <= _FEATURES
LANES = 16 if "+avx512bw" in _FEATURES else 8
# A tile's sums fill the registers: 24 of AVX-512's 32, or 12 of AVX2's 16.
ROWS = 6
_VECTORS = LANES // 4
COLUMNS = _VECTORS * LANES
LINE_BYTES = 64

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_INTEGERS, _FLOATS = ir.VectorType(_I32, LANES), ir.VectorType(ir.FloatType(), LANES)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _add_float_product(builder: Any, total: Any, left: Any, right: Any) -> Any:
    return _call(builder, f"llvm.fma.v{LANES}f32", _FLOATS, left, right, total)


def _add_pair_product(builder: Any, total: Any, left: Any, right: Any) -> Any:
    """Each 32-bit lane holds two 16-bit integers, and gains the sum of both products."""
    if LANES == 16 and "+avx512vnni" in _FEATURES:
        return _call(builder, "llvm.x86.avx512.vpdpwssd.512", _INTEGERS, total, left, right)
    name = "llvm.x86.avx512.pmaddw.d.512" if LANES == 16 else "llvm.x86.avx2.pmadd.wd"
    halves = ir.VectorType(ir.IntType(16), 2 * LANES)
    pairs = builder.bitcast(left, halves), builder.bitcast(right, halves)
    return builder.add(total, _call(builder, name, _INTEGERS, *pairs))


def _tile(vector: Any, add_product: Callable[..., Any]) -> Any:
    """Makes `tile(left, left_step, right, right_step, depth, out, out_step, adds, ahead)`.

    It multiplies ROWS x depth by depth x COLUMNS, all of 4-byte cells, and writes the product to
    `out`, or with `adds` adds it. Matrices are addresses, and steps the bytes between rows.
    Meanwhile `depth` cache lines are fetched from the address `ahead`.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        left, left_step, right, right_step, depth, out, out_step, adds, ahead = arguments

        def pointer(kind: Any, base: Any, index: Any, step: Any, offset: Any = 0) -> Any:
            index, step, offset = (
                _I64(each) if isinstance(each, int) else each for each in (index, step, offset)
            )
            start = builder.inttoptr(base, ir.IntType(8).as_pointer())
            at = builder.gep(start, [builder.add(builder.mul(index, step), offset)])
            return builder.bitcast(at, kind.as_pointer())

        offsets = range(0, 4 * COLUMNS, 4 * LANES)
        cells = [(row, offset) for row in range(ROWS) for offset in offsets]
        places = {cell: pointer(vector, out, cell[0], out_step, cell[1]) for cell in cells}
        sums = {cell: cgutils.alloca_once_value(builder, vector(None)) for cell in cells}
        with builder.if_then(builder.icmp_signed("!=", adds, _I64(0))):
            for cell in cells:
                builder.store(builder.load(places[cell], align=4), sums[cell])
        with cgutils.for_range(builder, depth) as loop:
            line = pointer(ir.IntType(8), ahead, loop.index, LINE_BYTES)
            _call(builder, "llvm.prefetch.p0", ir.VoidType(), line, _I32(0), _I32(2), _I32(1))
            rights = {
                offset: builder.load(
                    pointer(vector, right, loop.index, right_step, offset), align=4
                )
                for offset in offsets
            }
            along = builder.mul(loop.index, _I64(4))
            for row in range(ROWS):
                one = builder.load(pointer(vector.element, left, row, left_step, along))
                first = builder.insert_element(vector(None), one, _I32(0))
                spread = builder.shuffle_vector(first, first, _INTEGERS(None))
                for offset in offsets:
                    total = builder.load(sums[row, offset])
                    total = add_product(builder, total, spread, rights[offset])
                    builder.store(total, sums[row, offset])
        for cell in cells:
            builder.store(builder.load(sums[cell]), places[cell], align=4)

    def tile(typing, left, left_step, right, right_step, depth, out, out_step, adds, ahead):  # type: ignore[no-untyped-def]
        return types.void(*[types.int64] * 9), emit

    return intrinsic(tile)


float_tile = _tile(_FLOATS, _add_float_product)
pair_tile = _tile(_INTEGERS, _add_pair_product)
