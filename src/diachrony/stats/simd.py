"""A row of single-precision numbers as one value inside Numba, so that inner loops run on vector registers.

Numba vectorises simple loops by itself, but not a running sum, and it keeps no row in registers from one loop to the
next. The operations here are LLVM's portable ones, which it fits to whatever processor it finds.

A row's width is fixed when a kernel is compiled. It comes from `shape(width)`, whose type carries it. A row is held
as pieces of 16 numbers, because LLVM takes a vector apart number by number unless its length is a power of two.
"""

import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
# The shape of a row of `LANES`.
PIECE = (0,)
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_PIECE, _BYTES = ir.VectorType(_FLOAT, LANES), ir.VectorType(ir.IntType(8), LANES)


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
        super().__init__(manager, kind, ir.ArrayType(_PIECE, kind.width // LANES))


def _integers(values: Any) -> ir.Constant:
    return ir.Constant(ir.VectorType(_INT, len(values)), list(values))


def take(builder: Any, vector: Any, places: Any) -> Any:
    """The entries at `places`. A place past the end gives zero."""
    return builder.shuffle_vector(vector, ir.Constant(vector.type, None), _integers(places))


def spread(builder: Any, value: Any, width: int) -> Any:
    return take(
        builder, builder.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, _INT(0)), [0] * width
    )


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _pieces(builder: Any, row: Any) -> list[Any]:
    return [builder.extract_value(row, number) for number in range(row.type.count)]


def _row(builder: Any, pieces: Iterable[Any]) -> Any:
    return cgutils.pack_array(builder, list(pieces))


def _side_by_side(builder: Any, *rows: Any) -> Iterable[tuple[Any, ...]]:
    return zip(*(_pieces(builder, row) for row in rows), strict=True)


def _addresses(
    context: Any, builder: Any, kind: Any, array: Any, row: Any, width: int, piece: Any = _PIECE
) -> list[Any]:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [builder.mul(row, row.type(width))])
    return [builder.bitcast(builder.gep(first, [_INT(start)]), piece.as_pointer()) for start in range(0, width, LANES)]


def _multiply_add(builder: Any, *pieces: Any) -> Any:
    return call(builder, f"llvm.fmuladd.v{LANES}f32", _PIECE, *pieces)


