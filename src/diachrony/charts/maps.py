"""Points in a plane."""

from typing import Any

import polars as pl

from diachrony.charts.style import BAND, BLUE, INK, ORANGE, WIDTH, Chart, colours, data, mark, number, text, timed, tips

_NO_AXIS = {"axis": None, "scale": {"zero": False, "nice": False, "padding": 10}}
_DATES = {"scheme": "viridis", "nice": False, "zero": False}


def usage_map(points: pl.DataFrame, by_date: bool) -> Chart:
    """Usages coloured by cluster or by date, with the sentence on hover."""
    sentence = pl.format("{} [{}] {}", "left", "match", "right")
    day = (pl.col("date") + "-01-01").str.slice(0, 10).str.to_date()
    rows = points.sort("cluster").with_columns(sentence=sentence, day=day.dt.epoch("ms"))
    n_days = rows.select((day.max() - day.min()).dt.total_days()).item()
    is_dated_finely = rows["date"].str.len_chars().max() != 4
    legend = {"format": "%-d %b %Y" if n_days < 200 else "%b %Y", "gradientLength": 300, "labelSeparation": 12}
    by_year = {"field": "day", "type": "temporal", "scale": {**_DATES, "type": "utc"}, "legend": legend}
    if n_days > 2000 or not is_dated_finely:
        rows = rows.with_columns(day=day.dt.year())
        by_year = number("day", scale=_DATES, legend={"format": "d", "gradientLength": 300, "tickMinStep": 1})
    encoding = {
        "x": number("x", **_NO_AXIS),
        "y": number("y", **_NO_AXIS),
        "color": by_year if by_date else colours("name", rows["name"]),
        "tooltip": tips(rows, date="Date", sentence="Passage", name="Cluster"),
    }
    return {
        **data(rows, "x", "y", "name", "date", "day", "sentence", "id", "offset", "match"),
        **mark("circle", encoding, size=30, opacity=0.8),
        "width": WIDTH,
        "height": 400,
    }


def vocabulary_map(points: pl.DataFrame, marked: list[str], step: int | None = None) -> Chart:
    """Words with a slider for the period: size for frequency, colour for its trend, and a ring if `marked`.

    The slider starts at the period in the place `step`, or at the last.
    """
    rows = timed(points).with_columns(step=pl.col("start").rank("dense") - 1)
    periods = rows.unique("step", maintain_order=True).select("step", "when")
    rows = pl.concat([_labelled(each, marked) for each in rows.partition_by("step")])
    # One row a word, which Vega unfolds, keeps the page small.
    lists = ["step", "x", "y", "per_million", "named"]
    words = rows.group_by("word", "trend", maintain_order=True).agg(lists)
    words = words.with_columns(marked=pl.col("word").is_in(marked))
    place: dict[str, Any] = {
        axis: number(
            axis, axis=None, scale={"domain": [rows[axis].min(), rows[axis].max()], "nice": False, "padding": 22}
        )
        for axis in "xy"
    }
    place["tooltip"] = tips(rows, word="Word", per_million="Per million", trend="Doublings")
    scale = {"domain": [-4, 0, 4], "range": [ORANGE, BAND, BLUE], "clamp": True, "interpolate": "lab"}
    legend = {
        "values": [-4, 0, 4],
        "labelExpr": "datum.value < 0 ? 'falling' : datum.value > 0 ? 'rising' : 'steady'",
        "gradientLength": 220,
    }
    sizes = {"domain": [0, rows["per_million"].quantile(0.99)], "range": [8, 500], "clamp": True}
    look = {
        "color": number("trend", scale=scale, legend=legend),
        "size": number("per_million", legend=None, scale=sizes),
    }
    named, corner = {**place, "text": text("word")}, {"x": {"value": 0}, "y": {"value": 0}, "text": text("when")}

    def shown(test: str, layer: Chart) -> Chart:
        return {"transform": [{"flatten": lists}, {"filter": f"datum.step == period && {test}"}], **layer}

    when = mark("text", corner, align="left", baseline="top", fontSize=20, fontWeight="bold", color=INK)
    last = periods.height - 1
    slider = {"input": "range", "min": 0, "max": last, "step": 1, "name": "Period"}
    return {
        **data(words, *words.columns),
        "params": [{"name": "period", "value": last if step is None else min(max(step, 0), last), "bind": slider}],
        "layer": [
            shown("true", mark("circle", place | look, opacity=0.75)),
            shown("datum.named && !datum.marked", mark("text", named, fontSize=11, color=INK, dy=-9)),
            shown("datum.marked", mark("point", place, size=700, strokeWidth=2.5, color=INK, opacity=1)),
            shown("datum.marked", mark("text", named, fontSize=14, fontWeight="bold", color=INK, dy=-24)),
            {**data(periods, "step"), "transform": [{"filter": "datum.step == period"}], **when},
        ],
        "width": WIDTH + 60,
        "height": 520,
    }


def _labelled(points: pl.DataFrame, marked: list[str]) -> pl.DataFrame:
    """`named` for the marked words, and then for the most frequent that have room."""
    points = points.sort(pl.col("word").is_in(marked), "per_million", descending=True, maintain_order=True)
    x, y = ((pl.col(axis) - pl.col(axis).min()) / (pl.col(axis).max() - pl.col(axis).min() + 1e-9) for axis in "xy")
    taken: list[tuple[float, float, float]] = []
    named = []
    for left, top, half in points.select(x * WIDTH, y * 470, pl.col("word").str.len_chars() * 3.2 + 3).rows():
        named.append(
            len(taken) < 130 and all(abs(top - y) > 14 or abs(left - x) > half + other for x, y, other in taken)
        )
        if named[-1]:
            taken.append((left, top, half))
    return points.with_columns(named=pl.Series(named))
