"""The records and columns of particular services, under the usual names."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from diachrony.sources.tables.grid import Row, Table

COUNTS_ONLY = "It has counts of words and no text. Ask for the full text, or give --text-column abstract."
_INDEX = "abstract_inverted_index"
_COUNTS = ("unigramCount", "bigramCount", "trigramCount")
# By a column that only that service has.
_RENAMED = {
    "ut": {"ab": "abstract", "ti": "title", "af": "author", "so": "journal", "di": "doi", "pd": "date", "ut": "id"},
    "authorships.author.display_name": {
        "display_name": "title",
        "authorships.author.display_name": "author",
        "primary_location.source.display_name": "journal",
    },
}


def is_openalex(record: dict[str, Any]) -> bool:
    return _INDEX in record or str(record.get("id")).startswith("https://openalex.org/W")


def has_counts_only(record: dict[str, Any]) -> bool:
    return any(name in record for name in _COUNTS) and not record.get("fullText")


def plain_record(record: dict[str, Any]) -> dict[str, Any]:
    """OpenAlex and Constellate use a text's words as keys, which must not become fields."""
    if is_openalex(record):
        return _openalex(record)
    if ("fullText" in record and isinstance(record["fullText"], list)) or any(name in record for name in _COUNTS):
        return _constellate(record)
    return record


def _at(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def uninverted(index: Any) -> str:
    """The text, from each word's positions in it."""
    if isinstance(index, str):
        with suppress(ValueError):
            index = json.loads(index)
    index = _at(index, "InvertedIndex") or index
    places = [
        (place, word) for word, own in (index if isinstance(index, dict) else {}).items() for place in _listed(own)
    ]
    return " ".join(word for _, word in sorted((str(place).zfill(9), word) for place, word in places))


def _openalex(record: dict[str, Any]) -> dict[str, Any]:
    kept = ("publication_date", "publication_year", "type", "language", "cited_by_count")
    return {name: record.get(name) for name in kept} | {
        "id": str(record.get("id") or "").rpartition("/")[2],
        "abstract": uninverted(record.get(_INDEX)) or record.get("abstract"),
        "title": record.get("title") or record.get("display_name"),
        "author": [_at(each, "author", "display_name") for each in _listed(record.get("authorships"))],
        "journal": _at(record, "primary_location", "source", "display_name")
        or _at(record, "host_venue", "display_name"),
        "doi": str(record.get("doi") or "").removeprefix("https://doi.org/"),
        "field": _at(record, "primary_topic", "field", "display_name"),
    }


def _constellate(record: dict[str, Any]) -> dict[str, Any]:
    """Its full text is a list of pages."""
    if "isPartOf" not in record and not any(name in record for name in _COUNTS):
        return record
    pages = record.get("fullText")
    dois = [
        _at(each, "value") for each in _listed(record.get("identifier")) if _at(each, "name") in ("doi", "local_doi")
    ]
    kept = {name: value for name, value in record.items() if name not in (*_COUNTS, "identifier", "isPartOf")}
    text = "\f".join(map(str, pages)) if isinstance(pages, list) else pages
    return kept | {"fullText": text, "journal": record.get("isPartOf"), "doi": record.get("doi") or dois[:1]}


def plain_table(table: Table) -> Table:
    """For the Web of Science's tags, and for OpenAlex's records when they are saved as a table."""
    names = next(
        (names for mark, names in _RENAMED.items() if mark in table.columns and len(names.keys() & table.columns) > 1),
        {},
    )
    names = {old: new for old, new in names.items() if old in table.columns and new not in table.columns}
    if _INDEX in table.columns and "abstract" not in table.columns:
        names[_INDEX] = "abstract"
    if not names:
        return table

    def rows() -> Iterator[Row]:
        for row in table.rows():
            cells = {
                names.get(key, key): uninverted(cell) if key == _INDEX else cell for key, cell in row.cells.items()
            }
            yield row._replace(cells=cells)

    return replace(
        table, columns={names.get(key, key): names.get(key, name) for key, name in table.columns.items()}, rows=rows
    )
