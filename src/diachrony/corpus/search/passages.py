"""From positions back to the text: passages that can be cited."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.executor import run_threads
from diachrony.corpus.search import index
from diachrony.corpus.search.query import Hits
from diachrony.corpus.selection.origins import publication_field
from diachrony.corpus.store.integrity import read_checked, read_rows
from diachrony.corpus.store.shards import read_coded, read_imported
from diachrony.corpus.tags import tagging
from diachrony.errors import DiachronyError

Edit = tuple[int, int, str]
"""The start and end of a token in its text, and the form that replaces it."""
_EXCERPT: dict[str, Any] = {
    "left": pl.String,
    "match": pl.String,
    "right": pl.String,
    "page": pl.Int64,
    "offset": pl.Int64,
}


def around(corpus: Corpus, hits: Hits, context: int, *, in_sentence: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """The first position and the one after the last, for `context` tokens on each side of each hit."""
    stops = hits.start + hits.length
    if in_sentence:
        low = index.sentence_bounds(corpus.store, hits.start)[0]
        high = index.sentence_bounds(corpus.store, stops - 1)[1]
    else:
        low = corpus.starts[hits.document]
        high = low + corpus.sizes[hits.document]
    return np.maximum(low, hits.start - context), np.minimum(high, stops + context)


def excerpts(corpus: Corpus, hits: Hits, low: np.ndarray, high: np.ndarray, *, standard: bool = False) -> pl.DataFrame:
    """The exact text `left` of, in and `right` of each hit, with its `page` and its `offset` in the document.

    With `standard`, it is the text as taggers and encoders read it.
    """
    store = corpus.store
    shards = np.searchsorted(store.shard_starts, hits.start, "right") - 1
    order = np.argsort(shards, kind="stable")
    shard_rows = corpus.documents["shard_row"].to_numpy()[hits.document]
    bounds = np.stack([low, hits.start, hits.start + hits.length - 1, high - 1], axis=1)

    def from_shard(chosen: np.ndarray) -> pl.DataFrame:
        shard = shards[chosen[0]]
        folder = store.shard(store.manifest.shards[shard].name)
        places = (bounds[chosen] - store.shard_starts[shard]).ravel()
        offsets = read_rows(folder / "tokens.parquet", ["start", "end"], places).to_numpy().reshape(-1, 8)
        rows, which = np.unique(shard_rows[chosen], return_inverse=True)
        texts = read_rows(folder / "texts.parquet", ["text", "page_offsets"], rows).rows()
        edits = _edits(corpus, shard, low[chosen], high[chosen]) if standard else {}
        lines = []
        for line, (first, start, end, last) in enumerate(offsets[:, [0, 2, 5, 7]].tolist()):
            (text, pages), own = texts[which[line]], edits.get(line, ())
            left, match, right = (edited(text, *span, own) for span in [(first, start), (start, end), (end, last)])
            lines.append((left, match.strip() or text[start:end], right, bisect_right(pages, start) or None, start))
        return pl.DataFrame(lines, schema=_EXCERPT, orient="row")

    groups = np.split(order, np.flatnonzero(np.diff(shards[order])) + 1) if len(order) else []
    return pl.concat([pl.DataFrame(schema=_EXCERPT), *run_threads(from_shard, groups)])[np.argsort(order)]


def _edits(corpus: Corpus, shard: int, low: np.ndarray, high: np.ndarray) -> dict[int, list[Edit]]:
    """For those of some ranges of a shard's positions that have standard forms, where these go in the text."""
    store, edits = corpus.store, defaultdict(list)
    changes = corpus.standard.within(low, high).filter(pl.col("kind") != "debris")
    if changes.height:
        path = store.shard(store.manifest.shards[shard].name) / "tokens.parquet"
        spans = read_rows(path, ["start", "end"], changes["position"].to_numpy() - store.shard_starts[shard])
        for number, start, end, form in changes.select("range").hstack(spans).hstack(changes.select("form")).rows():
            edits[number].append((start, end, form))
    return edits


def edited(text: str, first: int, stop: int, edits: Iterable[Edit]) -> str:
    """A span of a text, with those edits that lie in it."""
    pieces = []
    for start, end, form in edits:
        if first <= start and end <= stop:
            pieces += [text[first:start], form]
            first = end
    return "".join(pieces) + text[first:stop]


