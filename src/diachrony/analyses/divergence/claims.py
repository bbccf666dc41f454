"""What a divergence curve, or a comparison of two subcorpora, allows to be said."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.divergence.sliding import Sliding
from diachrony.analyses.divergence.windows import even_split
from diachrony.analysis import Tables, generator
from diachrony.corpus.selection import periods
from diachrony.inference import claims, comparisons
from diachrony.inference.claims import FOUND, VERDICTS, Claim, Date, Evidence
from diachrony.inference.comparisons import Comparison
from diachrony.inference.families import Family
from diachrony.wording import listed, number, plural, quoted

_SUBJECTS = {"word": "the use of words", "lemma": "the vocabulary", "pos3": "grammar"}
_HEADLINE_PEAKS = 2
# The halves get a fifth of the level. Dates whose windows overlap leave that much of it unused, if they are this many.
_PARTS_OF_LEVEL = _LEAST_DATES_FOR_HALVES = 5


def about_curve(sliding: Sliding, family: Family[Comparison], tables: Tables) -> list[Claim]:
    """A claim for each peak that passes, and one for the whole curve, which leads if all is ordinary drift."""
    unit, timeline = sliding.settings.unit, tables["timeline"][sliding.measurable]
    if not sliding.settings.shuffles:
        top = timeline.row(timeline["future"].arg_max() or 0, named=True)
        reason = f"the curve is highest at {top['date']} ({number(top['future'])} bits), and was not set against chance"
        return [claims.untestable(unit, reason, "--shuffles 199")]
    evidence = Evidence.each(family, sliding.contrast.chance)
    overall = Evidence.best(evidence)
    if overall.verdict not in FOUND:
        return [_slow_change(sliding, len(evidence)) or _nothing_found(sliding, family, timeline, overall)]
    if len(sliding.windows.edges) == 1:
        edges = sliding.windows.edges[0]
        sentence = _either_side(sliding, edges, _excess(timeline.row(0, named=True), "future_"))
        claim = claims.found(unit, overall, sentence, dates=_dates_of_split(sliding, edges))
        return [claim.followed_by(_arriving_and_leaving(tables["features"]))]
    by_date = dict(zip(timeline["date"], evidence, strict=True))
    peaks = _peaks(sliding, timeline, by_date, tables)
    all_dates = _all_dates(sliding, timeline, evidence, bool(peaks))
    only_drifts = timeline["future_ratio"].count() and not timeline["future_exceptional"].any()
    return [all_dates, *peaks] if only_drifts else [*peaks, all_dates]


def _peaks(sliding: Sliding, timeline: pl.DataFrame, evidence: dict[Date, Evidence], tables: Tables) -> list[Claim]:
    """In order of prominence, but first the exceptional, those that hold among authors, and those of a sure size."""
    unit, peaks = sliding.settings.unit, tables["peaks"].filter(direction="future").rows(named=True)
    peaks = [peak for peak in peaks if evidence[peak["date"]].verdict in FOUND]
    peaks.sort(
        key=lambda peak: (
            not peak["exceptional"],
            VERDICTS.index(evidence[peak["date"]].verdict),
            peak["excess_low"] <= 0,
        )
    )
    made = []
    for place, peak in enumerate(peaks):
        date = peak["date"]
        statement = f"{_SUBJECTS[unit]} {'also ' if place else ''}changes around {date}, by {_excess(peak)}"
        claim = claims.found(unit, evidence[date], statement, dates=_dates_of_peak(sliding, timeline, date))
        claim = claim.followed_by(_against_drift(peak))
        claim = claim.followed_by(_arriving_and_leaving(tables["features"].filter(date=date)))
        if broken := peak["quality_break"]:
            claim = claim.followed_by(
                f"Caution: the quality of the text breaks at {broken}, which may explain part of this peak."
            )
        made.append(claim if place < _HEADLINE_PEAKS else claim.aside())
    return made


def _excess(row: dict[str, Any], prefix: str = "") -> str:
    excess, low, high = (number(max(row[f"{prefix}excess{ending}"], 0)) for ending in ("", "_low", "_high"))
    return f"{excess} bits beyond chance, with a 95% interval of {low} to {high}"


def _against_drift(peak: dict[str, Any]) -> str:
    if peak["ratio"] is None:
        return ""
    ratio = (
        f"{peak['ratio']:.1f} times the corpus's ordinary drift ({peak['ratio_low']:.1f} to {peak['ratio_high']:.1f})"
    )
    return f"That is {ratio}, {'and exceptional' if peak['exceptional'] else 'which is not exceptional'}."


def _arriving_and_leaving(features: pl.DataFrame) -> str:
    sides = {"Arriving": features.filter(direction="future"), "Leaving": features.filter(direction="past")}
    return " ".join(f"{verb}: {_names(own, 4)}." for verb, own in sides.items() if own.height)


def _names(features: pl.DataFrame, most: int) -> str:
    rows = features.sort("is_content", descending=True, maintain_order=True).head(most)
    if "example" not in rows.columns:
        return quoted(rows["feature"])
    patterns = rows.head(2).select("feature", "example").rows()
    return "patterns like " + listed(f"“{example}” ({name})" for name, example in patterns)


def _dates_of_peak(sliding: Sliding, timeline: pl.DataFrame, date: Date) -> tuple[Date, Date, Date]:
    """The peak, and the nearest dates on either side whose excess lies under its interval, within one window."""
    place = timeline["date"].index_of(date) or 0
    is_lower = (timeline["future_excess"] < timeline["future_excess_low"][place]).fill_null(False).to_numpy()
    days, (first, day, stop) = (
        sliding.windows.edges[sliding.measurable, 1],
        sliding.windows.edges[sliding.measurable[place]],
    )
    low, high = max([first, *days[is_lower & (days < day)]]), min([stop - periods.DAY, *days[is_lower & (days > day)]])
    limits = periods.shown(np.array([low, high]), sliding.windows.unit)
    return date, limits[0], limits[1]


def _all_dates(sliding: Sliding, timeline: pl.DataFrame, evidence: list[Evidence], has_peak: bool) -> Claim:
    unit, verdicts = sliding.settings.unit, [each.verdict for each in evidence]
    n_tested, n_found = len(verdicts) - verdicts.count("untestable"), sum(verdict in FOUND for verdict in verdicts)
    statement = f"the future differs from the past beyond chance at {n_found} of {plural(n_tested, 'date')}"
    if 0 < verdicts.count("authors") < n_found:
        statement += f", and at {verdicts.count('change')} among authors too"
    if not has_peak:
        passing = timeline.filter(pl.Series([verdict in FOUND for verdict in verdicts]))
        statement += f", most of all at {passing.sort('future_excess')['date'][-1]}"
    claim = claims.found(unit, Evidence.best(evidence), statement)
    if not timeline["future_ratio"].count():
        return claim
    n_exceptional = int(timeline["future_exceptional"].sum())
    standing_out = (
        f"Dates that stand out from that: {n_exceptional}." if n_exceptional else "No date stands out from that."
    )
    return claim.followed_by(
        f"So {_SUBJECTS[unit]} is always drifting, ordinarily by {number(timeline['future_drift'].drop_nulls()[0])} "
        f"bits from one window to the next. {standing_out}"
    )


def _nothing_found(sliding: Sliding, family: Family[Comparison], timeline: pl.DataFrame, evidence: Evidence) -> Claim:
    unit, level = sliding.settings.unit, sliding.contrast.chance.level
    tested = [(test, bits) for test, bits in zip(family.tests, timeline["future"], strict=True) if not np.isnan(test.p)]
    able = [(test, bits) for test, bits in tested if comparisons.can_pass(test.n_units, len(tested), level)]
    if not able:
        reason = f"the windows hold too few documents for any change in {_SUBJECTS[unit]} to pass a test"
        return claims.untestable(unit, reason, "A longer --window, or more texts,")
    missed = np.median([test.scale(bits) * test.detectable(len(tested)) for test, bits in able])
    n_dates = sliding.windows.dates.len()
    where = f"at the {plural(len(able), 'date')}" + (
        f" of {n_dates} that could be tested" if len(able) < n_dates else ""
    )
    statement = f"{_SUBJECTS[unit]} shows no change beyond chance {where}"
    return claims.not_found(unit, evidence, statement, f"a change of up to about {missed:.2g} bits")


def _slow_change(sliding: Sliding, n_dates: int) -> Claim | None:
    """The earlier half of the documents against the later, which shows a drift too slow for any window."""
    contrast, corpus = sliding.contrast, sliding.contrast.counts.corpus
    if n_dates < _LEAST_DATES_FOR_HALVES:
        return None
    edges = even_split(corpus, sliding.windows.unit)
    rows = [np.flatnonzero(contrast.usable & side) for side in (corpus.days < edges[1], corpus.days >= edges[1])]
    if min(map(len, rows)) < sliding.settings.min_documents:
        return None

    def test(_: int, n_draws: int) -> Comparison:
        return contrast.test(rows[0], rows[1], generator(sliding.settings.seed, 8), n_draws)

    chance = replace(contrast.chance, n_groups=contrast.chance.n_groups * _PARTS_OF_LEVEL)
    family = comparisons.family([test(0, sliding.settings.shuffles)], test, chance.level)
    evidence = Evidence.each(family, chance)[0]
    if evidence.verdict not in FOUND:
        return None
    divergences, features = contrast.measure(*map(contrast.side, rows))
    excess = _excess(family.tests[0].columns("future", divergences["future"]), "future_")
    statement = f"no single date stands out, but {_either_side(sliding, edges, excess)}"
    features = contrast.with_phrases(
        features, [rows[1] if side == "future" else rows[0] for side in features["direction"]]
    )
    claim = claims.found(sliding.settings.unit, evidence, statement)
    return claim.followed_by(_arriving_and_leaving(contrast.named(features)))


def _either_side(sliding: Sliding, edges: np.ndarray, excess: str) -> str:
    earlier, later = periods.labels(periods.Periods(edges, sliding.windows.unit, "", "").frame)
    return f"{_SUBJECTS[sliding.settings.unit]} in {later} differs from that in {earlier}, by {excess}"


def _dates_of_split(sliding: Sliding, edges: np.ndarray) -> list[Date]:
    """One comparison cannot tell when, between its ends, the change came."""
    return periods.shown(np.array([edges[1], edges[0], edges[2] - periods.DAY]), sliding.windows.unit).to_list()


def about_sides(
    summary: pl.DataFrame, features: pl.DataFrame, test: Comparison, evidence: Evidence, shuffles: int
) -> Claim:
    first, second = summary.rows(named=True)
    subject = f"{first['filter']} against {second['filter']}"
    opening = f"the side {first['filter']} diverges from {second['filter']} by {number(first['divergence'])} bits"
    if not shuffles:
        return claims.untestable(subject, f"{opening}, which was not set against chance", "--shuffles 199")
    if evidence.verdict == "untestable":
        return claims.untestable(subject, f"{opening}, but the documents are too few for a test", "Wider filters")
    if evidence.verdict == "none":
        missed = f"a difference of up to about {test.scale(first['divergence']) * test.detectable(1):.2g} bits"
        statement = f"{opening}, which is not beyond the {number(first['floor'])} of chance"
        return claims.not_found(subject, evidence, statement, missed)
    claim = claims.found(subject, evidence, f"{opening}. That is {_excess(first)}")
    for side in (first, second):
        if (own := features.filter(direction=side["direction"])).height:
            claim = claim.followed_by(f"Typical of {side['filter']}: {_names(own, 8)}.")
    return claim
