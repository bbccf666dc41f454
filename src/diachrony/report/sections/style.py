"""Named features of grammar and style."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from diachrony import charts
from diachrony.analyses.style.features import LEXICAL_DENSITY, SENTENCE_LENGTH
from diachrony.analyses.style.style import Settings
from diachrony.analysis import Periodic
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
    for_groups,
)
from diachrony.wording import capitalised

_AXES = {SENTENCE_LENGTH.name: "Words a sentence", LEXICAL_DENSITY.name: "Content words"}


def style(analysis: Periodic[Settings]) -> Section:
    return for_groups(analysis, partial(_style, features=analysis.tables["features"]))


def _panel(analysis: Periodic[Settings], row: dict) -> Panel:
    name, tables = row["feature"], analysis.tables

    def draw() -> object:
        own, axis = tables["timeline"].filter(feature=name), _AXES.get(name, "Per million tokens")
        return charts.curves.curve(
            own, "value", axis, zero=name not in _AXES, percent=name == LEXICAL_DENSITY.name, height=130
        )

    figure = Figure(name.strip("-").replace(" ", "-"), capitalised(name), BAND_CAPTION, draw, "period")
    passages = Passages("", tables["passages"].filter(feature=name))
    return Panel(capitalised(name), row["sentence"], [figure, passages], folded=not row["headline"], is_claim=True)


def _style(analysis: Periodic[Settings], features: pl.DataFrame) -> Section:
    claims = analysis.tables["claims"]
    rows = claims.rename({"subject": "feature"}).join(features, on="feature", maintain_order="left")
    columns = {"feature": "Feature", "verdict": "Verdict", "shape": "Shape", "date": "Date", "precision": "Precision"}
    caption = "Precision is the share of a query's matches that the annotation of GUM, a modern corpus, confirms."

    def details() -> Iterator[Block]:
        yield from (_panel(analysis, row) for row in rows.rows(named=True))
        defined = {"feature": "Feature", "biber": "In Biber (1988)", "precision": "Precision", "query": "Query"}
        yield Panel("The queries", "", [Table("", features, defined, caption, {"feature": "query"})], folded=True)

    methods = (
        "Features of grammar follow Biber (1988), and were found by queries over words and part-of-speech tags, in "
        f"{analysis.periods.words}. Content words are nouns, names, full verbs, adjectives and adverbs. "
        f"{exchanges_method(analysis.settings)} The features were corrected as one family."
    )
    answer = [Table("Features", rows, columns, caption)]
    return claiming("Style", claims, details, answer, methods, analysis.notes)
