"""Dates, authors and titles that are typed for single files. They are kept as a table of metadata."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from diachrony.corpus.store.fields import write_csv
from diachrony.corpus.store.files import locked
from diachrony.errors import DiachronyError, require_unchanged
from diachrony.explorer.address import Address
from diachrony.explorer.desk import Desk
from diachrony.explorer.pages import Page, Posted, View
from diachrony.explorer.start.reading import read_options, typed_table
from diachrony.explorer.start.running import PARAMETERS
from diachrony.progress import track
from diachrony.report.blocks import Section
from diachrony.sources import preview
from diachrony.sources.dates.parsing import parse_date
from diachrony.sources.records import Document, Problem
from diachrony.sources.tables.cells import from_cell
from diachrony.sources.tables.opening import read_table

_FILES_A_PAGE = 30
_COLUMNS = ("date", "author", "title", "journal")


def _file(desk: Desk, address: Address) -> Path:
    path = typed_table(desk, address)
    if address.get("metadata", str(path)) != str(path):
        raise DiachronyError(f"These files have a table of yours already. Put it there: {address.get('metadata')}")
    return path


def _stored(path: Path) -> dict[str, dict[str, str]]:
    rows = read_table(path).fill_null("").rows(named=True) if path.is_file() else []
    return {from_cell(row["file"]): {name: from_cell(row[name]) for name in _COLUMNS} for row in rows}


def _readers(address: Address) -> dict[str, Callable[[], list[Document | Problem]]]:
    return preview.single_files([address.get("source")], read_options(address.changed(metadata=None)))


def describe(desk: Desk, address: Address) -> Page:
    typed = _stored(_file(desk, address))
    readers = _readers(address)
    first, place, links = address.page_of(len(readers), _FILES_A_PAGE)
    shown, rows = list(readers)[first : first + _FILES_A_PAGE], []
    for file in track(shown, "Reading files", len(shown)):
        document = next((each for each in readers[file]() if isinstance(each, Document)), None)
        found = {"date": document.date.iso, **document.metadata} if document else {}
        rows.append((file, Path(file).name, found, typed.get(file, {})))
    notes = ["Grey is what was found in the file or its name. What you type takes its place.", place]
    section = Section("Type dates, authors and titles", [], notes=notes)
    return Page(section, links=links, template="describe.html", values={"rows": rows, "columns": _COLUMNS})


def save(desk: Desk, address: Address, posted: Posted) -> Address:
    """The button's subject is the view to go on to."""
    path = _file(desk, address)
    with locked(path.parent):
        # A file without a row would get a remark.
        rows = {file: dict.fromkeys(_COLUMNS, "") for file in _readers(address)} | _stored(path)
        for box, text in posted.typed.items():
            (column, file), text = box.split(":", 1), " ".join(text.split())
            row = rows[file]
            require_unchanged(row[column], posted.seen[box], text)
            row[column] = _checked(text, file, address) if column == "date" and text else text
        write_csv(pl.DataFrame([{"file": file, **row} for file, row in rows.items()]), path)
    return address.with_view(posted.subject).changed(metadata=path)


def _checked(date: str, file: str, address: Address) -> str:
    try:
        parse_date(date, read_options(address).date_order)
    except DiachronyError as error:
        raise DiachronyError(f"{Path(file).name}: {error} Nothing was saved.") from None
    return date


DESCRIBE = View("Type dates", describe, marks=(*PARAMETERS, "page"), actions={"describe": save})
