"""When a change came and what shape it has, from the documents' own dates."""

import datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from texts import ENCODER, paper

import diachrony as dy
from diachrony.inference.claims import when
from diachrony.inference.dating import Calendar, describe
from diachrony.inference.samples import Sample

YEAR = np.repeat(np.arange(60), 4)
CALENDAR = Calendar.of((YEAR + 1800 - 1970).astype("M8[Y]"), YEAR)
SHAPES = {
    "step": YEAR >= 23,
    "rise": YEAR / 59,
    "fall": 1 - YEAR / 59,
    "burst": (YEAR >= 33) & (YEAR < 39),
    "rise and fall": 1 - np.abs(YEAR - 35) / 35,
    "fall and rise": (YEAR < 15) | (YEAR >= 44),
}


def counted(rates, random):
    """A word that keeps to some documents, which grow longer."""
    sizes = random.uniform(500, 1500, len(YEAR)) * (1 + YEAR / 30)
    counts = random.poisson(rates * sizes * random.gamma(2, 0.5, len(YEAR)))
    return Sample(YEAR, np.arange(len(YEAR)), counts.astype(float), sizes, "counts")


@pytest.mark.parametrize("shape", SHAPES)
def test_a_planted_shape_is_named(shape):
    values = 6 * SHAPES[shape] + np.random.default_rng(0).normal(size=len(YEAR))
    assert describe(Sample(YEAR, np.arange(len(YEAR)), values, np.ones(len(YEAR))), CALENDAR, []).shape == shape


@pytest.mark.parametrize(("before", "after", "widest"), [(0, 0.001, 3), (0.002, 0.008, 5), (0.004, 0.002, 25)])
def test_a_step_lies_within_its_interval_nine_times_in_ten(before, after, widest):
    random, n_inside, widths = np.random.default_rng(0), 0, []
    for year in random.integers(10, 50, 100):
        _, low, high = describe(counted(np.where(year > YEAR, before, after), random), CALENDAR, []).turns[0].cells
        n_inside += low <= 1800 + year <= high
        widths.append(high - low)
    assert n_inside >= 90 and np.median(widths) <= widest


@given(st.integers(0, 10_000), st.sampled_from(list(SHAPES)))
def test_the_levels_are_those_of_the_spans_that_they_are_given_for(seed, shape):
    sample = counted(0.001 + 0.01 * SHAPES[shape], np.random.default_rng(seed))
    change = describe(sample, CALENDAR, [])
    for span, level in zip(change.spans, change.levels, strict=True):
        first, last = (int(str(each)) - 1800 for each in (span.first, span.last))
        inside = (first <= YEAR) & (last >= YEAR)
        assert level == pytest.approx(sample.sums[inside].sum() / sample.weights[inside].sum())
    assert all(turn.limits.holds(turn.date) for turn in change.turns)


def test_one_long_document_is_no_burst():
    sample = counted(np.where(YEAR < 40, 0.002, 0.006), np.random.default_rng(0))
    sample.sums[50] = 200
    assert describe(sample, CALENDAR, []).shape == "step"


def test_a_change_inside_a_period_is_dated_by_its_documents(make):
    random, years = np.random.default_rng(0), np.repeat(np.arange(1750, 1810), 2)
    corpus = make([paper(random, "sky", int(year >= 1773), 12) for year in years], year=years)
    for result in (
        dy.frequency(corpus, "oxygen", period=20),
        dy.topics(corpus, topics=4, iterations=60, period=20, workers=1),
        dy.term(corpus, "current", period=20, model=ENCODER, heads=False, affinity_cap=0, shuffles=199),
    ):
        claim = result.claims.select("verdict", "shape", "date", "date_low", "date_high").row(0)
        assert claim == ("change", "step", 1773, 1772, 1773)


def test_documents_dated_by_the_day_date_a_change_by_the_day(make):
    random, days = np.random.default_rng(0), np.datetime64("2020-01-01") + np.arange(0, 720, 4)
    corpus = make([paper(random, "sky", int(day >= np.datetime64("2020-08-12")), 8) for day in days], date=days)
    claim = dy.frequency(corpus, "oxygen", period=1).claims.row(0, named=True)
    assert claim["date"] == claim["date_high"] == datetime.date(2020, 8, 12)
    assert datetime.date(2020, 8, 1) < claim["date_low"] < claim["date"]


def test_the_end_of_a_curve_is_no_peak(make):
    random, years = np.random.default_rng(0), np.repeat(np.arange(1750, 1810), 3)
    result = dy.divergence(
        make([paper(random, "sky", int(year >= 1804), 10) for year in years], year=years), unit="word"
    )
    claim = result.claims.row(0, named=True)
    assert (
        1800 not in result.peaks["date"] and claim["date"] is None and claim["date_low"] <= 1804 <= claim["date_high"]
    )
    assert "Commoner in 1800–1809 than in 1790–1799" in claim["sentence"] and "“oxygen”" in claim["sentence"]


def test_a_stub_joins_its_neighbour_unless_the_periods_were_asked_for(make):
    corpus = make(["Air burns."] * 124, year=np.repeat(np.arange(1759, 1821), 2))
    chosen, asked = (dy.info(corpus, period=period).timeline.select("start", "end") for period in (None, 5))
    assert (chosen.row(0), chosen.row(-1)) == ((1759, 1764), (1815, 1820)) and asked.row(-1) == (1820, 1824)


def test_eras_are_cut_where_the_subject_changes_and_nowhere_else(make, unchanging):
    random, years = np.random.default_rng(0), np.repeat(np.arange(1750, 1810), 3)
    subjects = np.array(["sky", "body", "salts"])[np.searchsorted([1767, 1791], years, "right")]
    result = dy.divergence(make([paper(random, each, 0, 10) for each in subjects], year=years), unit="word")
    assert result.eras.select("start", "end").rows() == [(1750, 1766), (1767, 1790), (1791, 1809)]
    assert "artery" in result.era_features.filter(pl.col("era") == 2)["feature"]
    assert dy.divergence(unchanging, unit="word").eras.height == 1


@pytest.mark.parametrize(("n_texts", "single"), [(1, "1830"), (4, "None")])
def test_a_burst_that_is_one_text_is_known_to_be_so(n_texts, single):
    sample = counted(0.002, np.random.default_rng(0))
    sample.sums[120 : 120 + n_texts] += 400 / n_texts
    change = describe(sample, CALENDAR, [30, 31])
    assert (change.shape, str(change.single)) == ("burst", single)


def test_a_step_that_could_lie_anywhere_is_given_no_date():
    steps = [size * (YEAR >= 30) + np.random.default_rng(0).normal(size=len(YEAR)) for size in (6, 0.2)]
    changes = [describe(Sample(YEAR, np.arange(240), each, np.ones(240)), CALENDAR, []) for each in steps]
    plain, slight = (when(change.turns[0]) for change in changes)
    assert plain.startswith("around 1830") and slight.startswith("at some time within")
