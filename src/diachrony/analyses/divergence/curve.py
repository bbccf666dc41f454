"""The divergence curve as tables: its timeline, features, peaks and the periods between them."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.divergence.artefacts import Breaks
from diachrony.analyses.divergence.claims import about_curve
from diachrony.analyses.divergence.contrast import Contrasting
from diachrony.analyses.divergence.eras import eras
from diachrony.analyses.divergence.features import Listed, leading_features
from diachrony.analyses.divergence.sliding import DIRECTIONS, Sliding
from diachrony.analyses.divergence.windows import Windows, lay_out
from diachrony.analysis import Analysis, Tables, by_group
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.executor import run_threads
from diachrony.corpus.selection import periods
from diachrony.corpus.selection.periods import Unit, When
from diachrony.errors import DiachronyError, TooLittleData
from diachrony.inference import comparisons
from diachrony.inference.chance import LEVEL, Chance
from diachrony.inference.claims import claims_table
from diachrony.inference.comparisons import Comparison
from diachrony.inference.dating import Date
from diachrony.inference.drift import against_drift
from diachrony.inference.families import Family
from diachrony.progress import track
from diachrony.stats.peaks import find_peaks, high_ends
from diachrony.wording import plural

_EXAMPLES_A_PEAK = 4
_AT_PEAKS = (
    *("floor", "excess", "excess_low", "excess_high", "p", "q", "q_authors"),
    *("drift", "ratio", "ratio_low", "ratio_high", "exceptional"),
)


@dataclass(frozen=True, kw_only=True)
class Settings(Contrasting):
    window: When
    step: When
    span: str | None
    features: list[str]


@dataclass(frozen=True, kw_only=True)
class DivergenceAnalysis(Analysis[Settings]):
    """`listed` has the features of every date, without their names. `at_peaks` has those of the peaks and high ends.

    `claimed` are the places in the timeline of those that have a claim, in the claims' order.
    """

    window: str
    step: str
    window_words: str
    step_words: str
    n_features: int
    breaks: list[Date]
    sliding: Sliding = field(repr=False)
    listed: pl.DataFrame = field(repr=False)
    at_peaks: pl.DataFrame = field(repr=False)
    claimed: list[int] = field(repr=False)

    def at(self, date: Any, most: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The features at the nearest date, and a passage for each of the leading ones."""
        listed = self.sliding.listed(self.listed.filter(point=self.sliding.windows.nearest(date)))
        table = listed.table()
        return self.sliding.dated(table), _examples(self.sliding, listed, leading_features(table, most, "direction"))


def _examples(sliding: Sliding, listed: Listed, leading: pl.DataFrame) -> pl.DataFrame:
    return sliding.dated(leading).select("direction", "feature", at="date").hstack(listed.passages(leading))


def divergence(corpus: Corpus, settings: Settings, breaks: np.ndarray) -> DivergenceAnalysis:
    """`breaks` are the days on which the quality of the text breaks."""
    corpus, windows, notes = lay_out(corpus, settings.window, settings.step)
    chance = Chance.of(corpus, settings)

    def analyse(members: np.ndarray) -> DivergenceAnalysis:
        return _curve(Sliding(corpus.subset(members), windows, chance[members], settings), settings, breaks)

    return by_group(corpus, settings.by, analyse).with_notes_first(notes)


def _curve(sliding: Sliding, settings: Settings, breaks: np.ndarray) -> DivergenceAnalysis:
    windows, contrast, points = sliding.windows, sliding.contrast, sliding.measurable.tolist()
    if not points:
        raise TooLittleData(
            f"No date has {settings.min_documents} documents in the {windows.window.words} on each side of it. "
            "Give a longer --window."
        )
    measured = run_threads(lambda point: (*sliding.measure(point), sliding.test(point, settings.shuffles)), points)
    divergences, lists, tests = zip(*track(measured, "Comparing past and future", len(points)), strict=True)
    family = comparisons.family(tests, lambda place, n: sliding.test(points[place], n), contrast.chance.level)
    timeline = _timeline(sliding, divergences, family)
    every = contrast.listed(dict(zip(points, lists, strict=True)))
    broken = Breaks(sliding, breaks, timeline)
    peaks = _peaks(timeline, windows, broken)
    ends = high_ends(timeline["future_excess" if settings.shuffles else "future"].to_numpy())
    tops = [*(windows.dates.index_of(date) for date in peaks["date"]), *ends]
    listed = sliding.listed(every.filter(pl.col("point").is_in(tops)))
    described = listed.table()
    leading = leading_features(described, _EXAMPLES_A_PEAK, "point", "direction")
    tables = Tables(
        timeline=timeline,
        features=lambda: sliding.dated(sliding.listed(every).table()),
        peaks=peaks,
        periods=_between_peaks(peaks, contrast.counts.corpus, windows.unit),
        passages=lambda: _examples(sliding, listed, leading),
    )
    made, claimed = about_curve(sliding, family, tables, leading, ends, broken)
    followed = leading.filter(pl.col("point").is_in([*claimed, *tops][:1]))["feature"].to_list()
    divided = cache(
        lambda: eras(contrast, has_change=any(claim.verdict not in ("none", "untestable") for claim in made))
    )
    tables.add(
        claims=claims_table(made, windows.dates.dtype),
        contributions=lambda: sliding.contributions(followed),
        eras=lambda: divided().table,
        era_features=lambda: divided().features,
        era_passages=lambda: divided().passages,
    )
    if settings.features:
        tables.add(contributions=sliding.contributions(settings.features))
    if settings.span:
        tables.add(span=sliding.span(tables["features"], *_ends(settings.span)))
    notes = []
    if n_empty := timeline.height - len(points):
        notes.append(f"No value at {plural(n_empty, 'date')}: a window holds under {settings.min_documents} documents.")
    if n_unshared := sum(np.isnan(each["future"]) for each in divergences):
        notes.append(f"{n_unshared} dates have no value: their two windows share too little of any {settings.adjust}.")
    if n_unusable := int((~contrast.usable).sum()):
        notes.append(f"Left out: {plural(n_unusable, 'document')} with none of the counted features.")
    return DivergenceAnalysis(
        settings=settings,
        tables=tables,
        notes=notes,
        window=str(windows.window),
        step=str(windows.step),
        window_words=windows.window.words,
        step_words=windows.step.words,
        n_features=len(contrast.background),
        breaks=periods.shown(breaks, windows.unit).to_list(),
        sliding=sliding,
        listed=every,
        claimed=claimed,
        at_peaks=sliding.dated(described),
    )


