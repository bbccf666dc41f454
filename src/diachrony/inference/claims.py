"""Claims: a verdict on one subject, and the sentence that says it. Findings are written from these alone."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from diachrony.corpus.executor import run_threads
from diachrony.inference import accounts
from diachrony.inference.accounts import Account
from diachrony.inference.chance import LEVEL, Chance
from diachrony.inference.courses import Tested, Timeline
from diachrony.inference.dating import Change, Date, Span, Turn
from diachrony.inference.families import Family, q_values
from diachrony.inference.mixes import NOTABLE, Split
from diachrony.wording import capitalised, listed, probability

Verdict = Literal["change", "authors", "mix", "artefact", "none", "untestable"]
FOUND = ("change", "authors")
VERDICTS = (*FOUND, "mix", "artefact", "none", "untestable")


@dataclass(frozen=True)
class Evidence:
    """q among units and among authors too, corrected over all from which a claim is picked. NaN is no test."""

    q: float = np.nan
    q_authors: float = np.nan

    @classmethod
    def of(cls, q: float, q_authors: float, chance: Chance) -> Evidence:
        return cls(*np.minimum(np.array([q, q_authors]) * chance.n_groups, 1).tolist())

    @classmethod
    def each(cls, family: Family, chance: Chance) -> list[Evidence]:
        return [cls.of(q, q_authors, chance) for q, q_authors in zip(family.q, family.q_authors, strict=True)]

    @classmethod
    def best(cls, many: Sequence[Evidence]) -> Evidence:
        """That at least one of a family's tests passed."""
        return cls(*np.fmin.reduce([(np.nan, np.nan), *((each.q, each.q_authors) for each in many)]).tolist())

    @property
    def verdict(self) -> Verdict:
        if np.isnan(self.q):
            return "untestable"
        if self.q >= LEVEL:
            return "none"
        return "change" if self.q_authors < LEVEL else "authors"


@dataclass(frozen=True)
class Claim:
    """The claims that are a `headline` are the findings. `within` and `between` split a change by the `field`."""

    subject: str
    verdict: Verdict
    shape: str | None = None
    date: Date = None
    date_low: Date = None
    date_high: Date = None
    q: float | None = None
    sentence: str = ""
    headline: bool = True
    field: str | None = None
    within: float | None = None
    between: float | None = None

    def aside(self) -> Claim:
        return replace(self, headline=False)

    def followed_by(self, sentence: str) -> Claim:
        return replace(self, sentence=f"{self.sentence} {sentence}".strip())


def found(
    subject: str,
    evidence: Evidence,
    statement: str,
    shape: str | None = None,
    dates: Sequence[Date] = (None,) * 3,
    *,
    figures: str = "",
    split: Split | None = None,
) -> Claim:
    """A claim that passed among documents. `statement` has no full stop, and `dates` are the date and its limits.

    The `figures` go into brackets, with q.
    """
    verdict, figures = verdict_of(evidence, split), f"{figures}; " if figures else ""
    q = evidence.q_authors if verdict == "change" else evidence.q
    if verdict == "authors":
        among = f"{probability(q, 'q')} among documents, {probability(evidence.q_authors, 'q')} among authors"
        ending = f", but this cannot be told from a change of writer ({figures}{among})."
    else:
        ending = f" ({figures}{probability(q, 'q')})."
    if statement.endswith(")") and ending.startswith(" ("):
        statement, ending = statement[:-1], f"; {ending[2:]}"
    claim = Claim(subject, verdict, shape, dates[0], dates[1], dates[2], q, capitalised(statement) + ending)
    if split is None:
        return claim
    return with_parts(claim, split).followed_by(_about_mix(split, verdict))


def with_parts(claim: Claim, split: Split) -> Claim:
    return replace(claim, field=split.field, within=split.within, between=split.between)


