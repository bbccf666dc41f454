"""The query language: words, phrases, prefixes, lemmas and tags, and alternatives joined by `|`."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from diachrony.corpus import index
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.executor import run_threads
from diachrony.corpus.tokenising import LONGEST_RUN, split_run
from diachrony.errors import DiachronyError, did_you_mean
from diachrony.stats.sampling import ranges

_PREFIXED = re.compile(r"(word|lemma|tag|pos|grammar):(.+)", re.IGNORECASE)
_TOKENS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class _Element:
    """One token of a phrase: the ids that it may have in a column."""

    column: index.Column
    wanted: np.ndarray
    punctuation: bool = False

    def holds(self, ids: np.ndarray) -> np.ndarray:
        return ids == self.wanted[0] if len(self.wanted) == 1 else self._table.take(ids)

    @cached_property
    def _table(self) -> np.ndarray:
        table = np.zeros(len(self.column.names), bool)
        table[self.wanted] = True
        return table


@dataclass(frozen=True)
class Hits:
    """Some matches: each one's document, first position, length in tokens, and alternative of the query."""

    document: np.ndarray
    start: np.ndarray
    length: np.ndarray
    part: np.ndarray

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Hits":
        return Hits(self.document[chosen], self.start[chosen], self.length[chosen], self.part[chosen])


@dataclass(frozen=True)
class Matches:
    """All matches of a query in a corpus, numbered in order of date.

    `starts` are positions in rising order, and `kinds` says which phrase matched at each: one of these `lengths`,
    from the alternative at `part_numbers` in `parts`.
    """

    corpus: Corpus
    parts: list[str]
    starts: np.ndarray
    kinds: np.ndarray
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
        kinds = self.kinds[places]
        return Hits(document, self.starts[places].astype(np.int64), self.lengths[kinds], self.part_numbers[kinds])

    def spans(self, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray | int]:
        """The first position and the length of every match in some documents: less than `hits` gives, and sooner."""
        places = ranges(self._firsts[documents], self.counts[documents])
        lengths = int(self.lengths[0]) if len(self.lengths) == 1 else self.lengths[self.kinds[places]]
        return self.starts.take(places), lengths

    def near(self, other: "Matches", reach: int) -> "Matches":
        """Those with a match of `other` that starts within `reach` tokens of them, in their document."""
        hits, corpus = self.hits(), self.corpus
        first, stop = corpus.starts[hits.document], hits.start + hits.length
        edges = [np.maximum(hits.start - reach, first), hits.start, stop]
        edges.append(np.minimum(stop + reach, first + corpus.sizes[hits.document]))
        found = np.diff(other.before(np.array(edges)), axis=0)
        kept = np.sort(ranges(self._firsts, self.counts)[found[0] + found[2] > 0])
        return replace(self, starts=self.starts[kept], kinds=self.kinds[kept])


