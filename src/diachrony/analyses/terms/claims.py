"""What a term's measures allow to be said: of its halves, of its steps, and of its range."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.terms.measures import Measured, Sides
from diachrony.corpus.selection.periods import Periods
from diachrony.inference import claims
from diachrony.inference.claims import FOUND, VERDICTS, Claim, Date, Evidence, Wording
from diachrony.wording import listed, plural, quoted


@dataclass(frozen=True)
class Traced:
    """`shares` has the clusters' counts by period, and `clusters` their names and words."""

    query: str
    periods: Periods
    measured: Measured
    shares: pl.DataFrame
    clusters: pl.DataFrame
    breaks: list[Date]


def about(term: Traced, n_sampled: int | None) -> list[Claim]:
    """What was found comes first. `n_sampled` is the number of usages, if they are a sample."""
    measured, query = term.measured, term.query
    if measured.halves is None:
        reason = f"fewer than two periods have enough usages of “{query}” to be compared"
        return [claims.untestable(query, reason, "A longer --period, or more texts,")]
    made = [_halves(term, measured.halves)]
    # With two neighbouring periods, the one step is the halves again.
    if len(measured.steps) != 1 or measured.usable.sum() != 2:
        made += _steps(term)
    made.sort(key=lambda claim: VERDICTS.index(claim.verdict))
    if n_sampled:
        made[0] = made[0].followed_by(f"This rests on a sample of {n_sampled:,} usages.")
    noun = f"the range of contexts in which “{query}” is used (AID)"
    wording = Wording(noun, lambda distance: f"{distance:.2g}", levels=False, verbs=("narrows", "widens"))
    return [*made, claims.about_course(query, measured.aid, measured.aid_evidence, term.periods, wording)]


def _missed(sides: list[Sides], n_tests: int) -> str:
    sizes = [each.prt.test.scale(each.prt.value, 1) * each.prt.test.detectable(n_tests) for each in sides]
    return f"a shift of up to about {np.nanmedian(sizes):.2g} in PRT"


def _dates(periods: Periods, sides: Sides) -> tuple[Date, Date, Date]:
    starts, ends = periods.frame["start"], periods.frame["end"]
    return starts[int(sides.later[0])], starts[int(sides.earlier[0])], ends[int(sides.later[-1])]


def _halves(term: Traced, halves: Sides) -> Claim:
    query, evidence = term.query, halves.evidence
    earlier, later = term.periods.span(halves.earlier), term.periods.span(halves.later)
    if evidence.verdict == "untestable":
        return claims.untestable(query, f"“{query}” occurs in too few documents for a test", "More texts")
    if evidence.verdict == "none":
        statement = f"the use of “{query}” in {later} does not differ beyond chance from that in {earlier}"
        return claims.not_found(query, evidence, statement, _missed([halves], 3))
    statement = f"“{query}” is used differently in {later} than in {earlier}"
    claim = claims.found(query, evidence, statement, dates=_dates(term.periods, halves))
    starts = term.periods.frame["start"]
    before, after = (pl.col("start").is_in(starts.gather(side).implode()) for side in (halves.earlier, halves.later))
    sums = term.shares.group_by("cluster").agg(
        before=pl.col("count").filter(before).sum(), after=pl.col("count").filter(after).sum()
    )
    sums = sums.with_columns(pl.col("before", "after") / pl.col("before", "after").sum())
    ordered = sums.join(term.clusters, on="cluster").sort(pl.col("after") - pl.col("before"), "cluster")
    parts = [
        f"{_called(row)} {verb} from {row['before']:.0%} to {row['after']:.0%}"
        for row, verb in ((ordered.row(0, named=True), "fall"), (ordered.row(-1, named=True), "rise"))
    ]
    return claim.followed_by(f"Of all usages, {listed(parts)}.") if ordered.height > 1 else claim


def _called(cluster: dict[str, Any]) -> str:
    if not cluster["name"].split(":")[0].isdigit():
        return f"those named “{cluster['name']}”"
    words = cluster["words"].split(", ")[:3]
    return f"those near {quoted(words)}" if cluster["words"] else f"those in cluster {cluster['cluster']}"


def greatest(steps: list[Sides]) -> Sides:
    """Among the steps with the best verdict, the one that goes furthest beyond its floor."""
    return min(steps, key=lambda step: (VERDICTS.index(step.evidence.verdict), -_excess(step)))


def _excess(step: Sides) -> float:
    return float(np.nan_to_num(step.prt.columns()["prt_excess"]))


def _steps(term: Traced) -> list[Claim]:
    """The greatest step that passes. If that holds among documents alone, first the greatest among authors."""
    query = term.query
    tested = [step for step in term.measured.steps if step.evidence.verdict != "untestable"]
    if not tested:
        reason = f"no two neighbouring periods have enough usages of “{query}” for a test"
        return [claims.untestable(query, reason, "A longer --period")]
    passing = [step for step in tested if step.evidence.verdict in FOUND]
    if not passing:
        statement = (
            f"from one period to the next, the use of “{query}” shows no change beyond chance in "
            f"{plural(len(tested), 'step')}"
        )
        evidence = Evidence.best([step.evidence for step in tested])
        return [claims.not_found(query, evidence, statement, _missed(tested, 3 * len(tested)))]
    tally = (
        f"Of {plural(len(tested), 'step')} from one period to the next, {len(passing)} "
        f"{'goes' if len(passing) == 1 else 'go'} beyond chance."
    )
    surest, largest = greatest(passing), max(passing, key=_excess)
    last = _step(term, largest, "beyond chance").followed_by(tally)
    return [last] if surest is largest else [_step(term, surest, "that holds among authors"), last]


def _step(term: Traced, step: Sides, kind: str) -> Claim:
    periods = term.periods
    statement = (
        f"in the use of “{term.query}”, the greatest shift {kind} is between {periods.span(step.earlier)} and "
        f"{periods.span(step.later)}, with a PRT of {step.prt.value:.3f} where chance gives "
        f"{step.prt.columns()['prt_floor']:.3f}"
    )
    dates: Any = _dates(periods, step)
    claim = claims.found(term.query, step.evidence, statement, "step", dates)
    near = [date for date in term.breaks if dates[1] < date <= dates[2]]
    return claim.followed_by(f"Caution: the quality of the text breaks at {near[0]}.") if near else claim
