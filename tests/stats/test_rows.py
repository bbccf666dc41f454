"""The compiled operations on sparse rows, beside NumPy's on the same rows."""

from dataclasses import astuple

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from diachrony.stats.rows import DenseRows
from diachrony.stats.sparse_rows import SparseRows


@given(st.integers(0, 10_000), st.integers(1, 30), st.sampled_from([3, 700]), st.sampled_from([1, 64, 150]))
def test_sparse_rows_give_what_dense_ones_do(seed, n_rows, n_columns, n_draws):
    random = np.random.default_rng(seed)
    counts = random.poisson(0.3, (40, n_columns)).astype(np.float32)
    factors, chosen = random.random(n_columns, np.float32), random.permutation(40)[:n_rows]
    labels, weights = random.integers(7, size=n_rows), random.normal(size=(7, 2))
    thin = SparseRows.of(sparse.csr_array(counts), chosen, factors).summed(labels, 7)
    dense = DenseRows((counts * factors)[chosen]).summed(labels, 7)
    for ours, theirs in zip(*(astuple(rows.products(weights)) for rows in (thin, dense)), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-2)
    signs = random.choice(np.array([-1, 1], np.int8), (7, n_draws))
    expected = np.sum(((signs.T * weights[:, 0]) @ dense.values) ** 2, axis=1)
    for rows in (thin, dense):
        np.testing.assert_allclose(rows.squared_lengths(weights[:, 0], signs), expected, rtol=1e-3, atol=1e-4)
