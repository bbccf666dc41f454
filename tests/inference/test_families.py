from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diachrony.inference import families
from diachrony.inference.claims import Evidence
from diachrony.inference.drift import against_drift


def test_p_counts_ties_is_never_zero_and_passes_over_nan():
    draws = np.array([1.0, 2.0, 3.0, np.nan, np.nan])
    assert [families.p_value(value, draws) for value in (2.0, 9.0)] == [3 / 4, 1 / 4]
    assert np.isnan(families.p_value(1.0, draws[3:]))


@given(st.lists(st.integers(0, 60), min_size=20, max_size=120).map(np.array), st.integers(0, 61))
def test_a_value_passes_exactly_when_it_lies_above_the_band(draws, value):
    draws = draws.astype(float)
    assert (families.p_value(value, draws) < 0.05) == (value > families.critical(draws, 0.05))


def test_q_values_by_hand():
    q = families.q_values(np.array([0.01, np.nan, 0.04, 0.03, 0.8]))
    assert q == pytest.approx([0.04, np.nan, 0.16 / 3, 0.16 / 3, 0.8], nan_ok=True)


@dataclass
class Drawn:
    chance: float
    n_draws: int

    @property
    def p(self):
        return (int(self.chance * self.n_draws) + 1) / (self.n_draws + 1)


def test_only_a_test_that_its_draws_hold_back_gets_more():
    chances = [0.0, *np.linspace(0.2, 0.9, 39)]
    first = [Drawn(each, 199) for each in chances]
    family = families.settle(first, lambda test: (test.p, test.p), lambda place, n: Drawn(chances[place], n))
    assert families.q_values(np.array([test.p for test in first]))[0] == pytest.approx(0.2)
    assert family.q[0] < 0.05 < family.q[1:].min() and {test.n_draws for test in family.tests[1:]} == {199}


@pytest.mark.parametrize(
    ("q", "q_authors", "verdict"),
    [(0.01, 0.04, "change"), (0.01, 0.05, "authors"), (0.05, 0.05, "none"), (np.nan, np.nan, "untestable")],
)
def test_verdicts(q, q_authors, verdict):
    assert Evidence(q, q_authors).verdict == verdict


def test_a_date_is_exceptional_only_if_its_interval_clears_the_usual_drift():
    excess, margins = np.array([1, 1, 1, 1, 1, 1, 1, 1, 3, 3.0]), np.array([*[0.1] * 9, 2.5])
    found = against_drift(excess, excess - margins, excess + margins, np.ones(10, bool))
    assert np.flatnonzero(found["exceptional"]).tolist() == [8]
    assert [found[name][8] for name in ("ratio", "ratio_low", "ratio_high")] == pytest.approx([3, 2.9, 3.1])
    assert np.isnan(against_drift(excess, excess, excess, np.arange(10) > 7)["ratio"]).all()
