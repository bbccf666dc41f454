"""Two sets of documents against each other: the divergence each way, its floor, and the features behind it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from diachrony.analysis import at_least, at_most
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.counts import Counts, count
from diachrony.corpus.search.passages import passages
from diachrony.corpus.words.languages import stop_words
from diachrony.errors import DiachronyError
from diachrony.inference import comparisons
from diachrony.inference.chance import LEVEL, Chance, Testing
from diachrony.inference.comparisons import Comparison
from diachrony.inference.families import q_values
from diachrony.stats import kld
from diachrony.stats.sparse_rows import SparseRows, moments

FEATURES = {
    "direction": pl.String,
    "place": pl.Int64,
    "contribution": pl.Float64,
    "p": pl.Float64,
    "q": pl.Float64,
    "count": pl.Int64,
    "other_count": pl.Int64,
}


@dataclass(frozen=True, kw_only=True)
class Counting(Testing):
    unit: str
    min_count: int
    min_documents: int
    all_tokens: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(0, min_count=self.min_count)
        at_most(100_000, shuffles=self.shuffles)
        at_least(2, min_documents=self.min_documents)

    def count(self, corpus: Corpus) -> Counts:
        return count(corpus, self.unit, min_count=self.min_count, all_tokens=self.all_tokens)


@dataclass(frozen=True, kw_only=True)
class Contrasting(Counting):
    smoothing: float
    top: int

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(0, top=self.top)
        if not 1e-5 <= self.smoothing < 1:
            raise DiachronyError(f"--smoothing is {self.smoothing}, but must lie between 0.00001 and 1.")


@dataclass(frozen=True)
class Side:
    """Some documents: their rows in the counts, and the sums that `moments` gives for them."""

    rows: np.ndarray
    moments: np.ndarray


def leading_features(features: pl.DataFrame, most: int, *within: str) -> pl.DataFrame:
    """The first few content features of each list."""
    return features.filter("is_content").filter(pl.int_range(pl.len()).over(within) < most)


class Contrast:
    """Contrasts within one table of counts. `names` are the directions: the second side's, then the first's."""

    def __init__(self, counts: Counts, chance: Chance, settings: Contrasting, names: tuple[str, str]) -> None:
        self.counts, self.chance, self.settings, self.names = counts, chance, settings, names
        self.background = counts.totals / counts.totals.sum()
        self._weights = comparisons.word_weights(counts.matrix, counts.sizes)
        self.usable = np.diff(counts.matrix.indptr) > 0

    def side(self, rows: np.ndarray) -> Side:
        return Side(rows, moments(self.counts.matrix, rows))

    def contributions(self, first: np.ndarray, second: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, ...]:
        """The features' parts of each direction's divergence, from the two sides' summed counts."""
        later, earlier = (
            kld.smoothed(side[features], side.sum(), self.background[features], self.settings.smoothing)
            for side in (second, first)
        )
        return kld.contributions(later, earlier)

    def measure(self, first: Side, second: Side) -> tuple[dict[str, float], pl.DataFrame]:
        """Each direction's divergence, and its leading features that pass Welch's test."""
        present = np.flatnonzero(first.moments[0] + second.moments[0] > 0.5)
        parts = self.contributions(first.moments[0], second.moments[0], present)
        row = {name: float(part.sum()) for name, part in zip(self.names, parts, strict=True)}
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

    def test(self, first: np.ndarray, second: np.ndarray, random: np.random.Generator, n_draws: int) -> Comparison:
        """Whether two sets of rows differ beyond chance, in a chi-squared distance. Small divergences follow that."""
        rows = np.concatenate([first, second])
        later, chance = np.arange(len(rows)) >= len(first), self.chance[rows].with_draws(n_draws)
        if not n_draws:
            return Comparison(n_draws=0, n_units=len(np.unique(chance.units)))
        weighted = SparseRows.of(self.counts.matrix, rows, self._weights)
        return comparisons.compare(weighted, self.counts.sizes[rows], later, chance, random)

    def named(self, features: pl.DataFrame) -> pl.DataFrame:
        """`features` with each one's name, and the query that finds it, in place of its place."""
        names = self.counts.names.gather(features["place"])
        table = features.with_columns(place=names).rename({"place": "feature"})
        return table.with_columns(query=self.counts.query(pl.col("feature")), is_content=self._is_content(names))

    def _is_content(self, names: pl.Series) -> pl.Series:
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
