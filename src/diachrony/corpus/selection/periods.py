"""One notion of period for every analysis: whole years, months or days between edges."""

import calendar
import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import polars as pl

from diachrony.errors import DiachronyError, TooLittleData
from diachrony.sources.dates.parsing import last_day, parse_date
from diachrony.wording import plural

DAY = np.timedelta64(1, "D")
Unit = Literal["Y", "M", "D"]
# A length of time, a date or a list of edges, as the user gave it.
When = int | str | Sequence[int | str] | None
UNITS: dict[str, Unit] = {"year": "Y", "month": "M", "day": "D"}
MOST_PERIODS = 20_000
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ROUND = ["1d", "7d", "1m", "3m", "6m", "1y", "5y", "10y", "20y", "25y", "50y", "100y", "200y", "500y"]
_WIDTH = re.compile(r"(\d{1,7})(?:\.0)?\s*(y|years?|m|months?|w|weeks?|d|days?)?")
# Multiples of a width count from here, so that decades start at 1790, quarters in January and weeks on a Monday.
_ORIGIN = {"Y": -1970, "M": -1970 * 12, "D": 4}


def finer(first: Unit, second: Unit) -> Unit:
    return max(first, second, key="YMD".index)


@dataclass(frozen=True)
class Width:
    n: int
    unit: Unit

    @classmethod
    def parse(cls, value: Any, option: str = "--period") -> Width:
        match = _WIDTH.fullmatch(str(value).strip().lower())
        if not match or not int(match[1]):
            raise DiachronyError(f"{option} {value!r} is not a length of time. Write 10 or 10y, 3m or 7d.")
        letter = (match[2] or "y")[0]
        return cls(int(match[1]) * (7 if letter == "w" else 1), UNITS[{"y": "year", "m": "month"}.get(letter, "day")])

    def __str__(self) -> str:
        return f"{self.n}{self.unit.lower()}"

    @property
    def words(self) -> str:
        name = next(name for name, unit in UNITS.items() if unit == self.unit)
        return plural(self.n, name)

    @property
    def days(self) -> float:
        return self.n * {"Y": 365.25, "M": 365.25 / 12, "D": 1}[self.unit]

    def steps(self, unit: Unit) -> int:
        """This width as a whole number of `unit`s."""
        if self.unit == unit:
            return self.n
        if (self.unit, unit) == ("Y", "M"):
            return 12 * self.n
        raise DiachronyError(f"{self.words} is no whole number of days. Give --window and --step both in days.")


def moment(value: Any, option: str) -> np.datetime64:
    """A year, month or day as users write it, in the unit that it names."""
    try:
        date = parse_date(value)
    except DiachronyError as error:
        raise DiachronyError(f"{option}: {error}") from None
    return np.datetime64(date.day).astype(f"M8[{UNITS[date.precision]}]")


def day_after(value: Any, option: str) -> np.datetime64:
    """The day after the last of a year, month, day, decade or range."""
    moment(value, option)
    return np.datetime64(last_day(value)) + DAY


def in_units(days: np.ndarray, unit: Unit) -> np.ndarray:
    """Days as whole years, months or days since 1970."""
    return days.astype(f"M8[{unit}]").astype(np.int64)


def as_days(counts: np.ndarray, unit: Unit) -> np.ndarray:
    return counts.astype(f"M8[{unit}]").astype("M8[D]")


def shown(days: np.ndarray, unit: Unit) -> pl.Series:
    """Days as tables show them: years where the unit is the year, else dates."""
    return pl.Series(in_units(days, "Y") + 1970) if unit == "Y" else pl.Series(days.astype("M8[D]"))


def label(start: int | datetime.date, end: int | datetime.date) -> str:
    """As in 1790–1799, Mar–May 2021 or 28 Feb–6 Mar 2021."""
    if isinstance(start, int) or isinstance(end, int):
        return str(start) if start == end else f"{start}–{end}"
    are_months = start.day == 1 and end.day == calendar.monthrange(end.year, end.month)[1]
    first, last = ([str(each.day), _MONTHS[each.month - 1], str(each.year)][are_months:] for each in (start, end))
    while first and first[-1] == last[len(first) - 1]:
        first.pop()
    return "–".join(" ".join(parts) for parts in (first, last) if parts)


def labels(table: pl.DataFrame, start: str = "start", end: str = "end") -> pl.Series:
    """Each row's period in words."""
    return pl.Series([label(*ends) for ends in zip(table[start], table[end], strict=True)], dtype=pl.String)


@dataclass(frozen=True)
class Periods:
    """Period i runs from `edges[i]` up to, but not including, `edges[i + 1]`."""

    edges: np.ndarray
    unit: Unit
    setting: str
    words: str

    def __len__(self) -> int:
        return len(self.edges) - 1

    def of(self, days: np.ndarray) -> np.ndarray:
        """The period of each day, or -1 outside all."""
        found = np.searchsorted(self.edges, days, "right") - 1
        return np.where(found < len(self), found, -1)

    @property
    def frame(self) -> pl.DataFrame:
        """`start` and `end`: each period's first and last year or date."""
        return pl.DataFrame({"start": shown(self.edges[:-1], self.unit), "end": shown(self.edges[1:] - DAY, self.unit)})

    def span(self, chosen: np.ndarray) -> str:
        """From the first of some periods to the last, in words."""
        return label(*shown(np.array([self.edges[chosen[0]], self.edges[chosen[-1] + 1] - DAY]), self.unit))

    @property
    def years(self) -> np.ndarray:
        """The middle of each period, as a year with a fraction."""
        days = self.edges.astype(np.int64)
        return 1970 + (days[:-1] + days[1:]) / 2 / 365.2425


