"""What a term's numbers say, in sentences."""

from typing import Any

import polars as pl

from diachrony.analysis import Analysis
from diachrony.report.blocks import trend_sentence, with_when
from diachrony.stats.floors import LEVEL
from diachrony.wording import listed, plural, probability, quoted


def findings(analysis: Analysis) -> list[str]:
    query, tables = analysis.facts["query"], analysis.tables
    timeline = with_when(tables.get("overall", tables["timeline"]))
    overall = analysis.state.overall.tables
    sentences = [shift(query, timeline, analysis.facts.get("breaks", []))]
    if overall["halves"].height:
        halves = overall["halves"].row(0, named=True)
        sentences.insert(
            halves["prt_p"] >= LEVEL, _halves(query, halves, overall["cluster_shares"], tables["clusters"])
        )
    if analysis.facts["most_a_period"]:
        sentences[1 if len(sentences) > 1 else 0] += (
            f" This rests on a sample of {analysis.facts['n_usages']:,} usages."
        )
    sentences.append(
        trend_sentence(
            overall["trends"], "aid", f"the range of contexts in which “{query}” is used (AID)", "widens", "narrows"
        )
    )
    for name, group in list(analysis.groups.items())[:8]:
        if group.tables["timeline"]["prt"].count():
            sentences.append(f"{name}: " + shift(query, with_when(group.tables["timeline"]), []))
    return sentences


def shift(query: str, timeline: pl.DataFrame, breaks: list[Any]) -> str:
    timeline = timeline.with_columns(before=pl.col("when").shift(), since=pl.col("start").shift())
    tested = timeline.drop_nulls("prt_p")
    sure = tested.filter(pl.col("prt_q") < LEVEL).sort("prt_excess", descending=True)
    if sure.height:
        top = sure.row(0, named=True)
        sentence = (
            f"The use of “{query}” shifts most between {top['before']} and {top['when']} (PRT {top['prt']:.3f}, where "
            f"chance gives {top['prt_floor']:.3f}; {probability(top['prt_q'], 'q')}). Of {tested.height} steps from "
            f"one period to the next, {sure.height} {'goes' if sure.height == 1 else 'go'} beyond chance."
        )
        if near := [date for date in breaks if type(date) is type(top["end"]) and top["since"] < date <= top["end"]]:
            sentence += f" Caution: the quality of the text breaks at {near[0]}."
        return sentence
    if tested.is_empty():
        return f"No two neighbouring periods have enough usages of “{query}” to be compared."
    return (
        f"From one period to the next, the use of “{query}” shows no change beyond chance "
        f"({plural(tested.height, 'step')} tested)."
    )


def _halves(query: str, halves: dict[str, Any], shares: pl.DataFrame, clusters: pl.DataFrame) -> str:
    p = probability(halves["prt_p"])
    if halves["prt_p"] >= LEVEL:
        return (
            f"Taken together, its usages from {halves['split']} on do not differ beyond chance from the earlier ones "
            f"({p})."
        )
    later = pl.col("start") >= halves["split"]
    sums = shares.group_by("cluster").agg(
        before=pl.col("count").filter(~later).sum(), after=pl.col("count").filter(later).sum()
    )
    sums = sums.with_columns(pl.col("before", "after") / pl.col("before", "after").sum()).join(clusters, on="cluster")
    ordered = sums.sort(pl.col("after") - pl.col("before"), "cluster").rows(named=True)
    parts = [
        f"{_called(row)} {verb} from {row['before']:.0%} to {row['after']:.0%}"
        for row, verb in ((ordered[0], "fall"), (ordered[-1], "rise"))
    ]
    return f"From {halves['split']} on, “{query}” is used differently than before ({p}): {listed(parts)} of all usages."


def _called(cluster: dict[str, Any]) -> str:
    if not cluster["name"].split(":")[0].isdigit():
        return f"usages named “{cluster['name']}”"
    words = cluster["words"].split(", ")[:3]
    return f"usages near {quoted(words)}" if cluster["words"] else f"usages in cluster {cluster['cluster']}"


def peak(row: dict[str, Any]) -> str:
    """Whether a shift rests on one document, and how much of it is a change in the mix of groups."""
    text = (
        f"PRT is {row['prt']:.3f} against a floor of {row['prt_floor']:.3f} ({probability(row['prt_p'])}, "
        f"{probability(row['prt_q'], 'q')}). "
    )
    without = (
        f"{row['most_influential']}, it is {row['prt_without']:.3f} against {row['prt_floor_without']:.3f} "
        f"({probability(row['prt_p_without'])})"
    )
    text += f"Without its most influential document, {without}"
    if row["prt_p"] >= LEVEL:
        text += ": with or without it, this step is within chance." if row["prt_p_without"] >= LEVEL else "."
    else:
        text += ", so the shift survives." if row["prt_p_without"] < LEVEL else ", so the shift rests on that document."
    if row.get("field") and abs(row["mix"]) >= 0.005:
        text += (
            f" Of the shift, {row['within']:.0%} is change within each {row['field']}, and {row['mix']:.0%} a change "
            "in their mix."
        )
    return text
