"""Stored files that are read as they were written, or else named as damaged.

A table that stands alone carries Parquet's own checksums. A folder of derived files is sealed with a list of theirs.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
lazy import pyarrow.parquet as pq

from diachrony.corpus.store.files import atomically, cache_folder, key_of_files, remove
from diachrony.errors import DiachronyError
from diachrony.progress import say

_SEAL = "checksums.json"
CHECKED = {"compression": "zstd", "use_dictionary": False, "write_statistics": False, "write_page_checksum": True}


class Damaged(DiachronyError):
    """A stored file is missing or cannot be read. The first argument is its path."""

    def __str__(self) -> str:
        path = self.args[0]
        if path.name.startswith("documents-"):
            remedy = "ingest all its sources again with --replace, which keeps tags, models and names"
        elif path.parent.parent.name == "shards" or path.name == "problems.parquet":
            remedy = "run the ingest again to rebuild it"
        else:
            remedy = "run the command that made it again"
        return f"{path} is missing or damaged. Restore it from a copy, or {remedy}."


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the stored file when it cannot be read."""
    try:
        yield
    except (
        OSError,
        ValueError,
        LookupError,
        EOFError,
        NotImplementedError,
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
    ) as error:
        raise Damaged(path) from error


@contextmanager
def sealed(folder: Path) -> Iterator[Path]:
    """A temporary folder to fill. It becomes `folder` once it is complete, with what `is_sealed` needs."""
    with atomically(folder) as temporary:
        temporary.mkdir()
        yield temporary
        seal = {path.name: [_stamp(path), key_of_files([path])] for path in temporary.iterdir()}
        (temporary / _SEAL).write_text(json.dumps(seal), encoding="utf-8")


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def is_sealed(folder: Path, remedy: str) -> bool:
    """Whether a sealed folder is there as it was written. A damaged one is named, with the remedy, and removed.

    Only a file whose size or time has changed is read.
    """
    if not folder.is_dir():
        return False
    try:
        with reading(folder / _SEAL):
            for name, (stamp, checksum) in json.loads((folder / _SEAL).read_bytes()).items():
                with reading(path := folder / name):
                    if _stamp(path) != stamp and key_of_files([path]) != checksum:
                        raise Damaged(path)
    except Damaged as damaged:
        say(f"{damaged.args[0]} is damaged. {remedy}")
        remove(folder)
        return False
    return True


def write_array(path: Path, array: np.ndarray) -> None:
    """As `np.save`, which does not notice when the disk fills during an array's last bytes."""
    array = np.ascontiguousarray(array)
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(array.data)


def read_frame(path: Path, columns: list[str] | None = None) -> pl.DataFrame:
    """A table in a folder whose seal has been checked."""
    with reading(path):
        return pl.read_parquet(path, columns=columns, glob=False)


def write_checked(table: pl.DataFrame, path: Path) -> None:
    with atomically(path) as temporary:
        pq.write_table(table.to_arrow(compat_level=pl.CompatLevel.oldest()), temporary, **CHECKED)


def read_checked(path: Path, columns: list[str] | None = None) -> pl.DataFrame:
    """A table with checksums. Polars would not look at them, so a changed byte could pass for another word."""
    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        return pl.DataFrame(file.read(columns, use_threads=False)).rechunk()


def cached_frame(path: Path, make: Callable[[], pl.DataFrame]) -> pl.DataFrame:
    """The table stored at `path`. It is made and stored if it is missing or damaged."""
    if path.is_file():
        try:
            return read_checked(path)
        except Damaged:
            say(f"{path} is damaged. Making it again.")
    table = make()
    write_checked(table, path)
    return table


def cached_for_user(name: str, make: Callable[[], pl.DataFrame]) -> pl.DataFrame:
    """A table that belongs to no corpus. Where the user's cache cannot be written, it is made each time."""
    made = cache(make)
    try:
        return cached_frame(cache_folder() / f"{name}.parquet", made)
    except OSError:
        return made()


def read_rows(path: Path, columns: list[str], rows: np.ndarray) -> pl.DataFrame:
    """Some rows of a Parquet file, in the order asked, unpacking only the row groups that hold them."""
    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        sizes = np.array([file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)])
        firsts = np.cumsum(sizes) - sizes
        groups, inverse = np.unique(np.searchsorted(firsts, rows, "right") - 1, return_inverse=True)
        shift = np.cumsum(sizes[groups]) - sizes[groups] - firsts[groups]
        table = file.read_row_groups(groups.tolist(), columns, use_threads=False)
        return pl.DataFrame(table)[rows + shift[inverse]]
