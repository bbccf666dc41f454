"""Linear layers in 8-bit integers.

A few of a network's channels are far larger than the rest and would take up the whole range of 8 bits. So each channel
is centred and scaled, which the weights and bias make up for (after SmoothQuant, Xiao et al. 2023). Then inputs and
weights are turned alike by a Hadamard matrix, a block at a time, which leaves their product as it is and spreads what
outliers remain (after QuaRot, Ashkboos et al. 2024). Each block of each row has a scale of its own.
"""

import numba
import numpy as np

from diachrony.stats import simd
from diachrony.stats.int8_tiles import BLOCK, COLUMNS, LARGEST, OFFSET, ROWS, STEPS, add_block, packed

_FORM = simd.shape(BLOCK)
# The first two of every four numbers in a block go into one 16-bit sum, and the others into another.
_FIRST_SUM = (np.arange(BLOCK) % 4 < 2).astype(np.float32)[None]
# Rounding 64 numbers adds at most 4 to their length. No sum can exceed the product of two lengths, and 181² < 2¹⁵.
_LONGEST = 177
# So many tiles of inputs stay in the cache while all the weights pass.
_TILES_AT_ONCE = 20


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _quantised(rows: np.ndarray, gain: np.ndarray, shift: np.ndarray, offset: int) -> tuple[np.ndarray, np.ndarray]:
    """Bytes as (tiles, blocks, rows, block), and their scales. The last tile is filled up with zeros."""
    n_blocks = rows.shape[1] // BLOCK
    scales = np.zeros((-(-len(rows) // ROWS), n_blocks, ROWS), np.float32)
    numbers = np.empty((len(scales), n_blocks, ROWS, BLOCK), np.int8)
    numbers[-1] = offset
    for row in range(len(rows)):
        for block in range(n_blocks):
            values = simd.load(_FORM, rows, row * n_blocks + block)
            values = simd.multiply_add(values, simd.load(_FORM, gain, block), simd.load(_FORM, shift, block))
            values = simd.hadamard(values)
            first = simd.dot(values * simd.load(_FORM, _FIRST_SUM, 0), values)
            length = np.sqrt(max(first, simd.dot(values, values) - first))
            scale = np.float32(max(simd.largest(values) / LARGEST, length / _LONGEST, 1e-20))
            scales[row // ROWS, block, row % ROWS] = scale
            values = simd.multiply_add(values, simd.filled(_FORM, 1 / scale), simd.filled(_FORM, offset))
            simd.store_bytes(numbers, (row // ROWS * n_blocks + block) * ROWS + row % ROWS, values)
    return numbers, scales


@numba.njit(cache=True, nogil=True)
def _product(inputs: np.ndarray, scales: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
    outputs, tile = np.empty((len(inputs) * ROWS, len(bias)), np.float32), np.empty((ROWS, COLUMNS), np.float32)
    n_pieces, form = COLUMNS // simd.LANES, simd.PIECE
    for first in range(0, len(inputs), _TILES_AT_ONCE):
        for panel in range(len(weights)):
            for number in range(first, min(first + _TILES_AT_ONCE, len(inputs))):
                for piece in range(ROWS * n_pieces):
                    simd.store(tile, piece, simd.load(form, bias, panel * n_pieces + piece % n_pieces))
                for block in range(weights.shape[1]):
                    add_block(inputs[number, block], scales[number, block], weights[panel, block], tile)
                for piece in range(ROWS * n_pieces):
                    place = ((number * ROWS + piece // n_pieces) * len(weights) + panel) * n_pieces + piece % n_pieces
                    simd.store(outputs, place, simd.load(form, tile, piece))
    return outputs


def fits(weight: np.ndarray) -> bool:
    return weight.shape[0] % COLUMNS == 0 and weight.shape[1] % BLOCK == 0


class Linear:
    """`inputs @ weight.T + bias`, for inputs like `examples`. It takes a weight that `fits`."""

    def __init__(self, weight: np.ndarray, bias: np.ndarray, examples: np.ndarray) -> None:
        centre, spread = examples.mean(axis=0), examples.std(axis=0)
        sizes = np.sqrt(np.einsum("oi,oi->i", weight, weight) / len(weight))
        balance = np.sqrt((spread + spread.mean()) / sizes.clip(min=1e-6)).clip(min=1e-6)
        self._gain, self._shift, self._bias = 1 / balance, -centre / balance, weight @ centre + bias
        # Each of the two turns lengthens a block by the root of its size.
        numbers, scales = _quantised(np.ascontiguousarray(weight), balance / BLOCK, np.zeros_like(balance), 0)
        numbers, scales = (
            each.swapaxes(1, 2).reshape(len(each) * ROWS, -1)[: len(weight)] for each in (numbers, scales)
        )
        self._weights = packed(numbers, np.ascontiguousarray(scales))

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        numbers, scales = _quantised(np.ascontiguousarray(inputs, np.float32), self._gain, self._shift, OFFSET)
        fours = numbers.view(np.int32).reshape(*scales.shape, STEPS)
        return _product(fours, scales, self._weights, self._bias)[: len(inputs)]
