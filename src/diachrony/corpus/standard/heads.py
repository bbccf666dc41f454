"""Running heads that were left in plain text: short lines that come back about once a page."""

import numpy as np
import polars as pl

_LONGEST, _LEAST_LETTERS, _LEAST_TIMES = 100, 6, 3
# In characters, for one page or two.
_SHORTEST_PAGE, _LONGEST_PAGE = 800, 12_000
_PAGE_NUMBER = r"^\W*\d{1,4}\W*$"
_HEAD = ["row", "letters"]


def _lines(texts: pl.Series) -> pl.DataFrame:
    """Each `line` that is not blank, with its text's `row` and its `start` there."""
    lines = texts.str.split("\n").to_frame("line").with_row_index("row").explode("line")
    size = pl.col("line").str.len_chars().cast(pl.Int64) + 1
    lines = lines.with_columns(start=(size.cum_sum() - size).over("row"), size=size)
    return lines.filter(pl.col("line").str.contains(r"\S"))


def find_heads(texts: pl.Series) -> pl.DataFrame:
    """The `row`, `start` and `end` of each running head, and of a page number on the line beside it."""
    line, lines = pl.col("line"), _lines(texts)
    before, after = (pl.when(pl.col("row").shift(n) == pl.col("row")).then(line.shift(n)) for n in (1, -1))
    lines = lines.with_row_index("number").with_columns(before=before, after=after)
    short = lines.filter(pl.col("size") <= _LONGEST)
    short = short.with_columns(letters=line.str.replace_all(r"\P{L}+", " ").str.strip_chars().str.to_lowercase())
    short = short.filter(pl.col("letters").str.len_chars() >= _LEAST_LETTERS, pl.len().over(_HEAD) >= _LEAST_TIMES)
    has_number = line.str.contains(r"^\W*\d|\d\W*$") | pl.any_horizontal(
        pl.col("before", "after").str.contains(_PAGE_NUMBER)
    )
    interrupts = pl.col("after").str.contains(r"^\s*\p{Ll}") & ~line.str.contains(r"^\s*\p{Ll}")
    short = short.with_columns(
        gap=pl.col("start").diff().over(_HEAD),
        has_number=has_number.fill_null(False),
        interrupts=interrupts.fill_null(False),
    )
    short = short.with_columns(page=pl.col("gap").quantile(0.25, "lower").over(_HEAD))
    pages = pl.col("gap") / pl.col("page")
    heads = short.filter(
        pl.col("page").is_between(_SHORTEST_PAGE, _LONGEST_PAGE),
        (((pages - pages.round()).abs() <= 0.25) & (pages > 0.5)).mean().over(_HEAD) >= 0.7,
        # A single word with a number is more often a heading, such as Chapter 3.
        (pl.col("interrupts").mean().over(_HEAD) >= 0.3)
        | ((pl.col("has_number").mean().over(_HEAD) >= 0.7) & pl.col("letters").str.contains(" ")),
    )
    beside = pl.col("number").is_in(np.concatenate([heads["number"].cast(pl.Int64) + side for side in (-1, 1)]))
    found = lines.filter(pl.col("number").is_in(heads["number"].implode()) | (beside & line.str.contains(_PAGE_NUMBER)))
    return found.select("row", "start", end=pl.col("start") + pl.col("size") - 1)
