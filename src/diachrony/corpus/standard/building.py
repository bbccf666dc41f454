"""From a store's tokens to the files of its layer of standard forms."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from diachrony.corpus import executor
from diachrony.corpus.search import index
from diachrony.corpus.search.index import Flag
from diachrony.corpus.standard.corrections import DEBRIS, LEFT_OUT
from diachrony.corpus.standard.heads import find_heads
from diachrony.corpus.standard.learning import Learner
from diachrony.corpus.standard.page_numbers import find_numbered_heads
from diachrony.corpus.standard.rules import SCANNING
from diachrony.corpus.standard.text import Text
from diachrony.corpus.store.integrity import read_checked
from diachrony.corpus.store.layout import Store
from diachrony.corpus.store.shards import read_imported
from diachrony.corpus.tags.lemmatising import simplemma_code
from diachrony.folding import fold_word
from diachrony.progress import say
from diachrony.stats.sampling import ranges

_TOKENS_WORTH_A_MESSAGE = 3_000_000
_SPANS = pl.Schema({"place": pl.Int64(), "size": pl.Int64()})


def _in_order(store: Store, values: np.ndarray) -> np.ndarray:
    """An array by position as one by place."""
    spans = zip(store.starts_of(store.documents).tolist(), store.documents["n_tokens"], strict=True)
    return np.concatenate([values[start : start + size] for start, size in spans])


def _open_tokens(store: Store) -> np.ndarray:
    """By position. Abbreviations, the later parts of a word, and tokens that came with annotation stay as they are."""
    flags = index.flags(store)
    is_open = flags & np.uint8(Flag.STOP) == 0
    is_open[1:] &= flags[:-1] & np.uint8(Flag.CONTINUED) == 0
    for shard, first in zip(store.manifest.shards, store.shard_starts, strict=False):
        if (given := read_imported(store.shard(shard.name))) is not None:
            is_open[first : first + shard.n_tokens] &= (given["lemma"].is_null() & given["tag"].is_null()).to_numpy()
    return is_open


def _text(store: Store) -> Text:
    forms = index.column(store, "cased token")
    opens = np.zeros(len(forms.ids) + 1, bool)
    opens[index.sentence_starts(store)] = True
    form, opens, is_open = (_in_order(store, each) for each in (forms.ids, opens, _open_tokens(store)))
    return Text(forms.names, form, opens, is_open, store.documents["n_tokens"].to_numpy(), store.manifest.language)


def _heads_in_lines(job: tuple[Path, pl.DataFrame]) -> list[tuple[int, int]]:
    """For some documents in the folder of their shard."""
    folder, documents = job
    heads = find_heads(read_checked(folder / "texts.parquet", ["text"])["text"].gather(documents["shard_row"]))
    if heads.is_empty():
        return []
    starts, found = read_checked(folder / "tokens.parquet", ["start"])["start"].to_numpy(), []
    for row, start, end in heads.rows():
        place, first, size = (documents[name][row] for name in ("place", "first_token", "n_tokens"))
        low, high = np.searchsorted(starts[first : first + size], [start, end]).tolist()
        found.append((place + low, high - low))
    return found


def _heads(store: Store, text: Text) -> tuple[np.ndarray, np.ndarray]:
    """The place and the number of tokens of each running head."""
    shards = store.documents.select("shard", "shard_row", "first_token", "n_tokens", place=text.bounds[:-1])
    jobs = [(store.shard(each["shard"][0]), each) for each in shards.partition_by("shard")]
    spread = executor.run if executor.on_cluster() else executor.run_threads
    in_lines = [each for part in spread(_heads_in_lines, jobs) for each in part]
    found = pl.concat([pl.DataFrame(in_lines, _SPANS, orient="row"), find_numbered_heads(text).cast(_SPANS)])
    places = np.unique(ranges(found["place"].to_numpy(), found["size"].to_numpy()))
    first = np.flatnonzero((np.diff(places, prepend=-2) > 1) | np.isin(places, text.bounds))
    return places[first], np.diff(first, append=len(places))


def _by_token(changes: pl.DataFrame, text: Text) -> pl.DataFrame:
    """A row a token. Of several that were changed together, the later ones have the empty form."""
    sizes = changes["size"].to_numpy()
    rows = np.repeat(np.arange(changes.height), sizes)
    table = changes[rows].with_columns(position=ranges(changes["position"].to_numpy(), sizes))
    form = pl.when(pl.Series(np.diff(rows, prepend=-1) > 0)).then("standard").otherwise(pl.lit(""))
    table = table.select("position", "kind", form=form).sort("position")
    stop_words = set(text.vocabulary.filter("is_stop_word")["word"])

    def main_word(form: str) -> str:
        words = [fold_word(word, text.language) for word in form.split()] or [""]
        return next((word for word in words if word not in stop_words), words[0])

    return table.with_columns(word=pl.col("form").replace({form: main_word(form) for form in table["form"].unique()}))


def _table(changes: pl.DataFrame, corrections: Mapping[str, str], language: str) -> pl.DataFrame:
    kind, standard = pl.col("kind"), pl.col("standard")
    shown = (
        pl.when(kind == "debris")
        .then(pl.lit(DEBRIS))
        .when(kind == "running head")
        .then(pl.lit(LEFT_OUT))
        .when(kind == "yours")
        .then(pl.col("printed").replace(dict(corrections)))
        .when(kind == "case")
        .then(standard)
        .otherwise(
            standard.replace(
                {form: fold_word(form, language) for form in changes.filter(kind != "case")["standard"].unique()}
            )
        )
    )
    table = changes.group_by("printed", shown.alias("standard"), "kind").agg(
        pl.col("position", "size").get(pl.len() // 2),
        count=pl.len(),
        n_documents=pl.col("document").n_unique(),
        first=pl.col("document").min(),
        last=pl.col("document").max(),
    )
    return table.sort("kind", "count", "printed", "standard", descending=[False, True, False, False])


def _quality(changes: pl.DataFrame, text: Text) -> np.ndarray:
    """The share of each document's words that were read rightly. Only running prose can show that."""
    errors = changes.filter(pl.col("kind").is_in(SCANNING) & text.is_prose[changes["place"]])
    n_words = text.by_document(text.is_prose & text.vocabulary["word"].str.contains(r"\p{L}").to_numpy()[text.printed])
    return (1 - np.bincount(errors["document"], minlength=len(n_words)) / n_words.clip(min=1)).clip(min=0).round(4)


