"""What users stored with format version 1 must keep opening. The files under tests/stored are never rewritten."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from texts import ENCODER

import diachrony as dy

TOPICS = {"topics": 2, "iterations": 40, "min_count": 2, "period": 30}


@pytest.fixture
def corpus(tmp_path):
    return dy.open(shutil.copytree(Path(__file__).parents[1] / "stored/v1", tmp_path / "v1"))


def test_texts_and_metadata(corpus):
    assert (len(corpus), corpus.span) == (12, "1750–1805")
    assert corpus.where(journal="A").documents["id"][0] == "1750-0"
    assert corpus.text("1750-0").startswith("The stars") and corpus.text("1750-0", source=True).startswith("The ſtars")
    assert dy.frequency(corpus, "oxygen", period=30).timeline["count"].to_list() == [0, 8, 4]


def test_the_model_and_its_names(corpus, monkeypatch):
    assert set(corpus.documents["topic"]) == {"First", "Second"}
    saved = next(corpus.path.glob("models/topics/*/iteration-*"))
    assert dy.topics(corpus, model=saved, period=30).topics["name"].to_list() == ["First", "Second"]
    monkeypatch.setattr(
        "diachrony.stats.gibbs.Sampler.sweep", lambda *_: pytest.fail("The stored model was not found.")
    )
    assert dy.topics(corpus, **TOPICS).topics["name"].to_list() == ["First", "Second"]


def test_the_names_of_usage_clusters(corpus):
    options = {"clusters": 2, "period": 30, "min_usages": 2, "shuffles": 19, "heads": False}
    shares = dy.term(corpus, "current", model=ENCODER, **options).cluster_shares
    assert shares.filter(name="First")["count"].to_list() == [0, 8, 4]


def test_a_name_of_an_unknown_kind_is_not_passed_over(corpus):
    path = next(corpus.path.glob("names/topics-*.csv"))
    path.write_text(path.read_text().replace("topic,1", "topik,1"))
    with pytest.raises(dy.DiachronyError, match="'topik'"):
        dy.info(corpus.path)


def test_documents_can_be_added(corpus):
    assert len(dy.ingest(pl.DataFrame({"year": [1900], "text": ["Later air."]}), out=corpus.path, add=True)) == 13
