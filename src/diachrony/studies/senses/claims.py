"""What a word's senses allow to be said: which it gains, which it loses, and which shift their shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from diachrony.inference import claims
from diachrony.inference.accounts import Account
from diachrony.inference.claims import FOUND, VERDICTS, Claim, Evidence, Wording
from diachrony.inference.courses import Tested, Timeline
from diachrony.inference.dating import Change, Span, Turn
from diachrony.inference.families import Family
from diachrony.wording import listed, percent, plural

# A sense is as good as absent below this share of the usages, and if it is so many times commoner at another time.
ABSENT, _TIMES = 0.05, 4
_HEADLINES = 3


@dataclass(frozen=True)
class Sense:
    """`called` is what a sentence says for it, after "the sense"."""

    name: str
    called: str


@dataclass(frozen=True)
class SureUses:
    """The `dates` of a sense's sure uses, those of all the senses' sure uses, and a sentence on its first."""

    dates: np.ndarray
    all_dates: np.ndarray
    first: str

    def share(self, span: Span) -> float:
        """1 where no use is sure, so that nothing follows from it."""
        n = span.holds(self.all_dates).sum()
        return float(span.holds(self.dates).sum() / n) if n else 1.0


@dataclass(frozen=True)
class Told:
    """For each sense its claim, and the `onset` of one that was not always there."""

    claims: list[Claim]
    accounts: list[Account | None]
    onsets: list[Turn | None]


def is_absent(share: float, other: float) -> bool:
    return share <= ABSENT and _TIMES * share <= other


def _is_absent_in(span: int, other: int, change: Change, sure: SureUses) -> bool:
    """`span` and `other` are places in the change's spans. A few doubtful lines may be the encoder's errors."""
    share = min(change.levels[span], sure.share(change.spans[span]))
    return is_absent(share, change.levels[other]) and _TIMES * change.levels[span] <= change.levels[other]


def _is_new(change: Change, sure: SureUses) -> bool:
    return change.size > 0 and _is_absent_in(0, 1, change, sure)


def _course(query: str, sense: Sense, sure: SureUses, change: Change) -> str:
    noun, course = "its share of the word's uses", claims.course_in_words(change, Wording("", percent))
    if _is_new(change, sure):
        onset = f" {claims.when(change.onset)}" if change.onset and not change.turns[0].is_abrupt else ""
        return f"“{query}” gains a sense {sense.called}{onset}: {noun} {course}"
    if change.size < 0 and _is_absent_in(-1, 0, change, sure):
        return f"“{query}” all but loses its sense {sense.called}: {noun} {course}"
    return f"“{query}” has a sense {sense.called}, whose share of the word's uses {course}"


def about(
    query: str, senses: Sequence[Sense], family: Family[Tested], timeline: Timeline, sure_uses: Sequence[SureUses]
) -> Told:
    """`family` has each sense's share."""
    wordings = [
        (
            each.name,
            Wording(f"the share of the sense {each.called}", percent, course=partial(_course, query, each, sure)),
        )
        for each, sure in zip(senses, sure_uses, strict=True)
    ]
    made, accounts = map(list, zip(*claims.about_courses(family, timeline, wordings), strict=True))
    onsets = [
        (account.change.onset or account.change.turns[0])
        if account and claim.verdict in FOUND and _is_new(account.change, sure)
        else None
        for claim, account, sure in zip(made, accounts, sure_uses, strict=True)
    ]
    made = [
        claim.followed_by(sure.first) if onset else claim
        for claim, sure, onset in zip(made, sure_uses, onsets, strict=True)
    ]
    return Told(made, accounts, onsets)


def ranked(query: str, senses: Sequence[Sense], told: Told, family: Family[Tested], timeline: Timeline) -> list[Claim]:
    """The changes that move most lead, and of two that move alike, the rise."""
    if len(senses) == 1 and told.claims[0].verdict in ("none", "untestable"):
        return [Claim(query, "none", sentence=f"“{query}” has one sense in these texts, {senses[0].called}.")]

    def rank(place: int) -> tuple[int, float]:
        account = told.accounts[place]
        move = account.change.extent * account.own_share if account else 0.0
        return VERDICTS.index(told.claims[place].verdict), -move * (2 if account and account.change.size > 0 else 1)

    made = [told.claims[place] for place in sorted(range(len(senses)), key=rank)]
    leading = [claim for claim in made[:_HEADLINES] if claim.verdict in (*FOUND, "mix")]
    return [*(leading or [_nothing(query, senses, family, timeline)]), *(each.aside() for each in made[len(leading) :])]


def _nothing(query: str, senses: Sequence[Sense], family: Family[Tested], timeline: Timeline) -> Claim:
    overall = Evidence.best(Evidence.each(family, timeline.chance))
    opening = f"“{query}” has {plural(len(senses), 'sense')}: {listed(f'one {each.called}' for each in senses)}."
    if overall.verdict not in ("none", *FOUND):
        reason = "the documents or periods are too few for a change in their shares to pass a test"
        claim = claims.untestable(query, reason, "Another --period, or more texts,")
    else:
        missed = np.nanmedian([each.course.detectable_among(len(senses)) for each in family.tests])
        statement = f"{claims.holding(timeline.chance)}none changes its share beyond chance"
        claim = claims.not_found(query, overall, statement, f"a step of up to about {percent(min(missed, 1))}")
    return replace(claim, sentence=f"{opening} {claim.sentence}")
