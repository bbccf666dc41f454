"""How far a term's usages lie apart between two periods: PRT, APD and JSD, for any number of shuffles at once.

Usages are summed per document first. `sides` is (documents, shuffles) of 0 and 1.
"""

import numpy as np

from diachrony.stats.floors import floor
from diachrony.stats.information import jensen_shannon, sum_rows
from diachrony.stats.shuffles import Shuffler, batches


class MeanVectors:
    """The two sides' mean vectors, known through their dot products, from sums (documents, dimensions).

    Each side's mean is the common mean plus a small residual. Only residuals are multiplied in single precision, and
    with fewer documents than dimensions they are first turned into a basis of that smaller size.
    """

    def __init__(self, sums: np.ndarray, sizes: np.ndarray) -> None:
        self._total = float(sizes.sum())
        mean = sums.sum(axis=0, dtype=np.float64) / self._total
        residuals = sums - sizes[:, None] * mean
        self.mean_squared = float(mean @ mean)
        self._linear = np.stack([sizes, residuals @ mean]).astype(np.float32)
        if len(sums) < sums.shape[1]:
            residuals = np.transpose(np.linalg.qr(residuals.T, mode="r"))
        self._residuals = np.ascontiguousarray(residuals.T, np.float32)

    def dots(self, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """a·a, b·b and a·b, where a is the mean of side 1 and b of side 0."""
        n_a, along = (self._linear @ sides).astype(np.float64)
        residual = self._residuals @ sides
        squared, n_b = np.einsum("ds,ds->s", residual, residual).astype(np.float64), self._total - n_a
        return (
            self.mean_squared + 2 * along / n_a + squared / n_a**2,
            self.mean_squared - 2 * along / n_b + squared / n_b**2,
            self.mean_squared + along / n_a - along / n_b - squared / (n_a * n_b),
        )

    def cosine(self, sides: np.ndarray) -> np.ndarray:
        aa, bb, ab = self.dots(sides)
        return ab / np.sqrt(aa * bb)

    def prt(self, sides: np.ndarray) -> np.ndarray:
        """1 / cosine of the two means (Kutuzov and Giulianelli 2020). The cosine is taken as at least 0.001."""
        return 1 / np.maximum(self.cosine(sides), 1e-3)

    def apd(self, sides: np.ndarray) -> np.ndarray:
        """The mean cosine distance between the sides' usages, if the sums are of vectors of length 1."""
        return 1 - self.dots(sides)[2]


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def cluster_counts(rows: np.ndarray, clusters: np.ndarray, n_rows: int, n_clusters: int) -> np.ndarray:
    """(n_rows, n_clusters): how many usages have each row and cluster."""
    return np.bincount(rows * n_clusters + clusters, minlength=n_rows * n_clusters).reshape(n_rows, n_clusters)


def compare_usages(
    vectors: np.ndarray,
    document: np.ndarray,
    later: np.ndarray,
    *,
    shuffles: int,
    random: np.random.Generator,
    measures: tuple[str, ...] = ("prt", "apd"),
    clusterings: dict[str, np.ndarray] | None = None,
) -> dict[str, float]:
    """Each measure with its floor, band and p, when whole documents are shuffled between two sets of usages.

    `document` and `later` have an entry for each row of `vectors`. Each of the `clusterings` gives a JSD of that name.
    The scan's `score` is the mean of APD and the cosine distance between the two mean vectors.
    """
    _, first, document = np.unique(document, return_index=True, return_inverse=True)
    sizes, side = np.bincount(document), later[first].astype(np.int32)
    functions, origins = {}, {}
    means = MeanVectors(sum_rows(document, vectors, len(sizes)), sizes)
    if "prt" in measures:
        functions["prt"], origins["prt"] = means.prt, 1.0
    if "apd" in measures or "score" in measures:
        directions = MeanVectors(sum_rows(document, unit_length(vectors), len(sizes)), sizes)
        name = "apd" if "apd" in measures else "score"
        both = {"apd": directions.apd, "score": lambda sides: (directions.apd(sides) + 1 - means.cosine(sides)) / 2}
        functions[name], origins[name] = both[name], (1 - directions.mean_squared) / (1 if name == "apd" else 2)
    for name, clusters in (clusterings or {}).items():
        present, clusters = np.unique(clusters, return_inverse=True)
        functions[name] = _Clusters(cluster_counts(document, clusters, len(sizes), len(present))).jsd
    shuffler = Shuffler(side, sizes)
    null: dict[str, list[np.ndarray]] = {name: [] for name in functions}
    for size in batches(shuffles, len(sizes)):
        sides = shuffler.sides(size, random)
        for name, function in functions.items():
            null[name].append(function(sides))
    row = {"n_distinct_shuffles": float(shuffler.distinct)}
    for name, function in functions.items():
        observed = function(side.astype(np.float32)[:, None])[0]
        columns = floor(name, observed, np.concatenate(null[name]), origin=origins.get(name, 0.0))
        row.update({column: float(value) for column, value in columns.items()})
    return row


class _Clusters:
    def __init__(self, counts: np.ndarray) -> None:
        self._counts = counts.astype(np.float32)

    def jsd(self, sides: np.ndarray) -> np.ndarray:
        ones = (sides.T @ self._counts).astype(np.float64)
        return jensen_shannon(ones, self._counts.sum(axis=0) - ones)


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
