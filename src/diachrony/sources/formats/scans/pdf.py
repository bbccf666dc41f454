"""PDF files, by their text layer or by OCR."""

import re
from collections.abc import Iterator
from statistics import fmean

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.layouts.pages import draft_of
from diachrony.sources.formats.scans import pdf_layout, pdfium
from diachrony.sources.formats.scans.pdf_layout import Line, Page
from diachrony.sources.options import ReadOptions
lazy from diachrony.sources.formats.scans import ocr

# A scanned page may bear a library's stamp or a running head as text.
_WORDS_OF_STAMP = 15
_WORD = re.compile(r"[^\W\d_]{2}")
_JSTOR_COVER = re.compile(r"Early Journal Content on JSTOR|Your use of the JSTOR archive|Stable URL: ?\S*jstor\.org")
_JSTOR_STAMP = re.compile(
    r"This content downloaded (?:from|on)|All use subject to .*(?:jstor|JSTOR)|^[\d.]+ on .* UTC$"
)
_JSTOR_SOURCE = re.compile(r"Source: (?P<journal>.{1,200}?)(?: ?, [^()]{0,80})?\((?P<date>[^()]{0,30}\d{4})\), pp?\.")
_JSTOR_AUTHOR = re.compile(r"(?P<title>.{1,500}?) Author\(s\): (?P<author>.{1,500}?) (?:Source:|Reviewed work)")
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s,;]+")
_NO_TITLE = re.compile(r"^(?:untitled|microsoft word|unknown)|\.\w{3,4}$|^\S*$", re.IGNORECASE)


def contents(file: SourceFile) -> tuple[list[Page], dict[str, str]]:
    """The lines of each page, and the file's properties."""
    found = pdfium.ask("contents", file)
    return [[Line(*line) for line in page] for page in found["pages"]], found["properties"]


def _unstamped(page: Page) -> Page:
    return [line for line in page if not _JSTOR_STAMP.search(line.text)]


def scanned_pages(pages: list[Page], options: ReadOptions) -> list[int]:
    """The numbers of those that OCR is to read. A preview takes the first and the last."""
    if not options.ocr:
        return []
    counts = [
        sum(bool(_WORD.search(word)) for line in _unstamped(page) for word in line.text.split()) for page in pages
    ]
    numbers = [number for number, count in enumerate(counts) if count <= _WORDS_OF_STAMP]
    return sorted({*numbers[:1], *numbers[-1:]}) if options.is_preview else numbers


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    """A file is one document. The date on which the PDF was made is never used."""
    pages, properties = contents(file)
    draft = Draft("", metadata=_properties(properties))
    scans = {number: draft_of(ocr.pages_of(file, number, options)) for number in scanned_pages(pages, options)}
    has_cover = bool(pages) and _read_cover(pages[0], draft, options)
    pages = pdf_layout.without_running_heads(
        [[] if has_cover and not at else _unstamped(page) for at, page in enumerate(pages)]
    )
    texts = list(map(pdf_layout.page_text, pdf_layout.without_references(pages)))
    scans = {number: scan for number, scan in scans.items() if len(scan.text) > len(texts[number])}
    for number, scan in scans.items():
        texts[number] = scan.text + "\n"
    scores = [(float(scan.metadata.get("ocr_confidence", 0)), len(scan.text)) for scan in scans.values()]
    draft.describe(ocr_confidence=f"{fmean(*zip(*scores, strict=True)):.3f}" if scores else None)
    blank = sum(not _WORD.search(text) for text in texts[has_cover:])
    if blank == len(pages) - has_cover:
        raise DiachronyError(
            "OCR found no text in it." if options.ocr else "The PDF is a scan with no text, and needs OCR. Give --ocr."
        )
    if blank > len(pages) / 5 and not options.ocr:
        draft.notes.append(f"{blank} of its {len(pages)} pages have no text. If they are scans, give --ocr.")
    draft.take_pages(texts)
    yield draft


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
        draft.take_date([source["date"], source["date"][-4:]], options, "JSTOR's cover sheet")
    if credit := _JSTOR_AUTHOR.match(text):
        draft.metadata.update(credit.groupdict())
    return True
