"""Lemmas and tags, made shard by shard when first needed. Imported ones stay as given."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from diachrony.corpus import executor, pipelines
from diachrony.corpus.files import key, locked, whole
from diachrony.corpus.shards import read_coded, read_imported, write_coded
from diachrony.corpus.store import Shard, Store
from diachrony.corpus.tagger import tag_tokens
from diachrony.progress import track

NOT_NEEDED = ("parser", "ner", "senter", "entity_ruler", "entity_linker", "textcat")


@dataclass(frozen=True)
class _TagJob:
    shard: Path
    target: Path
    pipeline: Path | None
    language: str


def tags_folder(store: Store, shard: Shard) -> Path:
    """Where a shard's tags are or will be. The path names the pipeline that shapes them."""
    if shard.tagged:
        return store.layer("tags", "imported", shard.name)
    return store.layer("tags", key(pipelines.identity(pipeline_folder(store))), shard.name)


def pipeline_folder(store: Store) -> Path:
    return store.remembered("pipeline", lambda: pipelines.locate(store.manifest.pipeline))


def untagged(store: Store, names: Iterable[str]) -> list[Shard]:
    wanted = set(names)
    return [each for each in store.manifest.shards if each.name in wanted and not tags_folder(store, each).is_dir()]


def tag_shards(store: Store, names: Iterable[str]) -> None:
    """Tag those of the named shards that have no tags yet."""
    if not (missing := untagged(store, names)):
        return
    with locked(store.layer("tags")):
        jobs = [
            _TagJob(
                store.shard(shard.name),
                tags_folder(store, shard),
                None if shard.tagged else pipeline_folder(store),
                store.manifest.language,
            )
            for shard in sorted(untagged(store, [each.name for each in missing]), key=lambda each: -each.n_tokens)
        ]
        for _ in track(executor.run(_tag_shard, jobs), "Tagging shards", len(jobs)):
            pass


def _tag_shard(job: _TagJob) -> None:
    tokens = read_coded(job.shard)
    given = read_imported(job.shard)
    if given is None:
        given = pl.DataFrame(schema=dict.fromkeys(["lemma", "tag", "pos"], pl.String)).clear(tokens.height)
    tags = given.select("lemma", "tag", "pos", grammar="tag")
    needed = tags["lemma"].is_null() | tags["tag"].is_null()
    if job.pipeline is not None:
        made = tag_tokens(tokens.filter(needed), pipelines.load(job.pipeline, NOT_NEEDED))
        auxiliary = pl.col("lemma").is_in(["be", "have"]) & pl.col("tag").str.starts_with("VB") & (job.language == "en")
        made = made.with_columns(grammar=pl.when(auxiliary).then("lemma").otherwise("tag"))
        places = pl.select(pl.when(needed).then(needed.cum_sum().cast(pl.Int64) - 1)).to_series()
        tags = tags.select(pl.col(name).fill_null(made[name].gather(places)) for name in tags.columns)
    with whole(job.target) as folder:
        folder.mkdir()
        write_coded(folder, tags.fill_null(""), tags.columns)
