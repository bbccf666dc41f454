"""Clusters of usage vectors. They are numbered from 0, the largest first."""

import warnings

import numpy as np
from threadpoolctl import threadpool_limits
lazy from scipy.special import rel_entr
lazy from sklearn.cluster import AffinityPropagation, KMeans
lazy from sklearn.decomposition import PCA
lazy from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.manifold import TSNE
lazy from sklearn.metrics import euclidean_distances, pairwise_distances_argmin, silhouette_score

_SILHOUETTE_SAMPLE = 1500


def by_size(labels: np.ndarray) -> np.ndarray:
    _, inverse, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[inverse]


def k_means(vectors: np.ndarray, k: int, random: np.random.Generator) -> np.ndarray:
    """Fewer than `k` clusters come out if there are fewer distinct vectors."""
    model = KMeans(min(k, len(vectors)), n_init=3 if len(vectors) <= 20_000 else 1, random_state=random.integers(2**31))
    # With several threads the order of the sums, and so now and then the clusters, would depend on the machine.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return by_size(model.fit_predict(vectors))


def affinity_propagation(
    vectors: np.ndarray, sample: np.ndarray, random: np.random.Generator, iterations: int = 400
) -> np.ndarray:
    """Exemplars are found among the rows `sample`, and every row goes to the nearest. Empty without convergence."""
    model = AffinityPropagation(
        damping=0.9, max_iter=iterations, convergence_iter=50, random_state=random.integers(2**31)
    )
    with warnings.catch_warnings(record=True, action="always") as caught:
        model.fit(vectors[sample])
    if any(issubclass(warning.category, ConvergenceWarning) for warning in caught or []):
        return np.zeros(0, np.int64)
    return by_size(pairwise_distances_argmin(vectors, vectors[sample[model.cluster_centers_indices_]]))


def silhouettes(vectors: np.ndarray, ks: range, random: np.random.Generator) -> np.ndarray:
    """For each k the mean silhouette of k-means clusters, on a sample of the vectors. NaN where the data allow none."""
    sample = vectors[random.permutation(len(vectors))[:_SILHOUETTE_SAMPLE]]
    distances = euclidean_distances(sample)
    scores = np.full(len(ks), np.nan)
    for place, k in enumerate(ks):
        if k < len(sample) and (labels := k_means(sample, k, random)).max() > 0:
            scores[place] = silhouette_score(distances, labels, metric="precomputed")
    return scores


def plane(vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """(rows, 2): a t-SNE map, on which near points are alike and long distances mean little."""
    if len(vectors) < 4 or not np.ptp(vectors, axis=0).any():
        return np.zeros((len(vectors), 2))
    seed = random.integers(2**31)
    # Naming these loads their thread pools, and only a loaded pool can be limited.
    reduction = PCA(min(40, *vectors.shape), random_state=seed)
    embedding = TSNE(perplexity=min(30, (len(vectors) - 1) / 3), max_iter=500, random_state=seed)
    with threadpool_limits(1):
        return embedding.fit_transform(reduction.fit_transform(vectors))


def keyness(counts: np.ndarray) -> np.ndarray:
    """(groups, words): Dunning's log-likelihood of a word in a group against the rest, negative if it is rarer."""
    totals, share = counts.sum(axis=0), counts.sum(axis=1, keepdims=True) / max(counts.sum(), 1)
    expected = totals * share
    return 2 * np.sign(counts - expected) * (rel_entr(counts, expected) + rel_entr(totals - counts, totals - expected))
