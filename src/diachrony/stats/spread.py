"""AID: the mean Euclidean distance over pairs of a period's usages."""

import numpy as np

from diachrony.stats.floors import jackknife_error
from diachrony.stats.shuffles import Shuffler, batches

MOST_PAIRS = 300_000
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


def aid(distances: np.ndarray, sizes: np.ndarray) -> tuple[float, float, float]:
    """For one period: AID, the same over pairs from different documents, and AID's jackknife error."""
    rows, inner = distances.sum(axis=1, dtype=np.float64), np.diag(distances).astype(np.float64)
    n, rest = sizes.sum(), sizes.sum() - sizes
    with np.errstate(invalid="ignore", divide="ignore"):
        across = (rows.sum() - inner.sum()) / (n**2 - sizes @ sizes)
        left_out = (rows.sum() - 2 * rows + inner) / (rest * (rest - 1))
        return rows.sum() / (n * (n - 1)), across, jackknife_error(left_out)


def shuffled_aid(
    distances: np.ndarray, sizes: np.ndarray, period: np.ndarray, n_periods: int, n: int, random: np.random.Generator
) -> np.ndarray:
    """(1 + n, periods): AID as it is, then with the documents shuffled across periods n times.

    Where a period has more than its part of `MOST_PAIRS` pairs of documents, every row uses one sample of the pairs.
    """
    present = np.flatnonzero(np.bincount(period, minlength=n_periods) > 1)
    pairs = [_pairs(np.flatnonzero(period == each), MOST_PAIRS // len(present), random) for each in present]
    first, second = np.concatenate(pairs, axis=1)
    bounds = np.cumsum([0, *(pair.shape[1] for pair in pairs[:-1])])
    inner, flat, weights = np.diag(distances).copy(), distances.ravel(), sizes.astype(np.float32)

    def measure(occupant: np.ndarray) -> np.ndarray:
        one, other = occupant.take(first), occupant.take(second)
        summed = np.add.reduceat(flat.take(one * len(sizes) + other), bounds, dtype=np.float64)
        mean_across = summed / np.add.reduceat(weights.take(one) * weights.take(other), bounds, dtype=np.float64)
        total, squares, within = (
            np.bincount(period, values[occupant], n_periods)[present] for values in (sizes, sizes**2, inner)
        )
        curve = np.full(n_periods, np.nan)
        curve[present] = (within + mean_across * (total**2 - squares)) / (total * (total - 1))
        return curve

    shuffler = Shuffler(period, sizes)
    shuffled = (each for size in batches(n, len(sizes)) for each in shuffler.permutations(size, random).astype(np.intp))
    return np.array([measure(np.arange(len(sizes))), *map(measure, shuffled)])


def _pairs(members: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    """(2, pairs): all pairs, or each member with the next few in a random circle, so that all count equally."""
    n = len(members)
    if n * (n - 1) // 2 <= most:
        return members[np.array(np.triu_indices(n, 1))]
    circle, reach = random.permutation(members), max(1, most // n)
    return np.stack([np.repeat(circle, reach), circle[(np.arange(n)[:, None] + np.arange(1, reach + 1)) % n].ravel()])
