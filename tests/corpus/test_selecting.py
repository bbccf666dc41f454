"""Periods, filters and queries."""

import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import diachrony as dy
from diachrony.corpus.selection import periods
from diachrony.corpus.selection.filters import conditions_in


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


@pytest.mark.parametrize(
    ("end", "last"),
    [("1940s", "1949-12-31"), ("1930s-40s", "1949-12-31"),
     ("1940-45", "1945-12-31"), ("1938 to 1945", "1945-12-31"), ("1945-05", "1945-05-31"),
     ("March–May 1945", "1945-05-31"), ("1940", "1940-12-31"), ("1945-05-30", "1945-05-30")],
)  # fmt: skip
def test_a_span_of_time_is_taken_to_its_end(make, end, last):
    days = [
        "1940-12-31",
        "1941-01-01",
        "1945-05-30",
        "1945-05-31",
        "1945-06-01",
        "1945-12-31",
        "1949-12-31",
        "1950-01-01",
    ]
    corpus = make(["Air."] * len(days), date=days)
    for chosen in (corpus.between(end=end), corpus.where(f"date<={end}"), corpus.where(f"date=1900..{end}")):
        assert str(chosen.days[-1]) == last
    assert str(corpus.where(f"date>{end}").days[0]) == days[days.index(last) + 1]


@pytest.mark.parametrize("pages", ["1,250|999|1,000.5", "1.250|999|1.000,5", "1 250|999|1’001", "1250|999,5|1001"])
@pytest.mark.parametrize("condition", ["pages>=1000", "pages=1000..2000", "pages>999.9"])
def test_numbers_as_they_are_written(make, pages, condition):
    assert make(["Air."] * 3, pages=pages.split("|")).where(condition).documents["id"].to_list() == ["d0", "d2"]


def test_numbers_that_cannot_be_read_are_named(make, capsys):
    corpus = make(["Air."] * 3, pages=["1,250", "xii", "5"], leaves=["1.250", "900", "5"])
    assert [len(corpus.where(each)) for each in ("pages=1,000..2,000", "pages=1250", "leaves>1")] == [1, 1, 3]
    assert "1 document whose pages is no number: 'xii'" in capsys.readouterr().err
    with pytest.raises(dy.DiachronyError, match="thousands"):
        corpus.where("leaves>=1000")


@pytest.mark.parametrize(
    ("box", "conditions"),
    [
        ("author=Lee; Cox", ["author=Lee; Cox"]),
        ("author=Lee; Cox; year>1700;", ["author=Lee; Cox", "year>1700"]),
        ("author=Hay; 1750-1820; 1800s", ["author=Hay; 1750-1820", "1800s"]),
        ('author="a; b=c",Lee; 1800', ['author="a; b=c",Lee', "1800"]),
    ],
)
def test_a_semicolon_may_belong_to_a_value(make, box, conditions):
    corpus = make(["Air."] * 2, author=["Lee; Cox", "Hay; 1750-1820"])
    assert conditions_in(box, corpus.documents) == conditions
    assert len(corpus.where("author=Lee; Cox")) == 1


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


@pytest.mark.parametrize(
    ("start", "end", "words"),
    [
        ("2021-03-01", "2021-03-31", "Mar 2021"),
        ("2021-03-01", "2021-05-31", "Mar–May 2021"),
        ("2020-03-01", "2021-03-31", "Mar 2020–Mar 2021"),
        ("2021-03-01", "2021-03-01", "1 Mar 2021"),
        ("2021-03-01", "2021-03-07", "1–7 Mar 2021"),
        ("2021-02-06", "2021-03-06", "6 Feb–6 Mar 2021"),
    ],
)
def test_a_span_of_days_is_put_into_words(start, end, words):
    assert periods.label(*map(datetime.date.fromisoformat, (start, end))) == words
