import numpy as np
import polars as pl
import pytest
from scipy import stats
from texts import SUBJECTS, paper, papers

import diachrony as dy

COMMON = (
    "observed measured described examined compared noticed near current oxygen phlogiston river carried boat sea "
    "strong reached shore high tide electric passed wire battery weak moved needle"
)
QUICK = {"topics": 3, "iterations": 120, "burn_in": 50, "stop_words": COMMON.split(), "period": 10, "groups": 2}


@pytest.fixture
def corpus(make):
    """Until 1780 every paper is about the sky."""
    frame, random = papers(), np.random.default_rng(0)
    subjects = ["sky" if year < 1780 else subject for year, subject in frame.select("year", "subject").rows()]
    return make([paper(random, each, 0, 15) for each in subjects], year=frame["year"], subject=subjects)


def test_planted_topics_and_their_diversification_are_found(corpus):
    result = dy.topics(corpus, seeds=2, **QUICK)
    found = [
        {name for name, words in SUBJECTS.items() if word in words}
        for each in result.topics["words"]
        for word in each.split()
    ]
    assert [set.union(*found[first : first + 10]) for first in (0, 10, 20)] in (
        [{"sky"}, {"body"}, {"salts"}],
        [{"sky"}, {"salts"}, {"body"}],
    )
    assert result.topics["recurrence"].min() > 0.95 and result.topics["coherence"].min() > 0.5
    trends = dict(result.trends.select("measure", "p").rows())
    assert trends["topic_entropy"] <= 0.01 and trends["specialisation"] <= 0.01
    last = result.mixtures.filter(pl.col("date") >= "1800").select("^topic_.*$").to_numpy()
    expected = (stats.entropy(last.mean(axis=0), base=2), stats.entropy(last, base=2, axis=1).mean())
    assert result.timeline.select("topic_entropy", "document_entropy").row(-1) == pytest.approx(expected)
    assert result.shares.filter(topic=1)["word_entropy"].to_numpy() == pytest.approx(np.log2(12), abs=0.05)


def test_random_dates_show_no_trend(make):
    frame = papers(1, changing=False)
    assert dy.topics(make(frame["text"], year=frame["year"]), **QUICK).trends["p"].min() > 0.02


def test_the_main_topic_is_a_field_that_follows_its_name(corpus):
    result = dy.topics(corpus, **QUICK)
    assert set(corpus.where(topic=1).documents["subject"]) == {"sky"}
    named = result.name({1: "Astronomy"}, groups={1: "Most"})
    assert named.topics["name"][0] == "Astronomy" and "Most" in named.group_shares["name"]
    assert dy.frequency(corpus, "moon", by="topic").totals.filter(pl.col("count") > 0)["group"].to_list() == [
        "Astronomy"
    ]


def test_a_longer_run_goes_on_from_a_shorter_and_equals_an_unbroken_one(corpus, make):
    twin = make(
        [corpus.text(name) for name in corpus.documents["id"]],
        id=corpus.documents["id"],
        year=corpus.documents["date"].dt.year(),
    )
    dy.topics(corpus, **{**QUICK, "iterations": 65})
    resumed, unbroken = dy.topics(corpus, **QUICK), dy.topics(twin, workers=1, **QUICK)
    assert resumed.trace.equals(unbroken.trace) and resumed.mixtures.equals(unbroken.mixtures)


def test_a_saved_model_infers_new_documents(corpus, make, tmp_path):
    result = dy.topics(corpus, **QUICK)
    assert result.infer(["The moon, a comet and a star.", "Nothing known."])["topic"].to_list() == [1, None]
    frame = papers(7)
    applied = dy.topics(make(frame["text"], year=frame["year"]), model=result.save(tmp_path, page=False))
    assert applied.topics["words"].equals(result.topics["words"])
    assert (applied.mixtures["topic"] == 1).sum() == (frame["subject"] == "sky").sum()


def test_bad_input_says_what_to_change(make):
    with pytest.raises(dy.TooLittleData, match="Lower --min-count"):
        dy.topics(make(["The and of it."] * 9))
    with pytest.raises(dy.TooLittleData, match="Give --topics 5 or fewer"):
        dy.topics(make(papers()["text"][:5]), min_count=1)


def test_any_script(make):
    texts = ["Звезда и луна, планета. " * 20, "Кислота и соль, металл. " * 20] * 5
    result = dy.topics(make(texts, {"language": "ru"}), topics=2, iterations=50)
    assert {frozenset(words.split()[:3]) for words in result.topics["words"]} == {
        frozenset(["звезда", "луна", "планета"]),
        frozenset(["кислота", "соль", "металл"]),
    }
