"""What the last ingest took, cleaned and could not use."""

from dataclasses import dataclass

from diachrony.analysis import Analysis, Tables
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.store.integrity import read_checked


@dataclass(frozen=True, kw_only=True)
class Account:
    """`reused` says that the sources were unchanged, so that nothing was read."""

    path: str
    reused: bool
    n_read: int
    n_new: int
    n_kept: int
    n_removed: int
    n_without_keyword: int
    cleaning: dict[str, int]
    n_documents: int
    n_tokens: int
    span: str


def last_ingest(corpus: Corpus) -> Analysis[Account]:
    record = corpus.store.manifest.ingest
    account = Account(
        path=str(corpus.path),
        reused=corpus.store.remembered("reused", bool),
        n_read=record["n_read"],
        n_new=record["n_new"],
        n_kept=record["n_kept"],
        n_removed=record["n_removed"],
        n_without_keyword=record.get("without_keyword", 0),
        cleaning=record["cleaning"],
        n_documents=len(corpus),
        n_tokens=corpus.n_tokens,
        span=corpus.span,
    )
    return Analysis(
        settings=account,
        tables=Tables(problems=read_checked(corpus.path / "problems.parquet"), standard=corpus.standard.totals),
    )
