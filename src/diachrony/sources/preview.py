"""How a few documents of each kind of file would be read."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from diachrony.errors import DiachronyError
from diachrony.sources.cleaning.repairs import clean
from diachrony.sources.files import SourceFile, list_files
from diachrony.sources.formats import sniffing
from diachrony.sources.options import ReadOptions
from diachrony.sources.reading import Item, Sources
from diachrony.sources.records import Document, Problem
from diachrony.sources.tables.opening import OPENERS, open_table

COLUMNS = {
    **{"kind": str, "n_files": int, "file": str, "id": str, "date": str, "dated_by": str, "metadata": str},
    **{"n_words": int, "first_words": str, "last_words": str, "problem": str, "remark": str},
}
_FILES, _DOCUMENTS, _MOST_TRIED, _WORDS, _LONGEST_WORDS = 3, 2, 200, 15, 200


def _kind(item: Item) -> str:
    if not isinstance(item, SourceFile):
        return "not read" if isinstance(item, Problem) else "frame"
    with suppress(Exception):
        if item.suffix == ".xml":
            return f"xml <{sniffing.root_of(sniffing.start_of(item))}>"
    return item.suffix.removeprefix(".") or "no ending"


def _sample(sources: Sources, item: Item) -> list[Document | Problem]:
    """Its first documents, and what was said of the file until then."""
    documents: list[Document] = []
    problems: list[Problem] = []
    try:
        for each in islice(sources.read([item]), _MOST_TRIED):
            if isinstance(each, Problem):
                problems.append(each)
            elif len(documents) < _DOCUMENTS:
                documents.append(each)
            else:
                break
    except DiachronyError as error:
        problems.append(Problem(item.source, None, str(error).removeprefix(f"{item.source}: ")))
    return [*documents, *problems[:_DOCUMENTS]]


def _fields(found: Document | Problem) -> dict[str, Any]:
    if isinstance(found, Problem):
        return {"id": found.id, "problem" if found.skipped else "remark": found.reason}
    words = (found.text if found.tokens else clean(found.text).text).split()
    return {
        "id": found.id,
        "date": found.date.iso,
        "dated_by": f"{found.dated_by}: {found.date.written}",
        "metadata": "; ".join(f"{name}: {value}" for name, value in found.metadata.items()),
        "n_words": len(words),
        "first_words": " ".join(words[:_WORDS])[:_LONGEST_WORDS],
        "last_words": " ".join(words[-_WORDS:])[-_LONGEST_WORDS:],
    }


def _sources(given: Sequence[Any], options: ReadOptions) -> Sources:
    return Sources(given, replace(options, is_preview=True))


def single_files(given: Sequence[Any], options: ReadOptions) -> dict[str, Callable[[], list[Document | Problem]]]:
    """For each file that is no table, a function that reads its first documents."""
    sources = _sources(given, options)
    files = [item for item in sources.items if isinstance(item, SourceFile) and item.suffix not in OPENERS]
    return {file.source: partial(_sample, sources, file) for file in files}


def column_names(source: str, options: ReadOptions) -> list[str]:
    """The columns of the first tables in a source, as far as these can be opened."""
    names: list[str] = []
    tables = (each for each in list_files(source) if isinstance(each, SourceFile) and each.suffix in OPENERS)
    for file in islice(tables, _FILES):
        with suppress(Exception):
            names += open_table(file, options).columns.values()
    return list(dict.fromkeys(names))


def preview(given: Sequence[Any], options: ReadOptions) -> Iterator[dict[str, Any]]:
    """A row for each document or problem that is shown. The files are the first, middle and last of their kind."""
    sources, kinds = _sources(given, options), defaultdict(list)
    for item in sources.items:
        kinds[_kind(item)].append(item)
    for kind, items in kinds.items():
        for place in sorted({step * (len(items) - 1) // (_FILES - 1) for step in range(_FILES)}):
            for found in _sample(sources, items[place]):
                yield {"kind": kind, "n_files": len(items), "file": found.source, **_fields(found)}
