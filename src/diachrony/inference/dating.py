"""When a change came, and what shape it has, from the documents' own dates. Whether there is one is settled before."""

import datetime
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from diachrony.corpus.selection.periods import label
from diachrony.inference.samples import Sample
from diachrony.inference.stretches import Stretches

Date = int | datetime.date | None
# A change is abrupt if one cut holds this much of it, and it has turned back if it gives up this much.
_ABRUPT, _TURNED = 0.75, 0.25
# The longest burst, as a share of the whole time: one that starts and ends abruptly, and any other.
_ABRUPT_BURST, _BURST = 0.2, 0.1
# A cut may choose its date, so it fits noise better than a line does. This much is held against each.
_FREEDOM_OF_A_CUT = 4
_MANY_DATES = 12


@dataclass(frozen=True)
class Calendar:
    """The `first` and `last` date that the documents have in each of some slots: single dates, or periods."""

    first: np.ndarray
    last: np.ndarray

    @classmethod
    def of(cls, dates: np.ndarray, slot: np.ndarray) -> Calendar:
        """Both are in order, and no slot is empty."""
        bounds = np.searchsorted(slot, np.arange(slot[-1] + 2))
        return cls(dates[bounds[:-1]], dates[bounds[1:] - 1])

    @property
    def times(self) -> np.ndarray:
        return (self.first.astype(np.int64) + self.last.astype(np.int64)) / 2


@dataclass(frozen=True)
class Span:
    """From one date to another, both included. Their unit is that of the dating."""

    first: np.datetime64
    last: np.datetime64

    def __str__(self) -> str:
        return label(as_cell(self.first), as_cell(self.last, is_end=True))

    def holds(self, dates: np.ndarray) -> np.ndarray:
        return (self.first <= dates) & (dates <= self.last)


def as_cell(date: np.datetime64, *, is_end: bool = False) -> int | datetime.date:
    """A date as tables hold it: a year, or a day. A month is its first day, or as an end its last."""
    if np.datetime_data(date.dtype)[0] == "Y":
        return int(date.astype(np.int64)) + 1970
    following = (date.astype(np.int64) + is_end).astype(date.dtype).astype("M8[D]")
    return following.item() - datetime.timedelta(int(is_end))


@dataclass(frozen=True)
class Turn:
    """`date` is the first at the new level, and the change came within `limits`, with 95% confidence.

    For a gradual change they hold all of it, and `date` is where half of it is done. A turn `is_vague` if they
    hold over half of all the time.
    """

    date: np.datetime64
    limits: Span
    is_abrupt: bool
    is_vague: bool = False

    @property
    def cells(self) -> tuple[Date, Date, Date]:
        return as_cell(self.date), as_cell(self.limits.first), as_cell(self.limits.last, is_end=True)


@dataclass(frozen=True)
class Change:
    """`spans` lie before and after the first of the `turns`, and after the second if the change turns back.

    `levels` has the measure in each of them, and `fitted` has it for each slot of the calendar. `extent` is
    the standard deviation of that over the documents, and `scatter` that of the documents around it. If one row
    alone makes most of the change, `single` has its dates. `onset` is the cut at which it first leaves its old level.
    """

    shape: str
    turns: list[Turn]
    spans: list[Span]
    levels: list[float]
    fitted: np.ndarray
    extent: float = 0.0
    scatter: float = 0.0
    single: Span | None = None
    onset: Turn | None = None

    @property
    def highest(self) -> Span:
        return self.spans[int(np.argmax(self.levels))]

    @property
    def size(self) -> float:
        return self.levels[1] - self.levels[0]


def describe(sample: Sample, calendar: Calendar, seeds: list[int], *, one_step: bool = False) -> Change | None:
    """`sample` has the calendar's slots as periods, and `seeds` are slots at which a test has seen a change begin.

    With `one_step`, it is one step or one steady line. There is no change if only one slot has weight.
    """
    sample = sample[sample.weights > 0]
    if len(np.unique(sample.period)) < 2:
        return None
    stretches = Stretches(sample, len(calendar.first))
    fit = _Fit(stretches, stretches.edges(seeds, 1) if one_step else stretches.edges(seeds), calendar)
    change = fit.there_and_back() or fit.steady() or fit.one_way()
    fitted = change.fitted[sample.period]
    extent = np.sqrt(np.average((fitted - sample.mean) ** 2, weights=sample.weights))
    scatter = np.sqrt(np.mean((sample.sums - fitted * sample.weights) ** 2)) / sample.weights.mean()
    parts = (fitted - sample.mean) * sample.residuals
    slot = sample.period[parts.argmax()]
    single = Span(calendar.first[slot], calendar.last[slot]) if parts.max() > parts.sum() / 2 else None
    return replace(change, extent=float(extent), scatter=float(scatter), single=single)


