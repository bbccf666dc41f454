import numba
import numpy as np
import pytest
from scipy.optimize import approx_fprime

from diachrony.stats import simd, skipgram
from diachrony.stats.shift import unit_length


@numba.njit
def step_towards(form, weights, rows):
    skipgram.step_towards(form, weights, 0, rows, np.float32(0.1), np.zeros(len(rows), np.float32))


@pytest.mark.parametrize("seen", [True, False])
def test_a_step_follows_the_gradient(seen):
    weights = np.random.default_rng(0).normal(0, 0.3, (7, 20))
    inputs, outputs = simd.matrix(2, 20), simd.matrix(5, 20)
    inputs[:, :20], outputs[:, :20] = weights[:2], weights[2:]
    centres, rows = np.array([0] if seen else [0, 1, 0]), np.array([0, 1, 2, 3, 4, 1])
    counted = np.ones((6, 1)) if seen else np.arange(18).reshape(6, 3) % 4 > 0

    def loss(flat):
        vectors = flat.reshape(7, 20)
        return (np.logaddexp(0, (-1 if seen else 1) * vectors[2 + rows] @ vectors[centres].T) * counted).sum()

    if seen:
        step_towards(simd.shape(20), (inputs, outputs), rows)
    else:
        skipgram.step_away(simd.shape(20), (inputs, outputs), centres, rows, counted * np.float32(0.1))
    moved = np.vstack([inputs, outputs])[:, :20] - weights
    assert moved.ravel() / 0.1 == pytest.approx(-approx_fprime(weights.ravel(), loss), abs=2e-3)


def test_the_alias_table_holds_the_weights():
    weights = np.array([5.0, 0, 1, 2, 0, 12])
    chances, aliases = skipgram.alias_table(weights)
    kept = np.minimum(chances, 1)
    assert (kept + np.bincount(aliases, 1 - kept, 6)) / 6 == pytest.approx(weights / 20, abs=1e-6)


def trained(structured, seed=0):
    """Words 0-9 stand left of words 10-19, and words 20-29 right of them."""
    random = np.random.default_rng(0)
    sides, middles = random.integers(10, size=(2, 6000)), random.integers(10, 20, size=6000)
    words = np.where(np.arange(6000)[:, None] % 2, np.c_[sides[0], middles], np.c_[middles, 20 + sides[1]]).ravel()
    model = skipgram.Model(31, skipgram.Settings(dimensions=20, subsampling=0, structured=structured), seed)
    model.train(words.astype(np.uint32), np.arange(0, 12_001, 2), (seed,))
    return model.vectors


def test_only_the_structured_model_tells_left_from_right():
    def across(vectors):
        directions = unit_length(vectors)
        return (directions[:10] @ directions[20:30].T).mean() / (directions[:10] @ directions[:10].T).mean()

    assert across(trained(False)) > 0.95 > 0.7 > across(trained(True))


def test_the_seed_decides_and_an_absent_word_stays_put():
    assert np.array_equal(trained(True), trained(True))
    assert not np.array_equal(trained(True), trained(True, seed=1))
    assert np.array_equal(trained(True)[30], skipgram.Model(31, skipgram.Settings(dimensions=20), 0).vectors[30])
