"""How often queries occur in each period, and in how many of its documents."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from diachrony.analysis import MIN_DOCUMENTS, Analysis, Tables, at_least, at_most, by_group, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.query import never_occurs, search
from diachrony.corpus.selection.periods import Periods
from diachrony.errors import DiachronyError
from diachrony.stats.across import rates_across


def frequency(
    corpus: Corpus,
    queries: Sequence[str],
    *,
    period: Any,
    by: str | None,
    case_sensitive: bool,
    regex: bool,
    shuffles: int,
    shuffle_by: str | None,
    seed: int,
) -> Analysis:
    at_least(1, shuffles=shuffles)
    at_most(100_000, shuffles=shuffles)
    if not queries:
        raise DiachronyError('Give at least one query, such as air or "fixed air".')
    corpus, periods, notes = corpus.divide(period)
    counts = {each: search(corpus, each, case_sensitive=case_sensitive, regex=regex).counts for each in queries}
    notes += [never_occurs(corpus, query, regex=regex) for query, found in counts.items() if not found.any()]

    def analyse(members: np.ndarray) -> Analysis:
        found = {query: values[members] for query, values in counts.items()}
        return _curves(corpus.subset(members), periods, found, shuffles, shuffle_by, seed)

    analysis = by_group(corpus, by, analyse)
    if by:
        analysis.tables.add(overall=lambda: analyse(np.ones(len(corpus), bool)).tables["timeline"])
    analysis.notes[:0] = notes
    return analysis


def _curves(
    corpus: Corpus, periods: Periods, counts: dict[str, np.ndarray], shuffles: int, shuffle_by: str | None, seed: int
) -> Analysis:
    period, n = periods.of(corpus.days), len(periods)
    timelines, trends = [], []
    shuffling = {"shuffles": shuffles, "random": generator(seed), "units": corpus.units(shuffle_by)}
    tested = rates_across(np.array([*counts.values()]), corpus.sizes, period, periods.years, MIN_DOCUMENTS, **shuffling)
    for (query, found), (columns, rows) in zip(counts.items(), tested, strict=True):
        sums = {"count": found, "n_documents_with": found > 0, "n_documents": None, "n_tokens": corpus.sizes}
        raw = {name: np.bincount(period, weights, n).astype(np.int64) for name, weights in sums.items()}
        table = pl.DataFrame(
            {"query": query, "count": raw["count"], "per_million": columns["per_million"], **raw, **columns}
        )
        timelines.append(periods.frame.hstack(table))
        trends += [{"query": query, **row} for row in rows]
    timeline = pl.concat(timelines)
    totals = timeline.group_by("query", maintain_order=True).agg(
        pl.col("count", "n_documents_with", "n_documents", "n_tokens").sum()
    )
    totals = totals.with_columns(
        per_million=pl.col("count") / pl.col("n_tokens") * 1e6,
        document_share=pl.col("n_documents_with") / pl.col("n_documents"),
    )
    facts = {"queries": list(counts), "period": periods.setting, "periods": periods.words, "shuffles": shuffles}
    return Analysis(Tables(timeline=timeline, totals=totals, trends=pl.DataFrame(trends)), facts)
