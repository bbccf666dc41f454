"""What a METS file says: the files of its pages, and the parts of them that make each article."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from diachrony.sources.files import SourceFile
from diachrony.sources.formats.layouts.page_files import ENDINGS, holds_page
from diachrony.sources.formats.layouts.pages import page_number
from diachrony.sources.formats.markup import Element, decode_markup, find, parse_xml
from diachrony.sources.options import ReadOptions

_ARTICLES = ("article", "advert", "notice", "obituary", "review", "letter", "contained_work", "containedwork")
_PARTS = ("section", "chapter", "illustration", "table", "map", "aside")


class Area(NamedTuple):
    """The words from the element `begin` to `end` in a file. Without `begin`, all of them."""

    file: str
    begin: str | None
    end: str | None


def _link(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "").removeprefix("#")


def kind_of(division: Element) -> str:
    return str(division.get("TYPE", "")).lower()


class Structure:
    def __init__(self, file: SourceFile, options: ReadOptions) -> None:
        self.file, self.root = file, parse_xml(decode_markup(file.read(), options.encoding))[0]
        self._divisions = {each.get("ID"): each for each in self.root.iter("{*}div")}
        self.locations = {
            each.getparent().get("ID"): unquote(_link(each, "href")).replace("\\", "/")
            for each in self.root.iter("{*}FLocat")
        }

    def beside(self, location: str) -> SourceFile | None:
        """A file that it names, if that is here. Of an address on the web, the last parts are tried."""
        parts = [part for part in location.removeprefix("file:").split("/") if part not in ("", ".")]
        paths = dict.fromkeys("/".join(parts[-n:]) for n in (3, 2, 1))
        return next(filter(None, map(self.file.beside, paths)), None) if parts else None

    @cached_property
    def page_files(self) -> dict[str, tuple[SourceFile | None, int | None]]:
        """By its id, one file of text for each page, or None if that is not here, with the page's number."""
        texts = {name: self.beside(place) for name, place in self.locations.items() if place.lower().endswith(ENDINGS)}
        texts = {name: file for name, file in texts.items() if file is None or holds_page(file)}
        in_articles = {area.file for article in self.articles for area in self.areas(article) if area.begin}
        found = {}
        for division in self.root.iter("{*}div"):
            names = [each.get("FILEID") for each in find(division, "fptr", "fptr//area") if each.get("FILEID") in texts]
            if (
                names
                and ("page" in kind_of(division) or kind_of(division) == "object")
                and "area" not in kind_of(division)
            ):
                best = max(names, key=lambda name: (texts[name] is not None, name in in_articles))
                found[best] = texts[best], page_number(division.get("ORDERLABEL")) or page_number(division.get("ORDER"))
        return found or {name: (file, number) for number, (name, file) in enumerate(texts.items(), 1)}

    @cached_property
    def articles(self) -> list[Element]:
        """The outermost ones."""
        divisions = [each for each in self.root.iter("{*}div") if any(name in kind_of(each) for name in _ARTICLES)]
        known = set(divisions)
        return [each for each in divisions if known.isdisjoint(each.iterancestors())]

    @cached_property
    def _links(self) -> dict[str, list[str]]:
        links = defaultdict(list)
        for link in self.root.iter("{*}smLink"):
            links[_link(link, "from")].append(_link(link, "to"))
        for group in self.root.iter("{*}smLinkGrp"):
            names = [_link(each, "href") for each in group.iter("{*}smLocatorLink")]
            links[names[0] if names else ""] += names[1:]
        return links

    def areas(self, division: Element) -> Iterator[Area]:
        """Those in the division itself, or in the physical divisions that are linked to it."""
        linked = [name for each in division.iter("{*}div") for name in self._links.get(each.get("ID"), ())]
        for holder in [division, *(self._divisions[name] for name in linked if name in self._divisions)]:
            for each in holder.iter("{*}fptr", "{*}area"):
                if each.get("FILEID") and not len(each):
                    yield Area(each.get("FILEID"), each.get("BEGIN"), each.get("END"))

    @cached_property
    def _descriptions(self) -> dict[str, Element]:
        return {each.get("ID"): each for each in self.root.iter("{*}dmdSec")}

    def descriptions(self, division: Element) -> list[Element]:
        return [self._descriptions[name] for name in division.get("DMDID", "").split() if name in self._descriptions]

    @cached_property
    def of_whole(self) -> list[Element]:
        """The descriptions that belong to no article, section or picture."""
        parts = (
            each for each in self._divisions.values() if any(name in kind_of(each) for name in (*_ARTICLES, *_PARTS))
        )
        own = {each for part in parts for each in self.descriptions(part)}
        return [each for each in self._descriptions.values() if each not in own]