def _greater(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


def _folded(builder: Any, piece: Any, join: Callable[[Any, Any], Any]) -> Any:
    while (half := piece.type.count // 2) >= 1:
        piece = join(take(builder, piece, range(half)), take(builder, piece, range(half, 2 * half)))
    return builder.extract_element(piece, _INT(0))


@intrinsic
def filled(_: Any, form: Any, value: Any) -> Any:
    """A row of one value."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return _row(builder, [spread(builder, given[1], LANES)] * len(form))

    return Row(LANES * len(form))(form, types.float32), build


@intrinsic
def load(_: Any, form: Any, array: Any, number: Any) -> Any:
    """A row of a `matrix`."""
    row = Row(LANES * len(form))

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        addresses = _addresses(context, builder, array, given[1], given[2], row.width)
        return _row(builder, (builder.load(address, align=4) for address in addresses))

    return row(form, array, types.int64), build


@intrinsic
def load_bytes(_: Any, form: Any, array: Any, number: Any) -> Any:
    """A row of an array of signed bytes, which is exactly as wide."""
    row = Row(LANES * len(form))

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        addresses = _addresses(context, builder, array, given[1], given[2], row.width, _BYTES)
        return _row(builder, (builder.sitofp(builder.load(address, align=1), _PIECE) for address in addresses))

    return row(form, array, types.int64), build


@intrinsic
def store(_: Any, array: Any, number: Any, row: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        addresses = _addresses(context, builder, array, given[0], given[1], row.width)
        for piece, address in zip(_pieces(builder, given[2]), addresses, strict=True):
            builder.store(piece, address, align=4)

    return types.void(array, types.int64, row), build


@intrinsic
def store_bytes(_: Any, array: Any, number: Any, row: Any) -> Any:
    """The low bytes of the nearest whole numbers, into an array that is exactly as wide."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        addresses = _addresses(context, builder, array, given[0], given[1], row.width, _BYTES)
        for piece, address in zip(_pieces(builder, given[2]), addresses, strict=True):
            # Past 2²³ a number has no fraction, so the sum is rounded, and its low bits are those of the whole number.
            rounded = builder.fadd(piece, spread(builder, _FLOAT(1.5 * 2**23), LANES))
            builder.store(builder.trunc(builder.bitcast(rounded, ir.VectorType(_INT, LANES)), _BYTES), address, align=1)

    return types.void(array, types.int64, row), build


@intrinsic
def prefetch(_: Any, form: Any, array: Any, number: Any) -> Any:
    """Ask for a row of a `matrix` to be brought into the cache."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        for address in _addresses(context, builder, array, given[1], given[2], LANES * len(form), ir.IntType(8)):
            call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))

    return types.void(form, array, types.int64), build


@intrinsic
def multiply_add(_: Any, first: Any, second: Any, third: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return _row(builder, (_multiply_add(builder, *pieces) for pieces in _side_by_side(builder, *given)))

    return first(first, second, third), build


@intrinsic
def maximum(_: Any, first: Any, second: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return _row(builder, (_greater(builder, *pieces) for pieces in _side_by_side(builder, *given)))

    return first(first, second), build


@intrinsic
def at_most(_: Any, first: Any, second: Any) -> Any:
    """One where `first` is at most `second`, and else zero."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        pairs = _side_by_side(builder, *given)
        return _row(builder, (builder.uitofp(builder.fcmp_ordered("<=", *pair), _PIECE) for pair in pairs))

    return first(first, second), build


@intrinsic
def dot(_: Any, first: Any, second: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        sums = ir.Constant(_PIECE, None)
        for pieces in _side_by_side(builder, *given):
            sums = _multiply_add(builder, *pieces, sums)
        return _folded(builder, sums, builder.fadd)

    return types.float32(first, second), build


@intrinsic
def largest(_: Any, row: Any) -> Any:
    """The greatest absolute value."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        def greater(first: Any, second: Any) -> Any:
            return _greater(builder, first, second)

        sizes = (call(builder, f"llvm.fabs.v{LANES}f32", _PIECE, piece) for piece in _pieces(builder, given[0]))
        return _folded(builder, reduce(greater, sizes), greater)

    return types.float32(row), build


@intrinsic
def hadamard(_: Any, row: Any) -> Any:
    """The row times Sylvester's matrix of ones and minus ones. Its width is a power of two."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        pieces = _pieces(builder, given[0])
        for step in (1 << power for power in range(row.width.bit_length() - 1)):
            turned = []
            for number, piece in enumerate(pieces):
                places = range(number * LANES, (number + 1) * LANES)
                signs = ir.Constant(_PIECE, [-1.0 if place & step else 1.0 for place in places])
                partners = take(builder, pieces[number ^ step // LANES], [(place ^ step) % LANES for place in places])
                turned.append(_multiply_add(builder, piece, signs, partners))
            pieces = turned
        return _row(builder, pieces)

    return row(row), build


@intrinsic
def four_columns(_: Any, form: Any, array: Any, first: Any) -> Any:
    """Of a `matrix` of 16 rows, the column `first` and the next three, each as a row of 16."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        start = builder.gep(context.make_array(array)(context, builder, given[1]).data, [given[2]])

        def fours(rows: range) -> Any:
            """The four numbers of each row, end to end."""
            if len(rows) == 1:
                address = builder.gep(start, [_INT(rows[0] * LANES * len(form))])
                return builder.load(builder.bitcast(address, ir.VectorType(_FLOAT, 4).as_pointer()), align=4)
            halves = fours(rows[: len(rows) // 2]), fours(rows[len(rows) // 2 :])
            return builder.shuffle_vector(*halves, _integers(range(4 * len(rows))))

        def zipped(left: Any, right: Any) -> list[Any]:
            """Within each four, the first two of both in turn, and the last two. Every processor does that at once."""
            places = [lane // 4 * 4 + lane % 4 // 2 + lane % 2 * LANES for lane in range(LANES)]
            return [builder.shuffle_vector(left, right, _integers([each + half for each in places])) for half in (0, 2)]

        blocks = [fours(range(row, LANES, 4)) for row in range(4)]
        pairs = zip(zipped(blocks[0], blocks[2]), zipped(blocks[1], blocks[3]), strict=True)
        columns = [_row(builder, [column]) for pair in pairs for column in zipped(*pair)]
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(Row(LANES), 4)(form, array, types.int64), build


def _arithmetic(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, first: Any, second: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            return _row(builder, (getattr(builder, instruction)(*pieces) for pieces in _side_by_side(builder, *given)))

        return first(first, second), build

    @overload(operation)
    def _(first: Any, second: Any) -> Any:
        def implementation(first: Any, second: Any) -> Any:
            return apply(first, second)

        return implementation if isinstance(first, Row) and first == second else None


for _operation, _instruction in ((operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul")):
    _arithmetic(_operation, _instruction)
