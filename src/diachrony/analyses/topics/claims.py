"""What the topics' curves allow to be said. The headlines are picked from claims that were all corrected together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from diachrony.inference import claims
from diachrony.inference.accounts import Account
from diachrony.inference.claims import FOUND, VERDICTS, Claim, Evidence, Wording, about_courses, not_found, untestable
from diachrony.inference.courses import Tested, Timeline
from diachrony.inference.dating import Span
from diachrony.inference.families import Family
from diachrony.wording import percent, plural, quoted

_HEADLINE_TOPICS = 2


def about(
    family: Family[Tested], timeline: Timeline, topics: pl.DataFrame, length_follows_date: bool
) -> tuple[list[Claim], dict[int, Span]]:
    """`family` has each topic's share, then the entropy of the period's topics, then that of a document's.

    With the claims comes, for each topic that changes, the span in which its claim says that it is commonest.
    """
    variety_of = Wording("the variety of topics in a period", lambda bits: f"{bits:.2g} bits", levels=False)
    wordings = [
        *((topic["name"], Wording(f"the share of {_called(topic)}", percent)) for topic in topics.rows(named=True)),
        ("topic_entropy", variety_of),
        ("document_entropy", replace(variety_of, noun="for its length, the variety of topics within one document")),
    ]
    *each, (variety, _), (within, _) = about_courses(family, timeline, wordings)
    shares, evidence = family.tests[:-2], Evidence.each(family, timeline.chance)[:-2]
    changes = {number: account.change for number, (_, account) in enumerate(each, 1) if account}
    each.sort(key=lambda pair: (VERDICTS.index(pair[0].verdict), -_move(pair[1])))
    ranked = [own for own, _ in each]
    leading = [own for own in ranked[:_HEADLINE_TOPICS] if own.verdict in (*FOUND, "mix")]
    if within.verdict == "none" and length_follows_date:
        reason = "the variety of topics within a document cannot be told from its length, which follows the date"
        within = untestable("document_entropy", reason, "Documents of like length")
    headlines = [*(leading or [_no_topic(shares, evidence, timeline)]), variety, within]
    headlines.sort(key=lambda own: own.verdict not in FOUND)
    highest = {number: change.highest for number, change in changes.items()}
    return [*headlines, *(own.aside() for own in ranked[len(leading) :])], highest


def _called(topic: dict) -> str:
    if topic["name"] == topic["label"]:
        return f"the topic of {quoted(word.replace('_', ' ') for word in topic['words'].split()[:4])}"
    return f"“{topic['name']}”"


def _move(account: Account | None) -> float:
    """How far a share moves and for how long, without what a mix accounts for."""
    return account.change.extent * account.own_share if account else 0.0


def _no_topic(shares: Sequence[Tested], evidence: Sequence[Evidence], timeline: Timeline) -> Claim:
    overall = Evidence.best(evidence)
    if overall.verdict == "untestable":
        reason = "the documents or periods are too few for a change in any topic's share to pass a test"
        return untestable("topics", reason, "Another --period, or more texts,")
    missed = np.nanmedian([share.course.detectable_among(len(shares)) for share in shares])
    statement = (
        f"{claims.holding(timeline.chance)}none of the {plural(len(shares), 'topic')} changes its share beyond chance"
    )
    return not_found(
        "topics", overall, statement, f"for a typical topic, a step of up to about {percent(missed)} of the text"
    )
