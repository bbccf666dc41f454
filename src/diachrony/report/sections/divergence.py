"""The divergence curve, the comparison of two subcorpora, and entropy by period."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from diachrony import charts
from diachrony.analyses.divergence.compare import ComparisonAnalysis
from diachrony.analyses.divergence.curve import DivergenceAnalysis
from diachrony.analyses.divergence.entropy import Settings as EntropySettings
from diachrony.analysis import Periodic
from diachrony.corpus.search.counts import UNIT_NAMES
from diachrony.inference.chance import LEVEL
from diachrony.report.blocks import (
    BAND_CAPTION,
    Block,
    Figure,
    Panel,
    Passages,
    Section,
    Table,
    exchanges_method,
    findings,
    flips_method,
    for_groups,
    largest_groups,
    unless_empty,
    with_when,
)
from diachrony.wording import number, probability

_PEAKS_SHOWN = 3
_TITLES = {"word": "Change in words", "lemma": "Change in vocabulary", "pos3": "Change in grammar"}
_EXPLORATORY = "The lists keep features with p < .05 in Welch's test over documents, and are exploratory."


def _counted(analysis: DivergenceAnalysis | ComparisonAnalysis) -> str:
    settings = analysis.settings
    return (
        f"Kullback-Leibler divergence was computed in bits over the {analysis.n_features:,} "
        f"{UNIT_NAMES[settings.unit]} that occur at least {settings.min_count} times, with Jelinek-Mercer smoothing "
        f"({settings.smoothing:g} of the whole corpus). The test is of a chi-squared distance between the sides, from "
        f"pairs of different documents, and its floor, band and interval are scaled to bits. {flips_method(settings)} "
        + _EXPLORATORY
        + (f" Each list is cut at {settings.top}." if settings.top else "")
    )


def divergence(analysis: DivergenceAnalysis) -> Section:
    if not analysis.groups:
        return _divergence(analysis)
    table = largest_groups(analysis.tables["timeline"])
    figure = Figure(
        "divergence",
        "The future against the past",
        "Each group over its own band of chance.",
        lambda: charts.curves.curve(table, "future", "Bits", series="group"),
    )
    return for_groups(analysis, _divergence, figure)


def at_date(analysis: DivergenceAnalysis, date: Any, passages: pl.DataFrame, name: str) -> list[Block]:
    """The features that arrive and leave at one date, and passages with them."""
    features = analysis.tables["features"].filter(date=date)
    if features.is_empty():
        return []
    titles = {"future": f"Arriving after {date}", "past": f"Leaving after {date}"}
    figure = Figure(name, "", _EXPLORATORY, lambda: charts.shares.two_sides(features, titles), "feature")
    verb = pl.col("direction").replace({"future": "arriving", "past": "leaving"})
    return [figure, Passages("", passages.with_columns(label=verb))]


def contributions_figure(table: pl.DataFrame) -> Figure:
    def draw() -> object:
        both = table.with_columns(value=pl.col("future").clip(0) - pl.col("past").clip(0))
        return charts.curves.lines(both, "value", "feature", "Bits: arriving (+), leaving (−)")

    return Figure(
        "contributions",
        "Single features over time",
        "Each feature's contribution to the divergence at every date.",
        draw,
    )


def _divergence(analysis: DivergenceAnalysis) -> Section:
    tables, breaks = analysis.tables, analysis.breaks
    timeline, sound = tables["timeline"], tables["peaks"].filter(pl.col("p") < LEVEL)
    on_break = pl.col("quality_break").is_not_null()
    labelled = sound.with_columns(
        label=pl.col("date").cast(pl.String) + pl.when(on_break).then(pl.lit(" †")).otherwise(pl.lit(""))
    )
    dagger = " † falls on a break in the quality of the text." if labelled.select(on_break.any()).item() else ""

    def draw() -> object:
        sides = (
            ("future", "Future against past (bits)", charts.style.BLUE, 230),
            ("past", "Past against future (bits)", charts.style.ORANGE, 140),
        )
        return charts.curves.stacked(
            *(
                charts.curves.curve(
                    timeline,
                    side,
                    title,
                    colour=colour,
                    marks=labelled.filter(direction=side).head(5),
                    breaks=breaks,
                    height=height,
                )
                for side, title, colour, height in sides
            )
        )

    def details() -> Iterator[Block]:
        caption = (
            f"Above, how much of the {analysis.window_words} after each date is new. Below, how much of the "
            f"{analysis.window_words} before it is given up. {BAND_CAPTION}{dagger}"
        )
        if timeline["future_ratio"].count():
            caption += " The dotted line adds the corpus's ordinary drift to chance, and rings mark exceptional dates."
        yield Figure("divergence", "Each date's future against its past", caption, draw, "date")
        for place, peak in enumerate(labelled.filter(direction="future").head(_PEAKS_SHOWN).rows(named=True), 1):
            text = (
                f"{number(peak['value'])} bits against a floor of {number(peak['floor'])}; {probability(peak['p'])}, "
                f"{probability(peak['q'], 'q')}."
            )
            if peak["q_authors"] != peak["q"]:
                text += f" Among authors too, {probability(peak['q_authors'], 'q')}."
            blocks = at_date(analysis, peak["date"], tables["passages"].filter(at=peak["date"]), f"peak-{place}")
            yield Panel(
                f"The peak of {peak['label']}",
                text + dagger if peak["quality_break"] else text,
                blocks,
                folded=place > 1,
            )
        if tables["contributions"].height:
            yield contributions_figure(tables["contributions"])
        yield from span
        if tables["periods"].height > 1:
            columns = {"when": "Period", "n_documents": "Documents", "n_tokens": "Tokens"}
            yield Panel(
                "The periods between the peaks", "", [Table("", with_when(tables["periods"]), columns)], folded=True
            )

    span = []
    if "span" in tables:
        rows = tables["span"].filter(pl.int_range(pl.len()).over("direction") < 10)
        columns = {
            "direction": "Direction",
            "feature": "Feature",
            "deviation": "Standard deviation",
            "highest_at": "Highest at",
        }
        span.append(
            Table(
                f"Features that vary most over {analysis.settings.span}", rows, columns, searched={"feature": "query"}
            )
        )
    leading = tables["features"].group_by("date", "direction").agg(features=pl.col("feature").head(5).str.join(", "))
    rows = labelled.filter(pl.int_range(pl.len()).over("direction") < 5).join(
        leading, on=["date", "direction"], how="left", maintain_order="left"
    )
    columns = {
        "label": "Date",
        "direction": "Direction",
        "value": "Bits",
        "floor": "Floor",
        "ratio": "Times the drift",
        "q": "q",
        "features": "Led by",
    }
    methods = (
        f"At dates {analysis.step_words} apart, the following {analysis.window_words} were compared with the "
        f"preceding. {_counted(analysis)} A peak is a local maximum of the excess over the floor, and the ordinary "
        "drift is the median excess of all dates. q is Benjamini and Hochberg's."
    )
    answer = [*unless_empty(Table("Peaks", rows, columns, dagger.strip())), *span]
    title = _TITLES[analysis.settings.unit]
    return Section(title, findings(tables["claims"]), details, answer, methods, analysis.notes, lead=1)


def comparison(analysis: ComparisonAnalysis) -> Section:
    return for_groups(analysis, _comparison)


def _comparison(analysis: ComparisonAnalysis) -> Section:
    summary, features = analysis.tables["summary"], analysis.tables["features"]
    titles = dict(summary.select("direction", "filter").rows())

    def details() -> Iterator[Block]:
        yield Figure(
            "features",
            "What sets each side apart",
            _EXPLORATORY,
            lambda: charts.shares.two_sides(features, titles, 20),
            "feature",
        )
        yield Passages(
            "In the texts", analysis.tables["passages"].with_columns(label=pl.col("direction").replace(titles))
        )

    columns = {
        "filter": "Side",
        "n_documents": "Documents",
        "n_tokens": "Tokens",
        "divergence": "Bits",
        "floor": "Floor",
        "p": "p",
    }
    return Section(
        " against ".join(analysis.settings.filters),
        findings(analysis.tables["claims"]),
        details,
        [Table("Sides", summary, columns)],
        _counted(analysis),
        analysis.notes,
    )


def entropy(analysis: Periodic[EntropySettings]) -> Section:
    return for_groups(analysis, _entropy)


def _entropy(analysis: Periodic[EntropySettings]) -> Section:
    timeline, units = analysis.tables["timeline"], UNIT_NAMES[analysis.settings.unit]
    caption = (
        f"Higher means more varied. A period with more text has more entropy by chance alone. {BAND_CAPTION} Whiskers "
        "are 95% intervals for the entropy that a period would have at the size of the whole corpus."
    )
    figure = Figure("entropy", f"Entropy of {units}", caption, lambda: charts.curves.curve(timeline, "entropy", "Bits"))
    columns = {
        "when": "Period",
        "n_documents": "Documents",
        "entropy": "Bits",
        "entropy_floor": "Floor",
        "entropy_q": "q",
    }
    methods = (
        f"Shannon entropy of the {units} that occur at least {analysis.settings.min_count} times was computed in "
        f"{analysis.periods.words}. It was tested on passages whose lengths are alike in all periods, by jackknife "
        "pseudo-values. " + exchanges_method(analysis.settings)
    )
    return Section(
        f"Variety of {units}",
        findings(analysis.tables["claims"]),
        lambda: [figure],
        [Table("By period", with_when(timeline), columns)],
        methods,
        analysis.notes,
    )