def regular(width: Width, first: np.datetime64, last: np.datetime64) -> Periods:
    """Periods of one width, on round boundaries, that cover the days from `first` to `last`."""
    low, high = (in_units(np.array([first, last]), width.unit) - _ORIGIN[width.unit]) // width.n
    if high - low >= MOST_PERIODS:
        raise DiachronyError(
            f"--period {width} gives {high - low + 1:,} periods, and the limit is {MOST_PERIODS:,}. "
            "Choose a longer one, or narrow the time with --from and --to."
        )
    edges = as_days(np.arange(low, high + 2) * width.n + _ORIGIN[width.unit], width.unit)
    edges = np.clip(edges, np.datetime64("0001-01-01"), np.datetime64("10000-01-01"))
    return Periods(edges, width.unit, str(width), f"periods of {width.words}")


def fitted(width: Width, first: np.datetime64, last: np.datetime64, precision: Unit) -> Periods:
    """As `regular`, but from `first` to `last` alone. A stub of under half the width joins its neighbour."""
    division = regular(width, first, last)
    ends, edges = np.array([first, last]), division.edges.copy()
    edges[[0, -1]] = as_days(in_units(ends, width.unit) + np.array([0, 1]), width.unit)
    covered = edges.copy()
    covered[[0, -1]] = as_days(in_units(ends, precision) + np.array([0, 1]), precision)
    is_stub = np.diff(covered).astype(np.int64) < width.days / 2 - 2
    if is_stub[-1] and len(edges) > 3:
        edges = np.delete(edges, -2)
    if is_stub[0] and len(edges) > 3:
        edges = np.delete(edges, 1)
    words = division.words if len(edges) == len(division.edges) else f"{division.words} (longer at an end)"
    return replace(division, edges=edges, words=words)


def explicit(values: Sequence[Any]) -> Periods:
    """Periods between the given edges. Each edge starts a period, and the last one ends the one before it."""
    edges = [moment(value, "--period") for value in values]
    if len(edges) < 2 or any(earlier >= later for earlier, later in pairwise(edges)):
        raise DiachronyError("--period needs two or more edges in rising order, such as 1700,1750,1800.")
    array = np.array(edges)
    unit: Any = np.datetime_data(array.dtype)[0]
    setting = ",".join(map(str, array))
    return Periods(array.astype("M8[D]"), unit, setting, f"periods with edges at {setting.replace(',', ', ')}")


def parse(value: Any, first: np.datetime64, last: np.datetime64) -> Periods:
    if isinstance(value, str) and "," in value:
        return explicit([part.strip() for part in value.split(",") if part.strip()])
    if isinstance(value, Sequence | np.ndarray) and not isinstance(value, str):
        return explicit(list(value))
    return regular(Width.parse(value), first, last)


def dating_unit(days: np.ndarray, precision: Unit) -> Unit:
    """The unit in which to date a change: the coarsest that tells half of the documents' dates apart.

    So yearly speeches date a change by the year, although each has its day.
    """
    n_dates = len(np.unique(in_units(days, precision)))
    return next(unit for unit in UNITS.values() if 2 * len(np.unique(in_units(days, unit))) > n_dates)


def round_widths(finest: Unit) -> list[Width]:
    return [width for width in map(Width.parse, _ROUND) if finer(width.unit, finest) == finest]


def choose(days: np.ndarray, finest: Unit, weights: np.ndarray | None = None, least_weight: float = 0) -> Width:
    """The shortest round width that gives at most 30 periods, of which four in five have 5 documents.

    Those must also have half of `least_weight`, and every second period all of it.
    Where none does, it is the one that gives the most periods with the 3 documents that a measure needs.
    """
    if not len(days):
        raise TooLittleData("There are no documents to divide into periods.")
    best, most_usable = round_widths(finest)[-1], None
    for width in round_widths(finest):
        if (days.max() - days.min()).astype(np.int64) / width.days > 30:
            continue
        period = regular(width, days.min(), days.max()).of(days)
        sizes, mass = np.bincount(period), np.bincount(period, weights)
        sizes, mass = sizes[sizes > 0], mass[sizes > 0]
        # One period shows no change, so it is chosen only where no shorter width was possible.
        if len(sizes) == 1 and most_usable is not None:
            break
        has_weight = mass >= least_weight / 2
        if np.mean((sizes >= 5) & has_weight) >= 0.8 and np.mean(mass >= least_weight) >= 0.5:
            return width
        n_usable = int(np.sum((sizes >= 3) & has_weight))
        if most_usable is None or n_usable > most_usable:
            best, most_usable = width, n_usable
    return best
