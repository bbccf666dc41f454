"""The null for a curve: each document stays in its place, with its size, and takes the value of another.

A short document's value is noisier than a long one's, so the value is first carried over to the size of its new place.
Where all sizes are equal, this is a plain shuffle of the dates.
"""

from collections.abc import Iterator

import numpy as np
from scipy import optimize, sparse, special

from diachrony.inference.samples import Sample
lazy from diachrony.stats.rotations import rotated_sums

_SIZE_RATIO, _COUNT_RATIO = 1.25, 1.01
_NUMBERS_AT_ONCE, _DRAWS_A_ROUND, _MANY_ROWS = 1 << 17, 256, 2000
_TURNS_A_ROUND, _ROWS_TO_TURN = 1024, 500
# A contrast that no group spans is 0 but for rounding, and must not be divided by as little.
_LEAST_RETAINED = 0.01


class Exchange:
    """`table` is (size classes, donors): each row's residual as it would be in a place of that size.

    With strata, values are exchanged within a group, and every draw loses its groups' means, as the sample itself
    has. The donors are in order of group, and then rising.
    """

    def __init__(self, sample: Sample, n_periods: int, random: np.random.Generator) -> None:
        steps = np.log(sample.weights / sample.weights.min()) // np.log(_SIZE_RATIO)
        self._class = np.unique(steps, return_inverse=True)[1]
        sizes = np.bincount(self._class, sample.weights) / np.bincount(self._class)
        strata = np.zeros(len(steps)) if sample.strata is None else sample.strata
        _, self._group, self._n_rows = np.unique(strata, return_inverse=True, return_counts=True)
        self._starts = np.cumsum(self._n_rows) - self._n_rows
        if sample.kind == "counts":
            table = _carried_counts(sample, sizes, self._group, random)
        else:
            table = _carried_values(sample, sizes, self._group)
        self.table = (table - np.repeat(self._group_means(table), self._n_rows, axis=1)).astype(np.float32)
        variances = self._group_means(self.table**2)[self._class, self._group]
        self.variances = np.bincount(sample.period, variances, n_periods)
        self._period = sample.period
        self._present, self._firsts = np.unique(sample.period, return_index=True)
        self._groups = None if sample.strata is None else _Groups(sample, self._group, n_periods)

    def _group_means(self, table: np.ndarray) -> np.ndarray:
        return np.add.reduceat(table, self._starts, axis=1, dtype=np.float64) / self._n_rows

    def by_period(self, donors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For (draws, rows) of donors: each period's sum of residuals, and of their squares."""
        residuals = self.table.ravel().take(donors + self._class * self.table.shape[1])
        sums = np.zeros((2, len(donors), len(self.variances)))
        sums[0][:, self._present] = np.add.reduceat(residuals, self._firsts, axis=1)
        if self._groups:
            sums[0] -= (self._groups.of_rows @ residuals.T).T @ self._groups.over_periods
        sums[1][:, self._present] = np.add.reduceat(np.square(residuals, out=residuals), self._firsts, axis=1)
        return sums[0], sums[1]

    def _donors(self, keys: np.ndarray) -> np.ndarray:
        """For (draws, rows) of keys from 0 to 1, each row takes the donor of its group that has its own rank."""
        donors = np.empty(keys.shape, np.int64)
        np.put_along_axis(donors, np.argsort(2 * self._group + keys, axis=1), np.arange(keys.shape[1]), axis=1)
        return donors

    def draws(self, n: int, random: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        n_rows = len(self._class)
        if n_rows >= _ROWS_TO_TURN and not self._groups:
            most = min(_TURNS_A_ROUND, n_rows)
            yield from (self._turned(min(most, n - done), random) for done in range(0, n, most))
            return
        step = max(1, _NUMBERS_AT_ONCE // max(n_rows, len(self.variances)))
        for done in range(0, n, _DRAWS_A_ROUND):
            batches = np.diff([*range(done, min(done + _DRAWS_A_ROUND, n), step), min(done + _DRAWS_A_ROUND, n)])
            if n_rows < _MANY_ROWS:
                yield from (self.by_period(self._donors(random.random((each, n_rows)))) for each in batches)
            else:
                yield from map(self.by_period, self._rotated(batches, random))

    def _turned(self, n_turns: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """As `_rotated`, with turns that follow one another. Small groups would soon repeat those."""
        places, shuffled = (random.permutation(len(self._class)) for _ in range(2))
        table = self.table.take(np.append(shuffled, shuffled[:n_turns]), axis=1)
        sums, squares = rotated_sums(table, self._class, places, self._period, len(self.variances), n_turns)
        return sums.T.astype(np.float64), squares.T.astype(np.float64)

    def _rotated(self, batches: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
        """A rotation between two shuffles is as random an order as a shuffle of its own, and far cheaper."""
        places, shuffled = self._donors(random.random((2, len(self._class))))
        by_group = np.split(shuffled[np.argsort(self._group, kind="stable")], self._starts[1:])
        twice = np.concatenate([np.tile(own, 2) for own in by_group])
        places += self._starts[self._group]
        for n_draws in batches:
            turns = random.integers(self._n_rows, size=(n_draws, len(self._n_rows)))
            yield twice.take(places + (turns.take(self._group, axis=1) if self._groups else turns))

    def extremes(self) -> tuple[np.ndarray, np.ndarray]:
        """The plainest changes that these values allow: all in rising order, and all in falling order."""
        rising = np.linspace(0, 1, len(self._class))
        return self.by_period(self._donors(np.array([rising, rising[::-1]])))

    def retained(self, contrasts: np.ndarray) -> np.ndarray:
        """For (periods, contrasts), the share of each one's variance that lies within the groups."""
        if not self._groups:
            return np.ones(contrasts.shape[1])
        cells = self._groups.cells
        between = cells.sum(axis=1) @ (self._groups.over_periods @ contrasts) ** 2
        return np.maximum(1 - between / (cells.sum(axis=0) @ contrasts**2).clip(min=1e-300), _LEAST_RETAINED)

    def effects(self) -> np.ndarray | None:
        """With strata, the (periods, periods) that turn residuals' sums into the periods' own effects, times weight.

        A group's mean holds a part of its periods' effects, so the sums alone fall short of them.
        """
        if not self._groups:
            return None
        cells = self._groups.cells
        weights = cells.sum(axis=0)
        inverse = np.linalg.pinv(np.diag(weights) - cells.T @ self._groups.over_periods, 1e-9, hermitian=True)
        return (inverse - (inverse @ weights / weights.sum())[:, None]) * weights


class _Groups:
    """`cells` is (groups, periods) of weights, and `over_periods` the same as shares of each group."""

    def __init__(self, sample: Sample, group: np.ndarray, n_periods: int) -> None:
        self.of_rows = sparse.csr_array((np.ones(len(group), np.float32), (group, np.arange(len(group)))))
        self.cells = sparse.coo_array((sample.weights, (group, sample.period)), (group.max() + 1, n_periods)).toarray()
        self.over_periods = self.cells / self.cells.sum(axis=1, keepdims=True)


def _in_order(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    return values[np.lexsort((values, group))]


def _carried_values(sample: Sample, sizes: np.ndarray, group: np.ndarray) -> np.ndarray:
    """A value's variance has a part that all documents share, and one that falls with their size."""
    squares = (sample.residuals / sample.weights) ** 2
    if not squares.any():
        return np.zeros((len(sizes), len(squares)))
    shared, sampling = optimize.nnls(np.column_stack([np.ones(len(squares)), 1 / sample.weights]), squares)[0]

    def deviation(weights: np.ndarray) -> np.ndarray:
        return np.sqrt(shared * weights**2 + sampling * weights)

    return np.outer(deviation(sizes), _in_order(sample.residuals / deviation(sample.weights), group))


def _carried_counts(sample: Sample, sizes: np.ndarray, group: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A count keeps its quantile in a negative binomial distribution (the PIT-trap of Warton, Thibaut and Wang 2017).

    So a rare word stays absent from most short documents, as it would not if its rate were scaled.
    """
    counts, expected = sample.sums, sample.mean * sample.weights
    if not counts.any():
        return np.zeros((len(sizes), len(counts)))
    shape = clumping(counts, expected)
    below, up_to = _at_most(counts - 1, expected, shape), _at_most(counts, expected, shape)
    quantiles = _in_order(below + random.random(len(counts)) * (up_to - below), group).clip(max=1 - 1e-12)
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
