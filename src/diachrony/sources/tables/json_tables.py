"""JSON Lines, and JSON files that hold an array of records."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice

from diachrony.errors import DiachronyError
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.text import decode, stream_lines
from diachrony.sources.limits import MAX_NESTING, too_deep
from diachrony.sources.metadata.columns import FULL_TEXT, candidates, count_known, key_of
from diachrony.sources.options import NeedsOption, ReadOptions
from diachrony.sources.tables import services
from diachrony.sources.tables.grid import Row, Table, as_text

_RECORDS_FOR_COLUMNS = 1000
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def open_table(file: SourceFile, options: ReadOptions) -> Table:
    """The content decides between the two layouts, since `.json` is a common ending for both."""

    def lines() -> Iterator[tuple[int, str]]:
        return ((number, line) for number, line in enumerate(stream_lines(file, options.encoding), 1) if line.strip())

    top = [line.strip() for _, line in islice(lines(), 3)]
    if not top:
        raise DiachronyError("The file is empty.")
    is_record = [line.startswith("{") and line.endswith("}") for line in top]
    if (len(top) > 1 and is_record[0]) or (file.suffix != ".json" and any(is_record) and not top[0].startswith("[")):
        return _table(file, lambda: (_line_row(number, line, options) for number, line in lines()))
    records = _records(_parse(decode(file.read(), options.encoding)))
    return _table(file, lambda: (_row(number, record, options) for number, record in enumerate(records, 1)))


def _table(file: SourceFile, rows: Callable[[], Iterator[Row]]) -> Table:
    return Table(file.source, {key: key for row in islice(rows(), _RECORDS_FOR_COLUMNS) for key in row.cells}, rows)


def _parse(text: str) -> object:
    try:
        return json.loads(text, strict=False, parse_int=str)
    except RecursionError:
        raise too_deep() from None
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        raise DiachronyError(f"The JSON is not valid at {line}character {error.colno}: {error.msg}.") from None


def _records(content: object) -> list[object]:
    """An array of records, a single record, records by id, or an object that wraps the array."""
    if isinstance(content, list):
        return content
    if not isinstance(content, dict):
        raise DiachronyError("The JSON holds a single value. It should be an array of objects, one for each document.")
    if services.is_openalex(content) or services.has_counts_only(content):
        return [content]
    values = list(content.values())
    if values and all(isinstance(value, dict) for value in values):
        if count_known(content) >= 2 and len({tuple(value) for value in values}) == 1:  # Column by column, from pandas.
            return [{name: column[index] for name, column in content.items()} for index in values[0]]
        if all(count_known(value) for value in values):
            return [{"id": key, **value} for key, value in content.items()]
    arrays = [key for key, value in content.items() if value and isinstance(value, list) and isinstance(value[0], dict)]
    if not arrays or candidates(content, FULL_TEXT):
        return [content]
    arrays = [key for key in arrays if count_known(content[key][0]) >= 2] or arrays
    if len(arrays) > 1:
        raise NeedsOption(f"The JSON holds several arrays of records: {', '.join(arrays)}. Keep one to a file.")
    return content[arrays[0]]


def _line_row(number: int, line: str, options: ReadOptions) -> Row:
    try:
        return _row(number, _parse(line), options)
    except DiachronyError as error:
        return Row(number, {}, str(error))


def _row(number: int, record: object, options: ReadOptions) -> Row:
    if not isinstance(record, dict):
        return Row(number, {}, 'The record is not an object such as {"date": "1791", "text": "..."}.')
    try:
        fault = services.COUNTS_ONLY if services.has_counts_only(record) and not options.text_column else None
        return Row(number, dict(_flatten(services.plain_record(record), "", 0)), fault)
    except RecursionError:
        return Row(number, {}, str(too_deep()))


def _flatten(record: dict[str, object], prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    if depth > MAX_NESTING:
        raise RecursionError
    for name, value in record.items():
        key = key_of(_storable(prefix + name))
        if isinstance(value, dict):
            yield from _flatten(value, f"{key}.", depth + 1)
        elif isinstance(value, list) and candidates([key], FULL_TEXT):
            yield key, _storable("\n\n".join(map(as_text, value)))
        else:
            yield key, _storable(as_text(value))


def _storable(text: str) -> str:
    """JSON can escape half of a character, which no file could store."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)
