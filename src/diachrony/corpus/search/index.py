"""Each property of the tokens as one array over the whole corpus, mapped from disk, for searching and counting."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntFlag
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import polars as pl

from diachrony.corpus.executor import run_threads
from diachrony.corpus.store.files import key
from diachrony.corpus.store.integrity import read_checked, read_frame, reading, write_array
from diachrony.corpus.store.layout import Shard, Store
from diachrony.folding import fold_word, plain, without_stop
from diachrony.progress import track

# Each field's column in the stored types, and how a value there gets its name, given the language.
FIELDS: dict[str, tuple[str, Callable[..., str]]] = {
    "word": ("word", fold_word),
    "cased word": ("word", lambda word, language: without_stop(plain(word))),
    "token": ("form", fold_word),
    "cased token": ("form", lambda form, language: without_stop(plain(form))),
    "lemma": ("lemma", fold_word),
    "tag": ("tag", lambda tag, language: tag),
    "pos": ("pos", lambda tag, language: tag),
    "grammar": ("grammar", lambda tag, language: tag),
}
# What counts as a word: it has a letter, no digit, and is more than one Latin letter with or without stops.
IS_WORD = r"\p{L}"
NO_WORD = r"\d|^\P{L}*\p{Latin}\p{M}*\P{L}*$"


class Flag(IntFlag):
    """What a token's word does not tell. `words.py` has the rules for the first two."""

    ATTACHED = 1  # It belongs to the token before it.
    CONTINUED = 2  # Its word goes on in the next token.
    STOP = 4  # It is an abbreviation with its stop.
    CAPITALS = 8


@dataclass(frozen=True)
class Column:
    """`names[ids[position]]` is the value at a position.

    Id 0 stands in shards that are not tagged yet, and for the later tokens of a word. `is_split` marks the names of
    such words, and `debris` gives the names that a scanner has left.
    """

    ids: np.ndarray
    names: pl.Series
    is_split: np.ndarray
    key: str
    debris: Callable[[], pl.Series] | None = None

    @cached_property
    def looks_like_word(self) -> np.ndarray:
        """(names,): false for punctuation, numbers and single Latin letters."""
        return (self.names.str.contains(IS_WORD) & ~self.names.str.contains(NO_WORD)).to_numpy()

    @cached_property
    def is_word(self) -> np.ndarray:
        """(names,): false for debris too."""
        if self.debris is None:
            return self.looks_like_word
        return self.looks_like_word & ~self.names.is_in(self.debris().implode()).to_numpy()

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


def folded(words: pl.Series, language: str) -> pl.Series:
    """Words as the columns of words and lemmas name them."""
    return words.replace({word: fold_word(word, language) for word in words.unique()})


def column(store: Store, field: str) -> Column:
    """The printed words or tokens."""
    names = store.shard_numbers
    return store.remembered(field, lambda: indexed(store, field, {name: store.shard(name) for name in names}))


class _Numbering(dict[str, int]):
    """The id of each stored value. Values that get the same name share an id."""

    def __init__(self, name_of: Callable[[str], str]) -> None:
        self.ids, self._name_of = {"": 0}, name_of

    def __missing__(self, value: str) -> int:
        self[value] = self.ids.setdefault(self._name_of(value) or value, len(self.ids))
        return self[value]


def indexed(store: Store, field: str, folders: dict[str, Path]) -> Column:
    """A field of the coded tokens that some shards have in `folders`."""
    source, name_of = FIELDS[field]
    shaped_by = key(field, [folder.parts[-2:] for folder in folders.values()])

    def write(target: Path) -> None:
        numbering = _Numbering(partial(name_of, language=store.manifest.language))
        split: set[int] = set()
        with (target / "ids.u32").open("wb") as file:
            for shard in track(store.manifest.shards, f"Indexing by {field}", len(store.manifest.shards)):
                ids = np.zeros(shard.n_tokens, "<u4")
                if folder := folders.get(shard.name):
                    types = read_checked(folder / "types.parquet")
                    with reading(folder / "types.parquet"):
                        values = types[source]
                    if source == "word":
                        split.update(map(numbering.__getitem__, values.drop_nulls()))
                        values = values.fill_null(types["form"])
                    with reading(folder / "tokens.parquet"):
                        local = read_checked(folder / "tokens.parquet", ["type"])["type"].to_numpy()
                        ids[:] = np.fromiter(map(numbering.__getitem__, values.to_list()), "<u4", len(values))[local]
                file.write(ids.data)
        names = pl.DataFrame({"name": list(numbering.ids)})
        names.with_columns(is_split=pl.int_range(pl.len()).is_in(list(split))).write_parquet(target / "names.parquet")

    return store.derived(
        field.replace(" ", "-"), shaped_by, write, lambda target: read_column(store, target, shaped_by)
    )


def read_column(store: Store, folder: Path, shaped_by: str) -> Column:
    ids = np.asarray(np.memmap(folder / "ids.u32", "<u4", "r", shape=int(store.shard_starts[-1])))
    names = read_frame(folder / "names.parquet")
    return Column(ids, names["name"].rechunk(), names["is_split"].to_numpy(), shaped_by)


def flags(store: Store) -> np.ndarray:
    """Each token's `Flag`s, summed."""

    def of_shard(shard: Shard) -> np.ndarray:
        types = read_checked(store.shard(shard.name) / "types.parquet")
        tokens = read_checked(store.shard(shard.name) / "tokens.parquet", ["type", "attached"])
        form, kind = types["form"], tokens["type"].to_numpy()
        has_stop, in_capitals = (form.str.contains(pattern).to_numpy() for pattern in (r"\w\.$", r"^\P{Ll}*$"))
        of_type = has_stop * np.uint8(Flag.STOP) + in_capitals * np.uint8(Flag.CAPITALS)
        found = of_type[kind] | tokens["attached"].to_numpy()
        found[:-1][types["word"].eq_missing("").to_numpy()[kind[1:]]] |= int(Flag.CONTINUED)
        return found

    def write(target: Path) -> None:
        write_array(target / "flags.npy", np.concatenate([*run_threads(of_shard, store.manifest.shards)]))

    return store.derived("flags", "", write, lambda target: np.asarray(np.load(target / "flags.npy", mmap_mode="r")))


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
