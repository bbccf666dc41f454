"""Which module reads which file. A reader is imported when its first file is met."""

from collections.abc import Iterator, Sequence
from importlib import import_module

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile, explain
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Problem
lazy from diachrony.sources.formats.speeches import parlamint

IMAGES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".jp2")
_READERS = {
    **dict.fromkeys([".txt", ".text"], "text"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html_pages"),
    **dict.fromkeys([".xml", ".nxml", ".tei", ".alto"], "xml_files"),
    **dict.fromkeys([".vrt", ".vert"], "vrt"),
    **dict.fromkeys([".conllu", ".conll"], "conllu"),
    **dict.fromkeys([".coha", ".wlp"], "coha"),
    **dict.fromkeys([".ris", ".isi", ".ciw", ".nbib", ".medline"], "bibliographies.tagged"),
    **dict.fromkeys([".bib", ".bibtex"], "bibliographies.bibtex"),
    **dict.fromkeys([".jstor", ".ngrams"], "bibliographies.jstor"),
    **dict.fromkeys(IMAGES, "scans.images"),
    ".pubmed": "bibliographies.pubmed",
    ".parlamint": "speeches.parlamint",
    ".mets": "layouts.mets",
    ".hocr": "layouts.hocr",
    ".epub": "books.epub",
    ".docx": "books.docx",
    ".odt": "books.odt",
    ".pdf": "scans.pdf",
}
# These stream, however large the file is.
_QUICK_READERS = {"text", "vrt", "conllu", "coha", "bibliographies.tagged", "speeches.parlamint", None}
_ADVICE = {
    **dict.fromkeys([".doc", ".rtf", ".pages"], "Save it as DOCX or as plain text."),
    ".djvu": "Convert it to PDF.",
    **dict.fromkeys([".tar", ".tgz", ".7z", ".rar", ".bz2", ".xz"], "Unpack it first."),
    ".zip": "An archive inside an archive is not opened. Unpack the outer one first.",
}


def is_readable(file: SourceFile) -> bool:
    return file.suffix in _READERS


def may_be_scan(file: SourceFile) -> bool:
    return _READERS.get(file.suffix, "").startswith("scans.")


def is_slow(file: SourceFile) -> bool:
    """Whether parsing the file costs more than sending it to another process."""
    return _READERS.get(file.suffix) not in _QUICK_READERS


def read_file(file: SourceFile, options: ReadOptions) -> Iterator[Draft | Problem]:
    """Everything in one file that is not a table. A failure ends this file only."""
    count = 0
    try:
        if not is_readable(file):
            kind = f"ending in {file.suffix}" if file.suffix else "with no ending"
            advice = _ADVICE.get(file.suffix, "If it is plain text, let its name end in .txt.")
            raise DiachronyError(f"Files {kind} are not read. {advice}")
        if file.size == 0:
            raise DiachronyError("The file is empty.")
        items = import_module(f"diachrony.sources.formats.{_READERS[file.suffix]}").read(file, options)
        for item in parlamint.with_details(file, items, options) if file.name.startswith("ParlaMint-") else items:
            count += 1
            yield item
        if not count:
            raise DiachronyError("The file holds no text.")
    except Exception as error:  # Each library has its own errors for damaged input.
        yield failure(file.source, error, count)


def failure(source: str, error: Exception, count: int) -> Problem:
    """The account of a file that failed after `count` documents."""
    return Problem(source, None, explain(error) + (f" Reading stopped after {count:,} documents." if count else ""))


def read_batch(batch: tuple[Sequence[SourceFile], ReadOptions]) -> list[list[Draft | Problem]]:
    """The work of one process: a list of results for each file."""
    files, options = batch
    return [list(read_file(file, options)) for file in files]
