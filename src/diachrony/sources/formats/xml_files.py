"""Tell the dialects of XML apart, and find the documents in a file that holds several."""

from collections.abc import Iterator

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats import any_xml, html_pages, jats
from diachrony.sources.formats.editions import tei
from diachrony.sources.formats.layouts import page_files, pages
from diachrony.sources.formats.markup import XML_ID, Element, decode_markup, name_of, parse_xml
from diachrony.sources.formats.speeches import hansard, old_bailey, parlamint
from diachrony.sources.formats.xml_advice import unknown_dialect
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Problem

_READERS = {"tei": tei.read_element, "tei.2": tei.read_element, "article": jats.read_element}


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft | Problem]:
    root, unknown = parse_xml(decode_markup(file.read(), options.encoding))
    for item in _read(root, file, options):
        if unknown and isinstance(item, Draft):
            item.notes.append(f"These entities are defined outside the file, and were left out: {', '.join(unknown)}.")
            unknown = []
        yield item


def _read(root: Element, file: SourceFile, options: ReadOptions) -> Iterator[Draft | Problem]:
    """The user's names win in a file that has such records."""
    name = name_of(root)
    if options.record and (records := any_xml.records_in(root, options.record)):
        yield from any_xml.read_records(records, options)
    elif name == "html":
        yield from html_pages.read(file, options)
    elif name in page_files.READERS:
        yield pages.draft_of(page_files.READERS[name](root))
    elif name == "publicwhip":
        yield from hansard.read_they_work_for_you(root, file, options)
    elif name in hansard.HISTORIC_ROOTS and root.find(".//member") is not None:
        yield from hansard.read_historic(root, file, options)
    elif name in ("tei", "tei.2", "div0", "div1") and old_bailey.is_proceedings(root):
        yield from old_bailey.read_element(root, file, options)
    elif documents := list(_documents(root)):
        yield from _editions(documents, file, options)
    elif name in ("teicorpus", "listperson", "listorg", "taxonomy"):
        raise DiachronyError("It describes a corpus or its people, and holds no text.")
    else:
        raise unknown_dialect(root)


def _editions(documents: list[Element], file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    for number, element in enumerate(documents, 1):
        if parlamint.is_sitting(element):
            yield from parlamint.read_element(element, file, options)
            continue
        draft = _READERS[name_of(element)](element, options)
        if len(documents) > 1:
            draft.row, draft.id = number, element.get(XML_ID)
        yield draft


def _documents(root: Element) -> Iterator[Element]:
    waiting = [root]
    while waiting:
        element = waiting.pop()
        parts = {name_of(child) for child in element}
        is_other_article = name_of(element) == "article" and "front" not in parts and parts - {"body", "back"}
        has_parts = parts & {"teiheader", "text", "front", "body"} and "tei" not in parts
        if name_of(element) in _READERS and has_parts and not is_other_article:
            yield element
        else:
            waiting += reversed(element)
