"""Who used a word first, and how it spread through authors and sources. These are counts, and no tests."""

from collections.abc import Callable

import numpy as np
import polars as pl

from diachrony.corpus.corpus import NOBODY, Corpus
from diachrony.corpus.search.passages import citations, passages
from diachrony.corpus.search.query import Matches
from diachrony.corpus.selection.origins import publication_field
from diachrony.corpus.selection.periods import Periods

_ATTESTATIONS = 10
_MEMBERS = pl.Schema({"role": pl.String, "name": pl.String, "document": pl.Int64})


def tables(matches: Matches, periods: Periods, members: np.ndarray) -> dict[str, Callable[[], pl.DataFrame]]:
    """`attestations`, `users` and `spread` for the documents marked in `members`, each made when it is asked for."""
    return {
        "attestations": lambda: attestations(matches, members),
        "users": lambda: users(matches, members),
        "spread": lambda: spread(matches, periods, members),
    }


def attestations(matches: Matches, members: np.ndarray) -> pl.DataFrame:
    """The first match in each of the earliest documents that have one."""
    documents = np.flatnonzero(matches.counts * members)[:_ATTESTATIONS]
    return passages(matches.corpus, matches.hits((np.cumsum(matches.counts) - matches.counts)[documents]))


def _writers(corpus: Corpus) -> pl.DataFrame:
    """A row for each named author and source of each document, in order of date."""

    def find() -> pl.DataFrame:
        fields = {"author": "author", "source": publication_field(corpus.documents)}
        parts = [
            corpus.memberships(field).select(role=pl.lit(role), name="value", document="document").cast(_MEMBERS)
            for role, field in fields.items()
            if field is not None and field in corpus.fields
        ]
        table = pl.concat([pl.DataFrame(schema=_MEMBERS), *parts])
        return table.filter(~pl.col("name").str.to_lowercase().is_in(NOBODY))

    return corpus.store.remembered(("writers", corpus.identity), find)


def _with_counts(matches: Matches, members: np.ndarray) -> pl.DataFrame:
    table = _writers(matches.corpus)
    documents = table["document"].to_numpy()
    return table.with_columns(count=matches.counts[documents].astype(np.int64)).filter(members[documents])


def users(matches: Matches, members: np.ndarray) -> pl.DataFrame:
    """Each author and source that has the word, in order of first use. Of one date, the steadiest user comes first."""
    corpus, has = matches.corpus, pl.col("count") > 0
    by_name = _with_counts(matches, members).group_by("role", "name")
    table = by_name.agg(
        pl.col("count").sum(),
        first=pl.col("document").filter(has).min(),
        n_documents_with=has.sum(),
        n_documents=pl.len(),
    ).drop_nulls("first")
    firsts = table["first"].to_numpy()
    table = table.hstack(citations(corpus, firsts).select("date", "id")).with_columns(day=corpus.days[firsts])
    table = table.sort("role", "day", "n_documents_with", "name", descending=[False, False, True, False])
    return table.select("role", "name", "date", "id", "count", pl.col("n_documents_with", "n_documents").cast(pl.Int64))


def spread(matches: Matches, periods: Periods, members: np.ndarray) -> pl.DataFrame:
    """By period, how many authors and sources there are, how many have the word, and how many for the first time."""
    table = _with_counts(matches, members)
    table = table.with_columns(period=periods.of(matches.corpus.days)[table["document"].to_numpy()])
    table = table.group_by("role", "name", "period").agg(has=pl.col("count").sum() > 0)
    first = pl.col("period").filter("has").min().over("role", "name")
    counts = table.with_columns(is_new=pl.col("period").eq_missing(first)).group_by("role", "period")
    grid = periods.frame.with_columns(period=pl.int_range(pl.len()))
    grid = table.select(pl.col("role").unique().sort()).join(grid, how="cross", maintain_order="left_right")
    grid = grid.join(
        counts.agg(n_active=pl.len(), n_using=pl.col("has").sum(), n_new=pl.col("is_new").sum()),
        on=["role", "period"],
        how="left",
        maintain_order="left",
    )
    grid = grid.drop("period").with_columns(pl.col("^n_.*$").fill_null(0).cast(pl.Int64))
    return grid.with_columns(share=pl.col("n_using") / pl.col("n_active"))
