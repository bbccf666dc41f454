"""What all kinds of table have in common, and how to find the header in a grid of cells."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from diachrony.errors import DiachronyError
from diachrony.sources.metadata.columns import count_known, key_of

HEADER_SEARCH_ROWS = 50


class Row(NamedTuple):
    """Cells by lower-case column name, or the `fault` that keeps the row from being read."""

    number: int
    cells: dict[str, str]
    fault: str | None = None


@dataclass
class Table:
    """`columns` maps lower-case names to names as written. Each call of `rows` streams them from the start."""

    source: str
    columns: dict[str, str]
    rows: Callable[[], Iterator[Row]]
    notes: list[str] = field(default_factory=list)

    def cells(self) -> Iterator[dict[str, str]]:
        return (row.cells for row in self.rows())


def as_text(value: object) -> str:
    """A typed cell as a user would have typed it."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, list | tuple):
        return "; ".join(filter(None, map(as_text, value)))
    if isinstance(value, dict):
        return " ".join(filter(None, map(as_text, value.values())))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def name_columns(header: Iterable[str]) -> dict[str, str]:
    """Distinct keys for a header. A repeated name gains underscores, and so stays a rival of its twin."""
    columns: dict[str, str] = {}
    for position, cell in enumerate(header, 1):
        name = cell.strip() or f"column {position}"
        while key_of(name) in columns:
            name += "_"
        columns[key_of(name)] = name
    return columns


def count_filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell and not cell.isspace())


def find_header(rows: Sequence[Sequence[str]]) -> int | None:
    """The index of the header among a table's first rows, below any title, notes and empty rows."""
    filled = [count_filled(row) for row in rows]
    if not any(filled):
        return None
    known = [count_known(row) for row in rows]
    if max(known) >= 2:
        return known.index(max(known))
    counts = Counter(filter(None, filled))
    usual = max(counts, key=lambda width: (counts[width] * min(width, 3), width))
    return next(index for index, width in enumerate(filled) if width > usual / 2)


def table_from_grid(source: str, grid: Callable[[], Iterator[Sequence[str]]]) -> Table:
    """The table in a grid of cells, with rows numbered as a spreadsheet numbers them."""
    top = list(islice(grid(), HEADER_SEARCH_ROWS))
    header = find_header(top)
    if header is None:
        raise DiachronyError("The table is empty.")
    columns = name_columns(top[header])
    keys = list(columns)

    def rows() -> Iterator[Row]:
        for number, cells in enumerate(islice(grid(), header + 1, None), header + 2):
            if not any(map(str.strip, cells)):
                continue
            if len(cells) > len(keys) and count_filled(cells[len(keys) :]):
                fault = (
                    f"The row has {len(cells)} cells, but the header has {len(keys)}. "
                    "A cell that holds the separator must stand in double quotes, and a quote inside it is doubled."
                )
                yield Row(number, {}, fault)
            else:
                yield Row(number, dict(zip(keys, cells, strict=False)))

    return Table(source, columns, rows)
