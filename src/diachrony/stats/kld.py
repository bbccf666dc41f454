"""Kullback-Leibler divergence between two sets of documents (Bizzoni et al. 2020, equation 1), and its features."""

import numpy as np
from scipy import sparse, special

_FEATURES_AT_ONCE = 512


def smoothed(counts: np.ndarray, total: np.ndarray | float, background: np.ndarray, smoothing: float) -> np.ndarray:
    """Jelinek-Mercer smoothing: a side's relative frequencies mixed with a little of the whole corpus's."""
    return counts * ((1 - smoothing) / total) + smoothing * background


def contributions(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's part of D(first || second) and of D(second || first), in bits, from positive probabilities."""
    ratio = np.log2(first / second)
    return first * ratio, -second * ratio


def shuffled_divergences(
    counts: sparse.csr_array, sides: np.ndarray, background: np.ndarray, smoothing: float
) -> tuple[np.ndarray, np.ndarray]:
    """D(1 || 0) and D(0 || 1) for each column of `sides`.

    `counts` is (features, documents) and `sides` (documents, shuffles) of 0 and 1, both float32. Features are taken a
    few hundred at a time so that the work stays in the processor's cache.
    """
    sizes = counts.sum(axis=0, dtype=np.float64)
    n_ones = sizes @ sides
    n_ones, n_zeros = n_ones.astype(np.float32), (sizes.sum() - n_ones).astype(np.float32)
    totals = counts.sum(axis=1)[:, None]
    background = background.astype(np.float32)[:, None]
    forward, backward = np.zeros(sides.shape[1]), np.zeros(sides.shape[1])
    for first in range(0, counts.shape[0], _FEATURES_AT_ONCE):
        rows = slice(first, first + _FEATURES_AT_ONCE)
        ones = counts[rows] @ sides
        p = smoothed(ones, n_ones, background[rows], smoothing)
        q = smoothed(totals[rows] - ones, n_zeros, background[rows], smoothing)
        ratio = np.log2(p / q)
        forward += np.einsum("fs,fs->s", p, ratio)
        backward -= np.einsum("fs,fs->s", q, ratio)
    return forward, backward


def moments(counts: sparse.csr_array) -> np.ndarray:
    """(3, features): sums over the rows of `counts`, of their relative frequencies, and of the squares of those."""
    rates = counts.data / np.repeat(counts.sum(axis=1, dtype=np.float64), np.diff(counts.indptr))
    columns = counts.indices.astype(np.intp)
    return np.stack([np.bincount(columns, values, counts.shape[1]) for values in (counts.data, rates, rates**2)])


def welch(first: np.ndarray, n_first: int, second: np.ndarray, n_second: int) -> np.ndarray:
    """Two-sided p of Welch's t-test on relative frequencies per document, zeros included, from `moments`.

    A feature that does not vary on either side gets 1 if the sides agree and 0 if they do not.
    """
    means = first[1] / n_first, second[1] / n_second
    error_first = np.maximum(first[2] / n_first - means[0] ** 2, 0) / (n_first - 1)
    error_second = np.maximum(second[2] / n_second - means[1] ** 2, 0) / (n_second - 1)
    error = error_first + error_second
    with np.errstate(invalid="ignore", divide="ignore"):
        freedom = error**2 / (error_first**2 / (n_first - 1) + error_second**2 / (n_second - 1))
        p = 2 * special.stdtr(freedom, -np.abs(means[0] - means[1]) / np.sqrt(error))
    varies = error > 1e-14 * (means[0] + means[1]) ** 2
    return np.where(varies, p, np.isclose(means[0], means[1], rtol=1e-9, atol=0))
