"""Lemmas and tags, made shard by shard when first needed. Imported ones stay as given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from diachrony.corpus import executor, pipelines
from diachrony.corpus.files import key, locked, whole
from diachrony.corpus.shards import read_coded, read_imported, write_coded
from diachrony.corpus.store import Shard, Store
from diachrony.errors import DiachronyError
from diachrony.progress import track

NOT_NEEDED = ("parser", "ner", "senter", "entity_ruler", "entity_linker", "textcat")
_TOKENS_A_PASSAGE = 300
_PASSAGES_A_BATCH = 8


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


def spacy_documents(tokens: pl.DataFrame, bounds: np.ndarray, nlp: Any) -> Iterator[Any]:
    """spaCy documents of our own tokens, cut at `bounds`."""
    from spacy.tokens import Doc

    forms = tokens["form"].to_list()
    spaces = (tokens["start"].shift(-1) != tokens["end"]).fill_null(True).to_list()
    for start, stop in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
        yield Doc(nlp.vocab, words=forms[start:stop], spaces=spaces[start:stop])


def tag_tokens(tokens: pl.DataFrame, nlp: Any) -> pl.DataFrame:
    """`lemma`, `tag` and `pos` for each token. A passage of a few sentences is tagged at a time, within a document."""
    starts, places = tokens["start"].to_numpy(), np.arange(tokens.height)
    new_document = np.diff(starts, prepend=np.iinfo(np.int32).max) < 0
    within = places - np.maximum.accumulate(np.where(new_document, places, 0))
    opens = np.flatnonzero(tokens["opens_sentence"].to_numpy())
    cut = new_document[opens] | (np.diff(within[opens] // _TOKENS_A_PASSAGE, prepend=-1) != 0)
    documents = spacy_documents(tokens, np.append(opens[cut], tokens.height), nlp)
    tagged = nlp.pipe(documents, batch_size=_PASSAGES_A_BATCH)
    hashes = np.concatenate([document.to_array(["LEMMA", "TAG", "POS"]) for document in tagged])
    if not hashes[:, 1:].any():
        raise DiachronyError(f"The spaCy pipeline {nlp.meta['name']!r} gives no tags. Name another with --pipeline.")
    columns = {}
    for name, column in zip(["lemma", "tag", "pos"], hashes.T, strict=True):
        distinct, inverse = np.unique(column, return_inverse=True)
        columns[name] = pl.Series([nlp.vocab.strings[value] or None for value in distinct.tolist()], dtype=pl.String)
        columns[name] = columns[name].gather(inverse)
    return pl.DataFrame(columns).with_columns(
        pl.col("lemma").fill_null(tokens["form"]), pl.col("tag").fill_null(pl.col("pos"))
    )
