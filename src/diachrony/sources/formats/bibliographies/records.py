"""What all bibliographic records have in common."""

import re
from collections.abc import Sequence

from diachrony.sources.drafts import Draft
from diachrony.sources.options import ReadOptions

_DOI = re.compile(r"10\.\d{4,9}/\S+")


def draft_of(number: int, abstract: str, dates: Sequence[str], options: ReadOptions, **fields: str | None) -> Draft:
    """`dates` go from the finest to the year. `fields` may hold an `id`."""
    draft = Draft(abstract.strip(), id=fields.pop("id", None) or None, row=number, lacks="The record has no abstract.")
    doi = _DOI.search(fields.get("doi") or "")
    draft.describe(**fields | {"doi": doi[0] if doi else None})
    draft.take_date(filter(str.strip, dates), options, "the record's date of publication")
    return draft


def dates_of(year: str, day: str) -> list[str]:
    """For a `day` such as DEC 16 or 2020/12/16, which may lack the year. One in another year is not the issue's."""
    if not year:
        return [day]
    if year in day:
        return [day, year]
    return [f"{day} {year}", year] if re.fullmatch(r"\D{3,}\d{0,2}|\d{1,2} \D{3,}", day) else [year]
