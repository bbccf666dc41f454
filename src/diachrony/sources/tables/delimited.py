"""CSV and TSV, with any usual separator."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from diachrony.errors import DiachronyError
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.text import stream_lines
from diachrony.sources.limits import MAX_FILE_BYTES
from diachrony.sources.metadata.columns import count_known
from diachrony.sources.options import ReadOptions
from diachrony.sources.tables.cells import from_cell
from diachrony.sources.tables.grid import HEADER_SEARCH_ROWS, Table, find_header, table_from_grid

_SEPARATORS = "\t,;|"
_SEPARATOR_HINT = re.compile(r'"?sep=.', re.IGNORECASE)
_MAX_LINES_READ_AGAIN = 1_000_000


def open_table(file: SourceFile, options: ReadOptions) -> Table:
    """The separator is the one that gives the most convincing header."""
    csv.field_size_limit(MAX_FILE_BYTES)

    def lines() -> Iterator[str]:
        stream = stream_lines(file, options.encoding)
        if (first := next(stream, "")) and not _SEPARATOR_HINT.match(first):
            yield first
        yield from stream

    sample = list(islice(lines(), 2 * HEADER_SEARCH_ROWS))
    separator = max(_SEPARATORS, key=lambda separator: _fit(sample, separator))
    header = next(csv.reader(sample[:1], delimiter=separator), [])
    if header[:2] == ["id", "date"] and "text" in header:  # As `export` writes it.
        return table_from_grid(file.source, lambda: (list(map(from_cell, row)) for row in _records(lines(), separator)))
    return table_from_grid(file.source, lambda: _records(lines(), separator))


def _fit(sample: list[str], separator: str) -> tuple[int, float, int, int]:
    """By the header's known names, the share of rows that fit it, how early it stands, and its width."""
    rows = list(islice(csv.reader(sample, delimiter=separator, skipinitialspace=True), HEADER_SEARCH_ROWS))
    header = find_header(rows)
    if header is None or len(rows[header]) < 2:
        return 0, 0.5, 0, 1
    body = [row for row in rows[header:] if row]
    known = count_known(rows[header])
    return known if known > 1 else 0, sum(len(row) == len(body[0]) for row in body) / len(body), -header, len(body[0])


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Parse with quoting. Where that fails, the line's quotes are plain text, as they are in many TSV files."""
    fresh = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []
    budget = _MAX_LINES_READ_AGAIN

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(fresh, "")):
            taken.append(line)
            yield line

    while True:
        try:
            for record in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True):
                if separator == "\t" and len(taken) > 1 and _are_whole_rows(taken):
                    raise csv.Error
                taken.clear()
                yield record
            return
        except csv.Error:
            budget -= len(taken) - 1
            if budget < 0:
                raise DiachronyError(f"A quotation mark is never closed, in the row {taken[0][:60]!r}.") from None
            again.extendleft(reversed(taken[1:]))
            yield _split_loosely(taken[0].rstrip("\n"), separator)
            taken.clear()


def _are_whole_rows(lines: list[str]) -> bool:
    """Whether a quote that opens in one row of a TSV file was closed by chance in a later one."""
    tabs = {line.count("\t") for line in lines}
    return len(tabs) == 1 and min(tabs) > (len(lines) == 2)


def _split_loosely(line: str, separator: str) -> list[str]:
    """Split a line with stray quotes and lose none of them. A cell that is quoted whole still counts as one."""
    if separator == "\t":
        return line.split(separator)
    mark = re.escape(separator)
    cells = re.finditer(rf'(?:^|{mark})(?: *"((?:[^"]|""|"(?! *(?:{mark}|$)))*+)" *(?={mark}|$)|([^{mark}]*))', line)
    return [cell[2] if cell[1] is None else cell[1].replace('""', '"') for cell in cells]
