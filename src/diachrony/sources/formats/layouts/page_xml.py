"""PAGE XML, as Transkribus, eScriptorium and OCR-D write it."""

import re
from collections.abc import Iterator

from diachrony.sources.formats.layouts.pages import BLOCK, LINE, SPACE, Page, Word, confidence
from diachrony.sources.formats.markup import Element, name_of

_PRINTERS_OWN = {"header", "footer", "page-number", "signature-mark", "catch-word"}
_STRUCTURE = re.compile(r"structure \{type:([\w-]+)")
_REGIONS = ("{*}TextRegion", "{*}TableCell")


def pages(root: Element) -> Iterator[Page]:
    for element in root.iter("{*}Page"):
        page, gap = Page(), BLOCK
        for region in _in_reading_order(element):
            marked = _STRUCTURE.search(region.get("custom", ""))
            kind, first = marked[1] if marked else region.get("type"), len(page.words)
            for line in [] if kind in _PRINTERS_OWN else _lines(region):
                for text, score in line:
                    page.words.append(Word(gap, text, score))
                    gap = SPACE
                gap = LINE if line else gap
            page.spans[region.get("id")] = range(first, len(page.words))
            if len(page.words) > first:
                gap = "" if kind == "drop-capital" else BLOCK
        yield page


def _index(element: Element) -> int:
    index = element.get("index", "")
    return int(index) if index.isdecimal() and len(index) < 9 else 0


def _in_reading_order(page: Element) -> list[Element]:
    """Regions that the order does not name come last, or with the region in which they lie."""
    ranks: dict[str, int] = {}
    waiting = page.findall("{*}ReadingOrder")
    while waiting:
        group = waiting.pop()
        ranks.setdefault(group.get("regionRef", ""), len(ranks))
        waiting += sorted(group, key=_index)[::-1]

    def rank(region: Element) -> int:
        names = (each.get("id") for each in (region, *region.iterancestors()))
        return next((ranks[name] for name in names if name in ranks), len(ranks))

    return sorted(page.iter(*_REGIONS), key=rank)


def _reading(element: Element) -> tuple[str, float | None]:
    """Of several, the one with the lowest index is the main one."""
    for best in sorted(element.iterfind("{*}TextEquiv"), key=_index)[:1]:
        return best.findtext("{*}Unicode") or best.findtext("{*}PlainText") or "", confidence(best.get("conf"))
    return "", None


def _lines(region: Element) -> list[list[tuple[str, float | None]]]:
    """The text of each line, or of its words where it has none. A region without lines may have its own."""
    lines = []
    for line in region.iterfind("{*}TextLine"):
        text, score = _reading(line)
        words = [_reading(word) for word in line.iterfind("{*}Word")]
        if score is None and (scores := [each for _, each in words if each is not None]):
            score = sum(scores) / len(scores)
        lines.append([(word, score) for word in text.split()] or [word for word in words if word[0].strip()])
    if any(lines) or any(name_of(child).endswith("region") for child in region):
        return lines
    text, score = _reading(region)
    return [[(word, score) for word in line.split()] for line in text.splitlines()]