class _Fit:
    def __init__(self, stretches: Stretches, edges: list[int], calendar: Calendar) -> None:
        self._stretches, self._edges, self._calendar = stretches, edges, calendar
        self._levels = np.array([stretches.level(*ends) for ends in pairwise(edges)])
        self._fitted = np.repeat(self._levels, np.diff(edges))

    def _span(self, first: int, stop: int) -> Span:
        return Span(self._calendar.first[first], self._calendar.last[stop - 1])

    def _main_cut(self, start: int, end: int) -> tuple[int, bool]:
        """On the way from one stretch to another, the first stretch at the new level, and whether the way is abrupt.

        Rates are taken by their roots, so that the growth from none to a few counts too.
        """
        levels = self._levels[start : end + 1]
        levels = np.sqrt(levels.clip(min=0)) if self._stretches.sample.is_rate else levels
        done = (levels - levels[0]) / ((levels[-1] - levels[0]) or 1)
        if end == start + 1 or np.diff(done).max() >= _ABRUPT:
            return start + 1 + int(np.diff(done).argmax()), True
        return start + int(np.argmax(done >= 0.5)), False

    def _turn(self, start: int, end: int) -> Turn:
        main, is_abrupt = self._main_cut(start, end)
        first, last = (main, main) if is_abrupt else (start + 1, end)
        earliest = self._stretches.limits(*self._edges[first - 1 : first + 2])[0]
        latest = self._stretches.limits(*self._edges[last - 1 : last + 2])[1]
        times = self._calendar.times
        is_vague = bool(times[latest] - times[earliest] > (times[-1] - times[0]) / 2)
        return Turn(self._calendar.first[self._edges[main]], self._span(earliest - 1, latest + 1), is_abrupt, is_vague)

    def _through(self, places: list[int]) -> Change:
        """The change from one of these stretches to the next, not yet named. The spans meet at an abrupt turn."""
        bounds = [[self._edges[place], self._edges[place + 1]] for place in places]
        for (start, end), (earlier, later) in zip(pairwise(places), pairwise(bounds), strict=True):
            main, is_abrupt = self._main_cut(start, end)
            if is_abrupt:
                earlier[1] = later[0] = self._edges[main]
        turns, spans = [self._turn(*ends) for ends in pairwise(places)], [self._span(*each) for each in bounds]
        levels = [self._stretches.level(*each) for each in bounds]
        return Change("", turns, spans, levels, self._fitted, onset=self._turn(places[0], places[0] + 1))

    def there_and_back(self) -> Change | None:
        """The greatest peak or trough, if both its sides are a fair part of the whole range.

        One last date, after many others, is too little to say that a change has turned back.
        """
        best, places, sign = 0.0, [], 1
        is_stub = self._edges[-1] - self._edges[-2] == 1 and self._edges[-1] >= _MANY_DATES
        for way in (1, -1):
            levels = way * self._levels[: -1 if is_stub else None]
            for top in range(1, len(levels) - 1):
                before, after = int(levels[:top].argmin()), top + 1 + int(levels[top + 1 :].argmin())
                if (height := levels[top] - max(levels[before], levels[after])) > best:
                    best, places, sign = height, [before, top, after], way
        if best <= _TURNED * np.ptp(self._levels):
            return None
        change = self._through(places)
        if sign < 0:
            return replace(change, shape="fall and rise")
        is_abrupt, times = all(turn.is_abrupt for turn in change.turns), self._calendar.times
        up, down = change.turns
        length = (down.date - (up.date if up.is_abrupt else up.limits.first)).astype(np.int64)
        is_brief = length / (times[-1] - times[0] + 1) <= (_ABRUPT_BURST if is_abrupt else _BURST)
        comes_back = change.levels[2] - change.levels[0] <= change.size / 3
        is_high = not self._stretches.sample.is_rate or change.levels[1] >= 2 * change.levels[0]
        return replace(change, shape="burst" if is_brief and comes_back and is_high else "rise and fall")

    def one_way(self) -> Change:
        places = sorted([int(self._levels.argmin()), int(self._levels.argmax())])
        change = self._through(places if places[0] < places[1] else [0, 1])
        gradual = "rise" if change.size > 0 else "fall"
        return replace(change, shape="step" if change.turns[0].is_abrupt else gradual)

    def steady(self) -> Change | None:
        """A straight line through all dates, if it fits about as well as the stretches do."""
        sample, stretches, times = self._stretches.sample, self._stretches, self._calendar.times
        present = np.unique(sample.period)
        if len(present) < 3:
            return None
        centred = times - np.average(times[sample.period], weights=sample.weights)
        slope = centred[sample.period] @ sample.sums / (centred[sample.period] ** 2 @ sample.weights)
        line = sample.mean + slope * centred
        by_line, by_stretches = (
            (each[sample.period] - sample.mean) ** 2 @ sample.weights for each in (line, self._fitted)
        )
        noise = stretches.noise(*self._edges) * (sample.mean if sample.is_rate else 1)
        if by_line < by_stretches - _FREEDOM_OF_A_CUT * noise * (len(self._edges) - 2.5):
            return None
        third = (times[present[-1]] - times[present[0]]) / 3
        early = int(np.searchsorted(times, times[present[0]] + third, "right"))
        late = int(np.searchsorted(times, times[present[-1]] - third))
        ends, middle = [(0, early), (late, len(times))], int(np.searchsorted(times, (times[0] + times[-1]) / 2))
        turn = Turn(self._calendar.first[middle], self._span(0, len(times)), False)
        spans, levels = [self._span(*each) for each in ends], [stretches.level(*each) for each in ends]
        return Change("rise" if slope > 0 else "fall", [turn], spans, levels, line)
