"""The dates of a divergence curve, and the windows on either side of each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.selection import periods
from diachrony.corpus.selection.periods import Unit, When, Width
from diachrony.errors import DiachronyError, TooLittleData
from diachrony.inference.comparisons import can_pass

_LEAST_DOCUMENTS = 5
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
    """`edges` is (dates, 3): the first day of the past, of the future, and after the future.

    Where a corpus is only split in two, `window` is the longer side.
    """

    edges: np.ndarray
    unit: Unit
    window: Width
    step: Width

    @property
    def dates(self) -> pl.Series:
        return periods.shown(self.edges[:, 1], self.unit).alias("date")

    @property
    def dates_a_window(self) -> int:
        return -(-self.window.steps(self.unit) // self.step.steps(self.unit))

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


def even_split(corpus: Corpus, unit: Unit) -> np.ndarray:
    """The edges of a past and a future that share the documents as evenly as their dates allow."""
    times = periods.in_units(corpus.days, unit)
    distinct, n_before = np.unique(times, return_index=True)
    return periods.as_days(
        np.array([times[0], distinct[np.abs(n_before - len(times) / 2).argmin()], times[-1] + 1]), unit
    )


def _windows(corpus: Corpus, window: Width, step: When) -> Windows:
    """There may be no dates."""
    stride = _default_step(window, corpus.precision) if step is None else Width.parse(step, "--step")
    unit = periods.finer(window.unit, stride.unit)
    first, last = periods.in_units(corpus.dated(unit)[0].days[[0, -1]], unit)
    reach = window.steps(unit)
    dates = np.arange(first + reach, last - reach + 2, stride.steps(unit))
    if len(dates) > periods.MOST_PERIODS:
        raise DiachronyError(f"--step {stride} gives {len(dates):,} dates, and the limit is {periods.MOST_PERIODS:,}.")
    return Windows(periods.as_days(dates[:, None] + [-reach, 0, reach], unit), unit, window, stride)


def _can_be_tested(corpus: Corpus, windows: Windows) -> bool:
    """Whether a change could pass at half of the dates that have a document near them."""
    sizes = np.diff(np.searchsorted(corpus.days, windows.edges), axis=1)
    sizes = sizes[sizes.any(axis=1)].tolist()
    n_able = sum(min(sides) >= _LEAST_DOCUMENTS and can_pass(sum(sides), len(sizes)) for sides in sizes)
    return 2 * n_able >= len(sizes) > 0


def _widened(corpus: Corpus, step: When) -> tuple[Windows, list[str]]:
    """The usual windows, or longer ones where the documents are sparse, or else one split in the middle."""
    usual = choose_window(corpus)
    longer = [width for width in periods.round_widths(corpus.precision) if width.days > usual.days]
    if step is not None and Width.parse(step, "--step").unit == "D":
        longer = [width for width in longer if width.unit == "D"]
    for width in [usual, *longer]:
        if _can_be_tested(corpus, windows := _windows(corpus, width, step)):
            if str(width) == "10y":
                return windows, []
            cause = "short" if width == usual else "sparse"
            return windows, [
                f"The corpus is too {cause} for the usual windows, so they are {width.words} long (--window)."
            ]
    unit = usual.unit
    edges = even_split(corpus.dated(unit)[0], unit)
    if edges[0] == edges[1]:
        return _windows(corpus, usual, step), []
    width = Width(int(np.diff(periods.in_units(edges, unit)).max()), unit)
    note = "The corpus is too sparse for windows that slide, so it is split once, in the middle of its documents."
    return Windows(edges[None], unit, width, width), [note]


def lay_out(corpus: Corpus, window: When, step: When) -> tuple[Corpus, Windows, list[str]]:
    """The windows, the documents dated finely enough for them, and notes of what was chosen or left out."""
    if window is None:
        windows, chosen = _widened(corpus, step)
    else:
        windows, chosen = _windows(corpus, Width.parse(window, "--window"), step), []
    corpus, notes = corpus.dated(windows.unit)
    if not len(windows.edges):
        raise TooLittleData(
            f"The documents are dated {corpus.span}, which is too short for a past and a future of "
            f"{windows.window.words} each. Give a shorter --window."
        )
    return corpus, windows, [*notes, *chosen]
