"""Claims: a verdict on one subject, and the sentence that says it. Findings are written from these alone."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from diachrony.corpus.selection.periods import Periods
from diachrony.inference.chance import LEVEL, Chance
from diachrony.inference.courses import Tested
from diachrony.inference.families import Family
from diachrony.wording import capitalised, probability

Verdict = Literal["change", "authors", "none", "untestable"]
Date = int | datetime.date | None
FOUND = ("change", "authors")
VERDICTS = (*FOUND, "none", "untestable")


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
    """The claims that are a `headline` are the findings."""

    subject: str
    verdict: Verdict
    shape: str | None = None
    date: Date = None
    date_low: Date = None
    date_high: Date = None
    q: float | None = None
    sentence: str = ""
    headline: bool = True

    def aside(self) -> Claim:
        return replace(self, headline=False)

    def followed_by(self, sentence: str) -> Claim:
        return replace(self, sentence=f"{self.sentence} {sentence}".strip())


def found(
    subject: str, evidence: Evidence, statement: str, shape: str | None = None, dates: Sequence[Date] = (None,) * 3
) -> Claim:
    """A claim that passed among documents. `statement` has no full stop, and `dates` are the date and its limits."""
    date, low, high = dates
    if evidence.verdict == "change":
        q, ending = evidence.q_authors, f" ({probability(evidence.q_authors, 'q')})."
    else:
        q = evidence.q
        ending = (
            f", but this cannot be told from a change of writer ({probability(q, 'q')} among documents, "
            f"{probability(evidence.q_authors, 'q')} among authors)."
        )
    return Claim(subject, evidence.verdict, shape, date, low, high, q, capitalised(statement) + ending)


def not_found(subject: str, evidence: Evidence, statement: str, missed: str) -> Claim:
    """`missed` is the size of change that the test could have missed."""
    sentence = (
        f"{capitalised(statement)} ({probability(evidence.q, 'q')}). {capitalised(missed)} could have been missed."
    )
    return Claim(subject, "none", q=evidence.q, sentence=sentence)


def untestable(subject: str, reason: str, remedy: str) -> Claim:
    return Claim(subject, "untestable", sentence=f"{capitalised(reason)}. {capitalised(remedy)} would help.")


@dataclass(frozen=True)
class Wording:
    """How a curve is spoken of. `amount` words a value. `levels` is false where values hold a part due to size."""

    noun: str
    amount: Callable[[float], str]
    levels: bool = True
    verbs: tuple[str, str] = ("falls", "rises")


def about_course(subject: str, tested: Tested, evidence: Evidence, periods: Periods, wording: Wording) -> Claim:
    course, noun = tested.course, wording.noun
    if evidence.verdict == "untestable" or course.change is None:
        if np.count_nonzero(course.weights) < 2:
            return untestable(
                subject, f"{noun} is known for fewer than two periods", "Another --period, or more texts,"
            )
        return untestable(subject, f"{noun} rests on too few documents for any change to pass a test", "More texts")
    if evidence.verdict == "none":
        missed = f"a step of up to about {wording.amount(course.detectable_among(1))}"
        return not_found(subject, evidence, f"{noun} shows no change beyond chance", missed)
    change, shape, frame, span = course.change, course.change.shape, periods.frame, periods.span
    verb = wording.verbs[1] if change.rises else wording.verbs[0]

    def level(chosen: np.ndarray) -> str:
        return wording.amount(float(np.average(tested.curve.values[chosen], weights=course.weights[chosen])))

    date = frame["start"][int(shape.later[0])]
    if shape.kind == "run":
        statement = f"{noun} is {'higher' if change.rises else 'lower'} in {span(shape.later)} than before and after"
        levels = f", at {level(shape.later)} against {level(shape.earlier)}"
    else:
        statement = f"{noun} {verb} {'over time' if shape.kind == 'trend' else f'around {date}'}"
        levels = (
            f", from {level(shape.earlier)} in {span(shape.earlier)} to {level(shape.later)} in {span(shape.later)}"
        )
    dates = (None,) * 3 if shape.kind == "trend" else (date, frame["start"][change.first], frame["end"][change.last])
    return found(
        subject, evidence, statement + levels if wording.levels else statement, shape.name(change.rises), dates
    )


def claims_table(claims: Sequence[Claim], dates: pl.Series) -> pl.DataFrame:
    """`dates` is a column of the result's other tables. The claims' dates get its type."""
    schema = {
        **dict.fromkeys(("subject", "verdict", "shape"), pl.String()),
        **dict.fromkeys(("date", "date_low", "date_high"), dates.dtype),
        "q": pl.Float64(),
        "sentence": pl.String(),
        "headline": pl.Boolean(),
    }
    return pl.DataFrame([asdict(claim) for claim in claims], schema)
