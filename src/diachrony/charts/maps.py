"""Points in a plane."""

import altair as alt
import polars as pl

from diachrony.charts.style import WIDTH, Chart, colours, drawn, tips

_NO_AXIS = {"axis": None, "scale": {"zero": False, "nice": False, "padding": 10}}


def usage_map(points: pl.DataFrame, by_date: bool) -> Chart:
    """Usages coloured by cluster or by year, with the sentence on hover."""
    sentence = pl.format("{} [{}] {}", "left", "match", "right")
    data = points.sort("cluster").with_columns(sentence=sentence, year=pl.col("date").str.slice(0, 4).cast(pl.Int32))
    by_year = alt.Color("year:Q", scale={"scheme": "viridis"}, legend={"format": "d", "gradientLength": 300})
    dots = drawn(data, "x", "y", "name", "date", "year", "sentence", "id", "offset", "match").mark_circle(
        size=30, opacity=0.8
    )
    dots = dots.encode(
        alt.X("x:Q", **_NO_AXIS), alt.Y("y:Q", **_NO_AXIS), by_year if by_date else colours("name", data["name"])
    )
    return dots.encode(tooltip=tips(data, date="Date", sentence="Passage", name="Cluster")).properties(
        width=WIDTH, height=400
    )
