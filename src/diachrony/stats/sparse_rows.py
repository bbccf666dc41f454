"""The operations of `rows` for counts of words, in compiled loops."""

from dataclasses import dataclass

import numba
import numpy as np
from scipy import sparse

from diachrony.stats import simd
from diachrony.stats.rows import Products

# So many sums stay in the processor's registers.
_AT_ONCE = 64
# Single precision sums so many columns, and double precision those sums.
_COLUMNS_A_SUM = 512


@dataclass(frozen=True)
class SparseRows:
    """Rows stored by column, so that no sum depends on the order in which a row stores its entries.

    `columns` are the bounds of each column's entries, the entries' rows, and their values.
    """

    columns: tuple[np.ndarray, np.ndarray, np.ndarray]

    @classmethod
    def of(cls, matrix: sparse.csr_array, rows: np.ndarray, column_weights: np.ndarray) -> SparseRows:
        bounds, *entries = _by_column((matrix.indptr, matrix.indices, matrix.data), rows, column_weights)
        return cls((bounds[np.append(True, bounds[1:] > bounds[:-1])], *entries))

    def scaled(self, factors: np.ndarray) -> SparseRows:
        bounds, rows, values = self.columns
        return SparseRows((bounds, rows, values * factors.astype(np.float32)[rows]))

    def summed(self, labels: np.ndarray, n_labels: int) -> SparseRows:
        return SparseRows(_summed(self.columns, labels.astype(np.uint32), n_labels))

    def products(self, weights: np.ndarray) -> Products:
        found, lengths = np.zeros((len(weights), 4)), np.zeros(2)
        _products(self.columns, weights, found, lengths)
        return Products(found[:, 0], found[:, 1], found[:, 2:], lengths)

    def squared_lengths(self, weights: np.ndarray, signs: np.ndarray) -> np.ndarray:
        n, found = signs.shape[1], []
        signs = np.pad(signs, ((0, 0), (0, -n % _AT_ONCE)))
        for block in np.hsplit(signs, signs.shape[1] // _AT_ONCE):
            sums = simd.matrix(len(self.columns[0]) // _COLUMNS_A_SUM + 1, _AT_ONCE)
            _squared_lengths(simd.shape(_AT_ONCE), self.columns, weights.astype(np.float32), block.copy(), sums)
            found.append(sums.sum(axis=0, dtype=np.float64))
        return np.concatenate(found)[:n]


def moments(counts: sparse.csr_array, rows: np.ndarray, factors: np.ndarray | None = None) -> np.ndarray:
    """(3, features): sums over `rows` of the counts, of their relative frequencies, and of the squares of those.

    Each row counts so many times as its factor says.
    """
    sums, factors = np.zeros((counts.shape[1], 3)), np.ones(len(rows)) if factors is None else factors
    _add_moments((counts.indptr, counts.indices, counts.data), rows, factors, sums)
    return sums.T


@numba.njit(cache=True, nogil=True)
def _add_moments(matrix: tuple, rows: np.ndarray, factors: np.ndarray, sums: np.ndarray) -> None:
    row_bounds, columns, values = matrix
    for place, row in enumerate(rows):
        entries, size, factor = range(row_bounds[row], row_bounds[row + 1]), 0.0, factors[place]
        for entry in entries:
            size += values[entry]
        for entry in entries:
            column, rate = columns[entry], values[entry] / size
            sums[column, 0] += factor * values[entry]
            sums[column, 1] += factor * rate
            sums[column, 2] += factor * rate**2


@numba.njit(cache=True, nogil=True)
def _by_column(matrix: tuple, rows: np.ndarray, column_weights: np.ndarray) -> tuple:
    row_bounds, columns, values = matrix
    sizes = np.zeros(len(column_weights) + 1, np.uint32)
    for row in rows:
        for entry in range(np.uint64(row_bounds[row]), np.uint64(row_bounds[row + 1])):
            sizes[np.uint32(columns[entry] + 1)] += 1
    bounds = np.cumsum(sizes)
    ends, new_rows, new_values = bounds.copy(), np.empty(bounds[-1], np.uint32), np.empty(bounds[-1], np.float32)
    for place, row in enumerate(rows):
        for entry in range(np.uint64(row_bounds[row]), np.uint64(row_bounds[row + 1])):
            column = np.uint32(columns[entry])
            new_rows[ends[column]], new_values[ends[column]] = place, values[entry] * column_weights[column]
            ends[column] += np.uint64(1)
    return bounds, new_rows, new_values


@numba.njit(cache=True, nogil=True)
def _summed(columns: tuple, labels: np.ndarray, n_labels: int) -> tuple:
    bounds, rows, values = columns
    new_bounds, new_rows, new_values = np.zeros_like(bounds), np.empty(len(rows) + 1, np.uint32), np.empty_like(values)
    sums, last_column, n = np.zeros(n_labels, np.float32), np.full(n_labels, -1), np.uint64(0)
    for column in range(len(bounds) - 1):
        for entry in range(bounds[column], bounds[column + 1]):
            label = new_rows[n] = labels[rows[entry]]
            n += np.uint64(last_column[label] != column)
            last_column[label] = column
            sums[label] += values[entry]
        for entry in range(new_bounds[column], n):
            new_values[entry], sums[new_rows[entry]] = sums[new_rows[entry]], 0
        new_bounds[column + 1] = n
    return new_bounds, new_rows[:n], new_values[:n]


@numba.njit(cache=True, nogil=True)
def _products(columns: tuple, weights: np.ndarray, found: np.ndarray, lengths: np.ndarray) -> None:
    bounds, rows, values = columns
    dense = np.zeros(len(weights) + 1)
    for column in range(len(bounds) - 1):
        first = second = 0.0
        for entry in range(bounds[column], bounds[column + 1]):
            row = rows[entry]
            dense[row] = values[entry]
            first += values[entry] * weights[row, 0]
            second += values[entry] * weights[row, 1]
        lengths[0] += first**2
        lengths[1] += second**2
        for entry in range(bounds[column], bounds[column + 1]):
            row, value = rows[entry], np.float64(values[entry])
            found[row, 0] += value * value
            found[row, 1] += value * dense[row + np.uint32(1)]
            found[row, 2] += value * first
            found[row, 3] += value * second
        for entry in range(bounds[column], bounds[column + 1]):
            dense[rows[entry]] = 0


@numba.njit(cache=True, nogil=True)
def _squared_lengths(form: tuple, columns: tuple, weights: np.ndarray, signs: np.ndarray, sums: np.ndarray) -> None:
    bounds, rows, values = columns
    for column in range(len(bounds) - 1):
        total = simd.filled(form, np.float32(0))
        for entry in range(bounds[column], bounds[column + 1]):
            value = simd.filled(form, values[entry] * weights[rows[entry]])
            total = simd.multiply_add(value, simd.load_bytes(form, signs, rows[entry]), total)
        place = column // _COLUMNS_A_SUM
        simd.store(sums, place, simd.multiply_add(total, total, simd.load(form, sums, place)))
