"""Table cells and citations as text, the same in a terminal and on a page."""

import re
import unicodedata
from pathlib import PurePath
from typing import Any

from markupsafe import Markup

from diachrony.report.blocks import Table
from diachrony.wording import number

_PERCENT = ("share", "within", "mix", "precision")
_TABLES = (".csv", ".tsv", ".parquet", ".json", ".jsonl", ".xlsx", ".xls", ".ods")
_LETTERS = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+"
_FIGURES = re.compile(r"(\([^()]*(?:q\xa0[=<]|95% interval)[^()]*\))")
_RIGHT_TO_LEFT = re.compile(f"({_LETTERS}(?:[ \u200c*-]{_LETTERS})*)")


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


def runs_right_to_left(row: dict[str, Any]) -> bool:
    """Whether most letters of a passage are of a script such as Arabic or Hebrew."""
    text = row["left"] + row["match"] + row["right"]
    if text.isascii():
        return False
    kinds = [unicodedata.bidirectional(character) for character in text]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def isolated(text: str) -> Markup:
    """A sentence or cell as HTML, with each run of right-to-left words set apart, so that lists keep their order."""
    parts = _RIGHT_TO_LEFT.split(text)
    return Markup().join(
        Markup("<bdi>{}</bdi>").format(part) if place % 2 else part for place, part in enumerate(parts)
    )


def finding(text: str) -> Markup:
    """As `isolated`, with the brackets that hold figures set back."""
    return Markup().join(
        Markup('<span class="figures">{}</span>').format(isolated(part)) if place % 2 else isolated(part)
        for place, part in enumerate(_FIGURES.split(text))
    )


def visible(table: Table) -> dict[str, str]:
    """The table's columns, without those that are empty throughout."""
    return {name: heading for name, heading in table.columns.items() if table.rows[name].count()}


def is_number(table: Table, column: str) -> bool:
    return table.rows.schema[column].is_numeric()


def citation(row: dict[str, Any]) -> str:
    """Author, title, journal or file, page and id, as far as they are known. A table of many texts is no source."""
    title = (
        row["title"]
        if row["title"] is None or len(row["title"]) <= 110
        else row["title"][:108].rsplit(" ", 1)[0] + " …"
    )
    author = row["author"] if row["author"] is None or len(row["author"]) <= 60 else row["author"][:58] + " …"
    source = _source(row)
    parts = [author, title and f"“{title}”", source, row["page"] and f"p. {row['page']}"]
    return ", ".join(part for part in [*parts, row["id"] not in (source or "") and f"id {row['id']}"] if part)


def _source(row: dict[str, Any]) -> str | None:
    if row["source"] != row["file"]:
        return str(row["source"])
    file = PurePath(row["file"])
    return None if row["file"] == "<frame>" or file.suffix.lower() in _TABLES else file.name


def reference(row: dict[str, Any]) -> str:
    """A document's whole citation, from a passage's row with the document's fields."""
    source, first, last = _source(row), row.get("fpage"), row.get("lpage")
    pages = row.get("pages") or (f"{first}–{last}" if first and last else first)
    parts = [
        row["author"],
        row["title"] and f"“{row['title']}”",
        source,
        row.get("volume") and f"vol. {row['volume']}",
        row.get("issue") and f"no. {row['issue']}",
        row["date"],
        pages and f"pp. {pages}",
        f"doi:{row['doi']}" if row.get("doi") else row.get("url"),
        row["id"] not in (source or "") and f"id {row['id']}",
    ]
    return ", ".join(part for part in parts if part)
