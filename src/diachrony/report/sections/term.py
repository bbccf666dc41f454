"""A traced term, and an adapted model."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from diachrony import charts
from diachrony.analyses.terms.trace import TermAnalysis
from diachrony.report.blocks import (
    BAND_CAPTION,
    MOST_GROUPS_SHOWN,
    Block,
    Figure,
    Panel,
    Passages,
    Section,
    Table,
    by_period,
    claiming,
    flips_method,
    largest_groups,
    with_when,
)
from diachrony.report.sections import uptake
from diachrony.wording import listed, plural, quoted
lazy from diachrony.analyses.terms.adapt import AdaptationAnalysis

Tables = Mapping[str, pl.DataFrame]
_MEASURES = {
    "prt": (
        "PRT",
        "Shift of the average usage",
        "How far each period's average usage lies from that of the period before. 1 means no shift.",
    ),
    "aid": (
        "AID",
        "Range of usage",
        "The mean distance between two usages of one period. Higher suggests more meanings. Whiskers are 95% "
        "intervals for pairs from different documents.",
    ),
    "apd": (
        "APD",
        "Distance between the periods' usages",
        "The mean cosine distance between a usage and one from the period before.",
    ),
    "jsd": (
        "JSD (bits)",
        "Shift among the k-means clusters",
        "How much the clusters' shares differ from those of the period before.",
    ),
    "jsd_ap": ("JSD (bits)", "Shift among the affinity clusters", "The same for the clusters of affinity propagation."),
    "entropy": (
        "Entropy",
        "Evenness of the k-means clusters",
        "0 when one cluster has every usage, 1 when all are equal.",
    ),
    "entropy_ap": (
        "Entropy",
        "Evenness of the affinity clusters",
        "The same for the clusters of affinity propagation.",
    ),
}
_ROLES = {
    "head": "Words that it depends on",
    "modifier": "Words that modify it",
    "argument": "Its arguments and complements",
}


def _measure(timeline: pl.DataFrame, name: str, breaks: list[Any], series: str | None = None) -> list[Figure]:
    if not timeline[name].count():
        return []
    axis, title, caption = _MEASURES[name]
    figure = Figure(
        f"{name}-by-group" if series else name,
        title,
        f"{caption} {BAND_CAPTION if series is None else 'Each group lies over its own band of chance.'}",
        lambda: charts.curves.curve(timeline, name, axis, series=series, breaks=breaks),
        "explain" if name == "prt" else "period",
    )
    return [figure]


def peak_panel(tables: Tables, group: str | None = None) -> Panel:
    row = with_when(tables["peak"]).row(0, named=True)
    changes = tables["peak_changes"]
    label = [
        f"{kind} {name}: {before:.0%} → {after:.0%}"
        for kind, name, before, after in changes.select("kind", "name", "share_before", "share_after").rows()
    ]
    columns = {
        "id": "Document",
        "date": "Date",
        "title": "Title",
        "n_usages": "Usages",
        "prt_without": "PRT without it",
    }
    blocks: list[Block] = [
        Passages("What rose and fell", changes.with_columns(label=pl.Series(label, dtype=pl.String))),
        Table("The documents that made it", tables["peak_documents"].head(5), columns),
    ]
    if "peak_groups" in tables and tables["peak_groups"].height > 1:
        groups = tables["peak_groups"].sort(pl.col("within").abs() + pl.col("mix").abs(), descending=True).head(8)
        columns = {
            "value": row["field"].capitalize(),
            "share_before": "Share before",
            "share_after": "Share after",
            "within": "Change within",
            "mix": "Change in mix",
        }
        blocks.append(Table(f"By {row['field']}", groups, columns))
    title = f"Behind the shift into {row['when']}"
    return Panel(f"{title}, in {group}" if group else title, row["sentence"], blocks, is_claim=True)


def _clusters(tables: Tables, overall: Tables) -> Iterator[Block]:
    caption = (
        "Usages grouped by their contexts and named by typical words. They are clusters of usage, which match "
        "dictionary senses only loosely."
    )
    yield Figure(
        "clusters",
        "Usage clusters over time",
        caption,
        lambda: charts.shares.over_time(
            overall["cluster_shares"], "share", "Share of usages", "name", percent=True, height=240
        ),
    )
    for row in tables["clusters"].rows(named=True):
        examples = Passages("", tables["examples"].filter(cluster=row["cluster"]))
        text = (
            f"{plural(row['n_usages'], 'usage')} in {plural(row['n_documents'], 'document')}. "
            f"Typical words: {row['words'] or 'none'}."
        )
        yield Panel(f"{row['name']} ({row['share']:.0%})", text, [examples], folded=row["cluster"] > 1)


def _company(tables: Tables, overall: Tables) -> Iterator[Block]:
    share = pl.format("{} {}%", "lemma", (pl.col("share") * 100).round().cast(pl.Int64))
    totals = overall["heads"].group_by("role").agg(pl.col("count").sum())
    for role, n in totals.sort("count", "role", descending=True).rows():
        if n >= totals["count"].sum() / 5:
            yield by_period(_ROLES[role], overall["heads"].filter(role=role), share, "Lemmas, with their shares", 5)
    if "neighbours" in overall and overall["neighbours"].height:
        caption = "The content words around the term whose vectors are most like its own."
        yield by_period("Nearest words", overall["neighbours"], pl.col("word"), "Nearest first", 8, caption)


def _extras(tables: Tables, overall: Tables, breaks: list[Any]) -> Iterator[Block]:
    timeline = overall["timeline"]
    for name in ("apd", "jsd", "jsd_ap", "entropy", "entropy_ap"):
        yield from _measure(timeline, name, breaks)
    if timeline["prt_p"].count():
        tests = timeline.select("start", "end", raw="prt_p", adjusted="prt_q")
        titles = {"raw": "p", "adjusted": "q (Benjamini-Hochberg)"}
        yield Figure(
            "p-values",
            "Tests of PRT over time",
            "Raw and adjusted p-values.",
            lambda: charts.curves.measures(tests, titles, "p", zero=True),
        )
    if overall["correlations"].height:
        columns = {"first": "Measure", "second": "Measure", "r": "Pearson's r", "r_excess": "r above the floors"}
        yield Table("How the measures agree", overall["correlations"], columns)
    caption = "Higher means better separated clusters. Choose their number with --clusters."
    yield Figure(
        "silhouettes",
        "Choosing the number of clusters",
        caption,
        lambda: charts.curves.trace(tables["silhouettes"], "k", "silhouette", ("Clusters", "Silhouette")),
    )
    columns = {
        "when": "Period",
        "n_documents_all": "Documents",
        "n_usages_all": "Usages",
        "n_usages": "Measured",
        "n_tokens_with_term": "Tokens in them",
    }
    yield Table("Documents, usages and tokens", with_when(timeline), columns)


def _by_group(analysis: TermAnalysis) -> Iterator[Block]:
    timeline = largest_groups(analysis.tables["timeline"])
    caption = "The share of each group's documents that hold the term."
    yield Figure(
        "documents-by-group",
        "Share of documents",
        caption,
        lambda: charts.curves.curve(timeline, "document_share", "Documents", series="group", zero=True, percent=True),
        "period",
    )
    for name in _MEASURES:
        yield from _measure(timeline, name, [], "group")
    totals = (
        largest_groups(analysis.tables["heads"])
        .group_by("group", "role", "lemma", maintain_order=True)
        .agg(pl.col("count").sum())
    )
    totals = totals.with_columns(share=pl.col("count") / pl.col("count").sum().over("group", "role")).sort(
        "count", descending=True, maintain_order=True
    )
    share = pl.format("{} {}%", "lemma", (pl.col("share") * 100).round().cast(pl.Int64))
    rows = totals.group_by("group", "role").agg(entries=share.head(5).str.join(", ")).sort("role", "group")
    yield Table("Linked words", rows, {"role": "Role", "group": "Group", "entries": "Lemmas, with their shares"})


def _leading(claims: pl.DataFrame) -> pl.DataFrame:
    """Under `--by`, those of all documents, and then each group's first."""
    if "group" not in claims.columns:
        return claims
    firsts = claims.drop_nulls("group").unique("group", keep="first", maintain_order=True).head(MOST_GROUPS_SHOWN)
    named = firsts.with_columns(sentence=pl.format("{}: {}", "group", "sentence"))
    return pl.concat([claims.filter(pl.col("group").is_null()), named])


