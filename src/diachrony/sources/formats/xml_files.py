"""Tell TEI from JATS, and find the documents in a file that holds several."""

from collections.abc import Iterator

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats import html_pages, jats, tei
from diachrony.sources.formats.markup import Element, decode_markup, name_of, parse_xml
from diachrony.sources.options import ReadOptions

_READERS = {"tei": tei.read_element, "tei.2": tei.read_element, "article": jats.read_element}


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    """One draft for each `TEI` or `article` element."""
    root, unknown = parse_xml(decode_markup(file.read(), options.encoding))
    if name_of(root) == "html":
        yield from html_pages.read(file, options)
        return
    documents = list(_documents(root))
    if not documents:
        raise DiachronyError(
            f"The XML begins with <{name_of(root)}>, and is neither TEI nor JATS. "
            "Convert it to TEI or plain text. If it has one token a line, let its name end in .vrt."
        )
    for number, element in enumerate(documents, 1):
        draft = _READERS[name_of(element)](element, options)
        if len(documents) > 1:
            draft.row, draft.id = number, element.get("{http://www.w3.org/XML/1998/namespace}id")
        if unknown and number == 1:
            draft.notes.append(f"These entities are defined outside the file, and were left out: {', '.join(unknown)}.")
        yield draft


def _documents(root: Element) -> Iterator[Element]:
    waiting = [root]
    while waiting:
        element = waiting.pop()
        parts = {name_of(child) for child in element}
        if name_of(element) in _READERS and parts & {"teiheader", "text", "front", "body"} and "tei" not in parts:
            yield element
        else:
            waiting += reversed(element)
