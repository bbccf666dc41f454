"""How often queries occur in each period, and in how many of its documents."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from diachrony.analysis import Periodic, Tables, at_least, at_most, by_group
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search import uptake
from diachrony.corpus.search.query import Matches, never_occurs, search
from diachrony.corpus.search.variants import missed_variants
from diachrony.corpus.selection.periods import Periods, When
from diachrony.errors import DiachronyError
from diachrony.inference.chance import Chance, Testing
from diachrony.inference.claims import Wording, about_courses, claims_table, untestable
from diachrony.inference.courses import Timeline
from diachrony.wording import number, per_million, percent, plural


@dataclass(frozen=True, kw_only=True)
class Settings(Testing):
    queries: list[str]
    period: When
    min_documents: int
    case_sensitive: bool
    regex: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, shuffles=self.shuffles, min_documents=self.min_documents)
        at_most(100_000, shuffles=self.shuffles)
        if not self.queries:
            raise DiachronyError('Give at least one query, such as air or "fixed air".')


def frequency(corpus: Corpus, settings: Settings) -> Periodic[Settings]:
    corpus, periods, notes = corpus.divide(settings.period)
    chance = Chance.of(corpus, settings)
    matches = {
        query: search(corpus, query, case_sensitive=settings.case_sensitive, regex=settings.regex)
        for query in settings.queries
    }
    notes += [never_occurs(corpus, query, regex=settings.regex) for query, found in matches.items() if not len(found)]
    for query, found in matches.items():
        notes += missed_variants(found, query, case_sensitive=settings.case_sensitive, regex=settings.regex)

    def analyse(members: np.ndarray) -> Periodic[Settings]:
        counts = {query: found.counts[members] for query, found in matches.items()}
        tables = _tables(corpus.subset(members), periods, counts, chance[members], settings.min_documents)
        tables.add(**_uptake(matches, periods, members))
        return Periodic(settings=settings, tables=tables, periods=periods)

    analysis = by_group(corpus, settings.by, analyse)
    if settings.by:
        analysis.tables.add(overall=lambda: analyse(np.ones(len(corpus), bool)).tables["timeline"])
    return analysis.with_notes_first(notes)


def _uptake(
    matches: dict[str, Matches], periods: Periods, members: np.ndarray
) -> dict[str, Callable[[], pl.DataFrame]]:
    each = {query: uptake.tables(found, periods, members) for query, found in matches.items()}

    def stacked(name: str) -> Callable[[], pl.DataFrame]:
        return lambda: pl.concat(
            own[name]().select(pl.lit(query).alias("query"), pl.all()) for query, own in each.items()
        )

    return {name: stacked(name) for name in next(iter(each.values()))}


def _tables(
    corpus: Corpus, periods: Periods, counts: dict[str, np.ndarray], chance: Chance, min_documents: int
) -> Tables:
    period = periods.of(corpus.days)
    timeline = Timeline(periods, period, np.bincount(period, minlength=len(periods)) >= min_documents, chance)
    rates, shares = zip(*(timeline.rates(found, corpus.sizes) for found in counts.values()), strict=True)
    family = timeline.family(rates)
    tables, trends, claims = [], [], []
    wordings = [(query, Wording(f"the frequency of “{query}”", per_million)) for query in counts]
    for (query, found), rate, share, (claim, _) in zip(
        counts.items(), family.tests, timeline.test_each(shares), about_courses(family, timeline, wordings), strict=True
    ):
        sums = {"count": found, "n_documents_with": found > 0, "n_documents": None, "n_tokens": corpus.sizes}
        raw = {name: timeline.sums(weights).astype(np.int64) for name, weights in sums.items()}
        leading = {"query": query, "count": raw["count"], "per_million": rate.curve.values}
        tables.append(periods.frame.hstack(pl.DataFrame({**leading, **raw, **rate.columns(), **share.columns()})))
        trends.append(timeline.trends([rate, share]).select(pl.lit(query).alias("query"), pl.all()))
        if found.any():
            claims.append(claim.followed_by(_total(query, found, corpus.n_tokens)))
        else:
            claims.append(untestable(query, f"“{query}” does not occur", "Another spelling, or other texts,"))
    table = pl.concat(tables)
    totals = table.group_by("query", maintain_order=True).agg(
        pl.col("count", "n_documents_with", "n_documents", "n_tokens").sum()
    )
    totals = totals.with_columns(
        per_million=pl.col("count") / pl.col("n_tokens") * 1e6,
        document_share=pl.col("n_documents_with") / pl.col("n_documents"),
    )
    return Tables(
        timeline=table, totals=totals, trends=pl.concat(trends), claims=claims_table(claims, chance.date_type)
    )


def _total(query: str, counts: np.ndarray, n_tokens: int) -> str:
    return (
        f"“{query}” occurs {plural(int(counts.sum()), 'time')} ({number(counts.sum() / n_tokens * 1e6)} per million "
        f"tokens), in {percent(float(np.mean(counts > 0)))} of the documents."
    )
