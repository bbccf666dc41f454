"""Files that appear whole or not at all, and the keys that name them."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import filelock
import numpy as np
import polars as pl

from diachrony.errors import DiachronyError
from diachrony.progress import say

UNFINISHED = ".unfinished"


class Damaged(DiachronyError):
    """A stored file is missing or cannot be read. The first argument is its path."""

    def __str__(self) -> str:
        return f"{self.args[0]} is missing or damaged. Restore it from a copy, or run the ingest again to rebuild it."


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
def whole(path: Path) -> Iterator[Path]:
    """A temporary name to write a file or folder to. It becomes `path` once it is complete and on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex[:12]}{UNFINISHED}{path.suffix}")
    try:
        yield temporary
        for written in filter(Path.is_file, [temporary, *temporary.glob("*")]):
            with written.open("r+b") as file:
                os.fsync(file.fileno())
        # A folder's name says what is in it, so one that another worker finished first is the same.
        if not (temporary.is_dir() and path.is_dir()):
            temporary.replace(path)
    finally:
        remove(temporary)


def write_json(path: Path, value: object) -> None:
    with whole(path) as temporary:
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


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the stored file when it cannot be read."""
    try:
        yield
    except (OSError, ValueError, EOFError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise Damaged(path) from error


def read_frame(path: Path, columns: list[str] | None = None) -> pl.DataFrame:
    with reading(path):
        return pl.read_parquet(path, columns=columns, glob=False)


def read_checked(path: Path, columns: list[str] | None = None) -> pl.DataFrame:
    """A shard's file. Polars would not look at its checksums, so a changed byte could pass for another word."""
    import pyarrow.parquet as pq

    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        return pl.DataFrame(file.read(columns, use_threads=False)).rechunk()


def kept_frame(path: Path, make: Callable[[], pl.DataFrame]) -> pl.DataFrame:
    """The table stored at `path`. It is made and stored if it is missing or damaged."""
    if path.is_file():
        try:
            return read_frame(path)
        except Damaged:
            say(f"{path} is damaged. Making it again.")
    table = make()
    with whole(path) as temporary:
        table.write_parquet(temporary)
    return table


def read_rows(path: Path, columns: list[str], rows: np.ndarray) -> pl.DataFrame:
    """Some rows of a Parquet file, in the order asked, unpacking only the row groups that hold them."""
    import pyarrow.parquet as pq

    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        sizes = np.array([file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)])
        firsts = np.cumsum(sizes) - sizes
        groups, inverse = np.unique(np.searchsorted(firsts, rows, "right") - 1, return_inverse=True)
        shift = np.cumsum(sizes[groups]) - sizes[groups] - firsts[groups]
        table = file.read_row_groups(groups.tolist(), columns, use_threads=False)
        return pl.DataFrame(table)[rows + shift[inverse]]
