"""Kullback-Leibler divergence between two sets of documents (Bizzoni et al. 2020, equation 1), and its features."""

import numpy as np
from scipy import special


def smoothed(counts: np.ndarray, total: np.ndarray | float, background: np.ndarray, smoothing: float) -> np.ndarray:
    """Jelinek-Mercer smoothing: a side's relative frequencies mixed with a little of the whole corpus's."""
    return counts * ((1 - smoothing) / total) + smoothing * background


def contributions(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's part of D(first || second) and of D(second || first), in bits, from positive probabilities."""
    ratio = np.log2(first / second)
    return first * ratio, -second * ratio


def welch(first: np.ndarray, n_first: float, second: np.ndarray, n_second: float) -> np.ndarray:
    """Two-sided p of Welch's t-test on relative frequencies per document, zeros included, from `sparse_rows.moments`.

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
