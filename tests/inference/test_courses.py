"""Curves against exchanged documents, and chains of word vectors against their controls."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from diachrony.corpus.selection import periods
from diachrony.inference.chance import Chance
from diachrony.inference.controls import against_controls, deal
from diachrony.inference.courses import Timeline
from diachrony.inference.pooled import Pooled, matched_lengths

PERIODS, PERIOD = periods.explicit(range(1800, 1881, 10)), np.arange(160) // 20
SHAPES = {
    "step": PERIOD >= 3,
    "rise": PERIOD / 7,
    "fall": 1 - PERIOD / 7,
    "burst": PERIOD == 5,
    "fall and rise": ~np.isin(PERIOD, [2, 3, 4, 5]),
}


def timeline(seed=0):
    return Timeline(PERIODS, PERIOD, np.ones(8, bool), Chance(np.arange(160), None, 199, seed, PERIOD))


def word(random, rate, growth):
    """A word that keeps to some documents, whose sizes grow by a factor from each period to the next."""
    sizes = np.round(1000 * growth**PERIOD * random.uniform(0.9, 1.1, 160))
    line = timeline(int(random.integers(1000)))
    return line.test(line.rates(random.poisson(rate * sizes * random.gamma(2, 0.5, 160)), sizes)[0])


@pytest.mark.parametrize(("rate", "growth"), [(0.01, 1), (0.01, 1.5), (0.0001, 1.5)])
def test_false_alarms_stay_near_five_percent(rate, growth):
    random = np.random.default_rng(0)
    assert 0.015 <= np.mean([word(random, rate, growth).course.p < 0.05 for _ in range(200)]) <= 0.08


@pytest.mark.parametrize("shape", SHAPES)
def test_a_planted_shape_is_found(shape):
    values = 4 * SHAPES[shape] + np.random.default_rng(0).normal(size=160)
    course = timeline().test(timeline().ratio("mean", values, np.ones(160))).course
    assert course.p < 0.05 and course.shape.kind == {"step": "step", "rise": "trend", "fall": "trend"}.get(shape, "run")


def test_false_alarms_stay_near_five_percent_among_thousands_of_documents():
    period, random = np.arange(2400) // 300, np.random.default_rng(0)
    lines = [
        Timeline(PERIODS, period, np.ones(8, bool), Chance(np.arange(2400), None, 199, seed, period))
        for seed in range(400)
    ]
    found = [line.test(line.ratio("mean", random.exponential(size=2400), np.ones(2400))).course.p for line in lines]
    assert 0.015 <= np.mean(np.array(found) < 0.05) <= 0.08


@given(st.integers(0, 10_000))
def test_a_period_passes_exactly_when_it_lies_outside_the_band(seed):
    columns = word(np.random.default_rng(seed), 0.002 * (1 + SHAPES["burst"]), 1.3).columns()
    value, low, high, p = (columns["per_million" + ending] for ending in ("", "_low", "_high", "_p"))
    assert ((value < low) | (value > high)).tolist() == (p < 0.05).tolist()


def test_the_slope_is_that_of_least_squares():
    tested = word(np.random.default_rng(0), 0.002 * (1 + 3 * SHAPES["rise"]), 1)
    row = timeline().trends([tested]).row(0, named=True)
    assert row["slope"] == pytest.approx(stats.linregress(PERIODS.years, tested.curve.values).slope) and row["p"] < 0.05


def test_the_jackknife_of_a_mean_gives_students_interval():
    values = np.random.default_rng(0).normal(size=160)

    def means(labels):
        return np.array([[values[labels == each].mean()] for each in range(8)])

    found = Pooled(timeline(), means, np.ones(160), shuffled=False).interval("mean")
    expected = stats.ttest_1samp(values[PERIOD == 2], 0).confidence_interval()
    assert (found["mean_ci_low"][2], found["mean_ci_high"][2]) == pytest.approx(expected)


@given(st.integers(0, 10_000))
def test_lengths_are_matched_and_tokens_are_dealt(seed):
    random = np.random.default_rng(seed)
    sizes = (random.integers(100, 1000, 160) * 1.2**PERIOD).astype(int)
    lengths = matched_lengths(sizes, PERIOD, np.ones(8, bool))
    assert (lengths <= sizes).all() and np.ptp(np.bincount(PERIOD, lengths)) < 0.03 * lengths.sum() / 8
    dealt = deal(PERIOD, sizes, np.arange(160) // 2, random)
    assert np.bincount(dealt, sizes) == pytest.approx(np.bincount(PERIOD, sizes), rel=0.3)
    assert (dealt[::2] == dealt[1::2]).all() and np.mean(dealt == PERIOD) < 0.5


def test_a_chain_is_tested_as_one_more_control():
    curves, times = np.random.default_rng(0).normal(size=(7, 5)), np.arange(5.0)
    slopes = [stats.linregress(times, curve).slope for curve in curves]
    assert against_controls(times, curves).p == pytest.approx(stats.ttest_ind(slopes[:1], slopes[1:]).pvalue)
    assert np.isnan(against_controls(times, curves[:3]).p)
