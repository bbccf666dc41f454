"""A word's senses."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from diachrony import charts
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
from diachrony.report.sections import uptake
from diachrony.studies.senses.inventory import RARE
from diachrony.studies.senses.senses import SenseAnalysis
from diachrony.wording import percent, plural

DOUBTFUL = "The most doubtful lines"
_COLUMNS = {
    "sense": "Sense",
    "name": "Name",
    "share": "Share",
    "onset": "From",
    "words": "Could stand in its place",
    "line": "A typical line",
}


def senses(analysis: SenseAnalysis) -> Section:
    section = for_groups(analysis, _senses)
    text = (
        "To correct the senses, write a name into the column `label` of some lines of doubtful.csv, and give that "
        "file to --labels. The other usages are then classified by those lines."
    )

    def details() -> Iterator[Block]:
        yield from section.blocks
        lines = analysis.tables["doubtful"].head(8).with_columns(label="name")
        yield Panel(DOUBTFUL, text, [Passages("", lines)], folded=True)

    return replace(section, details=details)


def _panel(analysis: SenseAnalysis, row: dict) -> Panel:
    tables, number = analysis.tables, row["sense"]

    def draw() -> object:
        own, curve = tables["timeline"].filter(sense=number), charts.curves.curve
        if analysis.settings.adjust:
            own = own.drop("^share_ci.*$").with_columns(share="share_adjusted")
        rate = curve(own, "per_million", "Per million tokens", zero=True, height=100, has_key=False)
        return charts.curves.stacked(
            rate, curve(own, "share", "Share of the uses", zero=True, percent=True, height=130)
        )

    def blocks() -> list[Block]:
        return [
            Passages("Typical uses", tables["passages"].filter(sense=number)),
            Figure(f"sense-{number}", "", f"Its rate, and its share of the word's uses. {BAND_CAPTION}", draw, "sense"),
            Passages("Its first sure uses", tables["attestations"].filter(sense=number).head(3)),
            *uptake.early_users(tables["users"].filter(sense=number)),
        ]

    claim = tables["claims"].filter(subject=row["name"])
    text = f"{plural(row['n_usages'], 'usage')} in {plural(row['n_documents'], 'document')}."
    if row["neighbours"]:
        text += f" Typical neighbours: {row['neighbours']}."
    text = " ".join([text, *claim.filter(~pl.col("headline"))["sentence"]])
    return Panel(f"{row['name']} ({percent(row['share'])})", text, blocks, folded=not claim["headline"].any())


def _senses(analysis: SenseAnalysis) -> Section:
    tables, settings = analysis.tables, analysis.settings
    shown = tables["senses"].with_columns(name=pl.when("is_named").then("name"))
    table = Table("Senses", shown, _COLUMNS, "Name a sense with --name 1=NAME, or split it with --split 1.")

    def details() -> Iterator[Block]:
        yield Figure(
            "shares",
            "Its senses over time",
            "Each sense's share of the word's uses.",
            lambda: charts.shares.over_time(tables["timeline"], "share", "Share of the uses", "name", percent=True),
            "sense",
        )
        yield table
        yield from (_panel(analysis, row) for row in tables["senses"].filter(pl.col("sense") != RARE).rows(named=True))

    labelled = f" {plural(analysis.n_labelled, 'line')} labelled by hand corrected them." if analysis.n_labelled else ""
    methods = (
        f"{analysis.n_usages:,} usages of “{settings.query}” were encoded with {analysis.model} in "
        f"{analysis.arithmetic} arithmetic, and divided into senses by average linkage, without regard to their dates."
        f"{labelled} Shares are over {analysis.periods.words}. {exchanges_method(settings)} The senses were corrected "
        "as one family."
    )
    return claiming(
        f"The senses of “{settings.query}”", tables["claims"], details, [table], methods, analysis.notes, "shares"
    )