def verdict_of(evidence: Evidence, split: Split | None) -> Verdict:
    """Where groups replace each other, so do their writers, and `authors` says as much as can be said."""
    if split is None or split.outcome == "holds" or (split.outcome == "unknown" and evidence.verdict == "authors"):
        return evidence.verdict
    return "mix"


def _about_mix(split: Split, verdict: Verdict) -> str:
    field, shift = split.field, f"{split.shift} of the text"
    if verdict == "mix" and split.outcome == "unknown":
        return f"But this cannot be told from a change of {field}: {shift}."
    if verdict == "mix":
        fate = "is reversed" if split.outcome == "reverses" else "goes away"
        return f"But this {fate} when the mix of {field} is held fixed: {shift}."
    if split.outcome != "holds" or split.is_removed or not split.share >= NOTABLE:
        return ""
    part = "Nearly all" if split.share >= 0.95 else f"About {round(split.share, 1):.0%}"
    return f"{part} of the change in the whole corpus comes from the mix of {field}: {shift}."


def not_found(subject: str, evidence: Evidence, statement: str, missed: str) -> Claim:
    """`missed` is the size of change that the test could have missed."""
    sentence = f"{capitalised(statement)} ({probability(evidence.q, 'q')}; {missed} could have been missed)."
    return Claim(subject, "none", q=evidence.q, sentence=sentence)


def holding(held: Chance | Account) -> str:
    """The words that open a statement if a mix is held fixed."""
    fields = [mix.field for mix in held.held] if isinstance(held, Chance) else held.held
    return f"with the mix of {listed(fields)} held fixed, " if fields else ""


def untestable(subject: str, reason: str, remedy: str) -> Claim:
    return Claim(subject, "untestable", sentence=f"{capitalised(reason)}. {capitalised(remedy)} would help.")


@dataclass(frozen=True)
class Wording:
    """How a curve is spoken of. `amount` words a value. `levels` is false where values hold a part due to size.

    `course` words a whole change, in place of the noun and its verbs.
    """

    noun: str
    amount: Callable[[float], str]
    levels: bool = True
    verbs: tuple[str, str] = ("falls", "rises")
    course: Callable[[Change], str] | None = None


def when(turn: Turn) -> str:
    if not turn.is_abrupt:
        return f"gradually over {turn.limits}"
    if turn.is_vague:
        return f"at some time within {turn.limits}"
    return f"around {Span(turn.date, turn.date)} (95% interval: {turn.limits})"


def course_in_words(change: Change, wording: Wording) -> str:
    """What follows the noun: each turn, with the levels that it leads from and to."""
    levels = [f"{wording.amount(level)} in {span}" for level, span in zip(change.levels, change.spans, strict=True)]
    rises = change.size > 0
    text = f"{wording.verbs[rises]} {when(change.turns[0])}"
    if wording.levels:
        text += f", from {levels[0]} to {levels[1]}"
    if len(change.turns) > 1:
        text += f", and {wording.verbs[not rises]} again {when(change.turns[1])}"
        text += f", to {levels[2]}" if wording.levels else ""
    return text


def about_courses(
    family: Family[Tested], timeline: Timeline, wordings: Sequence[tuple[str, Wording]]
) -> list[tuple[Claim, Account | None]]:
    """For each curve's subject and wording, its claim and account.

    Curves that pass make it easier for others to. If the mix made some pass, the others must do without them.
    """

    def tell(place: int, evidence: Evidence) -> tuple[Claim, Account | None]:
        subject, wording = wordings[place]
        return about_course(subject, family.tests[place], evidence, timeline, wording, len(wordings))

    told = list(run_threads(lambda job: tell(*job), list(enumerate(Evidence.each(family, timeline.chance)))))
    is_mix = np.array([claim.verdict == "mix" for claim, _ in told])
    if not is_mix.any():
        return told
    p = np.array([(tested.course.p, tested.course.p_authors) for tested in family.tests]).T
    q, q_authors = (q_values(np.where(is_mix, 1, each)) for each in np.maximum.accumulate(p))
    for place in np.flatnonzero(~is_mix).tolist():
        evidence = Evidence.of(q[place], q_authors[place], timeline.chance)
        if evidence.verdict != told[place][0].verdict:
            told[place] = tell(place, evidence)
    return told