def write_layer(store: Store, corrections: Mapping[str, str], folder: Path) -> None:
    """`layer.Standard` says what the files hold."""
    manifest, documents = store.manifest, store.documents
    if store.shard_starts[-1] >= _TOKENS_WORTH_A_MESSAGE:
        say("Learning the standard forms of the words, once.")
    text = _text(store)
    kept = {fold_word(word, manifest.language) for word in manifest.spelling.values()}
    learner = Learner(text, documents["date"].to_numpy(), corrections, kept)
    if text.is_open.any():
        learner.drop_heads(*_heads(store, text))
        if simplemma_code(manifest.language):
            learner.repair()
    changes = learner.changes()
    document = text.documents(changes["place"].to_numpy())
    changes = changes.with_columns(
        document=document, position=pl.col("place") + (store.starts_of(documents) - text.bounds[:-1])[document]
    )
    tokens = _by_token(changes, text)
    tokens.write_parquet(folder / "tokens.parquet")
    _table(changes, corrections, manifest.language).write_parquet(folder / "table.parquet")
    pl.DataFrame({"quality": _quality(changes, text)}).write_parquet(folder / "quality.parquet")
    bounds, keys = np.searchsorted(tokens["position"].to_numpy(), store.shard_starts), []
    for low, high, first in zip(bounds, bounds[1:], store.shard_starts, strict=False):
        own = tokens[int(low) : int(high)].select(pl.col("position") - first, "kind", "form")
        keys.append(hashlib.sha256(own.write_csv().encode()).hexdigest()[:12] if own.height else "")
    pl.DataFrame({"key": keys}).write_parquet(folder / "shards.parquet")
