"""Two sets of documents against each other: the divergence each way, its floor, and the features behind it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from diachrony.analysis import at_least, at_most, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.counts import Counts, count
from diachrony.errors import DiachronyError
from diachrony.inference import comparisons, mixes
from diachrony.inference.chance import LEVEL, Chance, Testing
from diachrony.inference.comparisons import Comparison
from diachrony.inference.families import q_values
from diachrony.inference.matching import balanced
from diachrony.inference.mixes import Split
from diachrony.stats import kld
from diachrony.stats.information import sum_rows
from diachrony.stats.sparse_rows import SparseRows, moments

_FEATURES = {
    "direction": pl.String,
    "place": pl.Int64,
    "contribution": pl.Float64,
    "p": pl.Float64,
    "q": pl.Float64,
    "count": pl.Int64,
    "other_count": pl.Int64,
}
_COUNTS_AT_ONCE = 4_000_000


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

    def _weighed(self, first: Side, second: Side) -> list[tuple[np.ndarray, float]]:
        """Each side's moments and number of documents, at one mix. Empty if the sides share too few."""
        if not self.chance.held:
            return [(side.moments, len(side.rows)) for side in (first, second)]
        rows, later = _joined(first.rows, second.rows)
        factors, weighed = balanced(self.chance[rows].strata, self.counts.sizes[rows], later), []
        for side in (~later, later):
            if np.count_nonzero(own := factors[side]) < self.settings.min_documents:
                return []
            # Unequal weights leave as much noise as fewer documents would (Kish's effective number).
            own = own * own.sum() / (own @ own)
            weighed.append((moments(self.counts.matrix, rows[side], own), max(float(own.sum()), 1.01)))
        return weighed

    def measure(self, first: Side, second: Side) -> tuple[dict[str, float], pl.DataFrame]:
        """Each direction's divergence, and its leading features that pass Welch's test."""
        if not (weighed := self._weighed(first, second)):
            return dict.fromkeys(self.names, np.nan), pl.DataFrame(schema=_FEATURES)
        (earlier, n_earlier), (later, n_later) = weighed
        present = np.flatnonzero(earlier[0] + later[0] > 0)
        parts = self.contributions(earlier[0], later[0], present)
        row = {name: float(part.sum()) for name, part in zip(self.names, parts, strict=True)}
        p = kld.welch(earlier[:, present], n_earlier, later[:, present], n_later)
        q, tables = q_values(p), []
        for name, part, own, other in zip(self.names, parts, (second, first), (first, second), strict=True):
            passing = np.flatnonzero((p < LEVEL) & (part > 0))
            best = passing[np.argsort(-part[passing], kind="stable")[: self.settings.top or None]]
            counts = [side.moments[0, present[best]].round() for side in (own, other)]
            tables.append(
                pl.DataFrame(
                    [[name] * len(best), present[best], part[best], p[best], q[best], *counts], _FEATURES, orient="col"
                )
            )
        return row, pl.concat(tables)

    def listed(self, features: Mapping[int, pl.DataFrame]) -> pl.DataFrame:
        """Several lists from `measure` as one, with their numbers as `point`."""
        tables = [table.with_columns(point=pl.lit(point, pl.Int64)) for point, table in features.items()]
        return pl.concat([pl.DataFrame(schema={**_FEATURES, "point": pl.Int64}), *tables])

    def test(self, first: np.ndarray, second: np.ndarray, random: np.random.Generator, n_draws: int) -> Comparison:
        """Whether two sets of rows differ beyond chance, in a chi-squared distance. Small divergences follow that."""
        rows, later = _joined(first, second)
        return self._test(rows, later, self.chance[rows].with_draws(n_draws), random)

    def _test(self, rows: np.ndarray, later: np.ndarray, chance: Chance, random: np.random.Generator) -> Comparison:
        if not chance.draws:
            return Comparison(n_draws=0, n_units=len(np.unique(chance.units)))
        weighted = SparseRows.of(self.counts.matrix, rows, self._weights)
        return comparisons.compare(weighted, self.counts.sizes[rows], later, chance, random)

    def split(self, first: np.ndarray, second: np.ndarray, found: Comparison, n_tests: int) -> Split | None:
        """How much of the distance that was `found`, at one of so many tests, holds within the groups of a field."""
        rows, later = _joined(first, second)

        def test(chance: Chance) -> Comparison:
            return self._test(rows, later, chance, generator(chance.seed, 26))

        chance, sizes = self.chance[rows], self.counts.corpus.sizes[rows]
        splits = [mixes.split_sides(test, found, later, sizes, chance, mix, n_tests) for mix in chance.suspects]
        split = mixes.gravest([each for each in splits if each])
        if chance.held and (split is None or split.outcome == "holds"):
            between = test(chance.holding()).estimate - found.estimate
            return Split(chance.held[0].field, found.estimate, between, "holds", is_removed=True)
        return split

    def products(self, rows: np.ndarray, stretch: np.ndarray) -> np.ndarray:
        """The inner products of some stretches' mean vectors, from pairs of different documents alone."""
        n, sizes = int(stretch[-1]) + 1, self.counts.sizes[rows]
        sums, squares = sparse.csr_array((n, len(self._weights))), np.zeros(n)
        for some in np.array_split(np.arange(len(rows)), 1 + self.counts.matrix.nnz // _COUNTS_AT_ONCE):
            weighted = (self.counts.matrix[rows[some]] @ sparse.diags_array(self._weights)).astype(np.float64)
            sums += sum_rows(stretch[some], weighted, n)
            squares += np.bincount(stretch[some], weighted.power(2).sum(axis=1), n)
        totals = np.bincount(stretch, sizes)
        n_pairs = np.outer(totals, totals) - np.diag(np.bincount(stretch, sizes**2))
        return ((sums @ sums.T).toarray() - np.diag(squares)) / n_pairs


def _joined(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of both sides, and which are the second's."""
    return np.concatenate([first, second]), np.arange(len(first) + len(second)) >= len(first)