def about_course(
    subject: str, tested: Tested, evidence: Evidence, timeline: Timeline, wording: Wording, n_tests: int = 1
) -> tuple[Claim, Account | None]:
    """The claim about one of `n_tests` curves, and the account of its change if it has one."""
    course, noun, chance = tested.course, wording.noun, timeline.chance
    if evidence.verdict == "untestable" or course.shape is None:
        if np.count_nonzero(course.weights) >= 2:
            return untestable(
                subject, f"{noun} rests on too few documents for any change to pass a test", "More texts"
            ), None
        where = f" within any one {chance.held[0].field}" if chance.held else ""
        return untestable(
            subject, f"{noun} is known for fewer than two periods{where}", "Another --period, or more texts,"
        ), None
    if evidence.verdict == "none":
        missed = f"a step of up to about {wording.amount(course.detectable_among(1))}"
        claim = not_found(subject, evidence, f"{holding(chance)}{noun} shows no change beyond chance", missed)
        split = accounts.removed(tested, timeline)
        return with_parts(claim, split) if split else claim, None
    account = accounts.of_curve(tested, timeline, n_tests * chance.n_groups)
    if account is None:
        return found(subject, evidence, f"{holding(chance)}{noun} changes"), None
    change = account.change
    told = wording.course(change) if wording.course else f"{noun} {course_in_words(change, wording)}"
    statement = holding(account) + told
    claim = found(subject, evidence, statement, change.shape, change.turns[0].cells, split=account.split)
    return claim.followed_by(_doubt(account)), account


def _doubt(account: Account) -> str:
    if account.change.single:
        return f"But most of this comes from what one writer wrote in {account.change.single}."
    if account.false_turn is None:
        return ""
    number, split = account.false_turn
    date = account.change.turns[number].date
    return (
        f"But the turn of {Span(date, date)} goes away when the mix of {split.field} is held fixed: {split.shift} of "
        "the text."
    )


def about_use(subject: str, evidence: Evidence, account: Account | None, chance: Chance) -> Claim:
    """That a word is used differently, as a comparison of two sides has shown. Its account says when and how."""
    opening = f"{holding(account or chance)}the use of “{subject}”"
    if account is None:
        return found(subject, evidence, f"{opening} changes")
    change, split = account.change, account.split
    # The direction of a shift has no sign, so every one is a rise of the new use.
    shape = {"fall": "rise", "fall and rise": "rise and fall"}.get(change.shape, change.shape)
    statement = f"{opening} changes {when(change.turns[0])}"
    if len(change.turns) > 1:
        is_partly = abs(change.levels[2] - change.levels[1]) < 0.75 * abs(change.size)
        statement += f", and turns {'partly ' if is_partly else ''}back {when(change.turns[1])}"
    if split:
        split = replace(split, within=1 - split.share, between=split.share)
    claim = found(subject, evidence, statement, shape, change.turns[0].cells, split=split)
    return claim.followed_by(_doubt(account))


def claims_table(claims: Sequence[Claim], dates: pl.DataType | type[pl.DataType]) -> pl.DataFrame:
    """`dates` is the type of the claims' dates."""
    schema = {
        **dict.fromkeys(("subject", "verdict", "shape"), pl.String()),
        **dict.fromkeys(("date", "date_low", "date_high"), dates),
        "q": pl.Float64(),
        "sentence": pl.String(),
        "headline": pl.Boolean(),
        "field": pl.String(),
        **dict.fromkeys(("within", "between"), pl.Float64()),
    }
    return pl.DataFrame([asdict(claim) for claim in claims], schema)
