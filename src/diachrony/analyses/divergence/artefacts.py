"""How much of a change survives without the words that a break in the quality of the text affects."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from diachrony.analyses.divergence.contrast import Contrast
from diachrony.analyses.divergence.sliding import Sliding
from diachrony.analysis import generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.counts import all_counts
from diachrony.corpus.selection import periods
from diachrony.corpus.standard.lexicon import lexicon_of
from diachrony.corpus.standard.rules import SCANNING
from diachrony.inference.chance import LEVEL
from diachrony.stats.sampling import ranges

LITTLE = 1 / 3
# A word is affected if this share of it is misread on either side, or if its share of capitals moves this far.
_MISREAD, _CAPITALS = 0.05, 0.25
# A word that no dictionary has is taken for a real term from so many uses on.
_LEAST_USES_OF_TERM = 50


@dataclass(frozen=True)
class Survival:
    """The `share` of the excess that is left, and whether that is still beyond chance."""

    day: np.datetime64
    date: str
    share: float
    is_beyond_chance: bool

    @property
    def is_artefact(self) -> bool:
        return self.share < LITTLE or not self.is_beyond_chance


def _misread(side: Corpus, counts: np.ndarray) -> np.ndarray:
    """For each printed word, whether on this side it is often a misreading, misread, or in a running head."""
    words = side.column("word")
    errors = side.standard.within(side.starts, side.starts + side.sizes).filter(
        pl.col("kind").is_in([*SCANNING, "running head"])
    )
    positions = errors["position"].to_numpy()
    meant = side.column("standard").ids[positions]
    n_errors = sum(np.bincount(ids, minlength=len(counts))[: len(counts)] for ids in (words.ids[positions], meant))
    return np.asarray(n_errors > _MISREAD * counts)


def _capitals(side: Corpus, counts: np.ndarray) -> np.ndarray:
    """For each printed word, the share of its uses that reach the tagger with a capital."""
    words, cased = side.column("word"), side.column("cased token")
    has_capital, found = cased.names.str.contains(r"^\p{Lu}").to_numpy(), np.zeros(len(counts))
    for documents in side.stretches():
        positions = ranges(side.starts[documents], side.sizes[documents])
        found += np.bincount(words.ids[positions], has_capital[cased.ids[positions]], len(counts))
    lowered = side.standard.within(side.starts, side.starts + side.sizes).filter(
        pl.col("form").str.contains(r"^\p{Ll}")
    )
    positions = lowered["position"].to_numpy()
    found -= np.bincount(words.ids[positions], has_capital[cased.ids[positions]], len(counts))
    return np.where(counts > 0, found / counts.clip(min=1), np.nan)


def affected_words(past: Corpus, future: Corpus, *, for_tags: bool) -> np.ndarray:
    """For each printed word: misread, rare and in no dictionary, or no word. For tags, also changed in its capitals."""
    words, counts = past.column("word"), [all_counts(side, "word").totals for side in (past, future)]
    total = counts[0] + counts[1]
    rare = words.names.filter((total > 0) & (total < _LEAST_USES_OF_TERM) & words.looks_like_word)
    unknown = lexicon_of(past.language).describe(rare).filter(~pl.col("is_listed"))["word"]
    is_usual = words.names.str.contains("^[ai]$").to_numpy()
    affected = words.names.is_in(unknown.implode()).to_numpy() | ~(words.is_word | is_usual)
    affected |= _misread(past, counts[0]) | _misread(future, counts[1])
    if for_tags:
        affected |= np.abs(_capitals(past, counts[0]) - _capitals(future, counts[1])) >= _CAPITALS
    affected[0] = False
    return affected


class Breaks:
    """The `days` on which the quality of the text breaks, as a curve's dates see them."""

    def __init__(self, sliding: Sliding, days: np.ndarray, timeline: pl.DataFrame) -> None:
        self._sliding, self._days, self._timeline = sliding, days, timeline
        self.survival = cache(self._survival)

    def near(self, point: int) -> np.datetime64 | None:
        """The nearest break within half a window of a date."""
        windows = self._sliding.windows
        distances = np.abs(self._days - windows.edges[point, 1]).astype(int)
        return self._days[distances.argmin()] if (distances <= windows.window.days / 2 + 1).any() else None

    def date(self, point: int) -> str | None:
        day = self.near(point)
        return None if day is None else str(periods.shown(np.array([day]), self._sliding.windows.unit)[0])

    def _survival(self, point: int) -> Survival | None:
        """None where no break is near, or nothing was found."""
        sliding, excess, day = self._sliding, self._timeline["future_excess"][point], self.near(point)
        if day is None or not excess or not excess > 0:
            return None
        counts, settings = sliding.contrast.counts, sliding.settings
        rows = [sliding.rows(point, direction) for direction in ("past", "future")]
        sides = [counts.corpus.subset(np.isin(np.arange(len(counts.corpus)), each)) for each in rows]
        both = np.concatenate(rows)
        left = counts.without(affected_words(*sides, for_tags=counts.unit == "pos3"), both)
        later = np.arange(len(both)) >= len(rows[0])
        past, future = (np.flatnonzero((left.sizes > 0) & each) for each in (~later, later))
        if min(len(past), len(future)) < settings.min_documents:
            return Survival(day, str(self.date(point)), 0, False)
        contrast = Contrast(left, sliding.contrast.chance[both], settings, sliding.contrast.names)
        bits = contrast.measure(contrast.side(past), contrast.side(future))[0]["future"]
        test = contrast.test(past, future, generator(settings.seed, 31, point), settings.shuffles)
        # Bits are for a token, and fewer tokens are left.
        rest = test.columns("future", bits)["future_excess"] * left.sizes.sum() / counts.sizes[both].sum()
        return Survival(day, str(self.date(point)), float(np.clip(np.nan_to_num(rest / excess), 0, 1)), test.p < LEVEL)
