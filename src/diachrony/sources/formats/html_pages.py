"""Web pages, without their menus and scripts."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lxml import etree

from diachrony.sources.dates.parsing import dates_in_name
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.markup import Element, Role, decode_markup, flatten, one_line, roles
from diachrony.sources.limits import too_deep
from diachrony.sources.options import ReadOptions

_ROLES = roles(
    BLOCK="p div h1 h2 h3 h4 h5 h6 li dt dd blockquote pre section article main header footer aside tr hr center "
    "caption figcaption address ul ol table",
    SPACED="td th",
    OMIT="title script style noscript template nav button select textarea svg math iframe object",
    LINE="br",
)
_OMITTED_ROLES = {"navigation", "banner", "contentinfo", "search", "doc-noteref", "doc-pagebreak", "doc-bibliography"}
_OMITTED_CLASSES = {"pagenum", "reference", "references", "mw-editsection"}
_OMITTED_PARTS_OF_BOOK = {
    "noteref",
    "pagebreak",
    "toc",
    "titlepage",
    "halftitlepage",
    "copyright-page",
    "imprint",
    "colophon",
}
_SELF_CLOSED = re.compile(r"<(?!br\b)(\w+)((?:\s[^<>]{0,1000})?)/>")
_FIELDS = {
    "title": ("citation_title", "dc.title", "dcterms.title", "og:title"),
    "author": ("citation_author", "dc.creator", "dcterms.creator", "author"),
    "journal": ("citation_journal_title",),
    "doi": ("citation_doi",),
}
_DATES = [
    "citation_publication_date",
    "citation_date",
    "dc.date",
    "dc.date.issued",
    "dcterms.issued",
    "dcterms.date",
    "date",
    "year",
]
_WEB_DATES = ("article:published_time", "datepublished")


def _role(element: Element, name: str) -> Role:
    if element.attrib and (
        element.get("hidden") is not None
        or element.get("role") in _OMITTED_ROLES
        or not _OMITTED_PARTS_OF_BOOK.isdisjoint(element.get("epub:type", "").split())
        or not _OMITTED_CLASSES.isdisjoint(element.get("class", "").split())
    ):
        return Role.OMIT
    if name == "footer" and element.getparent().tag == "body":
        return Role.OMIT
    return _ROLES.get(name, Role.INLINE)


def parse(markup: str) -> Element:
    """The tree of a page or of a fragment."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup.encode() + b" ", parser)
    if any("depth" in error.message for error in parser.error_log):
        raise too_deep()
    return etree.Element("html") if root is None else root


def page_text(root: Element) -> str:
    """The page's `main` element if it has one, or else all of it."""
    return flatten(root.findall(".//main")[:1], _role) or flatten([root, *root.itersiblings()], _role)


def xhtml_text(markup: str) -> str:
    """HTML would take <title/> or <a/> for an element that is never closed."""
    return page_text(parse(_SELF_CLOSED.sub(r"<\1\2></\1>", markup)))


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    """A page is one document. A year in the file's name beats the page's own, which is often that of the upload."""
    root = parse(decode_markup(file.read(), options.encoding))
    tags = defaultdict(list)
    for tag in root.iter("meta"):
        if content := tag.get("content", "").strip():
            tags[(tag.get("name") or tag.get("property") or tag.get("itemprop") or "").lower()].append(content)
    draft = Draft(page_text(root))
    fields = {field: next(filter(None, map(tags.get, names)), []) for field, names in _FIELDS.items()}
    fields["title"] = fields["title"][:1] or [one_line(root.iter("title", "h1"), _role)]
    draft.metadata = {field: "; ".join(values) for field, values in fields.items() if any(values)}
    times = [time.get("datetime") for time in root.iterfind(".//time[@datetime]")]
    dates = [date for name in (*_DATES, *_WEB_DATES) for date in tags[name]]
    draft.take_date([*dates, *(times if len(times) == 1 else [])], options, "the page's own tags")
    named = dates_in_name(file.stem)
    if draft.date and named and named[0].day.year != draft.date.day.year:
        draft.notes.append(f"The page says {draft.date.written}, but the date in its name was used.")
        draft.date, draft.dated_by = named[0], "its name"
    yield draft
