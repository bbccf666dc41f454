"""What standardising has changed, word by word, with counts and examples."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from diachrony.analysis import Analysis, Tables
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.passages import date_text, passages
from diachrony.corpus.search.query import Hits
from diachrony.corpus.standard import corrections
from diachrony.errors import DiachronyError
from diachrony.wording import plural

_SHOWN_OF_A_KIND, _CONTEXT = 8, 6


@dataclass(frozen=True, kw_only=True)
class Settings:
    corrections: str | None


@dataclass(frozen=True, kw_only=True)
class SpellingAnalysis(Analysis[Settings]):
    """`shown` has the commonest rows of each kind."""

    n_tokens: int
    corrections_file: str
    shown: pl.DataFrame = field(repr=False)


def with_examples(corpus: Corpus, table: pl.DataFrame) -> pl.DataFrame:
    """Some rows of the table of standard forms, each with its dates and an example."""
    corpus = corpus.whole
    starts, order = table["position"].to_numpy(), np.argsort(corpus.starts)
    documents = order[np.searchsorted(corpus.starts[order], starts, "right") - 1]
    lines = passages(
        corpus, Hits(documents, starts, table["size"].to_numpy(), np.zeros_like(starts)), _CONTEXT, in_sentence=False
    )
    dates = corpus.documents.select(date_text()).to_series()
    table = table.select(
        "printed",
        "standard",
        pl.col("kind").cast(pl.String),
        "count",
        "n_documents",
        first=dates.gather(table["first"]),
        last=dates.gather(table["last"]),
    )
    return table.hstack(
        lines.select(
            example=pl.format("{} [{}] {}", "left", "match", "right").str.strip_chars(),
            id="id",
            offset="offset",
            match="match",
        )
    )


def spellings(corpus: Corpus, settings: Settings) -> SpellingAnalysis:
    store, notes = corpus.store, []
    if not store.manifest.standardise:
        raise DiachronyError("This corpus has no standard forms. To make them, ingest it again with --standardise.")
    if settings.corrections:
        n_new = corrections.add_corrections(store, Path(settings.corrections).expanduser(), corpus.standard.table)
        notes.append(f"Took {plural(n_new, 'new correction')} from {settings.corrections}.")
    whole, table = corpus.whole, corpus.standard.table
    if len(corpus) < len(whole):
        notes.append("The standard forms are those of the whole corpus, whichever documents are chosen.")
    return SpellingAnalysis(
        settings=settings,
        tables=Tables(spellings=lambda: with_examples(corpus, table), totals=corpus.standard.totals),
        notes=notes,
        n_tokens=whole.n_tokens,
        corrections_file=str(corrections.file_of(store)),
        shown=with_examples(corpus, table.filter(pl.int_range(pl.len()).over("kind") < _SHOWN_OF_A_KIND)),
    )