def _ends(span: str) -> list[str]:
    ends = span.replace("–", "..").split(".." if ".." in span or "–" in span else "-")
    if len(ends) != 2:
        raise DiachronyError(f"--span {span!r} is not a span. Write 1780..1800.")
    return ends


def _timeline(sliding: Sliding, divergences: tuple[dict[str, float], ...], family: Family[Comparison]) -> pl.DataFrame:
    """One test serves both directions, which differ in their scale alone."""
    measured = pl.DataFrame({"point": sliding.measurable})
    for name in DIRECTIONS:
        own = pl.DataFrame(
            [test.columns(name, each[name]) for test, each in zip(family.tests, divergences, strict=True)]
        )
        excess, low, high = (own[f"{name}_excess{ending}"].to_numpy() for ending in ("", "_low", "_high"))
        columns = {"q": family.q, "q_authors": family.q_authors, **against_drift(excess, low, high, family.q < LEVEL)}
        own = own.with_columns(pl.Series(f"{name}_{ending}", values) for ending, values in columns.items())
        measured = measured.hstack(own.fill_nan(None).cast({f"{name}_exceptional": pl.Boolean}))
    measured = measured.with_columns(
        n_shuffles=pl.Series([test.n_draws for test in family.tests]),
        n_distinct_shuffles=pl.Series([test.n_distinct for test in family.tests]),
    )
    timeline = pl.DataFrame(sliding.windows.dates).with_columns(point=pl.int_range(pl.len()))
    timeline = timeline.join(measured, on="point", how="left", maintain_order="left").drop("point")
    before = np.append(0, np.cumsum(sliding.contrast.counts.corpus.sizes))
    n_tokens = np.diff(before[np.searchsorted(sliding.contrast.counts.corpus.days, sliding.windows.edges)], axis=1)
    return timeline.with_columns(
        n_past_documents=sliding.n_documents[:, 0],
        n_future_documents=sliding.n_documents[:, 1],
        n_past_tokens=n_tokens[:, 0],
        n_future_tokens=n_tokens[:, 1],
    )


def _peaks(timeline: pl.DataFrame, windows: Windows, breaks: Breaks) -> pl.DataFrame:
    """A peak's `quality_break` lies within half a window. The share that `survives` does without its words."""
    tables, passes = [], (timeline["future_q"] < LEVEL).fill_null(False)
    for direction in DIRECTIONS:
        places, prominences = find_peaks(timeline[f"{direction}_excess"].to_numpy(), windows.dates_a_window)
        columns = {name: pl.col(f"{direction}_{name}") for name in _AT_PEAKS}
        table = timeline[places].select("date", direction=pl.lit(direction), value=direction, **columns)
        left = [breaks.survival(point) if passes[point] else None for point in places.tolist()]
        table = table.with_columns(
            prominence=pl.Series(prominences, dtype=pl.Float64),
            quality_break=pl.Series([breaks.date(point) for point in places.tolist()], dtype=pl.String),
            survives=pl.Series([each and each.share for each in left], dtype=pl.Float64),
        )
        tables.append(table.with_row_index("rank", 1))
    return pl.concat(tables)


def _between_peaks(peaks: pl.DataFrame, corpus: Corpus, unit: Unit) -> pl.DataFrame:
    """The periods into which the future's peaks with p under .05 cut the corpus."""
    cuts = peaks.filter(pl.col("direction") == "future", pl.col("p") < LEVEL)["date"].sort()
    first, last = periods.in_units(corpus.days[[0, -1]], unit)
    outer = periods.as_days(np.array([first, last + 1]), unit)
    edges = np.array([outer[0], *(periods.moment(cut, "A peak") for cut in cuts), outer[1]], "M8[D]")
    division = periods.Periods(edges, unit, "", "")
    period = division.of(corpus.days)
    sizes = np.bincount(period, corpus.sizes, len(division)).astype(np.int64)
    return division.frame.with_columns(n_documents=np.bincount(period, minlength=len(division)), n_tokens=sizes)
