"""Layers of a network in which each row looks at itself and its two neighbours: maxout, normalised, plus the row.

Four rows' outputs take six matrix products in place of twelve, by Winograd's minimal filtering (Lavin and Gray 2016).
"""

from collections.abc import Sequence

import numba
import numpy as np

from diachrony.stats import simd

_OF_INPUTS = np.array(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ],
    np.float32,
)
_OF_WEIGHTS = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
_OF_PRODUCTS = np.array(
    [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]], np.float32
)
_EPSILON = np.float32(1e-8)


class Layer:
    """`weights` is (width, pieces, 3 * width) and `bias` is (width, pieces). `gain` and `shift` follow normalising."""

    def __init__(self, weights: np.ndarray, bias: np.ndarray, gain: np.ndarray, shift: np.ndarray) -> None:
        width = len(weights)
        turned = np.einsum("tn,opni->tipo", _OF_WEIGHTS, weights.reshape(width, -1, 3, width))
        self.weights = np.ascontiguousarray(turned.reshape(6, width, -1), np.float32)
        self.constants = np.ascontiguousarray(np.vstack([gain, shift, bias.T]), np.float32)


@numba.njit(cache=True, nogil=True)
def _mix(form: tuple, rows: np.ndarray, mixed: np.ndarray) -> None:
    n_groups = mixed.shape[1]
    for group in range(n_groups):
        for turn in range(6):
            total = simd.filled(form, 0)
            for row in range(6):
                factor = simd.filled(form, _OF_INPUTS[turn, row])
                total = simd.multiply_add(factor, simd.load(form, rows, 4 * group + row), total)
            simd.store(mixed, turn * n_groups + group, total)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _finish(form: tuple, products: np.ndarray, constants: np.ndarray, rows: np.ndarray) -> None:
    n_groups, n_pieces, share = products.shape[1], len(constants) - 2, np.float32(1 / rows.shape[1])
    for row in range(4 * n_groups):
        best = simd.filled(form, -np.inf)
        for piece in range(n_pieces):
            total = simd.load(form, constants, 2 + piece)
            for turn in range(6):
                product = simd.load(form, products, (turn * n_groups + row // 4) * n_pieces + piece)
                total = simd.multiply_add(simd.filled(form, _OF_PRODUCTS[row % 4, turn]), product, total)
            best = simd.maximum(best, total)
        best = best - simd.filled(form, simd.dot(best, simd.filled(form, share)))
        best = best * simd.filled(form, np.float32(1) / np.sqrt(simd.dot(best, best) * share + _EPSILON))
        best = simd.multiply_add(best, simd.load(form, constants, 0), simd.load(form, constants, 1))
        simd.store(rows, row + 1, best + simd.load(form, rows, row + 1))


def convolve(rows: np.ndarray, layers: Sequence[Layer]) -> np.ndarray:
    """The outputs for all but as many rows at each end as there are layers. The width is a multiple of 16."""
    n_groups, width = -(-(len(rows) - 2) // 4), rows.shape[1]
    form, states = simd.shape(width), simd.matrix(4 * n_groups + 2, width)
    states[: len(rows)] = rows
    mixed = np.empty((6, n_groups, width), np.float32)
    for layer in layers:
        _mix(form, states, mixed)
        _finish(form, mixed @ layer.weights, layer.constants, states)
    return states[len(layers) : len(rows) - len(layers)]
