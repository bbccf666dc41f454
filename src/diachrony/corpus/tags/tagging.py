"""Lemmas and tags, made shard by shard when first needed. Imported ones stay as given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from diachrony.corpus import executor
from diachrony.corpus.store.files import atomically, key, locked
from diachrony.corpus.store.layout import Shard, Store
from diachrony.corpus.store.shards import read_coded, read_imported, write_coded
from diachrony.corpus.tags import lemmatising, pipelines
from diachrony.corpus.tags.tagger import tag_tokens, with_plain_forms
from diachrony.corpus.words import languages
from diachrony.errors import TooLittleData
from diachrony.progress import say, track

NOT_NEEDED = ("parser", "ner", "senter", "entity_ruler", "entity_linker", "textcat")


@dataclass(frozen=True)
class _TagJob:
    shard: Path
    target: Path
    tagger: Path | str | None
    language: str


def tags_folder(store: Store, shard: Shard) -> Path:
    """Where a shard's tags are or will be. The path names the pipeline that shapes them."""
    if shard.tagged:
        return store.layer("tags", "imported", shard.name)
    tagger = tagger_of(store)
    return store.layer("tags", key(pipelines.identity(tagger) if isinstance(tagger, Path) else tagger), shard.name)


def tagger_of(store: Store) -> Path | str:
    """The folder of the corpus's pipeline, or else the name of its language's dictionary of lemmas."""

    def find() -> Path | str:
        language, name = store.manifest.language, store.manifest.pipeline
        if name != languages.default_pipeline(language) or pipelines.is_at_hand(name):
            return pipelines.locate(name)
        problem = f"There is no spaCy pipeline for {languages.language_name(language)}. Name one with --pipeline."
        if language in languages.WITH_PIPELINE:
            try:
                return pipelines.locate(name)
            except TooLittleData as error:
                problem = str(error)
        if (dictionary := lemmatising.dictionary_for(language)) is None:
            raise TooLittleData(problem)
        say(f"Lemmas come from the dictionary of {dictionary}, for want of a spaCy pipeline.")
        return dictionary

    return store.remembered("tagger", find)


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
                None if shard.tagged else tagger_of(store),
                store.manifest.language,
            )
            for shard in sorted(untagged(store, [each.name for each in missing]), key=lambda each: -each.n_tokens)
        ]
        for _ in track(executor.run(_tag_shard, jobs), "Tagging shards", len(jobs)):
            pass


def _tag_shard(job: _TagJob) -> None:
    if isinstance(job.tagger, Path):
        tag = partial(tag_tokens, nlp=pipelines.load(job.tagger, NOT_NEEDED))
    else:
        tag = partial(lemmatising.look_up, language=job.language)
    tags = completed(with_plain_forms(read_coded(job.shard)), read_imported(job.shard), tag, job.language)
    with atomically(job.target) as folder:
        folder.mkdir()
        write_coded(folder, tags, tags.columns)


def completed(
    tokens: pl.DataFrame, given: pl.DataFrame | None, tag: Callable[[pl.DataFrame], pl.DataFrame], language: str
) -> pl.DataFrame:
    """`lemma`, `tag`, `pos` and `grammar` for each token: as `given`, or else from `tag`."""
    if given is None:
        given = pl.DataFrame(schema=dict.fromkeys(["lemma", "tag", "pos"], pl.String)).clear(tokens.height)
    tags = given.select("lemma", "tag", "pos", grammar="tag")
    needed = tags["lemma"].is_null() | tags["tag"].is_null()
    if needed.any():
        made = tag(tokens.filter(needed))
        auxiliary = pl.col("lemma").is_in(["be", "have"]) & pl.col("tag").str.starts_with("VB") & (language == "en")
        made = made.with_columns(grammar=pl.when(auxiliary).then("lemma").otherwise("tag"))
        places = pl.select(pl.when(needed).then(needed.cum_sum().cast(pl.Int64) - 1)).to_series()
        tags = tags.select(pl.col(name).fill_null(made[name].gather(places)) for name in tags.columns)
    return tags.fill_null("")
