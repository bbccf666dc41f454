import numpy as np

from diachrony.inference.exchanges import Exchange
from diachrony.inference.samples import Sample
from diachrony.stats.rotations import rotated_sums


def test_sums_are_those_of_each_rotation_by_itself():
    random = np.random.default_rng(0)
    table, kinds = random.normal(size=(3, 12)).astype(np.float32), random.integers(3, size=8)
    places, period = random.permutation(8), np.array([0, 0, 0, 2, 2, 3, 3, 3])
    sums, squares = rotated_sums(table, kinds, places, period, 4, 4)
    for turn in range(4):
        values = table[kinds, places + turn]
        assert np.allclose(sums[:, turn], np.bincount(period, values), atol=1e-5)
        assert np.allclose(squares[:, turn], np.bincount(period, values**2), atol=1e-5)


def test_turns_spread_as_shuffles_do_and_do_not_follow_one_another():
    random, n = np.random.default_rng(0), 600
    # Rising values would make neighbouring turns alike, if they were not shuffled first.
    values = np.sort(random.exponential(size=n))
    sample = Sample(np.arange(n) // 200, np.arange(n), values, np.ones(n))
    sums = np.concatenate([each for each, _ in Exchange(sample, 3, random).draws(6000, random)])[:, 0]
    assert abs(sums.var() / (200 * values.var() * (n - 200) / (n - 1)) - 1) < 0.08
    assert abs(np.corrcoef(sums[1:], sums[:-1])[0, 1]) < 0.05