def _merged(found: list[np.ndarray], lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions in order, each with the list it came from. A match inside a longer one is dropped."""
    if len(found) == 1:
        return found[0], np.broadcast_to(np.int8(0), len(found[0]))
    longest_first = np.argsort(-lengths, kind="stable")
    starts = np.concatenate([found[kind] for kind in longest_first])
    order = np.argsort(starts, kind="stable")
    starts, kinds = starts[order], np.repeat(longest_first, [len(found[kind]) for kind in longest_first])[order]
    kept = np.diff(np.maximum.accumulate(starts + lengths[kinds]), prepend=-1) > 0
    return starts[kept], kinds[kept]


def parts_of(query: str, regex: bool = False) -> list[str]:
    """The alternatives of a query."""
    text = unicodedata.normalize("NFC", query)
    parts = [part.strip() for part in ([text] if regex else text.split("|"))]
    parts = [re.sub(r'^["“„]|["”“]$', "", part).strip() or part for part in parts]
    if not all(parts):
        raise DiachronyError(f'The query {query!r} has an empty part. Write air, "fixed air", phlogist* or gas|gaz.')
    return list(dict.fromkeys(parts))


def search(corpus: Corpus, query: str, *, case_sensitive: bool = False, regex: bool = False) -> Matches:
    """Find a query. It matches whole tokens, and a phrase of words stays inside a sentence."""
    parts = parts_of(query, regex)
    phrases = [(n, each) for n, part in enumerate(parts) for each in _phrases(corpus, part, case_sensitive, regex)]
    lengths = np.array([len(phrase) for _, phrase in phrases])
    starts, kinds = _merged([_positions(corpus, phrase) for _, phrase in phrases], lengths)
    return Matches(corpus, parts, starts, kinds, lengths, np.array([number for number, _ in phrases]))


def _phrases(corpus: Corpus, part: str, case_sensitive: bool, regex: bool) -> list[list[_Element]]:
    """The ways that `part` may be tokenised: as spaCy does it, and unsplit, as imported tokens may have it."""
    split: list[_Element] = []
    unsplit: list[_Element] = []
    for item in part.split():
        prefixed = _PREFIXED.fullmatch(item)
        field, value = (prefixed[1].lower(), prefixed[2]) if prefixed else ("word", item)
        column = corpus.column("form" if field == "word" and case_sensitive else field)
        fold = not (field == "word" and case_sensitive)
        whole = _element(column, value, fold, regex)
        unsplit.append(whole)
        if field != "word" or regex or (value.strip("*").isalpha() and len(whole.wanted)):
            split.append(whole)
        else:
            # A letter stands in for the star, which spaCy would split off.
            pieces = split_run(value[:LONGEST_RUN].replace("*", "ǂ"), corpus.language)
            split += [_element(column, piece.replace("ǂ", "*"), fold, False) for piece in pieces]
    return [split] if len(split) == len(unsplit) else [split, unsplit]


def _element(column: index.Column, value: str, fold: bool, regex: bool) -> _Element:
    if not regex and value.isalpha() and value == value.lower() and column.is_lower:
        return _Element(column, (column.names == value).arg_true().to_numpy())
    pattern = value if regex else pl.escape_regex(value).replace(r"\*", ".*") if value != "*" else ".+"
    if not regex:
        pattern = re.sub("['’]", "['’]", pattern)
    try:
        matching = column.names.str.contains(f"{'(?i)' * fold}^(?:{pattern})$")
    except pl.exceptions.PolarsError:
        raise DiachronyError(f"{value!r} is not a regular expression. Mend it, or leave out --regex.") from None
    wanted = matching.arg_true().to_numpy()
    return _Element(column, wanted[wanted > 0], punctuation=value in ".!?")


def _positions(corpus: Corpus, phrase: list[_Element]) -> np.ndarray:
    kind = np.int32 if corpus.store.shard_starts[-1] < 2**31 - 1000 else np.int64
    if not all(len(element.wanted) for element in phrase):
        return np.zeros(0, kind)
    # Ids are given in order of first appearance, so the element with the highest is likely the rarest.
    lead = max(range(len(phrase)), key=lambda place: int(phrase[place].wanted[0]))
    low, high = int(corpus.starts.min()), int((corpus.starts + corpus.sizes).max()) - len(phrase) + 1

    punctuated = any(element.punctuation for element in phrase)
    ends = (
        np.sort(corpus.starts + corpus.sizes) if punctuated or len(phrase) == 1 else index.sentence_starts(corpus.store)
    )

    def scan(first: int) -> np.ndarray:
        ids = phrase[lead].column.ids[first + lead : min(first + _TOKENS_AT_ONCE, high) + lead]
        starts = np.flatnonzero(phrase[lead].holds(ids))
        starts += first
        for place, element in enumerate(phrase):
            if place != lead:
                starts = starts[element.holds(element.column.ids.take(starts + place))]
        if len(phrase) > 1:
            starts = starts[starts + len(phrase) <= ends[np.searchsorted(ends, starts, "right")]]
        return starts.astype(kind)

    chunks = range(low, high, _TOKENS_AT_ONCE)
    return np.concatenate([np.zeros(0, kind), *(run_threads if len(chunks) > 8 else map)(scan, chunks)])


def never_occurs(corpus: Corpus, query: str) -> str:
    """A sentence for a query without matches, with near spellings of its words."""
    names = corpus.column("word").names
    hints = ""
    for word in re.findall(r"(?<![:\w])[^\W\d]{3,}(?![:\w])", query.lower())[:3]:
        if word not in names:
            alike = names.str.starts_with(word[:2]) | names.str.ends_with(word[-3:])
            close = (names.str.len_chars().cast(pl.Int64) - len(word)).abs() <= 2
            hints += did_you_mean(word, names.filter(alike & close).head(20_000))
    return f"{query!r} does not occur in these documents.{hints}"
