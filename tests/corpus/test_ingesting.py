import json

import pandas as pd
import polars as pl
import pytest
from texts import papers

import diachrony as dy


def write(folder, **texts):
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    return folder


def shards(corpus):
    return {path.name: path.stat().st_mtime_ns for path in corpus.path.glob("shards/*")}


def test_every_row_is_taken_or_accounted_for(tmp_path):
    (tmp_path / "t.csv").write_text("id,year,text\na,1790,Fixed air.\nb,someday,No date.\nc,1791,\na,1792,Same id.\n")
    corpus = dy.ingest(tmp_path / "t.csv", out=tmp_path / "c")
    assert corpus.documents["id"].to_list() == ["a", "a~2"]
    assert pl.read_csv(corpus.path / "problems.csv").select("row", "skipped").rows() == [
        (3, True),
        (4, True),
        (5, False),
    ]


def test_frames_of_both_kinds_give_one_corpus(tmp_path):
    columns = {"year": [1, 1790], "text": ["The ſtars.", "Air."]}
    first, second = (dy.ingest(kind(columns), out=tmp_path / kind.__module__) for kind in (pl.DataFrame, pd.DataFrame))
    assert first.identity == second.identity
    name = first.documents["id"][0]
    assert (first.text(name), first.text(name, source=True), first.span) == ("The stars.", "The ſtars.", "1–1790")


def test_a_folder_that_is_not_a_corpus_is_left_alone(tmp_path):
    folder = write(tmp_path / "mine", a1790="My only copy.")
    with pytest.raises(dy.DiachronyError, match="not a Diachrony corpus"):
        dy.ingest(folder, out=folder)
    assert [path.name for path in folder.iterdir()] == ["a1790.txt"]


def test_adding_keeps_ids_and_touches_only_the_new(tmp_path):
    first = dy.ingest(write(tmp_path / "a", a_1790="Fixed air."), out=tmp_path / "c")
    before, names = shards(first), first.column("word").names.to_list()
    more = write(tmp_path / "b", b_1780="Pure air.")
    with pytest.raises(dy.DiachronyError, match="--add"):
        dy.ingest(more, out=tmp_path / "c")
    both = dy.ingest(more, out=tmp_path / "c", add=True)
    assert before.items() < shards(both).items()
    assert both.column("word").names.to_list() == [*names, "pure"]
    assert dy.concordance(both, "air").lines["left"].to_list() == ["Pure", "Fixed"]
    assert len(dy.ingest(more, out=tmp_path / "c", add=True)) == 2
    assert dy.ingest(more, out=tmp_path / "c", replace=True).documents["id"].to_list() == ["b_1780"]


def test_an_edited_file_replaces_its_document(tmp_path):
    dy.ingest(write(tmp_path / "a", a_1790="Fixed air.", b_1791="Pure air."), out=tmp_path / "c")
    corpus = dy.ingest(write(tmp_path / "a", a_1790="Carbonic acid."), out=tmp_path / "c")
    assert dy.frequency(corpus, "air", "acid").totals["count"].to_list() == [1, 1]


def test_correcting_metadata_retags_nothing(tmp_path):
    folder = write(tmp_path / "a", a_1790="The airs were separated.")
    corpus = dy.ingest(folder, out=tmp_path / "c")
    corpus.column("lemma")
    tags = {path: path.stat().st_mtime_ns for path in corpus.path.glob("layers/tags/*/*/*")}
    (tmp_path / "m.csv").write_text("id,year,journal\na_1790,1801,PT\n")
    corpus = dy.ingest(folder, out=tmp_path / "c", metadata=tmp_path / "m.csv")
    assert dy.concordance(corpus.where(journal="PT"), "lemma:air").lines["date"].to_list() == ["1801"]
    assert tags and tags == {path: path.stat().st_mtime_ns for path in corpus.path.glob("layers/tags/*/*/*")}


def test_keywords_and_spellings(make, tmp_path):
    (tmp_path / "s.csv").write_text("variant,spelling\ngaz,gas\n")
    texts = ["A ﬁxed gaz.", "On phlogistic airs.", "Of prefixed stars."]
    corpus = make(texts, {"keyword": ["fixed", "phlogist*"], "spelling": tmp_path / "s.csv"})
    assert [corpus.text(name) for name in corpus.documents["id"]] == ["A fixed gas.", "On phlogistic airs."]


def test_results_do_not_depend_on_how_the_corpus_was_built(tmp_path, planted):
    frame = papers()
    dy.ingest(frame[100:], out=tmp_path)
    pieced = dy.ingest(frame[:100].reverse(), out=tmp_path, add=True)
    assert pieced.identity == planted.identity
    assert dy.divergence(pieced, unit="word").timeline.equals(dy.divergence(planted, unit="word", workers=1).timeline)


def test_a_newer_format_is_refused(make):
    path = make(["Air."]).path / "manifest.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "version": 99}))
    with pytest.raises(dy.DiachronyError, match=r"version 99.*Upgrade"):
        dy.open(path.parent)


def test_damage_is_named_and_mended(tmp_path):
    folder = write(tmp_path / "a", a_1790="The airs were separated.")
    path = dy.ingest(folder, out=tmp_path / "c").path
    dy.concordance(path, "lemma:air")
    for derived in [*path.glob("layers/tags/*/*/tokens.parquet"), *path.glob("layers/index/*/*/*.*")]:
        derived.write_bytes(b"x")
    assert dy.concordance(path, "lemma:air").lines.height == 1
    texts = next(path.glob("shards/*/texts.parquet"))
    texts.write_bytes(bytes(texts.stat().st_size))
    with pytest.raises(dy.DiachronyError, match=texts.parent.name):
        dy.concordance(path, "airs")
    assert dy.concordance(dy.ingest(folder, out=path), "airs").lines.height == 1


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet", "vrt", "conllu"])
def test_an_export_reads_back(make, tmp_path, ending):
    corpus = make(["The airs were separated. It burns.", "Fixed air."], date=["1790-03-04", "1791"], journal=["A", "B"])
    back = dy.ingest(dy.export(corpus, out=tmp_path / f"out.{ending}"), out=tmp_path / "back")
    columns = ["id", "date", "date_precision", "journal", "n_tokens"]
    assert back.documents.select(columns).equals(corpus.documents.select(columns))
    assert dy.concordance(back, "lemma:be tag:VBN").lines["match"].to_list() == ["were separated"]
    with pytest.raises(dy.DiachronyError, match="--overwrite"):
        dy.export(corpus, out=tmp_path / f"out.{ending}")


def test_imported_tags_and_dependencies_stay_as_given(tmp_path):
    from diachrony.analyses.terms.heads import dependencies
    from diachrony.corpus.search.query import search

    rows = ["1\tFixt\tfixed\tADJ\tXX\t_\t2\tamod\t_\t_", "2\tayre\tair\tNOUN\tYY\t_\t0\troot\t_\t_"]
    (tmp_path / "a_1665.conllu").write_text("\n".join(rows) + "\n\n")
    corpus = dy.ingest(tmp_path / "a_1665.conllu", write(tmp_path / "b", b_1790="Fixt airs burn."), out=tmp_path / "c")
    assert dy.concordance(corpus, "lemma:air").lines["match"].to_list() == ["ayre", "airs"]
    assert dy.frequency(corpus, "tag:XX tag:YY").totals["count"].item() == 1
    assert dependencies(corpus, search(corpus, "fixt").hits(), None).row(0) == (0, "head", "amod", "air")
