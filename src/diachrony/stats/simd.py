"""A row of single-precision numbers as one value inside Numba, so that inner loops run on vector registers.

Numba vectorises simple loops by itself, but not a running sum, and it keeps no row in registers from one loop to the
next. The operations here are LLVM's portable ones, which it fits to whatever processor it finds.

A row's width is fixed when a kernel is compiled. It comes from `shape(width)`, whose type carries it.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def shape(width: int) -> tuple[int, ...]:
    return (0,) * (padded(width) // LANES)


def matrix(n_rows: int, width: int) -> np.ndarray:
    """Zeros, with rows that are padded and start on a cache line."""
    memory = np.zeros(n_rows * padded(width) + LANES, np.float32)
    skipped = -memory.ctypes.data % (4 * LANES) // 4
    return memory[skipped : skipped + n_rows * padded(width)].reshape(n_rows, padded(width))


class Row(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Row({width})")


@register_model(Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Row) -> None:
        super().__init__(manager, kind, ir.VectorType(_FLOAT, kind.width))


def _integers(values: Any) -> ir.Constant:
    return ir.Constant(ir.VectorType(_INT, len(values)), list(values))


def _take(builder: Any, vector: Any, places: Any) -> Any:
    """The entries at `places`. A place past the end gives zero."""
    return builder.shuffle_vector(vector, ir.Constant(vector.type, None), _integers(places))


def spread(builder: Any, value: Any, width: int) -> Any:
    return _take(
        builder, builder.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, _INT(0)), [0] * width
    )


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any, width: int, entry: Any = _FLOAT) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [builder.mul(row, row.type(width))])
    return builder.bitcast(first, ir.VectorType(entry, width).as_pointer())


def _running_sums(builder: Any, row: Any) -> list[Any]:
    """The row cut into pieces of `LANES`, each added to those before it."""
    sums = [_take(builder, row, range(LANES))]
    for first in range(LANES, row.type.count, LANES):
        sums.append(builder.fadd(sums[-1], _take(builder, row, range(first, first + LANES))))
    return sums


@intrinsic
def filled(_: Any, form: Any, value: Any) -> Any:
    """A row of one value."""
    row = Row(LANES * len(form))
    return row(form, types.float32), lambda context, builder, signature, given: spread(builder, given[1], row.width)


@intrinsic
def load(_: Any, form: Any, array: Any, number: Any) -> Any:
    """A row of a `matrix`."""
    row = Row(LANES * len(form))

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.load(_address(context, builder, array, given[1], given[2], row.width), align=4)

    return row(form, array, types.int64), build


@intrinsic
def load_bytes(_: Any, form: Any, array: Any, number: Any) -> Any:
    """A row of an array of signed bytes, which is exactly as wide."""
    row = Row(LANES * len(form))

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        address = _address(context, builder, array, given[1], given[2], row.width, ir.IntType(8))
        return builder.sitofp(builder.load(address, align=1), ir.VectorType(_FLOAT, row.width))

    return row(form, array, types.int64), build


@intrinsic
def store(_: Any, array: Any, number: Any, row: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        builder.store(given[2], _address(context, builder, array, given[0], given[1], row.width), align=4)

    return types.void(array, types.int64, row), build


@intrinsic
def store_bytes(_: Any, array: Any, number: Any, row: Any) -> Any:
    """The low bytes of the nearest whole numbers, into an array that is exactly as wide."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        # Past 2²³ a number has no fraction, so the sum is rounded, and its low bits are those of the whole number.
        rounded = builder.fadd(given[2], spread(builder, _FLOAT(1.5 * 2**23), row.width))
        whole = builder.bitcast(rounded, ir.VectorType(_INT, row.width))
        address = _address(context, builder, array, given[0], given[1], row.width, ir.IntType(8))
        builder.store(builder.trunc(whole, ir.VectorType(ir.IntType(8), row.width)), address, align=1)

    return types.void(array, types.int64, row), build


