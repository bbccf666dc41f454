"""The date of a work, among those of its editions, its people and its digital file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from diachrony.errors import DiachronyError
from diachrony.sources.dates.parsing import parse_date
from diachrony.sources.drafts import Draft, only_digital
from diachrony.sources.formats.editions.wording import line_of
from diachrony.sources.formats.markup import Element, find, name_of
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Date

SOURCE = "teiHeader/fileDesc/sourceDesc"
_OF_WORK = {
    "its creation": [
        "teiHeader/profileDesc/creation//origDate",
        "teiHeader/profileDesc/creation//date",
        "teiHeader/profileDesc/creation",
    ],
    "its sending": ["teiHeader//correspAction[@type='sent']/date"],
    "its origin": [f"{SOURCE}//origDate", f"{SOURCE}//origin//date", f"{SOURCE}//origin"],
}
_OF_SOURCE = ["date[@type='published']", "imprint/date", "publicationStmt/date", "date"]
_FIRST = re.compile(r"first|original(?!source)|creat|compos|erst")
_OF_FILE = re.compile(r"digit|access|download|electronic|retriev")
_NOT_ITS_OWN = {
    *["author", "editor", "persname", "person", "respstmt", "title", "note", "notesstmt", "series", "seriesstmt"],
    *["acquisition", "provenance", "physdesc", "additional", "availability", "summary", "incipit", "explicit"],
}
_ATTRIBUTES = ("when", "when-iso", "value", "from", "notBefore", "notAfter", "to")
_DECADES, _LONG_UNPUBLISHED = 20, 10


class _Found(NamedTuple):
    date: Date
    what: str


def written_date(element: Element) -> str:
    """By its attributes, or else its words. A play is written when it is finished."""
    if element.get("type") == "written" and element.get("notAfter"):
        return str(element.get("notAfter"))
    words = line_of([element]) if "date" in name_of(element) else ""
    return next(filter(None, map(element.get, _ATTRIBUTES)), words)


def _kind(element: Element) -> str:
    """Its type, and that of the citation in which it stands."""
    citations = (each for each in element.iterancestors() if name_of(each).startswith("bibl"))
    return f"{element.get('type', '')} {next(citations, element).get('type', '')}".lower()


def _own_dates(root: Element, *paths: str) -> Iterator[Element]:
    for element in find(root, *paths):
        if _NOT_ITS_OWN.isdisjoint(map(name_of, element.iterancestors())) and not _OF_FILE.search(_kind(element)):
            yield element


class _Dates:
    """Parses dates, and keeps the first that failed."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self.failure: str | None = None

    def of(self, elements: Iterator[Element], what: str) -> list[_Found]:
        found = []
        for written in filter(None, map(written_date, elements)):
            try:
                found.append(_Found(parse_date(written, self._options.date_order, self._options.language), what))
            except DiachronyError as error:
                self.failure = self.failure or str(error)
        return found


def _of_play(root: Element, dates: _Dates) -> list[_Found]:
    """As DraCor has it: the first print or performance, unless the play was written long before."""

    def of_kind(kind: str, what: str) -> list[_Found]:
        return dates.of(find(root, f"standOff//event[@type='{kind}']", f"{SOURCE}//date[@type='{kind}']"), what)

    public = of_kind("print", "its first print") + of_kind("premiere", "its first performance")
    public.sort(key=lambda each: each.date.day.year)
    written = of_kind("written", "its writing")
    if written and public and public[0].date.day.year - written[0].date.day.year <= _LONG_UNPUBLISHED:
        return public
    return written + public


def date(
    root: Element, draft: Draft, options: ReadOptions, *, is_born_digital: bool = False, is_speech: bool = False
) -> None:
    """The header's own date of publication is that of the digital file. A play's setting is no date of its own."""
    dates = _Dates(options)
    of_source = list(_own_dates(root, *(f"{SOURCE}//{path}" for path in _OF_SOURCE)))
    found = [each for what, paths in _OF_WORK.items() for each in dates.of(_own_dates(root, *paths), what)]
    play = _of_play(root, dates)
    found += play[:1]
    found += dates.of((each for each in of_source if _FIRST.search(_kind(each))), "its first publication")
    found += dates.of((each for each in of_source if each.get("type") != "written"), "its source edition")
    found += dates.of(find(root, "teiHeader//settingDesc/setting/date"), "its setting") if is_speech else []
    found += dates.of(find(root, "text/front//docDate"), "its title page")
    found = found or dates.of(find(root, "text/body//dateline//date"), "its dateline")
    of_file = dates.of(find(root, "teiHeader/fileDesc/publicationStmt/date"), "its publication")
    if not (found := found or (of_file if is_born_digital else [])):
        draft.undated = dates.failure or (only_digital(of_file[0].date.written) if of_file else None)
        return
    # No work is decades younger than an edition of it.
    chosen, earliest = found[0], min(found, key=lambda each: each.date.day)
    if chosen.date.day.year - earliest.date.day.year >= _DECADES:
        chosen = earliest
    draft.date, draft.dated_by = chosen.date, f"the date of {chosen.what}"
    latest = max(found, key=lambda each: each.date.day)
    if latest.date.day.year - chosen.date.day.year >= _DECADES:
        draft.notes.append(
            f"It is dated {chosen.date.written}, by {chosen.what}, and not {latest.date.written}, by {latest.what}."
        )
