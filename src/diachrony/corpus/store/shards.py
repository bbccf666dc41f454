"""A shard: the texts and tokens of some documents, in a folder named for its contents."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
lazy import pyarrow.parquet as pq

from diachrony.corpus.store.files import atomically, key_of_files, remove
from diachrony.corpus.store.integrity import CHECKED, Damaged, read_checked, reading
from diachrony.corpus.words.joining import with_words
from diachrony.corpus.words.tokenising import tokenise
from diachrony.sources.cleaning.repairs import Cleaned, clean
from diachrony.sources.cleaning.spelling import Spelling
from diachrony.sources.records import Document, ImportedTokens

# Small row groups let a concordance line be read without unpacking its shard.
_TOKENS_A_GROUP = 32_768
_CHARACTERS_A_GROUP = 100_000
IMPORTED = {
    "lemma": ("lemmas", pl.String),
    "tag": ("tags", pl.String),
    "pos": ("universal_tags", pl.String),
    "head": ("heads", pl.Int32),
    "relation": ("relations", pl.String),
    "original": ("originals", pl.String),
}


@dataclass(frozen=True)
class ShardJob:
    folder: Path
    documents: Sequence[Document]
    language: str
    spelling: Mapping[str, str]


def write_coded(folder: Path, tokens: pl.DataFrame, coded: list[str]) -> None:
    """Write `tokens.parquet`, with the columns `coded` replaced by `type`: a row number in `types.parquet`."""
    _write_types_and_tokens(folder, *_coded(tokens, coded))


def _coded(tokens: pl.DataFrame, coded: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    types = tokens.select(coded).unique(maintain_order=True).with_row_index("type")
    return types, tokens.join(types, on=coded, how="left", maintain_order="left", nulls_equal=True).drop(coded)


def _write_types_and_tokens(folder: Path, types: pl.DataFrame, tokens: pl.DataFrame) -> None:
    _write(types, folder / "types.parquet", [0])
    _write(tokens, folder / "tokens.parquet", list(range(0, tokens.height, _TOKENS_A_GROUP)))


def read_coded(folder: Path) -> pl.DataFrame:
    """The table that `write_coded` was given."""
    tokens = read_checked(folder / "tokens.parquet")
    types = read_checked(folder / "types.parquet").drop("type")
    with reading(folder / "tokens.parquet"):
        return tokens.hstack(types[tokens["type"]]).drop("type")


def _write(frame: pl.DataFrame, path: Path, group_starts: list[int]) -> None:
    table = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
    rising = {name: "DELTA_BINARY_PACKED" for name in ("start", "end") if name in frame.columns}
    with pq.ParquetWriter(path, table.schema, column_encoding=rising, **CHECKED) as writer:
        for start, stop in zip(group_starts, [*group_starts[1:], frame.height], strict=False):
            writer.write_table(table.slice(start, stop - start))


def _imported(tokens: ImportedTokens) -> pl.DataFrame:
    own = {"form": tokens.forms, "start": tokens.starts, "end": tokens.ends, "opens_sentence": tokens.opens_sentence}
    given = [pl.lit(getattr(tokens, field) and pl.Series(getattr(tokens, field)), kind).cast(kind).alias(name)
             for name, (field, kind) in IMPORTED.items()]  # fmt: skip
    opens = pl.col("opens_sentence") | (pl.int_range(pl.len()) == 0)
    return pl.DataFrame(own).with_columns(opens, *given)


def read_summary(folder: Path) -> dict[str, Any]:
    with reading(folder / "shard.json"):
        return dict(json.loads((folder / "shard.json").read_text(encoding="utf-8")))


def check_shard(folder: Path) -> None:
    """Raise `Damaged` unless the shard is there, with every file as it was written."""
    with reading(folder / "shard.json"):
        checksums = read_summary(folder)["files"].items()
    for name, checksum in checksums:
        with reading(folder / name):
            if key_of_files([folder / name]) != checksum:
                raise Damaged(folder / name)


def is_sound(folder: Path) -> bool:
    try:
        check_shard(folder)
    except Damaged:
        return False
    return True


def build_shard(job: ShardJob) -> dict[str, Any]:
    """Clean and tokenise the documents, unless their shard is there already. Returns the shard's summary."""
    if is_sound(job.folder):
        return read_summary(job.folder)
    spelling = Spelling(job.spelling, job.language)
    cleaned, imported = [], {}
    for place, document in enumerate(job.documents):
        if document.tokens is None:
            cleaned.append(clean(document.text, document.page_offsets, spelling))
        else:
            cleaned.append(Cleaned(document.text, document.page_offsets))
            imported[place] = _imported(document.tokens)
    return write_shard(job.folder, cleaned, [document.text for document in job.documents], imported, job.language)


def write_shard(
    folder: Path, cleaned: Sequence[Cleaned], sources: Sequence[str], imported: dict[int, pl.DataFrame], language: str
) -> dict[str, Any]:
    """Tokenise and store cleaned texts. `imported` has the tokens of those that brought their own, by place."""
    texts = [each.text for each in cleaned]
    is_imported = np.isin(np.arange(len(texts)), list(imported))
    tokens = tokenise(["" if place in imported else text for place, text in enumerate(texts)], language)
    if imported:
        given = [table.with_columns(document=pl.lit(place, pl.Int64)) for place, table in imported.items()]
        tokens = pl.concat([tokens, *given], how="diagonal_relaxed").sort("document", maintain_order=True)
    own = tokens.select("document", "form", pl.col("start", "end").cast(pl.Int32), "opens_sentence")
    types, own = with_words(*_coded(own, ["form"]), texts, is_imported)
    n_tokens = np.bincount(tokens["document"].to_numpy(), minlength=len(texts))
    table = pl.DataFrame(
        {"text": texts, "source_text": sources, "page_offsets": [each.page_offsets for each in cleaned]},
        schema_overrides={"page_offsets": pl.List(pl.UInt32)},
    ).with_columns(n_tokens=n_tokens)
    groups = np.cumsum([0, *map(len, texts[:-1])]) // _CHARACTERS_A_GROUP
    cleaning: Counter[str] = Counter()
    for each in cleaned:
        cleaning.update(each.counts)
    remove(folder)
    with atomically(folder) as temporary:
        temporary.mkdir()
        _write(table, temporary / "texts.parquet", np.unique(groups, return_index=True)[1].tolist())
        _write_types_and_tokens(temporary, types, own.drop("document"))
        if imported:
            _write(tokens.select(list(IMPORTED)), temporary / "imported.parquet", [0])
        summary = {
            "n_tokens": n_tokens.tolist(),
            "tagged": bool(imported) and not (tokens["lemma"].has_nulls() or tokens["tag"].has_nulls()),
            "cleaning": dict(cleaning),
            "files": {path.name: key_of_files([path]) for path in sorted(temporary.iterdir())},
        }
        (temporary / "shard.json").write_text(json.dumps(summary), encoding="utf-8")
    return summary


def read_imported(folder: Path) -> pl.DataFrame | None:
    """What the sources said of each token, null where they said nothing. None if no document brought its tokens."""
    return read_checked(folder / "imported.parquet") if "imported.parquet" in read_summary(folder)["files"] else None
