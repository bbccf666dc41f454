"""What all charts share: colours that colour-blind readers can tell apart, type, and the time axis."""

import json
import re
import textwrap
from collections.abc import Iterable
from typing import Any

import polars as pl
lazy import altair as alt

from diachrony.corpus.selection.periods import labels

Chart = dict[str, Any]
WIDTH, HEIGHT = 680, 220
INK, MUTED, BAND, RULE = "#1f2933", "#66717e", "#c9ced6", "#e8eaed"
BLUE, ORANGE = "#0b62a4", "#c8551b"
# Paul Tol's muted scheme and Okabe and Ito's, interleaved so that neighbours differ in lightness too.
PALETTE = [
    BLUE,
    "#e69f00",
    "#117733",
    "#cc6677",
    "#88ccee",
    "#882255",
    "#999933",
    "#332288",
    "#44aa99",
    "#d55e00",
    "#aa4499",
    "#ddcc77",
]
OTHERS = "all others"
WHOLE_NUMBERS = {"labelExpr": "datum.value % 1 ? '' : datum.value", "tickMinStep": 1, "grid": False}
# As many decimals as the ticks need, so that no two read alike.
PERCENT = ".3~%"
FONT = "Helvetica Neue, Helvetica, Arial, Liberation Sans, sans-serif"
_SCHEMA = "https://vega.github.io/schema/vega-lite/v6.json"
_DAY = 86_400_000
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONFIG = {
    "font": FONT,
    "background": "white",
    "view": {"stroke": None},
    "axis": {
        "labelColor": MUTED,
        "titleColor": MUTED,
        "titleFontWeight": "normal",
        "labelFontSize": 11.5,
        "titleFontSize": 12,
        "gridColor": RULE,
        "domainColor": BAND,
        "tickColor": BAND,
    },
    "axisY": {"domain": False, "ticks": False, "labelPadding": 6, "tickCount": 5},
    "legend": {
        "orient": "bottom",
        "title": None,
        "labelFontSize": 12,
        "labelColor": INK,
        "labelLimit": 215,
        "symbolOpacity": 1,
    },
    "header": {"title": None, "labelFontSize": 12, "labelColor": INK, "labelAnchor": "start", "labelLimit": 215},
    "title": {"anchor": "start", "fontSize": 12.5, "color": INK},
}


def finished(chart: Chart) -> Chart:
    return {"$schema": _SCHEMA, "config": _CONFIG, **drawable(chart)}


def heading(subject: str, caption: str) -> dict[str, Any]:
    """The title of a figure that stands alone."""
    lines = {"text": textwrap.wrap(subject, 85), "subtitle": textwrap.wrap(caption, 125)}
    return dict(drawable({**lines, "fontSize": 15, "subtitleFontSize": 11.5, "subtitleColor": MUTED, "offset": 14}))


def as_altair(chart: Chart) -> Any:
    kinds = {"layer": alt.LayerChart, "vconcat": alt.VConcatChart, "hconcat": alt.HConcatChart}
    return next((kind for name, kind in kinds.items() if name in chart), alt.Chart).from_dict(chart, validate=False)


def drawable(value: Any) -> Any:
    """Without the characters that XML forbids. One of them in a label would abort the process that draws it."""
    if isinstance(value, dict):
        return {drawable(name): drawable(each) for name, each in value.items()}
    if isinstance(value, list):
        return [drawable(each) for each in value]
    return _NOT_IN_XML.sub(_pictured, value) if isinstance(value, str) else value


def _pictured(match: re.Match[str]) -> str:
    """Each control character has its own picture, so labels that differ stay apart."""
    return chr(0x2400 + ord(match[0])) if match[0] < " " else "\ufffd"


def timed(table: pl.DataFrame) -> pl.DataFrame:
    """`table` with `time` to plot at (a period's middle), its edges `time_from` and `time_to`, and `when` to show."""
    start, end = ("start", "end") if "start" in table.columns else ("date", "date")
    first, last, table = pl.col(start), pl.col(end), table.with_columns(when=labels(table, start, end))
    if table.schema[start] == pl.Date:
        first, last = first.dt.epoch("ms"), last.dt.epoch("ms")
        return table.with_columns(time=(first + last) // 2, time_from=first, time_to=last + _DAY, dated=True)
    return table.with_columns(time=(first + last) / 2, time_from=first, time_to=last + 1)


def number(field: str, **options: Any) -> dict[str, Any]:
    """A channel that shows a column of numbers."""
    return {"field": field, "type": "quantitative", **options}


def text(field: str, **options: Any) -> dict[str, Any]:
    return {"field": field, "type": "nominal", **options}


def mark(kind: str, encoding: dict[str, Any], **options: Any) -> Chart:
    """A layer that draws the data of the chart around it."""
    return {"mark": {"type": kind, **options}, "encoding": encoding}


def time_axis(table: pl.DataFrame, field: str = "time", ticks: int = 10) -> dict[str, Any]:
    """The x axis for a `timed` table."""
    scale: dict[str, Any] = {"domain": [table["time_from"].min(), table["time_to"].max()]} if table.height else {}
    if "dated" in table.columns:
        formats = {
            "year": "%Y",
            **dict.fromkeys(["quarter", "month"], "%b %Y"),
            **dict.fromkeys(["week", "date"], "%-d %b %Y"),
        }
        axis: dict[str, Any] = {"format": formats, "grid": False, "tickCount": min(ticks, 8), "labelSeparation": 10}
        if table.height and scale["domain"][1] - scale["domain"][0] < _DAY * ticks:
            axis["tickCount"] = "day"
        return {"field": field, "type": "temporal", "title": None, "scale": {"type": "utc", **scale}, "axis": axis}
    axis = {**WHOLE_NUMBERS, "tickCount": ticks}
    return number(field, title=None, scale={"zero": False, "nice": False, **scale}, axis=axis)


def colours(field: str, names: Iterable[str], **options: Any) -> dict[str, Any]:
    domain = list(dict.fromkeys(names))
    palette = [BAND if name == OTHERS else PALETTE[place % len(PALETTE)] for place, name in enumerate(domain)]
    options.setdefault("legend", {"columns": 3} if len(domain) > 1 else None)
    return text(field, scale={"domain": domain, "range": palette}, **options)


def tips(table: pl.DataFrame, **titles: str) -> list[dict[str, Any]]:
    """Tooltips for those of the named columns that the table has."""
    return [
        number(name, title=title, format=",.4~r") if table.schema[name].is_float() else text(name, title=title)
        for name, title in titles.items()
        if name in table.columns
    ]


def data(table: pl.DataFrame, *columns: str) -> Chart:
    """The part of a chart that holds its rows, with just the columns that it shows."""
    names = [name for name in dict.fromkeys(["time", "when", *columns]) if name in table.columns]
    return {"data": {"values": json.loads(table.select(names).write_json())}}
