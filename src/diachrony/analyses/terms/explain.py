"""What made a shift: which documents, which groups, and which clusters and heads rose and fell."""

from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.terms.measures import Encoded, Sides
from diachrony.analyses.terms.usages import Usages
from diachrony.corpus.corpus import NO_VALUE
from diachrony.corpus.search.passages import citations, passages
from diachrony.corpus.selection.several import first_values
from diachrony.inference.chance import LEVEL
from diachrony.inference.claims import FOUND
from diachrony.stats.information import sum_rows
from diachrony.stats.shift import prt_without_each, unit_length, within_and_mix
from diachrony.wording import probability

_DOCUMENTS, _CHANGES = 10, 3


def explain(
    usages: Usages,
    encoded: Encoded,
    step: Sides,
    *,
    members: np.ndarray,
    timeline: pl.DataFrame,
    cluster_names: pl.Series,
    links: pl.DataFrame,
    field: str | None,
) -> dict[str, pl.DataFrame]:
    """Tables on the shift from one period to the next, among the usages that are marked in `members`."""
    later_period = int(step.later[0])
    taken = np.flatnonzero(members & np.isin(encoded.period, [later_period - 1, later_period]))
    both = encoded[taken]
    later = both.period == later_period
    row = timeline[later_period].select("start", "end", "prt", "prt_floor", "prt_p", "prt_q")
    documents, first, inverse = np.unique(both.document, return_index=True, return_inverse=True)
    without = prt_without_each(sum_rows(inverse, both.vectors, len(documents)), later[first])
    order = np.argsort(without, kind="stable")[:_DOCUMENTS]
    influence = citations(usages.corpus, documents[order]).with_columns(
        n_usages=np.bincount(inverse)[order], prt_without=without[order], influence=row["prt"][0] - without[order]
    )
    directions = unit_length(both.vectors)
    leaning = directions @ (directions[later].mean(axis=0) - directions[~later].mean(axis=0))
    # Each document is shown at the usage that leans furthest to its own side.
    clearest = np.lexsort((np.where(later, -leaning, leaning), inverse))
    shown = taken[clearest[np.searchsorted(inverse[clearest], order)]]
    influence = influence.hstack(passages(usages.corpus, usages.hits[shown]).select("match", "offset"))
    sides = pl.DataFrame({"usage": taken, "later": later, "leaning": leaning})
    retest = both[inverse != order[0]].compare("prt", step.earlier, step.later, step.prt.n_draws).columns()
    row = row.with_columns(
        most_influential=pl.lit(influence["id"][0]),
        **{f"{name}_without": pl.lit(retest[name]) for name in ("prt", "prt_floor", "prt_p")},
    )
    tables = {"peak_documents": influence, "peak_changes": _changes(usages, both, sides, cluster_names, links)}
    if field:
        names, group = np.unique(
            first_values(usages.corpus.values(field)).fill_null(NO_VALUE).to_numpy()[both.document], return_inverse=True
        )
        within, mix = within_and_mix(both.vectors, group, later)
        before, after = (np.bincount(group[side], minlength=len(names)) / side.sum() for side in (~later, later))
        columns = {"share_before": before, "share_after": after, "within": within, "mix": mix}
        tables["peak_groups"] = pl.DataFrame({"value": names.tolist(), **columns})
        row = row.with_columns(field=pl.lit(field), within=within.sum(), mix=mix.sum())
    sentence = _sentence(row.fill_nan(None).row(0, named=True), step.evidence.verdict in FOUND)
    return {"peak": row.fill_nan(None).with_columns(sentence=pl.lit(sentence)), **tables}


def _sentence(row: dict[str, Any], was_found: bool) -> str:
    """Whether a shift rests on one document, and how much of it is a change in the mix of groups."""
    if row["prt_p"] is None:
        return f"PRT is {row['prt']:.3f}. The two periods have too few documents for a test."
    text = (
        f"PRT is {row['prt']:.3f} against a floor of {row['prt_floor']:.3f} ({probability(row['prt_p'])}, "
        f"{probability(row['prt_q'], 'q')}). Without its most influential document, {row['most_influential']}, it is "
        f"{row['prt_without']:.3f} ({probability(row['prt_p_without'])})"
    )
    if not was_found:
        text += ". This step is within chance."
    elif row["prt_p_without"] is None:
        text += "."
    else:
        text += ", so the shift survives." if row["prt_p_without"] < LEVEL else ", so the shift rests on that document."
    if row.get("field") and abs(row["mix"] or 0) >= 0.005:
        text += (
            f" Of the shift, {row['within']:.0%} is change within each {row['field']}, and {row['mix']:.0%} a change "
            "in their mix."
        )
    return text


def _changes(
    usages: Usages, both: Encoded, sides: pl.DataFrame, cluster_names: pl.Series, links: pl.DataFrame
) -> pl.DataFrame:
    """The clusters and linked lemmas whose share of the usages changed most, each with its clearest passage."""
    later = sides["later"].to_numpy()
    clusters = sides.select("usage", kind=pl.lit("cluster"), name=cluster_names.gather(both.clusters[""]))
    members = pl.concat([clusters, links.select("usage", kind="role", name="lemma").unique()]).join(sides, on="usage")
    table = (
        members.sort("usage")
        .group_by("kind", "name")
        .agg(
            share_before=(~pl.col("later")).sum() / int((~later).sum()),
            share_after=pl.col("later").sum() / int(later.sum()),
            rising=pl.col("usage").sort_by("later", "leaning").last(),
            falling=pl.col("usage").sort_by("later", "leaning").first(),
        )
    )
    table = table.with_columns(change=pl.col("share_after") - pl.col("share_before")).filter(pl.col("change") != 0)
    table = table.sort(pl.col("change").abs(), "kind", "name", descending=[True, False, False])
    table = table.filter(pl.int_range(pl.len()).over(pl.col("kind") == "cluster", pl.col("change") > 0) < _CHANGES)
    table = table.sort(pl.col("kind") != "cluster", "change", descending=[False, True], maintain_order=True)
    example = table.select(pl.when(pl.col("change") > 0).then("rising").otherwise("falling")).to_series().to_numpy()
    return table.drop("rising", "falling").hstack(passages(usages.corpus, usages.hits[example]))
