"""Lemmas and tags of the standard forms, made shard by shard when first needed. Imported ones stay as given."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from diachrony.corpus import executor
from diachrony.corpus.search import index
from diachrony.corpus.standard.layer import standard_of
from diachrony.corpus.store.files import atomically, key, locked, remove
from diachrony.corpus.store.integrity import Damaged
from diachrony.corpus.store.layout import Shard, Store
from diachrony.corpus.store.shards import read_coded, read_imported, write_coded
from diachrony.corpus.tags import lemmatising, pipelines
from diachrony.corpus.tags.tagger import tag_tokens, with_passages, with_plain_forms
from diachrony.corpus.words import languages
from diachrony.errors import TooLittleData
from diachrony.progress import say, track

NOT_NEEDED = ("parser", "ner", "senter", "entity_ruler", "entity_linker", "textcat")
# The tag of debris, and for grammar also of words that ran together.
UNKNOWN = "XX"
_TAGS = ["lemma", "tag", "pos"]
# To be raised with any change to how tags are made.
_METHOD = 2


@dataclass(frozen=True)
class _TagJob:
    """`changes` are the standard forms that differ from the print, by `position` in the shard."""

    shard: Path
    target: Path
    tagger: Path | str | None
    language: str
    changes: pl.DataFrame


def tags_folder(store: Store, shard: Shard) -> Path:
    """Where a shard's tags are or will be. The path names the pipeline and the standard forms that shape them."""
    if shard.tagged:
        return store.layer("tags", "imported", shard.name)
    tagger = tagger_of(store)
    made_by = key(pipelines.identity(tagger) if isinstance(tagger, Path) else tagger, _METHOD)
    return store.layer("tags", made_by, f"{shard.name}+{standard_of(store).shard_keys[shard.name]}")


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
    standard = standard_of(store)

    def job(shard: Shard) -> _TagJob:
        first = store.shard_starts[[store.shard_numbers[shard.name]]]
        changes = standard.within(first, first + shard.n_tokens).select(pl.col("position") - first[0], "kind", "form")
        tagger = None if shard.tagged else tagger_of(store)
        return _TagJob(store.shard(shard.name), tags_folder(store, shard), tagger, store.manifest.language, changes)

    with locked(store.layer("tags")):
        shards = sorted(untagged(store, [each.name for each in missing]), key=lambda each: -each.n_tokens)
        for _ in track(executor.run(_tag_shard, map(job, shards)), "Tagging shards", len(shards)):
            pass


def column(store: Store, field: str, shards: pl.Series) -> index.Column:
    """The lemmas or tags, complete at least in the named shards."""
    needed = shards.unique().to_list()
    while True:
        tag_shards(store, needed)
        folders = {shard.name: tags_folder(store, shard) for shard in store.manifest.shards}
        try:
            found = index.indexed(store, field, {name: folder for name, folder in folders.items() if folder.is_dir()})
        except Damaged as damaged:
            if damaged.args[0].parent not in folders.values():
                raise
            say(f"{damaged.args[0]} is damaged. Tagging its shard again.")
            remove(damaged.args[0].parent)
            continue
        if len(found.names) == 1:
            raise TooLittleData(
                f"These texts have lemmas, but no {'universal classes' if field == 'pos' else 'tags'}. Ingest tagged "
                "files, or name a spaCy pipeline for their language with --pipeline."
            )
        return found


def _tag_shard(job: _TagJob) -> None:
    if isinstance(job.tagger, Path):
        tag = partial(tag_tokens, nlp=pipelines.load(job.tagger, NOT_NEEDED))
    else:
        tag = partial(lemmatising.look_up, language=job.language)
    tokens = standardised(with_passages(with_plain_forms(read_coded(job.shard))), job.changes)
    earlier = [folder for folder in job.target.parent.glob(f"{job.shard.name}+*") if folder != job.target]
    tag_rest = partial(_tag_rest, tag=tag, language=job.language)
    tags = completed(_with_earlier_tags(tokens, earlier), read_imported(job.shard), tag_rest, job.language)
    tags = _with_unknowns(tags.hstack(tokens.select("mark", standard="form")))
    with atomically(job.target) as folder:
        folder.mkdir()
        write_coded(folder, tags, tags.columns)
    for folder in earlier:
        remove(folder)


def standardised(tokens: pl.DataFrame, changes: pl.DataFrame) -> pl.DataFrame:
    """The tokens in their standard `form`, with a `mark` that is `debris`, `two words` or empty."""
    is_debris = pl.col("kind") == "debris"
    mark = pl.when(is_debris).then(pl.lit("debris")).when(pl.col("form").str.contains(" ")).then(pl.lit("two words"))
    changes = changes.select(pl.col("position").cast(pl.UInt32), new=pl.when(~is_debris).then("form"), mark=mark)
    tokens = tokens.with_row_index("position").join(changes, on="position", how="left", maintain_order="left")
    return tokens.with_columns(pl.col("mark").fill_null(""), form=pl.coalesce("new", "form")).drop("position", "new")


def _with_earlier_tags(tokens: pl.DataFrame, folders: list[Path]) -> pl.DataFrame:
    """With the tags that were made before the standard forms changed, in the passages that stayed. Others are null."""
    for folder in folders:
        with suppress(Damaged):
            both = tokens.hstack(read_coded(folder).select(*_TAGS, "standard", old_mark="mark"))
            is_same = (pl.col("standard") == pl.col("form")) & (pl.col("old_mark") == pl.col("mark"))
            return both.with_columns(pl.when(is_same.all().over("passage")).then(name) for name in _TAGS)
    return tokens.with_columns(pl.lit(None, pl.String).alias(name) for name in _TAGS)


def _tag_rest(tokens: pl.DataFrame, tag: Callable[[pl.DataFrame], pl.DataFrame], language: str) -> pl.DataFrame:
    """Tags the tokens that have no lemma yet. One that holds two words gets the tags of the main one."""
    form = pl.col("form")
    words = tokens.with_row_index("row").filter(pl.col("lemma").is_null(), form != "").drop(_TAGS)
    if words.is_empty():
        return tokens.select(_TAGS)
    parts = pl.when(pl.col("mark") == "two words").then(form.str.split(" ")).otherwise(pl.concat_list(form))
    words = words.with_columns(parts).explode("form")
    is_minor = form.str.to_lowercase().is_in(list(languages.stop_words(language)))
    made = tag(words).hstack(words.select("row", is_minor=is_minor))
    made = made.sort("row", "is_minor", maintain_order=True).unique("row", keep="first", maintain_order=True)
    return pl.DataFrame([tokens[name].clone().scatter(made["row"], made[name]) for name in _TAGS])


def _with_unknowns(tags: pl.DataFrame) -> pl.DataFrame:
    """Debris is its own lemma. A tagger can only guess at its class, and no trigram can be read across two words."""
    is_debris, has_tag = pl.col("mark") == "debris", pl.col("tag") != ""
    return tags.with_columns(
        lemma=pl.when(is_debris).then("standard").otherwise("lemma"),
        tag=pl.when(is_debris, has_tag).then(pl.lit(UNKNOWN)).otherwise("tag"),
        pos=pl.when(is_debris, pl.col("pos") != "").then(pl.lit("X")).otherwise("pos"),
        grammar=pl.when(pl.col("mark") != "", has_tag).then(pl.lit(UNKNOWN)).otherwise("grammar"),
    )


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
