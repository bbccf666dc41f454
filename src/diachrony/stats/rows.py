"""Documents' vectors, with the operations that a test of two sides needs of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from diachrony.stats.information import sum_rows


@dataclass(frozen=True)
class Products:
    """Each row's product with itself, with the next row and with two means. `lengths` are the means', squared."""

    with_itself: np.ndarray
    with_next: np.ndarray
    with_means: np.ndarray
    lengths: np.ndarray


class Rows(Protocol):
    def scaled(self, factors: np.ndarray) -> Rows: ...

    def summed(self, labels: np.ndarray, n_labels: int) -> Rows: ...

    def products(self, weights: np.ndarray) -> Products:
        """The two means are the rows summed with each column of `weights`."""

    def squared_lengths(self, weights: np.ndarray, signs: np.ndarray) -> np.ndarray:
        """For (rows, n) of signs, the squared length of each signed sum of the weighted rows."""


@dataclass(frozen=True)
class DenseRows:
    values: np.ndarray

    def scaled(self, factors: np.ndarray) -> DenseRows:
        return DenseRows(self.values * factors.astype(np.float32)[:, None])

    def summed(self, labels: np.ndarray, n_labels: int) -> DenseRows:
        return DenseRows(sum_rows(labels, self.values, n_labels))

    def products(self, weights: np.ndarray) -> Products:
        values, means = self.values, self.values.T @ weights.astype(np.float32)
        return Products(
            np.einsum("rd,rd->r", values, values).astype(np.float64),
            np.append(np.einsum("rd,rd->r", values[:-1], values[1:]), 0.0),
            values @ means,
            np.sum(means.astype(np.float64) ** 2, axis=0),
        )

    def squared_lengths(self, weights: np.ndarray, signs: np.ndarray) -> np.ndarray:
        sums = self._basis @ (signs * weights.astype(np.float32)[:, None])
        return np.einsum("ds,ds->s", sums, sums)

    @cached_property
    def _basis(self) -> np.ndarray:
        """With fewer rows than dimensions, a basis of that smaller size gives the same lengths."""
        by_dimension = self.values.T
        return np.asarray(np.linalg.qr(by_dimension, "r")) if len(self.values) < len(by_dimension) else by_dimension
