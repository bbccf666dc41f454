"""The past and the future of each date, compared as the date slides along the corpus."""

from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.divergence.contrast import Contrast, Contrasting, Side
from diachrony.analyses.divergence.features import Listed
from diachrony.analyses.divergence.windows import Windows
from diachrony.analysis import generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.selection import periods
from diachrony.errors import DiachronyError
from diachrony.inference.chance import Chance
from diachrony.inference.comparisons import Comparison
from diachrony.inference.matching import balanced
from diachrony.stats import kld

DIRECTIONS = ("future", "past")


class Sliding:
    """The windows of one corpus, and the questions that can be asked of them."""

    def __init__(self, corpus: Corpus, windows: Windows, chance: Chance, settings: Contrasting) -> None:
        counts = settings.count(corpus)
        self.contrast = Contrast(counts, chance, settings, DIRECTIONS)
        self.windows, self.settings = windows, settings
        self._bounds = np.searchsorted(corpus.days, windows.edges)
        self._cuts = np.unique(self._bounds)
        before = np.append(0, np.cumsum(self.contrast.usable))
        self.n_documents = np.diff(before[self._bounds], axis=1)
        self.measurable = np.flatnonzero(self.n_documents.min(axis=1) >= settings.min_documents)
        # Neighbouring dates share most of their documents, so sums are kept for the stretches between cuts.
        self._stretch = lru_cache(maxsize=48)(self._sum_stretch)

    def _sum_stretch(self, number: int) -> np.ndarray:
        return self.contrast.side(np.arange(*self._cuts[number : number + 2])).moments

    def _ends(self, point: int, direction: str) -> np.ndarray:
        return self._bounds[point, 1:] if direction == "future" else self._bounds[point, :2]

    def rows(self, point: int, direction: str) -> np.ndarray:
        low, high = self._ends(point, direction)
        return low + np.flatnonzero(self.contrast.usable[low:high])

    def sides(self, point: int) -> tuple[Side, Side]:
        """The past and the future of a date."""
        return self._side(point, "past"), self._side(point, "future")

    def _side(self, point: int, direction: str) -> Side:
        rows, stretches = self.rows(point, direction), range(*np.searchsorted(self._cuts, self._ends(point, direction)))
        if len(stretches) > 20:
            return self.contrast.side(rows)
        sums = np.zeros((3, len(self.contrast.background)), order="F")
        for number in stretches:
            sums += self._stretch(number)
        return Side(rows, sums)

    def measure(self, point: int) -> tuple[dict[str, float], pl.DataFrame]:
        return self.contrast.measure(*self.sides(point))

    def test(self, point: int, n_draws: int) -> Comparison:
        random = generator(self.settings.seed, self.windows.edges[point, 1].astype(np.int64))
        return self.contrast.test(self.rows(point, "past"), self.rows(point, "future"), random, n_draws)

    def listed(self, features: pl.DataFrame) -> Listed:
        sides = {point: (self.rows(point, "past"), self.rows(point, "future")) for point in features["point"].unique()}
        return Listed(self.contrast, features, sides)

    def dated(self, features: pl.DataFrame) -> pl.DataFrame:
        """A table from `Listed`, with each row's `date` in place of its point."""
        return features.select(self.windows.dates.gather(features["point"]), pl.exclude("place", "point"))

    def spans(self, point: int) -> list[str]:
        """The past and the future of a date, in words."""
        return periods.labels(periods.Periods(self.windows.edges[point], self.windows.unit, "", "").frame).to_list()

    def contributions(self, names: list[str]) -> pl.DataFrame:
        """Each feature's part of each direction's divergence at every date."""
        counts = self.contrast.counts
        places = np.array([counts.place(name) for name in names], np.int64)
        values = np.full((2, len(self._bounds), len(places)), np.nan)
        columns = np.column_stack([counts.matrix[:, places].toarray(), counts.sizes])
        if self.contrast.chance.held:
            windows = np.array([self._balanced(columns, point) for point in self.measurable.tolist()])
        else:
            summed = np.vstack([np.zeros(len(places) + 1), np.cumsum(columns, axis=0)])
            windows = np.diff(summed[self._bounds[self.measurable]], axis=1)
        shares = kld.smoothed(
            windows[..., :-1], windows[..., -1:], self.contrast.background[places], self.settings.smoothing
        )
        values[:, self.measurable] = kld.contributions(shares[:, 1], shares[:, 0])
        grid = pl.DataFrame(self.windows.dates).join(
            pl.DataFrame({"feature": counts.names[places]}), how="cross", maintain_order="left_right"
        )
        return grid.with_columns(future=values[0].ravel(), past=values[1].ravel()).fill_nan(None)

    def _balanced(self, columns: np.ndarray, point: int) -> np.ndarray:
        """(2, columns): the sums over the past and the future, at one mix. The last column has the sizes."""
        rows = np.arange(*self._bounds[point, ::2])
        later = rows >= self._bounds[point, 1]
        factors = balanced(self.contrast.chance[rows].strata, columns[rows, -1], later)
        return np.where(factors.any(), np.array([factors * ~later, factors * later]) @ columns[rows], np.nan)

    def span(self, features: pl.DataFrame, start: Any, end: Any) -> pl.DataFrame:
        """The features listed at any date from `start` to `end`, by the standard deviation of their contribution."""
        days = self.windows.edges[:, 1]
        inside = (days >= periods.moment(start, "--span")) & (days < periods.day_after(end, "--span"))
        dates = self.windows.dates.gather(self.measurable[inside[self.measurable]]).implode()
        if len(dates[0]) < 2:
            raise DiachronyError(f"The span {start}..{end} holds fewer than two of the curve's dates. Widen it.")
        listed = features.filter(pl.col("date").is_in(dates))
        examples = listed.select(pl.col("direction", "feature", "^example$"), highest_at="date")
        listed = listed.select(pl.col("direction", "feature", "query", "^name$")).unique(["direction", "feature"])
        names = listed["feature"].unique().sort().to_list()
        batches = [self.contributions(names[first : first + 200]) for first in range(0, max(len(names), 1), 200)]
        values = pl.concat(batches).filter(pl.col("date").is_in(dates))
        values = values.unpivot(DIRECTIONS, index=["date", "feature"], variable_name="direction")
        ranked = values.group_by("direction", "feature").agg(
            deviation=pl.col("value").std(),
            highest=pl.col("value").max(),
            highest_at=pl.col("date").get(pl.col("value").arg_max()),
        )
        ranked = ranked.join(listed, on=["direction", "feature"])
        ranked = ranked.join(examples, on=["direction", "feature", "highest_at"], how="left")
        return ranked.sort("direction", "deviation", "feature", descending=[False, True, False])
