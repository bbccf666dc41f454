"""A curve against chance: each period by itself, the slope, and the plainest shape of change among all that are tried.

Every contrast is divided by its standard error, from the residuals themselves or from the documents' sizes, whichever
gives more. The first keeps one long document from making a change, and the second a rare word's absence.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from diachrony.analysis import generator
from diachrony.corpus.executor import run_threads
from diachrony.corpus.selection.periods import Periods
from diachrony.inference.chance import LEVEL, Chance
from diachrony.inference.comparisons import POWER
from diachrony.inference.exchanges import Exchange, Sample, chance_of_any
from diachrony.inference.families import MOST_DRAWS, Family, critical, p_value, settle
from diachrony.inference.shapes import Shape, shapes, slope_contrast

Columns = dict[str, np.ndarray]
# From each document's unit, a curve's rows.
Measure = Callable[[np.ndarray], Sample]
# Draws are summed in single precision.
_TIE = 1e-4
_MOST_NUMBERS = 20_000_000
# Dates whose step fits this much worse than the best lie outside its 95% interval (Hansen 2000).
_WORSE_FIT = 7.35


@dataclass(frozen=True)
class Change:
    """The shape that fits best. `first` and `last` are the periods between which its date lies."""

    shape: Shape
    rises: bool
    first: int
    last: int


@dataclass(frozen=True)
class Course:
    """A tested curve. The arrays have an entry for each period, and `low` and `high` bound `excess` by chance.

    `p` is that of the plainest shape, corrected for all that were tried. It is NaN where no order of the documents
    could have passed. A shape passes with a score over `threshold`, and `step_error` is the standard error of a step in
    the middle.
    """

    weights: np.ndarray
    excess: np.ndarray
    low: np.ndarray
    high: np.ndarray
    period_p: np.ndarray
    period_p_authors: np.ndarray
    n_draws: int
    slope_p: float = np.nan
    slope_p_authors: float = np.nan
    p: float = np.nan
    p_authors: float = np.nan
    change: Change | None = None
    threshold: float = np.nan
    step_error: float = np.nan

    def detectable_among(self, n_curves: int) -> float:
        """About the least step in the middle that would be found, in one of so many curves."""
        return float((np.sqrt(self.threshold**2 + 2 * np.log(n_curves)) + POWER) * self.step_error)


@dataclass(frozen=True)
class Curve:
    """`values` are what the reader sees. They may hold a part that comes with size, which `measure` is free of."""

    name: str
    values: np.ndarray
    measure: Measure


@dataclass(frozen=True)
class Tested:
    """A curve with its tests. `q` and `q_authors` are corrected over its periods."""

    curve: Curve
    course: Course
    q: np.ndarray
    q_authors: np.ndarray

    @property
    def n_draws(self) -> int:
        return self.course.n_draws

    def columns(self) -> Columns:
        course, floor = self.course, self.curve.values - self.course.excess
        columns = {
            "": self.curve.values,
            "_floor": floor,
            "_low": floor + course.low,
            "_high": floor + course.high,
            "_excess": course.excess,
            "_p": course.period_p,
            "_q": self.q,
            "_q_authors": self.q_authors,
        }
        # No measure is negative.
        columns.update({ending: np.maximum(columns[ending], 0) for ending in ("_floor", "_low")})
        return {self.curve.name + ending: values for ending, values in columns.items()}


@dataclass(frozen=True)
class Timeline:
    """Documents in order of `period`. A period that is not `usable` has no test of its own, but counts in a shape."""

    periods: Periods
    period: np.ndarray
    usable: np.ndarray
    chance: Chance

    def sums(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.period, values, len(self.periods))

    def ratio(
        self,
        name: str,
        sums: np.ndarray,
        weights: np.ndarray,
        *,
        are_counts: bool = False,
        expected: np.ndarray | float = 0.0,
    ) -> Curve:
        """The curve of each period's `sums` over its `weights`. What size alone makes `expected` counts as floor."""

        def measure(units: np.ndarray) -> Sample:
            period, owners, row = self.rows(units)
            return Sample(period, owners, np.bincount(row, sums - expected), np.bincount(row, weights), are_counts)

        with np.errstate(invalid="ignore"):
            return Curve(name, self.sums(sums) / self.sums(weights), measure)

    def rates(self, counts: np.ndarray, sizes: np.ndarray) -> tuple[Curve, Curve]:
        """Matches per million tokens, and the share of the documents that have one."""
        expected = chance_of_any(counts, sizes)
        return (
            self.ratio("per_million", counts, sizes / 1e6, are_counts=True),
            self.ratio("document_share", (counts > 0).astype(float), np.ones(len(counts)), expected=expected),
        )

    def rows(self, units: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What each unit wrote in each period is a row: the rows' periods and units, and each document's row."""
        stride = int(units.max(initial=0)) + 1
        codes, row = np.unique(self.period.astype(np.int64) * stride + units, return_inverse=True)
        return codes // stride, codes % stride, row

    @property
    def most_draws(self) -> int:
        return min(MOST_DRAWS, _MOST_NUMBERS // len(self.periods))

    def test(self, curve: Curve, n_draws: int = 0) -> Tested:
        def draw(_: int, n: int) -> Course:
            return self._course(curve, n)

        most = self.most_draws
        first = draw(0, min(n_draws or self.chance.draws, most))
        found = settle([first], lambda course: (course.period_p, course.period_p_authors), draw, most_draws=most)
        return Tested(curve, found.tests[0], found.q, found.q_authors)

    def test_each(self, curves: Sequence[Curve]) -> list[Tested]:
        return list(run_threads(self.test, curves))

    def family(self, curves: Sequence[Curve]) -> Family[Tested]:
        """Curves from which claims are picked. The q-values are those of their shapes."""
        return settle(
            self.test_each(curves),
            lambda tested: (tested.course.p, tested.course.p_authors),
            lambda place, n_draws: self.test(curves[place], n_draws),
            self.chance.level,
            self.most_draws,
        )

    def trends(self, curves: Sequence[Tested]) -> pl.DataFrame:
        """The least-squares slopes, for a year, of each curve and its floor. They need three periods."""
        rows = []
        for tested in curves:
            course, values = tested.course, tested.curve.values
            contrast = slope_contrast(np.ones(len(values)), self.periods.years, ~np.isnan(course.period_p))
            slopes = [float(contrast @ np.nan_to_num(each)) for each in (values, values - course.excess)]
            row = [*slopes, course.slope_p, course.slope_p_authors] if contrast.any() else [None] * 4
            rows.append((tested.curve.name, *row))
        numbers = dict.fromkeys(("slope", "slope_floor", "p", "p_authors"), pl.Float64)
        return pl.DataFrame(rows, {"measure": pl.String, **numbers}, orient="row")

    def _course(self, curve: Curve, n_draws: int) -> Course:
        usable, times, chance = self.usable & ~np.isnan(curve.values), self.periods.years, self.chance
        found = _draw(curve.measure(chance.units), times, usable, n_draws, generator(chance.seed, 20))
        if chance.authors is None or found.change is None:
            return found
        inside = np.isin(self.period, found.change.shape.later)
        if not any(chance.authors_follow(each - each.mean()) for each in (inside.astype(float), times[self.period])):
            return found
        among_authors = _draw(curve.measure(chance.authors), times, usable, n_draws, generator(chance.seed, 21))

        def both(own: np.ndarray | float, other: np.ndarray | float) -> np.ndarray:
            return np.maximum(own, np.nan_to_num(other, nan=1.0))

        return replace(
            found,
            period_p_authors=both(found.period_p, among_authors.period_p),
            slope_p_authors=float(both(found.slope_p, among_authors.slope_p)),
            p_authors=float(both(found.p, among_authors.p)),
        )


class _Scores:
    """Contrasts over their standard errors, from (draws, periods) of residuals' sums and of their squares."""

    def __init__(self, weights: np.ndarray, contrasts: np.ndarray, variances: np.ndarray) -> None:
        self._shares, self._contrasts, self._squared = weights / weights.sum(), contrasts, contrasts**2
        self._period_variances, self.variances = self._of_periods(variances), variances @ self._squared

    def _of_periods(self, squares: np.ndarray) -> np.ndarray:
        others = squares.sum(axis=-1, keepdims=True) - squares
        return (1 - self._shares) ** 2 * squares + self._shares**2 * others

    def period_errors(self, squares: np.ndarray) -> np.ndarray:
        return np.sqrt(np.maximum(self._of_periods(squares), self._period_variances)).clip(min=1e-150)

    def periods(self, sums: np.ndarray, squares: np.ndarray) -> np.ndarray:
        return (sums - self._shares * sums.sum(axis=-1, keepdims=True)) / self.period_errors(squares)

    def contrasts(self, sums: np.ndarray, squares: np.ndarray, least: np.ndarray | float = 0.0) -> np.ndarray:
        variances = np.maximum(np.maximum(squares @ self._squared, self.variances), least)
        return sums @ self._contrasts / np.sqrt(variances).clip(min=1e-150)


def _draw(sample: Sample, times: np.ndarray, usable: np.ndarray, n_draws: int, random: np.random.Generator) -> Course:
    n = len(times)
    weights, nothing = np.bincount(sample.period, sample.weights, n), np.full(n, np.nan)
    if np.count_nonzero(weights) < 2:
        return Course(weights, nothing, nothing, nothing, nothing, nothing, n_draws)
    if np.abs(sample.residuals).max() <= 1e-9 * np.abs(sample.sums).max():
        # Rounding is no variation.
        sample = replace(sample, sums=np.zeros(len(sample.sums)))
    usable, residuals = usable & (weights > 0), sample.residuals
    tried, contrasts = shapes(weights, times)
    contrasts = np.column_stack([contrasts, slope_contrast(weights, times, usable)])
    exchange = Exchange(sample, n, random)
    scores = _Scores(weights, contrasts, exchange.variances)

    sums, squares = np.bincount(sample.period, residuals, n), np.bincount(sample.period, residuals**2, n)
    # What one owner wrote in several periods is not independent.
    by_owner = sparse.csr_array((residuals, (sample.owners, sample.period)))
    by_owner.resize(by_owner.shape[0], n)
    observed = scores.contrasts(sums, squares, np.sum(contrasts * ((by_owner.T @ by_owner) @ contrasts), axis=0))
    period_draws, shape_draws, slope_draws = [], [], []
    for drawn in exchange.draws(n_draws, random):
        own = scores.contrasts(*drawn)
        period_draws.append(scores.periods(*drawn).astype(np.float32))
        shape_draws.append(np.abs(own[:, :-1]).max(axis=1) + _TIE)
        slope_draws.append(own[:, -1])
    periods, plainest = np.concatenate(period_draws), np.concatenate(shape_draws)

    period_p = np.where(usable, _two_sided(scores.periods(sums, squares), periods), np.nan)
    slope_p = float(_two_sided(observed[-1], np.concatenate(slope_draws))) if contrasts[:, -1].any() else np.nan
    p = float(p_value(np.abs(observed[:-1]).max(), plainest))
    best_possible = max(np.abs(scores.contrasts(*exchange.extremes())[:, :-1]).max(), np.abs(observed[:-1]).max())
    # With too few draws nothing could pass, which says nothing about the documents.
    if p_value(best_possible, plainest) >= max(LEVEL, 2 / (n_draws + 1)):
        p = np.nan
    threshold = float(np.fmin(critical(plainest, LEVEL), plainest.max()))
    fits = sums @ contrasts[:, :-1] / np.sqrt(scores.variances[:-1]).clip(min=1e-150)
    usable_weights = np.where(usable, weights, np.nan)
    errors = scores.period_errors(squares) / usable_weights
    return Course(
        weights=weights,
        excess=sums / usable_weights,
        low=-critical(_TIE - periods, LEVEL / 2) * errors,
        high=critical(_TIE + periods, LEVEL / 2) * errors,
        period_p=period_p,
        period_p_authors=period_p,
        n_draws=n_draws,
        slope_p=slope_p,
        slope_p_authors=slope_p,
        p=p,
        p_authors=p,
        change=_best_fit(tried, fits, np.abs(observed[:-1]) >= min(threshold, np.abs(observed[:-1]).max())),
        threshold=threshold,
        step_error=_step_error(weights, exchange.variances),
    )


def _two_sided(observed: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return np.minimum(1, 2 * np.minimum(p_value(observed, draws + _TIE), p_value(-observed, _TIE - draws)))


def _best_fit(tried: list[Shape], fits: np.ndarray, passes: np.ndarray) -> Change:
    """Among the shapes that pass, the one that accounts for most of the curve."""
    best = int(np.argmax(np.where(passes, np.abs(fits), -1)))
    shape, rises = tried[best], bool(fits[best] > 0)
    alike = [
        other.later[0]
        for other, fit in zip(tried, fits, strict=True)
        if other.kind == shape.kind and (fit > 0) == rises and fit**2 >= fits[best] ** 2 - _WORSE_FIT
    ]
    present = np.union1d(shape.earlier, shape.later)
    return Change(shape, rises, int(present[present < min(alike)].max()), int(max(alike)))


def _step_error(weights: np.ndarray, variances: np.ndarray) -> float:
    """The standard error of the difference between the two halves of the periods."""
    halves = np.array_split(np.flatnonzero(weights > 0), 2)
    return float(np.sqrt(sum(variances[half].sum() / weights[half].sum() ** 2 for half in halves)))
