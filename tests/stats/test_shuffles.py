from collections import Counter

import numpy as np
import pytest
from diachrony.stats.shuffles import Shuffler, strata
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from diachrony.stats import floors, peaks, sampling

documents = st.lists(st.tuples(st.integers(1, 9), st.integers(0, 1)), min_size=1, max_size=40).map(np.array)


@given(documents)
def test_strata_keep_equal_sizes_together(table):
    sizes = table[:, 0]
    order, bounds = strata(sizes)
    assert sorted(order) == list(range(len(sizes)))
    assert all(sizes[order[bound - 1]] < sizes[order[bound]] for bound in bounds[1:-1])
    assert len(bounds) == 2 or np.diff(bounds).min() >= 3


@given(documents)
def test_labels_move_only_within_strata(table):
    sizes, labels = table.T
    shuffler, (order, bounds) = Shuffler(labels, sizes), strata(sizes)
    random = np.random.default_rng(0)
    for shuffled in [*shuffler.sides(5, random).T, *shuffler.relabellings(5, random)]:
        assert np.array_equal(
            np.add.reduceat(shuffled[order], bounds[:-1]), np.add.reduceat(labels[order], bounds[:-1])
        )


def test_every_arrangement_is_equally_likely():
    shuffler = Shuffler(np.array([0, 1, 1, 0, 1, 0, 0, 0, 1]), np.array([1, 2, 3, 4, 7, 7, 7, 7, 7]))
    seen = Counter(map(bytes, shuffler.sides(30_000, np.random.default_rng(0)).T.astype(np.uint8, order="C")))
    assert len(seen) == shuffler.distinct == 6 * 10
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


def test_a_unit_moves_as_one():
    units = np.repeat(np.arange(10), 3)
    sides = Shuffler((units >= 5).astype(int), np.ones(30), units).sides(50, np.random.default_rng(0))
    assert np.ptp(sides.reshape(10, 3, 50), axis=1).max() == 0
    assert np.ptp(sides, axis=1).min() == 1


def test_p_counts_ties_and_is_never_zero():
    null = np.array([1.0, 2.0, 3.0])
    assert [floors.p_value(value, null) for value in (2.0, 9.0)] == [3 / 4, 1 / 4]
    assert floors.p_value(0.0, null, sides=2) == 2 / 4


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30).map(np.array))
def test_q_values_are_scipys(p):
    assert floors.q_values(np.append(p, np.nan))[:-1] == pytest.approx(stats.false_discovery_control(p))


def test_trend_is_the_least_squares_slope():
    random, times = np.random.default_rng(0), np.arange(8.0)
    curve, null = 5 + 2 * times + random.normal(size=8), 5 + random.normal(size=(199, 8))
    found = floors.trend(times, curve, null)
    assert (found["slope"], found["p"]) == (pytest.approx(stats.linregress(times, curve).slope), 0.01)
    assert floors.trend(times, curve, np.tile(curve, (19, 1)))["p"] == 1


def test_jackknife_of_a_mean_is_students_interval():
    values = np.random.default_rng(0).normal(size=12)
    error = floors.jackknife_error((values.sum() - values) / 11)
    assert values.mean() + error == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval().high)


def test_peaks_are_ranked_by_prominence_and_kept_apart():
    curve = np.array([0, 3, 1, 2.5, 0, np.nan, 0, 5, 4, 4.5, 0])
    assert peaks.find_peaks(curve, 1)[0].tolist() == [7, 1, 3, 9]
    assert [each.tolist() for each in peaks.find_peaks(curve, 3)] == [[7, 1], [5, 3]]


@given(st.lists(st.integers(0, 50), min_size=1, max_size=8).map(np.array), st.integers(8, 200))
def test_quota_is_the_largest_that_fits(sizes, limit):
    most = sampling.quota(sizes, limit)
    assert np.minimum(sizes, most).sum() <= limit
    assert most >= sizes.max() or np.minimum(sizes, most + 1).sum() > limit
