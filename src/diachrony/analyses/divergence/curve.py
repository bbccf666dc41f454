"""The divergence curve as tables: its timeline, features, peaks and the periods between them."""

from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.divergence.contrast import FEATURES, Settings
from diachrony.analyses.divergence.sliding import DIRECTIONS, Sliding
from diachrony.analyses.divergence.windows import Windows, lay_out
from diachrony.analysis import Analysis, Tables, by_group, few_shuffles_note
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.executor import run_threads
from diachrony.corpus.selection import periods
from diachrony.corpus.selection.periods import Unit
from diachrony.errors import DiachronyError, TooLittleData
from diachrony.progress import track
from diachrony.stats.floors import LEVEL, q_values
from diachrony.stats.peaks import find_peaks

_ENDINGS = ("", "_floor", "_low", "_high", "_excess", "_p")
_EXAMPLES_A_PEAK = 4
_LEAST_SHUFFLES, _MOST_SHUFFLES = 99, 9999


def divergence(
    corpus: Corpus, settings: Settings, *, window: Any, step: Any, span: str | None, features: list[str], by: str | None
) -> Analysis:
    corpus, windows, notes = lay_out(corpus, window, step)
    analysis = by_group(
        corpus, by, lambda members: _curve(Sliding(corpus.subset(members), windows, settings), span, features)
    )
    analysis.notes[:0] = notes
    return analysis


def _curve(sliding: Sliding, span: str | None, followed: list[str]) -> Analysis:
    settings, windows, contrast = sliding.settings, sliding.windows, sliding.contrast
    if not len(sliding.measurable):
        raise TooLittleData(
            f"No date has {settings.min_documents} documents in the {windows.window.words} on each side of it. "
            "Give a longer --window."
        )
    points = sliding.measurable.tolist()
    measured = list(track(run_threads(sliding.measure, points), "Comparing past and future", len(points)))
    timeline = _sharpened(sliding, {point: row for point, (row, _) in zip(points, measured, strict=True)})
    listed = pl.concat([pl.DataFrame(schema={**FEATURES, "point": pl.Int64}), *(table for _, table in measured)])
    if settings.unit == "pos3":
        sides = {pair: sliding.rows(*pair) for pair in listed.select("point", "direction").unique().rows()}
        listed = contrast.with_phrases(listed, [sides[pair] for pair in listed.select("point", "direction").rows()])
    features = contrast.named(listed).select(windows.dates.gather(listed["point"]), pl.exclude("point"))
    peaks = _peaks(timeline, windows)
    at_peaks = peaks.select("date", "direction").join(features, on=["date", "direction"], maintain_order="left_right")
    leading = at_peaks.filter("telling").filter(pl.int_range(pl.len()).over("date", "direction") < _EXAMPLES_A_PEAK)
    names = (
        followed
        or leading.filter(pl.col("date") == pl.col("date").first().over("direction"))["feature"]
        .unique(maintain_order=True)
        .to_list()
    )
    tables = Tables(
        timeline=timeline,
        features=features,
        peaks=peaks,
        periods=_between_peaks(peaks, contrast.counts.corpus, windows.unit),
        contributions=lambda: sliding.contributions(names),
        passages=lambda: sliding.examples(leading),
    )
    if followed:
        tables.add(contributions=sliding.contributions(names))
    if span:
        ends = span.replace("–", "..").split(".." if ".." in span or "–" in span else "-")
        if len(ends) != 2:
            raise DiachronyError(f"--span {span!r} is not a span. Write 1780..1800.")
        tables.add(span=sliding.span(features, *ends))
    notes = few_shuffles_note(timeline["n_distinct_shuffles"])
    if n_empty := timeline.height - len(points):
        notes.append(f"{n_empty} dates have no value: a window there holds under {settings.min_documents} documents.")
    if n_unusable := int((~contrast.usable).sum()):
        notes.append(f"{n_unusable:,} documents hold none of the counted features, and take no part.")
    facts = {**asdict(settings), "window": str(windows.window), "step": str(windows.step), "span": span}
    facts.update(n_features=len(contrast.background), window_words=windows.window.words, step_words=windows.step.words)
    return Analysis(tables, facts, notes, sliding)


def _sharpened(sliding: Sliding, rows: dict[int, dict[str, float]]) -> pl.DataFrame:
    """The timeline, with more shuffles at the dates that beat every one and still miss q < .05.

    With 199 shuffles p is at least .005, so a change at one date among twenty could never pass, however plain.
    """
    timeline, needed = _timeline(sliding, list(rows.values())), min(round(2 * len(rows) / LEVEL), _MOST_SHUFFLES)
    lowest = 1.5 / (sliding.settings.shuffles + 1)
    held_back = pl.any_horizontal(
        (pl.col(f"{each}_p") < lowest) & (pl.col(f"{each}_q") >= LEVEL) for each in DIRECTIONS
    )
    points = timeline.select(held_back).to_series().arg_true().to_list()
    if not points or not _LEAST_SHUFFLES <= sliding.settings.shuffles < needed:
        return timeline
    again = run_threads(lambda point: sliding.measure(point, needed)[0], points)
    rows.update(zip(points, list(track(again, "Testing the clearest dates further", len(points))), strict=True))
    return _timeline(sliding, list(rows.values()))


def _timeline(sliding: Sliding, rows: list[dict[str, float]]) -> pl.DataFrame:
    names = [
        *(direction + ending for direction in DIRECTIONS for ending in _ENDINGS),
        "n_shuffles",
        "n_distinct_shuffles",
    ]
    measured = pl.DataFrame(rows, schema={"point": pl.UInt32, **dict.fromkeys(names, pl.Float64)})
    timeline = pl.DataFrame(sliding.windows.dates).with_row_index("point")
    timeline = timeline.join(measured, on="point", how="left", maintain_order="left").drop("point")
    before = np.append(0, np.cumsum(sliding.contrast.counts.corpus.sizes))
    n_tokens = np.diff(before[np.searchsorted(sliding.contrast.counts.corpus.days, sliding.windows.edges)], axis=1)
    return timeline.with_columns(
        *(pl.Series(f"{each}_q", q_values(timeline[f"{each}_p"].to_numpy())) for each in DIRECTIONS),
        pl.col("n_shuffles", "n_distinct_shuffles").cast(pl.Int64),
        n_past_documents=sliding.n_documents[:, 0],
        n_future_documents=sliding.n_documents[:, 1],
        n_past_tokens=n_tokens[:, 0],
        n_future_tokens=n_tokens[:, 1],
    )


def _peaks(timeline: pl.DataFrame, windows: Windows) -> pl.DataFrame:
    distance = -(-windows.window.steps(windows.unit) // windows.step.steps(windows.unit))
    tables = []
    for direction in DIRECTIONS:
        places, prominences = find_peaks(timeline[f"{direction}_excess"].to_numpy(), distance)
        columns = {name: pl.col(f"{direction}_{name}") for name in ("floor", "excess", "p", "q")}
        table = timeline[places].select("date", direction=pl.lit(direction), value=direction, **columns)
        tables.append(table.with_columns(prominence=pl.Series(prominences, dtype=pl.Float64)).with_row_index("rank", 1))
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
