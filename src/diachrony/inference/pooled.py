"""Measures of a period's pooled documents, such as its entropy, as rows that a course can be tested on.

Each period's units are dealt to a few groups, and the measure is taken again without each group. That gives each group
a pseudo-value (the jackknife for groups of unequal size, of Busing, Meijer and van der Leeden 1999).
"""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from diachrony.analysis import generator
from diachrony.corpus.executor import run_threads
from diachrony.inference.chance import LEVEL
from diachrony.inference.courses import Columns, Curve, Timeline
from diachrony.inference.samples import Sample, rows_of
from diachrony.stats.information import sum_rows

Measure = Callable[[np.ndarray], np.ndarray]
_GROUPS, _SHUFFLES = 32, 39


class Pooled:
    """`measure` takes each document's period and gives an array of (periods, curves). A document that is left out has
    the period after the last.

    The jackknife removes the bias of a measure over a few common kinds. One over words or topics keeps much of
    it, and needs `shuffled`: then each period is set against as many documents drawn from all, which must be alike in
    length. Where a mix is held fixed, they are drawn from the same groups, so that the mix counts as floor.
    """

    def __init__(self, timeline: Timeline, measure: Measure, weights: np.ndarray, *, shuffled: bool) -> None:
        self._timeline, self._measure, self._weights, self._shuffled = timeline, measure, weights, shuffled
        self.values = measure(timeline.period)
        self._samples: dict[tuple[bytes, bytes], Sample] = {}
        self._jackknifed: dict[bytes, Sample] = {}
        self._lock = threading.Lock()
        self._sample(timeline.chance.units, timeline.chance.strata, 0)

    def curve(self, name: str, column: int = 0, values: np.ndarray | None = None) -> Curve:
        """One of the curves. `values` are shown in its place, where the measure was taken on a part of the text."""
        shown = self.values[:, column] if values is None else values
        return Curve(name, np.where(self._timeline.usable, shown, np.nan), partial(self._sample, column=column))

    def interval(self, name: str, column: int = 0, origin: float = 0.0) -> Columns:
        """A curve less its bias, with a 95% interval. If `shuffled`, it needs as `origin` the value of all the text."""
        timeline, n = self._timeline, len(self.values)
        sample = self._sample(timeline.chance.largest_units(timeline.periods.years[timeline.period]), None, column)
        n_groups, totals = np.bincount(sample.period, minlength=n), np.bincount(sample.period, sample.weights, n)
        with np.errstate(invalid="ignore", divide="ignore"):
            means, shares = np.bincount(sample.period, sample.sums, n) / totals, sample.weights / totals[sample.period]
            squares = (sample.sums / sample.weights - means[sample.period]) ** 2 * shares**2 / (1 - shares)
            # A few large groups leave fewer degrees of freedom than their number.
            freedom = np.minimum(n_groups - 1, np.maximum(1 / np.bincount(sample.period, shares**2, n) - 1, 2))
        margins = special.stdtrit(freedom, 1 - LEVEL / 2) * np.sqrt(np.bincount(sample.period, squares, n))
        middle = np.where(timeline.usable, origin + means, np.nan)
        return {f"{name}_corrected": middle, f"{name}_ci_low": middle - margins, f"{name}_ci_high": middle + margins}

    def _sample(self, units: np.ndarray, strata: np.ndarray | None, column: int) -> Sample:
        key = units.tobytes(), b"" if strata is None else strata.tobytes()
        with self._lock:
            if key[0] not in self._jackknifed:
                self._jackknifed[key[0]] = self._pseudo_values(units)
            if key not in self._samples:
                sample, is_shuffled = self._jackknifed[key[0]], len(units) and (self._shuffled or strata is not None)
                self._samples[key] = self._against_shuffles(sample, units, strata) if is_shuffled else sample
        every = self._samples[key]
        known = np.isfinite(every.sums[:, column]) & self._timeline.usable[every.period]
        return Sample(every.period[known], every.owners[known], every.sums[known, column], every.weights[known])

    def _pseudo_values(self, units: np.ndarray) -> Sample:
        """A sample whose sums are (rows, curves)."""
        timeline, n = self._timeline, len(self.values)
        if not len(units):
            return Sample(units, units, self.values[:0], np.zeros(0))
        group, is_shared = _groups(timeline, units, generator(timeline.chance.seed, 22))
        first, row = rows_of(timeline.period, group)
        period, own_group = timeline.period[first], group[first]
        weights = np.bincount(row, self._weights)
        labels = [np.where(group == each, n, timeline.period) for each in range(int(group.max()) + 1)]
        without = np.array(list(run_threads(self._measure, labels)))[own_group, period]
        totals = np.bincount(period, weights, n)[period]
        sums = totals[:, None] * self.values[period] - (totals - weights)[:, None] * without
        sums[weights >= totals] = np.nan
        return Sample(period, own_group if is_shared else np.arange(len(period)), sums, weights)

    def _against_shuffles(self, sample: Sample, units: np.ndarray, strata: np.ndarray | None) -> Sample:
        """The same pseudo-values, moved so that each period's mean is its excess over shuffled documents.

        They are also drawn apart, by the error that the mean of the shuffles has itself.
        """
        random, (first, row) = generator(self._timeline.chance.seed, 24), rows_of(self._timeline.period, units, strata)
        period, group = self._timeline.period[first], np.zeros(len(first)) if strata is None else strata[first]
        places = np.argsort(np.argsort(group, kind="stable"))[row]
        labels = [period[np.lexsort((random.random(len(first)), group))][places] for _ in range(_SHUFFLES)]
        drawn = np.ma.masked_invalid(list(run_threads(self._measure, labels)))
        excess = self.values - drawn.mean(axis=0).filled(np.nan)
        own_variance = drawn.var(axis=0).filled(0) / _SHUFFLES

        def by_period(values: np.ndarray) -> np.ndarray:
            return sum_rows(sample.period, np.nan_to_num(values), len(excess))[sample.period]

        weights = sample.weights[:, None]
        with np.errstate(invalid="ignore", divide="ignore"):
            totals = by_period(np.isfinite(sample.sums) * weights)
            residuals = sample.sums - weights * by_period(sample.sums) / totals
            variance = (by_period(residuals**2) / totals**2).clip(min=1e-24)
        residuals *= np.sqrt(1 + own_variance[sample.period] / variance)
        return replace(sample, sums=weights * excess[sample.period] + residuals)


