"""EPUB. The book is one document."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft, only_digital
from diachrony.sources.files import SourceFile
from diachrony.sources.formats import html_pages
from diachrony.sources.formats.books.packages import Package, dublin_core
from diachrony.sources.formats.markup import Element
from diachrony.sources.options import ReadOptions

_OF_WORK = ("original-publication", "creation")
_NOT_THE_TEXT = {"cover", "toc", "title-page", "copyright-page", "colophon"}


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    package = Package(file)
    listed = (each.get("full-path", "") for each in package.xml("META-INF/container.xml").iter("{*}rootfile"))
    path = next((each for each in listed if each.endswith(".opf")), "content.opf")
    description = package.xml(path)
    chapters = list(_chapters(description, posixpath.dirname(path)))
    if "META-INF/encryption.xml" in package:
        locked = {
            unquote(each.get("URI", "")) for each in package.xml("META-INF/encryption.xml").iter("{*}CipherReference")
        }
        if not locked.isdisjoint(chapters):
            raise DiachronyError("The book is locked against copying, and cannot be read.")
    draft = Draft("\n\n".join(filter(None, (html_pages.xhtml_text(package.markup(name)) for name in chapters))))
    title, authors = (dublin_core(description, name) for name in ("title", "creator"))
    draft.describe(title=title[0].text if title else "", author="; ".join(each.text for each in authors))
    dates = dublin_core(description, "date")
    draft.take_date(
        (each.text for each in dates if not set(_OF_WORK).isdisjoint(each.values())), options, "the book's description"
    )
    if dates and not draft.date:
        draft.undated = draft.undated or only_digital(dates[0].text.strip()[:10])
    yield draft


def _chapters(description: Element, folder: str) -> Iterator[str]:
    """In the order of reading. A guide's entry for a whole file, such as the cover, keeps that file out."""
    items = {each.get("id"): each for each in description.iter("{*}item")}
    apart = {each.get("href") for each in description.iter("{*}reference") if each.get("type") in _NOT_THE_TEXT}
    spine = [items[name] for each in description.iter("{*}itemref") if (name := each.get("idref")) in items]
    for item in spine:
        is_apart = item.get("href") in apart or "nav" in item.get("properties", "").split()
        if "html" in item.get("media-type", "html") and not (is_apart and len(spine) > len(apart)):
            yield posixpath.normpath(posixpath.join(folder, unquote(item.get("href", ""))))