def date_text() -> pl.Expr:
    """A document's date, as fine as it is known: 1791, 1791-03 or 1791-03-14."""
    iso = pl.col("date").dt.to_string("%Y-%m-%d")
    length = pl.col("date_precision").replace_strict({"year": 4, "month": 7, "day": 10}, return_dtype=pl.UInt32)
    return iso.str.slice(0, length).alias("date")


def citations(corpus: Corpus, documents: np.ndarray) -> pl.DataFrame:
    """`id`, `date`, `author`, `title`, `source` and `file` of some documents.

    The source is the journal or venue, and the file where none is known.
    """
    fields = {"author": "author", "title": "title", "source": publication_field(corpus.documents)}
    known = {
        name: pl.col(field).cast(pl.String) if field in corpus.fields else pl.lit(None, pl.String)
        for name, field in fields.items()
    }
    chosen = corpus.documents.select("id", "date", "date_precision", **known, file="source_file")[documents]
    return chosen.select("id", date_text(), "author", "title", pl.coalesce("source", "file"), "file")


def cite(corpus: Corpus, documents: np.ndarray, lines: pl.DataFrame) -> pl.DataFrame:
    """Excerpts on one line each, with what is needed to cite them."""
    flat = lines.with_columns(pl.col("left", "match", "right").str.replace_all(r"\s+", " "))
    flat = flat.with_columns(pl.col("left", "right").str.strip_chars())
    return (
        citations(corpus, documents)
        .hstack(flat)
        .select("id", "date", "left", "match", "right", "author", "title", "source", "page", "offset", "file")
    )


def passages(corpus: Corpus, hits: Hits, context: int = 25, *, in_sentence: bool = True) -> pl.DataFrame:
    """Hits with `context` tokens on each side. Within a sentence, an ellipsis shows where it goes on."""
    low, high = around(corpus, hits, context, in_sentence=in_sentence)
    lines = excerpts(corpus, hits, low, high)
    if in_sentence:
        first, stop = around(corpus, hits, context + 1, in_sentence=True)
        lines = lines.with_columns(
            left=pl.when(pl.Series(first < low)).then("… " + pl.col("left")).otherwise("left"),
            right=pl.when(pl.Series(stop > high)).then(pl.col("right") + " …").otherwise("right"),
        )
    return cite(corpus, hits.document, lines)


def hit_at(corpus: Corpus, identifier: str, start: int, end: int) -> Hits:
    """The tokens of a document that lie, whole or in part, between two offsets of its text."""
    place = corpus.row(identifier)
    document = corpus.documents.row(place, named=True)
    rows = document["first_token"] + np.arange(document["n_tokens"])
    spans = read_rows(corpus.store.shard(document["shard"]) / "tokens.parquet", ["start", "end"], rows)
    inside = np.flatnonzero(((spans["end"] > start) & (spans["start"] < end)).to_numpy())
    if not len(inside):
        raise DiachronyError(f"The document {identifier!r} has no word at the offset {start:,}.")
    return Hits(*np.array([[place], [corpus.starts[place] + inside[0]], [len(inside)], [0]], np.int64))


def document_tokens(corpus: Corpus, *, tags: bool = False) -> Iterator[tuple[int, str, pl.DataFrame]]:
    """Each document's place in the corpus, text and tokens, shard by shard. With `tags`, all that is known of them."""
    store = corpus.store
    if tags:
        corpus.column("lemma")
    for (name,), documents in corpus.documents.with_row_index("place").group_by("shard", maintain_order=True):
        texts = read_checked(store.shard(name) / "texts.parquet", ["text"])["text"]
        tokens = read_coded(store.shard(name))
        if tags:
            tokens = tokens.hstack(
                read_coded(tagging.tags_folder(store, store.manifest.shards[store.shard_numbers[name]]))
            )
            if (given := read_imported(store.shard(name))) is not None:
                tokens = tokens.hstack(given.select("head", "relation", "original"))
        for place, row, first, size in documents.select("place", "shard_row", "first_token", "n_tokens").rows():
            yield place, texts[row], tokens.slice(first, size)
