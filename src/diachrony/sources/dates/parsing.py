"""Dates as historians, catalogues and spreadsheets write them."""

import calendar
import datetime
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache

from diachrony.errors import DiachronyError
from diachrony.sources.dates import imprints
from diachrony.sources.dates.months import in_english, unaccented
from diachrony.sources.options import DateOrder, NeedsOption
from diachrony.sources.records import Date, Precision

_Parts = tuple[int, int, int]
"""Year, month and day, with 0 for what is not given."""

_MONTH_NAMES = [
    "january januar janner janvier januarius januarii januario januarij",
    "february februar feber fevrier februarius februarii februario februarij",
    "march marz maerz mrz mars martius martii martio martij",
    "april avril aprilis aprili",
    "may mai maius maii maio maij maji",
    "june juni juin junius junii junio junij juny",
    "july juli juillet julius julii julio julij",
    "august aout augustus augusti augusto",
    "september septembre septembris septembri",
    "october oktober octobre octobris octobri",
    "november novembre novembris novembri",
    "december dezember decembre decembris decembri",
]
_MONTHS = {
    spelling[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name.replace("j", "i"))
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_FILLERS = re.compile(
    r"\b(?:c|ca|circa|about|around|approx|um|vers|anno|an|a\.? ?d|ce|[on]\.? ?s|the|of|in|on|den|der|am|im|le|en|die"
    r"|early|mid|late|spring|summer|autumn|fall|winter|fruhjahr|fruhling|sommer|herbst|printemps|ete|automne|hiver"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|(?:mon|diens|donners|frei|sams|sonn)tag"
    r"|mittwoch|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche)(?![a-z])\.?"
    r"|(?<=\d)(?:st|nd|rd|th|d|er|ten|'?s)\b|[\[\]()?~*'\"]"
)
_ZONE = r"(?:z|utc?|gmt|ms[kd]|mes?z|(?!oct|okt|sept|aout|mart)[a-z]{1,4}t|\[?[a-z]+/[a-z_/]+\]?)(?![a-z])"
_TIME = re.compile(
    r"(?:t|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\b\.?)?"
    rf"(?: ?{_ZONE})?(?:[+-][\d:]+| [+-]\d\d:?\d\d)?(?: ?{_ZONE})?(?: ?\([a-z ]+\))?"
    r"|(?<=-\d\d) ?(?:z|utc|gmt|[a-z]{1,2}[sde]t)$"
)
_UNIX_TIME = re.compile(r"(-?\d{9,10})(?:\d{3}|\.\d+)?")
_DAY_AND_TIME = re.compile(r"((?:1[4-9]|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d)(?:[0-2]\d(?:[0-5]\d){0,2})")
_NUMBERED_MONTH = [
    re.compile(r"(?P<year>\d{3,4}) ?[年년](?: ?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日일号])?)?.{0,5}"),
    re.compile(r"(?i)(?:(?:ngày )?(?P<day>\d\d?) )?(?:tháng|thg) (?P<month>\d\d?),? (?:năm )?(?P<year>\d{3,4})"),
]
_LONGEST_DATE, _LONGEST_IMPRINT = 100, 1000
_NUMBER = re.compile(r"(\d{1,8}|\d[, ]\d{3}|\d\.\d{3}(?<!000))(?:[.,]0+)?|(\d{5})[.,]\d+")
_YEAR_FIRST = re.compile(r"(\d{3,4})[-/. ]+(\d\d?)[-/. ]+(\d\d?)(?: ?(?:/|–|-|to) ?\d{4}-\d\d-\d\d)?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{1,4})")
_GAPPED = re.compile(r"(?<!\d)\d{2,3}\?+(?![\w ])|^\d{4}\.[1-9]$")  # 179? lacks a digit, and 1791.5 is no month.
_NEGATIVE_YEAR = re.compile(r"(?:(?!\d{3}).)*?(?<![\w.])[-–]\d{3,4}(?!\d)")
_DECADE = re.compile(r"(?<!\d)(\d{1,3}0)['’]?(?:s|er)\b", re.IGNORECASE)
_RANGE_MARK = re.compile(r"[-–/]|\b(?:to|bis|and|or)\b")
_MONTH_YEAR = re.compile(r"(\d\d?)[-/. ]+(\d{4})")
_YEAR_AND_MORE = re.compile(r"(\d{3,4}) ?([-–/.]|to|bis|or) ?(\d{1,4})")
_ROMAN = re.compile(r"m{1,2}(?:cm|cd|d?c{0,4})(?:xc|xl|l?x{0,4})(?:ix|iv|v?i{0,4})")
_ROMAN_VALUES = {"m": 1000, "d": 500, "c": 100, "l": 50, "x": 10, "v": 5, "i": 1}
_ROMAN_MONTH = re.compile(r"(\d\d?)[-/. ]+(i[xv]|v?i{1,3}|v|xi{0,2})[-/. ]+(\d{3,4})")
_IN_NAME = re.compile(r"(?<!\d)((?:1\d|20)\d\d)(?:([-_.]?)(0[1-9]|1[0-2])\2([0-3]\d)|-(0[1-9]|1[0-2]))?(?!\d)")
# arXiv's numbers, hashes, and the numbers of pages and of Project Gutenberg's books.
_CODE = re.compile(r"(?<!\d)\d{4}\.\d{4,5}(?!\d)|[0-9a-f]{20,}|(?<![a-z])(?:page|pg)\d+")
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_UNIX_EPOCH = datetime.date(1970, 1, 1)
_SPREADSHEET_DAYS = range(10_000, 73_051)  # 1927 to 2099. Smaller numbers are years.


def parse_date(value: object, order: DateOrder | None = None, language: str | None = None) -> Date:
    """The date that `value` names. `order` settles `3/4/1791`; without it such a date is an error.

    A range gives its beginning. `1905-06` is June, as in ISO 8601, while `1905/06` and `1905–06` are ranges.
    """
    return _parse(str(value).strip(), order, language)


def _parts_of_any(written: str, order: DateOrder | None, language: str | None) -> _Parts | None:
    """As it stands, or as a date in another language, or as an imprint."""
    if len(written) > _LONGEST_IMPRINT or _GAPPED.search(written):
        return None
    corrected = imprints.date_in(written) if "[" in written[1:] else None
    if len(short := corrected or written) < _LONGEST_DATE:
        if match := next(filter(None, (pattern.fullmatch(short) for pattern in _NUMBERED_MONTH)), None):
            return int(match["year"]), int(match["month"] or 0), int(match["day"] or 0)
        if parts := _parts(_simplify(short), short, order):
            return parts
        if re.search(r"\d{3}", short) and (english := in_english(_TIME.sub("", short.lower()), language)):
            return _with_month_name(english)
    part = imprints.date_in(written)
    return _parts(_simplify(part), part, order) if part else None


@lru_cache(maxsize=65_536)
def _parse(written: str, order: DateOrder | None, language: str | None) -> Date:
    text = _simplify(written[:_LONGEST_DATE])
    if _NEGATIVE_YEAR.match(text):
        raise DiachronyError(f"{written[:60]!r} has a minus before its year, and years run from 1 to 9999.")
    parts = _parts_of_any(written, order, language)
    if parts is None or (parts[2] and not parts[1]):
        raise DiachronyError(f"{written[:60]!r} is not a date. Write it like 1791, March 1791 or 1791-03-04.")
    year, month, day = parts
    precision: Precision = "day" if day else "month" if month else "year"
    try:
        return Date(datetime.date(year, month or 1, day or 1), precision, written)
    except ValueError:
        reading = f" when read as {order}" if order and _YEAR_LAST.fullmatch(text) else ""
        raise DiachronyError(f"{written!r} is not a date in the calendar of the years 1 to 9999{reading}.") from None


def from_parts(year: str, month: str, day: str) -> str:
    """A date as `parse_date` reads it, from a month that is a number or a name. The day may be empty."""
    return "-".join(filter(None, [year, month.zfill(2), day])) if month.isdigit() else f"{day} {month} {year}".strip()


def last_day(value: object) -> datetime.date:
    """The last day that `value` covers: of its year, month or decade, or of the end of its range."""
    written = str(value).strip()
    date = _range_end(_simplify(written), parse_date(written))
    year = date.day.year
    if date.precision == "year":
        is_decade = str(year).endswith(tuple(_DECADE.findall(written)))
        return datetime.date(year + 9 if is_decade else year, 12, 31)
    return date.day if date.precision == "day" else date.day.replace(day=calendar.monthrange(year, date.day.month)[1])


def _range_end(text: str, start: Date) -> Date:
    """Where a range such as `1790-95` or `March to May 1791` ends. For a single date, that date."""
    if match := _YEAR_AND_MORE.fullmatch(text):
        if start.precision != "year":
            return start
        end = int(match[1]) + (int(match[3]) - int(match[1])) % 10 ** len(match[3])
        return parse_date(min(end, datetime.MAXYEAR))
    for mark in _RANGE_MARK.finditer(text):
        with suppress(DiachronyError):
            end = parse_date(text[mark.end() :])
            if end.day > start.day and end.precision == start.precision:
                return end
    return start


def _simplify(written: str) -> str:
    text = written.lower()
    if not text.isascii():
        text = unaccented(text)
        text = re.sub("[‐−]", "-", text).replace("—", "–").replace("’", "'")
    return " ".join(_FILLERS.sub("", _TIME.sub("", text)).split()).strip(" .,")


def _parts(text: str, written: str, order: DateOrder | None) -> _Parts | None:
    if len(text) == 14 and (match := _DAY_AND_TIME.fullmatch(text)):
        return _from_number(match[1])
    if match := _UNIX_TIME.fullmatch(text):
        day = _UNIX_EPOCH + datetime.timedelta(int(match[1]) // 86_400)
        return day.year, day.month, day.day
    if match := _NUMBER.fullmatch(text):
        return _from_number(re.sub(r"\D", "", match[1] or match[2]))
    if match := _YEAR_FIRST.fullmatch(text):
        return int(match[1]), int(match[2]), int(match[3])
    if match := _YEAR_LAST.fullmatch(text):
        return _year_last(match, written, order)
    if match := _MONTH_YEAR.fullmatch(text):
        return int(match[2]), int(match[1]), 0
    if match := _YEAR_AND_MORE.fullmatch(text):
        readings = _readings(match)
        return (int(match[1]), int(match[3]) if readings[0] == "month" else 0, 0) if readings else None
    if match := _ROMAN_MONTH.fullmatch(text):
        return int(match[3]), _roman(match[2]), int(match[1])
    if len(numeral := re.sub("[. ]", "", text)) > 1 and _ROMAN.fullmatch(numeral):
        return _roman(numeral), 0, 0
    return _with_month_name(text)


def _from_number(digits: str) -> _Parts | None:
    if len(digits) <= 4:
        return int(digits), 0, 0
    if len(digits) == 8:
        return int(digits[:4]), int(digits[4:6]), int(digits[6:])
    if int(digits) in _SPREADSHEET_DAYS:
        day = _SPREADSHEET_EPOCH + datetime.timedelta(int(digits))
        return day.year, day.month, day.day
    return None


def _roman(numeral: str) -> int:
    values = [_ROMAN_VALUES[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def _evident_order(match: re.Match[str]) -> DateOrder | None:
    first, second = int(match[1]), int(match[2])
    return "dmy" if first > 12 >= second else "mdy" if second > 12 >= first else None


def _year_last(match: re.Match[str], written: str, order: DateOrder | None) -> _Parts:
    first, second, year = map(int, match.groups())
    if len(match[3]) < 3:
        raise DiachronyError(f"{written!r} does not say its century. Write the year in full.")
    order = order or _evident_order(match)
    if order is None and first != second and first <= 12:
        raise NeedsOption(
            f"{written!r} could have its day or its month first. Write it as year-month-day, "
            "or say which with --date-order dmy or --date-order mdy."
        )
    return (year, first, second) if order == "mdy" else (year, second, first)


def _readings(match: re.Match[str]) -> list[str]:
    """What `1790-03`, `1790-91` or `1905-06` can be, the likelier first."""
    year, mark, end = int(match[1]), match[2], match[3]
    span = (int(end) - year) % 10 ** len(end) if len(end) < len(match[1]) else int(end) - year
    month = len(end) <= 2 and 1 <= int(end) <= 12 and mark in "-/."
    if not month:
        return ["range"] if mark != "." and span >= 0 and (len(end) > 2 or span <= 50) else []
    if mark == "." or (len(end) == 2 and span != 1) or (len(end) == 1 and int(end) <= year % 10 and span != 1):
        return ["month"]
    return ["month", "range"] if mark == "-" and len(end) == 2 else ["range", "month"]


def _with_month_name(text: str) -> _Parts | None:
    months = [_MONTHS.get(word, 0) for word in re.findall(r"[^\W\d]+", text) if word not in ("to", "and", "bis")]
    dual = re.search(r"(\d{4})/\d{1,4}\b", text)
    numbers = re.findall(r"\d+", re.sub(r"(?<=\d{4})[-–/]\d{1,4}$", "", text) if text[:4].strip("0123456789") else text)
    years = [int(number) for number in numbers if len(number) > 2]
    days = [int(number) for number in numbers if len(number) <= 2]
    if not months or not all(months) or not 1 <= len(years) <= 2 or len(days) > 2 or years[0] > 9999:
        return None
    if len(days) == 2 and not re.search(r"[-–/]|to|and|bis", text):
        return None
    old_style = dual is not None and len(months) == 1 and months[0] <= 3 and years[0] < 1753
    turns_year = len(years) == 1 and months[-1] < months[0] and not re.search(r"\d{4}[-–/]\d", text)
    return years[0] + old_style - turns_year, months[0], days[0] if days else 0


class DateColumn:
    """Parses the values of one column, whose plain values settle how its ambiguous ones are read.

    `values` is called at most once, and only if a value needs it.
    """

    def __init__(
        self,
        name: str,
        values: Callable[[], Iterable[str]],
        order: DateOrder | None = None,
        language: str | None = None,
    ) -> None:
        self.name, self._language = name, language
        self._values = values
        self._given_order = order
        self._parsed: dict[str, Date] = {}

    def parse(self, written: str) -> Date:
        if written not in self._parsed:
            self._parsed[written] = self._settle(written)
        return self._parsed[written]

    def _settle(self, written: str) -> Date:
        text = _simplify(written[:100])
        if (match := _YEAR_LAST.fullmatch(text)) and len(match[3]) > 2:
            return parse_date(written, self._given_order or self._order)
        if (match := _YEAR_AND_MORE.fullmatch(text)) and len(_readings(match)) == 2 and len(self._kinds) == 1:
            month = int(match[3]) if "month" in self._kinds else 0
            return Date(parse_date(written).day.replace(month=month or 1), "month" if month else "year", written)
        if "year" in self.name and len(text) == 5 and text.isdigit():
            raise DiachronyError(f"{written!r} is not a year.")
        if (match := _DAY_AND_TIME.fullmatch(text)) and self._has_no_unix_times:
            return replace(parse_date(match[1]), written=written)
        return parse_date(written, language=self._language)

    @cached_property
    def _simplified(self) -> list[str]:
        return sorted({_simplify(value[:100]) for value in set(self._values())})

    @cached_property
    def _has_no_unix_times(self) -> bool:
        """1791030412 is a day with its hour or edition if its column has several, and all could be."""
        numbers = [value for value in self._simplified if value.isdecimal() and len(value) > 8]
        return len(numbers) > 1 and all(map(_DAY_AND_TIME.fullmatch, numbers))

    @cached_property
    def _order(self) -> DateOrder | None:
        matches = filter(None, map(_YEAR_LAST.fullmatch, self._simplified))
        examples = {order: match[0] for match in matches if (order := _evident_order(match))}
        if len(examples) > 1:
            raise NeedsOption(
                f"Column {self.name!r} has both {examples['dmy']!r}, day first, and {examples['mdy']!r}, month first. "
                "Correct it, or say which is meant with --date-order dmy or --date-order mdy."
            )
        return next(iter(examples), None)

    @cached_property
    def _kinds(self) -> set[str]:
        readings = map(_readings, filter(None, map(_YEAR_AND_MORE.fullmatch, self._simplified)))
        return {reading[0] for reading in readings if len(reading) == 1}


def dates_in_name(name: str) -> list[Date]:
    """The years from 1000 to 2099 in a file or folder name, with month and day where they follow in ISO order."""
    dates = []
    for match in _IN_NAME.finditer(_CODE.sub("", name)):
        try:
            date = parse_date("-".join(filter(None, match.group(1, 3, 4, 5))))
        except DiachronyError:
            date = parse_date(match[1])
        dates.append(Date(date.day, date.precision, match[0]))
    return dates
