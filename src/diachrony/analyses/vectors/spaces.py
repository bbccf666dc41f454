"""A corpus's chains, ready to be asked about words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.vectors.chains import Chain, Plan, train_chains
from diachrony.analysis import MIN_DOCUMENTS, at_least, at_most
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.query import never_occurs
from diachrony.corpus.selection.periods import Periods
from diachrony.corpus.store.files import atomically
from diachrony.corpus.words.languages import stop_words
from diachrony.errors import DiachronyError, TooLittleData
from diachrony.folding import fold_word
from diachrony.stats.geometry import distance_within
from diachrony.stats.shift import unit_length

LEAST_WORDS = 20
# Vectors start short and random. Early in training they grow, but all point the same way.
_LEAST_LENGTH, _LEAST_DISTANCE = 0.3, 0.1
TOKENS_A_PERIOD = 200_000


def require_word(corpus: Corpus, word: str) -> None:
    if not word or word not in corpus.column("standard").names:
        hint = "" if word.isalpha() else " Word vectors are for single words."
        raise DiachronyError(never_occurs(corpus, word) + hint)


@dataclass(frozen=True)
class Spaces:
    """`chains` starts with the real one. The others are controls."""

    corpus: Corpus
    periods: Periods
    words: pl.Series
    chains: list[Chain]
    plan: Plan

    @classmethod
    def train(cls, corpus: Corpus, periods: Periods, plan: Plan, n_controls: int, units: np.ndarray) -> Spaces:
        settings = plan.settings
        at_least(1, window=settings.window, negatives=settings.negatives, epochs=settings.epochs, controls=n_controls)
        at_least(1, min_count=settings.min_count, threads=plan.threads, dimensions=settings.dimensions)
        at_least(0, subsampling=settings.subsampling, seed=plan.seed)
        at_most(1024, dimensions=settings.dimensions, epochs=settings.epochs)
        at_most(50, window=settings.window, negatives=settings.negatives, controls=n_controls)
        if len(periods) > 500:
            raise DiachronyError(
                f"There are {len(periods):,} periods, and the limit for word vectors is 500. Give a longer --period."
            )
        words, chains = train_chains(corpus, periods.of(corpus.days), len(periods), plan, n_controls, units)
        spaces = cls(corpus, periods, words, chains, plan)
        if not spaces.usable.any():
            raise TooLittleData(
                f"No period has {MIN_DOCUMENTS} documents and {LEAST_WORDS} words that occur {settings.min_count} "
                "times, with enough text to train them. Give a longer --period, or more --epochs."
            )
        return spaces

    @cached_property
    def counts(self) -> np.ndarray:
        """(chains, periods, words)."""
        return np.array(
            [[chain.counts(number) for number in range(len(self.periods))] for chain in self.chains], np.int32
        )

    @cached_property
    def n_documents(self) -> np.ndarray:
        return np.bincount(self.chains[0].period, minlength=len(self.periods))

    @cached_property
    def n_tokens(self) -> np.ndarray:
        return np.bincount(self.chains[0].period, self.corpus.sizes, len(self.periods)).astype(np.int64)

    @cached_property
    def has_vector(self) -> np.ndarray:
        """(chains, periods, words)."""
        return self.counts >= self.plan.settings.min_count

    @cached_property
    def usable(self) -> np.ndarray:
        """The periods with enough text to be measured, and trained in every chain."""
        has_text = (self.n_documents >= MIN_DOCUMENTS) & (self.has_vector.sum(axis=2).min(axis=0) >= LEAST_WORDS)
        return np.array([has_text[period] and self._is_trained(period) for period in range(len(has_text))])

    def _is_trained(self, period: int) -> bool:
        for chain in self.chains:
            commonest = chain[period].vectors[:100]
            if np.median(np.linalg.norm(commonest, axis=1)) < _LEAST_LENGTH:
                return False
            if distance_within(unit_length(commonest))[0] < _LEAST_DISTANCE:
                return False
        return True

    @cached_property
    def persistent(self) -> np.ndarray:
        """Which words have a vector in every usable period, in every chain."""
        return np.asarray(self.has_vector[:, self.usable].all(axis=(0, 1)))

    @cached_property
    def is_content(self) -> np.ndarray:
        return ~self.words.is_in(list(stop_words(self.corpus.language))).to_numpy()

    def numbers(self, words: Sequence[str]) -> np.ndarray:
        """The words' places in the vocabulary. A word that occurs, but too seldom for any vector, gets -1."""
        return np.array([self._number(fold_word(word.strip(), self.corpus.language)) for word in words], np.int64)

    def _number(self, word: str) -> int:
        found = self.words.index_of(self.corpus.standard.word_for(word))
        if found is None:
            require_word(self.corpus, word)
        return -1 if found is None else found

    def of(self, word: str) -> Iterator[tuple[Any, np.ndarray | None]]:
        number = self.numbers([word])[0]
        for start, space in zip(self.periods.frame["start"], self.chains[0], strict=True):
            yield start, space.vectors[space.places[number]] if number >= 0 and space.places[number] >= 0 else None

    def export(self, folder: Path) -> Iterator[Path]:
        for start, space in zip(self.periods.frame["start"], self.chains[0], strict=True):
            if len(space.rows):
                table = pl.DataFrame(space.vectors).insert_column(0, self.words[space.rows].str.replace_all(r"\s", "_"))
                with atomically(folder / f"vectors-{start}.txt") as temporary, temporary.open("wb") as file:
                    file.write("{} {}\n".format(*space.vectors.shape).encode())
                    table.write_csv(file, separator=" ", include_header=False, quote_style="never")
                yield folder / f"vectors-{start}.txt"
