"""PDF files that have a text layer."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate
from typing import Any

import pypdfium2

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats import pdf_layout
from diachrony.sources.formats.pdf_layout import Line
from diachrony.sources.options import ReadOptions

_LINE = re.compile("[^\r\n\ufffe\x02]+[\ufffe\x02]?")  # PDFium marks a hyphen that ends a line, and drops the break.
_WORD = re.compile(r"[^\W\d_]{2}")
_JSTOR_COVER = re.compile(r"Early Journal Content on JSTOR|Your use of the JSTOR archive|Stable URL: ?\S*jstor\.org")
_JSTOR_STAMP = re.compile(
    r"This content downloaded (?:from|on)|All use subject to .*(?:jstor|JSTOR)|^[\d.]+ on .* UTC$"
)
_JSTOR_SOURCE = re.compile(r"Source: (?P<journal>.{1,200}?)(?: ?, [^()]{0,80})?\((?P<date>[^()]{0,30}\d{4})\), pp?\.")
_JSTOR_AUTHOR = re.compile(r"(?P<title>.{1,500}?) Author\(s\): (?P<author>.{1,500}?) (?:Source:|Reviewed work)")
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s,;]+")
_NO_TITLE = re.compile(r"^(?:untitled|microsoft word|unknown)|\.\w{3,4}$|^\S*$", re.IGNORECASE)


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    """A file is one document. The date on which the PDF was made is never used."""
    try:
        document = pypdfium2.PdfDocument(file.path if file.is_plain else file.read())
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise DiachronyError("The PDF has a password. Save a copy without one.") from None
        raise
    with closing(document):
        pages = [_lines(document[number]) for number in range(len(document))]
        draft = Draft("", metadata=_properties(document.get_metadata_dict()))
    has_cover = bool(pages) and _read_cover(pages[0], draft, options)
    pages = [[line for line in page if not _JSTOR_STAMP.search(line.text)] for page in pages]
    if has_cover:
        pages[0] = []
    pages = pdf_layout.without_running_heads(pages)
    blank = sum(not any(_WORD.search(line.text) for line in page) for page in pages[has_cover:])
    if blank == len(pages) - has_cover:
        raise DiachronyError("The PDF is a scan with no text, and needs OCR first, for example with OCRmyPDF.")
    if blank > len(pages) / 5:
        draft.notes.append(f"{blank} of its {len(pages)} pages have no text. If they are scans, they need OCR.")
    texts = list(map(pdf_layout.page_text, pdf_layout.without_references(pages)))
    draft.text = "".join(texts)
    draft.page_offsets = list(accumulate(map(len, texts[:-1]), initial=0))
    yield draft


def _lines(page: Any) -> list[Line]:
    """The page's lines in the order that the file stores them, placed as shares of the upright page."""
    with closing(page), closing(page.get_textpage()) as layer:
        left, bottom, right, top = page.get_bbox()
        rotation = page.get_rotation()
        text = layer.get_text_range(errors="replace")
        wide = max(text, default="") > "\uffff"

        def centre(offset: int) -> tuple[float, float]:
            offset = len(text[:offset].encode("utf-16-le")) // 2 if wide else offset
            index = pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(layer, offset)
            box = layer.get_charbox(min(max(index, 0), layer.count_chars() - 1), loose=True)
            x = ((box[0] + box[2]) / 2 - left) / (right - left or 1)
            y = (top - (box[1] + box[3]) / 2) / (top - bottom or 1)
            return {90: (1 - y, x), 180: (1 - x, 1 - y), 270: (y, 1 - x)}.get(rotation, (x, y))

        lines = []
        for match in _LINE.finditer(text):
            if content := match[0].strip():
                start = match.end() - len(match[0].lstrip())
                (first, height), (last, _) = centre(start), centre(start + len(content) - 1)
                lines.append(Line(content.replace("\ufffe", "-").replace("\x02", "-"), first, last, height))
        return lines


def _properties(properties: dict[str, str]) -> dict[str, str]:
    """A file's author is only believed beside a real title: otherwise it is the name of whoever scanned it."""
    metadata = {}
    if not _NO_TITLE.search(title := properties.get("Title", "").strip()):
        metadata = {"title": title, "author": properties.get("Author", "").strip().replace(" ; ", "; ")}
    if doi := _DOI.search(properties.get("Subject", "")):
        metadata["doi"] = doi[0]
    return {key: value for key, value in metadata.items() if value}


def _read_cover(page: list[Line], draft: Draft, options: ReadOptions) -> bool:
    """Whether the page is JSTOR's cover sheet. Its citation gives the date and the fields."""
    text = " ".join(line.text for line in page)
    if not _JSTOR_COVER.search(text):
        return False
    if source := _JSTOR_SOURCE.search(text):
        draft.metadata["journal"] = source["journal"].strip()
        draft.take_date([source["date"], source["date"][-4:]], options)
    if credit := _JSTOR_AUTHOR.match(text):
        draft.metadata.update(credit.groupdict())
    return True
