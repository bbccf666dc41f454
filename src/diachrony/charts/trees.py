"""The hierarchy of topics."""

import polars as pl

from diachrony.charts.style import INK, MUTED, Chart, colours, data, mark, number, text, tips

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
    branches = {"x": number("x", **x), "y": number("y", **y), "x2": {"field": "x2"}, "y2": {"field": "y2"}}
    tree = data(segments, *segments.columns) | mark("rule", branches, color=MUTED)
    words = pl.col("words").str.split(" ").list.head(7).list.join(" ")
    label = (
        pl.when(pl.col("name") == pl.col("label"))
        .then(pl.format("{}: {}", "topic", words))
        .otherwise(pl.format("{}: {}", "name", words))
    )
    leaves = topics.join(
        groups.select("topic_group", group="name"), on="topic_group", maintain_order="left"
    ).with_columns(x=0.0, text=label)
    shown = tips(leaves, name="Topic", group="Group", share="Share", words="Words")
    leaf = {"x": number("x", **x), "y": number("place", **y), "tooltip": shown}
    colour = colours("group", groups["name"], legend={"columns": 3, "title": "Groups"})
    size = number("share", legend=None, scale={"range": [25, 260]})
    dots = mark("circle", {**leaf, "color": colour, "size": size}, opacity=1)
    labels = mark("text", {**leaf, "text": text("text")}, align="left", dx=14, fontSize=12, color=INK, limit=410)
    return {
        **data(leaves, "x", "place", "text", "topic", "name", "group", "share", "words"),
        "layer": [tree, dots, labels],
        "width": _TREE_WIDTH,
        "height": _ROW * topics.height,
    }
