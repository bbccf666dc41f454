"""Which OCR format a page's file has."""

from diachrony.errors import DiachronyError
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.layouts import alto, hocr, page_xml
from diachrony.sources.formats.layouts.pages import Page
from diachrony.sources.formats.markup import decode_markup, name_of, parse_xml
from diachrony.sources.formats.sniffing import HOCR, root_of, start_of
from diachrony.sources.options import ReadOptions

READERS = {"alto": alto.pages, "pcgts": page_xml.pages}
ENDINGS = (".xml", ".alto", ".hocr", ".html")


def holds_page(file: SourceFile) -> bool:
    start = start_of(file)
    return root_of(start) in READERS or bool(HOCR.search(start))


def pages_in(file: SourceFile, options: ReadOptions) -> list[Page]:
    markup = decode_markup(file.read(), options.encoding)
    if HOCR.search(markup, 0, 10_000):
        return hocr.pages(markup)
    root = parse_xml(markup)[0]
    if name_of(root) not in READERS:
        raise DiachronyError("It is not ALTO, PAGE XML or hOCR.")
    return list(READERS[name_of(root)](root))
