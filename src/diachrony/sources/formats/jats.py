"""JATS, the XML of journal publishers and PubMed Central."""

import re
from collections.abc import Iterator

from diachrony.sources.dates.parsing import from_parts
from diachrony.sources.drafts import Draft
from diachrony.sources.formats.markup import Element, Role, find, flatten, one_line, roles
from diachrony.sources.options import ReadOptions

_ROLES = roles(
    BLOCK="p sec title caption list-item def-item disp-quote verse-group app statement speech attrib",
    SPACED="term speaker",
    NOTE="fn fig fig-group boxed-text",
    OMIT="inline-formula disp-formula disp-formula-group math tex-math chem-struct-wrap table-wrap table-wrap-group "
    "table array ref-list mixed-citation element-citation label object-id graphic inline-graphic media alt-text "
    "long-desc supplementary-material permissions code contrib-group",
    LINE="break verse-line",
)
_MARKS = {"bibr", "fn", "aff", "author-notes", "corresp", "table-fn", "ref"}
_POINTS_TO_PART = re.compile(r"\b(?:fig|tab|sec|app|eq|scheme|box|chap|theorem|lemma|suppl)", re.IGNORECASE)
_META = "front/article-meta"
_NOT_PUBLICATION = {"pmc-release", "nihms-submitted", "retracted", "corrected", "ecorrected", "pcorrected", "update"}
_PRINT = {"ppub", "print", "collection"}


def _role(element: Element, name: str) -> Role:
    if name == "xref":
        kind = element.get("ref-type")
        is_mark = kind in _MARKS if kind else not _POINTS_TO_PART.search("".join(element.itertext()))
        return Role.OMIT if is_mark else Role.INLINE
    return _ROLES.get(name, Role.INLINE)


def _role_in_field(element: Element, name: str) -> Role:
    return Role.OMIT if name == "fn" else _role(element, name)


def _text(root: Element, *paths: str) -> str:
    return one_line(find(root, *paths), _role_in_field)


def read_element(root: Element, options: ReadOptions) -> Draft:
    """Title, abstract, body, appendices and footnotes."""
    parts = find(
        root, f"{_META}/abstract", "body", "back/sec", "back/app-group", "back/app", "back/fn-group", "floats-group"
    )
    draft = Draft(flatten(parts, _role))
    describe(root, draft, options)
    if draft.text:
        titles = [draft.metadata.get("title"), _text(root, f"{_META}/title-group/subtitle")]
        draft.text = "\n\n".join(filter(None, [*titles, draft.text]))
        if next(find(root, "body"), None) is None:
            draft.notes.append("The file has no body, so only its title and abstract were read.")
    return draft


def describe(root: Element, draft: Draft, options: ReadOptions) -> None:
    """The fields of an article, or of a book as JSTOR describes one, and its earliest publication."""
    draft.describe(
        title=_text(root, f"{_META}/title-group/article-title", "book-meta//book-title"),
        author="; ".join(filter(None, _authors(root))),
        journal=_text(root, "front/journal-meta//journal-title", "front/journal-meta/journal-id"),
        doi=_text(root, f"{_META}/article-id[@pub-id-type='doi']"),
        volume=_text(root, f"{_META}/volume"),
        type=root.get("article-type"),
    )
    _date(root, draft, options)


def _authors(root: Element) -> Iterator[str]:
    for person in find(root, f"{_META}/contrib-group/contrib", "book-meta/contrib-group/contrib"):
        if person.get("contrib-type", "author") == "author":
            name = f"{_text(person, './/given-names')} {_text(person, './/surname')}".strip()
            yield name or _text(person, "string-name", "collab")


def _date(root: Element, draft: Draft, options: ReadOptions) -> None:
    """The earliest year of publication and, within it, the day on which the article came out online."""
    found = []
    for element in find(root, f"{_META}/pub-date", "book-meta/pub-date"):
        kinds = {element.get(name) for name in ("pub-type", "date-type", "publication-format")}
        if kinds.isdisjoint(_NOT_PUBLICATION):
            candidate = Draft("")
            candidate.take_date(_spellings(element), options, "")
            draft.undated = draft.undated or candidate.undated
            if date := candidate.date:
                found.append(((date.day.year, not kinds.isdisjoint(_PRINT), date.precision != "day", date.day), date))
    if found:
        draft.date, draft.undated = min(found, key=lambda pair: pair[0])[1], None
        draft.dated_by = "its earliest <pub-date>"


def _spellings(date: Element) -> Iterator[str]:
    year, month, day = (_text(date, part) for part in ("year", "month", "day"))
    if year and month:
        yield from_parts(year, month, day)
    yield from filter(None, [date.get("iso-8601-date"), year, _text(date, "string-date")])