def term(analysis: TermAnalysis) -> Section:
    tables, overall = analysis.tables, analysis.trace.overall.tables
    timeline, breaks = overall["timeline"], analysis.breaks

    def details() -> Iterator[Block]:
        if overall["passages"].height:
            yield Passages("Typical uses", overall["passages"].rename({"span": "label"}))
        yield Figure(
            "frequency",
            "Frequency",
            f"All usages, sampled or not. {BAND_CAPTION}",
            lambda: charts.curves.curve(timeline, "per_million", "Per million tokens", zero=True, height=120),
            "period",
        )
        yield Panel(
            "Its first uses, and its spread",
            uptake.CAUTION,
            lambda: list(uptake.blocks(overall, "spread")),
            folded=True,
        )
        if overall["parts"]["part"].n_unique() > 1:
            yield Figure(
                "parts",
                "The parts of the concept",
                "Each part's share of the usages.",
                lambda: charts.shares.over_time(overall["parts"], "share", "Share of usages", "part", percent=True),
            )
        yield from _measure(timeline, "prt", breaks)
        if "peak" in tables:
            yield peak_panel(tables)
        yield from _clusters(tables, overall)
        yield from _measure(timeline, "aid", breaks)
        if "similarities" in overall:
            caption = "The cosine between the term's mean vector and each word's, where the word stands near the term."
            yield Figure(
                "similarities",
                f"Similarity to {quoted(analysis.settings.near)}",
                caption,
                lambda: charts.curves.lines(overall["similarities"], "similarity", "word", "Cosine"),
            )
        yield Panel("The company it keeps", "", lambda: list(_company(tables, overall)))
        if analysis.settings.by:
            yield Panel(f"By {analysis.settings.by}", "", lambda: list(_by_group(analysis)))
        caption = "Each point is a usage, from a sample; near points are used alike. Point at one to read it."
        maps = [
            Figure(name, title, caption, lambda dated=dated: charts.maps.usage_map(tables["map"], dated), "passage")  # type: ignore[misc]
            for name, title, dated in (("map", "By cluster", False), ("map-by-date", "By date", True))
        ]
        yield Panel("A map of the usages", "", maps, folded=True)
        yield Panel("Further measures", "", lambda: list(_extras(tables, overall, breaks)), folded=True)

    columns = {
        "when": "Period",
        "n_usages": "Usages",
        "n_documents": "Documents",
        "prt": "PRT",
        "prt_floor": "Floor",
        "prt_q": "q",
        "aid": "AID",
        "entropy": "Entropy",
    }
    answer = [
        Table("By period", with_when(timeline), columns),
        Table(
            "Usage clusters",
            tables["clusters"],
            {"cluster": "Cluster", "share": "Share", "words": "Typical words"},
            f"Name or merge them in {analysis.names_file}",
        ),
    ]
    notes = [*analysis.notes, *(analysis.trace.overall.notes if analysis.settings.by else [])]
    return claiming(
        f"The term “{analysis.settings.query}”",
        _leading(tables["claims"]),
        details,
        answer,
        _methods(analysis),
        notes,
        "prt" if timeline["prt"].count() else None,
    )


