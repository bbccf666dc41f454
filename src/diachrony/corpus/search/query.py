"""Search a corpus. Every command that takes a query comes here, and `matching` does the work."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search import index
from diachrony.corpus.search.matching.parsing import parse
from diachrony.corpus.search.matching.patterns import Near, Phrase, Query, values
from diachrony.corpus.search.matching.scanning import scan
from diachrony.errors import did_you_mean
from diachrony.folding import fold_word
from diachrony.stats.sampling import ranges
from diachrony.wording import listed


@dataclass(frozen=True)
class Hits:
    """Some matches: each one's document, first position, length in tokens, and alternative of the query."""

    document: np.ndarray
    start: np.ndarray
    length: np.ndarray
    part: np.ndarray

    @classmethod
    def joined(cls, parts: list[Hits]) -> Hits:
        return cls(*map(np.concatenate, zip(*(vars(each).values() for each in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, chosen: np.ndarray | slice) -> Hits:
        return Hits(self.document[chosen], self.start[chosen], self.length[chosen], self.part[chosen])


@dataclass(frozen=True)
class Matches:
    """All matches of a query in a corpus, numbered in order of date.

    `starts` are positions in rising order. Each match has its length in `lengths`, and in `part_numbers` the place of
    its alternative in `parts`.
    """

    corpus: Corpus
    parts: list[str]
    starts: np.ndarray
    lengths: np.ndarray
    part_numbers: np.ndarray

    def before(self, positions: np.ndarray) -> np.ndarray:
        """How many matches in the whole store start before each position."""
        return np.searchsorted(self.starts, positions.astype(self.starts.dtype))

    @cached_property
    def _firsts(self) -> np.ndarray:
        return self.before(self.corpus.starts)

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of matches in each document."""
        return self.before(self.corpus.starts + self.corpus.sizes) - self._firsts

    def __len__(self) -> int:
        return int(self.counts.sum())

    def hits(self, numbers: np.ndarray | None = None) -> Hits:
        """The matches with these numbers, or all of them."""
        if numbers is None:
            document, places = np.repeat(np.arange(len(self.counts)), self.counts), ranges(self._firsts, self.counts)
        else:
            ends = np.cumsum(self.counts)
            document = np.searchsorted(ends, numbers, "right")
            places = numbers + (self._firsts - ends + self.counts)[document]
        columns = (self.starts, self.lengths, self.part_numbers)
        return Hits(document, *(column[places].astype(np.int64) for column in columns))

    def spans(self, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first position and the length of every match in some documents: less than `hits` gives, and sooner."""
        places = ranges(self._firsts[documents], self.counts[documents])
        return self.starts.take(places), self.lengths[places]

    def near(self, other: Matches, low: int, high: int, *, in_sentence: bool = False) -> Matches:
        """Those with a match of `other` from `low` to `high` tokens away, in their document. Left is negative."""
        hits, corpus = self.hits(), self.corpus
        last = hits.start + hits.length - 1
        if in_sentence:
            first, stop = index.sentence_bounds(corpus.store, hits.start)
        else:
            first = corpus.starts[hits.document]
            stop = first + corpus.sizes[hits.document]

        def any_between(positions: np.ndarray, lowest: np.ndarray, highest: np.ndarray) -> np.ndarray:
            bounds = np.array([np.maximum(lowest, first), np.minimum(highest + 1, stop)])
            return np.diff(np.searchsorted(positions, bounds), axis=0)[0] > 0

        on_left = any_between(other.starts + other.lengths - 1, hits.start + low, hits.start + min(high, -1))
        on_right = any_between(other.starts, last + max(low, 1), last + high)
        return self.only(np.sort(ranges(self._firsts, self.counts)[on_left | on_right]))

    def only(self, chosen: np.ndarray) -> Matches:
        """Those at some places of `starts`."""
        return replace(
            self, starts=self.starts[chosen], lengths=self.lengths[chosen], part_numbers=self.part_numbers[chosen]
        )


def search(corpus: Corpus, query: str, *, case_sensitive: bool = False, regex: bool = False) -> Matches:
    """Find a query. It matches whole words, and a phrase stays inside a sentence."""
    return _search(corpus, parse(query, case_sensitive=case_sensitive, regex=regex))


def _search(corpus: Corpus, query: Query) -> Matches:
    parts = list(dict.fromkeys(part.text for part in query))
    found = [_find(corpus, part) for part in query]
    starts, lengths = found[0]
    # Matches of one phrase and one length cannot lie inside each other, and a common word has millions.
    if len(query) == 1 and not any(lengths.strides):
        return Matches(corpus, parts, starts, lengths, np.broadcast_to(np.int8(0), len(starts)))
    places = np.array([parts.index(part.text) for part in query], np.int32)
    numbers = np.repeat(places, [len(starts) for starts, _ in found])
    starts, lengths = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(starts, kind="stable")
    starts = starts[order]
    chosen = np.flatnonzero(np.diff(np.maximum.accumulate(starts + lengths[order]), prepend=-1))
    # Of those that are left at one position, the last is the longest.
    if lengths.min(initial=1) < lengths.max(initial=1):
        chosen = chosen[np.diff(starts[chosen], append=-1) != 0]
    order = order[chosen]
    return Matches(corpus, parts, starts[chosen], lengths[order], numbers[order])


def _find(corpus: Corpus, part: Phrase | Near) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(part, Phrase):
        return scan(corpus, part)
    first, second = _search(corpus, part.first), _search(corpus, part.second)
    matches = first.near(second, part.low, part.high, in_sentence=part.in_sentence)
    return matches.starts, matches.lengths


def never_occurs(corpus: Corpus, query: str, *, regex: bool = False) -> str:
    """A sentence for a query without matches, with near spellings of its words, or the tags that there are."""
    hints = []
    for value in list(dict.fromkeys(values(parse(query, regex=regex))))[:3]:
        names, word = corpus.column(value.attribute).names, fold_word(value.text, corpus.language)
        if value.attribute not in ("word", "standard", "lemma"):
            hints.append(f" The values of {value.attribute} are {listed(names.slice(1).sort(), 60)}.")
        elif len(word) >= 3 and word.isalpha() and word not in names:
            alike = names.str.starts_with(word[:2]) | names.str.ends_with(word[-3:])
            close = (names.str.len_chars().cast(pl.Int64) - len(word)).abs() <= 2
            hints.append(did_you_mean(word, names.filter(alike & close).head(20_000)))
    return f"{query!r} does not occur in these documents.{''.join(dict.fromkeys(hints))}"
