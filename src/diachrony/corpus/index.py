"""Each property of the tokens as one array over the whole corpus, mapped from disk, for searching and counting."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl

from diachrony.corpus import tagging
from diachrony.corpus.files import key, remove
from diachrony.corpus.integrity import Damaged, read_checked, read_frame, reading, write_array
from diachrony.corpus.store import Store
from diachrony.progress import say, track

# Each field's column in the stored types, and whether it is put in lower case.
FIELDS = {
    "word": ("form", True),
    "form": ("form", False),
    "lemma": ("lemma", True),
    "tag": ("tag", False),
    "pos": ("pos", False),
    "grammar": ("grammar", False),
}
# What counts as a word: it has a letter, no digit, and is more than one Latin letter with or without stops.
IS_WORD = r"\p{L}"
IS_DEBRIS = r"\d|^\P{L}*\p{Latin}\p{M}*\P{L}*$"


@dataclass(frozen=True)
class Column:
    """`names[ids[position]]` is the value at a position. Id 0 stands in shards that are not tagged yet."""

    ids: np.ndarray
    names: pl.Series
    key: str
    is_lower: bool

    @cached_property
    def is_word(self) -> np.ndarray:
        """(names,): false for punctuation, numbers and single Latin letters."""
        return (self.names.str.contains(IS_WORD) & ~self.names.str.contains(IS_DEBRIS)).to_numpy()

    @cached_property
    def alphabetical(self) -> np.ndarray:
        """The ids in the order of their names."""
        return self.names.arg_sort().to_numpy()

    @cached_property
    def ranks(self) -> np.ndarray:
        """(names,): each id's place in that order."""
        ranks = np.empty(len(self.names), np.int32)
        ranks[self.alphabetical] = np.arange(len(self.names))
        return ranks

    def is_content(self, stop_words: Iterable[str]) -> np.ndarray:
        """(names,): true for words that are not stop words."""
        return self.is_word & ~self.names.is_in(list(stop_words)).to_numpy()


def column(store: Store, field: str, shards: Iterable[str]) -> Column:
    """A field of the tokens, complete at least in the named shards."""
    if FIELDS[field][0] == "form":
        return _column(store, field, {shard.name: store.shard(shard.name) for shard in store.manifest.shards})
    needed = list(shards)
    while True:
        tagging.tag_shards(store, needed)
        folders = {shard.name: tagging.tags_folder(store, shard) for shard in store.manifest.shards}
        try:
            return _column(store, field, {name: folder for name, folder in folders.items() if folder.is_dir()})
        except Damaged as damaged:
            if damaged.args[0].parent not in folders.values():
                raise
            say(f"{damaged.args[0]} is damaged. Tagging its shard again.")
            remove(damaged.args[0].parent)


def _column(store: Store, field: str, folders: dict[str, Path]) -> Column:
    source, lower = FIELDS[field]
    shaped_by = key(field, [folder.parts[-2:] for folder in folders.values()])

    def write(target: Path) -> None:
        numbers: defaultdict[str, int] = defaultdict(count(1).__next__, {"": 0})
        with (target / "ids.u32").open("wb") as file:
            for shard in track(store.manifest.shards, f"Indexing by {field}", len(store.manifest.shards)):
                ids = np.zeros(shard.n_tokens, "<u4")
                if folder := folders.get(shard.name):
                    types = read_checked(folder / "types.parquet", [source])[source]
                    names = (types.str.to_lowercase() if lower else types).to_list()
                    with reading(folder / "tokens.parquet"):
                        local = read_checked(folder / "tokens.parquet", ["type"])["type"].to_numpy()
                        ids[:] = np.fromiter(map(numbers.__getitem__, names), "<u4", len(names))[local]
                file.write(ids.data)
        pl.DataFrame({"name": list(numbers)}).write_parquet(target / "names.parquet")

    def read(target: Path) -> Column:
        ids = np.asarray(np.memmap(target / "ids.u32", "<u4", "r", shape=int(store.shard_starts[-1])))
        return Column(ids, read_frame(target / "names.parquet")["name"].rechunk(), shaped_by, lower)

    return store.derived(field, shaped_by, write, read)


def sentence_starts(store: Store) -> np.ndarray:
    """The position at which each sentence starts, then the number of tokens."""

    def write(target: Path) -> None:
        parts = []
        for shard, first in zip(store.manifest.shards, store.shard_starts, strict=False):
            opens = read_checked(store.shard(shard.name) / "tokens.parquet", ["opens_sentence"])["opens_sentence"]
            parts.append(opens.arg_true().to_numpy().astype(np.int64) + first)
        write_array(target / "starts.npy", np.concatenate([*parts, store.shard_starts[-1:]]))

    def read(target: Path) -> np.ndarray:
        return np.asarray(np.load(target / "starts.npy", mmap_mode="r"))

    return store.derived("sentences", "", write, read)


def sentence_bounds(store: Store, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each position, the first position of its sentence and the one after its last."""
    starts = sentence_starts(store)
    number = np.searchsorted(starts, positions, "right")
    return starts[number - 1], starts[number]
