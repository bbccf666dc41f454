"""No command drops a document, a selection or a character in silence, and no stale result stays."""

import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from texts import papers

import diachrony as dy
from diachrony.cli import main


@pytest.fixture
def tables(tmp_path):
    papers(0, 1).write_csv(tmp_path / "a.csv")
    papers(1, 1).head(20).write_csv(tmp_path / "b.csv")
    return tmp_path / "a.csv", tmp_path / "b.csv"


def test_a_study_does_not_replace_a_corpus_that_ingest_made(tables, tmp_path):
    first = dy.ingest(tables[0], out=tmp_path / "p/corpus")
    for source, options in ((tables[1], {}), (tables[0], {"keyword": "oxygen"})):
        with pytest.raises(dy.DiachronyError, match="would drop"):
            dy.study(source, out=tmp_path / "p", only="corpus", **options)
    assert dy.study(tables[0], out=tmp_path / "p", only="corpus").corpus.identity == first.identity
    with pytest.raises(dy.DiachronyError, match="would drop"):
        dy.study(tables[1], out=tmp_path / "p", only="corpus")


def test_a_study_mirrors_its_sources_until_something_is_added_by_hand(tables, tmp_path, capsys):
    dy.study(tables[0], out=tmp_path / "p", only="corpus")
    assert len(dy.study(tables[1], out=tmp_path / "p", only="corpus").corpus) == 20
    assert "60 earlier documents" in capsys.readouterr().err
    dy.ingest(tables[0], out=tmp_path / "p/corpus", add=True)
    with pytest.raises(dy.DiachronyError, match="would drop"):
        dy.study(tables[1], out=tmp_path / "p", only="corpus")


def test_a_rerun_keeps_nothing_stale(tables, tmp_path):
    (tmp_path / "spelling.csv").write_text("oxygen,oxygene\n")
    out = tmp_path / "p"
    dy.study(tables[0], out=out, only="corpus,entropy,words", spelling=tmp_path / "spelling.csv")
    (out / "words/notes.txt").write_text("Mine.")
    dy.study(tables[0], out=out, only="corpus")
    assert dy.frequency(out, "oxygene", "oxygen").totals["count"].to_list() == [0, 60]
    assert not (out / "entropy").exists() and [path.name for path in (out / "words").iterdir()] == ["notes.txt"]


def test_a_studys_folder_stands_for_the_documents_that_it_chose(tables, tmp_path):
    (tmp_path / "one.txt").write_text("1760-0\n")
    (tmp_path / "two.csv").write_text("id,why\n1761-0,copy\n")
    out, excluding = tmp_path / "p", ["--exclude", str(tmp_path / "one.txt"), "--exclude", str(tmp_path / "two.csv")]
    assert main(["study", str(tables[0]), "--out", str(out), "--only", "corpus", "--to", "1760s", *excluding]) == 0
    assert json.loads((out / "run.json").read_text())["arguments"]["exclude"] == ["1760-0", "1761-0"]
    assert (len(dy.open(out)), len(dy.info(out, end=1800).corpus), len(dy.open(out / "corpus"))) == (18, 18, 60)
    assert len(dy.repeat(dy.info(out, end=1800).save(tmp_path / "info"), out=tmp_path / "again").corpus) == 18
    assert len(dy.study(out, out=tmp_path / "second", only="corpus").corpus) == len(dy.open(tmp_path / "second")) == 18
    assert len(dy.open(out.rename(tmp_path / "moved"))) == 18
    assert len(dy.info(tmp_path / "moved/corpus", exclude=[*excluding[1::2], "1750-0"]).corpus) == 57


def test_a_control_character_can_be_drawn(make, start, tmp_path):
    corpus = make(["Air."] * 6, journal=["A\x01", "A\x02\uffff"] * 3)
    process = start("frequency", corpus.path, "air", "a\x03", "--by", "journal", "--out", tmp_path)
    assert process.communicate() and process.returncode == 0
    assert "A␁" in (tmp_path / "frequency.svg").read_text(encoding="utf-8")
    drawn = dy.frequency(corpus, "air", by="journal").plot().to_json(ensure_ascii=False)
    assert "A␁" in drawn and "u0001" not in drawn


def test_the_same_command_leaves_the_same_duplicates_out(tmp_path):
    copied = pl.concat([papers(0, 1), papers(0, 1).head(1).with_columns(id=pl.lit("copy"))])
    assert len(dy.study(copied, out=tmp_path / "p", only="corpus").corpus) == 61
    for _ in range(2):
        study = dy.study(copied, out=tmp_path / "p", only="corpus", exclude=tmp_path / "p/info/duplicates.csv")
        assert len(study.corpus) == 60


CELLS = st.text("'=+-@5.a\",;", min_size=1, max_size=5)


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=9), st.sampled_from(["csv", "tsv"]))
def test_an_exported_table_reads_back_the_same(tmp_path_factory, rows, kind):
    folder = tmp_path_factory.mktemp("export")
    frame = pl.DataFrame(rows, ["id", "text", "@by"], orient="row").with_columns(year=1800)
    first = dy.ingest(frame, out=folder / "first", text_column="text", workers=1)
    second = dy.ingest(
        dy.export(first, out=folder / f"all.{kind}"), out=folder / "second", text_column="text", workers=1
    )
    assert second.documents.select("id", "@by", "digest").equals(first.documents.select("id", "@by", "digest"))
