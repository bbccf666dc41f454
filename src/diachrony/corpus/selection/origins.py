"""Fields that say where a text comes from or what kind it is. A shift in their mix can pass for change."""

import re

import numpy as np
import polars as pl

from diachrony.corpus.selection.several import first_values
from diachrony.corpus.store.layout import SCHEMA

_PUBLICATIONS = (
    *("journal", "venue", "publication", "newspaper", "magazine", "periodical", "booktitle", "conference"),
    *("source", "outlet", "publisher", "collection"),
)
_KINDS = ("genre", "type", "kind", "register", "category", "text type", "medium")
_NO_ORIGIN = re.compile(
    r"(?:^|[\W_])(?:authors?|title|abstract|doi|url|volume|vol|issue|[fl]?pages?|years?|date|day|month|decade|century"
    r"|period|era|epoch)(?:$|[\W_])"
)
# Of a typical document's group. Counts and measurements coincide by chance, so numbers need more.
_LEAST_DOCUMENTS, _LEAST_FOR_A_NUMBER = 3, 20
# A field that accounts for this much of the documents' order in time is a calendar under another name.
_CALENDAR = 0.9


def publication_field(documents: pl.DataFrame) -> str | None:
    """The field that names a document's journal, venue or the like."""
    return next((name for name in _PUBLICATIONS if name in documents.columns), None)


def numbered(field: pl.Series) -> np.ndarray:
    """Each document's group as a number from 0, by its first value. Documents without one form a group."""
    return first_values(field).fill_null("").rank("dense").to_numpy().astype(np.int64) - 1


def origin_fields(documents: pl.DataFrame) -> list[str]:
    """Every field that could be a source or a genre. The publication comes first.

    Such a field puts most documents into groups, and does more than divide time. Groups that merely follow one another
    count only if the field's name says that they are sources or genres.
    """
    names = [name for name in documents.columns if name not in SCHEMA and not _NO_ORIGIN.search(name)]
    order = documents["date"].rank().to_numpy()
    found = []
    for name in sorted(names, key=lambda name: name != publication_field(documents)):
        group = numbered(documents[name])
        sizes = np.bincount(group)
        is_number = documents[name].cast(pl.Float64, strict=False).count() == documents[name].count()
        least = _LEAST_FOR_A_NUMBER if is_number else _LEAST_DOCUMENTS
        if len(sizes) < 2 or np.median(sizes[group]) < least:
            continue
        means = np.bincount(group, order) / sizes
        is_calendar = np.var(means[group]) >= _CALENDAR * np.var(order)
        if not is_calendar and (name in (*_PUBLICATIONS, *_KINDS) or _overlap(group, order)):
            found.append(name)
    return found


def _overlap(group: np.ndarray, order: np.ndarray) -> bool:
    """Whether some group begins before another has ended."""
    groups = pl.DataFrame({"group": group, "order": order}).group_by("group")
    spans = groups.agg(first=pl.col("order").min(), last=pl.col("order").max()).sort("first", "last")
    return bool((spans["first"] < spans["last"].cum_max().shift()).any())
