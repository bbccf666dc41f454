import math

import polars as pl
import pytest

import diachrony as dy


def test_frequency_counts_by_hand(make):
    corpus = make(["air air water .", "water .", "air ."], year=[1790, 1795, 1810], journal=["A", "B", "A"])
    timeline = dy.frequency(corpus, "air", period=10).timeline
    assert timeline.select("start", "count", "per_million", "document_share").rows() == [
        (1790, 2, pytest.approx(1e6 / 3), 0.5),
        (1800, 0, None, None),
        (1810, 1, 500_000, 1),
    ]
    grouped = dy.frequency(corpus, "air", period=100, by="journal")
    assert grouped.totals.select("group", "count", "n_tokens").rows() == [("A", 3, 6), ("B", 0, 2)]
    assert grouped.overall["count"].sum() == 3


def test_a_trend_is_found_only_where_there_is_one(planted, unchanging):
    assert "rises around 1780" in dy.frequency(planted, "oxygen").findings[0]
    assert dy.frequency(unchanging, "oxygen").claims["verdict"].to_list() == ["none"]


def test_a_word_that_never_occurs_gets_near_spellings(planted):
    assert "Near spellings: oxygen" in dy.frequency(planted, "oxigen").notes[-1]


def test_collocates_by_hand(make):
    corpus = make(["Fixed air and fixed air. Fixed stars."], year=[1790])
    table = dy.collocates(corpus, "air", min_count=1, span=2).collocates
    assert table.select("collocate", "count", "collocate_count").rows() == [("fixed", 2, 3), ("and", 1, 1)]
    assert table["log_dice"][0] == pytest.approx(14 + math.log2(2 * 2 / (2 + 3)))


@pytest.mark.parametrize("sort", ["date", "left", "right", "match", "random"])
def test_pages_are_slices_of_the_sorted_whole(planted, sort):
    corpus = planted.between(1750, 1752)
    whole = dy.concordance(corpus, "the", sort=sort).lines
    assert whole.height == dy.frequency(corpus, "the").totals["count"].item()
    assert dy.concordance(corpus, "the", sort=sort, skip=50, limit=20).lines.equals(whole[50:70])
    if sort == "right":
        assert whole["right"].str.extract(r"(\w+)").is_sorted()


def test_lines_can_be_filtered_and_cited(planted):
    lines = dy.concordance(planted, "current", near="boat", context=8).lines
    assert lines.height and lines.select(pl.concat_str("left", "right").str.contains("boat").all()).item()
    first = lines.row(0, named=True)
    assert planted.text(first["id"])[first["offset"] :].startswith("current") and first["author"] and first["title"]


def test_a_point_that_could_not_be_tested_is_not_drawn_as_passed(make):
    chart = dy.frequency(make(["Air and air.", "No more.", "Air."]), "air", period=1).section.figures["frequency"]
    points = chart.specification["data"]["values"]
    assert len(points) == 3 and not any(row["sure"] for row in points)
