"""Open a table of any format, and read its rows as documents."""

from collections.abc import Iterator
from pathlib import Path

lazy import polars as pl

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile, explain
from diachrony.sources.metadata import columns
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Problem
from diachrony.sources.tables import delimited, frames, json_tables, services, spreadsheet, text_column
from diachrony.sources.tables.grid import Table

OPENERS = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], delimited.open_table),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], json_tables.open_table),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], spreadsheet.open_table),
    **dict.fromkeys([".parquet", ".pq"], frames.open_table),
}
_NO_ABSTRACT = ("[No abstract available]", "No abstract available.")


def open_table(file: SourceFile, options: ReadOptions) -> Table:
    """A file with an unknown ending, such as Excel's "Unicode text", is taken for CSV."""
    return services.plain_table(OPENERS.get(file.suffix, delimited.open_table)(file, options))


def read_table(path: str | Path) -> pl.DataFrame:
    """A small table that the user named. Columns are named as written; cells are trimmed text, or null if empty."""
    file = SourceFile.at(path)
    try:
        table = open_table(file, ReadOptions())
        rows = list(table.rows())
    except Exception as error:
        raise DiachronyError(f"{path}: {explain(error)}") from error
    for row in rows:
        if row.fault:
            raise DiachronyError(f"{path}, row {row.number}: {row.fault}")
    cells = {name: [row.cells.get(key, "").strip() or None for row in rows] for key, name in table.columns.items()}
    return pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String))


def read_rows(table: Table, options: ReadOptions, *, needs_date: bool) -> Iterator[Draft | Problem]:
    """One draft for each row. `needs_date` says that neither a metadata table nor the file's name can date them."""
    usable = table.columns if options.text_column else text_column.with_texts(table, columns.TEXT)
    text = columns.choose(usable, columns.TEXT, "text", options.text_column)
    if text is None:
        in_vain = [name for key, name in table.columns.items() if key not in usable]
        problem = (
            f"The column {in_vain[0]!r} holds no running text" if in_vain else "No column has a usual name for the text"
        )
        raise columns.lacking(
            table.columns, f"{problem}, and the table describes none of the other files.", "--text-column"
        )
    fields = columns.Fields(table.columns, options, table.cells)
    if needs_date and not fields.dates:
        raise columns.lacking(table.columns, "No column has a usual name for the date.", "--date-column")
    for note in table.notes:
        yield Problem(table.source, None, note, skipped=False)
    for row in table.rows():
        if row.fault:
            yield Problem(table.source, row.number, row.fault)
        else:
            cell = row.cells.pop(text, "")
            yield fields.describe(row.cells, Draft("" if cell in _NO_ABSTRACT else cell, row=row.number))
