"""AID: the mean Euclidean distance over pairs of a period's usages."""

import numpy as np

_ROWS_AT_ONCE = 1024


def document_distances(vectors: np.ndarray, document: np.ndarray) -> np.ndarray:
    """(documents, documents): distances summed over ordered pairs of usages. `document` counts up from 0."""
    vectors = (vectors - vectors.mean(axis=0)).astype(np.float32)
    squares = np.einsum("nd,nd->n", vectors, vectors)
    firsts = np.flatnonzero(np.diff(document, prepend=-1))
    sums = np.zeros((len(firsts), len(firsts)), np.float32)
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        distances = vectors[rows] @ vectors.T
        distances *= -2
        distances += squares[rows, None]
        distances += squares
        np.sqrt(np.maximum(distances, 0, out=distances), out=distances)
        np.fill_diagonal(distances[:, start:], 0)
        present, own = np.unique(document[rows], return_index=True)
        sums[present] += np.add.reduceat(np.add.reduceat(distances, own, axis=0), firsts, axis=1)
    return sums


def aid(distances: np.ndarray, sizes: np.ndarray) -> float:
    """From `document_distances`, and each document's number of usages."""
    return float(distances.sum(dtype=np.float64) / (sizes.sum() * (sizes.sum() - 1)))


def aid_across_documents(distances: np.ndarray, sizes: np.ndarray, taken: np.ndarray) -> float:
    """The same over pairs from different documents, among those `taken`. It does not depend on their sizes."""
    n_pairs = sizes[taken].sum() ** 2 - np.sum(sizes[taken] ** 2)
    summed = np.sum(distances @ taken.astype(np.float32) - np.diag(distances), where=taken, dtype=np.float64)
    return float(summed / n_pairs) if n_pairs else np.nan


def aid_by_document(distances: np.ndarray, sizes: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Each document's pseudo-value of the AID across the documents of its own group. NaN in a group of under three.

    Their mean by size is that AID. A pair has two ends, so a document moves it twice as far as its own mean says.
    """
    summed, n_pairs = np.zeros(len(sizes)), sizes * (np.bincount(group, sizes)[group] - sizes)
    for each in np.unique(group):
        own = np.flatnonzero(group == each)
        summed[own] = distances[np.ix_(own, own)].sum(axis=1, dtype=np.float64) - distances[own, own]
    with np.errstate(invalid="ignore", divide="ignore"):
        overall = (np.bincount(group, summed) / np.bincount(group, n_pairs))[group]
        return np.where(np.bincount(group)[group] >= 3, 2 * summed / n_pairs - overall, np.nan)
