"""Images of pages. A file is one document."""

from collections.abc import Iterator

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.layouts.pages import draft_of
from diachrony.sources.formats.scans import ocr
from diachrony.sources.options import ReadOptions


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    if not options.ocr:
        raise DiachronyError("An image needs OCR. Give --ocr.")
    yield draft_of(ocr.pages_of(file, None, options))
