"""Information measures, in bits, along the last axis. A distribution with no mass gives NaN."""

import numpy as np
from scipy import sparse


def x_log_x(values: np.ndarray) -> np.ndarray:
    return values * np.log2(np.where(values > 0, values, 1))


def shares(counts: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore", divide="ignore"):
        return counts / counts.sum(axis=-1, keepdims=True)


def entropy(counts: np.ndarray) -> np.ndarray:
    """Shannon entropy of counts or probabilities."""
    return 0.0 - x_log_x(shares(counts)).sum(axis=-1)


def jensen_shannon(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """H((P + Q) / 2) - (H(P) + H(Q)) / 2, between 0 and 1."""
    return np.maximum(entropy(shares(first) + shares(second)) - (entropy(first) + entropy(second)) / 2, 0)


def entropy_without_each(counts: sparse.csr_array) -> np.ndarray:
    """(documents,): the entropy of the summed rows of `counts`, with each row left out in turn."""
    totals = counts.sum(axis=0, dtype=np.float64)
    touched = totals[counts.indices]
    change = sparse.csr_array(
        (x_log_x(touched - counts.data) - x_log_x(touched), counts.indices, counts.indptr), counts.shape
    )
    rest = totals.sum() - counts.sum(axis=1, dtype=np.float64)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.log2(rest) - (x_log_x(totals).sum() + change.sum(axis=1)) / rest


def sum_rows(labels: np.ndarray, values: np.ndarray | sparse.csr_array, n_labels: int) -> np.ndarray:
    """(n_labels, ...): the rows of `values` summed by label. Sparse values stay sparse."""
    ones, places = (
        np.ones(len(labels), np.result_type(values.dtype, np.float32)),
        np.arange(len(labels) + 1, dtype=np.int32),
    )
    return sparse.csc_array((ones, labels.astype(np.int32), places), shape=(n_labels, len(labels))).tocsr() @ values
