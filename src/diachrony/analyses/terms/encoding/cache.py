"""Usage vectors kept with the corpus. Each is found again by its sentence and span, so none is encoded twice."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from diachrony.analyses.terms.encoding.encoder import Context, encoder_for
from diachrony.analyses.terms.encoding.models import Recipe
from diachrony.corpus import executor
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.store.files import key, locked
from diachrony.corpus.store.integrity import is_sealed, read_frame, sealed
from diachrony.corpus.words.languages import stop_words
from diachrony.folding import fold_word
from diachrony.progress import track

NEAREST_WORDS = 16
_USAGES_A_FILE = 256
_WORD = re.compile(r"(?<!\w)[^\W\d_]{3,}(?!\w)")


@dataclass(frozen=True)
class _Job:
    recipe: Recipe
    path: Path
    keys: list[str]
    contexts: list[Context]
    language: str | None


def _with_words(context: Context, language: str | None) -> Context:
    """The context with spans for the content words nearest to its target."""
    if language is None:
        return context
    (start, end), stop = context.spans[0], stop_words(language)
    spans = [word.span() for word in _WORD.finditer(context.text) if fold_word(word[0], language) not in stop]
    spans = sorted(
        (span for span in spans if span[1] <= start or span[0] >= end), key=lambda span: abs(span[0] - start)
    )
    return Context(context.text, (context.spans[0], *spans[:NEAREST_WORDS]))


def _encode_file(job: _Job) -> None:
    """One row a span: the target's first, with no `word`. The words' vectors are stored in 8 bits."""
    contexts = [_with_words(context, job.language) for context in job.contexts]
    arrays = encoder_for(job.recipe).encode(contexts)
    others = [
        (row, fold_word(context.text[start:end], job.language or ""))
        for row, context in enumerate(contexts)
        for start, end in context.spans[1:]
    ]
    around = np.concatenate([array[1:] for array in arrays])
    scale = np.abs(around).max(axis=1, initial=0) / 127
    words = pl.DataFrame(others, schema={"row": pl.UInt32, "word": pl.String}, orient="row")
    words = words.with_columns(scale=scale, vector=np.nan_to_num(around / scale[:, None]).round().astype(np.int8))
    with sealed(job.path) as folder:
        pl.DataFrame({"key": job.keys, "vector": np.array([array[0] for array in arrays])}).write_parquet(
            folder / "usages.parquet"
        )
        words.filter(pl.col("scale").is_not_nan()).write_parquet(folder / "words.parquet")


class UsageVectors:
    """The vectors of some contexts' targets, and with `words` of the content words around them."""

    def __init__(self, corpus: Corpus, recipe: Recipe, contexts: Sequence[Context], *, words: bool) -> None:
        self.recipe, self._language = recipe, corpus.language if words else None
        name = key(recipe.model.identity, recipe.layers, recipe.rounding, self._language)
        self._folder = corpus.store.layer("usages", name)
        self.keys = [context.key for context in contexts]
        self._wanted = pl.DataFrame({"key": self.keys}, schema={"key": pl.String}).with_row_index("usage")
        self._contexts = dict(zip(self.keys, contexts, strict=True))

    def _stored(self) -> pl.DataFrame:
        """`usage`, `key`, `file` and `row` for the contexts that have a vector."""
        tables = [pl.DataFrame(schema={"row": pl.UInt32, "key": pl.String, "file": pl.String})]
        for path in sorted(self._folder.glob("[0-9a-f]*")):
            if is_sealed(path, "Its usages will be encoded again."):
                keys = read_frame(path / "usages.parquet", ["key"])
                tables.append(keys.with_row_index("row").with_columns(file=pl.lit(path.name)))
        return self._wanted.join(pl.concat(tables).unique("key", keep="first"), on="key", maintain_order="left")

    def missing(self) -> list[str]:
        """The keys of the contexts without a vector, shortest first, so that batches need little padding."""
        absent = self._contexts.keys() - set(self._stored()["key"])
        return sorted(absent, key=lambda each: (len(self._contexts[each].text), self._contexts[each].text, each))

    def vectors(self) -> np.ndarray:
        """(contexts, dimensions), encoding those that are not stored yet."""
        if self.missing():
            with locked(self._folder):
                self._encode(self.missing())
        result = np.empty((self._wanted.height, 0), np.float32)
        for (file,), rows in self._stored().group_by("file"):
            stored = read_frame(self._folder / file / "usages.parquet")["vector"].to_numpy()
            if not result.shape[1]:
                result = np.empty((self._wanted.height, stored.shape[1]), np.float32)
            result[rows["usage"].to_numpy()] = stored[rows["row"].to_numpy()]
        return result

    def _encode(self, keys: list[str]) -> None:
        batches = [keys[first : first + _USAGES_A_FILE] for first in range(0, len(keys), _USAGES_A_FILE)]
        jobs = [
            _Job(
                self.recipe, self._folder / key(batch), batch, [self._contexts[each] for each in batch], self._language
            )
            for batch in batches
        ]
        # On one machine, the encoder's own threads share a single copy of the weights.
        spread = executor.run if executor.on_cluster() else map
        for _ in track(spread(_encode_file, jobs), f"Encoding {len(keys):,} usages, in batches", len(jobs)):
            pass

    def words(self) -> Iterator[tuple[np.ndarray, pl.Series, np.ndarray]]:
        """The words around the targets, some at a time: the number of each one's context, the word, and its vector."""
        for (file,), rows in self._stored().sort("file", "usage").group_by("file", maintain_order=True):
            table = rows.join(read_frame(self._folder / file / "words.parquet"), on="row", maintain_order="left_right")
            yield (
                table["usage"].to_numpy(),
                table["word"],
                table["vector"].to_numpy() * table["scale"].to_numpy()[:, None],
            )
