"""Points in a plane."""

import altair as alt
import polars as pl

from diachrony.charts.style import BAND, BLUE, INK, ORANGE, WIDTH, Chart, colours, drawn, timed, tips

_NO_AXIS = {"axis": None, "scale": {"zero": False, "nice": False, "padding": 10}}
_DATES = {"scheme": "viridis", "nice": False, "zero": False}


def usage_map(points: pl.DataFrame, by_date: bool) -> Chart:
    """Usages coloured by cluster or by date, with the sentence on hover."""
    sentence = pl.format("{} [{}] {}", "left", "match", "right")
    day = (pl.col("date") + "-01-01").str.slice(0, 10).str.to_date()
    data = points.sort("cluster").with_columns(sentence=sentence, day=day.dt.epoch("ms"))
    n_days = data.select((day.max() - day.min()).dt.total_days()).item()
    is_dated_finely = data["date"].str.len_chars().max() != 4
    legend = {"format": "%-d %b %Y" if n_days < 200 else "%b %Y", "gradientLength": 300, "labelSeparation": 12}
    by_year = alt.Color("day:T", scale={**_DATES, "type": "utc"}, legend=legend)
    if n_days > 2000 or not is_dated_finely:
        data = data.with_columns(day=day.dt.year())
        by_year = alt.Color("day:Q", scale=_DATES, legend={"format": "d", "gradientLength": 300, "tickMinStep": 1})
    dots = drawn(data, "x", "y", "name", "date", "day", "sentence", "id", "offset", "match").mark_circle(
        size=30, opacity=0.8
    )
    dots = dots.encode(
        alt.X("x:Q", **_NO_AXIS), alt.Y("y:Q", **_NO_AXIS), by_year if by_date else colours("name", data["name"])
    )
    return dots.encode(tooltip=tips(data, date="Date", sentence="Passage", name="Cluster")).properties(
        width=WIDTH, height=400
    )


def vocabulary_map(points: pl.DataFrame, marked: list[str], step: int | None = None) -> Chart:
    """Words with a slider for the period: size for frequency, colour for its trend, and a ring if `marked`.

    The slider starts at the period in the place `step`, or at the last.
    """
    data = timed(points).with_columns(step=pl.col("start").rank("dense") - 1)
    labels = data.unique("step", maintain_order=True)["when"].to_list()
    data = pl.concat([_labelled(each, marked) for each in data.partition_by("step")])
    # One row a word, which Vega unfolds, keeps the page small and within Altair's limit on rows.
    lists = ["step", "x", "y", "per_million", "named"]
    words = (
        data.group_by("word", "trend", maintain_order=True).agg(lists).with_columns(marked=pl.col("word").is_in(marked))
    )
    last = len(labels) - 1
    first_shown = last if step is None else min(max(step, 0), last)
    slider = alt.param("period", value=first_shown, bind=alt.binding_range(min=0, max=last, step=1, name="Period"))
    base = alt.Chart(words).transform_flatten(lists).transform_filter("datum.step == period")
    x, y = (
        {"axis": None, "scale": {"domain": [data[axis].min(), data[axis].max()], "nice": False, "padding": 22}}
        for axis in "xy"
    )
    base = base.encode(
        alt.X("x:Q", **x),
        alt.Y("y:Q", **y),
        tooltip=tips(data, word="Word", per_million="Per million", trend="Doublings"),
    )
    scale = {"domain": [-4, 0, 4], "range": [ORANGE, BAND, BLUE], "clamp": True, "interpolate": "lab"}
    legend = {
        "values": [-4, 0, 4],
        "labelExpr": "datum.value < 0 ? 'falling' : datum.value > 0 ? 'rising' : 'steady'",
        "gradientLength": 220,
    }
    size = alt.Size(
        "per_million:Q",
        legend=None,
        scale={"domain": [0, data["per_million"].quantile(0.99)], "range": [8, 500], "clamp": True},
    )
    dots = base.mark_circle(opacity=0.75, cursor="pointer").encode(
        alt.Color("trend:Q", scale=scale, legend=legend), size
    )
    chosen = base.transform_filter("datum.marked")
    ring = chosen.mark_point(size=700, strokeWidth=2.5, color=INK, opacity=1)
    name = chosen.mark_text(fontSize=14, fontWeight="bold", color=INK, dy=-24).encode(text="word:N")
    names = (
        base.transform_filter("datum.named && !datum.marked")
        .mark_text(fontSize=11, color=INK, dy=-9, cursor="pointer")
        .encode(text="word:N")
    )
    when = alt.Chart(pl.DataFrame({"step": range(len(labels)), "when": labels})).transform_filter(
        "datum.step == period"
    )
    when = when.mark_text(align="left", baseline="top", fontSize=20, fontWeight="bold", color=INK).encode(
        x=alt.value(0), y=alt.value(0), text="when:N"
    )
    return alt.layer(dots, names, ring, name, when).add_params(slider).properties(width=WIDTH + 60, height=520)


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
