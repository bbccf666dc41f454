"""JSTOR's data for research: a text in `ocr`, with a file of the same name in `metadata`."""

import re
from collections.abc import Iterator

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats import jats
from diachrony.sources.formats.markup import decode_markup, parse_xml
from diachrony.sources.formats.text import decode
from diachrony.sources.options import ReadOptions

# These files are not XML: they leave & and < bare.
_PAGE_MARK, _OTHER_MARK = re.compile(r"<page(?: [^<>]*)?>"), re.compile(r"</page>|</?plain_text>")
_COUNTS_ONLY = "It has counts of words and no text. Ask JSTOR for the full text."


def description_of(file: SourceFile) -> SourceFile | None:
    return file.beside(f"../metadata/{file.stem}.xml") or file.beside(f"{file.stem}.xml")


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    if file.suffix == ".ngrams":
        raise DiachronyError(_COUNTS_ONLY)
    before, *pages = (_OTHER_MARK.sub("", part) for part in _PAGE_MARK.split(decode(file.read(), options.encoding)))
    draft = Draft("")
    draft.take_pages([page.strip() + "\n" for page in pages] or [before])
    if description := description_of(file):
        jats.describe(parse_xml(decode_markup(description.read(), options.encoding))[0], draft, options)
    yield draft
