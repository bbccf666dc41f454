"""What the topics' curves allow to be said. The headlines are picked from claims that were all corrected together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from diachrony.inference.claims import FOUND, VERDICTS, Claim, Evidence, Wording, about_course, not_found, untestable
from diachrony.inference.courses import Tested, Timeline
from diachrony.inference.families import Family
from diachrony.wording import number, plural, quoted

_HEADLINE_TOPICS = 2


def about(family: Family[Tested], timeline: Timeline, topics: pl.DataFrame, length_follows_date: bool) -> list[Claim]:
    """`family` has each topic's share, then the entropy of the period's topics, then that of a document's."""
    *evidence, of_periods, of_documents = Evidence.each(family, timeline.chance)
    *shares, period_entropy, document_entropy = family.tests
    periods = timeline.periods
    each = [
        about_course(topic["name"], share, own, periods, Wording(f"the share of {_called(topic)}", _percent))
        for topic, share, own in zip(topics.rows(named=True), shares, evidence, strict=True)
    ]
    order = sorted(range(len(each)), key=lambda place: (VERDICTS.index(each[place].verdict), -_move(shares[place])))
    ranked = [each[place] for place in order]
    leading = [claim for claim in ranked[:_HEADLINE_TOPICS] if claim.verdict in FOUND]
    wording = Wording("the variety of topics in a period", lambda bits: f"{bits:.2g} bits", levels=False)
    variety = about_course("topic_entropy", period_entropy, of_periods, periods, wording)
    wording = replace(wording, noun="for its length, the variety of topics within one document")
    within = about_course("document_entropy", document_entropy, of_documents, periods, wording)
    if within.verdict == "none" and length_follows_date:
        reason = "the variety of topics within a document cannot be told from its length, which follows the date"
        within = untestable("document_entropy", reason, "Documents of like length")
    return [
        *(leading or [_no_topic(shares, evidence)]),
        variety,
        within,
        *(claim.aside() for claim in ranked[len(leading) :]),
    ]


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 else f"{number(round(100 * share, 1))}%"


def _called(topic: dict) -> str:
    if topic["name"] == topic["label"]:
        return f"the topic of {quoted(topic['words'].split()[:4])}"
    return f"“{topic['name']}”"


def _move(share: Tested) -> float:
    """How far apart the two levels of a curve's shape lie."""
    if share.course.change is None:
        return 0.0
    shape, weights = share.course.change.shape, share.course.weights
    before, after = (
        np.average(share.curve.values[side], weights=weights[side]) for side in (shape.earlier, shape.later)
    )
    return float(abs(after - before))


def _no_topic(shares: Sequence[Tested], evidence: Sequence[Evidence]) -> Claim:
    overall = Evidence.best(evidence)
    if overall.verdict == "untestable":
        reason = "the documents or periods are too few for a change in any topic's share to pass a test"
        return untestable("topics", reason, "Another --period, or more texts,")
    missed = np.nanmedian([share.course.detectable_among(len(shares)) for share in shares])
    statement = f"none of the {plural(len(shares), 'topic')} changes its share beyond chance"
    return not_found(
        "topics", overall, statement, f"for a typical topic, a step of up to about {_percent(missed)} of the text"
    )
