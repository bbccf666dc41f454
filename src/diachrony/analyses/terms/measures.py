"""A term's measures over time, each with its floor: shift between periods, and spread within them."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from diachrony.analysis import generator
from diachrony.corpus.executor import run_threads
from diachrony.corpus.selection.periods import Periods
from diachrony.inference import comparisons
from diachrony.inference.chance import LEVEL, Chance
from diachrony.inference.claims import Evidence
from diachrony.inference.comparisons import Comparison
from diachrony.inference.courses import Columns, Curve, Tested, Timeline
from diachrony.inference.families import Family, settle
from diachrony.inference.matching import balanced
from diachrony.inference.pooled import Pooled
from diachrony.inference.samples import Sample
from diachrony.progress import track
from diachrony.stats import shift, spread
from diachrony.stats.information import entropy
from diachrony.stats.sampling import quota, sample_by_group

SHIFTS = ("prt", "apd", "jsd", "jsd_ap")
SPREADS = ("aid", "entropy", "entropy_ap")
# AID needs the distance of every pair of usages in a period.
AID_USAGES = 16_000
# The earlier and the later periods of a comparison.
Pair = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Shift:
    """A measure of how two sides differ, with its test."""

    name: str
    value: float
    origin: float
    test: Comparison

    @property
    def n_draws(self) -> int:
        return self.test.n_draws

    def columns(self) -> dict[str, float]:
        return self.test.columns(self.name, self.value, self.origin)


@dataclass(frozen=True)
class Encoded:
    """One entry a usage. `clusters` has the labels from k-means under "", and from affinity propagation under "_ap"."""

    vectors: np.ndarray
    period: np.ndarray
    document: np.ndarray
    chance: Chance
    clusters: dict[str, np.ndarray]
    n_clusters: dict[str, int]

    def __getitem__(self, chosen: np.ndarray) -> Encoded:
        clusters = {name: labels[chosen] for name, labels in self.clusters.items()}
        arrays = self.vectors[chosen], self.period[chosen], self.document[chosen]
        return Encoded(*arrays, self.chance[chosen], clusters, self.n_clusters)

    def compare(self, name: str, earlier: np.ndarray, later: np.ndarray, n_draws: int) -> Shift:
        """One of `SHIFTS`, between the usages of the periods `earlier` and those of the periods `later`."""
        both = self[np.isin(self.period, [*earlier, *later])]
        is_later = np.isin(both.period, later)
        strata = both.chance.strata
        weights = None if strata is None else balanced(strata, np.ones(len(strata)), is_later)
        if weights is not None and not weights.any():
            return Shift(name, np.nan, np.nan, Comparison(n_draws=n_draws, n_units=0))
        if name.startswith("jsd"):
            difference = shift.jsd(both.clusters[name.removeprefix("jsd")], is_later, weights)
        else:
            difference = (shift.prt if name == "prt" else shift.apd)(both.vectors, is_later, weights)
        random = generator(self.chance.seed, 1, later[0], len(later))
        test = comparisons.compare_usages(difference, is_later, both.chance.with_draws(n_draws), random)
        return Shift(name, difference.value, difference.origin, test)


@dataclass(frozen=True)
class Sides:
    """Two sets of periods, with the PRT between them."""

    earlier: np.ndarray
    later: np.ndarray
    prt: Shift
    evidence: Evidence


@dataclass(frozen=True)
class Measured:
    """`steps`, `halves` and `aid` are corrected as one family, since the claims are picked from them."""

    table: pl.DataFrame
    trends: pl.DataFrame
    halves_row: dict[str, float]
    usable: np.ndarray
    steps: list[Sides]
    halves: Sides | None
    aid: Tested
    aid_timeline: Timeline
    aid_evidence: Evidence


def measure(usages: Encoded, periods: Periods, *, min_documents: int, min_usages: int) -> Measured:
    n, draws = len(periods), usages.chance.draws
    n_usages = np.bincount(usages.period, minlength=n)
    n_documents = np.bincount(usages.period[np.unique(usages.document, return_index=True)[1]], minlength=n)
    usable = (n_usages >= min_usages) & (n_documents >= min_documents)
    endings = (*comparisons.COLUMNS, "_q", "_q_authors")
    columns: Columns = {"n_usages": n_usages, "n_documents": n_documents}
    columns.update({name + ending: np.full(n, np.nan) for name in SHIFTS for ending in endings})
    steps = [(np.array([later - 1]), np.array([later])) for later in np.flatnonzero(usable[:-1] & usable[1:]) + 1]
    first_half, second_half = np.array_split(np.flatnonzero(usable), 2)
    halves = [(first_half, second_half)] if len(second_half) else []
    aid_timeline, aid_curve, aid_columns = _aid(usages, periods, usable)
    family = _claimed_from(usages, steps, halves, aid_timeline, aid_curve)
    *shifts, aid = family.tests
    *evidence, aid_evidence = Evidence.each(family, usages.chance)
    assert isinstance(aid, Tested)
    sides = [
        Sides(*pair, prt, own)
        for pair, prt, own in zip([*steps, *halves], shifts, evidence, strict=True)
        if isinstance(prt, Shift)
    ]
    n_steps, into = len(steps), np.array([later[0] for _, later in steps], np.int64)
    families = {"prt": Family([each.prt for each in sides[:n_steps]], family.q[:n_steps], family.q_authors[:n_steps])}
    others = ["apd", *(f"jsd{suffix}" for suffix in usages.clusters)]
    families.update({name: _steps(usages, name, steps) for name in track(others, "Comparing periods", len(others))})
    for name, own in families.items():
        for later, found in zip(into, own.tests, strict=True):
            for column, value in found.columns().items():
                columns[column][later] = value
        columns[f"{name}_q"][into], columns[f"{name}_q_authors"][into] = own.q, own.q_authors
    columns["n_distinct_shuffles"] = np.full(n, np.nan)
    columns["n_distinct_shuffles"][into] = [each.test.n_distinct for each in families["prt"].tests]
    entropies, entropy_columns = _entropies(usages, periods, usable)
    table = pl.DataFrame({**columns, **aid.columns(), **aid_columns, **entropy_columns}).fill_nan(None)
    halves_row: dict[str, float] = {}
    for pair in halves:
        for found in [sides[-1].prt, *(usages.compare(name, *pair, draws) for name in others)]:
            halves_row.update(found.columns(), n_distinct_shuffles=found.test.n_distinct)
    return Measured(
        table=table.cast({"n_distinct_shuffles": pl.Int64}),
        trends=aid_timeline.trends([aid, *entropies]),
        halves_row=halves_row,
        usable=usable,
        steps=sides[:n_steps],
        halves=sides[-1] if halves else None,
        aid=aid,
        aid_timeline=aid_timeline,
        aid_evidence=aid_evidence,
    )


def _p_of(found: Shift | Tested) -> tuple[float, float]:
    test = found.test if isinstance(found, Shift) else found.course
    return test.p, test.p_authors


def _claimed_from(
    usages: Encoded, steps: list[Pair], halves: list[Pair], timeline: Timeline, aid: Curve
) -> Family[Shift | Tested]:
    """PRT's steps, then its halves, then AID. Each of the three kinds has an equal part of the level."""
    pairs = [*steps, *halves]

    def test(place: int, n_draws: int) -> Shift | Tested:
        return timeline.test(aid, n_draws) if place == len(pairs) else usages.compare("prt", *pairs[place], n_draws)

    weights = np.ones(len(pairs) + 1)
    weights[: len(steps)] /= max(len(steps), 1)
    first = run_threads(partial(test, n_draws=usages.chance.draws), range(len(weights)))
    return settle(list(first), _p_of, test, usages.chance.level, weights=weights / weights.mean())


