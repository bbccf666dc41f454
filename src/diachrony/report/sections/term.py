"""A traced term, and an adapted model."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from diachrony.analysis import Analysis
from diachrony.report.blocks import (
    BAND_CAPTION,
    Block,
    Figure,
    Panel,
    Passages,
    Section,
    Table,
    by_period,
    charts,
    largest_groups,
    with_when,
)
from diachrony.report.sections import term_findings
from diachrony.wording import listed, quoted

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
        "intervals.",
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
        name + "-by-group" * bool(series),
        title,
        f"{caption} {BAND_CAPTION if series is None else 'Each group lies over its own band of chance.'}",
        lambda: charts.curves.curve(timeline, name, axis, series=series, breaks=breaks),
        "explain" if name == "prt" else "",
    )
    return [figure]


def peak_panel(tables: Tables) -> Panel:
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
    return Panel(f"Behind the shift into {row['when']}", term_findings.peak(row), blocks)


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
            f"{row['n_usages']:,} usages in {row['n_documents']:,} documents. Typical words: {row['words'] or 'none'}."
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


def _by_group(analysis: Analysis) -> Iterator[Block]:
    timeline = largest_groups(analysis.tables["timeline"])
    caption = "The share of each group's documents that hold the term."
    yield Figure(
        "documents-by-group",
        "Share of documents",
        caption,
        lambda: charts.curves.curve(timeline, "document_share", "Documents", series="group", zero=True, percent=True),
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


def term(analysis: Analysis) -> Section:
    facts, tables, overall = analysis.facts, analysis.tables, analysis.state.overall.tables
    timeline, breaks = overall["timeline"], facts.get("breaks", [])

    def details() -> Iterator[Block]:
        yield Figure(
            "frequency",
            "Frequency",
            f"All usages, sampled or not. {BAND_CAPTION}",
            lambda: charts.curves.curve(timeline, "per_million", "Per million tokens", zero=True, height=120),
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
                f"Similarity to {quoted(facts['near'])}",
                caption,
                lambda: charts.curves.lines(overall["similarities"], "similarity", "word", "Cosine"),
            )
        yield Panel("The company it keeps", "", lambda: list(_company(tables, overall)))
        if analysis.groups:
            yield Panel(f"By {facts['by']}", "", lambda: list(_by_group(analysis)))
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
            f"Name or merge them in {facts['names_file']}",
        ),
    ]
    notes = [*analysis.notes, *(analysis.state.overall.notes if analysis.groups else [])]
    return Section(
        f"The term “{facts['query']}”",
        term_findings.findings(analysis),
        details,
        answer,
        _methods(facts),
        notes,
        "prt" if timeline["prt"].count() else None,
    )


def _methods(facts: dict[str, Any]) -> str:
    sample = (
        f"A random sample of {facts['n_usages']:,} of the {facts['n_usages_all']:,}"
        if facts["most_a_period"]
        else f"All {facts['n_usages']:,}"
    )
    affinity = (
        f", and by affinity propagation ({facts['n_affinity_clusters']} clusters)"
        if facts["n_affinity_clusters"]
        else ""
    )
    return (
        f"{sample} usages of “{facts['query']}” were encoded in their sentences with {facts['model']} in "
        f"{facts['arithmetic']} arithmetic, summing layers {listed(facts['layers'])} and averaging over the term's "
        f"subwords. They were clustered once by k-means (k = {facts['clusters']}){affinity}. Measures are over "
        f"{facts['periods']} with at least {facts['min_usages']} usages in {facts['min_documents']} documents. PRT, "
        f"APD and JSD were tested with {facts['shuffles']:,} shuffles of whole "
        f"{'documents' if not facts['shuffle_by'] else 'sets of documents by ' + facts['shuffle_by']} between "
        "neighbouring periods, and entropy and AID with shuffles across all periods (at most 9,999 and 999), within "
        f"strata of like numbers of usages (seed {facts['seed']})."
    )


def adaptation(analysis: Analysis) -> Section:
    facts, losses = analysis.facts, analysis.tables["losses"]
    findings = []
    for name, folder in facts["models"].items():
        own = losses.filter(model=name)["validation_loss"]
        findings.append(
            f"{name}: loss on held-out text went from {own[0]:.3f} to {own[-1]:.3f}. Use it with --model {folder}"
        )
    if len(facts["models"]) > 1:
        best = losses.filter(pl.col("epoch") == facts["epochs"]).sort("loss_per_character")["model"][0]
        findings.append(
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
        f"Masked language modelling ran for {facts['epochs']} epochs on {facts['n_training_documents']:,} documents, "
        f"with {facts['n_held_out_documents']:,} held out: {facts['masking']:.0%} masking, chunks of "
        f"{facts['chunk']}, batches of {facts['batch_size']}, a rate of {facts['rate']:g} falling linearly, and "
        f"weight decay {facts['weight_decay']:g}."
    )
    return Section("Adaptation", findings, lambda: [figure], [Table("Losses", losses, columns)], methods)
