"""The words that keep a query company in each period, ranked by logDice (Rychlý 2008)."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from diachrony.analysis import Periodic, Tables, at_least, at_most, by_group
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.counts import all_counts, query_for
from diachrony.corpus.search.passages import around
from diachrony.corpus.search.query import Hits, never_occurs, search
from diachrony.corpus.search.variants import missed_variants
from diachrony.corpus.selection.periods import When
from diachrony.errors import DiachronyError, TooLittleData
from diachrony.stats.sampling import ranges

_HITS_AT_ONCE = 200_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    query: str
    period: When
    by: str | None
    unit: str
    span: int
    top: int
    min_count: int
    case_sensitive: bool
    regex: bool

    def __post_init__(self) -> None:
        at_least(1, span=self.span, top=self.top, min_count=self.min_count)
        at_most(100, span=self.span)
        if self.unit not in ("word", "standard", "lemma", "phrase"):
            raise DiachronyError(
                f"--unit {self.unit!r} is unknown for collocates. Choose word, standard, lemma or phrase."
            )


def collocates(corpus: Corpus, settings: Settings) -> Periodic[Settings]:
    corpus, periods, notes = corpus.divide(settings.period)
    matching = {"case_sensitive": settings.case_sensitive, "regex": settings.regex}
    matches = search(corpus, settings.query, **matching)
    notes += missed_variants(matches, settings.query, **matching)
    hits = matches.hits()
    if not len(hits):
        raise TooLittleData(never_occurs(corpus, settings.query, regex=settings.regex))
    unit = settings.unit
    column, matrix, period_of = corpus.column(unit), all_counts(corpus, unit).matrix, periods.of(corpus.days)

    def ranked(number: int, members: np.ndarray) -> pl.DataFrame:
        documents = np.flatnonzero(members & (period_of == number))
        own = hits[slice(*np.searchsorted(hits.document, np.searchsorted(period_of, [number, number + 1])))]
        own = own[members[own.document]]
        together = _near(corpus, own, column.ids, len(column.names), settings.span)
        found = np.flatnonzero((together >= settings.min_count) & column.is_word)
        alone = matrix[documents].sum(axis=0, dtype=np.float64)[found].astype(np.int64)
        table = pl.DataFrame({"collocate": column.names[found], "count": together[found], "collocate_count": alone})
        score = 14 + (2 * pl.col("count") / (len(own) + pl.col("collocate_count"))).log(2)
        table = table.with_columns(query_count=pl.lit(len(own), pl.Int64), log_dice=score)
        table = table.with_columns(query=query_for(unit, pl.col("collocate")))
        table = (
            table.sort("log_dice", "collocate", descending=[True, False]).head(settings.top).with_row_index("rank", 1)
        )
        return periods.frame[number].join(table, how="cross")

    def analyse(members: np.ndarray) -> Periodic[Settings]:
        table = pl.concat([ranked(number, members) for number in np.unique(period_of[hits.document]).tolist()])
        return Periodic(settings=settings, tables=Tables(collocates=table), periods=periods)

    return by_group(corpus, settings.by, analyse).with_notes_first(notes)


def _near(corpus: Corpus, hits: Hits, ids: np.ndarray, n_names: int, span: int) -> np.ndarray:
    """How often each word stands within `span` of a hit, in its sentence. A token near two hits counts once."""
    hits = hits[np.argsort(hits.start, kind="stable")]
    counts = np.zeros(n_names, np.int64)
    for sign, (low, high) in (
        (1, around(corpus, hits, span, in_sentence=True)),
        (-1, (hits.start, hits.start + hits.length)),
    ):
        low = np.maximum(low, np.concatenate([[0], np.maximum.accumulate(high)])[:-1])
        lengths = np.maximum(high - low, 0)
        for first in range(0, len(hits), _HITS_AT_ONCE):
            some = slice(first, first + _HITS_AT_ONCE)
            counts += sign * np.bincount(ids[ranges(low[some], lengths[some])], minlength=n_names)
    return counts
