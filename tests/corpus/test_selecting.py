"""Periods, filters and queries."""

import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import diachrony as dy
from diachrony.corpus import periods


@given(st.lists(st.dates(), min_size=1, max_size=5), st.sampled_from(["1", "10", "25y", "30m", "400d"]))
def test_every_date_lies_in_its_period(dates, width):
    days = np.array(sorted(dates), "M8[D]")
    division = periods.parse(width, days[0], days[-1])
    for date, (start, end) in zip(sorted(dates), division.frame[division.of(days)].rows(), strict=True):
        assert start <= (date.year if division.unit == "Y" else date) <= end


@pytest.mark.parametrize(
    ("period", "first"),
    [
        (10, (1790, 1799)),
        ("3m", (datetime.date(1791, 1, 1), datetime.date(1791, 3, 31))),
        ("7d", (datetime.date(1791, 2, 28), datetime.date(1791, 3, 6))),
        ("1700, 1792,1800", (1700, 1791)),
        ([1791, 1800], (1791, 1799)),
    ],
)
def test_periods(make, period, first):
    corpus = make(["Air."] * 2, date=["1791-03-04", "1793-01-01"])
    assert dy.frequency(corpus, "air", period=period).timeline.select("start", "end").row(0) == first


def test_a_date_too_coarse_for_the_period_is_left_out_aloud(make):
    corpus = make(["Air."] * 3, date=["1791-03-04", "1791-04", "1791"])
    assert "1 documents that are not dated to the month" in dy.frequency(corpus, "air", period="1m").notes[0]


@pytest.mark.parametrize(
    ("condition", "ids"),
    [
        ("journal=A", "d0"),
        ("Journal = a", "d0"),
        ("journal!=A", "d1 d2 d3"),
        ("journal=A,B", "d0 d1"),
        ("journal=C, D", "d2"),
        ("volume=2..10", "d1 d2"),
        ("volume>2", "d2 d3"),
        ("year=1801-1802", "d1 d2"),
        ("year<=1801", "d0 d1"),
        ("1800s", "d0 d1 d2 d3"),
    ],
)
def test_filters(make, condition, ids):
    corpus = make(["Air."] * 4, journal=["A", "B", "C, D", None], volume=[1, 2, 10, 11])
    assert corpus.where(condition).documents["id"].to_list() == ids.split()


def test_filters_that_cannot_be_met_say_why(planted, tmp_path):
    for condition, message in [
        ("jornal=A", "They have: .*journal"),
        ("subject=skye", "Near spellings: sky"),
        ("year=1900", "1750–1809"),
    ]:
        with pytest.raises(dy.DiachronyError, match=message):
            planted.where(condition)
    for content in ["1750-0\n1750-1\n", "\ufeffID;why\r\n1750-0;copy\r\n\r\n1750-1;Latin\r\n"]:
        (tmp_path / "ids.csv").write_text(content, encoding="utf-8")
        assert len(dy.info(planted, exclude=tmp_path / "ids.csv", start=1750, end=1751).corpus) == 4


TEXT = "Fixed air was separated. The AIR-pump isn’t fixed\n\nair and dephlogisticated airs, see Fig. 3 (a+b)."


@pytest.mark.parametrize(
    ("query", "options", "matches"),
    [
        ("air", {}, ["air", "AIR", "air"]),
        ("AIR", {"case_sensitive": True}, ["AIR"]),
        ('"fixed air"', {}, ["Fixed air"]),
        ("*phlogist*", {}, ["dephlogisticated"]),
        ("air-pump", {}, ["AIR-pump"]),
        ("isn't", {}, ["isn’t"]),
        ("fig. 3", {}, ["Fig. 3"]),
        ("air|fixed air|airs", {}, ["Fixed air", "AIR", "air", "airs"]),
        ("lemma:be tag:VBN", {}, ["was separated"]),
        ("ai.", {}, []),
        ("ai.s|pump", {"regex": True}, ["pump", "airs"]),
    ],
)
def test_queries(make, query, options, matches):
    assert dy.concordance(make([TEXT]), query, **options).lines["match"].to_list() == matches


def test_a_phrase_never_runs_into_the_next_document(make):
    assert dy.concordance(make(["It is fixed.", "Air burns."]), "fixed . air").lines.is_empty()


def test_any_query_gives_an_answer_or_a_clear_error(make):
    corpus = make([TEXT])

    @given(st.text('ai*|"():.\\[ ', max_size=8), st.booleans())
    def check(query, regex):
        try:
            lines = dy.concordance(corpus, query, regex=regex).lines
        except dy.DiachronyError:
            return
        assert all(match in " ".join(TEXT.split()) for match in lines["match"])

    check()
