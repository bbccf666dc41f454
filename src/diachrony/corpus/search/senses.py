"""The column of named senses. A usage's sense stands at its first token, and a study of senses puts it there."""

from pathlib import Path

import numpy as np
import polars as pl

from diachrony.corpus.search.index import Column
from diachrony.corpus.store.files import key
from diachrony.corpus.store.integrity import Damaged, read_checked
from diachrony.corpus.store.layout import Store


def name_of(name: str) -> str:
    """A sense's name in a query, where a space would part two words."""
    return "_".join(name.lower().split())


def _folder(store: Store) -> Path:
    return store.layer("senses", key(store.tokens_key, store.manifest.documents))


def file_of(store: Store, term: str, shaped_by: str) -> Path:
    """For a table of one term's usages: the `start` of each, and the `name` of its sense."""
    return _folder(store) / f"{term}-{shaped_by}.parquet"


def _files(store: Store) -> list[Path]:
    return sorted(_folder(store).glob("senses-*.parquet"))


def forget(store: Store, term: str, but: Path | None = None) -> None:
    for path in _files(store):
        if path.name.startswith(term) and path != but:
            path.unlink(missing_ok=True)


def is_readable(path: Path) -> bool:
    try:
        return path.is_file() and read_checked(path) is not None
    except Damaged:
        return False


def column(store: Store) -> Column:
    files = [path for path in _files(store) if is_readable(path)]
    table = pl.concat([pl.DataFrame(schema={"start": pl.Int64, "name": pl.String}), *map(read_checked, files)])
    names = pl.concat([pl.Series([""]), table["name"].unique().sort()], rechunk=True)
    ids = np.zeros(int(store.shard_starts[-1]), "<u4")
    ids[table["start"].to_numpy()] = table["name"].rank("dense").to_numpy()
    return Column(ids, names, np.zeros(len(names), bool), key([path.name for path in files]))
