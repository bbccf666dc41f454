import datetime

import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from diachrony.errors import DiachronyError
from diachrony.sources.dates.months import LANGUAGES
from diachrony.sources.dates.parsing import DateColumn, dates_in_name, parse_date


def iso(date):
    return date.day.isoformat()[: {"year": 4, "month": 7, "day": 10}[date.precision]]


SPELLINGS = {
    "1790": [1790, 1790.0, "1790.0", "1,790", "c. 1790", "ca.1790", "[1790?]", "1790-91", "1790–1791", "1790/1"],
    "1791": ["MDCCXCI", "Spring 1791", "1791-00-00", "um 1791", " 1791. ", "A.D. 1791", "1791 to 1793"],
    "1791-03": ["March 1791", "1791-03", "03/1791", "März 1791", "mars 1791", "Martii 1791", "March-April 1791"],
    "1791-01-03": [
        "3 Jan. 1791",
        "January 3rd, 1791",
        "Monday, the 3d of January 1791",
        "3. Januar 1791",
        "le 3 janvier 1791",
        "die 3 Ianuarii 1791",
        "3-Jan-1791",
        "3-5 January 1791",
        "3.I.1791",
        "1791/1/3",
        "17910103",
        "1791-01-03T23:10:00+02:00",
        datetime.date(1791, 1, 3),
        datetime.datetime(1791, 1, 3, 12, 30),
    ],
    "1791-03-24": ["24.03.1791", "3/24/1791", "3/24/1791 1:00 PM"],
    "1692-02-12": ["12 Feb. 1691/2"],
    "1790-12": ["Dec.-Jan. 1791", "Dec. 1790 - Jan. 1791"],
    "1799": ["1799-00", "1799-1800"],
    "1905": ["1905/06", "1905–06"],
    "1905-06": ["1905-06"],
    "2020-01-01": [43831, "43831.5"],
    "0001": [1, "0001"],
    "9999-12-31": ["9999-12-31"],
}


@pytest.mark.parametrize(("written", "meant"), [(each, meant) for meant, all in SPELLINGS.items() for each in all])
def test_reads_dates_as_people_write_them(written, meant):
    assert iso(parse_date(written)) == meant


@pytest.mark.parametrize(
    "written",
    ["", "n.d.", 0, "44 BC", "-44", "[179?]", "17--", "18th century", "before 1790", "1791-02-30", "3/4/91", "March 3"],
)
def test_refuses_what_is_no_date(written):
    with pytest.raises(DiachronyError):
        parse_date(written)


@pytest.mark.parametrize("written", ["March -427", "3 March −427", "-0427-03-01", "c. -427", "03/-427", "March 427 BC"])
def test_a_year_before_the_era_is_not_taken_for_one_after(written):
    with pytest.raises(DiachronyError):
        parse_date(written)


def test_never_guesses_the_order_of_day_and_month():
    with pytest.raises(DiachronyError, match="--date-order"):
        parse_date("3/4/1791")
    assert [iso(parse_date("3/4/1791", order)) for order in ("dmy", "mdy")] == ["1791-04-03", "1791-03-04"]
    with pytest.raises(DiachronyError, match="mdy"):
        parse_date("24/3/1791", "mdy")


@pytest.mark.parametrize(
    ("values", "meant"),
    [
        (["3/4/1791", "24/4/1791"], "1791-04-03"),
        (["3/4/1791", "4/24/1791"], "1791-03-04"),
        (["1905-06", "1914-15"], "1905"),
        (["1905-06", "1905-09"], "1905-06"),
    ],
)
def test_a_column_settles_its_ambiguous_values(values, meant):
    assert iso(DateColumn("date", lambda: values).parse(values[0])) == meant


def test_a_column_with_both_orders_is_refused():
    with pytest.raises(DiachronyError, match=r"24/4/1791.*4/24/1791"):
        DateColumn("date", lambda: ["24/4/1791", "4/24/1791"]).parse("24/4/1791")


@pytest.mark.parametrize(
    ("name", "meant"),
    [("air_1791", ["1791"]), ("1791-03-04 air", ["1791-03-04"]), ("17910304", ["1791-03-04"]), ("1905.01234v2", [])],
)
def test_finds_dates_in_names(name, meant):
    assert list(map(iso, dates_in_name(name))) == meant


@settings(derandomize=True, deadline=None)
@given(st.dates(min_value=datetime.date(100, 1, 1)))
def test_every_day_survives_being_written(day):
    assert parse_date(day.isoformat()).day == parse_date(f"{day.day} {day:%B} {day.year}").day == day


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"-/.,–?[ ²", "1791", "0", "13", "3", "99999", "May", "x", "c.", "to"])).map("".join))
def test_anything_gives_a_date_or_a_message(written):
    try:
        assert parse_date(written).written == written.strip()
    except DiachronyError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((each, "2021-03-31") for each in (1617181723, "1617181723000", "1617181723.5", "20210331090843")),
        ("-1000000000", "1938-04-24"),
        *((f"2021-03-31 23:08:43 {zone}", "2021-03-31") for zone in ("EST", "CEST", "+0200", "Europe/Paris", "GMT+2")),
        ("Wed Oct 10 20:19:24 +0000 2018", "2018-10-10"),
        ("Wed, 10 Oct 2018 20:19:24 PDT", "2018-10-10"),
        *((each, "1705") for each in ("1706 [1705]", "1706 [i.e. 1705]", "MDCCVI. [1705]", "[between 1705 and 1710]")),
        *(
            (each, "1705")
            for each in ("London : printed for J. Nutt, 1705.", "Printed in the yeare MDCCV", "Leipzig, 1705")
        ),
        ("London, 4 March 1791", "1791-03-04"),
    ],
)
def test_times_zones_and_imprints(written, meant):
    assert iso(parse_date(written)) == meant


def test_a_day_with_its_edition_is_no_unix_time():
    assert iso(DateColumn("date", lambda: ["1910103101", "1910110101"]).parse("1910103101")) == "1910-10-31"


@pytest.mark.parametrize("language", LANGUAGES)
def test_months_in_each_language(language):
    for day in (datetime.date(1791, month, 24) for month in range(1, 13)):
        written = format_date(day, "d MMMM y" if language == "eu" else "long", locale=language)
        assert parse_date(written, language=language).day == day, written


def test_a_month_that_languages_disagree_on_needs_the_language():
    assert iso(parse_date("4 de marzo de 1791")) == iso(parse_date("4 марта 1791 г.")) == "1791-03-04"
    assert [parse_date("listopad 1791", language=each).day.month for each in ("pl", "hr")] == [11, 10]
    with pytest.raises(DiachronyError, match="--language"):
        parse_date("listopad 1791")
