"""How far a term's usages lie apart between two sides: PRT, APD and JSD. Each may give the usages `weights`."""

from dataclasses import dataclass

import numpy as np

from diachrony.stats.information import jensen_shannon, sum_rows

Weights = np.ndarray | None


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def cluster_counts(rows: np.ndarray, clusters: np.ndarray, n_rows: int, n_clusters: int) -> np.ndarray:
    """(n_rows, n_clusters): how many usages have each row and cluster."""
    return np.bincount(rows * n_clusters + clusters, minlength=n_rows * n_clusters).reshape(n_rows, n_clusters)


@dataclass(frozen=True)
class Difference:
    """A measure between two sides. It has the value `origin` where the sides' `rows`, one a usage, have one mean."""

    value: float
    origin: float
    rows: np.ndarray


def _means(rows: np.ndarray, later: np.ndarray, weights: Weights) -> np.ndarray:
    if weights is None:
        return np.array([rows[side].mean(axis=0, dtype=np.float64) for side in (~later, later)])
    return np.array([np.average(rows[side], axis=0, weights=weights[side]) for side in (~later, later)])


def _cosine_of_means(vectors: np.ndarray, later: np.ndarray, weights: Weights) -> float:
    before, after = unit_length(_means(vectors, later, weights))
    return float(before @ after)


def prt(vectors: np.ndarray, later: np.ndarray, weights: Weights = None) -> Difference:
    """1 / cosine of the two means (Kutuzov and Giulianelli 2020). The cosine is taken as at least 0.001."""
    return Difference(1 / max(_cosine_of_means(vectors, later, weights), 1e-3), 1.0, vectors)


def apd(vectors: np.ndarray, later: np.ndarray, weights: Weights = None) -> Difference:
    """The mean cosine distance between the two sides' usages."""
    directions = unit_length(vectors)
    before, after = _means(directions, later, weights)
    return Difference(float(1 - before @ after), float(1 - (before @ before + after @ after) / 2), directions)


def score(vectors: np.ndarray, later: np.ndarray, weights: Weights = None) -> Difference:
    """The scan's measure: the mean of APD and the cosine distance between the two means."""
    pairs = apd(vectors, later, weights)
    return Difference((pairs.value + 1 - _cosine_of_means(vectors, later, weights)) / 2, pairs.origin / 2, pairs.rows)


def jsd(clusters: np.ndarray, later: np.ndarray, weights: Weights = None) -> Difference:
    """The Jensen-Shannon divergence of the clusters' shares. Near 0 it is a chi-squared distance, as `rows` give."""
    _, cluster, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    before, after = np.bincount(later * len(sizes) + cluster, weights, 2 * len(sizes)).reshape(2, -1)
    return Difference(float(jensen_shannon(before, after)), 0.0, np.diag(sizes**-0.5).astype(np.float32)[cluster])


def prt_without_each(sums: np.ndarray, later: np.ndarray) -> np.ndarray:
    """(documents,): PRT with each document left out in turn."""
    sums = sums.astype(np.float64)
    totals = np.stack([sums[~later].sum(axis=0), sums[later].sum(axis=0)])
    own, other = totals[later.astype(int)] - sums, totals[1 - later.astype(int)]
    return 1 / np.einsum("nd,nd->n", unit_length(own), unit_length(other))


def within_and_mix(vectors: np.ndarray, group: np.ndarray, later: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split the shift of the mean vector into change within each group and change in the groups' shares.

    This is Kitagawa's (1955) decomposition, projected on the whole shift: two arrays (groups,) that add up to 1.
    A group that only one side has counts wholly as a change in the mix.
    """
    n_groups = int(group.max()) + 1
    cell = later * n_groups + group
    sizes = np.bincount(cell, minlength=2 * n_groups).reshape(2, n_groups, 1)
    means = sum_rows(cell, vectors - vectors.mean(axis=0), 2 * n_groups).reshape(2, n_groups, -1) / np.maximum(sizes, 1)
    means = np.where(sizes > 0, means, means[::-1])
    weights = sizes / sizes.sum(axis=1, keepdims=True)
    within = weights.mean(axis=0) * (means[1] - means[0])
    mix = (weights[1] - weights[0]) * means.mean(axis=0)
    shift = (within + mix).sum(axis=0)
    return within @ shift / (shift @ shift), mix @ shift / (shift @ shift)
