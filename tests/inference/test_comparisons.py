"""Sign flips between two sides."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from diachrony.inference import comparisons
from diachrony.inference.chance import Chance
from diachrony.stats.rows import DenseRows
from diachrony.stats.sparse_rows import SparseRows


def alone(n, authors=None):
    return Chance(np.arange(n), authors, 199, 0, np.zeros(n))


def compare(rows, *rest):
    return comparisons.compare(DenseRows(rows), *rest)


def documents(random, longer, shift=0.0):
    """Forty documents with habits of their own. All the later ones are `longer` than any earlier one."""
    later = np.arange(40) >= 20
    sizes = random.integers(5, 12, 40) * np.where(later, longer, 1)
    means = 2 + random.normal(size=(40, 8)) + shift * later[:, None]
    return means * sizes[:, None] + random.normal(size=(40, 8)) * np.sqrt(sizes)[:, None], sizes.astype(float), later


def test_with_equal_sizes_the_estimate_is_that_of_chen_and_qin():
    rows, later = np.random.default_rng(0).normal(size=(16, 5)) + 3, np.arange(16) >= 8
    within = [np.mean([a @ b for a, b in combinations(rows[side], 2)]) for side in (later, ~later)]
    across = np.mean([a @ b for a, b in product(rows[later], rows[~later])])
    found = compare(rows, np.ones(16), later, alone(16), np.random.default_rng(0))
    assert found.estimate == pytest.approx(sum(within) - 2 * across, rel=1e-4)
    assert found.distance == pytest.approx(np.sum((rows[later].mean(axis=0) - rows[~later].mean(axis=0)) ** 2))


@given(st.integers(0, 10_000), st.sampled_from([0, 0.3, 1]))
def test_band_and_test_agree_for_dense_and_sparse_rows(seed, shift):
    sums, sizes, later = documents(np.random.default_rng(seed), 3, shift)
    sums -= sizes[:, None] * sums.sum(axis=0) / sizes.sum()
    dense, thin = (
        comparisons.compare(rows, sizes, later, alone(40), np.random.default_rng(seed))
        for rows in (DenseRows(sums), SparseRows.of(sparse.csr_array(sums), np.arange(40), np.ones(8)))
    )
    assert thin.estimate == pytest.approx(dense.estimate, abs=1e-3) and thin.p == pytest.approx(dense.p, abs=0.011)
    columns = dense.columns("prt", 1.3, origin=1)
    assert (columns["prt"] > columns["prt_high"]) == (columns["prt_p"] < 0.05)


@pytest.mark.parametrize("longer", [1, 4])
def test_false_alarms_power_and_coverage_whatever_the_lengths(longer):
    random = np.random.default_rng(1)
    quiet, planted = (
        [compare(*documents(random, longer, shift), alone(40), random) for _ in range(300)] for shift in (0, 0.7)
    )
    assert 0.02 <= np.mean([test.p < 0.05 for test in quiet]) <= 0.08
    assert np.mean([test.p < 0.05 for test in planted]) >= 0.95
    assert 0.9 <= np.mean([abs(test.estimate - 8 * 0.7**2) <= test.margin for test in planted]) <= 0.98


def test_habits_of_authors_pass_among_documents_and_not_among_authors():
    random, authors, tests = np.random.default_rng(2), np.arange(80) // 5, []
    for _ in range(100):
        rows = random.normal(size=(16, 8))[authors] + random.normal(size=(80, 8)) / 2
        tests.append(compare(rows, np.ones(80), authors >= 8, alone(80, authors), random))
    assert np.mean([test.p < 0.05 for test in tests]) > 0.7 and np.mean([test.p_authors < 0.05 for test in tests]) < 0.1


def test_authors_who_write_on_both_sides_cost_nothing():
    sums, sizes, later = documents(np.random.default_rng(3), 1, 1)
    found = compare(sums, sizes, later, alone(40, np.arange(40) % 2), np.random.default_rng(0))
    assert found.p_authors == found.p == 0.005


def test_too_few_documents_give_no_test():
    found = compare(np.eye(2)[[0, 0, 1, 1, 1]], np.ones(5), np.arange(5) >= 2, alone(5), np.random.default_rng(0))
    assert np.isnan(found.p) and np.isnan(found.columns("apd", 0.5)["apd_floor"])
