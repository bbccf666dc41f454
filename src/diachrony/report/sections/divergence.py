"""The divergence curve, the comparison of two subcorpora, and entropy by period."""

from collections.abc import Iterator

import polars as pl

from diachrony import charts
from diachrony.analyses.divergence.compare import ComparisonAnalysis
from diachrony.analyses.divergence.curve import DivergenceAnalysis
from diachrony.analyses.divergence.entropy import Settings as EntropySettings
from diachrony.analyses.divergence.features import leading_features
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
    claiming,
    exchanges_method,
    flips_method,
    for_groups,
    largest_groups,
    unless_empty,
    with_when,
)
from diachrony.wording import number, probability

_PEAKS_SHOWN = 3
_TITLES = {
    "word": "Change in words",
    "standard": "Change in words",
    "phrase": "Change in words and phrases",
    "lemma": "Change in vocabulary",
    "pos3": "Change in grammar",
}
_EXPLORATORY = "The lists keep features with p < .05 in Welch's test over documents, and are exploratory."
_MIX = " Those marked (mix) owe their place to a shift in the mix of sources."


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
        "date",
    )
    return for_groups(analysis, _divergence, figure)


def _features_figure(
    name: str, title: str, features: pl.DataFrame, titles: dict[str, str], most: int, link: str
) -> Figure:
    caption = _EXPLORATORY + (_MIX if features["is_mix"].any() else "")
    return Figure(name, title, caption, lambda: charts.shares.two_sides(features, titles, most), link)


def at_date(analysis: DivergenceAnalysis, features: pl.DataFrame, passages: pl.DataFrame, name: str) -> list[Block]:
    """The `features` that grow commoner and rarer at one date, and passages with them."""
    if features.is_empty():
        return []
    earlier, later = analysis.sliding.spans(analysis.sliding.windows.nearest(features["date"][0]))
    titles = {"future": f"Commoner in {later}", "past": f"Commoner in {earlier}"}
    labelled = passages.with_columns(label=pl.col("direction").replace(titles))
    return [_features_figure(name, "", features, titles, 14, "feature"), Passages("", labelled)]


def _eras(analysis: DivergenceAnalysis) -> Iterator[Block]:
    eras = with_when(analysis.tables["eras"])
    if eras.height < 2:
        return
    columns = {"when": "Era", "n_documents": "Documents", "verdict": "Its beginning", "marks": "What marks it"}
    caption = (
        "The division of time that leaves the least difference within each part. Where change is steady, the edges are "
        "a convenience, and no events. The marks are what an era has more of than all the others."
    )
    yield Table("The corpus's own eras", eras, columns, caption)
    passages = analysis.tables["era_passages"].join(eras.select("era", label="when"), on="era", maintain_order="left")
    yield Panel("Passages from each era", "", [Passages("", passages)], folded=True)


def _tops(analysis: DivergenceAnalysis) -> Iterator[Panel]:
    """A panel for each of the first claims that name features: at a peak, or at an end of the curve."""
    sliding, tables = analysis.sliding, analysis.tables
    for place, point in enumerate(analysis.claimed[:_PEAKS_SHOWN], 1):
        date, row = sliding.windows.dates[point], tables["timeline"].row(point, named=True)
        text = (
            f"{number(row['future'])} bits against a floor of {number(row['future_floor'])}; "
            f"{probability(row['future_p'])}, {probability(row['future_q'], 'q')}."
        )
        if row["future_q_authors"] != row["future_q"]:
            text += f" Among authors too, {probability(row['future_q_authors'], 'q')}."
        blocks = at_date(
            analysis, analysis.at_peaks.filter(date=date), tables["passages"].filter(at=date), f"peak-{place}"
        )
        earlier, later = sliding.spans(point)
        yield Panel(f"{later} against {earlier}", text, blocks, folded=place > 1)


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
                    has_key=side == "past",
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
        yield from _tops(analysis)
        yield from _eras(analysis)
        if tables["contributions"].height:
            yield contributions_figure(tables["contributions"])
        yield from span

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
    is_grammar = analysis.settings.unit == "pos3"
    leading = leading_features(analysis.at_peaks, 2 if is_grammar else 5, "date", "direction")
    leading = leading.group_by("date", "direction").agg(
        features=pl.col("name" if is_grammar else "feature").str.join(", ")
    )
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
    return claiming(title, tables["claims"], details, answer, methods, analysis.notes)


def comparison(analysis: ComparisonAnalysis) -> Section:
    return for_groups(analysis, _comparison)


def _comparison(analysis: ComparisonAnalysis) -> Section:
    summary, features = analysis.tables["summary"], analysis.tables["features"]
    titles = dict(summary.select("direction", "filter").rows())

    def details() -> Iterator[Block]:
        yield _features_figure("features", "What sets each side apart", features, titles, 20, "side")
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
    return claiming(
        " against ".join(analysis.settings.filters),
        analysis.tables["claims"],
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
    return claiming(
        f"Variety of {units}",
        analysis.tables["claims"],
        lambda: [figure],
        [Table("By period", with_when(timeline), columns)],
        methods,
        analysis.notes,
    )
