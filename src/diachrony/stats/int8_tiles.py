"""The inner loop of a matrix product in 8-bit integers, written for the instructions that the processor has.

All three kinds give the same integers:

- `fours`: x86 with VNNI adds four products to a 32-bit sum in one instruction.
- `twos`: x86 with AVX2 adds two products to a 16-bit sum in two. `int8.py` scales the numbers so that these sums fit.
- `arm`: ARM's dot product, which Apple's processors have too, does the same as VNNI.

x86 takes one factor without a sign, so inputs are raised by `OFFSET`, and each sum starts from what makes up for that.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from diachrony.stats.simd import call, matrix, spread, take

_FEATURES = set((numba.config.CPU_FEATURES or binding.get_host_cpu_features().flatten()).split(","))
_HAS_VNNI = not _FEATURES.isdisjoint({"+avx512vnni", "+avxvnni"})
_KINDS = {"fours": _HAS_VNNI, "twos": "+avx2" in _FEATURES, "arm": "+dotprod" in _FEATURES}
KIND = next((kind for kind, is_there in _KINDS.items() if is_there), None)
_LANES = 16 if ("+avx512vnni" if _HAS_VNNI else "+avx512bw") in _FEATURES else 8

# A tile has so many rows and columns of the product. A block has so many inputs, with one scale, in steps of four.
ROWS, COLUMNS, BLOCK = 6, 2 * _LANES, 128
STEPS = BLOCK // 4
# Two products of 2 * LARGEST and LARGEST fit 16 bits.
LARGEST = 90
OFFSET = 0 if KIND == "arm" else LARGEST

_SUMS, _FLOATS = ir.VectorType(ir.IntType(32), _LANES), ir.VectorType(ir.FloatType(), _LANES)
_HALVES, _BYTES = ir.VectorType(ir.IntType(16), 2 * _LANES), ir.VectorType(ir.IntType(8), 4 * _LANES)


def packed(weights: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """(panels, blocks, steps + 2, columns), from (outputs, inputs) and (outputs, blocks).

    After a block's steps come the start of its sums, and its scales.
    """
    shape = len(weights) // COLUMNS, COLUMNS, scales.shape[1], -1
    pairs = weights.reshape(*scales.shape, STEPS, 4).sum(axis=2, dtype=np.int32).reshape(-1, 2, 2).sum(axis=2)
    starts = (-OFFSET * pairs).astype(np.int16) if KIND == "twos" else (-OFFSET * pairs.sum(axis=1)).astype(np.int32)
    parts = [each.view(np.int32).reshape(shape) for each in (weights, starts, scales)]
    panels = np.concatenate(parts, axis=3).transpose(0, 2, 3, 1)
    aligned = matrix(panels.size // COLUMNS, COLUMNS).view(np.int32).reshape(panels.shape)
    aligned[:] = panels
    return aligned


def _added(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """Each lane of `sums` with the products of its four inputs and weights."""
    inputs, weights = builder.bitcast(inputs, _BYTES), builder.bitcast(weights, _BYTES)
    if KIND == "fours":
        return call(builder, f"llvm.x86.avx512.vpdpbusd.{32 * _LANES}", _SUMS, sums, inputs, weights)
    if KIND == "twos":
        name = "llvm.x86.avx2.pmadd.ub.sw" if _LANES == 8 else "llvm.x86.avx512.pmaddubs.w.512"
        halves = builder.add(builder.bitcast(sums, _HALVES), call(builder, name, _HALVES, inputs, weights))
        return builder.bitcast(halves, _SUMS)
    # ARM's registers hold four lanes.
    parts = []
    for first in (0, 4):
        factors = (take(builder, each, range(4 * first, 4 * first + 16)) for each in (inputs, weights))
        own = take(builder, sums, range(first, first + 4))
        parts.append(call(builder, "llvm.aarch64.neon.sdot.v4i32.v16i8", own.type, own, *factors))
    return builder.shuffle_vector(*parts, ir.Constant(_SUMS, list(range(8))))


def _as_floats(builder: Any, sums: Any) -> Any:
    if KIND == "twos":
        name = "llvm.x86.avx2.pmadd.wd" if _LANES == 8 else "llvm.x86.avx512.pmaddw.d.512"
        sums = call(builder, name, _SUMS, builder.bitcast(sums, _HALVES), ir.Constant(_HALVES, [1] * 2 * _LANES))
    return builder.sitofp(sums, _FLOATS)


@intrinsic
def add_block(_: Any, inputs: Any, scales: Any, weights: Any, tile: Any) -> Any:
    """Add to `tile` (rows, columns) the product of `inputs` (rows, steps) with `scales` (rows) and a packed block."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        inputs, scales, weights, tile = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args, given, strict=True)
        )

        def at(first: Any, offset: int, kind: Any = None) -> Any:
            address = builder.gep(first, [ir.IntType(64)(offset)])
            return builder.bitcast(address, kind.as_pointer()) if kind else address

        def vectors(first: Any, row: int, kind: Any) -> list[Any]:
            return [builder.load(at(first, row * COLUMNS + lane, kind), align=4) for lane in (0, _LANES)]

        starts = vectors(weights, STEPS, _SUMS)
        sums = [[cgutils.alloca_once_value(builder, start) for start in starts] for _ in range(ROWS)]
        with cgutils.for_range(builder, ir.IntType(64)(STEPS)) as loop:
            sides = vectors(builder.gep(weights, [builder.mul(loop.index, loop.index.type(COLUMNS))]), 0, _SUMS)
            for row in range(ROWS):
                four = spread(builder, builder.load(at(builder.gep(inputs, [loop.index]), row * STEPS)), _LANES)
                for cell, side in zip(sums[row], sides, strict=True):
                    builder.store(_added(builder, builder.load(cell), four, side), cell)
        for row in range(ROWS):
            own = spread(builder, builder.load(at(scales, row)), _LANES)
            for side, scale in enumerate(vectors(weights, STEPS + 1, _FLOATS)):
                address = at(tile, row * COLUMNS + side * _LANES, _FLOATS)
                factors = _as_floats(builder, builder.load(sums[row][side])), builder.fmul(own, scale)
                total = call(builder, f"llvm.fmuladd.v{_LANES}f32", _FLOATS, *factors, builder.load(address, align=4))
                builder.store(total, address, align=4)

    return types.void(inputs, scales, weights, tile), build
