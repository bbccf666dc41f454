"""Table cells and citations as text, the same in a terminal and on a page."""

from pathlib import PurePath
from typing import Any

from diachrony.report.blocks import Table
from diachrony.wording import number

_PERCENT = ("share", "within", "mix")


def cell(column: str, value: Any) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        if any(word in column.split("_") for word in _PERCENT):
            return f"{value:.0%}" if abs(value) >= 0.1 or not value else f"{value:.1%}"
        if column.split("_")[-1] in ("p", "q"):
            return "<.001" if value < 0.001 else f"{value:.3f}".removeprefix("0")
        return (
            f"{value:.4f}" if column.startswith("prt") else f"{value:.3f}" if 0.1 <= abs(value) < 20 else number(value)
        )
    return f"{value:,}" if isinstance(value, int) and column.startswith(("n_", "count")) else str(value)


def visible(table: Table) -> dict[str, str]:
    """The table's columns, without those that are empty throughout."""
    return {name: heading for name, heading in table.columns.items() if table.rows[name].count()}


def is_number(table: Table, column: str) -> bool:
    return table.rows.schema[column].is_numeric()


def citation(row: dict[str, Any]) -> str:
    """Author, title, file, page and id, as far as they are known."""
    title = (
        row["title"]
        if row["title"] is None or len(row["title"]) <= 110
        else row["title"][:108].rsplit(" ", 1)[0] + " …"
    )
    author = row["author"] if row["author"] is None or len(row["author"]) <= 60 else row["author"][:58] + " …"
    file = None if row["source"] == "<frame>" else PurePath(row["source"]).name
    parts = [author, title and f"“{title}”", file, row["page"] and f"p. {row['page']}"]
    return ", ".join(part for part in [*parts, row["id"] not in (file or "") and f"id {row['id']}"] if part)
