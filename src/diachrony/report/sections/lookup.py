"""Concordances, frequencies and collocates."""

from collections.abc import Iterator

import polars as pl

from diachrony import charts
from diachrony.analyses.lookup.collocates import Settings as CollocateSettings
from diachrony.analyses.lookup.concordance import ConcordanceAnalysis
from diachrony.analyses.lookup.frequency import Settings as FrequencySettings
from diachrony.analysis import Periodic
from diachrony.corpus.search.counts import UNIT_NAMES
from diachrony.report.blocks import (
    FILLED,
    MOST_GROUPS_SHOWN,
    Block,
    Figure,
    Panel,
    Passages,
    Section,
    Table,
    by_period,
    claiming,
    exchanges_method,
    for_groups,
    largest_groups,
    unless_empty,
    with_when,
)
from diachrony.report.sections import uptake
from diachrony.wording import plural, quoted


def concordance(analysis: ConcordanceAnalysis) -> Section:
    query, lines = analysis.settings.query, analysis.shown
    times, documents = plural(analysis.n_matches_all, "time"), plural(analysis.n_documents_all, "document")
    total = f"“{query}” occurs {times} in {documents}."
    if analysis.settings.near:
        total += (
            f" “{analysis.settings.near}” stands within {plural(analysis.settings.context, 'token')} of it in "
            f"{analysis.n_matches:,} of these lines, in {plural(analysis.n_documents, 'document')}."
        )
    notes = list(analysis.notes)
    if 0 < lines.height < analysis.n_matches:
        skip = analysis.settings.skip
        notes.append(
            f"Lines {skip + 1:,} to {skip + lines.height:,} are shown. See --limit, --skip and --out for the others."
        )
    shown = unless_empty(Passages("", lines, aligned=True))
    return Section(f"Concordance of “{query}”", [total], lambda: shown, shown, notes=notes)


def _frequency_figures(table: pl.DataFrame, series: str) -> Iterator[Figure]:
    caption = f"The band shows what the curve would be if the documents were dated at random. {FILLED}"
    yield Figure(
        "frequency",
        "Frequency",
        caption,
        lambda: charts.curves.curve(table, "per_million", "Per million tokens", series=series, zero=True),
        "period",
    )
    yield Figure(
        "documents",
        "Share of documents",
        "The share of each period's documents that have it at least once. Longer documents have it more often by "
        "chance alone, which the band shows.",
        lambda: charts.curves.curve(table, "document_share", "Documents", series=series, zero=True, percent=True),
        "period",
    )


def frequency(analysis: Periodic[FrequencySettings]) -> Section:
    if not analysis.groups:
        return _frequency(analysis)
    table = largest_groups(analysis.tables["timeline"])
    name = pl.col("group") if len(analysis.settings.queries) == 1 else pl.format("{}, {}", "query", "group")
    return for_groups(analysis, _frequency, *_frequency_figures(table.with_columns(series=name), "series"))


def _frequency(analysis: Periodic[FrequencySettings]) -> Section:
    timeline = with_when(analysis.tables["timeline"])
    columns = {
        "when": "Period",
        "query": "Query",
        "count": "Count",
        "per_million": "Per million",
        "per_million_floor": "Floor",
        "document_share": "Share of documents",
    }

    def details() -> Iterator[Block]:
        yield from _frequency_figures(analysis.tables["timeline"], "query")
        for number, query in enumerate(analysis.settings.queries[:MOST_GROUPS_SHOWN], 1):
            own = {name: analysis.tables[name].filter(query=query) for name in ("attestations", "users", "spread")}
            if own["attestations"].height:
                shown = list(uptake.blocks(own, f"spread-{number}"))
                yield Panel(f"The first uses of “{query}”, and its spread", uptake.CAUTION, shown, folded=number > 1)

    answer: list[Table | Passages] = [Table("By period", timeline, columns)]
    if len(analysis.settings.queries) == 1:
        answer += unless_empty(Passages("First uses", analysis.tables["attestations"].head(3)))
        answer += uptake.early_users(analysis.tables["users"])

    methods = (
        f"Frequencies are matches per million tokens, punctuation included, in {analysis.periods.words}. "
        + exchanges_method(analysis.settings)
    )
    return claiming(
        f"Frequency of {quoted(analysis.settings.queries)}",
        analysis.tables["claims"],
        details,
        answer,
        methods,
        analysis.notes,
    )


def collocates(analysis: Periodic[CollocateSettings]) -> Section:
    return for_groups(analysis, _collocates)


def _collocates(analysis: Periodic[CollocateSettings]) -> Section:
    table = analysis.tables["collocates"]
    leading = (
        table.filter(pl.col("rank") <= 10)["collocate"]
        .value_counts()
        .sort("count", "collocate", descending=[True, False])
    )
    if leading.height:
        summary = [
            f"The steadiest companions of “{analysis.settings.query}” are {quoted(leading['collocate'].head(5))}."
        ]
    else:
        summary = [
            f"No word stands near “{analysis.settings.query}” {analysis.settings.min_count} times in a period. Lower "
            "--min-count, or give a longer --period."
        ]
    settings = analysis.settings
    lines = pl.col("query") + f" NEAR/{settings.span} ({settings.query}) within s"
    shown = unless_empty(by_period("Collocates", table, pl.col("collocate"), "Strongest first", 10, query=lines))
    methods = (
        f"Collocates are {UNIT_NAMES[analysis.settings.unit]} within {analysis.settings.span} tokens of a match, in "
        f"its sentence, that stand there at least {analysis.settings.min_count} times in a period. The first "
        f"{analysis.settings.top} of each period by logDice are listed."
    )
    return Section(f"Collocates of “{analysis.settings.query}”", summary, lambda: shown, shown, methods, analysis.notes)