def _groups(timeline: Timeline, units: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, bool]:
    """Each document's group, and whether a unit has several periods. Then its group is the same in all of them."""
    rows = rows_of(timeline.period, units)[0]
    period, owners = timeline.period[rows], units[rows]
    distinct, first = np.unique(owners, return_index=True)
    order = np.lexsort((random.random(len(distinct)), period[first]))
    group = np.empty(len(distinct), np.int64)
    group[order] = np.arange(len(distinct)) % _GROUPS
    return group[np.searchsorted(distinct, units)], len(distinct) < len(owners)


def matched_lengths(sizes: np.ndarray, period: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """How much of each document to take, so that the `usable` periods all have the same spread of lengths.

    The shortest tenth of each period is cut to the shortest such tenth of any, and so on upwards.
    """
    members = [np.flatnonzero(period == each) for each in np.flatnonzero(usable)]
    if not members:
        return sizes.astype(np.int64)
    grid = np.linspace(0, 1, 101)
    shortest = np.min([np.quantile(sizes[own], grid) for own in members], axis=0)
    lengths = np.minimum(sizes, np.median(shortest))
    for own in members:
        places = (np.arange(len(own)) + 0.5) / len(own)
        lengths[own[np.argsort(sizes[own], kind="stable")]] = np.interp(places, grid, shortest)
    return np.clip(np.round(lengths), 1, sizes).astype(np.int64)


def follows_date(sizes: np.ndarray) -> bool:
    """Whether a few stretches of time account for most of the variation in the documents' lengths, in order of date."""
    lengths = np.log(sizes)
    stretches = np.array_split(lengths, int(np.clip(len(sizes) // 5, 1, 8)))
    return bool(np.var([each.mean() for each in stretches]) > lengths.var() / 2 > 1e-12)


def due_to_length(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """What a document's length alone would predict of its value: a parabola in the logarithm of the length."""
    lengths = np.log(sizes) - np.log(sizes).mean()
    powers = np.vander(lengths, 3)
    return powers @ np.linalg.lstsq(powers, values)[0]
