"""Lists of ids or words as users keep them: one a line, or a column of a table."""

import re
from collections.abc import Sequence
from pathlib import Path

from diachrony.sources.formats.text import read_text
from diachrony.sources.tables.opening import read_table

_BINARY = (".xlsx", ".xls", ".ods", ".parquet")


def read_entries(path: Path, headers: Sequence[str]) -> list[str]:
    """The column named by one of `headers`. Without such a header, every cell of the file is an entry."""
    if path.suffix.lower() in _BINARY:
        table = read_table(path)
        rows = [table.columns, *table.rows()]
    else:
        rows = [re.split(r"[,;\t]", line) for line in read_text(path).splitlines()]
    rows = [[(cell or "").strip().strip('"') for cell in row] for row in rows]
    header = next(
        (number for number, row in enumerate(rows[:10]) if any(cell.lower() in headers for cell in row)), None
    )
    if header is None:
        return [cell for row in rows for cell in row if cell and not row[0].startswith("#")]
    if not any(any(row) for row in rows[header + 1 :]):
        return []
    if len(rows[header]) == 1:
        return [",".join(row).strip(",") for row in rows[header + 1 :] if any(row)]
    table = read_table(path)
    column = next(name for name in table.columns if name.strip().lower() in headers)
    return [cell.strip() for cell in table[column].drop_nulls() if cell.strip()]
