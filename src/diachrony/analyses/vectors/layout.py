"""A map of the vocabulary that stays still from period to period.

Each word has a home, from one t-SNE of the words' vectors averaged over time. In a period it stands at the weighted
mean of the homes of the words whose averages are most like its vector there. So it moves only if its use does.
"""

import numpy as np
import polars as pl

from diachrony.analyses.vectors.spaces import Spaces
from diachrony.analysis import generator
from diachrony.stats.clustering import plane
from diachrony.stats.geometry import slopes
from diachrony.stats.shift import unit_length

_WORDS, _ANCHORS, _TEMPERATURE = 500, 6, 0.07


def vocabulary_map(spaces: Spaces, extra: list[str], name: object) -> pl.DataFrame:
    """A row a word and period, with `x`, `y`, `per_million` and `trend`: the doublings of its frequency over time.

    The `extra` words have no homes, so asking for one moves no other. `name` is that of the spaces.
    """
    usable = np.flatnonzero(spaces.usable)
    rates = spaces.counts[0, usable] / spaces.n_tokens[usable, None] * 1e6
    eligible = spaces.is_content & spaces.has_vector[0, usable].any(axis=0)
    asked = spaces.numbers(extra)
    settled = np.argsort(-rates.mean(axis=0) * eligible, kind="stable")[: min(_WORDS, int(eligible.sum()))]
    words = np.union1d(settled, asked[(asked >= 0) & spaces.has_vector[0, usable].any(axis=0)[asked]])
    vectors = np.array([spaces.chains[0][period].of(words) for period in usable.tolist()])
    present, has_home = ~np.isnan(vectors[..., 0]), np.isin(words, settled)
    n_present = np.maximum(present[:, has_home].sum(axis=1), 1)
    centres = np.nansum(vectors[:, has_home], axis=1, keepdims=True) / n_present[:, None, None]
    vectors = unit_length(np.nan_to_num(vectors - centres))
    averages = unit_length(vectors[:, has_home].sum(axis=0))
    homes = spaces.corpus.store.remembered((name, "homes"), lambda: plane(averages, generator(spaces.plan.seed, 12)))
    cosines = vectors @ averages.T
    nearest = np.argsort(-cosines, axis=2)[..., :_ANCHORS]
    weights = np.exp(np.take_along_axis(cosines, nearest, axis=2) / _TEMPERATURE)
    x, y = (
        np.einsum("pwa,pwad->dpw", weights / weights.sum(axis=2, keepdims=True), homes[nearest])
        .astype(np.float64)
        .round(2)
    )
    years = spaces.periods.years[usable]
    trend = slopes(years, np.log2(rates[:, words] + rates[:, words].mean(axis=0) / 20)) * np.ptp(years)
    grid = spaces.periods.frame[usable].join(
        pl.DataFrame({"word": spaces.words[words], "trend": trend.round(2)}), how="cross", maintain_order="left_right"
    )
    return grid.with_columns(x=x.ravel(), y=y.ravel(), per_million=rates[:, words].ravel().round(1)).filter(
        present.ravel()
    )
