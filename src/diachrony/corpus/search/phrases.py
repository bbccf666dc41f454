"""The column of phrases: the words, with settled phrases as one. They are learned from the corpus itself.

A phrase is words joined by hyphens, or content words that stand together far more often than chance would have it.
"""

from pathlib import Path

import numpy as np
import polars as pl

from diachrony.corpus.search import index
from diachrony.corpus.search.index import Column, Flag
from diachrony.corpus.store.layout import Store
from diachrony.corpus.words.languages import stop_words
from diachrony.progress import track
from diachrony.stats.sampling import ranges

LEAST_COUNT, LEAST_DOCUMENTS = 5, 3
# Normalised pointwise mutual information (Bouma 2009): 0 for chance, and 1 for words that never part.
LEAST_ASSOCIATION = 0.4
# Each round joins two units, so phrases reach four words.
_ROUNDS = 2
# What may stand inside a phrase, as in "oil of vitriol".
_LINKS = {"en": "of", "fr": "de", "es": "de", "pt": "de", "ca": "de", "it": "di"}
_PAIR = ["first", "second", "link"]


def column(store: Store, words: Column) -> Column:
    """A phrase's id stands at its first token, and 0 at the others."""

    def write(target: Path) -> None:
        ids = np.memmap(target / "ids.u32", "<u4", "w+", shape=len(words.ids))
        ids[:] = words.ids
        joiner = _Joiner(store, words, ids)
        joiner.join_compounds()
        for _ in track(range(_ROUNDS), "Finding phrases, in rounds", _ROUNDS):
            joiner.join_pairs()
        ids.flush()
        is_split = np.append(words.is_split, np.ones(len(joiner.names) - len(words.names), bool))
        pl.DataFrame({"name": joiner.names, "is_split": is_split}).write_parquet(target / "names.parquet")

    shaped_by = f"{words.key} phrases"
    return store.derived("phrase", shaped_by, write, lambda target: index.read_column(store, target, shaped_by))


