"""What users stored with format version 1 must keep opening. The files under tests/stored are never rewritten."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from texts import ENCODER

import diachrony as dy
from diachrony.corpus.store import migrating
from diachrony.corpus.words import segmenting

TOPICS = {"topics": 2, "iterations": 40, "min_count": 2, "period": 30}


@pytest.fixture
def corpus(tmp_path):
    return dy.open(shutil.copytree(Path(__file__).parents[1] / "stored/v1", tmp_path / "v1"))


@pytest.fixture
def printed(tmp_path):
    """Its texts have dashes, tags and page breaks, so their tokens and sentences all change. It has no layers."""
    return shutil.copytree(Path(__file__).parents[1] / "stored/v1-print", tmp_path / "v1")


def assert_counts_are_right(corpus):
    queries = {"cannot": 13, "can": 0, "gas": 24, "fixed air": 12, "Lee's sea-water": 12, "lemma:given": 1, "b": 0}
    assert dict(dy.frequency(corpus, list(queries)).totals.select("query", "count").rows()) == queries


def test_words_are_counted_anew_without_the_sources(printed):
    assert_counts_are_right(printed)
    assert len(list(printed.glob("shards/*"))) == len(list(printed.glob("documents-*"))) == 1


def test_models_of_the_old_tokens_keep_their_names(printed):
    assert set(dy.open(printed).documents["topic"]) == {"First", "Second", None}
    topics = dy.topics(printed, **TOPICS).topics
    assert topics["name"].to_list() == ["First", "Second"] and topics["words"][0].startswith("near examined observed")
    assert dy.topics(printed, unit="lemma", start=1760, **TOPICS).topics["name"][0] == "Lemmas"
    assert "First" not in dy.topics(printed, seed=1, **TOPICS).topics["name"]


def test_clusters_of_the_old_sentences_keep_their_names(printed):
    options = {"model": ENCODER, "clusters": 2, "period": 30, "min_usages": 2, "shuffles": 19, "heads": False}
    for _ in range(2):
        result = dy.term(printed, "current", **options)
        assert result.clusters["name"].to_list() == ["First", "Second"]
        assert set(result.usages.filter(right="is weak.")["cluster"]) == {2}
    assert "First" not in dy.term(printed, "current", seed=1, **options).clusters["name"]


# The process dies as it is about to rename or remove something for the nth time.
KILLED = """
import os, pathlib, shutil, sys, diachrony
steps = int(sys.argv[2])
def dying(function):
    def call(path, *arguments, **options):
        global steps
        if os.path.exists(path) and (steps := steps - 1) < 0:
            os._exit(9)
        return function(path, *arguments, **options)
    return call
pathlib.Path.replace, shutil.rmtree = dying(pathlib.Path.replace), dying(shutil.rmtree)
diachrony.open(sys.argv[1])
"""


@pytest.mark.parametrize("steps", range(1, 8, 2))
def test_a_migration_survives_a_kill(printed, steps):
    for model in printed.glob("models/topics/*/*/model.json"):  # Tagging again for the other model would take long.
        if json.loads(model.read_text())["unit"] == "lemma":
            shutil.rmtree(model.parents[1])
    assert subprocess.run([sys.executable, "-c", KILLED, printed, str(steps - 1)]).returncode == 9
    assert_counts_are_right(printed)
    assert dy.topics(printed, **TOPICS).topics["name"].to_list() == ["First", "Second"]
    assert len(list(printed.glob("shards/*"))) == 1


def test_a_damaged_corpus_is_left_as_it_was(printed):
    path = next(printed.glob("shards/*/texts.parquet"))
    content = path.read_bytes()
    path.write_bytes(content[:-9])
    with pytest.raises(dy.DiachronyError, match=r"texts\.parquet is missing or damaged"):
        dy.open(printed)
    path.write_bytes(content)
    assert_counts_are_right(printed)


def test_chinese_opens_without_its_extra_and_gets_words_with_it(printed, monkeypatch):
    manifest = printed / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"language": "en"', '"language": "zh"'))
    with monkeypatch.context() as patch:
        patch.setattr(segmenting, "find_spec", lambda name: None)
        assert dy.open(printed).store.manifest.by_character
    corpus = dy.open(printed)
    assert len(corpus) == 13 and not corpus.store.manifest.by_character


def test_pages_move_with_their_text():
    pages = ["The <b>air</b> is pure, and " * 3, "so is the <i>water</i>. " * 3, "Finis."]
    starts = [len("".join(pages[:number])) for number in range(3)]
    new = "".join(pages).replace("<b>", "").replace("</b>", "")
    assert [new[start:][:5] for start in migrating._moved(starts, "".join(pages), new)] == ["The a", "so is", "Finis"]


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
