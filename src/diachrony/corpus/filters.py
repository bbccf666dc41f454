"""The language of `--where`: `journal=X`, `journal!=X`, lists `journal=X,Y`, and ranges `year=1750..1799`."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from diachrony.corpus.periods import moment
from diachrony.errors import DiachronyError, did_you_mean

_CONDITION = re.compile(r"\s*([^=!<>]+?)\s*(!=|>=|<=|==|=|>|<)\s*(.*?)\s*", re.DOTALL)
_RANGE = re.compile(r"(.*?)\s*\.\.\s*(.*)|(\d{3,4})\s*[-–]\s*(\d{3,4})|(\d{1,2})[-–](\d{1,2})")
_DECADE = re.compile(r"(\d{1,3})0s")
_INTERNAL = {"shard", "shard_row", "first_token", "digest"}
_DATES = ("date", "year")


def field_named(documents: pl.DataFrame, name: str, option: str) -> str:
    """The column that users mean by `name`."""
    fields = [column for column in documents.columns if column not in _INTERNAL]
    for column in fields:
        if column.replace("_", " ") == name.strip().lower().replace("_", " "):
            return column
    raise DiachronyError(f"{option}: the documents have no field {name!r}. They have: {', '.join(fields)}.")


def condition(name: str, value: Any) -> str:
    """A keyword of `Corpus.where` in the language of `--where`."""
    if isinstance(value, range):
        return f"{name}={value.start}..{value.stop - 1}"
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return f"{name}=" + ",".join('"{}"'.format(str(each).replace('"', '""')) for each in values)


def select(documents: pl.DataFrame, text: str) -> pl.Series:
    """Which documents meet a condition. A bare year, date or range is one on the date."""
    match = _CONDITION.fullmatch(text)
    if not match and not text.strip()[:1].isdigit():
        raise DiachronyError(f"{text!r} is not a filter. Write journal=X, journal!=X, journal=X,Y or year=1750..1799.")
    name, operator, value = match.groups() if match else ("date", "=", text.strip())
    if operator[0] in "<>":
        chosen = _between(documents, name, value, "") if ">" in operator else _between(documents, name, "", value)
        return chosen if "=" in operator else chosen & ~_between(documents, name, value, value)
    chosen = _among(documents, name, value)
    return ~chosen if operator == "!=" else chosen


def _among(documents: pl.DataFrame, name: str, text: str) -> pl.Series:
    is_date = name.lower() in _DATES
    column = "date" if is_date else field_named(documents, name, "--where")
    known = documents[column].cast(pl.String).fill_null("")
    # A value is matched as written, else without regard to case, else by its number, as 3 in "3: air".
    present, folded = set(known.unique()), known.str.to_lowercase()
    present_folded = set(folded.unique())
    chosen = pl.repeat(False, documents.height, eager=True)
    exact = []
    for value in [text] if text.lower() in present_folded else _split(text):
        if not is_date and value in present:
            exact.append(value)
        elif not is_date and value.lower() in present_folded:
            chosen |= folded == value.lower()
        elif numbered := [each for each in present if each.startswith(f"{value}: ")]:
            exact += numbered
        elif is_date and (decade := _DECADE.fullmatch(value)):
            chosen |= _between(documents, name, f"{decade[1]}0", f"{decade[1]}9")
        elif (span := _RANGE.fullmatch(value)) and (".." in value or not is_date or span[3]):
            chosen |= _between(documents, name, *(end for end in span.groups() if end is not None))
        elif is_date:
            chosen |= _between(documents, name, value, value)
        else:
            common = ", ".join(map(repr, known.value_counts(sort=True)[column].head(8)))
            near = did_you_mean(value, present) or f" The commonest are {common}."
            raise DiachronyError(f"--where: no document has the {column} {value!r}.{near}")
    return chosen | known.is_in(exact)


def _split(text: str) -> list[str]:
    parts = re.findall(r'\s*(?:"((?:[^"]|"")*)"|([^,]+?))\s*(?:,|$)', text)
    return [quoted.replace('""', '"') or plain for quoted, plain in parts]


def _between(documents: pl.DataFrame, name: str, low: str, high: str) -> pl.Series:
    """Both ends are included, and an empty end is open."""
    if name.lower() in _DATES:
        values = documents["date"].to_numpy()
        lowest = moment(low, "--where") if low else values.min()
        return pl.Series((values >= lowest) & (values < moment(high, "--where") + 1 if high else True))
    values = documents[field_named(documents, name, "--where")].cast(pl.Float64, strict=False).to_numpy()
    try:
        return pl.Series((values >= float(low or -np.inf)) & (values <= float(high or np.inf)))
    except ValueError:
        raise DiachronyError(f"--where: a range of {name} needs numbers, not {low or high!r}.") from None
