"""Excel and OpenDocument workbooks."""

import io
import zipfile
from typing import Any

lazy import fastexcel

from diachrony.errors import DiachronyError
from diachrony.sources.files import SourceFile
from diachrony.sources.limits import check_expansion
from diachrony.sources.metadata.columns import count_known
from diachrony.sources.options import NeedsOption, ReadOptions
from diachrony.sources.tables.grid import Table, count_filled, table_from_grid

_FULL_CELL = 32_767


def open_table(file: SourceFile, options: ReadOptions) -> Table:
    """The sheet that the user named, or the only one that looks like a table of documents."""
    content = file.read()
    if not content:
        raise DiachronyError("The file is empty.")
    if content.startswith(b"PK"):
        check_expansion(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()), len(content))
    workbook = fastexcel.read_excel(content)
    names = workbook.sheet_names
    advice = f"The sheets are: {', '.join(names)}. Name one with --sheet."
    if options.sheet is not None:
        names = [name for name in names if name.casefold() == options.sheet.casefold()]
        if not names:
            raise NeedsOption(f"There is no sheet {options.sheet!r}. {advice}")
    tables = {name: table for name in names if (table := _sheet(file, workbook, name))}
    if not tables:
        raise DiachronyError("The workbook is empty.")
    likely = [name for name, table in tables.items() if count_known(table.columns) >= 2] or list(tables)
    if len(likely) > 1:
        raise NeedsOption(f"Several sheets hold a table. {advice}")
    table = tables.pop(likely[0])
    if tables:
        table.notes.append(f"Only the sheet {likely[0]!r} was read. {advice}")
    return table


def _sheet(file: SourceFile, workbook: Any, name: str) -> Table | None:
    sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    grid = [[(cell or "").removesuffix(" 00:00:00") for cell in row] for row in sheet.to_polars().iter_rows()]
    if not any(map(count_filled, grid)):
        return None
    table = table_from_grid(file.source, lambda: iter(grid))
    if full := [str(number) for number, row in enumerate(grid, 1) if _FULL_CELL in map(len, row)]:
        table.notes.append(
            f"Excel cuts a cell at {_FULL_CELL:,} characters, and seems to have done so in these rows: "
            f"{', '.join(full)}. Keep long texts in text files or in a CSV file that Excel has not saved."
        )
    return table
