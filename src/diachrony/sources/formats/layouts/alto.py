"""ALTO, in which libraries keep the OCR of newspapers and books."""

from collections.abc import Iterator

from lxml import etree

from diachrony.sources.formats.layouts.pages import BLOCK, LINE, SPACE, Page, Word, confidence, page_number
from diachrony.sources.formats.markup import Element, name_of

_RUNNING_HEADS = ("topmargin", "bottommargin")


def pages(root: Element) -> Iterator[Page]:
    for element in root.iter("{*}Page"):
        yield _page(element)


def _page(root: Element) -> Page:
    page, gap = Page(page_number(root.get("PRINTED_IMG_NR")) or page_number(root.get("PHYSICAL_IMG_NR"))), BLOCK
    words, is_whole = page.words, False
    starts: list[int] = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            page.spans[element.get("ID")] = range(starts.pop(), len(words))
            continue
        starts.append(len(words))
        name = name_of(element)
        if name == "string":
            part, whole = element.get("SUBS_TYPE"), element.get("SUBS_CONTENT")
            if part == "HypPart2" and is_whole:
                is_whole = False
                continue
            is_whole = part == "HypPart1" and bool(whole)
            if text := (whole if is_whole else element.get("CONTENT", "")).strip():
                words.append(Word(gap, text, confidence(element.get("WC"))))
                gap = SPACE
        elif name == "hyp" and words and not is_whole:
            words[-1] = words[-1]._replace(text=words[-1].text.removesuffix("-") + "-")
        elif name == "textline" and gap != BLOCK:
            gap = LINE
        elif name == "textblock":
            gap = BLOCK
        elif name in _RUNNING_HEADS:
            walk.skip_subtree()
    return page
