"""Two sides against each other, by sign flips: a wild bootstrap of a U-statistic (compare Chen and Qin 2010).

The statistic is the squared distance between the sides' mean vectors, from pairs of different units alone. So it is
zero on average when nothing differs, however few or short the documents are. A draw flips the sign of each unit's
departure from the common mean at random, and leaves the unit in its place, with its size.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse, special

from diachrony.inference.chance import LEVEL, Chance
from diachrony.inference.families import Family, critical, p_value, settle
from diachrony.inference.matching import matched
from diachrony.stats.rows import DenseRows, Rows
from diachrony.stats.shift import Difference

COLUMNS = ("", "_floor", "_low", "_high", "_excess", "_excess_low", "_excess_high", "_p")
MANY = 10**9
_NUMBERS_AT_ONCE = 1 << 20
# Draws are summed in single precision, so values this close, as a share of the units' squared lengths, are tied.
_TIE = 1e-4
# A change this many standard errors beyond the critical value is found four times in five.
POWER = 0.84


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`distance` is the squared distance between the sides' means, and `estimate` the same without chance's part.

    `low` and `high` bound nine in ten of the draws, so p is under .05 exactly when `estimate` lies above `high`.
    `margin` is half the estimate's 95% interval. Where no test can be made, p is NaN.
    """

    distance: float = np.nan
    estimate: float = np.nan
    low: float = np.nan
    high: float = np.nan
    margin: float = np.nan
    p: float = np.nan
    p_authors: float = np.nan
    n_draws: int
    n_units: int

    @property
    def n_distinct(self) -> int:
        """How many different draws there are, counted up to `MANY`. No p is smaller than its inverse."""
        return n_distinct(self.n_units)

    def columns(self, name: str, value: float, origin: float = 0.0) -> dict[str, float]:
        """A measure of the same difference, such as KLD or PRT, with the test carried over to its scale.

        `origin` is the measure's value for sides that have the same mean.
        """
        scale = self.scale(value, origin) if not np.isnan(self.p) else np.nan
        excess = np.minimum(scale * self.estimate, value - origin)
        floor, low, high = (np.maximum(value - scale * (self.estimate - x), origin) for x in (0, self.low, self.high))
        limits = excess - scale * self.margin, excess + scale * self.margin
        values = (value, floor, low, high, excess, *limits, self.p)
        return {name + ending: float(each) for ending, each in zip(COLUMNS, values, strict=True)}

    def scale(self, value: float, origin: float = 0.0) -> float:
        return max(value - origin, 0) / self.distance if self.distance > 0 else 0.0

    def passes_among(self, n_tests: int) -> bool:
        """Whether it would pass as one of so many tests. The tail beyond the draws is taken to be normal."""
        further = special.ndtri(1 - LEVEL / n_tests) - special.ndtri(1 - LEVEL)
        return bool(self.p < LEVEL and self.estimate > self.high + self._error * further)

    def detectable(self, n_tests: int) -> float:
        """About the least true distance that would be found, at one of so many tests."""
        return float(self._error * (special.ndtri(1 - LEVEL / n_tests) + POWER))

    @property
    def _error(self) -> float:
        return float((self.high - self.low) / 2 / special.ndtri(1 - LEVEL))


def n_distinct(n_units: int) -> int:
    return min(2 ** min(max(n_units - 1, 0), 40), MANY)


def can_pass(n_units: int, n_tests: int, level: float = LEVEL) -> bool:
    """Whether the plainest change between two sides of so many units in all could pass among so many tests."""
    return n_distinct(n_units) * level > n_tests


def compare(
    rows: Rows, sizes: np.ndarray, later: np.ndarray, chance: Chance, random: np.random.Generator
) -> Comparison:
    """Test whether the rows marked `later` differ from the others.

    A row is a document's or a usage's vector times its size, as counts of words are. Where a mix is held fixed,
    each group's two sides are compared, and matched sets of units are flipped as one.
    """
    strata = chance.strata

    def flip(units: np.ndarray) -> Comparison:
        if strata is None:
            return _flip(rows, sizes, later, units, chance.draws, random)
        factors, sets = matched(strata, units, sizes, later)
        return _flip(rows.scaled(factors), sizes * factors, later, sets, chance.draws, random)

    found = flip(chance.units)
    parts = np.where(later, sizes / sizes[later].sum(), -sizes / sizes[~later].sum())
    if np.isnan(found.p) or chance.authors is None or not chance.authors_follow(parts):
        return found
    among_authors = flip(chance.authors)
    p_authors = float(np.nan_to_num(among_authors.p, nan=1.0))
    return replace(found, p_authors=p_authors, margin=float(np.fmax(found.margin, among_authors.margin)))


def compare_usages(
    difference: Difference, later: np.ndarray, chance: Chance, random: np.random.Generator
) -> Comparison:
    centred = difference.rows - difference.rows.mean(axis=0, dtype=np.float64)
    return compare(DenseRows(centred.astype(np.float32)), np.ones(len(later)), later, chance, random)


def family(tests: Sequence[Comparison], repeat: Callable[[int, int], Comparison], level: float) -> Family[Comparison]:
    return settle(tests, lambda test: (test.p, test.p_authors), repeat, level)


