"""How often queries occur in each period, and in how many of its documents."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from diachrony.analysis import MIN_DOCUMENTS, Analysis, Tables, at_least, at_most, by_group, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.periods import Periods
from diachrony.corpus.query import never_occurs, search
from diachrony.errors import DiachronyError
from diachrony.stats.across import across_periods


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
    notes += [never_occurs(corpus, query) for query, found in counts.items() if not found.any()]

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
    sizes = corpus.sizes.astype(np.float64)
    n_documents, n_tokens = np.bincount(period, minlength=n), np.bincount(period, sizes, n)
    holders = [(np.flatnonzero(found), found[found > 0].astype(np.float64)) for found in counts.values()]

    def rates(labels: np.ndarray) -> dict[str, np.ndarray]:
        tokens, documents = np.bincount(labels, sizes, n), np.bincount(labels, minlength=n)
        curves = {}
        with np.errstate(invalid="ignore"):
            for number, (held, found) in enumerate(holders):
                curves[f"{number}:per_million"] = np.bincount(labels[held], found, n) / tokens * 1e6
                curves[f"{number}:document_share"] = np.bincount(labels[held], minlength=n) / documents
        return curves

    options: dict[str, Any] = {"shuffles": shuffles, "random": generator(seed), "units": corpus.units(shuffle_by)}
    columns, trends = across_periods(
        rates, period, corpus.sizes, periods.years, n_documents >= MIN_DOCUMENTS, **options
    )
    # A rate is a count, so even a thin period has one. What it lacks is a test.
    columns.update(rates(period))
    timelines = []
    for number, (query, (held, found)) in enumerate(zip(counts, holders, strict=True)):
        own = {name.split(":")[1]: values for name, values in columns.items() if name.startswith(f"{number}:")}
        raw = {
            "count": np.bincount(period[held], found, n).astype(np.int64),
            "per_million": own.pop("per_million"),
            "n_documents_with": np.bincount(period[held], minlength=n),
            "document_share": own.pop("document_share"),
            "n_documents": n_documents,
            "n_tokens": n_tokens.astype(np.int64),
        }
        timelines.append(periods.frame.with_columns(query=pl.lit(query)).hstack(pl.DataFrame({**raw, **own})))
    timeline = pl.concat(timelines)
    totals = timeline.group_by("query", maintain_order=True).agg(
        pl.col("count", "n_documents_with", "n_documents", "n_tokens").sum()
    )
    totals = totals.with_columns(
        per_million=pl.col("count") / pl.col("n_tokens") * 1e6,
        document_share=pl.col("n_documents_with") / pl.col("n_documents"),
    )
    table = pl.DataFrame(trends).with_columns(pl.col("measure").str.split(":").list.last())
    table = table.select(pl.Series("query", np.repeat(list(counts), 2)), pl.all())
    facts = {"queries": list(counts), "period": periods.setting, "periods": periods.words, "shuffles": shuffles}
    return Analysis(Tables(timeline=timeline, totals=totals, trends=table), facts)
