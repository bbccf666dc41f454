"""Join the rows of a metadata table to files by name, and to other documents by id."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from diachrony.sources.dates.naming import file_id
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile, split_ending
from diachrony.sources.metadata import columns, zotero
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Problem
from diachrony.sources.tables.grid import Table

_Path = tuple[str, ...]
_DEEPEST_MATCH = 5
_SAMPLE_ROWS = 20_000


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip()).casefold()


def _split(path: str) -> _Path:
    return tuple(part for part in _fold(path).replace("\\", "/").split("/") if part.strip("."))


class FileIndex:
    """Finds files by the end of their path, with or without the file's ending."""

    def __init__(self, files: Sequence[SourceFile]) -> None:
        self._files = files
        self._levels: dict[int, dict[str, list[SourceFile]]] = {}

    def _level(self, depth: int) -> dict[str, list[SourceFile]]:
        if depth not in self._levels:
            level = self._levels[depth] = defaultdict(list)
            for file in self._files:
                folders = _split(file.source)[-depth:-1] if depth > 1 else ()
                for name in {file.name, file.name.removesuffix(".gz"), file.stem, file_id(file)}:
                    level["/".join((*folders, _fold(name)))].append(file)
        return self._levels[depth]

    def find(self, path: _Path) -> list[SourceFile]:
        """The files that share the longest end with `path`. Failing that, `a.pdf` finds `a.txt`."""
        for name in (path[-1], split_ending(path[-1])[0]) if path else ():
            found = self._level(1).get(name, [])
            for depth in range(2, min(len(path), _DEEPEST_MATCH) + 1):
                closer = self._level(depth).get("/".join((*path[-depth:-1], name))) if len(found) > 1 else None
                found = closer or found
            if found:
                return found
        return []


def file_column(table: Table, index: FileIndex, options: ReadOptions) -> str | None:
    """The column that names files: one with a usual name, or else any whose values mostly do."""
    if zotero.is_export(table.columns):
        return zotero.ATTACHMENTS
    given = columns.named(table.columns, options.id_column)
    usual = [*columns.candidates(table.columns, columns.FILE), *columns.candidates(table.columns, columns.ID)]
    usual += [given] if given else []
    for key in usual:
        if any(index.find(_split(cells.get(key, ""))) for cells in table.cells()):
            return key
    sample = list(islice(table.cells(), _SAMPLE_ROWS))
    hits = {
        key: sum(bool(index.find(_split(value))) for value in {cells.get(key, "")[:500] for cells in sample})
        for key in table.columns
    }
    best = max(hits, key=hits.__getitem__, default=None)
    return best if best and hits[best] * 2 >= max(len(sample), 1) else None


def _shared_end(first: _Path, second: _Path) -> int:
    pairs = zip(reversed(first[:-1]), reversed(second[:-1]), strict=False)
    return next((depth for depth, (one, other) in enumerate(pairs) if one != other), min(len(first), len(second)) - 1)


