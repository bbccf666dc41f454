"""The words that changed."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import polars as pl

from diachrony.inference.claims import FOUND
from diachrony.report.blocks import Block, Panel, Passages, Section, Table, claiming, flips_method, for_groups
from diachrony.studies.scan.scan import ScanAnalysis
from diachrony.wording import listed


def scan(analysis: ScanAnalysis) -> Section:
    return for_groups(analysis, _scan)


def word_panel(tables: Mapping[str, pl.DataFrame], word: str) -> Panel:
    """A tested word's claim, and a passage from each side of its date."""
    date = tables["words"].filter(word=word)["date"][0]
    claims = tables["claims"].filter(~pl.col("headline"), subject=word)
    lines = tables["passages"].filter(word=word).rename({"side": "label"})
    return Panel(f"“{word}” before and from {date}", " ".join(claims["sentence"]), [Passages("", lines)], is_claim=True)


def _scan(analysis: ScanAnalysis) -> Section:
    tables = analysis.tables
    tested = tables["words"].drop_nulls("p")
    lists = tables["turnover"].group_by("change", maintain_order=True).agg(pl.col("word").head(15), n_words=pl.len())
    columns = {
        "word": "Word",
        "date": "Around",
        "date_low": "From",
        "date_high": "To",
        "score": "Score",
        "score_floor": "Floor",
        "q": "q",
        "verdict": "Verdict",
        "kind": "Kind",
        "neighbours_before": "Neighbours before",
        "neighbours_after": "Neighbours after",
    }
    table = Table("Words tested", tested, columns, searched={"word": "word"})
    caption = (
        "Between the first and the last third of the periods, by at least a factor of two. The lists are exploratory: "
        "test a word with `frequency`."
    )
    turnover = Table(
        "Words that came and went",
        lists.with_columns(pl.col("word").list.join(", ")),
        {"change": "Change", "n_words": "Words", "word": "The surest"},
        caption,
    )

    def details() -> Iterator[Block]:
        yield table
        found = tables["claims"].filter(~pl.col("headline"), pl.col("verdict").is_in(FOUND)).head(10)
        for place, word in enumerate(found["subject"]):
            yield replace(word_panel(tables, word), folded=place > 2)
        yield turnover

    choice = (
        "The words were given."
        if analysis.settings.words
        else f"In a random half of the documents, {analysis.n_ranked:,} words were ranked by the shift in their "
        f"neighbours between {analysis.periods.words}, and the leading ones again by a few encoded usages."
    )
    methods = (
        f"{choice} They were tested on {'the other half' if analysis.held_out else 'all documents'}, with up to "
        f"{analysis.settings.usages} usages on each side of their date, encoded by {analysis.model} (layer "
        f"{listed(analysis.layers)}). The score is the mean of APD and the cosine distance between the mean vectors. "
        + flips_method(analysis.settings)
    )
    return claiming(
        "Words that changed",
        tables["claims"],
        details,
        [each for each in (table, turnover) if each.rows.height],
        methods,
        analysis.notes,
    )
