"""Concordances, frequencies and collocates."""

from collections.abc import Iterator

import polars as pl

from diachrony.analysis import Analysis
from diachrony.report.blocks import (
    Block,
    Figure,
    Passages,
    Section,
    Table,
    by_period,
    charts,
    for_groups,
    largest_groups,
    trend_sentence,
    with_when,
)
from diachrony.wording import number, plural, quoted


def concordance(analysis: Analysis) -> Section:
    facts, lines = analysis.facts, analysis.state
    findings = [
        f"“{facts['query']}” occurs {plural(facts['n_matches'], 'time')} in {plural(facts['n_documents'], 'document')}."
    ]
    notes = list(analysis.notes)
    if 0 < lines.height < facts["n_matches"]:
        notes.append(
            f"Lines {facts['skip'] + 1:,} to {facts['skip'] + lines.height:,} are shown. See --limit, --skip and "
            "--out for the others."
        )
    shown = [Passages("", lines, aligned=True)] * bool(lines.height)
    return Section(f"Concordance of “{facts['query']}”", findings, lambda: shown, shown, notes=notes)


def _frequency_figures(table: pl.DataFrame, series: str) -> Iterator[Figure]:
    caption = (
        "The band shows what the curve would be if the documents were dated at random. Filled points lie beyond it "
        "(q < .05)."
    )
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
        "The share of each period's documents that have it at least once.",
        lambda: charts.curves.curve(table, "document_share", "Documents", series=series, zero=True, percent=True),
        "period",
    )


def frequency(analysis: Analysis) -> Section:
    if not analysis.groups:
        return _frequency(analysis)
    table = largest_groups(analysis.tables["timeline"])
    name = pl.col("group") if len(analysis.facts["queries"]) == 1 else pl.format("{}, {}", "query", "group")
    return for_groups(analysis, _frequency, *_frequency_figures(table.with_columns(series=name), "series"))


def _frequency(analysis: Analysis) -> Section:
    facts, timeline = analysis.facts, with_when(analysis.tables["timeline"])
    findings = []
    for total in analysis.tables["totals"].filter(pl.col("count") > 0).rows(named=True):
        query = total["query"]
        top = (
            timeline.filter(query=query)
            .sort(pl.col("per_million_p").is_null(), -pl.col("per_million"), nulls_last=True)
            .row(0, named=True)
        )
        findings.append(
            f"“{query}” occurs {plural(total['count'], 'time')} ({number(total['per_million'])} per million tokens), "
            f"in {total['document_share']:.0%} of the documents. It is most frequent in {top['when']} "
            f"({number(top['per_million'])} per million). "
            + trend_sentence(analysis.tables["trends"].filter(query=query), "per_million", "its frequency")
        )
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

    methods = (
        f"Frequencies are matches per million tokens, punctuation included, in {facts['periods']}. The band is the "
        f"middle 95% of {facts['shuffles']:,} shuffles of the documents across periods, among documents of like "
        "length."
    )
    return Section(
        f"Frequency of {quoted(facts['queries'])}",
        findings,
        details,
        [Table("By period", timeline, columns)],
        methods,
        analysis.notes,
    )


def collocates(analysis: Analysis) -> Section:
    return for_groups(analysis, _collocates)


def _collocates(analysis: Analysis) -> Section:
    facts, table = analysis.facts, analysis.tables["collocates"]
    leading = (
        table.filter(pl.col("rank") <= 10)["collocate"]
        .value_counts()
        .sort("count", "collocate", descending=[True, False])
    )
    if leading.height:
        findings = [f"The steadiest companions of “{facts['query']}” are {quoted(leading['collocate'].head(5))}."]
    else:
        findings = [
            f"No word stands near “{facts['query']}” {facts['min_count']} times in a period. Lower --min-count, or "
            "give a longer --period."
        ]
    shown = [by_period("Collocates", table, pl.col("collocate"), "Strongest first", 10)] * bool(table.height)
    methods = (
        f"Collocates are {facts['unit']}s within {facts['span']} tokens of a match, in its sentence, that stand there "
        f"at least {facts['min_count']} times in a period. The first {facts['top']} of each period by logDice are "
        "listed."
    )
    return Section(f"Collocates of “{facts['query']}”", findings, lambda: shown, shown, methods, analysis.notes)
