"""The rows that a curve is tested and dated on, and the same with a mix of groups held fixed."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

_ROUNDS, _SETTLED = 2000, 1e-7


def rows_of(period: np.ndarray, units: np.ndarray, strata: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """What a unit wrote in one period and group is a row. Gives each row's first document, and each document's row."""
    keys = np.array([period, units] if strata is None else [period, units, strata], np.int64)
    codes = np.ravel_multi_index(tuple(keys), keys.max(axis=1, initial=0) + 1)
    return np.unique(codes, return_index=True, return_inverse=True)[1:]


@dataclass(frozen=True)
class Sample:
    """Rows in order of `period`, whose `sums` over their `weights` give each period's measure.

    A row is what one of the `owners` wrote in one period. With `strata`, each row's group, only differences within a
    group count. Groups differ by a factor in a `kind` that cannot be negative, and by an amount in plain values.
    """

    period: np.ndarray
    owners: np.ndarray
    sums: np.ndarray
    weights: np.ndarray
    kind: Literal["counts", "shares", "values"] = "values"
    strata: np.ndarray | None = None

    def by_unit(self, units: np.ndarray) -> Sample:
        """With the rows of one unit, period and group joined. Rows without weight go."""
        first, row = rows_of(self.period, units, self.strata)
        joined = replace(self[first], owners=units[first])
        joined = replace(joined, sums=np.bincount(row, self.sums), weights=np.bincount(row, self.weights))
        return joined[joined.weights > 0]

    def __getitem__(self, rows: np.ndarray | slice) -> Sample:
        strata = None if self.strata is None else self.strata[rows]
        arrays = self.period[rows], self.owners[rows], self.sums[rows], self.weights[rows]
        return Sample(*arrays, self.kind, strata)

    @property
    def mean(self) -> float:
        return float(self.sums.sum() / self.weights.sum())

    @property
    def residuals(self) -> np.ndarray:
        return self.sums - self.mean * self.weights

    @property
    def is_rate(self) -> bool:
        return self.kind != "values"

    def by_period(self, n_periods: int) -> np.ndarray:
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.bincount(self.period, self.sums, n_periods) / np.bincount(self.period, self.weights, n_periods)

    def _levels(self, groups: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """For each row, how its group stands to what is `expected` of its rows: a factor, or an amount."""
        if self.is_rate:
            sums, wanted = np.bincount(groups, self.sums), np.bincount(groups, expected * self.weights)
            return np.divide(sums, wanted, out=np.ones(len(sums)), where=wanted > 0)[groups]
        differences = np.bincount(groups, self.sums - expected * self.weights)
        return differences[groups] / np.bincount(groups, self.weights)[groups]

    def _without(self, levels: np.ndarray) -> Sample:
        """With each row's level taken out, and the mean of all as it was."""
        usual = np.average(levels, weights=self.weights)
        if self.is_rate:
            return replace(self, weights=self.weights * levels / usual)
        return replace(self, sums=self.sums - (levels - usual) * self.weights)

    def adjusted(self) -> Sample:
        """The rows as if every period had the mix of the whole: a model with an effect of each group and each period.

        So groups are compared where they stand side by side, and a group that comes late is not held to account for
        what changed meanwhile. The two kinds of effect are fitted in turn. Every row must have some weight.
        """
        if self.strata is None or not self.sums.any():
            return replace(self, strata=None)
        cells, cell = self.by_unit(self.strata), rows_of(self.period, self.strata)[1]
        groups, of_periods = cells.owners, cells._levels(cells.period, np.full(len(cells.sums), float(cells.is_rate)))
        for _ in range(_ROUNDS):
            of_groups = cells._levels(groups, of_periods)
            earlier, of_periods = of_periods, cells._levels(cells.period, of_groups)
            if np.abs(of_periods - earlier).max() <= _SETTLED * np.abs(earlier).max():
                break
        return replace(self._without(of_groups[cell]), strata=None)

    def unchanging(self) -> Sample:
        """The rows with their groups' own means taken out, as they would be if nothing changed within any group.

        A group tells nothing, and goes, if it has but one period or never has the word.
        """
        if self.strata is None or not self.sums.any():
            return self
        n_periods = np.bincount(self.strata[rows_of(self.period, self.strata)[0]])
        informative = (n_periods > 1) & (np.bincount(self.strata, np.abs(self.sums)) > 0)
        rows = self[informative[self.strata]]
        if rows.strata is None or not len(rows.sums):
            return rows
        return rows._without(rows._levels(rows.strata, np.full(len(rows.sums), float(rows.is_rate))))
