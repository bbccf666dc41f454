"""The divergence curve, the comparison of two subcorpora, and entropy by period."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from diachrony.analysis import Analysis
from diachrony.corpus.search.counts import UNIT_NAMES
from diachrony.report.blocks import (
    BAND_CAPTION,
    Block,
    Figure,
    Panel,
    Passages,
    Section,
    Table,
    charts,
    for_groups,
    largest_groups,
    trend_sentence,
    with_when,
)
from diachrony.stats.floors import LEVEL
from diachrony.wording import listed, number, probability, quoted

_PEAKS_SHOWN = 3
_TITLES = {"word": "Change in words", "lemma": "Change in vocabulary", "pos3": "Change in grammar"}
_SUBJECTS = {"word": "The use of words", "lemma": "The vocabulary", "pos3": "Grammar"}
_EXPLORATORY = "The lists keep features with p < .05 in Welch's test over documents, and are exploratory."


def _names(features: pl.DataFrame, most: int) -> str:
    rows = features.sort("telling", descending=True, maintain_order=True).head(most)
    if "example" in rows.columns:
        return "patterns like " + listed(
            f"“{example}” ({name})" for name, example in rows.head(2).select("feature", "example").rows()
        )
    return quoted(rows["feature"])


def _counted(facts: dict[str, Any]) -> str:
    return (
        f"Kullback-Leibler divergence was computed in bits over the {facts['n_features']:,} "
        f"{UNIT_NAMES[facts['unit']]} that occur at least {facts['min_count']} times, with Jelinek-Mercer smoothing "
        f"({facts['smoothing']:g} of the whole corpus). The floor and band are the mean and middle 95% of "
        f"{facts['shuffles']:,} shuffles of whole "
        f"{'documents' if not facts['shuffle_by'] else 'sets of documents by ' + facts['shuffle_by']} between the two "
        f"sides, within strata of like length (seed {facts['seed']}). {_EXPLORATORY}"
        + (f" Each list is cut at {facts['top']}." if facts["top"] else "")
    )


def divergence(analysis: Analysis) -> Section:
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


def _findings(analysis: Analysis, peaks: pl.DataFrame) -> list[str]:
    timeline, features, subject = (
        analysis.tables["timeline"],
        analysis.tables["features"],
        _SUBJECTS[analysis.facts["unit"]],
    )
    n_tested, n_sure = timeline["future_p"].count(), int((timeline["future_q"] < LEVEL).sum())
    if not n_tested:
        top = timeline.sort("future", descending=True, nulls_last=True).row(0, named=True)
        return [f"The curve is highest at {top['date']} ({number(top['future'])} bits). It was not set against chance."]
    if not n_sure:
        finding = f"{subject} shows no change beyond chance: none of the {n_tested} dates passes the test (q < .05)."
        if peaks.height:
            finding += (
                f" The most prominent peak, at {peaks['date'][0]}, has {probability(peaks['p'][0])}, as chance gives "
                "now and then among so many dates."
            )
        return [finding]
    findings = []
    for place, peak in enumerate(peaks.filter(pl.col("q") < LEVEL).head(2).rows(named=True)):
        opening = (
            f"{subject} changes most sharply around {peak['date']}"
            if not place
            else f"The next peak is around {peak['date']}"
        )
        finding = (
            f"{opening} ({number(peak['value'])} bits, where chance gives {number(peak['floor'])}; "
            f"{probability(peak['q'], 'q')})."
        )
        for direction, verb in (("future", "Arriving"), ("past", "Leaving")):
            if (own := features.filter(date=peak["date"], direction=direction)).height:
                finding += f" {verb}: {_names(own, 4)}."
        if peak.get("quality_break"):
            finding += (
                f" Caution: the quality of the text breaks at {peak['quality_break']}, which may explain part of this "
                "peak."
            )
        findings.append(finding)
    return [*findings, f"The future differs from the past beyond chance at {n_sure} of {n_tested} dates."]


def at_date(analysis: Analysis, date: Any, passages: pl.DataFrame, name: str) -> list[Block]:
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


def _divergence(analysis: Analysis) -> Section:
    facts, tables = analysis.facts, analysis.tables
    timeline, breaks = tables["timeline"], facts.get("breaks", [])
    sound = tables["peaks"].filter(pl.col("p") < LEVEL)
    peaks = sound.filter(direction="future")
    on_break = pl.col("quality_break").is_not_null() if "quality_break" in sound.columns else pl.lit(False)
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
            f"Above, how much of the {facts['window_words']} after each date is new. Below, how much of the "
            f"{facts['window_words']} before it is given up. {BAND_CAPTION}{dagger}"
        )
        yield Figure("divergence", "Each date's future against its past", caption, draw, "date")
        for place, peak in enumerate(labelled.filter(direction="future").head(_PEAKS_SHOWN).rows(named=True), 1):
            text = (
                f"{number(peak['value'])} bits against a floor of {number(peak['floor'])}; {probability(peak['p'])}, "
                f"{probability(peak['q'], 'q')}."
            )
            blocks = at_date(analysis, peak["date"], tables["passages"].filter(at=peak["date"]), f"peak-{place}")
            yield Panel(
                f"The peak of {peak['label']}",
                text + dagger * bool(peak.get("quality_break")),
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
            Table(f"Features that vary most over {facts['span']}", rows, columns, searched={"feature": "query"})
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
        "p": "p",
        "q": "q",
        "features": "Led by",
    }
    methods = (
        f"At dates {facts['step_words']} apart, the following {facts['window_words']} were compared with the "
        f"preceding. {_counted(facts)} A date that beat every shuffle, yet missed q < .05, was given more. A peak is "
        "a local maximum of the excess over the floor; q is Benjamini and Hochberg's."
    )
    answer = [Table("Peaks", rows, columns, dagger.strip())] * bool(rows.height) + span
    return Section(_TITLES[facts["unit"]], _findings(analysis, peaks), details, answer, methods, analysis.notes, lead=1)


def comparison(analysis: Analysis) -> Section:
    return for_groups(analysis, _comparison)


def _comparison(analysis: Analysis) -> Section:
    facts, summary, features = analysis.facts, analysis.tables["summary"], analysis.tables["features"]
    findings = []
    for row, other in zip(summary.rows(named=True), reversed(facts["filters"]), strict=True):
        finding = f"{row['filter']} diverges from {other} by {number(row['divergence'])} bits"
        if row["p"] is not None:
            finding += (
                f", {'beyond' if row['p'] < LEVEL else 'which is not beyond'} chance (floor {number(row['floor'])}; "
                f"{probability(row['p'])})"
            )
        own = features.filter(direction=row["direction"])
        findings.append(finding + "." + (f" Typical of it: {_names(own, 8)}." if own.height else ""))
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
        " against ".join(facts["filters"]),
        findings,
        details,
        [Table("Sides", summary, columns)],
        _counted(facts),
        analysis.notes,
    )


def entropy(analysis: Analysis) -> Section:
    return for_groups(analysis, _entropy)


def _entropy(analysis: Analysis) -> Section:
    facts, timeline, units = analysis.facts, analysis.tables["timeline"], UNIT_NAMES[analysis.facts["unit"]]
    caption = (
        f"Higher means more varied. A period with more text has more entropy by chance alone. {BAND_CAPTION} Whiskers "
        "are 95% intervals."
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
        f"Shannon entropy of the {units} that occur at least {facts['min_count']} times was computed in "
        f"{facts['periods']}. The band and the test of its slope come from {facts['shuffles']:,} shuffles of "
        "documents across periods; intervals are by jackknife."
    )
    findings = [trend_sentence(analysis.tables["trends"], "entropy", f"the variety (entropy) of {units}")]
    return Section(
        f"Variety of {units}",
        findings,
        lambda: [figure],
        [Table("By period", with_when(timeline), columns)],
        methods,
        analysis.notes,
    )
