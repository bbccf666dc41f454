"""The language of `--where`: `journal=X`, `journal!=X`, lists `journal=X,Y`, and ranges `year=1750..1799`."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from diachrony.corpus.selection.numbers import has_decimal_comma, read_numbers
from diachrony.corpus.selection.periods import day_after, moment
from diachrony.corpus.selection.several import plain_name, values_of
from diachrony.errors import DiachronyError, did_you_mean
from diachrony.progress import say
from diachrony.wording import listed, plural

_CONDITION = re.compile(r"\s*([^=!<>]+?)\s*(!=|>=|<=|==|=|>|<)\s*(.*?)\s*", re.DOTALL)
_RANGE = re.compile(r"(.*?)\s*\.\.\s*(.*)|(\d{3,4})\s*[-–]\s*(\d{3,4})|(\d{1,2})[-–](\d{1,2})")
_NUMBER_RANGE = re.compile(r"[+-]?[\d,.]*\s*\.\.\s*[+-]?[\d,.]*")
_INTERNAL = {"shard", "shard_row", "first_token", "digest"}
_DATES = ("date", "year")


def field_named(documents: pl.DataFrame, name: str, option: str) -> str:
    """The column that users mean by `name`."""
    fields = [column for column in documents.columns if column not in _INTERNAL]
    wanted = name.strip().lower().replace("_", " ")
    # The readers call a column of `authors` by the singular.
    for spelling in (wanted, "author" if wanted == "authors" else wanted):
        for column in fields:
            if column.replace("_", " ") == spelling:
                return column
    raise DiachronyError(f"{option}: the documents have no field {name!r}. They have: {', '.join(fields)}.")


def conditions_in(text: str, documents: pl.DataFrame) -> list[str]:
    """Conditions that were typed in one box. A semicolon parts them, unless it belongs to a value."""
    conditions: list[str] = []
    for part in text.split(";"):
        is_quoted = bool(conditions) and conditions[-1].count('"') % 2 == 1
        joined = f"{conditions[-1]};{part}" if conditions else part
        if conditions and (is_quoted or _is_a_value(joined, documents) or not _is_condition(part)):
            conditions[-1] = joined
        else:
            conditions.append(part)
    return [each for each in (condition.strip("; ") for condition in conditions) if each]


def _is_condition(text: str) -> bool:
    return bool(_CONDITION.fullmatch(text)) or text.strip()[:1].isdigit()


def field_in(condition: str) -> str:
    match = _CONDITION.fullmatch(condition)
    return match[1].lower() if match else "date"


def is_about_dates(condition: str) -> bool:
    return field_in(condition) in _DATES


def _is_a_value(condition: str, documents: pl.DataFrame) -> bool:
    match = _CONDITION.fullmatch(condition)
    values = documents.get_column(match[1].lower(), default=None) if match else None
    return match is not None and values is not None and match[3] in values.cast(pl.String)


def condition(name: str, value: Any, operator: str = "=") -> str:
    """A keyword of `Corpus.where` in the language of `--where`."""
    if isinstance(value, range):
        return f"{name}{operator}{value.start}..{value.stop - 1}"
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return name + operator + ",".join('"{}"'.format(str(each).replace('"', '""')) for each in values)


def select(documents: pl.DataFrame, text: str, further: Mapping[str, pl.DataFrame] = {}) -> pl.Series:
    """Which documents meet a condition. A bare year, date or range is one on the date.

    For some fields, `further` has more values (`row`, `value`) by which documents are found.
    """
    match = _CONDITION.fullmatch(text)
    if not _is_condition(text):
        raise DiachronyError(f"{text!r} is not a filter. Write journal=X, journal!=X, journal=X,Y or year=1750..1799.")
    name, operator, value = match.groups() if match else ("date", "=", text.strip())
    if operator[0] in "<>":
        ends = (value, "") if ">" in operator else ("", value)
        return _between(documents, name, *ends, inclusive="=" in operator)
    chosen = _among(documents, name, value, further)
    return ~chosen if operator == "!=" else chosen


def _among(documents: pl.DataFrame, name: str, text: str, further: Mapping[str, pl.DataFrame]) -> pl.Series:
    """Where a field holds several values, one of them is enough."""
    is_date = name.lower() in _DATES
    column = "date" if is_date else field_named(documents, name, "--where")
    cells = documents[column].cast(pl.String).fill_null("")
    known = cells.to_frame("value").with_row_index("row")
    if not is_date:
        parts = known.with_columns(value=values_of(documents[column])).explode("value").drop_nulls()
        known = pl.concat([known, parts, further.get(column, known.clear())]).unique(maintain_order=True)
    # A value is matched as written, else without regard to case.
    present, folded = set(known["value"].unique()), known["value"].str.to_lowercase()
    present_folded = set(folded.unique())
    chosen = pl.repeat(False, documents.height, eager=True)
    exact = []
    is_one = text.lower() in present_folded or (not is_date and _is_range_with_thousands(text))
    for value in [text] if is_one else _split(text):
        if column == "author" and (plain := pl.select(plain_name(pl.lit(value))).item()).lower() in present_folded:
            # In a list that commas part, the plain name is that of the first person alone.
            value = plain if values_of(pl.Series(column, [value])).list.len().item() == 1 else value
        if not is_date and value in present:
            exact.append(value)
        elif not is_date and value.lower() in present_folded:
            exact += known["value"].filter(folded == value.lower()).unique().to_list()
        elif (span := _RANGE.fullmatch(value)) and (".." in value or not is_date or span[3]):
            chosen |= _between(documents, name, *(end for end in span.groups() if end is not None))
        elif is_date:
            chosen |= _between(documents, name, value, value)
        elif (equal := _equal_numbers(cells, value)).any():
            chosen |= equal
        else:
            common = ", ".join(map(repr, known["value"].value_counts(sort=True)["value"].head(8)))
            near = did_you_mean(value, present) or f" The commonest are {common}."
            raise DiachronyError(f"--where: no document has the {column} {value!r}.{near}")
    rows = known.filter(pl.col("value").is_in(exact))["row"]
    return chosen | pl.Series(np.bincount(rows.to_numpy(), minlength=documents.height) > 0)


def _is_range_with_thousands(text: str) -> bool:
    return bool(_NUMBER_RANGE.fullmatch(text)) and not re.search(r",(?!\d{3}(?!\d))|\d{4},", text)


def _split(text: str) -> list[str]:
    parts = re.findall(r'\s*(?:"((?:[^"]|"")*)"|([^,]+?))\s*(?:,|$)', text)
    return [quoted.replace('""', '"') or plain for quoted, plain in parts]


def _equal_numbers(values: pl.Series, text: str) -> pl.Series:
    decimal_comma = bool(has_decimal_comma(values))
    wanted = read_numbers(pl.Series([text]), decimal_comma=decimal_comma)
    return (read_numbers(values, decimal_comma=decimal_comma) == wanted).fill_null(False)


def _between(documents: pl.DataFrame, name: str, low: str, high: str, *, inclusive: bool = True) -> pl.Series:
    """An empty end is open."""
    if name.lower() not in _DATES:
        return _numbers_between(documents[field_named(documents, name, "--where")], low, high, inclusive)
    days, chosen = documents["date"].to_numpy(), np.ones(documents.height, bool)
    if low:
        chosen &= days >= (moment if inclusive else day_after)(low, "--where")
    if high:
        chosen &= days < (day_after if inclusive else moment)(high, "--where")
    return pl.Series(chosen)


def _numbers_between(values: pl.Series, low: str, high: str, inclusive: bool) -> pl.Series:
    def chosen(decimal_comma: bool) -> pl.Series:
        lowest, highest = read_numbers(pl.Series([low or "-inf", high or "inf"]), decimal_comma=decimal_comma)
        if lowest is None or highest is None:
            wrong = low if lowest is None else high
            raise DiachronyError(f"--where: a range of {values.name} needs numbers, not {wrong!r}.")
        numbers = read_numbers(values, decimal_comma=decimal_comma)
        return numbers.is_between(lowest, highest, closed="both" if inclusive else "none")

    decimal_comma = has_decimal_comma(values)
    inside = chosen(bool(decimal_comma))
    if decimal_comma is None and len(unsure := values.filter(inside != chosen(True))):
        raise DiachronyError(
            f"--where: the {values.name} {unsure[0]!r} could have a decimal point or a point between its thousands, "
            "and no other value tells which. Write it without that point, or with another number of decimals."
        )
    if len(others := values.filter(inside.is_null()).drop_nulls()):
        examples = listed(map(repr, others.unique(maintain_order=True)), 3)
        say(f"--where leaves out {plural(len(others), 'document')} whose {values.name} is no number: {examples}.")
    return inside.fill_null(False)
