"""Images of pages. A file is one document."""

from collections.abc import Iterator

from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.layouts.pages import draft_of
from diachrony.sources.formats.scans import ocr
from diachrony.sources.options import ReadOptions


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    yield draft_of(ocr.pages_of(file, None, options))
