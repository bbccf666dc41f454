"""Outcomes as a terminal shows them."""

import re
import shutil
import sys
import textwrap
from pathlib import Path
from typing import Any

lazy from polars import DataFrame
lazy from rich import box
lazy from rich.cells import cell_len, set_cell_size
lazy from rich.console import Console
lazy from rich.table import Table as DrawnTable
lazy from rich.text import Text

lazy from diachrony.api.corpora import ingest_account
lazy from diachrony.api.results import Result
lazy from diachrony.corpus.corpus import Corpus
lazy from diachrony.report import cells
lazy from diachrony.report.blocks import Passages, Section, Table
lazy from diachrony.report.overview import overview
lazy from diachrony.wording import plural

_MOST_ROWS = 60


def printable(text: str) -> str:
    """Without the control characters by which a corpus could command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def _width() -> int:
    return shutil.get_terminal_size((160, 0)).columns


def _line(text: str, indent: str = "") -> None:
    wrapped = textwrap.fill(
        text,
        min(_width(), 110),
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_long_words=False,
        break_on_hyphens=False,
    )
    print(printable(wrapped if sys.stdout.isatty() else indent + text))


def show(outcome: Any) -> None:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    if isinstance(outcome, Corpus):
        outcome = ingest_account(outcome)
    if isinstance(outcome, Result):
        _section(outcome.section)
    elif isinstance(outcome, DataFrame):
        _preview(outcome)
    elif isinstance(outcome, Path):
        print(f"Wrote {outcome}")
    elif outcome is not None:
        opening = overview(outcome.chapters())
        for chapter, finding in opening.leads:
            print(f"\n{printable(chapter.title)}")
            _line(finding, "  ")
        for label, chapters in opening.lines.items():
            print(f"\n{label}")
            _line(", ".join(chapter.title for chapter in chapters), "  ")
        print(f"\nOpen the report: {outcome.report.resolve()}")


def _preview(table: DataFrame) -> None:
    labels = {
        "metadata": "Fields",
        "first_words": "Begins",
        "last_words": "Ends",
        "problem": "Not used",
        "remark": "Remark",
    }
    for (kind, n_files), rows in table.group_by("kind", "n_files", maintain_order=True):
        print(printable(f"{kind}: {plural(n_files, 'file')}"))
        for row in rows.rows(named=True):
            _line(f"{Path(row['file']).name}" + (f", id {row['id']}" if row["id"] else ""), "  ")
            if row["date"]:
                _line(f"{row['date']}, by {row['dated_by']}", f"    {'Date':<9}")
            for name, label in labels.items():
                if row[name]:
                    _line(textwrap.shorten(row[name], 600, placeholder=" ..."), f"    {label:<9}")
        print()
    print("Nothing was stored. To read them all, give --out in place of --preview.")


def _section(section: Section) -> None:
    for finding in section.findings:
        _line(finding)
    for block in section.answer:
        print()
        _table(block) if isinstance(block, Table) else _lines(block)
    if section.notes:
        print()
    for note in section.notes:
        _line(note, "Note: ")


def _table(table: Table) -> None:
    columns = cells.visible(table)
    drawn = DrawnTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, heading in columns.items():
        short = cells.is_number(table, name) or name == "when"
        drawn.add_column(
            heading, justify="right" if cells.is_number(table, name) else "left", no_wrap=short, overflow="fold"
        )
    for row in table.rows.head(_MOST_ROWS).rows(named=True):
        drawn.add_row(*(Text(printable(cells.cell(name, row[name]))) for name in columns))
    _line(table.title)
    Console(width=_width()).print(drawn)
    if table.rows.height > _MOST_ROWS:
        print(f"... and {table.rows.height - _MOST_ROWS:,} more rows. --out DIR writes them all.")
    if table.caption:
        _line(table.caption)


def _lines(passages: Passages) -> None:
    rows = passages.rows.rows(named=True)
    if passages.title:
        _line(passages.title)
    dates, ids, matches = (min(24, max(cell_len(row[name]) for row in rows)) for name in ("date", "id", "match"))
    side = max(15, (_width() - dates - ids - matches - 9) // 2)
    for row in rows:
        left, right = set_cell_size(row["left"][::-1], side)[::-1], set_cell_size(row["right"], side)
        line = f"{left}  {row['match']}  {right}"
        # An isolate lets a terminal that knows such scripts turn the line around, and keeps the id out of it.
        line = f"\u2067{line}\u2069" if cells.runs_right_to_left(row) else line.rstrip()
        print(printable(f"{row['date']:<{dates}}  {row['id']:<{ids}}  {line}"))
