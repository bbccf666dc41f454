"""Bring a corpus of format version 1 to version 2, from the texts that it stores.

Version 2 divides texts into other tokens. So every shard is written again, beside the old one, and replacing the
manifest makes the change. Until then the corpus is as it was, and a run that was killed finds its shards again.

Topic models and named clusters were made from the old tokens. What is needed to know them again is kept with them.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from diachrony.corpus import executor
from diachrony.corpus.store import carrying
from diachrony.corpus.store.files import key, locked, remove
from diachrony.corpus.store.integrity import Damaged, read_checked
from diachrony.corpus.store.layout import VERSION, Manifest, Shard, read_manifest, remove_unused, write_documents
from diachrony.corpus.store.shards import check_shard, is_sound, read_coded, read_imported, read_summary, write_shard
from diachrony.corpus.words.segmenting import missing_extra
from diachrony.progress import say, track
from diachrony.sources.cleaning.repairs import Cleaned, clean
from diachrony.sources.cleaning.spelling import Spelling

# This file stands in the corpus from before the first new shard until the last old one is gone.
_UNDER_WAY = ".migrating"
_WITH_OWN_TOKENS = r"(?i)\.(?:vrt|vert|conllu?)(?:\.gz)?$"
_PAGE_OPENING = 40


@dataclass(frozen=True)
class _Job:
    """`documents` are the rows of the table of documents that lie in the shard `old`."""

    old: Path
    new: Path
    documents: pl.DataFrame
    manifest: Manifest


def _has_old_tokens(manifest: Manifest) -> bool:
    """A corpus that was migrated without its language's extra has characters for words, until that is installed."""
    return manifest.version < VERSION or (manifest.by_character and not missing_extra(manifest.language))


def migrate(folder: Path, *, despite_damage: bool = False) -> None:
    """Migrate the corpus in `folder`, if it needs that. `despite_damage` is for an ingest, which may mend it."""
    manifest = read_manifest(folder)
    if not (manifest and manifest.documents and (_has_old_tokens(manifest) or (folder / _UNDER_WAY).exists())):
        return
    with locked(folder):
        manifest = read_manifest(folder)
        assert manifest is not None
        if _has_old_tokens(manifest):
            try:
                documents = read_checked(folder / str(manifest.documents))
            except Damaged:
                if despite_damage:
                    return
                raise
            manifest = _retokenised(folder, manifest, documents, despite_damage)
        remove_unused(folder, manifest)
        remove(folder / _UNDER_WAY)


def _retokenised(folder: Path, before: Manifest, documents: pl.DataFrame, despite_damage: bool) -> Manifest:
    say(f"{folder} is from an earlier Diachrony. Its words are counted anew, once. Models and names are kept.")
    if lacking := missing_extra(before.language):
        say(f"Each character counts as a word for now. {lacking}")
    (folder / _UNDER_WAY).touch()
    by_shard = documents.sort("shard_row").partition_by("shard", as_dict=True)
    jobs, damaged = [], []
    for shard in before.shards:
        old, new = (folder / "shards" / name for name in (shard.name, key(shard.name, VERSION, bool(lacking))))
        try:
            check_shard(old)
            jobs.append(_Job(old, new, by_shard[(shard.name,)], before))
        except Damaged:
            if not despite_damage:
                raise
            damaged.append(shard)
    if before.version == 1:
        carrying.carry_over(folder, before, {job.old: job.documents for job in jobs})
    shards, tables = damaged.copy(), [by_shard[(shard.name,)] for shard in damaged]
    for job, summary in zip(jobs, track(executor.run(_rewrite, jobs), "Counting shards anew", len(jobs)), strict=True):
        sizes = pl.Series(summary["n_tokens"], dtype=pl.Int64)
        moved = job.documents.with_columns(shard=pl.lit(job.new.name), shard_row=pl.int_range(pl.len()))
        tables.append(moved.with_columns(n_tokens=sizes, first_token=sizes.cum_sum() - sizes))
        shards.append(Shard(job.new.name, int(sizes.sum()), summary["tagged"]))
    # The key of word vectors would not tell the new tokens from the old, and old indexes would only take space.
    for layer in ("vectors", "index"):
        remove(folder / "layers" / layer)
    table = write_documents(folder, pl.concat(tables).sort("date", "id"))
    manifest = replace(before, documents=table, shards=shards, version=VERSION, by_character=bool(lacking))
    manifest.write(folder)
    return manifest


def _rewrite(job: _Job) -> dict[str, Any]:
    if is_sound(job.new):
        return read_summary(job.new)
    texts = read_checked(job.old / "texts.parquet", ["text", "source_text", "page_offsets"])[job.documents["shard_row"]]
    imported, spelling = _imported_tokens(job), Spelling(job.manifest.spelling, job.manifest.language)
    cleaned = []
    for place, (text, source, pages) in enumerate(texts.rows()):
        new = text if place in imported else clean(source, (), spelling).text
        # A text of nothing but tags stays as it was, so that no document is lost.
        cleaned.append(Cleaned(new, _moved(pages, text, new)) if new.strip() else Cleaned(text, pages))
    return write_shard(job.new, cleaned, texts["source_text"].to_list(), imported, job.manifest.language)


def _imported_tokens(job: _Job) -> dict[int, pl.DataFrame]:
    if (given := read_imported(job.old)) is None:
        return {}
    tokens = read_coded(job.old).select("form", "start", "end", "opens_sentence").hstack(given)
    documents = job.documents.with_row_index("place").filter(pl.col("source_file").str.contains(_WITH_OWN_TOKENS))
    return {place: tokens.slice(*span) for place, *span in documents.select("place", "first_token", "n_tokens").rows()}


def _moved(pages: list[int], old: str, new: str) -> list[int]:
    """Where the pages of the text `old` start in `new`, which differs from it by a few repairs."""
    if old == new:
        return pages
    moved: list[int] = []
    shift = 0
    for offset in pages:
        reach = abs(len(old) - len(new)) + _PAGE_OPENING
        opening = re.compile(re.escape(old[offset : offset + _PAGE_OPENING]))
        found = [each.start() for each in opening.finditer(new, max(offset - reach, 0), offset + 2 * reach)]
        shift = min((start - offset for start in found), key=lambda each: abs(each - shift), default=shift)
        moved.append(max(offset + shift, moved[-1] if moved else 0))
    return moved
