"""METS, which binds the OCR of pages into a newspaper's articles or into a book."""

from collections.abc import Iterable, Iterator

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile, explain
from diachrony.sources.formats.layouts.mets_structure import Structure, kind_of
from diachrony.sources.formats.layouts.page_files import pages_in
from diachrony.sources.formats.layouts.pages import Page, draft_of
from diachrony.sources.formats.markup import Element, find, name_of
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Problem

# Less than this share of the words outside the articles is a masthead or the like.
_WORTH_A_DOCUMENT = 0.1
_DATES = (".//originInfo/dateIssued", ".//originInfo/dateCreated", ".//part/date", ".//xmlData/*/date")


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft | Problem]:
    """One draft for each article, or one for the whole where it names none."""
    structure, pages = Structure(file, options), {}
    if not any(page_file for page_file, _ in structure.page_files.values()):
        raise DiachronyError(
            "This METS file's pages of ALTO, PAGE XML or hOCR are not beside it, where it says they are."
        )
    for name, (page_file, number) in structure.page_files.items():
        try:
            if page_file is None:
                raise DiachronyError("The file is missing.")
            pages[name] = (pages_in(page_file, options) or [Page()])[0]
            pages[name].number = number or pages[name].number
        except Exception as error:
            yield Problem(file.source, None, f"Its page {structure.locations[name]} was not read. {explain(error)}")
    unread = structure.page_files.keys() - pages
    whole = _fields(structure.of_whole)
    left = {name: set(range(len(page.words))) for name, page in pages.items()}
    n_words = sum(map(len, left.values()))
    for number, article in enumerate(structure.articles, 1):
        draft = draft_of(_parts(structure, article, pages, left))
        lacks_page = any(area.file in unread for area in structure.areas(article))
        draft.row = number
        if lacks_page:
            draft.notes.append("A part of it is on a page that was not read.")
        if draft.text or not lacks_page:
            own = _fields(structure.descriptions(article))
            own["title"] = own["title"] or article.get("LABEL", "")
            draft.describe(**own, journal=whole["title"], type=kind_of(article))
            yield _dated(draft, structure.descriptions(article) + structure.of_whole, options)
    n_left = sum(map(len, left.values()))
    if n_left > _WORTH_A_DOCUMENT * n_words:
        draft = draft_of(
            Page(page.number, [page.words[at] for at in sorted(left[name])]) for name, page in pages.items()
        )
        draft.describe(**whole if n_left == n_words else {"journal": whole["title"], "type": "outside the articles"})
        yield _dated(draft, structure.of_whole, options)
    elif n_left:
        reason = f"{n_left:,} of its {n_words:,} words, such as the masthead, belong to no article and were left out."
        yield Problem(file.source, None, reason, skipped=False)


def _parts(structure: Structure, article: Element, pages: dict[str, Page], left: dict[str, set[int]]) -> Iterator[Page]:
    """The article's areas. Each word goes to the first article that has it, and is taken from those that are `left`."""
    for name, begin, end in structure.areas(article):
        if (page := pages.get(name)) is None or (begin and begin not in page.spans):
            continue
        first = page.spans[begin] if begin else range(len(page.words))
        places = [at for at in range(first.start, page.spans.get(end or "", first).stop) if at in left[name]]
        left[name].difference_update(places)
        yield Page(page.number, [page.words[at] for at in places])


def _first(descriptions: Iterable[Element], *paths: str) -> str:
    found = (element.text or "" for path in paths for each in descriptions for element in find(each, path))
    return next(filter(str.strip, found), "")


def _fields(descriptions: list[Element]) -> dict[str, str]:
    names = (name for each in descriptions for name in find(each, ".//mods/name") if _is_author(name))
    authors = (
        name.findtext("{*}displayForm")
        or " ".join(part.text or "" for part in find(name, "namePart") if part.get("type") != "date")
        for name in names
    )
    return {
        "title": _first(
            descriptions, ".//mods/titleInfo/title", ".//relatedItem/titleInfo/title", ".//xmlData/*/title"
        ),
        "author": "; ".join(filter(None, authors)),
    }


def _is_author(name: Element) -> bool:
    return (name.findtext(".//{*}roleTerm") or "aut").lower() in ("aut", "author", "cre", "creator")


def _is_of_scan(date: Element) -> bool:
    origin = date.getparent()
    return (
        "digiti" in origin.get("eventType", "").lower() or "electronic" in (origin.findtext("{*}edition") or "").lower()
    )


def _dated(draft: Draft, descriptions: list[Element], options: ReadOptions) -> Draft:
    """An issue's day wins over the year in which its newspaper began. 01.08.1821 is European."""
    dates = [date for path in _DATES for each in descriptions for date in find(each, path) if not _is_of_scan(date)]
    dates.sort(key=lambda date: (len(date.text or "") < 8, "relateditem" in map(name_of, date.iterancestors())))
    written = [(date.text or "").strip() for date in dates]
    written = [
        "-".join(each.split(".")[::-1]) if each.count(".") == 2 and each[-4:].isdigit() else each for each in written
    ]
    draft.take_date(filter(None, written), options, "the METS file")
    return draft
