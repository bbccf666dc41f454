"""Curves over time, each over the band that chance alone would draw."""

from collections.abc import Sequence
from typing import Any

import altair as alt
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
    drawn,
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
    data = _measure(table, measure)
    q = f"{measure}_q_authors"
    data = data.with_columns(sure=(pl.col(q) < LEVEL).fill_null(False) if q in data.columns else True)
    x = time_axis(data)
    y = {"title": title, "scale": {"zero": zero}, "axis": {"format": PERCENT if percent else "~r"}}
    base = drawn(
        data,
        "sure",
        "start",
        "end",
        "date",
        "query",
        "group",
        "sense",
        series or "",
        *("value" + part for part in _PARTS),
    ).encode(x=x)
    own = colours(series, data[series], legend={"columns": 3}) if series else alt.value(colour)
    several = series is not None and data[series].n_unique() > 1
    layers = []
    if "value_low" in data.columns:
        band = base.mark_area(opacity=0.14 if several else 0.6, **_GAPS)
        layers.append(
            band.encode(alt.Y("value_low:Q", **y), y2="value_high:Q", color=own if several else alt.value(BAND))
        )
    if "value_floor" in data.columns:
        floor = base.mark_line(strokeDash=[4, 3], strokeWidth=1, **_GAPS)
        layers.append(floor.encode(alt.Y("value_floor:Q", **y), color=own if several else alt.value(MUTED)))
    if "value_ci_low" in data.columns:
        layers.append(
            base.mark_rule(opacity=0.55).encode(alt.Y("value_ci_low:Q", **y), y2="value_ci_high:Q", color=own)
        )
    has_drift = f"{measure}_ratio" in data.columns and bool(data[f"{measure}_ratio"].count()) and not several
    if has_drift:
        layers += _drift(data, measure, x, y)
    smooth = "value_rolling" in data.columns
    layers.append(base.mark_line(strokeWidth=0.7 if smooth else 2, **_GAPS).encode(alt.Y("value:Q", **y), color=own))
    if smooth:
        layers.append(base.mark_line(strokeWidth=2.5, **_GAPS).encode(alt.Y("value_rolling:Q", **y), color=own))
    shown = tips(
        data, **{series or "": "Series"}, when="When", value=title, value_floor="Floor", value_p="p", value_q="q"
    )
    size = 46 if data["time"].n_unique() <= 40 else 18
    dots = {"size": size, "opacity": 1, "strokeWidth": 1.3, "cursor": "pointer"}
    solid = own.to_dict(validate=False) if series else own
    fill = {"condition": {"test": "!datum.sure", "value": "white"}, **solid}
    layers.append(base.mark_point(**dots).encode(alt.Y("value:Q", **y), color=own, fill=fill, tooltip=shown))
    if has_key:
        layers.append(_key(data, q, INK if series else colour, has_drift))
    return alt.layer(*_breaks(breaks, x), *layers, *_marks(marks, x, y)).properties(width=WIDTH, height=height)


def _key(data: pl.DataFrame, q: str, colour: str, has_drift: bool) -> Chart:
    """A legend of the marks that a curve has. It belongs to a layer that draws nothing."""
    is_tested = q in data.columns
    entries = [
        (is_tested, "passes its test", "circle", colour, colour),
        (is_tested, "does not pass", "circle", "white", colour),
        ("value_floor" in data.columns, "chance alone", "M-1.6,0H-0.4M0.4,0H1.6", "white", MUTED),
        ("value_low" in data.columns, "band of chance", "square", BAND, BAND),
        ("value_ci_low" in data.columns, "95% interval", "M0,-1.2V1.2", "white", colour),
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
    shape = alt.Shape("key:N", scale={"domain": labels, "range": shapes}, legend=legend if shown else None)
    # Vega-Lite heeds the legend's own fill only where the mark takes its fill from a field.
    nothing = alt.Chart(pl.DataFrame({"key": [""]})).transform_filter("false").mark_point()
    return nothing.encode(shape, fill=alt.Fill("key:N", scale=None, legend=None))


def _drift(data: pl.DataFrame, measure: str, x: alt.X, y: dict[str, Any]) -> list[Chart]:
    """The floor with the ordinary drift on top, and a ring around each exceptional date."""
    usual = drawn(data.with_columns(value=pl.col("value_floor") + pl.col(f"{measure}_drift")), "value")
    rings = drawn(data.filter(f"{measure}_exceptional"), "value").mark_point(size=110, strokeWidth=0.8, color=INK)
    line = usual.mark_line(strokeDash=[1, 2], strokeWidth=1.2, color=INK, **_GAPS)
    return [each.encode(x, alt.Y("value:Q", **y)) for each in (line, rings)]


def _marks(marks: pl.DataFrame | None, x: alt.X, y: dict[str, Any]) -> list[Chart]:
    if marks is None or marks.is_empty():
        return []
    text = drawn(timed(marks), "value", "label").mark_text(dy=-12, fontSize=11.5, fontWeight="bold", color=INK)
    return [text.encode(x, alt.Y("value:Q", **y), text="label:N")]


def _breaks(dates: Sequence[Any], x: alt.X) -> list[Chart]:
    if not len(dates):
        return []
    base = drawn(timed(pl.DataFrame({"date": list(dates)}))).encode(x)
    words = base.mark_text(text="† quality break", dy=-24, fontSize=10.5, color=ORANGE).encode(y=alt.value(0))
    return [base.mark_rule(color=ORANGE, strokeDash=[2, 3]), words]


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
    return alt.vconcat(*charts, spacing=14).resolve_scale(color="independent", shape="independent")


def trace(table: pl.DataFrame, x: str, y: str, titles: tuple[str, str], series: str | None = None) -> Chart:
    """A value against a count, such as the loss by epoch."""
    colour = colours(series, table[series]) if series else alt.value(BLUE)
    chart = drawn(table, x, y, series or "").mark_line(point=table.height <= 60)
    horizontal = alt.X(f"{x}:Q", title=titles[0], scale={"zero": False}, axis=WHOLE_NUMBERS)
    chart = chart.encode(horizontal, alt.Y(f"{y}:Q", title=titles[1], scale={"zero": False}), color=colour)
    return chart.encode(tooltip=tips(table, **{x: titles[0], y: titles[1]})).properties(width=WIDTH, height=160)
