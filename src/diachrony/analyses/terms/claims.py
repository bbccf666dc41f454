"""What a term's measures allow to be said: of a change in its use, of its steps, and of its range."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.terms.measures import Encoded, Measured, Sides
from diachrony.corpus.selection.periods import Periods, shown
from diachrony.inference import accounts, claims
from diachrony.inference.accounts import Account
from diachrony.inference.claims import FOUND, VERDICTS, Claim, Evidence, Wording
from diachrony.inference.dating import Change, Span
from diachrony.wording import listed, percent, plural, quoted

# The halves, the steps and the range share the level.
_KINDS_OF_TEST = 3


@dataclass(frozen=True)
class Traced:
    """`clusters` has the clusters' names and words, and `breaks` the days on which the quality of the text breaks."""

    query: str
    periods: Periods
    usages: Encoded
    measured: Measured
    clusters: pl.DataFrame
    breaks: np.ndarray


@dataclass(frozen=True)
class Told:
    """`typical` has the places of some usages from each span that the leading claim sets against another."""

    claims: list[Claim]
    typical: list[tuple[Span, np.ndarray]]


def about(term: Traced, is_sample: bool) -> Told:
    """What was found comes first."""
    measured, query = term.measured, term.query
    if measured.halves is None:
        reason = f"fewer than two periods have enough usages of “{query}” to be compared"
        return Told([claims.untestable(query, reason, "A longer --period, or more texts,")], [])
    # With two neighbouring periods, the one step is the halves again.
    steps = [] if len(measured.steps) == 1 and measured.usable.sum() == 2 else _steps(term)
    told = _use(term, measured.halves)
    noun = f"the range of contexts in which “{query}” is used"
    wording = Wording(noun, lambda distance: f"{distance:.2g} in AID", levels=False, verbs=("narrows", "widens"))
    aid = claims.about_course(
        query, measured.aid, measured.aid_evidence, measured.aid_timeline, wording, _KINDS_OF_TEST
    )
    use = told.claims[0]
    if is_sample:
        use = use.followed_by(f"This rests on a sample of {len(term.usages.period):,} usages.")
    # A step between two periods is a detail of a change that has its date already.
    steps = [step.aside() if use.shape else step for step in steps]
    made = sorted([use, aid[0], *steps], key=lambda claim: (not claim.headline, claim.verdict not in FOUND))
    return replace(told, claims=made)


def _missed(sides: list[Sides], n_tests: int) -> str:
    sizes = [each.prt.test.scale(each.prt.value, 1) * each.prt.test.detectable(n_tests) for each in sides]
    return f"a shift of up to about {np.nanmedian(sizes):.2g} in PRT"


def _use(term: Traced, halves: Sides) -> Told:
    """The halves show that the use changes. All usages then say when."""
    query, evidence, usages = term.query, halves.evidence, term.usages
    if evidence.verdict == "untestable":
        return Told([claims.untestable(query, f"“{query}” occurs in too few documents for a test", "More texts")], [])
    if evidence.verdict == "none":
        earlier, later = (_span(usages, side) for side in (halves.earlier, halves.later))
        statement = claims.holding(usages.chance)
        statement += f"the use of “{query}” in {later} does not differ beyond chance from that in {earlier}"
        return Told([claims.not_found(query, evidence, statement, _missed([halves], _KINDS_OF_TEST))], [])
    account, leaning = accounts.of_usages(usages.vectors, usages.chance, _KINDS_OF_TEST)
    claim = _with_caution(claims.about_use(query, evidence, account, usages.chance), term, account)
    if account is None:
        return Told([claim], [])
    typical = accounts.typical(account.change, leaning, usages.chance, 3)
    return Told([claim.followed_by(_clusters(term, account.change))], typical)


def _span(usages: Encoded, periods: np.ndarray) -> Span:
    dates = usages.chance.dates[np.isin(usages.period, periods)]
    return Span(dates[0], dates[-1])


def _with_caution(claim: Claim, term: Traced, account: Account | None) -> Claim:
    if account is None:
        return claim
    turn = account.change.turns[0]
    near = term.breaks[turn.limits.holds(term.breaks.astype(turn.date.dtype))]
    if not len(near):
        return claim
    return claim.followed_by(f"Caution: the quality of the text breaks at {shown(near, term.periods.unit)[0]}.")


def _clusters(term: Traced, change: Change) -> str:
    """The clusters that lose and gain most from the span before a change to the span after it."""
    labels, n = term.usages.clusters[""], term.clusters.height
    sides = [labels[span.holds(term.usages.chance.dates)] for span in change.spans[:2]]
    before, after = (np.bincount(side, minlength=n) / len(side) for side in sides)
    if np.array_equal(before, after):
        return ""
    parts = []
    for place, verb in ((int((after - before).argmin()), "fall"), (int((after - before).argmax()), "rise")):
        called = _called(term.clusters.row(place, named=True))
        parts.append(f"{called} {verb} from {percent(before[place])} to {percent(after[place])}")
    return f"Between {change.spans[0]} and {change.spans[1]}, as a share of its usages, {listed(parts)}."


def _called(cluster: dict[str, Any]) -> str:
    if cluster["is_named"]:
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
            f"{claims.holding(term.usages.chance)}from one period to the next, the use of “{query}” shows no change "
            f"beyond chance in {plural(len(tested), 'step')}"
        )
        evidence = Evidence.best([step.evidence for step in tested])
        return [claims.not_found(query, evidence, statement, _missed(tested, _KINDS_OF_TEST * len(tested)))]
    tally = (
        f"Of {plural(len(tested), 'step')} from one period to the next, {len(passing)} "
        f"{'goes' if len(passing) == 1 else 'go'} beyond chance."
    )
    surest, largest = greatest(passing), max(passing, key=_excess)
    n_tests = _KINDS_OF_TEST * len(tested)
    last = _step(term, largest, "beyond chance", n_tests).followed_by(tally)
    return [last] if surest is largest else [_step(term, surest, "that holds among authors", n_tests), last]


def _step(term: Traced, step: Sides, kind: str, n_tests: int) -> Claim:
    """It is dated by the usages of its two periods."""
    both = term.usages[np.isin(term.usages.period, [*step.earlier, *step.later])]
    account = accounts.of_usages(both.vectors, both.chance, n_tests, one_step=True)[0]
    claim = claims.about_use(term.query, step.evidence, account, both.chance)
    comparison = (
        f"That is its greatest shift {kind} between neighbouring periods (from {_span(both, step.earlier)} to "
        f"{_span(both, step.later)}, a PRT of {step.prt.value:.3f} where chance gives "
        f"{step.prt.columns()['prt_floor']:.3f})."
    )
    return _with_caution(claim.followed_by(comparison), term, account)
