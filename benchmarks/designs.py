"""Real texts with made-up dates: passages cut to a design of lengths, and changes planted in them.

A pool is a table of texts with the columns `author` and `words`, a list. The tests use these designs too.
"""

import numpy as np
import polars as pl

DESIGNS = ("equal", "growing", "apart", "authors", "multiplying")
PLANTS = ("step", "trend", "burst")
FIRST_YEAR, N_YEARS, MIDDLE = 1800, 60, 1830
TEXTS_AN_AUTHOR = 6


def as_pool(texts, shortest):
    pool = texts.select("author", words=pl.col("text").str.extract_all(r"\S+"))
    return pool.filter(pl.col("words").list.len() >= shortest)


def lengths_of(design, years, mean, random):
    """Every design has the same number of words. `growing` lengths quadruple, and those `apart` do not overlap."""
    lengths = np.ones(len(years))
    if design == "growing":
        lengths = 4 ** ((years - FIRST_YEAR) / N_YEARS) * np.exp(random.uniform(-0.5, 0.5, len(years)))
    elif design == "apart":
        lengths = np.where(years < MIDDLE, 1, 4) * random.uniform(0.7, 1.3, len(years))
    return np.round(lengths * mean / lengths.mean()).astype(int)


def passage(words, length, random):
    return words[random.integers(max(len(words) - length, 0) + 1) :][:length].to_list()


def dated(pool, design, n_texts, mean_length, random):
    """Texts with random dates. Under `authors`, each author's texts lie within three years, and the author is named.

    Under `multiplying`, the texts are of one length, and the last years have eight times as many as the first.
    """
    years = FIRST_YEAR + np.arange(n_texts) * N_YEARS // n_texts
    if design == "multiplying":
        years = FIRST_YEAR + (N_YEARS * np.log1p(7 * np.arange(n_texts) / n_texts) / np.log(8)).astype(int)
    if design == "authors":
        prolific = pool.filter(pl.len().over("author") >= TEXTS_AN_AUTHOR, pl.col("author").is_not_null())
        authors = random.choice(prolific["author"].unique().sort(), n_texts // TEXTS_AN_AUTHOR, replace=False)
        own = [prolific.filter(author=name) for name in authors]
        chosen = pl.concat(each[random.permutation(each.height)[:TEXTS_AN_AUTHOR]] for each in own)
    else:
        chosen = pool[random.permutation(pool.height)[:n_texts]].with_columns(author=None)
    lengths = lengths_of(design, years, mean_length, random)
    words = [passage(each, length, random) for each, length in zip(chosen["words"], lengths, strict=True)]
    return pl.DataFrame({"year": years, "author": chosen["author"], "words": words})


def mixed(pools, n_texts, mean_length, random, *, shifts):
    """Texts from two pools, named as `venue`. If the mix `shifts`, the second goes from a fifth to four fifths."""
    first, second = (dated(pool, "equal", n_texts, mean_length, random) for pool in pools)
    chances = np.where(first["year"] < MIDDLE, 0.2, 0.8) if shifts else 0.5
    is_second = pl.Series(random.random(n_texts) < chances)
    return first.with_columns(
        words=second["words"].zip_with(is_second, first["words"]),
        venue=pl.when(is_second).then(pl.lit("second")).otherwise(pl.lit("first")),
    )


def strengths(plant, years, start):
    """How much of a change each year has, from 0 to 1. A step or a burst comes in the year `start`."""
    if plant == "trend":
        return (years - FIRST_YEAR) / (N_YEARS - 1)
    return ((years >= start) & ((plant == "step") | (years < start + 10))).astype(float)


def with_other_text(texts, plant, other, share, random, start=MIDDLE):
    """Up to a `share` of each text gives way to a passage from the pool `other`."""
    mixed = []
    for words, strength in zip(texts["words"], strengths(plant, texts["year"].to_numpy(), start), strict=True):
        n = round(share * strength * len(words))
        mixed.append(words[n:].to_list() + passage(other["words"][int(random.integers(other.height))], n, random))
    return texts.with_columns(words=pl.Series(mixed))


def with_takeover(texts, plant, word, donors, share, random, start=MIDDLE):
    """`word` takes over up to a `share` of the uses of the `donors`, or without them of all words."""
    changed = [
        [word if (not donors or each in donors) and random.random() < share * strength else each for each in words]
        for words, strength in zip(texts["words"], strengths(plant, texts["year"].to_numpy(), start), strict=True)
    ]
    return texts.with_columns(words=pl.Series(changed))


def as_sources(texts):
    table = texts.select(pl.exclude("words"), text=pl.col("words").list.join(" "))
    return table if table["author"].count() else table.drop("author")
