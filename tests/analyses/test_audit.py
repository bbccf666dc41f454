import aged
import numpy as np
import polars as pl
from old_print import randomly_dated
from texts import SUBJECTS, papers

import diachrony as dy
from diachrony.analyses.audit import quality
from diachrony.corpus.search.counts import all_counts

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


def test_a_peak_that_goes_with_the_misread_words_is_an_artefact(make):
    frame, random = randomly_dated(np.random.default_rng(3), 200), np.random.default_rng(0)
    texts = [aged.misread(text, random) if year < 1830 else text for year, text in frame.select("year", "text").rows()]
    corpus = make(texts, year=frame["year"])
    change = dy.divergence(corpus, unit="word")
    assert change.peaks.select("date", "quality_break").row(0) == (1830, "1830")
    assert set(change.claims["verdict"]) == {"artefact"} and change.peaks["survives"][0] < 0.1
    assert (
        dy.divergence(corpus, unit="standard").timeline.filter(date=1830)["future_excess"][0]
        < change.peaks["excess"][0] / 10
    )


def test_random_dates_seldom_give_a_break(make):
    corpus = make(["The air is in the flask."] * 100, year=1800 + np.arange(100) * 60 // 100)
    counts, random = all_counts(corpus, "word"), np.random.default_rng(0)

    def has_break(step):
        shares = {name: random.lognormal(-5, 1.5, 100) for name in quality.MEASURES}
        shares["capitals"][:50] *= step
        return quality.find_breaks(counts, shares).height > 0

    assert sum(has_break(1) for _ in range(100)) <= 5 and sum(has_break(50) for _ in range(20)) >= 18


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


def test_each_remedy_does_what_it_says(make):
    frame = papers(0, 2).filter((pl.col("year") < 1800) | (pl.col("id") == "1805-0"))
    writer = pl.when(pl.col("year") < 1760).then(pl.lit('Ann "Nan" Lee')).otherwise("author")
    frame = frame.with_columns(author=writer)
    corpus = make(frame["text"], year=frame["year"], author=frame["author"])
    remedies = {each.action: each for finding in dy.info(corpus, period=10).analysis.found for each in finding.remedies}
    assert remedies["Use periods of 20 years"].value == "20y"
    assert corpus.where(remedies["Leave out 1800–1809"].value).span == "1750–1799"
    assert corpus.where(remedies['Leave out Ann "Nan" Lee'].value).span == "1760–1805"
