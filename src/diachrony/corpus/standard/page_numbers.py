"""Running heads that were run into the text: the same words beside a number that rises by two every second page."""

import numpy as np
import polars as pl

from diachrony.corpus.standard.text import Case, Text

# In tokens.
_SHORTEST_PAGE, _LONGEST_PAGE = 150, 2000
_SHORTEST, _LONGEST = 3, 24
_MOST_PAGES_APART, _LEAST_CAPITALS, _LONGEST_LABEL = 8, 2, 3
_LEAST_SHARE_OF_PAGES = 0.1


def _beside(text: Text, places: pl.Series, side: int) -> np.ndarray:
    """For each number, a row of the places that its head could have."""
    return np.asarray((places.to_numpy()[:, None] + side * np.arange(1, _LONGEST + 1)) % len(text))


def _shared(text: Text, one: pl.Series, other: pl.Series, side: int) -> np.ndarray:
    """Which of those places have the same words for both numbers, up to the first that differs."""
    same = text.printed[_beside(text, one, side)] == text.printed[_beside(text, other, side)]
    return np.logical_and.accumulate(same, axis=1)


def _numbers(text: Text, side: int) -> pl.DataFrame:
    """The `place`, `value` and `document` of each number that could be a page's, and a key for its `head`.

    An even page has its number before the head, and an odd one after it.
    """
    word = pl.col("word")
    value = pl.when(word.str.contains("^[0-9]{1,4}$")).then(word).cast(pl.Int64).fill_null(0)
    values = text.vocabulary.select(value).to_series().to_numpy()
    places = np.flatnonzero(((values > 0) & (values % 2 == (side < 0)))[text.printed])
    # That spares "(12) Ibid.", "30. Rock crystal" and "Plate IV. fig. 3".
    nearest = np.take(text.printed, places + side, mode="wrap")
    is_word = text["is_letters"]
    if side < 0:
        nearest = np.where(is_word[nearest], nearest, np.take(text.printed, places - 2, mode="wrap"))
        is_word = is_word & (text["length"] > _LONGEST_LABEL)
    places = places[is_word[nearest]]
    words = {str(n): np.take(text.printed, places + side * n, mode="wrap") for n in range(1, _SHORTEST + 1)}
    table = pl.DataFrame({"place": places, "value": values[text.printed[places]], "document": text.documents(places)})
    table = table.with_columns(head=table.select("document", **words).hash_rows())
    return table.filter(pl.col("head").is_duplicated()).sort("head", "place")


def _repeats(text: Text, numbers: pl.DataFrame, side: int) -> pl.DataFrame:
    """The numbers whose head stood a few pages before, with the `size` of what is repeated."""
    pages, gap = pl.col("value").diff().over("head"), pl.col("place").diff().over("head")
    table = numbers.with_columns(earlier=pl.col("place") - gap, pages=pages, page=gap / pages, n=pl.len().over("head"))
    table = table.filter(
        pl.col("pages").is_between(2, _MOST_PAGES_APART), pl.col("page").is_between(_SHORTEST_PAGE, _LONGEST_PAGE)
    )
    shared, places = _shared(text, table["place"], table["earlier"], side), _beside(text, table["place"], side)
    is_word = text["is_letters"] & (text["length"] > 1) & ~text["is_stop_word"]
    capitals = shared & (text.case[places] != Case.LOWER) & is_word[text.printed[places]]
    table = table.with_columns(size=shared.sum(axis=1)).filter(capitals.sum(axis=1) >= _LEAST_CAPITALS)
    return table.filter(pl.col("size") < _LONGEST, 4 * pl.len().over("head") >= pl.col("n")).with_columns(side=side)


def find_numbered_heads(text: Text) -> pl.DataFrame:
    """The `place` and `size` of each, with its page number. They may overlap."""
    numbers = {side: _numbers(text, side) for side in (-1, 1)}
    repeats = pl.concat(_repeats(text, table, side) for side, table in numbers.items())
    # A document's pages are of about one length, and a single repeat may be chance.
    page = pl.col("page")
    repeats = repeats.filter((page / page.median().over("document")).is_between(2 / 3, 3 / 2))
    n, size = pl.len().over("document"), pl.Series(text.sizes[repeats["document"]])
    repeats = repeats.filter(n > 1, n * page >= _LEAST_SHARE_OF_PAGES * size)
    heads = repeats.sort("size", "place").group_by("head", "side").agg(pl.col("place", "size").get(pl.len() // 2))
    found = []
    for side, table in numbers.items():
        own = table.join(heads.filter(side=side), on="head", suffix="_usual")
        size = np.minimum(_shared(text, own["place"], own["place_usual"], side).sum(axis=1), own["size"].to_numpy())
        found.append(pl.DataFrame({"place": own["place"] - size * (side < 0), "size": size + 1}))
    return pl.concat(found)
