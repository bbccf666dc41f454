"""Every match of a query in its context."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from diachrony.analysis import Analysis, Tables, at_least, at_most, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.passages import passages
from diachrony.corpus.search.query import Hits, Matches, never_occurs, search
from diachrony.corpus.search.variants import missed_variants
from diachrony.errors import DiachronyError

SORTS = ("date", "left", "right", "match", "random")
PREVIEW = 25


@dataclass(frozen=True, kw_only=True)
class Settings:
    query: str
    context: int
    sort: str
    near: str | None
    limit: int | None
    skip: int
    by: str | None
    case_sensitive: bool
    regex: bool
    seed: int

    def __post_init__(self) -> None:
        at_least(0, context=self.context, limit=self.limit, skip=self.skip)
        at_most(1000, context=self.context)
        if self.sort not in SORTS:
            raise DiachronyError(f"--sort {self.sort!r} is unknown. Choose one of {', '.join(SORTS)}.")


@dataclass(frozen=True, kw_only=True)
class ConcordanceAnalysis(Analysis[Settings]):
    """`n_matches` and `n_documents` count what `near` keeps, and those that end in `_all` count the query itself."""

    n_matches: int
    n_documents: int
    n_matches_all: int
    n_documents_all: int
    shown: pl.DataFrame = field(repr=False)


def concordance(corpus: Corpus, settings: Settings) -> ConcordanceAnalysis:
    def find(query: str) -> Matches:
        return search(corpus, query, case_sensitive=settings.case_sensitive, regex=settings.regex)

    matches = every = find(settings.query)
    notes = [] if len(matches) else [never_occurs(corpus, settings.query, regex=settings.regex)]
    notes += missed_variants(matches, settings.query, case_sensitive=settings.case_sensitive, regex=settings.regex)
    if settings.near:
        matches = matches.near(find(settings.near), -settings.context, settings.context)
    groups = None if settings.by is None else corpus.values(settings.by)

    def lines(most: int | None) -> pl.DataFrame:
        stop = len(matches) if most is None else min(settings.skip + most, len(matches))
        hits = _in_order(corpus, matches, settings.sort, min(settings.skip, stop), stop, settings.seed)
        table = passages(corpus, hits, settings.context, in_sentence=False)
        return table if groups is None else table.with_columns(group=groups.gather(hits.document))

    shown = lines(PREVIEW if settings.limit is None else settings.limit)
    return ConcordanceAnalysis(
        settings=settings,
        tables=Tables(lines=(lambda: lines(None)) if settings.limit is None else shown),
        notes=notes,
        n_matches=len(matches),
        n_documents=int((matches.counts > 0).sum()),
        n_matches_all=len(every),
        n_documents_all=int((every.counts > 0).sum()),
        shown=shown,
    )


def _in_order(corpus: Corpus, matches: Matches, sort: str, first: int, stop: int, seed: int) -> Hits:
    """The matches from place `first` to `stop` in the chosen order. Only those that can fall there are sorted."""
    if sort == "date" or first == stop:
        return matches.hits(np.arange(first, stop))
    if sort == "random":
        return matches.hits(generator(seed).permutation(len(matches))[first:stop])
    words = corpus.column("word")

    def key(starts: np.ndarray, lengths: np.ndarray, step: int) -> np.ndarray:
        places = starts + {"left": -1 - step, "right": lengths + step, "match": np.minimum(step, lengths - 1)}[sort]
        return words.ids.take(places, mode="clip")

    leading = np.concatenate([key(*matches.spans(documents), 0) for documents in corpus.stretches()])
    sizes = np.zeros(len(words.names), np.int64)
    np.add.at(sizes, leading, 1)
    sizes = sizes[words.alphabetical]
    low, high = np.searchsorted(np.cumsum(sizes), [first, stop - 1], "right")
    wanted = np.zeros(len(words.names), bool)
    wanted[words.alphabetical[low : high + 1]] = True
    hits = matches.hits(np.flatnonzero(wanted[leading]))
    keys = pl.DataFrame({str(step): words.ranks[key(hits.start, hits.length, step)] for step in range(3)})
    order = keys.with_row_index().bottom_k(stop - int(sizes[:low].sum()), by=[*keys.columns, "index"])
    return hits[order.sort(*keys.columns, "index")["index"].to_numpy()[first - int(sizes[:low].sum()) :]]
