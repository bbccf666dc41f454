"""Cut a measure into stretches of time at different levels, and say how surely each cut is placed.

A cut is the number of the first date after it. Rates are fitted by the Poisson likelihood, under which one use after
centuries of none weighs much, and other values by least squares. The noise is measured, and not assumed.
"""

from itertools import pairwise

import numpy as np
from scipy import special

from diachrony.inference.samples import Sample

_MOST_CUTS, _LEAST_ROWS, _LEAST_DATES = 7, 3, 8
# A further cut needs this many standard errors. It also needs this share of the fit, or this share of the range.
_SURE, _OF_FIT, _OF_RANGE = 3.5, 0.05, 0.2
# Dates that fit this much worse than the best lie outside its 95% interval (Hansen 2000).
_WORSE_FIT = 7.35
_MEDIAN_SQUARE = 0.455


class Stretches:
    """`sample` has a period for each of `n` dates."""

    def __init__(self, sample: Sample, n: int) -> None:
        self.sample, self.n = sample, n
        self._sums, self._weights, self._rows = (
            np.append(0, np.cumsum(np.bincount(sample.period, each, n))) for each in (sample.sums, sample.weights, None)
        )
        self._least = _LEAST_ROWS if np.minimum(self._rows, self._rows[-1] - self._rows).max() >= _LEAST_ROWS else 1
        self._between_dates = self._noise_between_dates()

    def level(self, first: int, stop: int) -> float:
        return float((self._sums[stop] - self._sums[first]) / self._weight(first, stop))

    def _weight(self, first: np.ndarray | int, stop: np.ndarray | int) -> np.ndarray:
        return np.maximum(self._weights[stop] - self._weights[first], 1e-300)

    def _fit(self, first: np.ndarray | int, stop: np.ndarray | int) -> np.ndarray:
        """Twice the log-likelihood of one level for a stretch, but for a constant."""
        sums, weights = self._sums[stop] - self._sums[first], self._weight(first, stop)
        if self.sample.is_rate:
            return 2 * special.xlogy(sums.clip(min=0), sums.clip(min=0) / weights)
        return sums**2 / weights

    def _gains(self, first: int, stop: int) -> np.ndarray:
        """How much better a stretch is fitted when it is cut at each of its dates."""
        cuts = np.arange(first, stop)
        enough = np.minimum(self._rows[cuts] - self._rows[first], self._rows[stop] - self._rows[cuts]) >= self._least
        return np.where(enough, self._fit(first, cuts) + self._fit(cuts, stop) - self._fit(first, stop), -np.inf)

    def _variance(self, level: np.ndarray | float) -> np.ndarray | float:
        """How the variance of a row of weight 1 goes with its level."""
        return level if self.sample.is_rate else 1.0

    def _noise_between_dates(self) -> float:
        """Whole years differ too, as when a conference meets in every second one. The median passes over a step."""
        sums, weights = np.diff(self._sums), np.diff(self._weights)
        sums, weights = sums[weights > 0], weights[weights > 0]
        variances = self._variance((sums[1:] + sums[:-1]) / (weights[1:] + weights[:-1]))
        variances = variances * (1 / weights[1:] + 1 / weights[:-1])
        squares = np.diff(sums / weights)[variances > 0] ** 2 / variances[variances > 0]
        return float(np.median(squares)) / _MEDIAN_SQUARE if len(squares) >= _LEAST_DATES else 0.0

    def _scatter(self, first: int, stop: int) -> tuple[float, float]:
        """The variance of a stretch's sum, from its rows or its owners, and what `_variance` alone would make it."""
        rows, level = self.sample[slice(int(self._rows[first]), int(self._rows[stop]))], self.level(first, stop)
        residuals = rows.sums - level * rows.weights
        squares = max(np.sum(residuals**2), np.sum(np.bincount(rows.owners, residuals) ** 2))
        correction = len(residuals) / max(len(residuals) - 1, 1)
        return float(squares * correction), float(self._variance(level) * self._weight(first, stop))

    def noise(self, *edges: int) -> float:
        """The dispersion in the stretches between some edges: a gain over it is a chi-squared statistic."""
        found, expected = np.sum([self._scatter(*ends) for ends in pairwise(edges)], axis=0)
        least = 1.0 if self.sample.kind == "counts" else 1e-12 * abs(float(self._fit(0, self.n)))
        return max(found / expected if expected > 0 else 0, self._between_dates, least, 1e-300)

    def _score(self, first: int, cut: int, stop: int) -> float:
        """The difference across a cut, in standard errors."""
        usual, variance = self.noise(first, cut, stop) * self._variance(self.level(first, stop)), 0.0
        for side in ((first, cut), (cut, stop)):
            weight = float(self._weight(*side))
            variance += max(self._scatter(*side)[0] / weight, usual) / weight
        return abs(self.level(first, cut) - self.level(cut, stop)) / max(np.sqrt(variance), 1e-300)

    def _placed(self, edges: list[int]) -> list[int]:
        """Each cut at its best date between its neighbours. One that has no room there goes."""
        edges = list(edges)
        for _ in range(3):
            for place in reversed(range(1, len(edges) - 1)):
                gains = self._gains(edges[place - 1], edges[place + 1])
                if np.isfinite(gains.max(initial=-np.inf)):
                    edges[place] = edges[place - 1] + int(gains.argmax())
                else:
                    del edges[place]
        return edges

    def edges(self, seeds: list[int], most: int = _MOST_CUTS) -> list[int]:
        """0, the cuts, and `n`. There is a cut for each of the `seeds`, or one, and more where they are plain."""
        edges = self._placed(sorted({0, *seeds, self.n}))
        least = max(len(edges) - 2, 1)
        while len(edges) - 2 < most:
            gains = np.concatenate([self._gains(*ends) for ends in pairwise(edges)])
            if not np.isfinite(gains.max()):
                break
            edges = self._placed(sorted([*edges, int(gains.argmax())]))
        while len(edges) - 2 > least and (weakest := self._weakest(edges)):
            edges = self._placed(edges[:weakest] + edges[weakest + 1 :])
        return edges

    def _weakest(self, edges: list[int]) -> int:
        """The place of the cut that fits least among those that are unsure or slight, or 0 if there is none."""
        levels = np.array([self.level(*ends) for ends in pairwise(edges)])
        triples = list(zip(edges, edges[1:], edges[2:], strict=False))
        gains = np.array([self._gains(first, stop)[cut - first] for first, cut, stop in triples])
        total = sum(self._fit(*ends) for ends in pairwise(edges)) - self._fit(0, self.n)
        is_slight = (gains < _OF_FIT * total) & (np.abs(np.diff(levels)) < _OF_RANGE * np.ptp(levels))
        scores = np.where(is_slight, 0, [self._score(*each) for each in triples])
        return int(np.lexsort((gains, scores))[0]) + 1 if scores.min() < _SURE else 0

    def limits(self, first: int, cut: int, stop: int) -> tuple[int, int]:
        """The earliest and the latest cut that fit nearly as well, by the noise of the noisier side."""
        gains = self._gains(first, stop)
        noise = max(self.noise(first, cut), self.noise(cut, stop))
        near = first + np.flatnonzero(gains >= gains[cut - first] - _WORSE_FIT * noise)
        return int(near[0]), int(near[-1])
