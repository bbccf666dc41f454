"""Strings that a scanner has left, and that are no words. Clean text has none, whatever strange words it holds."""

import numpy as np
import polars as pl

from diachrony.corpus.standard.edits import commonest_whole
from diachrony.corpus.standard.lexicon import plausibility
from diachrony.corpus.standard.text import Case, Text

# Shares of misread tokens, from which on a document is noisy, and very noisy.
_NOISY, _VERY_NOISY = 5e-4, 5e-3
# Any typist makes a slip or two, and a short document shows little.
_SLIPS, _SHORT = 2, 1000
# A real term comes back within a document, where debris is spread thinly.
_THIN = 3
# The mean logarithm of a letter's chance, under which a word looks like none of the language.
_GARBLED = -3.7
_LEAST_USES_OF_WHOLE = 20

_length, _modern, _is_listed = pl.col("length"), pl.col("modern"), pl.col("is_listed")
# Dictionaries list nearly any two or three letters, as an abbreviation.
_IS_WORD = (
    pl.col("is_stop_word")
    | pl.col("word").str.contains("^l?x{0,3}(ix|iv|v?i{0,3})$")
    | pl.when(_length == 2)
    .then(_modern >= 2e-5)
    .when(_length == 3)
    .then(_is_listed & (_modern >= 3e-7) | (_modern >= 1e-5))
    .otherwise(_is_listed | (_modern >= 3e-6))
)


def _with_uses(text: Text, words: pl.DataFrame, noise: np.ndarray) -> pl.DataFrame:
    """Adds the mean `noise` of each word's documents, and the shares of its `n` uses that are of some kinds."""
    is_number = text.vocabulary["word"].str.contains(r"\d$").to_numpy()
    places = np.flatnonzero(text.marks(words["id"])[text.words] & text.is_open)
    documents, case = text.documents(places), text.case[places]
    shares = {
        "noise": noise[documents],
        "in_clean": (noise[documents] == 0) & text.is_prose[places],
        "is_lower": (case == Case.LOWER) | ((case == Case.OTHER) & (noise[documents] >= _VERY_NOISY)),
        "in_prose": text.is_prose[places],
        "after_number": is_number[text.before(places)],
    }
    uses = pl.DataFrame({"id": text.words[places], "document": documents, **shares})
    found = uses.group_by("id").agg(pl.col(*shares).mean(), n=pl.len(), n_documents=pl.col("document").n_unique())
    return words.join(found, on="id").sort("id")


def _has_excuse(clean_share: float) -> pl.Expr:
    """A name or symbol, a unit, a word of another language, or one that clean documents use too."""
    could_be_number = pl.col("word").str.contains("^[iol]+$|^th$")
    is_unit = (pl.col("after_number") > 0.3) & (_length <= 3) & ~could_be_number
    is_foreign = (pl.col("in_prose") < 0.2) & ~could_be_number
    is_in_clean = (pl.col("in_clean") > clean_share / 2) & (pl.col("in_clean") * pl.col("n") > _SLIPS)
    of_two_letters = (pl.col("is_lower") < 0.2) | (_is_listed & is_in_clean)
    return is_unit | pl.when(_length == 2).then(of_two_letters).otherwise(
        (pl.col("is_lower") <= 0.5) | is_foreign | is_in_clean
    )


def _looks_damaged() -> pl.Expr:
    """Very short, probably misread, a fragment, unlike the language, or next to unique in a very bad scan."""
    is_thin, is_unheard_of = pl.col("n") <= _THIN * pl.col("n_documents"), _modern == 0
    return pl.any_horizontal(
        (_length == 2) | ((_length == 3) & ~_is_listed),
        pl.col("wrong") >= pl.when(is_thin).then(0.1).otherwise(0.5),
        is_thin & (pl.col("whole") >= _LEAST_USES_OF_WHOLE),
        is_thin & is_unheard_of & (pl.col("letters") < _GARBLED),
        is_unheard_of & (pl.col("n") <= 2) & (pl.col("noise") >= _VERY_NOISY) & (pl.col("in_prose") > 0.5),
    )


def find_debris(text: Text, misread: np.ndarray, doubts: pl.DataFrame) -> np.ndarray:
    """The ids of the words that are left, stand in noisy documents, look damaged and have no excuse.

    `misread` counts each document's misread tokens. `doubts` has the mean chance that a printed word is `wrong`.
    """
    noise = (misread - _SLIPS).clip(min=0) / (text.sizes + _SHORT)
    if not (noise >= _NOISY).any():
        return np.zeros(0, np.uint32)
    words = text.vocabulary.with_columns(count=text.count()).filter("is_letters")
    table = _with_uses(text, words.filter(pl.col("count") > 0, _length > 1, ~_IS_WORD), noise)
    table = table.filter(
        pl.col("noise") >= _NOISY, ~_has_excuse(text.by_document(text.is_prose)[noise == 0].sum() / len(text))
    )
    table = table.join(doubts, on="id", how="left", maintain_order="left").with_columns(
        letters=plausibility(table["word"], words.filter(_is_listed)["word"]) / (table["length"].to_numpy() + 1),
        whole=commonest_whole(table["word"], words),
    )
    return table.filter(_looks_damaged())["id"].to_numpy()
