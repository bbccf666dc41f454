"""A curve against chance: each period by itself, the slope, and the plainest shape of change among all that are tried.

Every contrast is divided by its standard error, from the residuals themselves or from the documents' sizes, whichever
gives more. The first keeps one long document from making a change, and the second a rare word's absence.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal

import numpy as np
import polars as pl
from scipy import sparse

from diachrony.analysis import generator
from diachrony.corpus.executor import run_threads
from diachrony.corpus.selection.periods import Periods
from diachrony.errors import DiachronyError
from diachrony.inference.chance import LEVEL, Chance
from diachrony.inference.comparisons import POWER
from diachrony.inference.exchanges import Exchange, chance_of_any
from diachrony.inference.families import MOST_DRAWS, Family, critical, p_value, settle
from diachrony.inference.samples import Sample
from diachrony.inference.shapes import Shape, shapes, slope_contrast

Columns = dict[str, np.ndarray]
# From each document's unit, and its group if a mix is held fixed, a curve's rows.
Measure = Callable[[np.ndarray, np.ndarray | None], Sample]
# Draws are summed in single precision.
_TIE = 1e-4
_HITS_AT_THE_LEVEL = 5
_MOST_NUMBERS = 20_000_000
MOST_PERIODS_ADJUSTED = 2000


@dataclass(frozen=True)
class Course:
    """A tested curve. The arrays have an entry for each period, and `low` and `high` bound `excess` by chance.

    `p` is that of the plainest shape, corrected for all that were tried. It is NaN where no order of the documents
    could have passed. A shape passes with a score over `threshold`, and `shape` fits best among those that do.
    `step_error` is the standard error of a step in the middle.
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
    shape: Shape | None = None
    threshold: float = np.nan
    step_error: float = np.nan

    def detectable_among(self, n_curves: int) -> float:
        """About the least step in the middle that would be found, in one of so many curves."""
        return float((np.sqrt(self.threshold**2 + 2 * np.log(n_curves)) + POWER) * self.step_error)


