"""The null for a curve: each document stays in its place, with its size, and takes the value of another.

A short document's value is noisier than a long one's, so the value is first carried over to the size of its new place.
Where all sizes are equal, this is a plain shuffle of the dates.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

_SIZE_RATIO, _COUNT_RATIO = 1.25, 1.01
_NUMBERS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class Sample:
    """Rows in order of `period`, whose `sums` over their `weights` give each period's measure.

    A row is what one of the `owners` wrote in one period. `are_counts` says that the sums are whole numbers.
    """

    period: np.ndarray
    owners: np.ndarray
    sums: np.ndarray
    weights: np.ndarray
    are_counts: bool = False

    @property
    def mean(self) -> float:
        return float(self.sums.sum() / self.weights.sum())

    @property
    def residuals(self) -> np.ndarray:
        return self.sums - self.mean * self.weights


class Exchange:
    """`table` is (size classes, rows): each row's residual as it would be in a place of that size, in rising order."""

    def __init__(self, sample: Sample, n_periods: int, random: np.random.Generator) -> None:
        steps = np.log(sample.weights / sample.weights.min()) // np.log(_SIZE_RATIO)
        self._class = np.unique(steps, return_inverse=True)[1]
        sizes = np.bincount(self._class, sample.weights) / np.bincount(self._class)
        table = _carried_counts(sample, sizes, random) if sample.are_counts else _carried_values(sample, sizes)
        self.table = (table - table.mean(axis=1, keepdims=True)).astype(np.float32)
        self.variances = np.bincount(sample.period, self.table.var(axis=1, dtype=np.float64)[self._class], n_periods)
        self._present, self._firsts = np.unique(sample.period, return_index=True)

    def by_period(self, donors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For (draws, rows) of donors: each period's sum of residuals, and of their squares."""
        residuals = self.table.ravel().take(donors + self._class * self.table.shape[1])
        sums = np.zeros((2, len(donors), len(self.variances)))
        sums[0][:, self._present] = np.add.reduceat(residuals, self._firsts, axis=1)
        sums[1][:, self._present] = np.add.reduceat(np.square(residuals, out=residuals), self._firsts, axis=1)
        return sums[0], sums[1]

    def draws(self, n: int, random: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        n_rows = len(self._class)
        step = max(1, _NUMBERS_AT_ONCE // max(n_rows, len(self.variances)))
        for done in range(0, n, step):
            donors = np.tile(np.arange(n_rows), (min(step, n - done), 1))
            yield self.by_period(random.permuted(donors, axis=1, out=donors))

    def extremes(self) -> tuple[np.ndarray, np.ndarray]:
        """The plainest changes that these values allow: all in rising order, and all in falling order."""
        rising = np.arange(len(self._class))
        return self.by_period(np.array([rising, rising[::-1]]))


def _carried_values(sample: Sample, sizes: np.ndarray) -> np.ndarray:
    """A value's variance has a part that all documents share, and one that falls with their size."""
    squares = (sample.residuals / sample.weights) ** 2
    if not squares.any():
        return np.zeros((len(sizes), len(squares)))
    shared, sampling = optimize.nnls(np.column_stack([np.ones(len(squares)), 1 / sample.weights]), squares)[0]

    def deviation(weights: np.ndarray) -> np.ndarray:
        return np.sqrt(shared * weights**2 + sampling * weights)

    return np.outer(deviation(sizes), np.sort(sample.residuals / deviation(sample.weights)))


def _carried_counts(sample: Sample, sizes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A count keeps its quantile in a negative binomial distribution (the PIT-trap of Warton, Thibaut and Wang 2017).

    So a rare word stays absent from most short documents, as it would not if its rate were scaled.
    """
    counts, expected = sample.sums, sample.mean * sample.weights
    if not counts.any():
        return np.zeros((len(sizes), len(counts)))
    shape = clumping(counts, expected)
    below, up_to = _at_most(counts - 1, expected, shape), _at_most(counts, expected, shape)
    quantiles = np.sort(below + random.random(len(counts)) * (up_to - below)).clip(max=1 - 1e-12)
    table = np.empty((len(sizes), len(counts)), np.float32)
    for row, size in zip(table, sizes, strict=True):
        most = max(counts.max(), np.max(counts / sample.weights) * size) + 1
        possible = np.unique(np.round(_COUNT_RATIO ** np.arange(np.log(most + 1) / np.log(_COUNT_RATIO) + 1))) - 1
        row[:] = possible[np.searchsorted(_at_most(possible[:-1], sample.mean * size, shape), quantiles)]
    return table


def clumping(counts: np.ndarray, expected: np.ndarray) -> float:
    """The likeliest shape of a negative binomial distribution. The lower, the more a word keeps to few documents."""
    found = counts[counts > 0]

    def surprise(logarithm: float) -> float:
        shape = np.exp(logarithm)
        likelihood = np.sum(special.gammaln(found + shape) - special.gammaln(shape) - found * logarithm)
        return float((counts + shape) @ np.log1p(expected / shape) - likelihood)

    return float(np.exp(optimize.minimize_scalar(surprise, bounds=(-12, 10), options={"xatol": 0.02}).x))


def chance_of_any(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """How likely each document is to hold a word at all, from its size alone."""
    if not counts.any():
        return np.ones(len(counts))
    expected = sizes * counts.sum() / sizes.sum()
    return 1 - _at_most(np.zeros(len(counts)), expected, clumping(counts, expected))


def _at_most(counts: np.ndarray, expected: np.ndarray | float, shape: float) -> np.ndarray:
    return np.where(counts >= 0, special.betainc(shape, np.maximum(counts, 0) + 1, shape / (shape + expected)), 0)
