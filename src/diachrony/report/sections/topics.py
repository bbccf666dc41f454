"""Topics over time."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import polars as pl

from diachrony import charts
from diachrony.analyses.topics.topics import TopicAnalysis
from diachrony.corpus.search.counts import UNIT_NAMES
from diachrony.report.blocks import (
    BAND_CAPTION,
    FILLED,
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

Tables = Mapping[str, pl.DataFrame]


def topic_panel(tables: Tables, row: dict, figures: bool) -> Panel:
    """One topic: its documents, and with `figures` its passages, and its share and word entropy over time."""
    columns = {"date": "Date", "id": "Id", "author": "Author", "title": "Title", "share": "Share"}
    blocks: list[Block] = [Table("", tables["documents"].filter(topic=row["topic"]).head(4), columns)]
    if figures:
        own, curve = tables["shares"].filter(topic=row["topic"]), charts.curves.curve
        caption = f"Its probability, and the entropy of its words in each period. {BAND_CAPTION}"

        def draw() -> object:
            share = curve(own, "share", "Share", zero=True, percent=True, height=150)
            return charts.curves.stacked(share, curve(own, "word_entropy", "Word entropy (bits)", height=120))

        passages = Passages("", tables["passages"].filter(topic=row["topic"]))
        blocks = [Figure(f"topic-{row['topic']}", "", caption, draw), passages, *blocks]
    return Panel(
        f"{row['name']} ({row['share']:.1%})",
        f"Top words: {row['words'].replace(' ', ', ')}.",
        blocks,
        folded=not figures,
    )


def _curves(tables: Tables) -> Iterator[Block]:
    timeline, measures = tables["timeline"], charts.curves.measures
    yield Figure(
        "shares",
        "Groups of topics over time",
        "The mean share of each group of topics in a period's documents.",
        lambda: charts.shares.over_time(tables["group_shares"], "share", "Share", "name", percent=True, height=260),
    )
    titles = {
        "topic_entropy": "Topics of the period",
        "document_entropy": "Topics of a document",
        "document_entropy_weighted": "The same, weighted by length",
    }
    caption = f"Higher means more varied. Each curve lies over its own band of chance. {FILLED}"
    yield Figure("entropy", "Variety of topics", caption, lambda: measures(timeline, titles, "Bits"))
    caption = (
        "The variety of the period less that of its documents: high when different documents keep to different "
        f"topics. {BAND_CAPTION}"
    )
    yield Figure(
        "specialisation",
        "Specialisation",
        caption,
        lambda: charts.curves.curve(timeline, "specialisation", "Bits", height=160),
    )
    titles_words = {"word_entropy": "Mean over the topics", "word_entropy_weighted": "Weighted by their shares"}
    words = Figure(
        "word-entropy",
        "Entropy of the topics' words",
        "Counted from each period's own tokens. More text gives more entropy by chance alone.",
        lambda: measures(timeline, titles_words, "Bits"),
    )
    rho = tables["correlations"].row(0, named=True)
    text = (
        ""
        if None in (rho["rho"], rho["rho_floor"])
        else (
            f"A topic's probability and its word entropy have a rank correlation of {rho['rho']:.2f}. Their floors "
            f"have {rho['rho_floor']:.2f}."
        )
    )
    yield Panel("The variety of words within topics", text, [words], folded=True)


def _over_time(analysis: TopicAnalysis, model: Tables) -> Section:
    """`model` has the tables that all groups share. Each topic that a finding names comes first."""
    tables = analysis.tables

    def details() -> Iterator[Block]:
        named = (
            tables["claims"]
            .filter("headline")
            .select(name="subject")
            .join(model["topics"], on="name", maintain_order="left")
        )
        for row in named.unique("topic", maintain_order=True).rows(named=True):
            shown = {"shares": tables["shares"], "passages": tables["passages"], "documents": model["documents"]}
            panel = topic_panel(shown, row, figures=True)
            # The leading documents are those of all times and groups.
            yield replace(panel, blocks=panel.contents[:-1])
        yield from _curves(tables)

    return claiming("Topics", tables["claims"], details, notes=analysis.notes)


def topics(analysis: TopicAnalysis) -> Section:
    tables, section = analysis.tables, for_groups(analysis, partial(_over_time, model=analysis.tables))
    columns = {
        "topic": "Topic",
        "share": "Share",
        "topic_group": "Group",
        "coherence": "Coherence",
        "recurrence": "Recurrence",
        "words": "Top words",
    }
    named = tables["topics"].with_columns(
        words=pl.when(pl.col("name") == pl.col("label")).then("words").otherwise(pl.format("{}: {}", "name", "words"))
    )

    def details() -> Iterator[Block]:
        yield from section.blocks
        caption = (
            "Topics that occur in the same documents are joined first. Colours mark the groups, and a dot's size a "
            "topic's share."
        )
        yield Figure(
            "hierarchy",
            "The topics and their hierarchy",
            caption,
            lambda: charts.trees.dendrogram(tables["hierarchy"], tables["topics"], tables["topic_groups"]),
            "topic",
        )
        listing = [topic_panel(tables, row, figures=False) for row in tables["topics"].rows(named=True)]
        yield Panel("Each topic and its documents", "", listing, folded=True)
        trace = Figure(
            "likelihood",
            "Log-likelihood",
            "It should level off. If it still climbs, give more --iterations.",
            lambda: charts.curves.trace(tables["trace"], "iteration", "log_likelihood", ("Iteration", "Nats a token")),
        )
        caption = (
            "Coherence is the mean NPMI of the top words. Recurrence, with --seeds, is the cosine to the topic's "
            "partner in other runs."
        )
        yield Panel("Judging the model", "", [trace, Table("", named, columns, caption)], folded=True)

    fitted = (
        "inferred with a saved model"
        if analysis.settings.model
        else f"sampled for {analysis.iterations:,} iterations (seed {analysis.settings.seed})"
    )
    methods = (
        f"Latent Dirichlet allocation with {analysis.topics} topics was {fitted}, by collapsed Gibbs sampling over "
        f"{analysis.n_tokens:,} tokens of {analysis.n_words:,} {UNIT_NAMES[analysis.unit]}, without stop words, with "
        "documents cut into parts of at most 5,000 tokens. The documents' prior is learned and the words' is 0.01. "
        f"Shares are means over documents in {analysis.periods.words}. {exchanges_method(analysis.settings)} "
        "The shares and the two entropies of topics were corrected as one family. Topics were clustered by average "
        f"{analysis.settings.distance.title()} distance."
    )
    return replace(
        section,
        details=details,
        answer=[Table("Topics", named, columns, f"Name them in {analysis.names_file}")],
        methods=methods,
        main="shares" if not analysis.groups else None,
    )
