"""Find the files in folders, globs and archives, and open them within the limits."""

import glob
import gzip
import io
import os
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from diachrony.errors import DiachronyError
from diachrony.sources.limits import MAX_FILE_BYTES, MEGABYTE, check_expansion, check_size
from diachrony.sources.outputs import holds_corpus, results_in
from diachrony.sources.records import Problem

_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini", "__pycache__"}
_ENDING = re.compile(r"(?<=.)(?:\.tei(?=\.xml))?(\.[a-z][a-z0-9-]{0,7})??(?:\.gz)?$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class SourceFile:
    """A file on disk, or a member of the zip archive at `path`. `relative` starts at the folder that the user named.

    `read_as` is an ending that says more of its format than its own does.
    """

    path: str
    relative: str
    size: int
    member: str | None = None
    read_as: str | None = None

    @classmethod
    def at(cls, path: str | Path) -> SourceFile:
        """The file that a user named."""
        full = _absolute(path)
        if not full.is_file():
            raise DiachronyError(f"There is no file {path}. Check the spelling, and the folder that you are in.")
        return cls(str(full), f"{full.parent.name}/{full.name}", full.stat().st_size)

    @property
    def source(self) -> str:
        return _printable(f"{self.path}/{self.member}" if self.member else self.path)

    @property
    def name(self) -> str:
        return self.relative.rpartition("/")[2]

    @property
    def stem(self) -> str:
        return split_ending(self.name)[0]

    @property
    def suffix(self) -> str:
        """The lower-case ending that tells the format, whether or not `.gz` follows it."""
        return self.read_as or split_ending(self.name)[1]

    @property
    def is_plain(self) -> bool:
        """Whether `path` holds the content as it is."""
        return self.member is None and not self.name.lower().endswith(".gz")

    def beside(self, path: str) -> SourceFile | None:
        """The file at a path that starts from this one's folder, on disk or in the same archive, if there is one."""
        relative = posixpath.normpath(f"{self.relative}/../{path}")
        if self.member is not None:
            member = posixpath.normpath(f"{self.member}/../{path}")
            found = _archive(self.path).NameToInfo.get(member)
            return SourceFile(self.path, relative, found.file_size, member) if found else None
        full = os.path.normpath(f"{self.path}/../{path}")
        return SourceFile(full, relative, os.path.getsize(full)) if os.path.isfile(full) else None  # noqa: PTH113, PTH202

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked content."""
        with ExitStack() as stack:
            raw = _archive(self.path).open(self.member) if self.member else Path(self.path).open("rb")  # noqa: SIM115
            stream: IO[bytes] = stack.enter_context(raw)
            if self.name.lower().endswith(".gz"):
                stream = stack.enter_context(io.BufferedReader(_Gunzip(stream, self.size), MEGABYTE))
            yield stream

    def read(self) -> bytes:
        """The whole unpacked content."""
        check_size(self.size)
        with self.open() as stream:
            content = stream.read() if self.is_plain else _read_up_to(stream, MAX_FILE_BYTES + 1)
        check_size(len(content))
        return content

    def head(self, size: int) -> bytes:
        """The first bytes of the unpacked content."""
        with self.open() as stream:
            return stream.read(size)


class _Gunzip(io.RawIOBase):
    """A gzip stream that stops at the limit of expansion, since gzip declares no size that can be trusted."""

    def __init__(self, packed: IO[bytes], size: int) -> None:
        self._stream = gzip.GzipFile(fileobj=packed)
        self._size = size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        check_expansion(self._stream.tell(), self._size)
        return count


def _read_up_to(stream: IO[bytes], limit: int) -> bytes:
    content = io.BytesIO()
    while content.tell() < limit and (block := stream.read(MEGABYTE)):
        content.write(block)
    return content.getvalue()


def split_ending(name: str) -> tuple[str, str]:
    """`Paper.tei.XML.gz` gives `Paper` and `.xml`."""
    ending = _ENDING.search(name)
    return (name[: ending.start()], (ending[1] or "").lower()) if ending else (name, "")


def explain(error: Exception) -> str:
    """Why a file could not be read, whichever library noticed."""
    if isinstance(error, DiachronyError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"The file cannot be opened: {error.strerror.lower()}."
    detail = str(error).partition("\n")[0][:200] or type(error).__name__
    return f"The file is damaged, or is not what its ending says ({detail}). Save or download it again."


def list_files(source: str | Path) -> Iterator[SourceFile | Problem]:
    """The files that a path or glob names, sorted, with zip archives opened."""
    absolute = _absolute(source)
    fixed = next(parent for parent in absolute.parents or [absolute] if os.path.isdir(parent))  # noqa: PTH112
    for path in _expand(source):
        relative = (
            path.name if path == absolute and path.is_dir() else f"{fixed.name}/{path.relative_to(fixed).as_posix()}"
        )
        yield from _walk(str(path), relative, set()) if path.is_dir() else _listed(str(path), relative)


def _printable(name: str) -> str:
    """A name whose bytes are not UTF-8 could be neither shown nor stored."""
    return name if name.isascii() else name.encode(errors="replace").decode()


def _absolute(path: str | Path) -> Path:
    return Path(os.path.normpath(Path(path).expanduser().absolute()))


def _expand(source: str | Path) -> list[Path]:
    path = _absolute(source)
    if str(source) and os.path.exists(path):  # noqa: PTH110 - Path.exists raises on names that are too long
        return [path]
    matches = sorted(map(_absolute, glob.glob(os.path.expanduser(source), recursive=True)))  # noqa: PTH111, PTH207
    parents = {parent for folder in {match.parent for match in matches} for parent in (folder, *folder.parents)}
    shut = {parent for parent in parents - set(path.parents) if holds_corpus(parent) or _is_hidden(parent.name)}
    results = {folder / name for folder in {match.parent for match in matches} for name in results_in(folder)}
    matches = [match for match in matches if match not in results and not (shut and shut.intersection(match.parents))]
    if not matches:
        raise DiachronyError(f"No file or folder matches {source}. Check the spelling, and the folder that you are in.")
    return matches


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_FILES


def _walk(folder: str, relative: str, seen: set[str]) -> Iterator[SourceFile | Problem]:
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    if holds_corpus(folder):
        return
    results = results_in(folder)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield Problem(folder, None, explain(error))
        return
    for entry in entries:
        if _is_hidden(entry.name) or entry.name in results:
            continue
        if not os.path.isdir(entry):  # noqa: PTH112 - unlike entry.is_dir, it survives a link to itself
            yield from _listed(entry.path, f"{relative}/{entry.name}")
        else:
            yield from _walk(entry.path, f"{relative}/{entry.name}", seen)


def _listed(path: str, relative: str) -> Iterable[SourceFile | Problem]:
    try:
        if not os.path.isfile(path):  # noqa: PTH113 - building a Path costs more than the call
            raise DiachronyError("This is a broken link, a pipe or a device, not a file.")
        if path.lower().endswith(".zip"):
            return _members(path, relative)
        return [SourceFile(path, _printable(relative), os.path.getsize(path))]  # noqa: PTH202
    except Exception as error:
        return [Problem(path, None, explain(error))]


def _members(path: str, relative: str) -> list[SourceFile | Problem]:
    members = sorted(_archive(path).infolist(), key=lambda member: member.filename)
    check_expansion(sum(member.file_size for member in members), Path(path).stat().st_size)
    if any(member.flag_bits & 1 for member in members):
        raise DiachronyError("The archive has a password. Unpack it first.")
    files: list[SourceFile | Problem] = [
        SourceFile(path, f"{_printable(relative)}/{member.filename}", member.file_size, member.filename)
        for member in members
        if not member.is_dir() and not any(_is_hidden(part) for part in member.filename.split("/") if part.strip("."))
    ]
    return files or [Problem(path, None, "The archive is empty.")]


def _archive(path: str) -> zipfile.ZipFile:
    return _open_archive(path, Path(path).stat().st_mtime_ns, os.getpid())


@lru_cache(maxsize=2)
def _open_archive(path: str, modified: int, process: int) -> zipfile.ZipFile:
    """Opening reads the whole index, so an archive stays open while its members are read, once in each process."""
    return zipfile.ZipFile(path)
