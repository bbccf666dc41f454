"""A term's measures over time, each with its floor: shift between periods, and spread within them."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from diachrony.analysis import generator
from diachrony.corpus.executor import run_threads
from diachrony.progress import track
from diachrony.stats import spread
from diachrony.stats.across import Columns, Trend, across_periods, interval, summarise
from diachrony.stats.floors import jackknife_error, q_values
from diachrony.stats.information import entropy, entropy_without_each
from diachrony.stats.sampling import quota, sample_by_group
from diachrony.stats.shift import cluster_counts, compare_usages

SHIFTS = ("prt", "apd", "jsd", "jsd_ap")
SPREADS = ("aid", "entropy", "entropy_ap")
# AID needs every pair's distance, and its shuffles are no matrix product.
AID_USAGES, AID_SHUFFLES, ENTROPY_SHUFFLES = 16_000, 999, 9_999
_ENDINGS = ("", "_floor", "_low", "_high", "_excess", "_p")


@dataclass(frozen=True)
class Encoded:
    """One entry a usage. `block` is what moves as one in a shuffle: its document, or a larger unit within its period.

    `clusters` holds the labels from k-means under the suffix "", and from affinity propagation under "_ap".
    """

    vectors: np.ndarray
    period: np.ndarray
    document: np.ndarray
    block: np.ndarray
    clusters: dict[str, np.ndarray]
    n_clusters: dict[str, int]

    def __getitem__(self, chosen: np.ndarray) -> "Encoded":
        clusters = {name: labels[chosen] for name, labels in self.clusters.items()}
        arrays = {name: getattr(self, name)[chosen] for name in ("vectors", "period", "document", "block")}
        return replace(self, clusters=clusters, **arrays)

    def in_blocks(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each usage's block counted from 0, and each block's period and number of usages."""
        _, first, block, sizes = np.unique(self.block, return_index=True, return_inverse=True, return_counts=True)
        return block, self.period[first], sizes

    def compare(
        self, earlier: np.ndarray, later: np.ndarray, shuffles: int, random: np.random.Generator
    ) -> dict[str, float]:
        both = self[earlier | later]
        clusterings = {f"jsd{name}": labels for name, labels in both.clusters.items()}
        return compare_usages(
            both.vectors, both.block, later[earlier | later], shuffles=shuffles, random=random, clusterings=clusterings
        )


def measure(
    usages: Encoded, years: np.ndarray, *, shuffles: int, min_documents: int, min_usages: int, seed: int
) -> tuple[pl.DataFrame, pl.DataFrame, np.ndarray]:
    """The measures by period, the tests of their trends, and which periods have enough usages to be measured."""
    n = len(years)
    n_usages = np.bincount(usages.period, minlength=n)
    n_documents = np.bincount(usages.period[np.unique(usages.document, return_index=True)[1]], minlength=n)
    usable = (n_usages >= min_usages) & (n_documents >= min_documents)
    names = [name + ending for name in SHIFTS + SPREADS for ending in (*_ENDINGS, "_q")]
    names += [name + ending for name in SPREADS for ending in ("_ci_low", "_ci_high")]
    columns: Columns = {"n_usages": n_usages, "n_documents": n_documents}
    columns.update({name: np.full(n, np.nan) for name in [*names, "aid_across_documents", "n_distinct_shuffles"]})
    trends: list[Trend] = []
    if usable.any():
        usages = usages if usable[usages.period].all() else usages[usable[usages.period]]
        _shifts(usages, usable, shuffles, seed, columns)
        for own, rows in (_aid(usages, years, shuffles, seed), _entropies(usages, years, usable, shuffles, seed)):
            columns.update(own)
            trends += rows
    table = pl.DataFrame(columns).fill_nan(None).with_columns(pl.col("n_distinct_shuffles").cast(pl.Int64))
    schema = {"measure": pl.String, "slope": pl.Float64, "slope_floor": pl.Float64, "p": pl.Float64}
    return table, pl.DataFrame(trends, schema=schema), usable


