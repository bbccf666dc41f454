"""Documents that repeat another, wholly or nearly, found from a sample of their five-word sequences."""

import numpy as np
import polars as pl

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.executor import run_threads
from diachrony.corpus.search.passages import date_text
from diachrony.stats.sampling import ranges

OVERLAP = 0.7
_SHINGLE, _ONE_IN, _LEAST_SHARED, _BOILERPLATE = 5, 32, 4, 8
_HASHES_AT_ONCE = 250_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _sketches(corpus: Corpus) -> tuple[np.ndarray, pl.DataFrame]:
    """A hash of each whole document, and one in `_ONE_IN` of the hashes of its sequences."""
    words = corpus.column("word")
    hashes = words.names.hash(seed=0).to_numpy()

    def sketch(documents: np.ndarray) -> tuple[np.ndarray, pl.DataFrame]:
        sizes = corpus.sizes[documents]
        tokens, ends = hashes[words.ids[ranges(corpus.starts[documents], sizes)]], np.cumsum(sizes)
        text_hashes = np.add.reduceat(tokens * (2 * ranges(0 * sizes, sizes) + 1).view(np.uint64), ends - sizes)
        sequences = tokens.copy()
        for step in range(1, _SHINGLE):
            sequences *= _MIXER
            sequences[:-step] += tokens[step:]
        sampled = np.flatnonzero(sequences < np.uint64(2**64 // _ONE_IN))
        owner = np.searchsorted(ends, sampled, "right")
        sample = pl.DataFrame({"document": documents[owner].astype(np.int32), "hash": sequences[sampled]})
        return text_hashes, sample.filter(sampled + _SHINGLE <= ends[owner]).unique()

    wholes, samples = zip(*run_threads(sketch, corpus.stretches()), strict=True)
    return np.concatenate(wholes), pl.concat(samples)


def _sharing(sample: pl.DataFrame) -> pl.DataFrame:
    """`document`, `other` and `len`: how many hashes the two share, apart from those that many documents have."""
    shared = sample.filter(pl.len().over("hash").is_between(2, _BOILERPLATE))
    pairs = shared.join(shared.rename({"document": "other"}), on="hash")
    return pairs.filter(pl.col("document") != pl.col("other")).group_by("document", "other").len()


def find_duplicates(corpus: Corpus) -> pl.DataFrame:
    """`id`, `date`, `duplicate_of` and `overlap`: the share of the document that the other one holds too.

    Of two equal documents the later is the duplicate. So is the later of two that mostly hold each other, and
    otherwise the one that lies inside the other.
    """
    text_hashes, sample = _sketches(corpus)
    equal = pl.DataFrame({"hash": text_hashes}).with_row_index("document").cast({"document": pl.Int32})
    equal = equal.select("document", other=pl.col("document").min().over("hash"), overlap=1.0)
    equal = equal.filter(pl.col("document") != pl.col("other"))
    sample = sample.filter(~pl.col("document").is_in(equal["document"].implode()))
    sizes = pl.Series(np.bincount(sample["document"].to_numpy(), minlength=len(corpus)))
    n_parts = 1 + sample.height // _HASHES_AT_ONCE
    pairs = pl.concat([_sharing(sample.filter(pl.col("hash") % n_parts == part)) for part in range(n_parts)])
    pairs = pairs.group_by("document", "other").sum()
    pairs = pairs.with_columns(size=sizes.gather(pairs["document"]), other_size=sizes.gather(pairs["other"]))
    mutual = pl.col("len") >= OVERLAP * pl.col("other_size")
    near = pairs.with_columns(overlap=pl.col("len") / pl.col("size")).filter(
        pl.col("len") >= _LEAST_SHARED, pl.col("overlap") >= OVERLAP, ~mutual | (pl.col("other") < pl.col("document"))
    )
    found = pl.concat([equal, near.select(equal.columns)]).sort(
        "document", "overlap", "other", descending=[False, True, False]
    )
    found = found.unique("document", keep="first", maintain_order=True)
    table = corpus.documents[found["document"]].select("id", date_text())
    return table.with_columns(duplicate_of=corpus.documents["id"].gather(found["other"]), overlap=found["overlap"])
