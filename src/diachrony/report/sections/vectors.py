"""Word vectors over time."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from diachrony import charts
from diachrony.analyses.vectors.vectors import VectorAnalysis
from diachrony.corpus.search.counts import query_for
from diachrony.report.blocks import (
    Block,
    Figure,
    Panel,
    Section,
    Table,
    by_period,
    claiming,
    for_groups,
    with_when,
)
from diachrony.wording import plural

Tables = Mapping[str, pl.DataFrame]
_CONTROL = "The dashed line is the same for control chains, trained on random dates."
_MOST_SHOWN = 8


def _neighbours(tables: Tables, word: str) -> Table:
    entry = pl.col("neighbour").fill_null(pl.format("(too rare: {} times)", "count"))
    own, query = tables["neighbours"].filter(word=word), query_for("standard", pl.coalesce("neighbour", "word"))
    return by_period(f"Neighbours of “{word}”", own, entry, "Nearest first", 8, query=query)


def word_blocks(tables: Tables) -> Iterator[Block]:
    """Everything about the chosen words."""
    if "pairs" in tables:
        pairs = tables["pairs"].with_columns(pair=pl.format("{} – {}", "first", "second"))
        pairs = pairs.filter(
            pl.col("pair").is_in(pairs["pair"].unique(maintain_order=True).head(_MOST_SHOWN).implode())
        )
        yield Figure(
            "pairs",
            "Distance between words",
            _CONTROL,
            lambda: charts.curves.curve(pairs, "distance", "Cosine distance", series="pair"),
        )
    if "word_groups" in tables:
        name = (
            pl.when(pl.col("word_group") == pl.col("other"))
            .then("within " + pl.col("other"))
            .otherwise(pl.format("{} – {}", "word_group", "other"))
        )
        groups = tables["word_groups"].with_columns(name=name)
        yield Figure(
            "groups",
            "Distance within and between groups",
            _CONTROL,
            lambda: charts.curves.curve(groups, "distance", "Cosine distance", series="name"),
        )
    for number, word in enumerate(tables["neighbours"]["word"].unique(maintain_order=True).head(_MOST_SHOWN), 1):
        yield Panel(
            f"“{word}”", "", [_neighbours(tables, word), *_neighbourhood(tables, word, number)], folded=number > 1
        )


def _neighbourhood(tables: Tables, word: str, number: int) -> list[Figure]:
    own, members = tables["neighbourhoods"].filter(word=word), tables["members"].filter(word=word)

    def draw() -> object:
        frequencies = charts.shares.over_time(
            members, "per_million", "Per million tokens", "member", height=140, most=9
        )
        return charts.curves.stacked(charts.curves.curve(own, "entropy", "Entropy (bits)", height=130), frequencies)

    caption = (
        f"The entropy of the words within a cosine of 0.6, and below it the frequencies of the commonest. {_CONTROL}"
    )
    if not own["entropy"].count():
        return []
    return [Figure(f"neighbourhood-{number}", f"The neighbourhood of “{word}”", caption, draw)]


def map_figure(points: pl.DataFrame, marked: list[str], step: int | None = None) -> Figure:
    """`step` is the place of the period at which the slider starts."""
    caption = (
        "Words that are used alike lie together. Move the slider to see another period. Size shows frequency, "
        "and colour its trend."
    )
    return Figure(
        "map", "A map of the vocabulary", caption, lambda: charts.maps.vocabulary_map(points, marked, step), "word"
    )


def vectors(analysis: VectorAnalysis) -> Section:
    return for_groups(analysis, _vectors)


def _vectors(analysis: VectorAnalysis) -> Section:
    tables, timeline, training = analysis.tables, analysis.tables["timeline"], analysis.settings.training

    def details() -> Iterator[Block]:
        if tables["map"].height:
            yield map_figure(tables["map"], analysis.settings.words)
        titles = {"mean_distance": "Random pairs", "vocabulary_distance": "Against the whole vocabulary"}
        caption = f"Vectors drift apart from training alone. {_CONTROL} Only a gap between the two can be change."
        yield Figure(
            "expansion",
            "The expansion of the space",
            caption,
            lambda: charts.curves.measures(timeline, titles, "Cosine distance"),
        )
        kinds = {
            "function_distance": "Function words",
            "content_distance": "Content words",
            "persistent_distance": "Persistent vocabulary",
        }
        yield Figure(
            "word-classes",
            "Function words and content words",
            _CONTROL,
            lambda: charts.curves.measures(timeline, kinds, "Cosine distance"),
        )
        # The table has its slopes for a century.
        centuries = float(np.ptp(analysis.periods.years)) / 100
        trends = tables["neighbourhood_trends"].with_columns(pl.col("slope", "slope_floor") * centuries)
        columns = {
            "word": "Word",
            "slope": "Trend from end to end (bits)",
            "slope_floor": "With random dates",
            "first_entropy": "First period",
            "last_entropy": "Last period",
        }
        extremes = Table(
            "",
            trends if trends.height <= 16 else pl.concat([trends.head(8), trends.tail(8)]),
            columns,
            searched={"word": "word"},
        )
        yield Panel(
            "The neighbourhoods whose entropy rises and falls most",
            "",
            [extremes],
            folded=bool(analysis.settings.words),
        )
        yield from word_blocks(tables)

    columns = {
        "when": "Period",
        "n_words": "Words",
        "mean_distance": "Mean distance",
        "mean_distance_floor": "Floor",
        "mean_distance_sd": "Standard deviation",
    }
    answer = [_neighbours(tables, word) for word in analysis.settings.words[:_MOST_SHOWN]] or [
        Table("By period", with_when(timeline), columns)
    ]
    methods = (
        f"{'Structured' if training.structured else 'Plain'} skip-gram vectors of {training.dimensions} dimensions "
        f"were trained on word forms in {analysis.periods.words}, each starting from the one before (window "
        f"{training.window}, {training.negatives} negatives, {training.epochs} epochs, minimum count "
        f"{training.min_count}, subsampling {training.subsampling:g}, seed {analysis.settings.seed}). Floors come "
        f"from {plural(analysis.settings.controls, 'control chain')}, whose periods were dealt as many tokens at "
        "random. With five or more, each curve's slope is set against theirs by Student's t. Random pairs are drawn "
        f"from the {analysis.n_persistent:,} words that have a vector in every period."
    )
    return claiming("Word vectors", tables["claims"], details, answer, methods, analysis.notes, "expansion")