def _methods(analysis: TermAnalysis) -> str:
    sample = (
        f"A random sample of {analysis.n_usages:,} of the {analysis.n_usages_all:,}"
        if analysis.most_a_period
        else f"All {analysis.n_usages:,}"
    )
    affinity = (
        f", and by affinity propagation ({analysis.n_affinity_clusters} clusters)"
        if analysis.n_affinity_clusters
        else ""
    )
    return (
        f"{sample} usages of “{analysis.settings.query}” were encoded in their sentences with {analysis.model} in "
        f"{analysis.arithmetic} arithmetic, summing layers {listed(analysis.layers)} and averaging over the term's "
        f"subwords. They were clustered once by k-means (k = {analysis.settings.clusters}){affinity}. Measures are "
        f"over {analysis.periods.words} with at least {analysis.settings.min_usages} usages in "
        f"{analysis.settings.min_documents} documents. PRT, APD and JSD were tested between neighbouring periods, and "
        f"between the earlier and the later half of the periods. {flips_method(analysis.settings)} A change was "
        "dated by each usage's place along the direction in which the mean usage moves most. AID and entropy were "
        "tested across all periods, by exchanging jackknife pseudo-values. PRT and AID were corrected as one family."
    )


def adaptation(analysis: AdaptationAnalysis) -> Section:
    losses = analysis.tables["losses"]
    sentences = []
    for name, folder in analysis.models.items():
        own = losses.filter(model=name)["validation_loss"]
        sentences.append(
            f"{name}: loss on held-out text went from {own[0]:.3f} to {own[-1]:.3f}. Use it with --model {folder}"
        )
    if len(analysis.models) > 1:
        best = losses.filter(pl.col("epoch") == analysis.settings.epochs).sort("loss_per_character")["model"][0]
        sentences.append(
            f"{best} has the lowest loss per hidden character, the figure that compares across vocabularies."
        )
    figure = Figure(
        "losses",
        "Loss on held-out documents",
        "The same words are hidden each time.",
        lambda: charts.curves.trace(losses, "epoch", "loss_per_character", ("Epoch", "Loss per character"), "model"),
    )
    columns = {
        "model": "Model",
        "epoch": "Epoch",
        "training_loss": "Training",
        "validation_loss": "Validation",
        "loss_per_character": "Per character",
    }
    methods = (
        f"Masked language modelling ran for {analysis.settings.epochs} epochs on {analysis.n_training_documents:,} "
        f"documents, with {analysis.n_held_out_documents:,} held out: {analysis.settings.masking:.0%} masking, chunks "
        f"of {analysis.settings.chunk}, batches of {analysis.settings.batch_size}, a rate of "
        f"{analysis.settings.rate:g} falling linearly, and weight decay {analysis.settings.weight_decay:g}."
    )
    return Section("Adaptation", sentences, lambda: [figure], [Table("Losses", losses, columns)], methods)
