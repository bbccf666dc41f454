"""A corpus as one run of numbered words, which the steps of standardising read and rewrite."""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np
import polars as pl

from diachrony.corpus.search import index
from diachrony.corpus.standard.lexicon import lexicon_of
from diachrony.corpus.words.languages import stop_words
from diachrony.stats.sampling import ranges

_TOKENS_AT_ONCE = 4_000_000
# Running prose has at least so many stop words within so many tokens. Formulas, tables and other languages have not.
_PROSE_STOP_WORDS, _PROSE_REACH = 3, 8


class Case(IntEnum):
    LOWER = 0
    CAPITAL = 1
    CAPITALS = 2
    OTHER = 3


class Text:
    """The documents' tokens in order of date. A token's index in these arrays is its place.

    `printed` and `words` number the rows of `vocabulary`, which begins with the empty word. `words` starts as a copy of
    `printed`, and becomes the standard forms. Only the tokens that `is_open` marks may change.
    `is_plain` marks those that do not look like names.
    """

    def __init__(
        self,
        forms: pl.Series,
        form: np.ndarray,
        opens_sentence: np.ndarray,
        is_open: np.ndarray,
        sizes: np.ndarray,
        language: str,
    ) -> None:
        self.language, self.sizes, self.bounds = language, sizes, np.append(0, np.cumsum(sizes))
        self.opens_sentence, self.is_open = opens_sentence, is_open
        folded = index.folded(forms, language)
        is_used = np.zeros(len(forms), bool)
        is_used[0] = is_used[form] = True
        vocabulary = _vocabulary(folded.filter(is_used), language).with_row_index("id")
        self.vocabulary = vocabulary.with_columns(
            is_stop_word=pl.col("word").is_in(list(stop_words(language))),
            is_letters=pl.col("word").str.contains(r"^\p{L}[\p{L}\p{M}']*$"),
            length=pl.col("word").str.len_chars(),
        )
        self.printed = self.numbers(folded)[form]
        self.words = self.printed.copy()
        self.case = _cases(forms)[form]
        self.is_prose = self._prose()
        self.is_plain = (self.case == Case.LOWER) | ((self.case == Case.CAPITAL) & opens_sentence)

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.vocabulary[column].to_numpy()

    def numbers(self, words: pl.Series) -> np.ndarray:
        """The ids of some words, and 0 for one that the vocabulary lacks."""
        found = words.to_frame("word").join(
            self.vocabulary.select("id", "word"), on="word", how="left", maintain_order="left"
        )
        return found["id"].fill_null(0).to_numpy()

    def marks(self, ids: np.ndarray | pl.Series) -> np.ndarray:
        """For each word of the vocabulary, whether it is among these."""
        return np.isin(np.arange(self.vocabulary.height), ids)

    def quote(self, places: np.ndarray, sizes: np.ndarray) -> pl.Series:
        """Some runs of tokens, as their printed words with spaces between them."""
        quoted, longer = self.vocabulary["word"].gather(self.printed[places]), np.flatnonzero(sizes > 1)
        words = self.vocabulary["word"].gather(self.printed[ranges(places[longer], sizes[longer])]).to_frame()
        runs = words.group_by(pl.Series(np.repeat(longer, sizes[longer])), maintain_order=True).agg(
            pl.col("word").str.join(" ")
        )
        return quoted.scatter(longer, runs["word"]) if len(longer) else quoted

    def parts(self) -> Iterator[slice]:
        return (slice(first, min(first + _TOKENS_AT_ONCE, len(self))) for first in range(0, len(self), _TOKENS_AT_ONCE))

    def count(self, chosen: np.ndarray | None = None) -> np.ndarray:
        """How often each word now occurs, in all or among the `chosen` tokens."""
        counts = np.zeros(self.vocabulary.height, np.int64)
        for part in self.parts():
            counts += np.bincount(
                self.words[part] if chosen is None else self.words[part][chosen[part]], minlength=len(counts)
            )
        return counts

    def by_document(self, marked: np.ndarray) -> np.ndarray:
        return np.diff(np.searchsorted(np.flatnonzero(marked), self.bounds))

    def documents(self, places: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.bounds, places, "right") - 1

    def before(self, places: np.ndarray) -> np.ndarray:
        """The word before each place, which is the empty word where a sentence opens."""
        return np.where(self.opens_sentence[places], 0, self.words[places - 1])

    def after(self, places: np.ndarray) -> np.ndarray:
        following = (places + 1) % len(self)
        return np.where(self.opens_sentence[following], 0, self.words[following])

    def _prose(self) -> np.ndarray:
        is_stop_word = self["is_stop_word"] & (self["length"] > 1)
        if not is_stop_word.any():
            return np.ones(len(self), bool)
        marks, near = (
            np.pad(is_stop_word[self.words], _PROSE_REACH, "reflect").view(np.uint8),
            np.zeros(len(self), np.uint8),
        )
        for shift in range(2 * _PROSE_REACH + 1):
            near += marks[shift : shift + len(self)]
        return near >= _PROSE_STOP_WORDS


def _vocabulary(words: pl.Series, language: str) -> pl.DataFrame:
    """The words in alphabetical order, with the language's usual ones if an unknown word could stand for one."""
    lexicon = lexicon_of(language)
    own = lexicon.describe(words)
    if own.filter(~pl.col("is_listed"), pl.col("modern") < 1e-5, pl.col("word").str.contains(r"\p{L}{2}")).height:
        own = pl.concat([own, lexicon.usual_words.join(own, on="word", how="anti")])
    return own.sort("word")


def _cases(forms: pl.Series) -> np.ndarray:
    patterns = {Case.LOWER: r"^\P{Lu}*$", Case.CAPITAL: r"^\p{Lu}\P{Lu}*$", Case.CAPITALS: r"^\P{Ll}*$"}
    tests = [forms.str.contains(pattern).to_numpy() for pattern in patterns.values()]
    return np.select(tests, list(patterns), Case.OTHER).astype(np.uint8)
