"""The corpus's own eras: the division of time that leaves the least difference within each part."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
import polars as pl

from diachrony.analyses.divergence.contrast import Contrast
from diachrony.analyses.divergence.features import Listed, leading_features
from diachrony.analysis import generator
from diachrony.inference.claims import Evidence, verdict_of
from diachrony.inference.comparisons import Comparison
from diachrony.inference.dating import as_cell
from diachrony.stats.partitions import partitions

_MOST_STRETCHES, _MOST_ERAS, _MARKS, _EXAMPLES = 120, 8, 8, 2
# A further era must account for this share of all the difference over time.
_LEAST_GAIN = 0.04


@dataclass(frozen=True)
class Eras:
    table: pl.DataFrame
    features: pl.DataFrame
    passages: pl.DataFrame


def eras(contrast: Contrast, has_change: bool) -> Eras:
    """A corpus in which no change was found is one era."""
    rows, chance = np.flatnonzero(contrast.usable), contrast.chance
    stretch = _stretches(chance.dates[rows].astype(np.int64), contrast.settings.min_documents)
    n = int(stretch[-1]) + 1

    def rows_of(first: int, stop: int) -> np.ndarray:
        return rows[(first <= stretch) & (stretch < stop)]

    @cache
    def test(first: int, cut: int, stop: int) -> Comparison:
        return contrast.test(rows_of(first, cut), rows_of(cut, stop), generator(chance.seed, 25, cut), chance.draws)

    def passes(edges: list[int]) -> bool:
        """An edge was picked from among all dates, and must pass as one of so many tests."""
        tests = (test(*each) for each in zip(edges, edges[1:], edges[2:], strict=False))
        return all(each.passes_among(n) for each in tests)

    candidates = partitions(contrast.products(rows, stretch), _MOST_ERAS, _LEAST_GAIN) if has_change else [[0, n]]
    edges = next(each for each in reversed(candidates) if passes(each))
    members = [rows_of(*ends) for ends in pairwise(edges)]
    verdicts: list[str | None] = [None]
    for (earlier, later), each in zip(pairwise(members), zip(edges, edges[1:], edges[2:], strict=False), strict=True):
        evidence = Evidence(test(*each).p, test(*each).p_authors)
        verdicts.append(verdict_of(evidence, contrast.split(earlier, later, test(*each), len(members))))
    return _described(contrast, members, verdicts)


def _stretches(dates: np.ndarray, least: int) -> np.ndarray:
    """Each document's stretch: even lengths of time, joined until they have `least` documents."""
    even = (dates - dates[0]) // -(-(dates[-1] - dates[0] + 1) // _MOST_STRETCHES)
    bounds = [0]
    for start in np.flatnonzero(np.diff(even)) + 1:
        if min(start - bounds[-1], len(dates) - start) >= least:
            bounds.append(int(start))
    return np.searchsorted(bounds, np.arange(len(dates)), "right") - 1


def _described(contrast: Contrast, members: list[np.ndarray], verdicts: list[str | None]) -> Eras:
    """What marks an era is what it has more of than all the others together."""
    every, dates = np.concatenate(members), contrast.chance.dates
    sides = {era: (np.setdiff1d(every, own), own) for era, own in enumerate(members, 1) if len(members) > 1}
    found = contrast.listed({era: contrast.measure(*map(contrast.side, pair))[1] for era, pair in sides.items()})
    listed = Listed(contrast, found.filter(direction=contrast.names[0]), sides)
    features = listed.table()
    name = "name" if "name" in features.columns else "feature"
    marks = dict(leading_features(features, _MARKS, "point").group_by("point").agg(pl.col(name).str.join(", ")).rows())
    table = pl.DataFrame(
        {
            "era": range(1, len(members) + 1),
            "start": [as_cell(dates[own[0]]) for own in members],
            "end": [as_cell(dates[own[-1]], is_end=True) for own in members],
            "n_documents": [len(own) for own in members],
            "n_tokens": [int(contrast.counts.corpus.sizes[own].sum()) for own in members],
            "verdict": pl.Series(verdicts, dtype=pl.String),
            "marks": pl.Series([marks.get(era) for era in range(1, len(members) + 1)], dtype=pl.String),
        }
    )
    leading = leading_features(features, _EXAMPLES, "point")
    return Eras(
        table,
        features.select(pl.col("point").alias("era"), pl.exclude("direction", "place", "point")),
        leading.select(pl.col("point").alias("era"), "feature").hstack(listed.passages(leading)),
    )
