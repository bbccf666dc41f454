"""The corpus on disk: its manifest, its table of documents, and the folders of its derived layers."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np
import polars as pl

from diachrony.corpus.store.files import key, locked, remove, write_json
from diachrony.corpus.store.integrity import is_sealed, read_checked, sealed, write_checked
from diachrony.errors import DiachronyError
from diachrony.sources.outputs import CORPUS_FORMAT, MANIFEST

VERSION = 2
# The columns that every document has. All others in the table are its metadata, as text.
SCHEMA: dict[str, Any] = {
    "id": pl.String,
    "date": pl.Date,
    "date_precision": pl.String,
    "date_written": pl.String,
    "source_file": pl.String,
    "source_row": pl.Int64,
    "n_tokens": pl.Int64,
    "shard": pl.String,
    "shard_row": pl.Int64,
    "first_token": pl.Int64,
    "digest": pl.String,
}


@dataclass(frozen=True)
class Shard:
    name: str
    n_tokens: int
    tagged: bool


@dataclass(frozen=True)
class Manifest:
    """`documents` names the current table of documents. It is None until the first ingest has finished.

    `by_character` says that the language's extra was missing when the corpus was migrated.
    """

    language: str
    pipeline: str
    spelling: dict[str, str] = field(default_factory=dict)
    documents: str | None = None
    shards: list[Shard] = field(default_factory=list)
    ingest: dict[str, Any] = field(default_factory=dict)
    by_character: bool = False
    standardise: bool = True
    version: int = VERSION

    def write(self, folder: Path) -> None:
        write_json(folder / MANIFEST, {"format": CORPUS_FORMAT, "version": self.version, **asdict(self)})


def read_manifest(folder: Path) -> Manifest | None:
    """The manifest, or None if `folder` is not a corpus."""
    path = folder / MANIFEST
    if not path.is_file():
        return None
    try:
        stored = json.loads(path.read_bytes())
    except ValueError:
        if (folder / "shards").is_dir():
            raise DiachronyError(f"{path} is damaged. Restore it from a copy, or ingest into a new folder.") from None
        return None
    if not isinstance(stored, dict) or stored.pop("format", None) != CORPUS_FORMAT:
        return None
    if (version := stored.get("version")) not in range(1, VERSION + 1):
        raise DiachronyError(
            f"{folder} has format version {version}, and this Diachrony reads up to {VERSION}. Upgrade Diachrony."
        )
    return Manifest(**{**stored, "shards": [Shard(**shard) for shard in stored["shards"]]})


def is_corpus(folder: Path) -> bool:
    return read_manifest(folder.expanduser()) is not None


def corpus_folder(path: str | Path) -> Path:
    """The folder itself, or the corpus inside a study's folder."""
    folder = Path(path).expanduser().resolve()
    return (
        folder / "corpus" if (folder / "corpus" / MANIFEST).is_file() and not (folder / MANIFEST).exists() else folder
    )


def write_documents(folder: Path, documents: pl.DataFrame) -> str:
    """Store a table of documents, and return the name for the manifest."""
    name = f"documents-{hashlib.sha256(documents.write_csv().encode()).hexdigest()[:20]}.parquet"
    write_checked(documents, folder / name)
    return name


def remove_unused(folder: Path, manifest: Manifest, earlier_table: str | None = None) -> None:
    """Remove the shards, tags and tables of documents that the manifest does not name."""
    used = {manifest.documents, earlier_table, *(shard.name for shard in manifest.shards)}
    for pattern in ("shards/*", "layers/tags/*/[0-9a-f]*", "documents-*.parquet"):
        for path in folder.glob(pattern):
            if path.name.partition("+")[0] not in used:
                remove(path)


class Store:
    """An open corpus folder. Every token has a position: its place when the shards are laid end to end."""

    def __init__(self, path: str | Path) -> None:
        self.path = corpus_folder(path)
        manifest = read_manifest(self.path)
        if manifest is None:
            reason = "is not a corpus" if self.path.exists() else "does not exist"
            raise DiachronyError(f"{path} {reason}. Make a corpus with: diachrony ingest SOURCE --out CORPUS")
        if manifest.documents is None:
            raise DiachronyError(f"The ingest into {path} has not finished. Run it again: it resumes.")
        self.manifest = manifest
        self.documents = read_checked(self.path / manifest.documents)
        self.shard_starts = np.cumsum([0, *(shard.n_tokens for shard in manifest.shards)])
        self._memory: dict[Any, Any] = {}
        self._guards: dict[Any, RLock] = {}

    @cached_property
    def tokens_key(self) -> str:
        """Changes whenever any token's position does."""
        return key([shard.name for shard in self.manifest.shards])

    @cached_property
    def shard_numbers(self) -> dict[str, int]:
        return {shard.name: number for number, shard in enumerate(self.manifest.shards)}

    def shard(self, name: str) -> Path:
        return self.path / "shards" / name

    def layer(self, *names: str) -> Path:
        return self.path.joinpath("layers", *names)

    def remembered[T](self, name: object, make: Callable[[], T]) -> T:
        """The outcome of `make`, kept in memory for as long as the corpus is open."""
        with self._guards.setdefault(name, RLock()):
            if name not in self._memory:
                self._memory[name] = make()
            return self._memory[name]

    def starts_of(self, documents: pl.DataFrame) -> np.ndarray:
        """The position of each document's first token."""
        shards = documents["shard"].replace_strict(self.shard_numbers, return_dtype=pl.Int64).to_numpy()
        return self.shard_starts[shards] + documents["first_token"].to_numpy()

    def derived[T](self, kind: str, shaped_by: str, write: Callable[[Path], None], read: Callable[[Path], T]) -> T:
        """An index over the whole corpus: written on first need, rebuilt if damaged, and replacing older ones."""
        folder = self.layer("index", kind, key(self.tokens_key, shaped_by))

        def load() -> T:
            if is_sealed(folder, "Rebuilding it."):
                return read(folder)
            with locked(folder.parent):
                if not folder.is_dir():
                    with sealed(folder) as temporary:
                        write(temporary)
                for older in folder.parent.glob("[0-9a-f]*"):
                    if older != folder:
                        remove(older)
                return read(folder)

        return self.remembered(folder, load)
