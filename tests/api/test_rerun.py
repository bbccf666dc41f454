"""A study that is run again takes over the sections that nothing has changed, and no others."""

import polars as pl
import pytest
from texts import ENCODER, papers

import diachrony as dy
from diachrony.progress import Silent, listening
from diachrony.report import page


class Titles(Silent):
    def __init__(self):
        self.run = []

    def say(self, message):
        if message.endswith(" ..."):
            self.run.append(message.removesuffix(" ..."))


@pytest.fixture
def again(tmp_path):
    papers().write_csv(tmp_path / "papers.csv")

    def again(only="words,entropy", **options):
        with listening(titles := Titles()):
            study = dy.study(tmp_path / "papers.csv", out=tmp_path / "out", only=only, shuffles=39, **options)
        return study, titles.run

    return again


BOTH = ["Variety of words", "Change in words"]


def test_an_unchanged_study_is_taken_over_whole(again):
    first, run = again()
    written = {path: path.read_bytes() for path in first.folder.glob("*.*")}
    assert run == BOTH and len(written) == 3
    second, run = again()
    assert run == [] and {path: path.read_bytes() for path in written} == written
    assert second.claims.equals(first.claims) and repr(second) == repr(first)
    assert second.results["words"].timeline.equals(first.results["words"].timeline)


def test_whatever_shapes_a_section_has_it_made_again(again, tmp_path):
    study, _ = again()
    assert again(window=6)[1] == ["Change in words"]
    assert again(window=6, end=1800)[1] == again()[1] == BOTH
    (study.folder / "entropy/timeline.csv").write_text("edited")
    assert again()[1] == ["Variety of words"] and "start" in (study.folder / "entropy/timeline.csv").read_text()
    papers().with_columns(journal=pl.col("journal").reverse() + "!").write_csv(tmp_path / "papers.csv")
    assert again()[1] == BOTH
    (study.corpus.path / "names").mkdir(exist_ok=True)
    (study.corpus.path / "names/spellings.csv").write_text("printed,standard\noxygen,azote\n")
    assert again()[1] == BOTH
    assert again("entropy")[1] == [] and not (study.folder / "words").exists()


def test_a_cache_that_cannot_be_written_stops_nothing(again, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("DIACHRONY_CACHE", str(tmp_path / "file/cache"))
    page.chart_script.cache_clear()
    assert "vega" in again("entropy")[0].report.read_text()


def test_a_new_name_or_term_costs_only_its_own_section(again):
    options = {"model": ENCODER, "max_usages": 80}
    study, _ = again("topics,entropy", **options)
    study.results["topics"].name({1: "Pneumatics"})
    study, run = again("topics,entropy,terms", term="current", **options)
    assert (
        run == ["The senses of “current”", "The term “current”", "Topics"] and "Pneumatics" in study.report.read_text()
    )
    study.results["term-1-current"].name({1: "Tides"})
    study, run = again("topics,entropy,terms", term="current", **options)
    assert run == ["The term “current”"] and "Tides" in study.report.read_text()
