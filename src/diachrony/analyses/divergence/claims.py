"""What a divergence curve, or a comparison of two subcorpora, allows to be said."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.divergence.artefacts import Breaks, Survival
from diachrony.analyses.divergence.features import Listed, leading_features
from diachrony.analyses.divergence.sliding import Sliding
from diachrony.analyses.divergence.windows import even_split
from diachrony.analysis import Tables, generator
from diachrony.corpus.selection import periods
from diachrony.inference import claims, comparisons
from diachrony.inference.chance import Chance
from diachrony.inference.claims import FOUND, VERDICTS, Claim, Evidence
from diachrony.inference.comparisons import Comparison
from diachrony.inference.dating import Date
from diachrony.inference.families import Family
from diachrony.inference.mixes import Split
from diachrony.wording import capitalised, listed, number, plural, quoted

_SUBJECTS = {
    "word": "the use of words",
    "standard": "the use of words",
    "phrase": "the use of words and phrases",
    "lemma": "the vocabulary",
    "pos3": "grammar",
}
_HEADLINE_PEAKS, _NAMED, _NAMED_DATES = 2, 4, 8
# The halves get a fifth of the level. Dates whose windows overlap leave that much of it unused, if they are this many.
_PARTS_OF_LEVEL = _LEAST_DATES_FOR_HALVES = 5


def about_curve(
    sliding: Sliding, family: Family[Comparison], tables: Tables, leading: pl.DataFrame, ends: list[int], breaks: Breaks
) -> tuple[list[Claim], list[int]]:
    """A claim for each peak and high end that passes, and one for the curve, which leads if all is ordinary drift.

    `leading` has the leading features at the peaks, and at the points `ends`. With the claims come the points of those
    that have one.
    """
    unit, timeline = sliding.settings.unit, tables["timeline"][sliding.measurable]
    if not sliding.settings.shuffles:
        top = timeline.row(timeline["future"].arg_max() or 0, named=True)
        reason = (
            f"the curve is highest at {top['date']} ({number(top['future'] or 0)} bits), and was not set against chance"
        )
        return [claims.untestable(unit, reason, "--shuffles 199")], []
    curve = _Curve(sliding, family, tables["timeline"], leading, breaks)
    overall = Evidence.best(list(curve.evidence.values()))
    if overall.verdict not in FOUND:
        return [_slow_change(sliding, timeline.height) or _nothing_found(sliding, family, timeline, overall)], []
    if len(sliding.windows.edges) == 1:
        return [curve.at_end(0)], [0]
    tops = curve.tops(tables["peaks"].filter(direction="future"), ends)
    all_dates = curve.all_dates(list(tops))
    only_drifts = timeline["future_ratio"].count() and not timeline["future_exceptional"].any()
    made = [all_dates, *tops.values()] if only_drifts else [*tops.values(), all_dates]
    return sorted(made, key=lambda claim: claim.verdict not in FOUND), list(tops)


class _Curve:
    """A curve's dates are known by their `point`, their place in the timeline."""

    def __init__(
        self,
        sliding: Sliding,
        family: Family[Comparison],
        timeline: pl.DataFrame,
        leading: pl.DataFrame,
        breaks: Breaks,
    ) -> None:
        self._sliding, self._timeline, self._leading, self._breaks = sliding, timeline, leading, breaks
        points, chance, self._unit = sliding.measurable.tolist(), sliding.contrast.chance, sliding.settings.unit
        self.evidence = dict(zip(points, Evidence.each(family, chance), strict=True))
        self._tests = dict(zip(points, family.tests, strict=True))
        self._subject, self._split = claims.holding(chance) + _SUBJECTS[self._unit], cache(self._split_at)

    def _split_at(self, point: int) -> Split | None:
        """In bits."""
        sliding, test = self._sliding, self._tests[point]
        # Dates whose windows overlap test much the same.
        n_tests = -(-len(self._tests) // sliding.windows.dates_a_window) * sliding.contrast.chance.n_groups
        split = sliding.contrast.split(sliding.rows(point, "past"), sliding.rows(point, "future"), test, n_tests)
        return split and split.times(test.scale(self._timeline["future"][point]))

    def _rank(self, point: int) -> int:
        return VERDICTS.index(claims.verdict_of(self.evidence[point], self._split(point)))

    def _is_mix(self, point: int) -> bool:
        return VERDICTS[self._rank(point)] == "mix"

    def _artefact(self, point: int) -> Survival | None:
        survival = self._breaks.survival(point)
        return survival if survival and survival.is_artefact else None

    def _is_explained(self, point: int) -> bool:
        return self._is_mix(point) or self._artefact(point) is not None

    def _stands_alone(self, point: int) -> bool:
        """Dates that pass make it easier for others to. If those are explained away, a date must do without them."""
        split = self._split(point)
        if split is None or split.is_removed:
            return self._tests[point].passes_among(len(self._tests))
        return split.is_sure

    def _is_mostly_mix(self, point: int) -> bool:
        split = self._split(point)
        return split is not None and split.is_mostly_mix

    def _found(self, point: int, statement: str, dates: list[Date]) -> Claim:
        figures = _excess(self._timeline.row(point, named=True), "future_")
        claim = claims.found(
            self._unit, self.evidence[point], statement, None, dates, figures=figures, split=self._split(point)
        )
        return _with_break(claim, self._breaks.survival(point))

    def _features(self, point: int) -> str:
        return _commoner_and_rarer(self._leading.filter(point=point), *self._sliding.spans(point))

    def tops(self, peaks: pl.DataFrame, ends: list[int]) -> dict[int, Claim]:
        """By prominence, but first the exceptional and what holds among authors, and last what is mostly the mix.

        An end comes before the peaks that are lower than it.
        """
        timeline = self._timeline
        by_point = {timeline["date"].index_of(peak["date"]) or 0: peak for peak in peaks.rows(named=True)}
        points = [point for point in by_point if self.evidence[point].verdict in FOUND]
        for end in (end for end in ends if self.evidence[end].verdict in FOUND):
            heights = timeline["future_excess"].gather(points).to_numpy()
            higher = np.flatnonzero(heights >= timeline["future_excess"][end])
            points.insert(int(higher.max(initial=-1)) + 1, end)
        if any(map(self._is_explained, points)):
            points = [point for point in points if self._is_explained(point) or self._stands_alone(point)]
        points.sort(
            key=lambda point: (
                self._is_explained(point),
                self._is_mostly_mix(point),
                not timeline["future_exceptional"][point],
                self._rank(point),
                timeline["future_excess_low"][point] <= 0,
            )
        )
        made = [self.at_peak(point, by_point[point]) if point in by_point else self.at_end(point) for point in points]
        made[_HEADLINE_PEAKS:] = [claim.aside() for claim in made[_HEADLINE_PEAKS:]]
        return dict(zip(points, made, strict=True))

    def at_peak(self, point: int, peak: dict[str, Any]) -> Claim:
        dates = self._dates_of_peak(point)
        date, limits = periods.label(dates[0], dates[0]), periods.label(dates[1], dates[2])
        statement = f"{self._subject} changes around {date}, within {limits}"
        claim = self._found(point, statement, dates)
        if not self._is_mostly_mix(point) and claim.verdict != "artefact":
            claim = claim.followed_by(_against_drift(peak))
        return claim.followed_by(self._features(point))

    def at_end(self, point: int) -> Claim:
        """A curve cannot tell when a change came if it has no other side there."""
        sliding, (earlier, later) = self._sliding, self._sliding.spans(point)
        statement = f"{self._subject} in {later} differs from that in {earlier}"
        claim = self._found(point, statement, _limits(sliding, sliding.windows.edges[point]))
        if len(self._tests) > 1:
            claim = claim.followed_by("The curve ends there, so it cannot date this more closely.")
        return claim.followed_by(self._features(point))

    def _dates_of_peak(self, point: int) -> list[Any]:
        """The peak, and the nearest dates on either side whose excess lies under its interval, within one window."""
        timeline, windows = self._timeline, self._sliding.windows
        is_lower = (timeline["future_excess"] < timeline["future_excess_low"][point]).fill_null(False).to_numpy()
        days, (first, day, stop) = windows.edges[:, 1], windows.edges[point]
        low, high = (
            max([first, *days[is_lower & (days < day)]]),
            min([stop - periods.DAY, *days[is_lower & (days > day)]]),
        )
        return periods.shown(np.array([day, low, high]), windows.unit).to_list()

    def all_dates(self, tops: list[int]) -> Claim:
        """Its verdict is that of the date that stands best. Dates are checked against the mix until one holds."""
        timeline, verdicts = self._timeline, [each.verdict for each in self.evidence.values()]
        n_tested, n_found = len(verdicts) - verdicts.count("untestable"), sum(verdict in FOUND for verdict in verdicts)
        statement = f"{self._subject} changes beyond chance at {n_found} of {plural(n_tested, 'date')}"
        if 0 < verdicts.count("authors") < n_found:
            statement += f", and at {verdicts.count('change')} among authors too"
        passing = [point for point, each in self.evidence.items() if each.verdict in FOUND]
        passing.sort(key=lambda point: (self.evidence[point].q_authors, -timeline["future_excess"][point]))
        artefacts = [survival for survival in map(self._artefact, tops) if survival]
        for survival in artefacts:
            edges = self._sliding.windows.edges
            clear = [point for point in passing if not edges[point, 0] < survival.day < edges[point, 2]]
            if not any(map(self._stands_alone, clear)):
                return _with_break(claims.found(self._unit, self.evidence[passing[0]], statement), survival)
            passing = clear
        explained = [point for point in [*tops, passing[0]] if self._is_mix(point)]
        best = next(filter(self._stands_alone, passing), None) if explained else passing[0]
        split = self._split(explained[0]) if best is None else None
        claim = claims.found(self._unit, self.evidence[explained[0] if best is None else best], statement, split=split)
        if not timeline["future_ratio"].count() or split:
            return claim
        drift = number(timeline["future_drift"].drop_nulls()[0])
        claim = claim.followed_by(f"So it is always drifting (ordinarily by {drift} bits from one window to the next).")
        return claim.followed_by(self._exceptional())

    def _exceptional(self) -> str:
        points = self._timeline["future_exceptional"].arg_true().to_list()
        if not points:
            return "No date stands out from that."
        dates = listed([periods.label(date, date) for date in self._timeline["date"].gather(points)], _NAMED_DATES)
        sentence = f"It changes faster than that around {dates}"
        if n_broken := sum(self._artefact(point) is not None for point in points):
            where = "there" if n_broken == len(points) else f"at {n_broken} of these dates"
            return f"{sentence}, but {where} through a break in the quality of the text."
        fields = [split.field for split in map(self._split, points) if split and split.is_mostly_mix]
        if not fields:
            return f"{sentence}."
        where = "there" if len(fields) == len(points) else f"at {len(fields)} of these dates"
        return f"{sentence}, but {where} mostly through the mix of {listed(dict.fromkeys(fields), conjunction='or')}."


def _with_break(claim: Claim, survival: Survival | None) -> Claim:
    if survival is None or claim.verdict not in FOUND:
        return claim
    breaks, share = f"the quality of the text breaks at {survival.date}", f"{round(survival.share * 20) / 20:.0%}"
    if not survival.is_artefact:
        return claim.followed_by(
            f"{capitalised(breaks)}, but about {share} of this survives without the words that the break affects."
        )
    rest = f"only about {share} of this survives" if survival.is_beyond_chance else "nothing beyond chance survives"
    sentence = f"But {breaks}, and {rest} without the words that the break affects."
    return replace(claim, verdict="artefact").followed_by(sentence)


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


def _commoner_and_rarer(leading: pl.DataFrame, earlier: str, later: str) -> str:
    openings = {"future": f"Commoner in {later} than in {earlier}", "past": f"Rarer in {later} than in {earlier}"}
    sides = {opening: leading.filter(direction=side) for side, opening in openings.items()}
    return " ".join(f"{opening}: {_names(own)}." for opening, own in sides.items() if own.height)


def _names(features: pl.DataFrame) -> str:
    if "example" not in features.columns:
        return quoted(features["feature"])
    return ", and ".join(
        f"{name}, as in “{example}”" for name, example in features.head(2).select("name", "example").rows()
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
    statement = f"{claims.holding(sliding.contrast.chance)}{_SUBJECTS[unit]} shows no change beyond chance {where}"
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
    found, (earlier, later) = (
        family.tests[0],
        periods.labels(periods.Periods(edges, sliding.windows.unit, "", "").frame),
    )
    split = contrast.split(rows[0], rows[1], found, chance.n_groups)
    differs = f"{_SUBJECTS[sliding.settings.unit]} in {later} differs from that in {earlier}"
    claim = claims.found(
        sliding.settings.unit,
        evidence,
        f"{claims.holding(chance)}no single date stands out, but {differs}",
        dates=_limits(sliding, edges),
        figures=_excess(found.columns("future", divergences["future"]), "future_"),
        split=split and split.times(found.scale(divergences["future"])),
    )
    table = Listed(contrast, contrast.listed({0: features}), {0: (rows[0], rows[1])}).table()
    return claim.followed_by(_commoner_and_rarer(leading_features(table, _NAMED, "direction"), earlier, later))


def _limits(sliding: Sliding, edges: np.ndarray) -> list[Date]:
    """One comparison has no date of its own: the change came somewhere between its ends."""
    return [None, *periods.shown(np.array([edges[0], edges[2] - periods.DAY]), sliding.windows.unit)]


def about_sides(
    summary: pl.DataFrame,
    features: pl.DataFrame,
    test: Comparison,
    evidence: Evidence,
    chance: Chance,
    split: Split | None,
) -> Claim:
    first, second = summary.rows(named=True)
    subject, bits = f"{first['filter']} against {second['filter']}", f"{number(first['divergence'])} bits"
    sides = f"{claims.holding(chance)}the side {first['filter']}"
    differs, split = f"{sides} differs from {second['filter']}", split and split.times(test.scale(first["divergence"]))
    if not chance.draws:
        return claims.untestable(subject, f"{differs} ({bits}), which was not set against chance", "--shuffles 199")
    if evidence.verdict == "untestable":
        return claims.untestable(
            subject, f"{differs} ({bits}), but the documents are too few for a test", "Wider filters"
        )
    if evidence.verdict == "none":
        missed = f"a difference of up to about {test.scale(first['divergence']) * test.detectable(1):.2g} bits"
        claim = claims.not_found(
            subject, evidence, f"{sides} does not differ beyond chance from {second['filter']}", missed
        )
        return claims.with_parts(claim, split) if split else claim
    claim = claims.found(subject, evidence, differs, figures=f"by {bits}, or {_excess(first)}", split=split)
    leading = leading_features(features, 2 * _NAMED, "direction")
    for side in (first, second):
        if (own := leading.filter(direction=side["direction"])).height:
            claim = claim.followed_by(f"Typical of {side['filter']}: {_names(own)}.")
    return claim
