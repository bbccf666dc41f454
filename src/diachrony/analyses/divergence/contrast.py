"""Two sets of documents against each other: the divergence each way, its floor, and the features behind it."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from diachrony.analysis import at_least, at_most
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.counts import Counts, count
from diachrony.corpus.search.passages import passages
from diachrony.corpus.words.languages import stop_words
from diachrony.errors import DiachronyError
from diachrony.stats import kld
from diachrony.stats.floors import LEVEL, floor, q_values
from diachrony.stats.shuffles import Shuffler

_SHUFFLES_AT_ONCE = 256
FEATURES = {
    "direction": pl.String,
    "place": pl.Int64,
    "contribution": pl.Float64,
    "p": pl.Float64,
    "q": pl.Float64,
    "count": pl.Int64,
    "other_count": pl.Int64,
}


@dataclass(frozen=True)
class Counting:
    unit: str
    shuffles: int
    shuffle_by: str | None
    min_count: int
    min_documents: int
    all_tokens: bool
    seed: int

    def __post_init__(self) -> None:
        at_least(0, shuffles=self.shuffles, min_count=self.min_count)
        at_least(2, min_documents=self.min_documents)
        at_most(100_000, shuffles=self.shuffles)

    def count(self, corpus: Corpus) -> Counts:
        return count(corpus, self.unit, min_count=self.min_count, all_tokens=self.all_tokens)


@dataclass(frozen=True)
class Settings(Counting):
    smoothing: float
    top: int

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(0, top=self.top)
        if not 1e-5 <= self.smoothing < 1:
            raise DiachronyError(f"--smoothing is {self.smoothing}, but must lie between 0.00001 and 1.")


@dataclass(frozen=True)
class Side:
    """Some documents: their rows in the counts, and the sums that `kld.moments` gives for them."""

    rows: np.ndarray
    moments: np.ndarray


class Contrast:
    """Contrasts within one table of counts. `names` are the directions: the second side's, then the first's."""

    def __init__(self, counts: Counts, settings: Settings, names: tuple[str, str]) -> None:
        self.counts, self.settings, self.names = counts, settings, names
        self.background = counts.totals / counts.totals.sum()
        self._units = counts.corpus.units(settings.shuffle_by)
        self.usable = np.diff(counts.matrix.indptr) > 0

    def contributions(self, first: np.ndarray, second: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, ...]:
        """The features' parts of each direction's divergence, from the two sides' summed counts."""
        later, earlier = (
            kld.smoothed(side[features], side.sum(), self.background[features], self.settings.smoothing)
            for side in (second, first)
        )
        return kld.contributions(later, earlier)

    def measure(
        self, first: Side, second: Side, random: np.random.Generator, shuffles: int
    ) -> tuple[dict[str, float], pl.DataFrame]:
        """Each direction's divergence with its floor, and its leading features that pass Welch's test."""
        present = np.flatnonzero(first.moments[0] + second.moments[0] > 0.5)
        parts = self.contributions(first.moments[0], second.moments[0], present)
        row = {name: float(part.sum()) for name, part in zip(self.names, parts, strict=True)}
        if shuffles:
            row.update(self._floors(first.rows, second.rows, present, random, shuffles, row))
        p = kld.welch(first.moments[:, present], len(first.rows), second.moments[:, present], len(second.rows))
        q, tables = q_values(p), []
        for name, part, own, other in zip(self.names, parts, (second, first), (first, second), strict=True):
            passing = np.flatnonzero((p < LEVEL) & (part > 0))
            best = passing[np.argsort(-part[passing], kind="stable")[: self.settings.top or None]]
            counts = [side.moments[0, present[best]].round() for side in (own, other)]
            tables.append(
                pl.DataFrame(
                    [[name] * len(best), present[best], part[best], p[best], q[best], *counts], FEATURES, orient="col"
                )
            )
        return row, pl.concat(tables)

    def _floors(
        self,
        first: np.ndarray,
        second: np.ndarray,
        present: np.ndarray,
        random: np.random.Generator,
        shuffles: int,
        exact: dict[str, float],
    ) -> dict[str, float]:
        rows = np.concatenate([first, second])
        side = np.repeat([0, 1], [len(first), len(second)])
        shuffler = Shuffler(side, self.counts.corpus.sizes[rows], None if self._units is None else self._units[rows])
        by_feature = self.counts.matrix[rows].tocsc()
        ends = np.append(by_feature.indptr[present], by_feature.indptr[-1])
        matrix = sparse.csr_array((by_feature.data, by_feature.indices, ends), (len(present), len(rows)))
        # The real arrangement goes through the same single-precision sums as the shuffles that it is compared with.
        sides = np.column_stack([side.astype(np.float32), shuffler.sides(shuffles, random)])
        batches = [
            kld.shuffled_divergences(
                matrix, np.ascontiguousarray(batch), self.background[present], self.settings.smoothing
            )
            for batch in np.split(sides, range(_SHUFFLES_AT_ONCE, sides.shape[1], _SHUFFLES_AT_ONCE), axis=1)
        ]
        row = {"n_shuffles": float(shuffles), "n_distinct_shuffles": float(shuffler.distinct)}
        for name, values in zip(self.names, np.concatenate(batches, axis=1), strict=True):
            row.update({column: float(value) for column, value in floor(name, values[0], values[1:]).items()})
            row.update({name: exact[name], f"{name}_excess": exact[name] - row[f"{name}_floor"]})
        return row

    def named(self, features: pl.DataFrame) -> pl.DataFrame:
        """`features` with each one's name, and the query that finds it, in place of its place."""
        names = self.counts.names.gather(features["place"])
        table = features.with_columns(place=names).rename({"place": "feature"})
        return table.with_columns(query=self.counts.query(pl.col("feature")), telling=self.telling(names))

    def telling(self, names: pl.Series) -> pl.Series:
        """Which features say most to a reader: words other than stop words, and trigrams without punctuation."""
        if self.counts.unit == "pos3":
            return names.str.contains(r"^(?:\p{L}\S* ?){3}$")
        return ~names.is_in(list(stop_words(self.counts.corpus.language)))

    def examples(self, features: np.ndarray, rows: list[np.ndarray]) -> pl.DataFrame:
        """A passage for each feature, from the document that has it most often among the `rows` beside it."""
        distinct, which = np.unique(features, return_inverse=True)
        columns = self.counts.matrix[:, distinct].tocsc()
        documents = np.zeros(len(features), np.int64)
        for place, (number, allowed) in enumerate(zip(which.tolist(), rows, strict=True)):
            own = slice(columns.indptr[number], columns.indptr[number + 1])
            holders = columns.indices[own]
            inside = allowed[np.searchsorted(allowed, holders).clip(max=len(allowed) - 1)] == holders
            documents[place] = holders[np.argmax(columns.data[own] * inside)]
        return passages(self.counts.corpus, self.counts.find(features, documents), 18)

    def with_phrases(self, features: pl.DataFrame, rows: list[np.ndarray]) -> pl.DataFrame:
        """For trigrams, a column `example`: a phrase from the side on which each trigram is first listed."""
        if self.counts.unit != "pos3":
            return features
        firsts = features["place"].is_first_distinct().arg_true().to_list()
        places = features["place"].gather(firsts)
        phrases = self.examples(places.to_numpy(), [rows[first] for first in firsts])["match"]
        return features.with_columns(example=pl.col("place").replace_strict(places, phrases, return_dtype=pl.String))