class Metadata:
    """One metadata table, which remembers the rows that found their document."""

    def __init__(self, table: Table, index: FileIndex, file_key: str | None, options: ReadOptions) -> None:
        self.source = table.source
        self.columns = table.columns
        self.names_files = file_key is not None
        self._fields = columns.Fields(table.columns, options, table.cells)
        self._is_zotero = zotero.is_export(table.columns)
        self._problems = [Problem(table.source, None, note, skipped=False) for note in table.notes]
        self._unused: dict[int | None, str] = {}
        self._by_id: dict[str, list[Draft]] = defaultdict(list)
        self._by_file: dict[str, list[tuple[Draft, _Path]]] = defaultdict(list)
        self._spare: dict[str, str] = {}
        key = file_key or self._fields.id or next(iter(columns.candidates(table.columns, columns.FILE)), None)
        if key is None:
            raise columns.lacking(table.columns, "No column holds the documents' ids or file names.", "--id-column")
        for row in table.rows():
            if row.fault:
                self._problems.append(Problem(table.source, row.number, row.fault, skipped=False))
                continue
            entry = self._fields.describe(row.cells, Draft("", row=row.number))
            name = row.cells.get(key, "").strip()
            self._unused[entry.row] = name or entry.id or ""
            if entry.id:
                self._by_id[_fold(entry.id)].append(entry)
            if self._is_zotero:
                entry.metadata = zotero.without_housekeeping(entry.metadata)
                self._claim_attachments(entry, name, index)
            elif file_key:
                self._claim(entry, _split(entry.id or name if key == self._fields.id else name), index)

    @property
    def gives_dates(self) -> bool:
        return bool(self._fields.dates)

    def _claim(self, entry: Draft, path: _Path, index: FileIndex) -> None:
        path = (*_split(self.source)[:-1], *path) if len(path) == 1 else path
        found = index.find(path)
        if len(found) > 1 and (len(found) > 10 or len({file.source.rpartition("/")[0] for file in found}) > 1):
            self._ambiguous(entry, path, found)
            return
        for file in found:
            self._by_file[file.source].append((entry, path))

    def _claim_attachments(self, entry: Draft, cell: str, index: FileIndex) -> None:
        chosen: SourceFile | None = None
        for path in map(_split, zotero.attachments(cell)):
            found = index.find(path)
            if all(zotero.in_other_storage(path, _split(file.source)) for file in found[:2]):
                continue
            if len(found) > 1:
                self._ambiguous(entry, path, found)
            elif chosen is None:
                chosen = found[0]
                self._by_file[chosen.source].append((entry, path))
            elif found[0] != chosen:
                self._spare[found[0].source] = f"It is a further attachment of the Zotero item read from {chosen.name}."

    def _ambiguous(self, entry: Draft, path: _Path, found: list[SourceFile]) -> None:
        self._unused.pop(entry.row, None)
        reason = (
            f"This metadata row fits {len(found)} files named {path[-1]!r}, such as {found[0].relative} and "
            f"{found[1].relative}, and was not used. Give the folder with the name."
        )
        self._problems.append(Problem(self.source, entry.row, reason, entry.id, skipped=False))

    def spare_attachment(self, file: SourceFile) -> str | None:
        """Why the file is not to be read, if its item has a better one."""
        return None if file.source in self._by_file else self._spare.get(file.source)

    def _entries(self, draft: Draft, file: SourceFile | None, names: Sequence[str]) -> tuple[list[Draft], bool]:
        """The rows for a document, and whether they name its file."""
        if draft.id and (entries := self._by_id.get(_fold(draft.id))):
            return entries, False
        if file and (claims := self._by_file.get(file.source)):
            if len(claims) > 1:
                depths = [_shared_end(path, _split(file.source)) for _, path in claims]
                best = max(depths)
                claims = [claim for claim, depth in zip(claims, depths, strict=True) if depth == best]
            return [entry for entry, _ in claims], True
        return next((entries for name in names if (entries := self._by_id.get(_fold(name)))), []), False

    def apply(self, draft: Draft, file: SourceFile | None, names: Sequence[str]) -> bool:
        """Override the draft's date and fields with those of its row, found by `file` or by one of its `names`."""
        entries, by_file = self._entries(draft, file, names)
        if not entries:
            return False
        entry = entries[0]
        for used in entries:
            self._unused.pop(used.row, None)
        if any(replace(other, row=entry.row) != entry for other in entries[1:]):
            rows = ", ".join(str(other.row) for other in entries[:10])
            draft.date, draft.undated = None, f"Rows {rows} of {self.source} describe it differently. Keep one."
            return True
        if by_file and draft.row is None:
            draft.id = (
                entry.id if entry.id and _split(entry.id)[-1:] != (_fold(file.name if file else ""),) else draft.id
            )
        if entry.date or entry.undated:
            draft.date, draft.dated_by = entry.date, f"row {entry.row} of the metadata table"
            draft.undated = entry.undated and f"Row {entry.row} of {self.source}. {entry.undated}"
        draft.metadata.update(entry.metadata)
        draft.notes += entry.notes
        return True

    def mark_seen(self, source: str) -> None:
        """A row whose file is there but unreadable is not unmatched."""
        for entry, _ in self._by_file.get(source, []):
            self._unused.pop(entry.row, None)

    def problems(self) -> Iterator[Problem]:
        """Faulty rows, and those that matched nothing. Call it after the last document."""
        yield from self._problems
        for row, name in self._unused.items():
            reason = f"This metadata row, for {name[-120:]!r}, matches no file or document."
            yield Problem(self.source, row, reason, skipped=False)
