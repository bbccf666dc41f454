"""What a migration keeps of the tokens of format version 1, so that its topic models and named clusters are found.

A model's folder is named by a key that cannot be read backwards, only checked. For a topic model, checking takes the
number of its words in each document. For clusters, it takes the sentences in which the usages were encoded.
"""

import json
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from diachrony.corpus.store.fields import read_names
from diachrony.corpus.store.files import atomically
from diachrony.corpus.store.integrity import Damaged, read_checked, reading, write_checked
from diachrony.corpus.store.layout import Manifest
from diachrony.corpus.store.shards import read_coded, read_imported
from diachrony.corpus.tags import pipelines, tagging
from diachrony.corpus.tags.tagger import tag_tokens, with_passages
from diachrony.errors import DiachronyError
from diachrony.progress import say, track

TOPIC_SIZES = "sizes-v1.parquet"
CLUSTERS = Path("models/clusters-v1")
Shards = dict[Path, pl.DataFrame]
"""Each old shard's folder, with its rows of the table of documents."""


def carry_over(folder: Path, manifest: Manifest, shards: Shards) -> None:
    for model in sorted(folder.glob("models/topics/*")):
        try:
            if (saved := next(model.glob("iteration-*"), None)) and not (model / TOPIC_SIZES).is_file():
                write_checked(_topic_sizes(saved, folder, manifest, shards), model / TOPIC_SIZES)
        except DiachronyError as error:
            say(f"The topic model in {saved} can from now on be used only with --model. {error}")
    named = [fit for fit in folder.glob("models/clusters/*/[0-9a-f]*.parquet") if _has_names(folder, fit)]
    for fit in named:
        with atomically(folder / CLUSTERS / "fits" / fit.parent.name / fit.name) as temporary:
            shutil.copyfile(fit, temporary)
    for shard, documents in shards.items() if named else ():
        if not (target := folder / CLUSTERS / "sentences" / f"{shard.name}.parquet").is_file():
            write_checked(_sentences(shard, documents), target)


def _has_names(folder: Path, fit: Path) -> bool:
    try:
        return bool(read_names(folder / "names" / f"clusters-{fit.stem}.csv"))
    except DiachronyError:  # The user has edited it, and will hear of the fault when it is used.
        return True


def _topic_sizes(saved: Path, folder: Path, manifest: Manifest, shards: Shards) -> pl.DataFrame:
    """`digest` and `size`: how many of each document's tokens are words of the model."""
    words = read_checked(saved / "words.parquet", ["word"])["word"].implode()
    with reading(saved / "model.json"):
        unit = json.loads((saved / "model.json").read_bytes())["unit"]
    tables = [pl.DataFrame(schema={"digest": pl.String, "size": pl.Int64})]
    for shard, documents in track(shards.items(), "Keeping a topic model, in shards", len(shards)):
        names = read_coded(shard)["form"] if unit == "word" else _lemmas(shard, folder, manifest)
        before = np.append(0, np.cumsum(names.str.to_lowercase().is_in(words).to_numpy()))
        first = documents["first_token"].to_numpy()
        tables.append(documents.select("digest", size=before[first + documents["n_tokens"].to_numpy()] - before[first]))
    return pl.concat(tables).unique("digest", maintain_order=True)


def _lemmas(shard: Path, folder: Path, manifest: Manifest) -> pl.Series:
    """The shard's lemmas as they were stored, or else made again."""
    for layer in sorted(folder.glob(f"layers/tags/*/{shard.name}"), key=lambda path: -path.stat().st_mtime_ns):
        with suppress(Damaged):
            return read_coded(layer)["lemma"]
    nlp = pipelines.load(pipelines.locate(manifest.pipeline), tagging.NOT_NEEDED)
    return tagging.completed(with_passages(read_coded(shard)), read_imported(shard), partial(tag_tokens, nlp=nlp), "")[
        "lemma"
    ]


def _sentences(shard: Path, documents: pl.DataFrame) -> pl.DataFrame:
    """`digest` and `sentence`, with runs of white space made one space."""
    texts, tokens = read_checked(shard / "texts.parquet", ["text"])["text"], read_checked(shard / "tokens.parquet")
    starts, ends, opens = (tokens[name].to_numpy() for name in ("start", "end", "opens_sentence"))
    rows = []
    for digest, row, first, size in documents.select("digest", "shard_row", "first_token", "n_tokens").rows():
        text, bounds = texts[row], first + np.append(np.flatnonzero(opens[first : first + size]), size)
        rows += [(digest, text[low:high]) for low, high in zip(starts[bounds[:-1]], ends[bounds[1:] - 1], strict=True)]
    table = pl.DataFrame(rows, {"digest": pl.String, "sentence": pl.String}, orient="row")
    return table.with_columns(pl.col("sentence").str.replace_all(r"\s+", " "))
