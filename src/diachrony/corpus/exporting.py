"""Write a corpus out: its documents as a table, or its tokens as VRT or CoNLL-U."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
lazy import pyarrow.parquet as pq

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.passages import date_text, document_tokens
from diachrony.corpus.store.fields import as_cells
from diachrony.corpus.store.files import atomically
from diachrony.corpus.store.integrity import read_checked
from diachrony.corpus.store.shards import IMPORTED
from diachrony.errors import DiachronyError
from diachrony.progress import track
from diachrony.sources.formats.conllu import write_conllu
from diachrony.sources.formats.vrt import write_vrt
from diachrony.sources.records import Date, Document, ImportedTokens

_TOKEN_WRITERS = {".vrt": write_vrt, ".conllu": write_conllu}
_TABLES = (".csv", ".tsv", ".jsonl", ".parquet")


def export(corpus: Corpus, path: Path, *, tags: bool, source_text: bool) -> None:
    kind = path.suffix.lower()
    if kind not in (*_TABLES, *_TOKEN_WRITERS):
        raise DiachronyError(f"--out {path.name}: the ending must be one of {', '.join([*_TABLES, *_TOKEN_WRITERS])}.")
    with atomically(path) as temporary:
        if kind == ".parquet":
            _write_parquet(_tables(corpus, source_text), temporary)
            return
        with temporary.open("w", encoding="utf-8", newline="") as file:
            if kind in _TOKEN_WRITERS:
                _TOKEN_WRITERS[kind](track(_documents(corpus, tags), "Exporting documents", len(corpus)), file)
                return
            for number, table in enumerate(_tables(corpus, source_text)):
                if kind == ".jsonl":
                    file.write(table.write_ndjson())
                else:
                    file.write(
                        as_cells(table).write_csv(include_header=not number, separator="\t" if kind == ".tsv" else ",")
                    )


def _write_parquet(tables: Iterator[pl.DataFrame], path: Path) -> None:
    first = next(tables).to_arrow()
    with pq.ParquetWriter(path, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table.to_arrow())


def _tables(corpus: Corpus, source_text: bool) -> Iterator[pl.DataFrame]:
    column = "source_text" if source_text else "text"
    for (name,), documents in corpus.documents.group_by("shard", maintain_order=True):
        texts = read_checked(corpus.store.shard(name) / "texts.parquet", [column])[column]
        yield documents.select("id", date_text(), *corpus.fields, text=texts.gather(documents["shard_row"]))


def _documents(corpus: Corpus, tags: bool) -> Iterator[Document]:
    dates = corpus.documents.select(date_text()).to_series()
    for place, text, tokens in document_tokens(corpus, tags=tags):
        row = corpus.documents.row(place, named=True)
        known = {
            field: tokens[name].to_list()
            for name, (field, _) in IMPORTED.items()
            if name in tokens.columns
            and not tokens[name].has_nulls()
            and (name == "head" or (tokens[name] != "").any())
        }
        own = [tokens[name].to_list() for name in ("form", "start", "end", "opens_sentence")]
        metadata = {name: row[name] for name in corpus.fields if row[name] is not None}
        date = Date(row["date"], row["date_precision"], dates[place])
        yield Document(
            row["id"], date, text, row["source_file"], metadata=metadata, tokens=ImportedTokens(*own, **known)
        )
