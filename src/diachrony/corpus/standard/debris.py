"""Strings that a scanner has left, and that are no words. Clean text has none, whatever strange words it holds."""

import numpy as np
import polars as pl

from diachrony.corpus.standard.lexicon import plausibility
from diachrony.corpus.standard.text import Case, Text

# Shares of misread tokens, from which on a document is noisy, and very noisy.
_NOISY, _VERY_NOISY = 5e-4, 5e-3
# Any typist makes a slip or two, and a short document shows little.
_SLIPS, _SHORT = 2, 1000
# A real term comes back within a document, where debris is spread thinly.
_THIN, _MANY_DOCUMENTS = 3, 20
# The mean logarithm of a letter's chance, under which a word looks like none of the language.
_GARBLED = -3.7
_LEAST_MODERN_SHORT, _COMMON = 3e-6, 1.9e-5


def _profile(text: Text, words: pl.DataFrame, noise: np.ndarray) -> pl.DataFrame:
    """Adds the mean `noise` of each word's documents, and how it is used there."""
    is_wanted, is_number = (
        text.marks(words["id"]),
        text.vocabulary["word"].str.contains(r"\d$").to_numpy(),
    )
    places = np.flatnonzero(is_wanted[text.words] & text.is_open)
    documents = text.documents(places)
    uses = pl.DataFrame(
        {
            "id": text.words[places],
            "document": documents,
            "noise": noise[documents],
            "is_lower": (text.case[places] == Case.LOWER)
            | ((text.case[places] == Case.OTHER) & (noise[documents] >= _VERY_NOISY)),
            "in_prose": text.is_prose[places],
            "after_number": is_number[text.before(places)],
        }
    )
    means = pl.col("noise", "is_lower", "in_prose", "after_number").mean()
    return words.join(
        uses.group_by("id").agg(means, n=pl.len(), n_documents=pl.col("document").n_unique()), on="id"
    ).sort("id")


def _begins_another(parts: pl.Series, wholes: pl.Series) -> pl.Series:
    wholes = wholes.sort()
    following = wholes.search_sorted(parts, "right").clip(0, len(wholes) - 1)
    return pl.select(pl.lit(wholes.gather(following)).str.starts_with(pl.lit(parts))).to_series()


def find_debris(text: Text, misread: np.ndarray, doubts: pl.DataFrame) -> np.ndarray:
    """The ids of the debris among the words that are left.

    `misread` counts each document's misread tokens. `doubts` has the mean chance that a printed word is `wrong`.
    """
    noise = (misread - _SLIPS).clip(min=0) / (text.sizes + _SHORT)
    words = text.vocabulary.with_columns(count=text.count()).filter("is_letters", pl.col("count") > 0)
    common = words.filter("is_listed", pl.col("count") >= 20)["word"]
    if not (noise >= _NOISY).any() or common.is_empty():
        return np.zeros(0, np.uint32)
    length, modern = pl.col("length"), pl.col("modern")
    is_short_word = pl.col("is_listed") & pl.when(length == 2).then(modern >= 2e-4).otherwise(
        modern >= _LEAST_MODERN_SHORT / 10
    )
    is_long_word = pl.col("is_listed") | (modern >= _LEAST_MODERN_SHORT)
    is_word = pl.col("is_stop_word") | pl.when(length <= 3).then(is_short_word | (modern >= 2e-4)).otherwise(
        is_long_word
    )
    table = _profile(text, words.filter(~is_word, length > 1), noise).join(
        doubts, on="id", how="left", maintain_order="left"
    )
    table = table.with_columns(
        letters=plausibility(table["word"], text.vocabulary.filter("is_listed", "is_letters")["word"])
        / (table["length"].to_numpy() + 1),
        is_fragment=_begins_another(table["word"], common)
        | _begins_another(table["word"].str.reverse(), common.str.reverse()),
    )
    is_thin = pl.col("n") <= _THIN * pl.col("n_documents")
    follows_noise = pl.col("noise") >= max(min(2 * float(np.average(noise, weights=text.sizes)), _VERY_NOISY), _NOISY)
    is_unit = (pl.col("after_number") > 0.3) & ~pl.col("word").str.contains("^[iol]+$|^th$")
    kinds = [
        (length <= 3) & ~is_unit & ((modern < _COMMON) | follows_noise) & ((length == 2) | ~pl.col("is_listed")),
        is_thin & follows_noise & (pl.col("is_fragment") | (pl.col("wrong") >= 0.1)),
        is_thin & (pl.col("letters") < _GARBLED) & (modern == 0),
        pl.col("wrong") >= 0.5,
        (pl.col("n") <= 2) & (pl.col("noise") >= _VERY_NOISY) & (pl.col("in_prose") > 0.5) & (modern == 0),
    ]
    # A capital speaks for a name or a symbol, but few of those are short, unknown today, and in many documents.
    is_stray = (length <= 3) & (modern < _LEAST_MODERN_SHORT / 3) & (pl.col("n_documents") >= _MANY_DOCUMENTS)
    is_small = (pl.col("is_lower") > 0.5) | ((length == 2) & (pl.col("in_prose") < 0.5)) | is_stray
    is_noisy = pl.col("noise") >= pl.when(is_stray).then(_NOISY / 5).otherwise(_NOISY)
    return table.filter(is_noisy, is_small, pl.any_horizontal(kinds))["id"].to_numpy()