def _shifts(usages: Encoded, usable: np.ndarray, shuffles: int, seed: int, columns: Columns) -> None:
    def compare(later: int) -> dict[str, float]:
        return usages.compare(usages.period == later - 1, usages.period == later, shuffles, generator(seed, 1, later))

    pairs = (np.flatnonzero(usable[:-1] & usable[1:]) + 1).tolist()
    for later, row in zip(
        pairs, list(track(run_threads(compare, pairs), "Comparing periods", len(pairs))), strict=True
    ):
        for name, value in row.items():
            columns[name][later] = value
    columns.update({f"{name}_q": q_values(columns[f"{name}_p"]) for name in SHIFTS})


def _aid(usages: Encoded, years: np.ndarray, shuffles: int, seed: int) -> tuple[Columns, list[Trend]]:
    random, n = generator(seed, 2), len(years)
    taken = sample_by_group(usages.period, quota(np.bincount(usages.period), AID_USAGES), random)
    usages = usages[taken[np.argsort(usages.block[taken], kind="stable")]]
    block, period, sizes = usages.in_blocks()
    distances = spread.document_distances(usages.vectors, block)
    values = np.full((3, n), np.nan)
    for each in np.flatnonzero(np.bincount(period) > 1):
        own = np.flatnonzero(period == each)
        values[:, each] = spread.aid(distances[np.ix_(own, own)], sizes[own])
    if np.isnan(values[0]).all():
        return {}, []
    curves = spread.shuffled_aid(distances, sizes, period, n, min(shuffles, AID_SHUFFLES), random)
    columns, row = summarise("aid", curves[0], curves[1:], years)
    columns.update(aid=values[0], aid_excess=values[0] - columns["aid_floor"], aid_across_documents=values[1])
    return {**columns, **interval("aid", values[0], values[2])}, [row]


def _entropies(
    usages: Encoded, years: np.ndarray, usable: np.ndarray, shuffles: int, seed: int
) -> tuple[Columns, list[Trend]]:
    block, period, sizes = usages.in_blocks()
    scales = {name: np.log2(max(k, 2)) for name, k in usages.n_clusters.items()}

    def curves(labels: np.ndarray) -> Columns:
        rows = labels[block]
        return {
            f"entropy{name}": entropy(cluster_counts(rows, clusters, len(years), usages.n_clusters[name]))
            / scales[name]
            for name, clusters in usages.clusters.items()
        }

    n = min(shuffles, ENTROPY_SHUFFLES)
    columns, trends = across_periods(curves, period, sizes, years, usable, shuffles=n, random=generator(seed, 3))
    for name, clusters in usages.clusters.items():
        counts = sparse.csr_array(cluster_counts(block, clusters, len(sizes), usages.n_clusters[name]))
        errors = [jackknife_error(entropy_without_each(counts[period == each])) for each in range(len(years))]
        limits = interval(f"entropy{name}", columns[f"entropy{name}"], np.array(errors) / scales[name])
        columns.update({column: values.clip(0, 1) for column, values in limits.items()})
    return columns, trends


def correlations(timeline: pl.DataFrame) -> pl.DataFrame:
    """Pearson's r between the measures over time, as they are and less their floors."""
    names, rows = SHIFTS + SPREADS, []
    for place, first in enumerate(names):
        for second in names[place + 1 :]:
            both = timeline.drop_nulls([first, second])
            if both.height >= 3:
                values = both.select(r=pl.corr(first, second), r_excess=pl.corr(f"{first}_excess", f"{second}_excess"))
                rows.append((first, second, both.height, *values.row(0)))
    schema = {"first": pl.String, "second": pl.String, "n_periods": pl.Int64, "r": pl.Float64, "r_excess": pl.Float64}
    return pl.DataFrame(rows, schema=schema, orient="row")