def word_weights(counts: sparse.csr_array, sizes: np.ndarray) -> np.ndarray:
    """What to multiply each word's counts by: one over the root of its rate, as in a chi-squared distance.

    A document that has a word often lowers that word's weight. In that rate, documents count by the root of their
    size. Counted by size, long ones would lower their own words most, and counted alike, short ones would. Either way
    length would pass for change. A word is taken to occur ten more times, since the rarest are mostly noise.
    """
    factors = 1 / np.sqrt(np.maximum(sizes, 1))
    factors *= sizes.sum() / (factors @ sizes)
    return np.sqrt(sizes.sum() / (factors.astype(np.float32) @ counts + 10)).astype(np.float32)


def _flip(
    rows: Rows, sizes: np.ndarray, later: np.ndarray, units: np.ndarray, n_draws: int, random: np.random.Generator
) -> Comparison:
    cells, first, cell = np.unique(2 * units + later, return_index=True, return_inverse=True)
    if len(cells) < len(units):
        rows, sizes, later, units = rows.summed(cell, len(cells)), np.bincount(cell, sizes), later[first], units[first]
    unit = np.unique(units, return_inverse=True)[1]
    n_units = int(unit.max()) + 1
    untested = Comparison(n_draws=n_draws, n_units=n_units)
    if not n_draws or not can_pass(n_units, 1):
        return untested
    pairs = _Pairs(rows, sizes, later, unit)
    # The same statistic for sides that lie exactly 1 apart tells how much of a true distance it retains.
    ideal = _Pairs(DenseRows((sizes * later)[:, None].astype(np.float32)), sizes, later, unit).by_unit
    if ideal.sum() < 1e-3:
        return untested
    estimate, tie = pairs.by_unit.sum() / ideal.sum(), _TIE * pairs.squares.sum() / ideal.sum()
    draws = pairs.draws(n_draws, random) / ideal.sum()
    # The jackknife counts the variance of the draws twice.
    jackknife = 4 * np.sum((pairs.by_unit - estimate * ideal) ** 2) / ideal.sum() ** 2
    error = np.sqrt(max(jackknife - draws.var(), draws.var()))
    freedom = max(float(np.sum(pairs.parts**2) ** 2 / np.sum(pairs.parts**4).clip(min=1e-300)) - 2, 2)
    p = float(p_value(estimate, draws + tie))
    return Comparison(
        distance=pairs.distance,
        estimate=float(estimate),
        low=float(-critical(-draws, LEVEL)),
        high=float(critical(draws + tie, LEVEL)),
        margin=float(special.stdtrit(freedom, 1 - LEVEL / 2) * error),
        p=p,
        p_authors=p,
        n_draws=n_draws,
        n_units=n_units,
    )


class _Pairs:
    """The statistic as a sum over pairs of different units, without a table of the pairs.

    A unit has a row on one side or on both. With d its part in the difference of the means, a its signed share of the
    sides, r the product of d with the mean of all other units, and t the mean product of two units' vectors, the units
    u and v add d(u)·d(v) − r(u) a(v) − a(u) r(v) + t a(u) a(v).
    """

    def __init__(self, rows: Rows, sizes: np.ndarray, later: np.ndarray, unit: np.ndarray) -> None:
        self._rows, self._unit = rows, unit
        self._signed = np.where(later, 1 / sizes[later].sum(), -1 / sizes[~later].sum())
        signed, even = self._signed, np.full(len(sizes), 1 / sizes.sum())
        products, first = rows.products(np.column_stack([signed, even])), np.flatnonzero(unit[1:] == unit[:-1])

        def within_units(f: np.ndarray, g: np.ndarray) -> np.ndarray:
            across = (f[first] * g[first + 1] + f[first + 1] * g[first]) * products.with_next[first]
            return np.bincount(unit, f * g * products.with_itself) + np.bincount(unit[first], across, unit.max() + 1)

        along_difference, along_mean = (np.bincount(unit, signed * each) for each in products.with_means.T)
        self.distance, mean_squared = products.lengths.tolist()
        self.parts, self._shares = np.bincount(unit, signed * sizes), np.bincount(unit, even * sizes)
        self.squares = within_units(signed, signed)
        self._r = (along_mean - within_units(signed, even)) / (1 - self._shares)
        self._t = (mean_squared - within_units(even, even).sum()) / (1 - self._shares @ self._shares)
        self._with_itself = self.squares - 2 * self._r * self.parts + self._t * self.parts**2
        self.by_unit = along_difference - self.parts * self._r.sum() - self._with_itself

    def draws(self, n: int, random: np.random.Generator) -> np.ndarray:
        """A large unit draws the common mean towards itself, so its departure is enlarged by as much."""
        enlarged = 1 / np.sqrt(1 - self._shares)
        step, found = int(np.clip(_NUMBERS_AT_ONCE // len(enlarged), 64, 256)), []
        for done in range(0, n, step):
            signs = random.integers(2, size=(len(enlarged), min(step, n - done)), dtype=np.int8) * 2 - 1
            a, r = np.array([self.parts * enlarged, self._r * enlarged], np.float32) @ signs.astype(np.float32)
            total = self._t * a.astype(np.float64) ** 2 - 2 * a * r - enlarged**2 @ self._with_itself
            found.append(total + self._rows.squared_lengths(self._signed * enlarged[self._unit], signs[self._unit]))
        return np.concatenate(found)
