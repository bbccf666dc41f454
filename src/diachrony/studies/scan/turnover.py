"""The words that rose, fell, appeared and vanished between the first and the last third of the periods."""

import numpy as np
import polars as pl

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.counts import count
from diachrony.inference.chance import LEVEL
from diachrony.inference.families import q_values
from diachrony.stats import kld
from diachrony.stats.sparse_rows import moments

_LEAST_RATIO = 2


def turnover(corpus: Corpus, period: np.ndarray, usable: np.ndarray) -> pl.DataFrame:
    """Words whose rates in documents differ at least twofold, with q under .05 in Welch's test, the surest first."""
    counts, measured = count(corpus, "standard"), np.flatnonzero(usable)
    third, has_words = max(1, round(len(measured) / 3)), np.diff(counts.matrix.indptr) > 0
    rows = [np.flatnonzero(np.isin(period, side) & has_words) for side in (measured[:third], measured[-third:])]
    early, late = (moments(counts.matrix, each) for each in rows)
    p = kld.welch(early, len(rows[0]), late, len(rows[1]))
    table = pl.DataFrame(
        {"word": counts.names, "early_count": early[0], "late_count": late[0], "p": p, "q": q_values(p)}
    )
    before, after = (
        pl.col("early_count") / corpus.sizes[rows[0]].sum() * 1e6,
        pl.col("late_count") / corpus.sizes[rows[1]].sum() * 1e6,
    )
    change = (
        pl.when(before == 0).then(pl.lit("appeared")).when(after == 0).then(pl.lit("vanished"))
        .when(after >= _LEAST_RATIO * before).then(pl.lit("rose"))
        .when(before >= _LEAST_RATIO * after).then(pl.lit("fell"))
    )  # fmt: skip
    table = table.filter(pl.col("q") < LEVEL).with_columns(
        change=change, early_per_million=before, late_per_million=after
    )
    return (
        table.drop_nulls("change").cast({"early_count": pl.Int64, "late_count": pl.Int64}).sort("change", "p", "word")
    )
