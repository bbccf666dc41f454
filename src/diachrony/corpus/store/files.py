"""Files that appear whole or not at all, and the keys that name them."""

import hashlib
import json
import os
import platform
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import filelock
lazy import psutil
lazy from platformdirs import user_cache_path

from diachrony.progress import say

UNFINISHED = ".unfinished"
_HOST = hashlib.sha256(platform.node().encode()).hexdigest()[:6]


def cache_folder() -> Path:
    """For what belongs to no corpus."""
    return Path(os.environ.get("DIACHRONY_CACHE") or user_cache_path("diachrony"))


def key(*parts: object) -> str:
    """A short, stable name for any JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def key_of_files(paths: Sequence[Path]) -> str:
    """A name for the contents of files."""
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return key(digests)


def versions(paths: Iterable[Path]) -> tuple[tuple[Path, int, int], ...]:
    """A value that changes when one of these files does."""
    return tuple((path, (found := path.stat()).st_mtime_ns, found.st_size) for path in sorted(paths))


def is_free(folder: Path) -> bool:
    """Whether a folder is absent, or holds nothing but what an interrupted writer of ours left."""
    if not folder.is_dir():
        return not folder.exists()
    return all(path.name == ".lock" or UNFINISHED in path.name for path in folder.iterdir())


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name the file that cannot be written. Libraries in Rust give the system's error in their message alone."""
    try:
        yield
    except Exception as error:
        if found := re.search(r"\(os error (\d+)\)", str(error)):
            number = int(found[1])
        elif isinstance(error, OSError) and error.errno and not error.filename:
            number = error.errno
        else:
            raise
        raise OSError(number, os.strerror(number), str(path)) from error


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """A temporary name to write a file or folder to. It becomes `path` once it is complete and on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(path.parent)
    temporary = path.with_name(f".{_HOST}-{os.getpid()}-{uuid.uuid4().hex[:8]}{UNFINISHED}{path.suffix}")
    try:
        with writing(path):
            yield temporary
            for written in filter(Path.is_file, [temporary, *temporary.glob("*")]):
                with written.open("r+b") as file:
                    os.fsync(file.fileno())
            # A folder's name says what is in it, so one that another worker finished first is the same.
            if not (temporary.is_dir() and path.is_dir()):
                temporary.replace(path)
    finally:
        remove(temporary)


@cache
def _clear_abandoned(folder: Path) -> None:
    """Remove what killed processes of this machine were writing, where no lock tells that no writer is left."""
    for leftover in folder.glob(f".{_HOST}-[0-9]*-*{UNFINISHED}*"):
        if not psutil.pid_exists(int(leftover.name.split("-")[1])):
            remove(leftover)


def write_json(path: Path, value: object) -> None:
    with atomically(path) as temporary:
        temporary.write_text(json.dumps(value, indent=2, ensure_ascii=False, default=str) + "\n", encoding="utf-8")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the only writer in `folder`, waiting for another if need be, and clear what a killed writer left."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0.5)
    except filelock.Timeout:
        say(f"Waiting for another command that is writing to {folder}.")
        lock.acquire()
    try:
        for leftover in folder.glob(f".*{UNFINISHED}*"):
            remove(leftover)
        yield
    finally:
        lock.release()
