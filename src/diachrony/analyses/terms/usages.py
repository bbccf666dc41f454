"""A term's usages: which are taken, and the sentence in which each is encoded."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from diachrony.analyses.terms.encoding.encoder import Context
from diachrony.analysis import generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.passages import around, excerpts
from diachrony.corpus.search.query import Hits, Matches, never_occurs, search
from diachrony.corpus.search.variants import missed_variants
from diachrony.corpus.selection import periods
from diachrony.corpus.selection.periods import Periods
from diachrony.corpus.words.languages import stop_words
from diachrony.corpus.words.sentences import LONGEST_SENTENCE
from diachrony.errors import TooLittleData
from diachrony.stats.sampling import quota, sample_by_group


@dataclass(frozen=True)
class Usages:
    """`hits` are the usages taken, in order of date: all of `matches`, or at most `most_a_period` from each period."""

    corpus: Corpus
    periods: Periods
    matches: Matches
    hits: Hits
    most_a_period: int | None
    notes: list[str]

    @property
    def period(self) -> np.ndarray:
        return self.periods.of(self.corpus.days)[self.hits.document]


def find_usages(
    corpus: Corpus, query: str, *, period: Any, most: int | None, min_usages: int, seed: int, **matching: bool
) -> Usages:
    """The usages of a query, sampled evenly over the periods if there are more than `most`."""
    matches = search(corpus, query, **matching)
    if not len(matches):
        raise TooLittleData(never_occurs(corpus, query, regex=matching.get("regex", False)))
    held = matches.counts > 0
    width = periods.choose(corpus.days[held], corpus.precision, matches.counts[held], 2 * min_usages)
    # Usages that lie close together must not cut a long corpus into days. It then has its own periods.
    n_periods = (corpus.days[-1] - corpus.days[0]).astype(np.int64) / width.days
    is_too_fine = np.ptp(corpus.days[held]) < periods.DAY or n_periods >= periods.MOST_PERIODS - 1
    inside, division, notes = corpus.divide(period, width=None if is_too_fine else width)
    if len(inside) < len(corpus):
        matches = search(inside, query, **matching)
    notes += missed_variants(matches, query, **matching)
    period_of = np.repeat(division.of(inside.days), matches.counts)
    if most is None or len(matches) <= most:
        return Usages(inside, division, matches, matches.hits(), None, notes)
    each = max(quota(np.bincount(period_of), most), min_usages)
    hits = matches.hits(sample_by_group(period_of, each, generator(seed)))
    notes.append(
        f"These results rest on a random sample of {len(hits):,} of the {len(matches):,} usages, at most {each:,} a "
        f"period (seed {seed}). Take them all with --all-usages."
    )
    return Usages(inside, division, matches, hits, each, notes)


def contexts_of(corpus: Corpus, hits: Hits, reach: int = LONGEST_SENTENCE, *, standard: bool = True) -> list[Context]:
    """Each hit in its sentence, up to `reach` tokens each way, with runs of white space made one space."""
    lines = excerpts(corpus, hits, *around(corpus, hits, reach, in_sentence=True), standard=standard)
    lines = lines.select(lines[name].str.replace_all(r"\s+", " ") for name in ("left", "match", "right"))
    return [
        Context(left + match + right, ((len(left), len(left) + len(match)),)) for left, match, right in lines.rows()
    ]


def background(corpus: Corpus, n: int, seed: int) -> Hits:
    """Up to `n` content words drawn at random from the running text."""
    words, ends = corpus.column("standard"), np.cumsum(corpus.sizes)
    numbers = generator(seed).integers(ends[-1], size=20 * n)
    document = np.searchsorted(ends, numbers, "right")
    starts = corpus.starts[document] + numbers - (ends - corpus.sizes)[document]
    content = words.is_content(stop_words(corpus.language))[words.ids[starts]]
    return Hits(document, starts, np.ones_like(starts), np.zeros_like(starts))[np.argsort(~content, kind="stable")[:n]]
