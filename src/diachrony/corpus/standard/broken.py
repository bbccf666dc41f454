"""Words that a space or a hyphen has cut in two."""

import numpy as np
import polars as pl

from diachrony.corpus.standard.edits import cuts
from diachrony.corpus.standard.rates import SURE, Rates
from diachrony.corpus.standard.readings import IS_TARGET
from diachrony.corpus.standard.suspects import MODERN
from diachrony.corpus.standard.text import Case, Text

_LEAST_LETTERS, _MOST_LETTERS = 4, 30
# In an average token, the places at which a word could be cut.
_CHANCES = 2.0
# The least frequency of a fragment, and how much likelier two words are to meet by chance than to be misplaced there.
_FRAGMENT, _BY_CHANCE = 1e-8, 0.1
_SLACK = 10
_IS_FRAGMENT = (~pl.col("is_listed") & (pl.col("modern") < 1e-5)) | (pl.col("modern") < 1e-7)


def _halves(words: pl.DataFrame) -> pl.DataFrame:
    """Each way to cut a word `target` into two that the corpus has, `id` and `second`."""
    whole = words.filter(IS_TARGET, pl.col("length").is_between(_LEAST_LETTERS, _MOST_LETTERS))
    parts = words.filter(pl.col("count") > 0)
    table = cuts(whole.select("word", target="id")).join(parts.select("id", start="word"), on="start")
    return table.join(parts.select(second="id", end="word"), on="end").select("id", "second", "target")


def _found(text: Text, halves: pl.DataFrame, size: int) -> pl.DataFrame:
    """Where the two halves stand in `size` tokens: side by side, or around a hyphen."""
    hyphen, found = text.numbers(pl.Series(["-"]))[0], []
    for part in text.parts():
        places = np.arange(part.start, min(part.stop, len(text) - size + 1))
        if size == 3:
            places = places[text.words[places + 1] == hyphen]
        ends = places + size - 1
        pairs = pl.DataFrame({"place": places, "id": text.words[places], "second": text.words[ends]})
        found.append(pairs.join(halves, on=["id", "second"], maintain_order="left"))
    table = pl.concat(found).with_columns(size=size)
    places, ends = table["place"].to_numpy(), table["place"].to_numpy() + size - 1
    is_usable = text.is_open[places] & text.is_open[ends] & text.is_prose[places] & ~text.opens_sentence[ends]
    return table.filter(is_usable & (text.case[ends] == Case.LOWER) & (text.case[places] <= Case.CAPITAL))


def find_broken(text: Text, words: pl.DataFrame) -> pl.DataFrame:
    """`place`, `size` in tokens, and the whole word as `target`."""
    halves, n = _halves(words), len(text)
    table = pl.concat(_found(text, halves, size) for size in (2, 3)).sort("place", "size")
    first, second, whole = (words[table[name]] for name in ("id", "second", "target"))
    has_fragment = first.select(_IS_FRAGMENT).to_series() | second.select(_IS_FRAGMENT).to_series()
    table = table.with_columns(
        document=text.documents(table["place"].to_numpy()),
        rule=(pl.col("size") - 2).cast(pl.UInt32),
        has_fragment=has_fragment,
        frequency=(1 - MODERN) * whole["count"] / n + MODERN * whole["modern"],
        by_chance=_BY_CHANCE * (first["modern"] + _FRAGMENT) * (second["modern"] + _FRAGMENT),
        is_listed=whole["is_listed"],
        together=pl.len().over("id", "second", "size"),
    ).filter(pl.col("has_fragment") | ((pl.col("size") == 2) & pl.col("is_listed")))
    plain = table.filter("has_fragment", "is_listed", pl.col("frequency") * n > 5 * pl.col("together"))
    keys = ["document", pl.col("target").alias("id"), "rule"]
    table = table.with_columns(rate=Rates(text, plain.select(keys), np.full(2, _CHANCES)).of(table.select(keys)))
    broken = pl.col("frequency") * pl.col("rate")
    real = (pl.col("together") - 1 - _SLACK * n * broken.mean().over("id", "second", "size")).clip(0)
    table = table.filter(broken >= SURE * (broken + real / n + pl.col("by_chance")))
    overlaps = pl.col("place") < (pl.col("place") + pl.col("size")).shift()
    return table.filter(~overlaps.fill_null(False)).select("place", "size", "target")
