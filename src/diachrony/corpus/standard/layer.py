"""A corpus's stored standard forms: learned on first need, and again when the texts or corrections change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from diachrony.corpus.search import index
from diachrony.corpus.search.index import Column
from diachrony.corpus.standard import lexicon
from diachrony.corpus.standard.corrections import read_corrections
from diachrony.corpus.store.files import key
from diachrony.corpus.store.layout import Store
from diachrony.stats.sampling import ranges
lazy from diachrony.corpus.standard import building

# To be raised with any change to how the forms are learned.
_METHOD = 2
_TOKENS = {"position": pl.Int64, "kind": pl.String, "form": pl.String, "word": pl.String}
_TABLE = {
    **dict.fromkeys(["printed", "standard", "kind"], pl.String),
    **dict.fromkeys(["position", "size", "count", "n_documents", "first", "last"], pl.Int64),
}


@dataclass(frozen=True)
class Standard:
    """`files` are the layer's tables, still packed. Without any, every token is its own standard form."""

    store: Store
    files: Mapping[str, bytes] = field(repr=False)
    key: str

    def _read(self, name: str, otherwise: pl.DataFrame) -> pl.DataFrame:
        return pl.read_parquet(self.files[name]) if self.files else otherwise

    @cached_property
    def tokens(self) -> pl.DataFrame:
        """By `position`, the tokens that are debris or differ from the print: their `kind`, `form` and folded `word`.

        The form is empty in a running head and in the later parts of a broken word. Of two words that ran together it
        has both, and `word` has the main one.
        """
        return self._read("tokens", pl.DataFrame(schema=_TOKENS))

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each `printed` word and its `standard`, with one example's `position` and `size` in tokens.

        `first` and `last` are rows of the store's documents.
        """
        return self._read("table", pl.DataFrame(schema=_TABLE))

    @property
    def totals(self) -> pl.DataFrame:
        """For each `kind` of change, how many different forms it has, and its `count`."""
        table = self.table.cast({"kind": pl.String})
        return table.group_by("kind", maintain_order=True).agg(n_forms=pl.len(), count=pl.col("count").sum())

    @cached_property
    def quality(self) -> pl.DataFrame:
        """Each document's `id` and `quality`."""
        unknown = pl.DataFrame(schema={"quality": pl.Float64}).clear(self.store.documents.height)
        return self.store.documents.select("id").hstack(self._read("quality", unknown))

    @cached_property
    def shard_keys(self) -> dict[str, str]:
        """For each shard, a key for its changes, which is empty if it has none."""
        keys = self._read("shards", pl.DataFrame({"key": [""] * len(self.store.shard_numbers)}))["key"]
        return dict(zip(self.store.shard_numbers, keys, strict=True))

    @property
    def identity(self) -> str:
        """A key for the forms themselves, which a new date or an idle correction leaves as it is."""
        return key(sorted(self.shard_keys.values()))

    @cached_property
    def positions(self) -> np.ndarray:
        return self.tokens["position"].to_numpy()

    def within(self, low: np.ndarray, high: np.ndarray) -> pl.DataFrame:
        """The rows of `tokens` in some ranges of positions, each with the number of its `range`."""
        first, stop = np.searchsorted(self.positions, [low, high])
        return self.tokens[ranges(first, stop - first)].with_columns(range=np.repeat(np.arange(len(low)), stop - first))

    @cached_property
    def continued(self) -> np.ndarray:
        """The positions at which a broken word goes on in the next token."""
        return self.tokens.filter(kind="broken", form="")["position"].to_numpy() - 1

    @cached_property
    def variants(self) -> pl.Series:
        """The words that have another spelling, or are one."""
        table = self.table.filter(~pl.col("kind").is_in(["case", "debris", "running head"]))
        return pl.concat([table["printed"], table["standard"].str.split(" ").explode()]).unique().rechunk()

    def debris(self, *, in_print: bool = False) -> pl.Series:
        """The words that are debris. One that was mostly repaired is, `in_print`, a spelling like any other."""
        table, is_debris = self.table, pl.col("kind") == "debris"
        if in_print:
            table = table.filter(
                2 * (pl.col("count") * is_debris).sum().over("printed") > pl.col("count").sum().over("printed")
            )
        return table.filter(is_debris)["printed"]

    def word_for(self, printed: str) -> str:
        """The standard spelling of most uses of a folded word, which may be the word itself."""
        rows = self.table.filter(pl.col("printed") == printed, pl.col("kind").is_in(["spelling", "yours"]))
        if rows.is_empty():
            return printed
        best, tokens = rows.top_k(1, by=["count", "standard"]).row(0, named=True), index.column(self.store, "token")
        if 2 * best["count"] <= np.count_nonzero(tokens.ids == tokens.names.index_of(printed)):
            return printed
        return str(self.tokens["word"][int(np.searchsorted(self.positions, best["position"]))])

    def column(self) -> Column:
        """The column of words, with the standard forms in the place of the print."""
        words = index.column(self.store, "word")
        if not self.files:
            return words

        def write(target: Path) -> None:
            changed = self.tokens.filter(~pl.col("kind").is_in(["case", "debris"]))
            positions, tokens = changed["position"].to_numpy(), index.column(self.store, "token")
            # As in Boyle's, a word may go on after the token that was changed.
            printed = words.names.gather(words.ids[positions])
            rest = printed.str.strip_prefix(tokens.names.gather(tokens.ids[positions]))
            new = pl.select(
                pl.when(changed["word"] != "", rest != printed).then(changed["word"] + rest).otherwise(changed["word"])
            ).to_series()
            names = pl.concat([words.names, new.unique().sort()]).unique(maintain_order=True)
            ids = np.memmap(target / "ids.u32", "<u4", "w+", shape=len(words.ids))
            ids[:] = words.ids
            ids[positions] = new.replace_strict(
                names, pl.int_range(len(names), eager=True), return_dtype=pl.UInt32
            ).to_numpy()
            ids.flush()
            is_split = np.pad(words.is_split, (0, len(names) - len(words.names)))
            is_split[ids[positions[words.is_split[words.ids[positions]]]]] = True
            pl.DataFrame({"name": names, "is_split": is_split}).write_parquet(target / "names.parquet")

        return self.store.derived(
            "standard-word", self.key, write, lambda target: index.read_column(self.store, target, self.key)
        )


def version_of(store: Store) -> str:
    """A key for everything that shapes the standard forms, which is empty where there are none."""
    manifest = store.manifest
    if not manifest.standardise or all(shard.tagged for shard in manifest.shards):
        return ""
    dated = store.documents.select("shard", "first_token", "date")
    texts = store.remembered("dated texts", lambda: key(dated.write_csv(), lexicon.version(), _METHOD))
    return key(texts, read_corrections(store))


def standard_of(store: Store) -> Standard:
    if not (version := version_of(store)):
        return store.remembered("as printed", lambda: Standard(store, {}, version))

    def write(folder: Path) -> None:
        building.write_layer(store, read_corrections(store), folder)

    def read(folder: Path) -> Standard:
        return Standard(store, {path.stem: path.read_bytes() for path in folder.glob("*.parquet")}, version)

    return store.derived("standard", version, write, read)