@intrinsic
def prefetch(_: Any, form: Any, array: Any, number: Any) -> Any:
    """Ask for a row of a `matrix` to be brought into the cache."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        address = _address(context, builder, array, given[1], given[2], LANES * len(form))
        start = builder.bitcast(address, ir.IntType(8).as_pointer())
        for line in range(len(form)):
            call(
                builder,
                "llvm.prefetch.p0",
                ir.VoidType(),
                builder.gep(start, [_INT(64 * line)]),
                _INT(0),
                _INT(3),
                _INT(1),
            )

    return types.void(form, array, types.int64), build


@intrinsic
def multiply_add(_: Any, first: Any, second: Any, third: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return call(builder, f"llvm.fmuladd.v{first.width}f32", given[0].type, *given)

    return first(first, second, third), build


@intrinsic
def maximum(_: Any, first: Any, second: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *given), *given)

    return first(first, second), build


@intrinsic
def replaced(_: Any, row: Any, place: Any, other: Any) -> Any:
    """`row` with the entry that `other` has at `place`."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        here = builder.icmp_signed("==", _integers(range(row.width)), spread(builder, given[1], row.width))
        return builder.select(here, given[2], given[0])

    return row(row, types.int32, other), build


@intrinsic
def dot(_: Any, first: Any, second: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        sums = ir.Constant(ir.VectorType(_FLOAT, LANES), None)
        for start in range(0, first.width, LANES):
            pieces = [_take(builder, row, range(start, start + LANES)) for row in given]
            sums = call(builder, f"llvm.fmuladd.v{LANES}f32", sums.type, *pieces, sums)
        while (half := sums.type.count // 2) >= 1:
            sums = builder.fadd(_take(builder, sums, range(half)), _take(builder, sums, range(half, 2 * half)))
        return builder.extract_element(sums, _INT(0))

    return types.float32(first, second), build


@intrinsic
def largest(_: Any, row: Any) -> Any:
    """The greatest absolute value in a row whose width is a power of two."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        sizes = call(builder, f"llvm.fabs.v{row.width}f32", given[0].type, given[0])
        while (half := sizes.type.count // 2) >= 1:
            low, high = _take(builder, sizes, range(half)), _take(builder, sizes, range(half, 2 * half))
            sizes = builder.select(builder.fcmp_ordered(">", low, high), low, high)
        return builder.extract_element(sizes, _INT(0))

    return types.float32(row), build


@intrinsic
def hadamard(_: Any, row: Any) -> Any:
    """The row times Sylvester's matrix of ones and minus ones. Its width is a power of two."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        (values,), places = given, range(row.width)
        for step in (1 << power for power in range(row.width.bit_length() - 1)):
            signs = ir.Constant(values.type, [-1.0 if place & step else 1.0 for place in places])
            partners = _take(builder, values, [place ^ step for place in places])
            values = call(builder, f"llvm.fmuladd.v{row.width}f32", values.type, values, signs, partners)
        return values

    return row(row), build


@intrinsic
def draw(_: Any, weights: Any, uniform: Any) -> Any:
    """A place drawn in proportion to `weights`, given a uniform number in [0, 1). It has no branch.

    First a lane is drawn by the lanes' sums, then a piece within the lane. Rounding can, very rarely, give a place of
    no weight, or one past the end.
    """

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        *pieces, upto = _running_sums(builder, given[0])
        lanes = upto
        for step in (1, 2, 4, 8):
            upto = builder.fadd(
                upto, _take(builder, upto, [lane - step if lane >= step else LANES for lane in range(LANES)])
            )
        target = builder.fmul(_take(builder, upto, [LANES - 1] * LANES), spread(builder, given[1], LANES))
        passed = builder.bitcast(builder.fcmp_ordered("<=", upto, target), ir.IntType(LANES))
        lane = builder.and_(builder.ctpop(builder.zext(passed, _INT)), _INT(LANES - 1))
        rest, places = builder.fsub(target, builder.fsub(upto, lanes)), _integers(range(LANES))
        for piece in pieces:
            further = builder.add(places, _integers([LANES] * LANES))
            places = builder.select(builder.fcmp_ordered("<=", piece, rest), further, places)
        return builder.extract_element(places, lane)

    return types.int32(weights, types.float32), build


def _arithmetic(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, first: Any, second: Any) -> Any:
        return first(first, second), lambda context, builder, signature, given: getattr(builder, instruction)(*given)

    @overload(operation)
    def _(first: Any, second: Any) -> Any:
        def implementation(first: Any, second: Any) -> Any:
            return apply(first, second)

        return implementation if isinstance(first, Row) and first == second else None


for _operation, _instruction in ((operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul")):
    _arithmetic(_operation, _instruction)
