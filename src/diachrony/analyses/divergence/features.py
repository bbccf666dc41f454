"""Listed features as a reader gets them: each with its name, its query, its example, and its parts by the mix."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy import sparse

from diachrony.analyses.divergence.contrast import Contrast
from diachrony.corpus.search import trigrams
from diachrony.corpus.search.passages import excerpts, passages
from diachrony.corpus.search.query import Hits
from diachrony.corpus.words.languages import stop_words
from diachrony.inference import mixes

# For each `point` of a table of features, the rows of the first side and of the second.
Sides = Mapping[int, tuple[np.ndarray, np.ndarray]]
_SPLIT = {"field": pl.String, "within": pl.Float64, "between": pl.Float64, "is_mix": pl.Boolean}
_FEATURES_AT_ONCE = 100
_WORDS_ALONE = r"^[\p{L}\p{M}'’. ]+$"


class Listed:
    """`features` are as `Contrast.measure` lists them, with a column `point` that says between which `sides`."""

    def __init__(self, contrast: Contrast, features: pl.DataFrame, sides: Sides) -> None:
        self._contrast, self._sides = contrast, sides
        places, which = np.unique(features["place"].to_numpy(), return_inverse=True)
        self._columns: sparse.csc_array = contrast.counts.matrix[:, places].tocsc()
        self._features = features.with_columns(column=which, is_second=pl.col("direction") == contrast.names[0])

    def table(self) -> pl.DataFrame:
        """With `feature` in place of `place`. `place` and `point` stay at the end, for `passages`."""
        features, counts = self._features, self._contrast.counts
        names = counts.names.gather(features["place"])
        table = features.select("direction", feature=names).hstack(
            features.select("contribution", "p", "q", "^.*count$")
        )
        table = table.with_columns(query=counts.query(pl.col("feature")))
        if counts.unit == "pos3":
            hits = self._hits(features)
            examples = excerpts(counts.corpus, hits, hits.start, hits.start + hits.length)["match"]
            table = table.hstack(trigrams.described(counts.corpus, names))
            table = table.with_columns(example=examples.str.replace_all(r"\s+", " "))
            # A tagger may give a hyphen or a bracket the tag of a word.
            table = table.with_columns(pl.col("is_content") & pl.col("example").str.contains(_WORDS_ALONE))
        else:
            table = table.with_columns(is_content=~names.is_in(list(stop_words(counts.corpus.language))))
        return table.hstack(self._splits()).hstack(features.select("place", "point"))

    def passages(self, table: pl.DataFrame) -> pl.DataFrame:
        """A passage for each of some rows of the `table`."""
        keys = ["point", "direction", "place"]
        features = table.select(keys).join(self._features, on=keys, how="left", maintain_order="left")
        return passages(self._contrast.counts.corpus, self._hits(features), 18)

    def _hits(self, features: pl.DataFrame) -> Hits:
        """Each feature in the document that has it most often, among those of its own side at its own point."""
        columns, documents = self._columns, np.zeros(features.height, np.int64)
        for place, (column, point, is_second) in enumerate(features.select("column", "point", "is_second").rows()):
            own, allowed = slice(*columns.indptr[column : column + 2]), self._sides[point][is_second]
            holders = columns.indices[own]
            inside = allowed[np.searchsorted(allowed, holders).clip(max=len(allowed) - 1)] == holders
            documents[place] = holders[np.argmax(columns.data[own] * inside)]
        return self._contrast.counts.find(features["place"].to_numpy(), documents)

    def _splits(self) -> pl.DataFrame:
        """How many more uses per million tokens its own side has, within groups and between them, if a mix moves."""
        contrast, parts = self._contrast, [pl.DataFrame(schema={"index": pl.UInt32, **_SPLIT})]
        for (point,), features in self._features.with_row_index().group_by("point"):
            first, second = self._sides[point]
            rows = np.concatenate([first, second])
            later, chance = np.arange(len(rows)) >= len(first), contrast.chance[rows]
            moving = [mix for mix in chance.suspects if mixes.moves(later, chance, mix)]
            if not moving and not chance.held:
                continue
            sizes = contrast.counts.corpus.sizes[rows] / 1e6
            for some in features.iter_slices(_FEATURES_AT_ONCE):
                counts = self._columns[:, some["column"].to_numpy()].tocsr()[rows].toarray()
                signed = counts * np.where(some["is_second"].to_numpy(), 1, -1).astype(np.float32)
                parts.append(mixes.split_words(signed, sizes, later, chance, moving).insert_column(0, some["index"]))
        every = self._features.with_row_index().select("index")
        found = every.join(pl.concat(parts), on="index", how="left", maintain_order="left").drop("index")
        return found.with_columns(pl.col("is_mix").fill_null(False))


def leading_features(features: pl.DataFrame, most: int, *within: str) -> pl.DataFrame:
    """The first few of each list: content before function words, and none that a shift in the mix accounts for.

    A feature ranks by the part of its contribution that holds within the groups.
    """
    holds = (pl.col("within") / (pl.col("within") + pl.col("between").clip(0))).fill_nan(None).fill_null(1)
    features = features.with_columns(order=pl.int_range(pl.len()).min().over(within)).filter(~pl.col("is_mix"))
    features = features.filter(pl.col("is_content") | ~pl.col("is_content").any().over(within))
    features = features.sort("order", -pl.col("contribution") * holds, maintain_order=True)
    return features.filter(pl.int_range(pl.len()).over(within) < most).drop("order")
