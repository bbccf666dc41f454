import re
from collections import Counter

import numpy as np
import polars as pl
import pytest
from scipy import stats
from texts import CHANGE, papers

import diachrony as dy


def word_counts(frame):
    return Counter(re.findall(r"[a-z]{2,}", " ".join(frame["text"]).lower()))


def test_the_curve_equals_a_plain_computation(planted):
    frame = papers()
    whole = word_counts(frame)
    past, future = (word_counts(frame.filter(pl.col("year").is_between(first, first + 9))) for first in (1766, 1776))
    p, q = (
        [0.995 * side[word] / side.total() + 0.005 * n / whole.total() for word, n in whole.items()]
        for side in (future, past)
    )
    result = dy.divergence(planted, unit="word")
    assert result.timeline["date"].to_list() == list(range(1760, 1801, 2))
    assert result.timeline.filter(date=1776).select("future", "past").row(0) == pytest.approx(
        (stats.entropy(p, q, 2), stats.entropy(q, p, 2))
    )
    assert result.follow(list(whole)).filter(date=1776)["future"].sum() == pytest.approx(stats.entropy(p, q, 2))
    assert dy.entropy(planted, period=100).timeline["entropy"][1] == pytest.approx(
        stats.entropy(list(word_counts(frame.filter(pl.col("year") >= 1800)).values()), base=2)
    )


@pytest.mark.parametrize("unit", ["word", "lemma"])
def test_a_planted_change_is_found_at_its_date(planted, unit):
    result = dy.divergence(planted, unit=unit, span="1770..1790")
    assert result.peaks.filter(rank=1)["date"].to_list() == [CHANGE, CHANGE]
    leading = result.at(CHANGE).group_by("direction").head(2).select("direction", "feature").rows()
    assert {("future", "oxygen"), ("past", "phlogiston")} <= set(leading)
    assert CHANGE in result.periods["start"] and "around 1780" in result.findings[0]
    assert "oxygen" in result.span["feature"].head(2)
    assert result.examples(CHANGE).filter(feature="oxygen")["date"].item() >= "1780"


def test_random_dates_show_no_change(unchanging):
    result = dy.divergence(unchanging, unit="word")
    assert "no change beyond chance" in result.findings[0]
    assert dy.entropy(unchanging).claims["verdict"].to_list() == ["none"]


@pytest.mark.parametrize("longer", [1, 4])
def test_false_alarms_stay_near_five_percent(make, longer):
    random, texts = np.random.default_rng(0), papers(2, 8, changing=False)["text"].to_list()
    years = np.repeat(np.arange(1700, 1801), 12)
    joined = [
        " ".join(texts[each] for each in random.integers(len(texts), size=longer if year % 2 else 1)) for year in years
    ]
    timeline = dy.divergence(make(joined, year=years), unit="word", window=1, step=1, shuffles=99).timeline
    assert timeline.height == 100 and 0.01 <= (timeline["future_p"] < 0.05).mean() <= 0.09
    assert 0.4 < timeline["future_p"].mean() < 0.6


def test_every_trigram_can_be_looked_up(planted):
    result = dy.divergence(planted, unit="pos3", top=0, shuffles=0)
    assert "NN be VBN" in result.analysis.sliding.contrast.counts.names
    for row in result.at(CHANGE).filter(direction="future").head(5).rows(named=True):
        lines = dy.concordance(planted.between(CHANGE, CHANGE + 9), row["query"]).lines
        assert lines.height == row["count"] and row["example"] in dy.concordance(planted, row["query"]).lines["match"]


def test_thin_windows_keep_their_rows(planted):
    timeline = dy.divergence(planted.where("year!=1770..1785"), unit="word").timeline
    assert timeline.filter(date=1780).select("future", "n_past_documents").row(0) == (None, 0)


def test_compare(planted):
    result = dy.compare(planted, "subject=sky", "subject=body", unit="word")
    assert result.summary["p"].to_list() == [0.005, 0.005]
    assert {"star", "moon"} <= set(result.features.filter(direction="first")["feature"])
    assert dy.compare(planted, "journal=A", "journal=B", unit="word").summary["p"].min() > 0.05
    with pytest.raises(dy.DiachronyError, match="match both"):
        dy.compare(planted, "1780s", "journal=A")


def test_groups_and_days(make, planted):
    grouped = dy.divergence(planted, unit="word", by="journal", shuffle_by="author")
    assert grouped.peaks.filter(rank=1, direction="future").select("group", "date").rows() == [
        ("A", CHANGE),
        ("B", CHANGE),
    ]
    days = np.datetime64("2020-01-01") + np.arange(180)
    result = dy.divergence(make(papers()["text"], date=days), unit="word", window="30d", step="5d")
    assert result.peaks["date"][0] == days[90].item()
    with pytest.raises(dy.TooLittleData, match="shorter --window"):
        dy.divergence(planted, unit="word", window=40)