class _Joiner:
    """Rewrites `ids` shard by shard, and adds to `names`."""

    def __init__(self, store: Store, words: Column, ids: np.ndarray) -> None:
        self._store, self._ids, self.names = store, ids, words.names
        self._is_content = words.is_content(stop_words(store.manifest.language))
        self._has_letters = words.names.str.contains(r"^\p{L}[\p{L}\p{M}']*$").to_numpy()
        self._hyphen, self._link = (
            words.names.index_of(name) or -1 for name in ("-", _LINKS.get(store.manifest.language, ""))
        )
        self._shards = list(zip(store.shard_starts[:-1].tolist(), store.shard_starts[1:].tolist(), strict=True))
        self._documents = np.sort(store.starts_of(store.documents))

    def _numbered(self, names: pl.Series) -> np.ndarray:
        """The ids of some names. New ones are added, as content words."""
        distinct = names.unique().sort()
        self.names = pl.concat([self.names, distinct.filter(~distinct.is_in(self.names.implode()))], rechunk=True)
        self._is_content = np.append(self._is_content, np.ones(len(self.names) - len(self._is_content), bool))
        known = self.names.to_frame("name").with_row_index("id")
        return names.to_frame("name").join(known, on="name", how="left", maintain_order="left")["id"].to_numpy()

    def _write(self, found: pl.DataFrame, ids: np.ndarray) -> None:
        """`found` has each phrase's `start` and the start of its `last` unit."""
        starts, lasts = found["start"].to_numpy(), found["last"].to_numpy()
        self._ids[ranges(starts, lasts + 1 - starts)] = 0
        self._ids[starts] = ids

    def join_compounds(self) -> None:
        found = pl.concat(self._compounds(*shard) for shard in self._shards)
        found = found.filter(pl.len().over("name") >= LEAST_COUNT)
        self._write(found, self._numbered(found["name"]))

    def _compounds(self, first: int, stop: int) -> pl.DataFrame:
        ids, attached = self._ids[first:stop], index.flags(self._store)[first:stop] & np.uint8(Flag.ATTACHED) != 0
        hyphens = 1 + np.flatnonzero((ids[1:-1] == self._hyphen) & attached[1:-1] & attached[2:])
        hyphens = hyphens[self._has_letters[ids[hyphens - 1]] & self._has_letters[ids[hyphens + 1]]]
        opens = np.diff(hyphens, prepend=-3) > 2
        table = pl.DataFrame({"place": first + hyphens, "compound": np.cumsum(opens)}).with_columns(
            before=self.names.gather(ids[hyphens - 1]), after=self.names.gather(ids[hyphens + 1])
        )
        return table.group_by("compound", maintain_order=True).agg(
            start=pl.col("place").first() - 1,
            last=pl.col("place").last() + 1,
            name=pl.col("before").first() + "-" + pl.col("after").str.join("-"),
        )

    def _pairs(self, first: int, stop: int) -> pl.DataFrame:
        """Content units that stand side by side in a sentence, or with just the link between them."""
        places = first + np.flatnonzero(self._ids[first:stop])
        ids, attached = self._ids[places], index.flags(self._store)[places] & np.uint8(Flag.ATTACHED) != 0
        content = np.flatnonzero(self._is_content[ids])
        left, right = content[:-1], content[1:]
        has_link = (right - left == 2) & (ids[right - 1] == self._link)
        sentence = np.searchsorted(index.sentence_starts(self._store), places[content], "right")
        is_pair = ((right - left == 1) | has_link) & (sentence[:-1] == sentence[1:]) & ~attached[right]
        left, right = left[is_pair], right[is_pair]
        columns = {"first": ids[left], "second": ids[right], "link": has_link[is_pair]}
        return pl.DataFrame({**columns, "start": places[left], "last": places[right]})

    def _settled(self) -> pl.DataFrame:
        counts, tallies = np.zeros(len(self.names)), []
        for first, stop in self._shards:
            counts += np.bincount(self._ids[first:stop], minlength=len(counts))
            pairs = self._pairs(first, stop)
            pairs = pairs.with_columns(document=np.searchsorted(self._documents, pairs["start"].to_numpy(), "right"))
            tallies.append(pairs.group_by(_PAIR).agg(count=pl.len(), n_documents=pl.col("document").n_unique()))
        table = pl.concat(tallies).group_by(_PAIR).sum()
        table = table.filter(pl.col("count") >= LEAST_COUNT, pl.col("n_documents") >= LEAST_DOCUMENTS)
        first, second, n = table["first"].to_numpy(), table["second"].to_numpy(), len(self._ids)
        together = table["count"].to_numpy() / n
        association = np.log(together / (counts[first] / n * counts[second] / n)) / -np.log(together)
        table = table.with_columns(association=association).filter(association >= LEAST_ASSOCIATION)
        link = pl.when("link").then(pl.lit(f" {self.names[max(self._link, 0)]} ")).otherwise(pl.lit(" "))
        name = pl.lit(self.names.gather(table["first"])) + link + pl.lit(self.names.gather(table["second"]))
        return table.with_columns(id=self._numbered(table.select(name).to_series())).select(*_PAIR, "association", "id")

    def join_pairs(self) -> None:
        """Of two pairs that share a word, the closer one is joined."""
        settled, strength = self._settled(), pl.col("association")
        loses_to_next = (pl.col("start").shift(-1) == pl.col("last")) & (strength.shift(-1) > strength)
        loses_to_last = (pl.col("last").shift() == pl.col("start")) & (strength.shift() >= strength)
        for shard in self._shards:
            found = self._pairs(*shard).join(settled, on=_PAIR, maintain_order="left")
            found = found.filter(~(loses_to_next.fill_null(False) | loses_to_last.fill_null(False)))
            self._write(found, found["id"].to_numpy())
