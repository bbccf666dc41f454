"""hOCR, the HTML that Tesseract and other OCR engines write."""

import re
from collections.abc import Iterator

from lxml import etree

from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats import html_pages
from diachrony.sources.formats.layouts.pages import BLOCK, LINE, SPACE, Page, Word, confidence, draft_of, page_number
from diachrony.sources.formats.markup import Element, decode_markup
from diachrony.sources.options import ReadOptions

# Tesseract calls the lines of headings, captions and floats by these other names.
_LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_caption", "ocr_textfloat", "ocr_footer"}
_BLOCKS = {"ocr_par", "ocr_carea", "ocrx_block"}
_CONFIDENCE, _PRINTED, _PHYSICAL = (re.compile(rf"\b{name} \"?([\d.]+)") for name in ("x_wconf", "lpageno", "ppageno"))


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    """A file is one document."""
    yield draft_of(pages(decode_markup(file.read(), options.encoding)))


def pages(markup: str) -> list[Page]:
    root = html_pages.parse(markup)
    elements = [each for each in root.iter("div", "span") if "ocr_page" in each.get("class", "").split()]
    found = [_page(element) for element in elements or [root]]
    if len({page.number for page in found}) < len(found):
        for page in found:
            page.number = None
    return found


def _number(title: str) -> int | None:
    if printed := _PRINTED.search(title):
        return page_number(printed[1])
    physical = _PHYSICAL.search(title)
    return (page_number(physical[1]) or 0) + 1 if physical else None


def _page(root: Element) -> Page:
    page, gap = Page(_number(root.get("title", ""))), BLOCK

    def add(text: str | None, score: float | None = None) -> None:
        nonlocal gap
        for word in (text or "").split():
            page.words.append(Word(gap, word, score))
            gap = SPACE

    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        classes = set(element.get("class", "").split())
        if event == "end":
            add(element.tail if element is not root else None)
            continue
        if classes & _BLOCKS or element.tag == "p":
            gap = BLOCK
        elif (classes & _LINES or element.tag == "br") and gap != BLOCK:
            gap = LINE
        holds_words = any(child.get("class") for child in element)
        if "ocr_pageno" in classes or element.tag in ("head", "script", "style"):
            walk.skip_subtree()
        elif classes & {"ocrx_word", "ocr_word"}:
            score = _CONFIDENCE.search(element.get("title", ""))
            letters = "".join(part.strip() if holds_words else part for part in element.itertext())
            add(letters, confidence(f"{score[1]}e-2") if score else None)
            walk.skip_subtree()
        elif classes & _LINES and not holds_words:
            add("".join(element.itertext()))
            walk.skip_subtree()
        else:
            add(element.text)
    return page
