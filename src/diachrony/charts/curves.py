"""Curves over time, each over the band that chance alone would draw."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from diachrony.charts.style import (
    BAND,
    BLUE,
    HEIGHT,
    INK,
    MUTED,
    ORANGE,
    PERCENT,
    WHOLE_NUMBERS,
    WIDTH,
    Chart,
    colours,
    data,
    mark,
    number,
    text,
    time_axis,
    timed,
    tips,
)
from diachrony.inference.chance import LEVEL

_GAPS = {"invalid": "break-paths-filter-domains"}
_PARTS = ("", "_floor", "_low", "_high", "_p", "_q", "_q_authors", "_ci_low", "_ci_high", "_rolling")


def _measure(table: pl.DataFrame, measure: str) -> pl.DataFrame:
    """A measure's columns under the names `value`, `value_floor` and so on, without those that are empty."""
    present = [
        part for part in _PARTS if measure + part in table.columns and (not part or table[measure + part].count())
    ]
    return timed(table).with_columns(pl.col(measure + part).alias("value" + part) for part in present)


def curve(
    table: pl.DataFrame,
    measure: str,
    title: str,
    *,
    series: str | None = None,
    colour: str = BLUE,
    marks: pl.DataFrame | None = None,
    breaks: Sequence[Any] = (),
    zero: bool = False,
    percent: bool = False,
    height: int = HEIGHT,
    has_key: bool = True,
) -> Chart:
    """A measure with its floor dashed, its band, and its interval as whiskers. Filled points pass their test.

    With `series`, there is a line for each value of that column. `marks` (`date`, `value`, `label`) are written on
    the chart, and `breaks` are drawn as dotted lines.
    """
    rows = _measure(table, measure)
    q = f"{measure}_q_authors"
    rows = rows.with_columns(sure=(pl.col(q) < LEVEL).fill_null(False) if q in rows.columns else True)
    x = time_axis(rows)
    y = {"title": title, "scale": {"zero": zero}, "axis": {"format": PERCENT if percent else "~r"}}
    own = colours(series, rows[series], legend={"columns": 3}) if series else {"value": colour}
    several = series is not None and rows[series].n_unique() > 1

    def at(field: str, color: dict[str, Any] = own, **channels: Any) -> dict[str, Any]:
        return {"x": x, "y": number(field, **y), "color": color, **channels}

    layers = []
    if "value_low" in rows.columns:
        band = at("value_low", own if several else {"value": BAND}, y2={"field": "value_high"})
        layers.append(mark("area", band, opacity=0.14 if several else 0.6, **_GAPS))
    if "value_floor" in rows.columns:
        floor = at("value_floor", own if several else {"value": MUTED})
        layers.append(mark("line", floor, strokeDash=[4, 3], strokeWidth=1, **_GAPS))
    if "value_ci_low" in rows.columns:
        layers.append(mark("rule", at("value_ci_low", y2={"field": "value_ci_high"}), opacity=0.55))
    plain = {"x": x, "y": number("value", **y)}
    has_drift = f"{measure}_ratio" in rows.columns and bool(rows[f"{measure}_ratio"].count()) and not several
    if has_drift:
        layers += _drift(rows, measure, plain)
    smooth = "value_rolling" in rows.columns
    layers.append(mark("line", at("value"), strokeWidth=0.7 if smooth else 2, **_GAPS))
    if smooth:
        layers.append(mark("line", at("value_rolling"), strokeWidth=2.5, **_GAPS))
    shown = tips(
        rows, **{series or "": "Series"}, when="When", value=title, value_floor="Floor", value_p="p", value_q="q"
    )
    size = 46 if rows["time"].n_unique() <= 40 else 18
    fill = {"condition": {"test": "!datum.sure", "value": "white"}, **own}
    layers.append(mark("point", at("value", fill=fill, tooltip=shown), size=size, opacity=1, strokeWidth=1.3))
    if has_key:
        layers.append(_key(rows, q, INK if series else colour, has_drift))
    clicked = ("start", "end", "date", "query", "group", "sense")
    return {
        **data(rows, "sure", *clicked, series or "", *("value" + part for part in _PARTS)),
        "layer": [*_breaks(breaks, x), *layers, *_marks(marks, plain)],
        "width": WIDTH,
        "height": height,
    }


