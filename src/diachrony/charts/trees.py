"""The hierarchy of topics."""

import altair as alt
import polars as pl

from diachrony.charts.style import INK, MUTED, Chart, colours, drawn, tips

_ROW, _TREE_WIDTH = 19, 300


def dendrogram(joins: pl.DataFrame, topics: pl.DataFrame, groups: pl.DataFrame) -> Chart:
    """The tree, with each topic's name and words at its leaf and a dot in its group's colour."""
    segments = pl.concat(
        [
            *(
                joins.select(x=f"{side}_distance", x2="distance", y=f"{side}_place", y2=f"{side}_place")
                for side in ("first", "second")
            ),
            joins.select(x="distance", x2="distance", y="first_place", y2="second_place"),
        ]
    )
    x = {"title": "Distance", "scale": {"reverse": True, "nice": False}, "axis": {"grid": False, "tickCount": 4}}
    y = {"axis": None, "scale": {"domain": [topics.height - 0.5, -0.5], "nice": False}}
    tree = alt.Chart(segments).mark_rule(color=MUTED).encode(alt.X("x:Q", **x), alt.Y("y:Q", **y), x2="x2", y2="y2")
    words = pl.col("words").str.split(" ").list.head(7).list.join(" ")
    text = (
        pl.when(pl.col("name") == pl.col("label"))
        .then(pl.format("{}: {}", "topic", words))
        .otherwise(pl.format("{}: {}", "name", words))
    )
    leaves = topics.join(
        groups.select("topic_group", group="name"), on="topic_group", maintain_order="left"
    ).with_columns(x=0.0, text=text)
    shown = tips(leaves, name="Topic", group="Group", share="Share", words="Words")
    base = drawn(leaves, "x", "place", "text", "topic", "name", "group", "share", "words").encode(
        alt.X("x:Q", **x), alt.Y("place:Q", **y), tooltip=shown
    )
    dots = base.mark_circle(opacity=1).encode(
        color=colours("group", groups["name"], legend={"columns": 3, "title": "Groups"}),
        size=alt.Size("share:Q", legend=None, scale={"range": [25, 260]}),
    )
    labels = base.mark_text(align="left", dx=14, fontSize=12, color=INK, limit=410, cursor="pointer").encode(
        text="text"
    )
    return alt.layer(tree, dots, labels).properties(width=_TREE_WIDTH, height=_ROW * topics.height)
