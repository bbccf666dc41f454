"""The words of several tokens, such as "sea-water" or "#metoo", spelled out so that a regular expression can see them.

They are put together only with the marks that the expression names. So `.*ing` finds "being" in "well-being", and
`.*-being` finds the whole.
"""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.executor import run_threads
from diachrony.corpus.search import index
from diachrony.corpus.search.index import Column, Flag
from diachrony.corpus.search.matching.automaton import Test, Where
from diachrony.corpus.search.matching.patterns import ESCAPE_OR_CLASS
from diachrony.corpus.words.characters import UNSPACED
from diachrony.corpus.words.tokenising import compiled

MOST_TOKENS = 9
_TOKENS_AT_ONCE = 1 << 20
# Flags, counts, named classes, negated classes and ranges: their marks do not stand for themselves.
_SYNTAX = re.compile(r"\(\?[\w<>-]*[:)]|\{[\w,]*\}|\[:\w+:\]|\[\^[^\]]*\]|\w-\w(?=[^\[\]]*\])")
_MARK = rf"\\([^\w\s])|\\\w|([^\w\s.^$*+?()\[\]|]|_|{UNSPACED})"
_ANY_MARK = re.compile(r"\\W|(?<=\w)\.\??(?=\w)")


def joining_marks(pattern: str) -> list[str]:
    """The marks, and the characters of unspaced scripts, that a regular expression names."""
    bare = _SYNTAX.sub("", pattern)
    marks = {escaped or plain for escaped, plain in compiled(_MARK).findall(bare)} - {""}
    marks.update(mark for inside in re.findall(r"(?<!\\)\[([^\]]*)\]", bare) for mark in inside if mark in ".+*?$")
    return sorted(marks | {"-", "'"} if _ANY_MARK.search(bare) else marks)


def _sure_letters(pattern: str) -> str:
    """The longest run of Latin letters that every match of a regular expression has. There may be none."""
    outside = re.sub(r"\\[pPxuU](?:\{\w+\}|\w{1,8})|" + ESCAPE_OR_CLASS, " ", pattern)
    while (shorter := re.sub(r"\([^()]*\)", " ", outside)) != outside:
        outside = shorter
    return "" if "|" in outside else max(re.findall(r"[A-Za-z]+(?![?*{])", outside), key=len, default="")


def around(
    corpus: Corpus, column: Column, marks: list[str], pattern: str
) -> Iterator[tuple[int, np.ndarray, pl.Series]]:
    """The runs of attached words and `marks` that `pattern` might match: for each length, their starts and texts."""
    flags, ids = index.flags(corpus.store), column.ids
    has_mark = column.names.str.contains_any(marks).to_numpy()
    can_join = has_mark | column.names.str.contains(r"^\w|^$").to_numpy()
    stop = np.uint8(Flag.STOP if "." in marks else 0)

    letters = _sure_letters(pattern)
    has_letters = column.names.str.contains(f"(?i){letters}").to_numpy()

    def is_anchor(where: Where) -> np.ndarray:
        if len(letters) > 1:
            return has_letters.take(ids[where])
        return has_mark.take(ids[where]) | (flags[where] & stop != 0)

    def is_linked(positions: np.ndarray) -> np.ndarray:
        """Whether each token goes on from the one before it."""
        inside = positions.clip(1, len(ids) - 1)
        attached = flags[inside] & np.uint8(Flag.ATTACHED) != 0
        return (inside == positions) & attached & can_join[ids[inside]] & can_join[ids[inside - 1]]

    def text_at(positions: np.ndarray) -> pl.Series:
        # A stop that its token keeps is not in the word's name.
        names = column.names.gather(ids[positions])
        return (names.str.strip_suffix(".") + ".").zip_with(pl.Series(flags[positions] & stop != 0), names)

    def anchors(first: int) -> np.ndarray:
        return first + np.flatnonzero(is_anchor(slice(first, first + _TOKENS_AT_ONCE)))

    starts = np.concatenate([*run_threads(anchors, range(0, len(ids), _TOKENS_AT_ONCE))])
    for length in range(1, MOST_TOKENS + 1):
        if not len(starts):
            return
        word_starts = starts[(ids[starts] != 0) & (flags[starts + length - 1] & np.uint8(Flag.CONTINUED) == 0)]
        yield (
            length,
            word_starts,
            pl.select(pl.concat_str([text_at(word_starts + step) for step in range(length)])).to_series(),
        )
        longer = [starts[is_linked(starts)] - 1, starts[is_linked(starts + length)]]
        starts = pl.Series(np.concatenate(longer)).sort().unique(maintain_order=True).to_numpy()


def starting_at(starts: np.ndarray) -> Test:
    """The tokens at these positions, which are in rising order."""

    def test(where: Where) -> np.ndarray:
        if isinstance(where, slice):
            found = np.zeros(where.stop - where.start, bool)
            found[starts[slice(*np.searchsorted(starts, [where.start, where.stop]))] - where.start] = True
            return found
        return starts.take(np.searchsorted(starts, where), mode="clip") == where

    return test
