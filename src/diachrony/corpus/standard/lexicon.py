"""What is known of a language's modern words: their frequencies from wordfreq, and simplemma's dictionary."""

from functools import cache, cached_property
from importlib import metadata

import numpy as np
import polars as pl
lazy import wordfreq
lazy from simplemma.strategies.dictionaries import DefaultDictionaryFactory

lazy from diachrony.corpus.tags.lemmatising import simplemma_code

# Rarer words count only where the corpus has them.
_LEAST_FREQUENCY = 1e-7
_WORDFREQ_CODES = {"bs": "sh", "hr": "sh", "sr": "sh", "tl": "fil"}
_WORDS_FOR_LETTERS = 30_000


def version() -> str:
    return " ".join(metadata.version(name) for name in ("wordfreq", "simplemma"))


class Lexicon:
    """Words are folded. A language without a dictionary has none."""

    def __init__(self, language: str) -> None:
        listed, counted = simplemma_code(language), _WORDFREQ_CODES.get(language, language)
        self._dictionary = DefaultDictionaryFactory().get_dictionary(listed) if listed else {}
        has_frequencies = listed and counted in wordfreq.available_languages()
        self._frequencies = wordfreq.get_frequency_dict(counted) if has_frequencies else {}

    def describe(self, words: pl.Series) -> pl.DataFrame:
        """A row for each different word. `modern` is its share of modern text.

        The dictionary lists it if it `is_common_word`, in lower case, or `is_name`, with a capital.
        """
        distinct, listed = words.unique().to_list(), self._dictionary.get
        table = pl.DataFrame(
            [
                pl.Series("word", distinct, pl.String),
                pl.Series("modern", [self._frequencies.get(word.casefold(), 0) for word in distinct], pl.Float64),
                pl.Series("is_common_word", [listed(word) is not None for word in distinct], pl.Boolean),
                pl.Series("is_name", [listed(word.capitalize()) is not None for word in distinct], pl.Boolean),
            ]
        )
        return table.with_columns(is_listed=pl.col("is_common_word") | pl.col("is_name"))

    @cached_property
    def usual_words(self) -> pl.DataFrame:
        words = [word for word, share in self._frequencies.items() if share >= _LEAST_FREQUENCY and word.isalpha()]
        return self.describe(pl.Series(words, dtype=pl.String)).filter("is_listed")


@cache
def lexicon_of(language: str) -> Lexicon:
    return Lexicon(language)


def _letter_triples(words: pl.Series) -> pl.DataFrame:
    padded = pl.DataFrame({"word": "^^" + words + "$"}).with_row_index("row")
    triples = padded.with_columns(at=pl.int_ranges(pl.col("word").str.len_chars() - 2)).explode("at")
    return triples.select("row", triple=pl.col("word").str.slice("at", 3), pair=pl.col("word").str.slice("at", 2))


def plausibility(words: pl.Series, examples: pl.Series) -> np.ndarray:
    """The logarithm of the chance that each word's letters have, by the triples of letters in the `examples`."""
    known, wanted = (
        _letter_triples(examples.gather_every(len(examples) // _WORDS_FOR_LETTERS + 1)),
        _letter_triples(words),
    )
    for name in ("triple", "pair"):
        wanted = wanted.join(known.group_by(name).len(f"n_{name}"), on=name, how="left", maintain_order="left")
    chance = (pl.col("n_triple").fill_null(0) + 0.05) / (pl.col("n_pair").fill_null(0) + 3)
    return np.bincount(wanted["row"].to_numpy(), wanted.select(chance.log()).to_series().to_numpy(), len(words))
