"""The dates of a divergence curve, and the windows on either side of each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.selection import periods
from diachrony.corpus.selection.periods import Unit, Width
from diachrony.errors import DiachronyError, TooLittleData

_STEPS = {
    "50y": "10y",
    "10y": "2y",
    "5y": "1y",
    "2y": "1y",
    "1y": "3m",
    "6m": "1m",
    "3m": "1m",
    "28d": "7d",
    "7d": "1d",
}


@dataclass(frozen=True)
class Windows:
    """`edges` is (dates, 3): the first day of the past, of the future, and after the future."""

    edges: np.ndarray
    unit: Unit
    window: Width
    step: Width

    @property
    def dates(self) -> pl.Series:
        return periods.shown(self.edges[:, 1], self.unit).alias("date")

    def nearest(self, date: Any) -> int:
        return int(np.abs(self.edges[:, 1] - periods.moment(date, "The date").astype("M8[D]")).argmin())


def choose_window(corpus: Corpus) -> Width:
    """Ten years, or where the corpus spans under 24, the longest round width that fits into it three times."""
    days = float((corpus.days[-1] - corpus.days[0]).astype(np.int64)) + Width(1, corpus.precision).days
    widths = [Width.parse(text) for text in ["10y", "5y", "2y", "1y", "6m", "3m", "1m", "7d", "1d"]]
    widths = [width for width in widths if periods.finer(width.unit, corpus.precision) == corpus.precision]
    return next((width for width in widths if width.days * (2.39 if width.n == 10 else 3) <= days), widths[-1])


def _default_step(window: Width, precision: Unit) -> Width:
    step = Width.parse(_STEPS[str(window)]) if str(window) in _STEPS else Width(max(1, window.n // 5), window.unit)
    return step if periods.finer(step.unit, precision) == precision else Width(1, window.unit)


def _windows(corpus: Corpus, window: Width, step: Width, unit: Unit) -> Windows:
    first, last = periods.in_units(corpus.days[[0, -1]], unit)
    reach = window.steps(unit)
    dates = np.arange(first + reach, last - reach + 2, step.steps(unit))
    if not len(dates):
        raise TooLittleData(
            f"The documents are dated {corpus.span}, which is too short for a past and a future of {window.words} "
            "each. Give a shorter --window."
        )
    if len(dates) > periods.MOST_PERIODS:
        raise DiachronyError(f"--step {step} gives {len(dates):,} dates, and the limit is {periods.MOST_PERIODS:,}.")
    return Windows(periods.as_days(dates[:, None] + [-reach, 0, reach], unit), unit, window, step)


def lay_out(corpus: Corpus, window: Any, step: Any) -> tuple[Corpus, Windows, list[str]]:
    """The windows, the documents dated finely enough for them, and notes of what was chosen or left out."""
    width = choose_window(corpus) if window is None else Width.parse(window, "--window")
    stride = _default_step(width, corpus.precision) if step is None else Width.parse(step, "--step")
    unit = periods.finer(width.unit, stride.unit)
    corpus, notes = corpus.dated(unit)
    if window is None and str(width) != "10y":
        notes.append(f"The corpus is too short for windows of 10 years, so they are {width.words} long (--window).")
    return corpus, _windows(corpus, width, stride, unit), notes
