"""Read any mix of files, folders, archives and frames as one stream of documents."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any, cast

from diachrony.errors import DiachronyError
from diachrony.sources.dates.naming import Names
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile, explain, list_files
from diachrony.sources.formats import readers
from diachrony.sources.formats.companions import Companions
from diachrony.sources.formats.sniffing import sniffed
from diachrony.sources.limits import MEGABYTE
from diachrony.sources.metadata import columns, gutenberg
from diachrony.sources.metadata.joining import FileIndex, Metadata, file_column
from diachrony.sources.options import NeedsOption, ReadOptions, Run
from diachrony.sources.records import Document, Problem
from diachrony.sources.tables import opening, text_column
from diachrony.sources.tables.frames import table_from_frame
from diachrony.sources.tables.grid import Table
lazy from diachrony.sources.formats.scans.recognising import recognise

__all__ = ["ReadOptions", "read_sources", "source_files"]

Item = SourceFile | Table | Problem
_BATCH_FILES = 16
_BATCH_BYTES = 4 * MEGABYTE


def read_sources(sources: Sequence[Any], options: ReadOptions, *, run: Run = map) -> Iterator[Document | Problem]:
    """The documents in paths, globs and frames, and a `Problem` for every file or row that gave none.

    `run` is an ordered, lazy map, through which batches of PDF, XML and HTML files pass. A missing path, and a
    question about the only table or about a metadata table, raise `DiachronyError`.
    """
    found = Sources(sources, options)
    yield from found.read(found.items, run)
    for table in found.metadata:
        yield from table.problems()


class Sources:
    """The `items` that hold documents, and the `metadata` tables that describe them."""

    def __init__(self, sources: Sequence[Any], options: ReadOptions) -> None:
        items = _list(sources, options)[0]
        files = [item for item in items if isinstance(item, SourceFile) and readers.is_readable(item)]
        self.metadata = _find_metadata(items, files, options)
        described = {table.source for table in self.metadata}
        self.items = [_unless_spare(item, self.metadata) for item in items if item.source not in described]
        self._reader, self._options = _Reader(self.items, self.metadata, options), options

    def read(self, items: Sequence[Item], run: Run = map) -> Iterator[Document | Problem]:
        options, files = self._options, [item for item in items if isinstance(item, SourceFile) and not _is_table(item)]
        if options.ocr and (scans := list(filter(readers.may_be_scan, files))):
            recognise(scans, options, run)
        # A preview stops early in a file, which a worker would read to its end.
        slow = dict.fromkeys(() if options.is_preview else filter(readers.is_slow, files))
        parsed = chain.from_iterable(
            run(readers.read_batch, ((batch, options) for batch in _batches(list(slow)))) if slow else []
        )
        for item in items:
            if isinstance(item, Problem):
                yield item
            elif isinstance(item, Table) or _is_table(item):
                yield from self._reader.rows(item)
            else:
                yield from self._reader.texts(item, next(parsed) if item in slow else readers.read_file(item, options))


def source_files(sources: Sequence[Any], options: ReadOptions) -> list[Path]:
    """The files on disk that `read_sources` would touch, the metadata table included."""
    items, parts = _list([source for source in sources if isinstance(source, str | os.PathLike)], options)
    paths = [item.path if isinstance(item, SourceFile) else item.source for item in [*items, *parts]]
    if options.metadata is not None:
        paths.append(SourceFile.at(options.metadata).path)
    return [path for path in map(Path, dict.fromkeys(paths)) if os.path.isfile(path)]  # noqa: PTH113


def _list(sources: Sequence[Any], options: ReadOptions) -> tuple[list[Item], list[SourceFile]]:
    """Every frame and file, each once, and apart from them the files that are read as parts of others."""
    items: dict[object, Item] = {}
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            items[len(items)] = table_from_frame(source)
            continue
        found = list(list_files(os.fspath(source))) or [
            Problem(str(source), None, "The folder holds no files, or only Diachrony's own.")
        ]
        for item in found:
            items.setdefault(item.source, sniffed(item) if isinstance(item, SourceFile) else item)
    companions = Companions([item for item in items.values() if isinstance(item, SourceFile)], options)
    own = [companions.repeats.get(item.source, item) for item in items.values() if item.source not in companions.parts]
    return [_unless_image(item, options) for item in own], list(companions.parts.values())


def _unless_image(item: Item, options: ReadOptions) -> Item:
    if isinstance(item, SourceFile) and item.suffix in readers.IMAGES and not options.ocr:
        return Problem(item.source, None, "An image needs OCR. Give --ocr.")
    return item


def _is_table(item: Item) -> bool:
    return isinstance(item, Table) or (isinstance(item, SourceFile) and item.suffix in opening.OPENERS)


def _unless_spare(item: Item, metadata: list[Metadata]) -> Item:
    for table in metadata:
        if isinstance(item, SourceFile) and (reason := table.spare_attachment(item)):
            return Problem(item.source, None, reason)
    return item


def _batches(files: list[SourceFile]) -> Iterator[list[SourceFile]]:
    batch: list[SourceFile] = []
    for file in files:
        batch.append(file)
        if len(batch) == _BATCH_FILES or sum(member.size for member in batch) >= _BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch


def _options_for(table: Table, options: ReadOptions, others: Iterable[Mapping[str, str]]) -> ReadOptions:
    """Where a table of texts meets a metadata table, a column option is for whichever has that column."""
    given = {"date_column": options.date_column, "id_column": options.id_column}
    lacked = {option: name for option, name in given.items() if name and not columns.named(table.columns, name)}
    for other in others if lacked else ():
        elsewhere: dict[str, Any] = {option: None for option, name in lacked.items() if columns.named(other, name)}
        options = replace(options, **elsewhere)
    return options


def _headers(items: list[Item], options: ReadOptions) -> Iterator[Mapping[str, str]]:
    for item in items:
        with suppress(Exception):  # A broken table is reported when its turn comes.
            yield (item if isinstance(item, Table) else opening.open_table(cast(SourceFile, item), options)).columns


def _find_metadata(items: list[Item], files: list[SourceFile], options: ReadOptions) -> list[Metadata]:
    """The metadata tables that lie among the sources, and then the one that the user named, which has the last word."""
    given = SourceFile.at(options.metadata) if options.metadata is not None else None
    index = FileIndex([file for file in files if given is None or file.source != given.source])
    others = [item for item in items if _is_table(item) and (given is None or item.source != given.source)]
    found = []
    for file in [*others, given]:
        if not isinstance(file, SourceFile):
            continue
        try:
            table = opening.open_table(file, options) if file is given else _without_texts(file, items, files, options)
            key = file_column(table, index, options) if table and files else None
            if table and (file is given or key or _is_called_metadata(file, table)):
                found.append(Metadata(table, index, key, _options_for(table, options, _headers(others, options))))
        except Exception as error:
            if file is given or isinstance(error, NeedsOption):
                raise DiachronyError(f"{file.source}: {explain(error)}") from error
    if files and found and not any(table.gives_dates for table in found):
        _require_other_dates(files, found[-1])
    return found


def _without_texts(file: SourceFile, items: list[Item], files: list[SourceFile], options: ReadOptions) -> Table | None:
    """The table, if it holds no texts and so may describe other files. A fault in it is reported when it is read."""
    if len(items) == 1 or not (files or "meta" in file.stem.lower()):
        return None
    try:
        table = opening.open_table(file, options)
    except NeedsOption:
        return None
    text = columns.named(table.columns, options.text_column) or columns.candidates(
        text_column.with_texts(table, columns.FULL_TEXT), columns.FULL_TEXT
    )
    return None if text else table


def _is_called_metadata(file: SourceFile, table: Table) -> bool:
    has_ids = bool(columns.candidates(table.columns, columns.ID))
    texts = columns.candidates(text_column.with_texts(table, columns.TEXT), columns.TEXT)
    return "meta" in file.stem.lower() and has_ids and not texts


def _require_other_dates(files: list[SourceFile], metadata: Metadata) -> None:
    names = Names(files)
    if all(file.suffix in (".txt", ".pdf") and not names.dates(file) for file in files):
        error = columns.lacking(metadata.columns, "No column has a usual name for the date.", "--date-column")
        raise DiachronyError(f"{metadata.source}: {error}")


class _Reader:
    """Completes drafts with metadata, dates and ids."""

    def __init__(self, items: list[Item], metadata: list[Metadata], options: ReadOptions) -> None:
        self._metadata = metadata
        self._options = options
        usable = [
            item for item in items if _is_table(item) or (isinstance(item, SourceFile) and readers.is_readable(item))
        ]
        self._is_alone = len(usable) == 1
        self._table_count = sum(map(_is_table, usable))
        self._names = Names([item for item in usable if isinstance(item, SourceFile)])

    def rows(self, item: SourceFile | Table) -> Iterator[Document | Problem]:
        """The documents of a table."""
        file = item if isinstance(item, SourceFile) else None
        count = 0
        try:
            table = opening.open_table(item, self._options) if isinstance(item, SourceFile) else item
            dated = any(other.gives_dates for other in self._metadata)
            options = _options_for(table, self._options, (other.columns for other in self._metadata))
            by_name = self._year_named(file) and not columns.candidates(table.columns, [*columns.DATE, *columns.YEAR])
            for draft in opening.read_rows(table, options, needs_date=not dated and not by_name):
                count += 1
                if by_name and file and isinstance(draft, Draft) and not options.date_column:
                    self._names.date(draft, file)
                yield from self._complete(draft, item.source, file, is_row=True)
            if not count:
                raise DiachronyError("The table has no rows.")
        except Exception as error:
            if self._is_alone and isinstance(error, NeedsOption):
                raise DiachronyError(f"{item.source}: {error}") from error
            yield readers.failure(item.source, error, count)

    def _year_named(self, file: SourceFile | None) -> bool:
        """Tables that are split by year may be dated by their names. A lone `export_2024.csv` is not."""
        return file is not None and self._table_count > 1 and bool(self._names.dates(file))

    def texts(self, file: SourceFile, drafts: Iterable[Draft | Problem]) -> Iterator[Document | Problem]:
        """The documents of any other file. Rows number them only where there are several."""
        stream = iter(drafts)
        first = list(islice(stream, 2))
        if len(first) == 1 and isinstance(first[0], Draft):
            first[0].row = None
        for draft in chain(first, stream):
            yield from self._complete(draft, file.source, file, is_row=False)

    def _complete(
        self, draft: Draft | Problem, source: str, file: SourceFile | None, *, is_row: bool
    ) -> Iterator[Document | Problem]:
        if isinstance(draft, Problem):
            for table in self._metadata if file else []:
                table.mark_seen(source)
            yield draft
            return
        default_id = (self._names.id_of(file) if file else "frame") + (f":{draft.row}" if draft.row else "")
        names = [draft.id or default_id, *filter(None, [draft.metadata.get("doi")])]
        number = None if is_row else gutenberg.describe(draft, self._options)
        own_failure = draft.undated
        matched = [table.apply(draft, file, names) for table in self._metadata]
        unmatched = bool(matched) and not any(matched)
        if draft.date is None and draft.undated == own_failure and file and not is_row:
            self._names.date(draft, file, number=number)
        identifier = draft.id or default_id
        if not draft.text or draft.text.isspace():
            reason = draft.lacks or ("The row has no text." if is_row else "It has no text.")
            yield Problem(source, draft.row, reason, identifier)
        elif draft.date is None:
            yield Problem(
                source,
                draft.row,
                draft.undated or _no_date(is_row, unmatched, compress(self._metadata, matched)),
                identifier,
            )
        else:
            if unmatched and not is_row and any(table.names_files for table in self._metadata):
                draft.notes.append(f"No metadata row matches it. It keeps its own date, {draft.date.written}.")
            yield Document(
                identifier,
                draft.date,
                draft.text,
                source,
                draft.row,
                draft.metadata,
                draft.page_offsets or _page_offsets(draft.text),
                draft.tokens,
                draft.dated_by,
            )
            yield from (Problem(source, draft.row, note, identifier, skipped=False) for note in draft.notes)


def _page_offsets(text: str) -> list[int]:
    """A form feed ends a page."""
    return [0, *(match.end() for match in re.finditer("\f", text))] if "\f" in text else []


def _no_date(is_row: bool, unmatched: bool, tables: Iterable[Metadata]) -> str:
    """`tables` have a row for the document."""
    for table in tables:
        if not table.gives_dates:
            problem = "It has no date, and no column of the metadata table has a usual name for one."
            return str(columns.lacking(table.columns, problem, "--date-column"))
    if unmatched:
        return "It has no date, and no row of the metadata table matches its id or file name."
    if is_row:
        return "Its date is empty."
    return "It has no date. Put the year in the name of the file or its folder, or give a table with --metadata."
