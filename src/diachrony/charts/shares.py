"""Sizes and shares: bars over time, and ranked bars."""

import polars as pl

from diachrony.charts.style import (
    BLUE,
    HEIGHT,
    INK,
    ORANGE,
    OTHERS,
    PALETTE,
    PERCENT,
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


def largest(table: pl.DataFrame, kind: str, value: str, most: int = len(PALETTE)) -> tuple[pl.DataFrame, list[str]]:
    """`table` with all but its largest kinds summed as one, and the kinds in their order."""
    totals = table.group_by(kind, maintain_order=True).agg(pl.col(value).sum())
    if totals.height <= most:
        return table, totals[kind].to_list()
    largest = totals.sort(value, descending=True, maintain_order=True)[kind].head(most - 1).to_list()
    table = table.with_columns(pl.when(pl.col(kind).is_in(largest)).then(kind).otherwise(pl.lit(OTHERS)).alias(kind))
    return table.group_by("start", "end", kind, maintain_order=True).agg(pl.col(value).sum()), [*largest, OTHERS]


def over_time(
    table: pl.DataFrame,
    value: str,
    title: str,
    kind: str | None = None,
    *,
    percent: bool = False,
    height: int = HEIGHT,
    most: int = len(PALETTE),
) -> Chart:
    """A bar for each period, as wide as the period, stacked by `kind`."""
    colour = {"value": BLUE}
    if kind:
        table, kinds = largest(table, kind, value, most)
        table, colour = table.sort(pl.col(kind).cast(pl.Enum(kinds)), maintain_order=True), colours(kind, kinds)
    rows = timed(table).with_columns(top=pl.col(value).fill_null(0).cum_sum().over("start"))
    x = time_axis(rows, "time_from")
    rows = rows.with_columns(bottom=pl.col("top") - pl.col(value)).filter(pl.col(value).is_not_null())
    encoding = {
        "x": x,
        "y": number("top", title=title, axis={"format": PERCENT if percent else ",~r"}, scale={"nice": not percent}),
        "x2": {"field": "time_to"},
        "y2": {"field": "bottom"},
        "color": colour,
        "tooltip": tips(rows, when="When", **{kind or "": "Of", value: title}),
    }
    return {
        **data(rows, "time_from", "time_to", "start", "sense", "top", "bottom", value, kind or ""),
        **mark("rect", encoding, stroke="white", strokeWidth=0.6 if rows["start"].n_unique() < 100 else 0),
        "width": WIDTH,
        "height": height,
    }


def ranked(
    table: pl.DataFrame, label: str, value: str, title: str, axis: str, colour: str = BLUE, width: int = WIDTH - 120
) -> Chart:
    """Horizontal bars in the table's order."""
    shown = tips(
        table,
        **{label: "Feature", value: axis},
        count="Count here",
        other_count="Count on the other side",
        p="p",
        q="q",
    )
    encoding = {
        "x": number(value, title=axis, axis={"tickCount": 3, "format": "~r"}),
        "y": text(label, sort=None, title=None, axis={"labelColor": INK, "labelFontSize": 12, "labelLimit": 440}),
        "tooltip": shown,
    }
    return {
        **data(table, label, value, "feature", "date", "count", "other_count", "p", "q"),
        **mark("bar", encoding, color=colour, height=11),
        "width": width,
        "height": {"step": 17},
        "title": title,
    }


def two_sides(features: pl.DataFrame, titles: dict[str, str], most: int = 14) -> Chart:
    """The leading features of two directions, side by side on one scale."""
    name, width = pl.col("feature"), 240
    if "example" in features.columns:
        features = features.sort("is_content", descending=True, maintain_order=True)
        name, width = pl.format("{} ({})", "name", "example"), 280
    features = features.with_columns(label=pl.when("is_mix").then(name + " (mix)").otherwise(name))
    charts = [
        ranked(
            features.filter(direction=direction).head(most),
            "label",
            "contribution",
            title,
            "Contribution (bits)",
            colour,
            width,
        )
        for (direction, title), colour in zip(titles.items(), (BLUE, ORANGE), strict=True)
    ]
    layout = "vconcat" if "example" in features.columns else "hconcat"
    return {layout: charts, "spacing": 24, "resolve": {"scale": {"x": "shared"}}}