@dataclass(frozen=True)
class Curve:
    """`values` are what the reader sees. They may hold a part that comes with size, which `measure` is free of.

    A curve that is a ratio of sums has a row for each of its `documents`, by which a change in it is dated.
    """

    name: str
    values: np.ndarray
    measure: Measure
    documents: Sample | None = None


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

    def __post_init__(self) -> None:
        if self.chance.held and len(self.periods) > MOST_PERIODS_ADJUSTED:
            raise DiachronyError(
                f"--adjust takes at most {MOST_PERIODS_ADJUSTED:,} periods, and these are {len(self.periods):,}. "
                "Give a longer --period."
            )

    def sums(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.period, values, len(self.periods))

    def ratio(
        self,
        name: str,
        sums: np.ndarray,
        weights: np.ndarray,
        *,
        kind: Literal["counts", "shares", "values"] = "values",
        expected: np.ndarray | float = 0.0,
    ) -> Curve:
        """The curve of each period's `sums` over its `weights`. What size alone makes `expected` counts as floor."""
        documents, n = Sample(self.period, self.chance.units, sums - expected, weights, kind), len(self.periods)

        def measure(units: np.ndarray, strata: np.ndarray | None) -> Sample:
            return replace(documents, strata=strata).by_unit(units)

        values = replace(documents, sums=sums).by_period(n)
        if self.chance.held:
            adjusted = measure(self.chance.units, self.chance.strata).adjusted().by_period(n)
            values = adjusted + replace(documents, sums=expected + np.zeros(len(sums))).by_period(n)
        return Curve(name, values, measure, documents)

    def rates(self, counts: np.ndarray, sizes: np.ndarray) -> tuple[Curve, Curve]:
        """Matches per million tokens, and the share of the documents that have one."""
        expected, has_any = chance_of_any(counts, sizes), (counts > 0).astype(float)
        rate = self.ratio("per_million", counts, sizes / 1e6, kind="counts")
        if not self.chance.held:
            return rate, self.ratio("document_share", has_any, np.ones(len(counts)), expected=expected)
        # Groups differ by a factor, so that a period without a match stays at 0. Then length must do so too.
        share = self.ratio("document_share", has_any, expected / expected.mean(), kind="shares")
        return rate, replace(share, values=np.minimum(share.values, 1))

    @property
    def most_draws(self) -> int:
        return min(MOST_DRAWS, _MOST_NUMBERS // len(self.periods))

    def test(self, curve: Curve, n_draws: int = 0) -> Tested:
        most, draw = self.most_draws, self._courses(curve)
        first = draw(min(n_draws or self.chance.draws, most))
        found = settle(
            [first], lambda course: (course.period_p, course.period_p_authors), lambda _, n: draw(n), most_draws=most
        )
        return Tested(curve, found.tests[0], found.q, found.q_authors)

    def passes(self, curve: Curve, level: float) -> bool:
        """Whether its plainest shape passes among the units, with just enough draws to tell."""
        n_draws = min(round(_HITS_AT_THE_LEVEL / level), self.most_draws)
        return replace(self, chance=replace(self.chance, authors=None))._courses(curve)(n_draws).p < level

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

    def _courses(self, curve: Curve) -> Callable[[int], Course]:
        """A curve's tests for any number of draws. What does not depend on that number is worked out once."""
        usable, times, chance = self.usable & ~np.isnan(curve.values), self.periods.years, self.chance

        @cache
        def null(by_author: bool) -> Callable[[int], Course]:
            units = chance.authors if by_author and chance.authors is not None else chance.units
            return _null(curve.measure(units, chance.strata), times, usable, generator(chance.seed, 20 + by_author))

        def course(n_draws: int) -> Course:
            found = null(False)(n_draws)
            if chance.authors is None or found.shape is None:
                return found
            contrasts = np.isin(self.period, found.shape.later).astype(float), times[self.period]
            if not any(chance.authors_follow(each - each.mean()) for each in contrasts):
                return found
            among_authors = null(True)(n_draws)
            return replace(
                found,
                period_p_authors=_both(found.period_p, among_authors.period_p),
                slope_p_authors=float(_both(found.slope_p, among_authors.slope_p)),
                p_authors=float(_both(found.p, among_authors.p)),
            )

        return course


def _both(own: np.ndarray | float, other: np.ndarray | float) -> np.ndarray:
    return np.maximum(own, np.nan_to_num(other, nan=1.0))


class _Scores:
    """Contrasts over their standard errors, from (draws, periods) of residuals' sums and of their squares."""

    def __init__(self, weights: np.ndarray, contrasts: np.ndarray, exchange: Exchange) -> None:
        self._shares, self._contrasts, self._squared = weights / weights.sum(), contrasts, contrasts**2
        self._effects, self._retained = exchange.effects(), exchange.retained(contrasts)
        self._period_variances = self._of_periods(exchange.variances)
        self.variances = exchange.variances @ self._squared * self._retained

    def _of_periods(self, squares: np.ndarray) -> np.ndarray:
        if self._effects is not None:
            return squares @ self._effects**2
        others = squares.sum(axis=-1, keepdims=True) - squares
        return (1 - self._shares) ** 2 * squares + self._shares**2 * others

    def period_errors(self, squares: np.ndarray) -> np.ndarray:
        return np.sqrt(np.maximum(self._of_periods(squares), self._period_variances)).clip(min=1e-150)

    def periods(self, sums: np.ndarray, squares: np.ndarray) -> np.ndarray:
        if self._effects is not None:
            return sums @ self._effects / self.period_errors(squares)
        return (sums - self._shares * sums.sum(axis=-1, keepdims=True)) / self.period_errors(squares)

    def contrasts(self, sums: np.ndarray, squares: np.ndarray, least: np.ndarray | float = 0.0) -> np.ndarray:
        variances = np.maximum(np.maximum(squares @ self._squared * self._retained, self.variances), least)
        return sums @ self._contrasts / np.sqrt(variances).clip(min=1e-150)


def _null(rows: Sample, times: np.ndarray, usable: np.ndarray, random: np.random.Generator) -> Callable[[int], Course]:
    n, sample = len(times), rows.unchanging()
    weights, nothing = np.bincount(sample.period, sample.weights, n), np.full(n, np.nan)
    if np.count_nonzero(weights) < 2:
        return partial(Course, weights, nothing, nothing, nothing, nothing, nothing)
    if np.abs(sample.residuals).max() <= 1e-9 * np.abs(sample.sums).max():
        # Rounding is no variation.
        sample = replace(sample, sums=np.zeros(len(sample.sums)))
    usable, residuals = usable & (weights > 0), sample.residuals
    tried, contrasts = shapes(weights, times)
    contrasts = np.column_stack([contrasts, slope_contrast(weights, times, usable)])
    exchange = Exchange(sample, n, random)
    scores = _Scores(weights, contrasts, exchange)

    sums, squares = np.bincount(sample.period, residuals, n), np.bincount(sample.period, residuals**2, n)
    # What one owner wrote in several periods is not independent.
    by_owner = sparse.csr_array((residuals, (sample.owners, sample.period)))
    by_owner.resize(by_owner.shape[0], n)
    among_owners = np.sum(contrasts * ((by_owner.T @ by_owner) @ contrasts), axis=0) * exchange.retained(contrasts)
    observed = scores.contrasts(sums, squares, among_owners)
    usable_weights = np.where(usable, weights, np.nan)
    excess = sums / usable_weights
    if rows.strata is not None:
        excess = np.where(usable, rows.adjusted().by_period(n) - rows.mean, np.nan)
    errors, highest = scores.period_errors(squares) / usable_weights, np.abs(observed[:-1]).max()
    best_possible = max(np.abs(scores.contrasts(*exchange.extremes())[:, :-1]).max(), highest)
    fits = sums @ contrasts[:, :-1] / np.sqrt(scores.variances[:-1]).clip(min=1e-150)

    def course(n_draws: int) -> Course:
        period_draws, shape_draws, slope_draws = [], [], []
        for drawn in exchange.draws(n_draws, deepcopy(random)):
            own = scores.contrasts(*drawn)
            period_draws.append(scores.periods(*drawn).clip(-1e30, 1e30).astype(np.float32))
            shape_draws.append(np.abs(own[:, :-1]).max(axis=1) + _TIE)
            slope_draws.append(own[:, -1])
        periods, plainest = np.concatenate(period_draws), np.concatenate(shape_draws)
        period_p = _two_sided(excess / errors, periods)
        slope_p = float(_two_sided(observed[-1], np.concatenate(slope_draws))) if contrasts[:, -1].any() else np.nan
        p = float(p_value(highest, plainest))
        # With too few draws nothing could pass, which says nothing about the documents.
        if p_value(best_possible, plainest) >= max(LEVEL, 2 / (n_draws + 1)):
            p = np.nan
        threshold = float(np.fmin(critical(plainest, LEVEL), plainest.max()))
        passes = np.abs(observed[:-1]) >= min(threshold, highest)
        return Course(
            weights=weights,
            excess=excess,
            low=-critical(_TIE - periods, LEVEL / 2) * errors,
            high=critical(_TIE + periods, LEVEL / 2) * errors,
            period_p=period_p,
            period_p_authors=period_p,
            n_draws=n_draws,
            slope_p=slope_p,
            slope_p_authors=slope_p,
            p=p,
            p_authors=p,
            shape=tried[int(np.argmax(np.where(passes, np.abs(fits), -1)))],
            threshold=threshold,
            step_error=_step_error(weights, exchange.variances),
        )

    return course


def _two_sided(observed: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return np.minimum(1, 2 * np.minimum(p_value(observed, draws + _TIE), p_value(-observed, _TIE - draws)))


def _step_error(weights: np.ndarray, variances: np.ndarray) -> float:
    """The standard error of the difference between the two halves of the periods."""
    halves = np.array_split(np.flatnonzero(weights > 0), 2)
    return float(np.sqrt(sum(variances[half].sum() / weights[half].sum() ** 2 for half in halves)))
