import polars as pl
import pytest
from texts import CHANGE, ENCODER, papers, swapped

import diachrony as dy

QUICK = {"model": ENCODER, "period": 10, "candidates": 8, "usages": 40, "shuffles": 999, "workers": 1}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return dy.ingest(swapped("moon", "measured", 12), out=tmp_path_factory.mktemp("scan"))


def test_swapped_words_lead_with_their_date(corpus):
    result = dy.scan(corpus, **QUICK)
    assert set(result.words.head(3).select("word", "date").rows()) >= {("moon", CHANGE), ("measured", CHANGE)}
    assert result.words["p"].count() == 8 and result.words.filter(pl.col("p").is_null())["score"].max() < 0
    assert [date < "1780" for date in result.passages.filter(word="moon")["date"]] == [True, False]
    assert {("oxygen", "appeared"), ("phlogiston", "vanished")} <= set(result.turnover.select("word", "change").rows())


def test_a_score_does_not_depend_on_the_other_words(corpus, tmp_path):
    (tmp_path / "words.txt").write_text("Moon\nstar\n\noxygen\nmooon\n")
    several, alone = dy.scan(corpus, words=tmp_path / "words.txt", **QUICK), dy.scan(corpus, words=["star"], **QUICK)
    assert several.words["word"].to_list()[:1] == ["moon"] and several.words.height == 4
    assert several.words.filter(word="star").select("score", "p").row(0) == pytest.approx(
        alone.words.select("score", "p").row(0)
    )
    assert "Near spellings: moon" in several.notes[0]


def test_random_dates_give_next_to_nothing(tmp_path):
    result = dy.scan(dy.ingest(papers(2, 12, changing=False), out=tmp_path), **QUICK)
    assert result.words["q"].min() > 0.05 and result.turnover.is_empty()


def test_a_new_sense_is_told_from_a_change_of_subject(make):
    """From 1780 the current is electric, and what is measured is an inch long where it was a foot."""
    texts = papers(0, 3).with_columns(
        text=pl.format(
            "{} Its length was one {}.",
            "text",
            pl.when(pl.col("year") < CHANGE).then(pl.lit("foot")).otherwise(pl.lit("inch")),
        )
    )
    result = dy.scan(make(texts["text"], year=texts["year"]), words=["length", "current"], usages=30, shuffles=999)
    assert result.words.select("word", "kind").rows() == [("current", "new sense"), ("length", "subject")]
    assert result.words["date_low"].max() < CHANGE <= result.words["date_high"].min()
    assert "1 of the 2 words tested changed in sense: “current”" in result.findings[0]
