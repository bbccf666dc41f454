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