def _key(rows: pl.DataFrame, q: str, colour: str, has_drift: bool) -> Chart:
    """A legend of the marks that a curve has. It belongs to a layer that draws nothing."""
    is_tested = q in rows.columns
    entries = [
        (is_tested, "passes its test", "circle", colour, colour),
        (is_tested, "does not pass", "circle", "white", colour),
        ("value_floor" in rows.columns, "chance alone", "M-1.6,0H-0.4M0.4,0H1.6", "white", MUTED),
        ("value_low" in rows.columns, "band of chance", "square", BAND, BAND),
        ("value_ci_low" in rows.columns, "95% interval", "M0,-1.2V1.2", "white", colour),
        (has_drift, "ordinary drift", "M-1.6,0h0.4M-0.2,0h0.4M1.2,0h0.4", "white", INK),
    ]
    shown = [entry for is_shown, *entry in entries if is_shown]
    labels, shapes, fills, strokes = (list(each) for each in zip(*shown, strict=True)) if shown else ([], [], [], [])
    legend = {
        "symbolFillColor": {"expr": f"{fills}[datum.index]"},
        "symbolStrokeColor": {"expr": f"{strokes}[datum.index]"},
        "symbolStrokeWidth": 1.3,
        "symbolSize": 70,
        "labelFontSize": 11,
        "labelColor": MUTED,
    }
    shape = text("key", scale={"domain": labels, "range": shapes}, legend=legend if shown else None)
    # Vega-Lite heeds the legend's own fill only where the mark takes its fill from a field.
    return {"data": {"values": []}, **mark("point", {"shape": shape, "fill": text("key", scale=None, legend=None)})}


def _drift(rows: pl.DataFrame, measure: str, place: dict[str, Any]) -> list[Chart]:
    """The floor with the ordinary drift on top, and a ring around each exceptional date."""
    usual = rows.with_columns(value=pl.col("value_floor") + pl.col(f"{measure}_drift"))
    return [
        data(usual, "value") | mark("line", place, strokeDash=[1, 2], strokeWidth=1.2, color=INK, **_GAPS),
        data(rows.filter(f"{measure}_exceptional"), "value")
        | mark("point", place, size=110, strokeWidth=0.8, color=INK),
    ]


def _marks(marks: pl.DataFrame | None, place: dict[str, Any]) -> list[Chart]:
    if marks is None or marks.is_empty():
        return []
    labels = mark("text", {**place, "text": text("label")}, dy=-12, fontSize=11.5, fontWeight="bold", color=INK)
    return [data(timed(marks), "value", "label") | labels]


def _breaks(dates: Sequence[Any], x: dict[str, Any]) -> list[Chart]:
    if not len(dates):
        return []
    rows = data(timed(pl.DataFrame({"date": list(dates)})))
    words = mark("text", {"x": x, "y": {"value": 0}}, text="† quality break", dy=-24, fontSize=10.5, color=ORANGE)
    return [rows | mark("rule", {"x": x}, color=ORANGE, strokeDash=[2, 3]), rows | words]


def lines(
    table: pl.DataFrame, value: str, series: str, title: str, *, zero: bool = False, percent: bool = False
) -> Chart:
    """Several plain curves."""
    return curve(
        table.select(pl.col("^(start|end|date)$"), series, value),
        value,
        title,
        series=series,
        zero=zero,
        percent=percent,
    )


def measures(table: pl.DataFrame, titles: dict[str, str], title: str, **options: Any) -> Chart:
    """Several measures of one table on one axis, each with its floor."""
    parts = [
        table.select(
            pl.col("^(start|end|date)$"),
            *(pl.col(name + part).alias("y" + part) for part in _PARTS if name + part in table.columns),
            series=pl.lit(label),
        )
        for name, label in titles.items()
    ]
    return curve(pl.concat(parts, how="diagonal_relaxed"), "y", title, series="series", **options)


def stacked(*charts: Chart) -> Chart:
    return {
        "vconcat": list(charts),
        "spacing": 14,
        "resolve": {"scale": {"color": "independent", "shape": "independent"}},
    }


def trace(table: pl.DataFrame, x: str, y: str, titles: tuple[str, str], series: str | None = None) -> Chart:
    """A value against a count, such as the loss by epoch."""
    encoding = {
        "x": number(x, title=titles[0], scale={"zero": False}, axis=WHOLE_NUMBERS),
        "y": number(y, title=titles[1], scale={"zero": False}),
        "color": colours(series, table[series]) if series else {"value": BLUE},
        "tooltip": tips(table, **{x: titles[0], y: titles[1]}),
    }
    line = mark("line", encoding, point=table.height <= 60)
    return {**data(table, x, y, series or ""), **line, "width": WIDTH, "height": 160}
