"""How often queries occur in each period, and in how many of its documents."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from diachrony.analysis import Periodic, Tables, at_least, at_most, by_group
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.query import never_occurs, search
from diachrony.corpus.selection.periods import Periods, When
from diachrony.errors import DiachronyError
from diachrony.inference.chance import Chance, Testing
from diachrony.inference.claims import Claim, Evidence, Wording, about_course, claims_table, untestable
from diachrony.inference.courses import Tested, Timeline
from diachrony.wording import number, plural

_WORDING = Wording("its frequency", lambda rate: f"{number(rate)} per million")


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
    counts = {
        query: search(corpus, query, case_sensitive=settings.case_sensitive, regex=settings.regex).counts
        for query in settings.queries
    }
    notes += [never_occurs(corpus, query, regex=settings.regex) for query, found in counts.items() if not found.any()]

    def analyse(members: np.ndarray) -> Periodic[Settings]:
        found = {query: values[members] for query, values in counts.items()}
        tables = _tables(corpus.subset(members), periods, found, chance[members], settings.min_documents)
        return Periodic(settings=settings, tables=tables, periods=periods)

    analysis = by_group(corpus, settings.by, analyse)
    if settings.by:
        analysis.tables.add(overall=lambda: analyse(np.ones(len(corpus), bool)).tables["timeline"])
    return analysis.with_notes_first(notes)


def _tables(
    corpus: Corpus, periods: Periods, counts: dict[str, np.ndarray], chance: Chance, min_documents: int
) -> Tables:
    period = periods.of(corpus.days)
    timeline = Timeline(periods, period, np.bincount(period, minlength=len(periods)) >= min_documents, chance)
    rates, shares = zip(*(timeline.rates(found, corpus.sizes) for found in counts.values()), strict=True)
    family = timeline.family(rates)
    tables, trends, claims = [], [], []
    for (query, found), rate, share, evidence in zip(
        counts.items(), family.tests, timeline.test_each(shares), Evidence.each(family, chance), strict=True
    ):
        sums = {"count": found, "n_documents_with": found > 0, "n_documents": None, "n_tokens": corpus.sizes}
        raw = {name: timeline.sums(weights).astype(np.int64) for name, weights in sums.items()}
        leading = {"query": query, "count": raw["count"], "per_million": rate.curve.values}
        tables.append(periods.frame.hstack(pl.DataFrame({**leading, **raw, **rate.columns(), **share.columns()})))
        trends.append(timeline.trends([rate, share]).select(pl.lit(query).alias("query"), pl.all()))
        claims.append(_claim(query, found, corpus.n_tokens, rate, evidence, periods))
    table = pl.concat(tables)
    totals = table.group_by("query", maintain_order=True).agg(
        pl.col("count", "n_documents_with", "n_documents", "n_tokens").sum()
    )
    totals = totals.with_columns(
        per_million=pl.col("count") / pl.col("n_tokens") * 1e6,
        document_share=pl.col("n_documents_with") / pl.col("n_documents"),
    )
    return Tables(timeline=table, totals=totals, trends=pl.concat(trends), claims=claims_table(claims, table["start"]))


def _claim(query: str, counts: np.ndarray, n_tokens: int, rate: Tested, evidence: Evidence, periods: Periods) -> Claim:
    if not counts.any():
        return untestable(query, f"“{query}” does not occur", "Another spelling, or other texts,")
    claim = about_course(query, rate, evidence, periods, _WORDING)
    total = (
        f"“{query}” occurs {plural(int(counts.sum()), 'time')} ({number(counts.sum() / n_tokens * 1e6)} per million "
        f"tokens), in {np.mean(counts > 0):.0%} of the documents."
    )
    return replace(claim, sentence=f"{total} {claim.sentence}")