def _steps(usages: Encoded, name: str, steps: list[Pair]) -> Family[Shift]:
    def test(place: int, n_draws: int) -> Shift:
        return usages.compare(name, *steps[place], n_draws)

    return settle(list(run_threads(partial(test, n_draws=usages.chance.draws), range(len(steps)))), _p_of, test, LEVEL)


def _aid(usages: Encoded, periods: Periods, usable: np.ndarray) -> tuple[Timeline, Curve, Columns]:
    """The test and the interval take pairs from different documents, since long documents have more pairs within."""
    most = quota(np.bincount(usages.period, minlength=1), AID_USAGES)
    usages = usages[sample_by_group(usages.period, most, generator(usages.chance.seed, 2))]
    _, first, document, sizes = np.unique(usages.document, return_index=True, return_inverse=True, return_counts=True)
    timeline = Timeline(periods, usages.period[first], usable, usages.chance[first])
    distances, values = {}, np.full(len(periods), np.nan)
    for each in np.flatnonzero(usable):
        own = usages.period == each
        distances[each] = spread.document_distances(usages.vectors[own], document[own] - document[own][0])
        values[each] = spread.aid(distances[each], sizes[timeline.period == each])

    def across_documents(labels: np.ndarray) -> np.ndarray:
        found = np.full((len(periods), 1), np.nan)
        for each, table in distances.items():
            own = timeline.period == each
            found[each] = spread.aid_across_documents(table, sizes[own], labels[own] == each)
        return found

    pooled = Pooled(timeline, across_documents, sizes, shuffled=False)
    columns = {"aid_across_documents": pooled.values[:, 0], **pooled.interval("aid")}
    curve = pooled.curve("aid", values=values)

    def measure(units: np.ndarray, strata: np.ndarray | None) -> Sample:
        """With a mix held fixed, pairs from one group alone count, or two groups would be wider than either."""
        if strata is None:
            return curve.measure(units, None)
        means = np.full(len(sizes), np.nan)
        for each, table in distances.items():
            own = timeline.period == each
            means[own] = spread.aid_by_document(table, sizes[own], strata[own])
        weights = sizes * ~np.isnan(means)
        return Sample(timeline.period, units, np.nan_to_num(means) * weights, weights, strata=strata).by_unit(units)

    return timeline, replace(curve, measure=measure), columns


def _entropies(usages: Encoded, periods: Periods, usable: np.ndarray) -> tuple[list[Tested], Columns]:
    """Without clusters from affinity propagation, their columns are empty."""
    timeline, n = Timeline(periods, usages.period, usable, usages.chance), len(periods)

    def evenness(labels: np.ndarray) -> np.ndarray:
        found = np.full((n, 2), np.nan)
        for place, (suffix, clusters) in enumerate(usages.clusters.items()):
            k = usages.n_clusters[suffix]
            found[:, place] = entropy(shift.cluster_counts(labels, clusters, n + 1, k)[:n]) / np.log2(max(k, 2))
        return found

    pooled, columns = Pooled(timeline, evenness, np.ones(len(usages.period)), shuffled=False), {}
    tested = timeline.test_each([pooled.curve("entropy", 0), pooled.curve("entropy_ap", 1)])
    for place, each in enumerate(tested):
        columns.update(each.columns())
        columns.update({name: values.clip(0, 1) for name, values in pooled.interval(each.curve.name, place).items()})
    return tested[: len(usages.clusters)], columns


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
