"""A quick look at the whole vocabulary: which words keep other company from some date on?

A usage is the mean of its neighbours' count-based vectors (Schütze 1998). The shift of a word's mean usage is measured
in two random halves of the documents, and only what both agree on counts.
"""

import numpy as np
import polars as pl
from scipy import sparse
lazy from sklearn.utils.extmath import randomized_svd

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.words.languages import stop_words
from diachrony.stats.information import sum_rows
from diachrony.stats.sampling import ranges, sample_by_group
from diachrony.stats.shift import unit_length

_LEAST_COUNT, _MOST_WORDS, _MOST_NEIGHBOURS, _DIMENSIONS, _REACH = 16, 30_000, 10_000, 100, 5
# Usages of a word: at most so many from a document, and from a stretch of time. A side needs so many in each half.
_A_DOCUMENT, _A_STRETCH, _A_SIDE = 3, 60, 3
_WORDS_AT_ONCE, _ERRORS = 500, 2.0


def rank(corpus: Corpus, stretch: np.ndarray, half: np.ndarray, random: np.random.Generator) -> pl.DataFrame:
    """Content words by their `sieve_score`, each with its `split`: the first stretch of its other company.

    `stretch` and `half` have an entry for each document.
    """
    column = corpus.column("standard")
    is_content, counts = column.is_content(stop_words(corpus.language)), np.zeros(len(column.names), np.int64)
    for documents in corpus.stretches():
        counts += np.bincount(column.ids[_positions(corpus, documents)], minlength=len(counts))
    commonest = np.argsort(-counts * is_content, kind="stable")[: int(np.sum(is_content & (counts >= _LEAST_COUNT)))]
    commonest, number = commonest[:_MOST_WORDS], np.full(len(counts), -1, np.int32)
    number[commonest] = np.arange(len(commonest))
    if len(commonest) < 2:
        return pl.DataFrame(schema={"word": pl.String, "split": pl.Int64, "sieve_score": pl.Float64})
    n_stretches = int(stretch.max()) + 1
    word, document, position = _usages(corpus, number[column.ids], stretch, random)
    neighbours = _neighbours(corpus, number[column.ids], document, position)
    vectors = _word_vectors(sum_rows(word, neighbours, len(commonest)), random)
    usual = _usual(neighbours, vectors, stretch[document], n_stretches, random)
    scores = []
    for first in range(0, len(commonest), _WORDS_AT_ONCE):
        n, rows = (
            min(_WORDS_AT_ONCE, len(commonest) - first),
            slice(*np.searchsorted(word, [first, first + _WORDS_AT_ONCE])),
        )
        usages = unit_length(neighbours[rows] @ vectors) - usual[stretch[document[rows]]]
        cell = ((word[rows] - first) * 2 + half[document[rows]]) * n_stretches + stretch[document[rows]]
        scores.append(_agreed_shifts(usages, cell, n, n_stretches))
    score = np.concatenate(scores)
    table = {
        "word": column.names.gather(commonest),
        "split": score.argmax(axis=1) + 1,
        "sieve_score": score.max(axis=1),
    }
    return (
        pl.DataFrame(table)
        .filter(pl.col("sieve_score").is_finite())
        .sort("sieve_score", "word", descending=[True, False])
    )


def _positions(corpus: Corpus, documents: np.ndarray) -> np.ndarray:
    return ranges(corpus.starts[documents], corpus.sizes[documents])


def _usages(
    corpus: Corpus, numbers: np.ndarray, stretch: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The word, document and position of a sample of usages, in order of word."""
    parts = []
    for documents in corpus.stretches():
        position, document = _positions(corpus, documents), np.repeat(documents, corpus.sizes[documents])
        found = np.array([numbers[position], document, position])[:, numbers[position] >= 0]
        parts.append(found[:, sample_by_group(found[0] * len(corpus) + found[1], _A_DOCUMENT, random)])
    found = np.hstack(parts)
    found = found[:, sample_by_group(found[0] * len(corpus) + stretch[found[1]], _A_STRETCH, random)]
    word, document, position = found[:, np.argsort(found[0], kind="stable")]
    return word, document, position


def _neighbours(corpus: Corpus, numbers: np.ndarray, document: np.ndarray, position: np.ndarray) -> sparse.csr_array:
    """(usages, common words): those within reach in the same document, the word itself aside."""
    first, rows, columns = corpus.starts[document], [], []
    for offset in (*range(-_REACH, 0), *range(1, _REACH + 1)):
        other = numbers[(position + offset).clip(first, first + corpus.sizes[document] - 1)]
        known = np.flatnonzero((other >= 0) & (other < _MOST_NEIGHBOURS) & (other != numbers[position]))
        rows.append(known.astype(np.int32))
        columns.append(other[known])
    places = np.concatenate(rows), np.concatenate(columns)
    shape = len(position), min(int(numbers.max()) + 1, _MOST_NEIGHBOURS)
    return sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape)


def _word_vectors(counts: sparse.csr_array, random: np.random.Generator) -> np.ndarray:
    """For the columns of (words, neighbours): positive pointwise mutual information, reduced by SVD."""
    table = sparse.coo_array(counts)
    expected = counts.sum(axis=1)[table.row] * counts.sum(axis=0)[table.col] / max(counts.sum(), 1)
    table.data = np.log(table.data / expected).clip(min=0).astype(np.float32)
    rank = min(_DIMENSIONS, *counts.shape)
    _, sizes, axes = randomized_svd(table.tocsr(), rank, n_iter=3, random_state=int(random.integers(2**31)))
    vectors = unit_length(axes.T * np.sqrt(sizes))
    return np.asarray(vectors - vectors.mean(axis=0), np.float32)


def _usual(
    neighbours: sparse.csr_array, vectors: np.ndarray, stretch: np.ndarray, n: int, random: np.random.Generator
) -> np.ndarray:
    """Each stretch's mean usage of all words. The corpus drifts as a whole, which is no word's doing."""
    rows = sample_by_group(stretch, 5000, random)
    sums = sum_rows(stretch[rows], unit_length(neighbours[rows] @ vectors), n)
    return np.asarray(sums / np.bincount(stretch[rows], minlength=n).clip(min=1)[:, None], np.float32)


def _agreed_shifts(usages: np.ndarray, cell: np.ndarray, n_words: int, n_stretches: int) -> np.ndarray:
    """(words, splits): the product of the two halves' shifts, less twice its standard error by chance."""
    shape = n_words, 2, n_stretches
    sums = sum_rows(cell, usages, int(np.prod(shape))).reshape(*shape, -1).cumsum(axis=2)
    counts = np.bincount(cell, minlength=np.prod(shape)).reshape(shape).cumsum(axis=2)
    before, after = counts[..., :-1], counts[..., -1:] - counts[..., :-1]
    shifts = (sums[:, :, -1:] - sums[:, :, :-1]) / after.clip(min=1)[..., None]
    shifts -= sums[:, :, :-1] / before.clip(min=1)[..., None]
    variances = 1 / before.clip(min=1) + 1 / after.clip(min=1)
    # Usages of one word scatter over about a quarter of the dimensions.
    error = np.sqrt(variances.prod(axis=1) / (usages.shape[1] / 4))
    agreed = np.einsum("wsd,wsd->ws", shifts[:, 0], shifts[:, 1]) - _ERRORS * error
    return np.where(np.minimum(before, after).min(axis=1) >= _A_SIDE, agreed, -np.inf)
