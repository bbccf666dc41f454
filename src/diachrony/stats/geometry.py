"""Distances among word vectors (Bizzoni et al. 2020, equations 6 to 9). Vectors have length 1, or are all NaN."""

import numpy as np

from diachrony.stats.information import x_log_x

RADIUS = 0.6


def known(vectors: np.ndarray) -> np.ndarray:
    return vectors[~np.isnan(vectors[:, 0])].astype(np.float64)


def _moments(total: float, squares: float, n: int) -> tuple[float, float]:
    """The mean and standard deviation of the cosine distance, from the sums of n cosines and of their squares."""
    if n < 1:
        return np.nan, np.nan
    return 1 - total / n, float(np.sqrt(max(squares / n - (total / n) ** 2, 0)))


def distance_between(first: np.ndarray, second: np.ndarray, n_shared: int = 0) -> tuple[float, float]:
    """Over all pairs of a word from each set, without forming them. `n_shared` words pair with themselves: left out."""
    first, second = known(first), known(second)
    total, squares = first.sum(axis=0) @ second.sum(axis=0), ((first.T @ first) * (second.T @ second)).sum()
    return _moments(total - n_shared, squares - n_shared, len(first) * len(second) - n_shared)


def distance_within(vectors: np.ndarray) -> tuple[float, float]:
    """Over all pairs of different words. One less the mean is the group's tightness."""
    return distance_between(vectors, vectors, len(known(vectors)))


def distance_of_pairs(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    cosines = np.einsum("nd,nd->n", first, second, dtype=np.float64)
    cosines = cosines[~np.isnan(cosines)]
    return _moments(cosines.sum(), cosines @ cosines, len(cosines))


def neighbourhood_entropy(words: np.ndarray, space: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of `words`: the entropy of the rows of `space` within `RADIUS`, weighted by cosine times count, and
    their number. A word is its own neighbour."""
    entropies, sizes = np.empty(len(words)), np.empty(len(words))
    for first in range(0, len(words), 256):
        cosines = words[first : first + 256] @ space.T
        row, column = np.divmod(np.flatnonzero(cosines > RADIUS), len(space))
        weights = cosines[row, column] * counts[column].astype(np.float64)
        totals, logs, found = (np.bincount(row, each, len(cosines)) for each in (weights, x_log_x(weights), None))
        with np.errstate(invalid="ignore", divide="ignore"):
            entropies[first : first + 256] = np.maximum(np.log2(totals) - logs / totals, 0)
        sizes[first : first + 256] = np.where(found > 0, found, np.nan)
    return entropies, sizes


def slopes(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The least-squares slope of each column of `values` (times, columns). Zero with a single time."""
    centred = times - times.mean()
    return centred @ values / max(centred @ centred, 1e-30)
