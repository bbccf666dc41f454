import numpy as np
import polars as pl
from texts import SUBJECTS, papers

import diachrony as dy

GERMAN = (
    "Die Luft wird durch das Feuer verdorben, und es ist nicht leicht, sie wieder zu reinigen, wenn man sie in einem "
    "Glas hat. "
)


def test_a_sound_corpus_gets_no_finding(unchanging):
    assert dy.info(unchanging, period=20).audit.is_empty()


def test_what_could_fake_a_trend_is_found(tmp_path):
    frame = papers(3).filter(~pl.col("year").is_between(1760, 1769), ~pl.col("year").is_between(1771, 1779))
    frame = frame.with_columns(
        journal=pl.when(pl.col("year") >= 1800).then(pl.lit("C")).otherwise("journal"),
        author=pl.when(pl.col("year").is_between(1790, 1797)).then(pl.lit("Prolific")).otherwise("author"),
    ).filter(pl.col("id") != "1770-0")
    long = " ".join(np.random.default_rng(4).choice(SUBJECTS["sky"], 9000))
    extra = {
        "id": ["long", "reprint", "copy", "german"],
        "year": [1755, 1785, 1786, 1787],
        "text": [long, long + " Reprinted.", frame["text"][0], GERMAN * 2],
    }
    result = dy.info(dy.ingest(pl.concat([frame, pl.DataFrame(extra)], how="diagonal"), out=tmp_path / "c"), period=10)
    assert set(result.audit["kind"]) == {
        "empty period",
        "thin period",
        "dominant document",
        "dominant author",
        "duplicates",
        "foreign language",
        "mix shift",
    }
    assert result.duplicates.select("id", "duplicate_of").rows() == [("reprint", "long"), ("copy", "1750-0")]
    assert result.foreign.select("id", "language").rows() == [("german", "de")]
    remedied = dy.info(result.corpus, exclude=result.save(tmp_path / "info") / "duplicates.csv")
    assert remedied.duplicates.is_empty()


def test_a_peak_on_a_break_in_quality_is_marked(make):
    random, frame = np.random.default_rng(0), papers()

    def garbled(text):
        return "".join(
            random.choice(list("qxz1^")) if letter.isalpha() and random.random() < 0.02 else letter for letter in text
        )

    corpus = make(
        [garbled(text) if year >= 1780 else text for year, text in frame.select("year", "text").rows()],
        year=frame["year"],
    )
    assert dy.info(corpus).breaks["date"].to_list() == [1780]
    change = dy.divergence(corpus, unit="word")
    assert change.peaks["quality_break"][0] == "1780" and "quality of the text breaks at 1780" in change.findings[0]


def test_the_wrong_language_gets_a_message(make, capsys):
    make([GERMAN] * 3)
    assert "--language de" in capsys.readouterr().err
    make([GERMAN] * 3, {"language": "German"})
    assert "--language" not in capsys.readouterr().err


def test_a_change_of_capitals_is_marked_for_grammar_alone(make):
    frame = papers(1, changing=False)
    texts = [text.title() if year < 1780 else text for year, text in frame.select("year", "text").rows()]
    corpus = make(texts, year=frame["year"])
    assert [dy.divergence(corpus, unit=unit, shuffles=0).settings["breaks"] for unit in ("word", "pos3")] == [
        [],
        [1780],
    ]
