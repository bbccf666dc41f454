"""Whichever stored file is damaged, the result is the same as before or the file is named."""

import random
import shutil
from pathlib import Path

import pytest
from texts import ENCODER, papers

import diachrony as dy

QUICK = {"period": 30, "shuffles": 19, "workers": 1}
CALLS = {
    "info": lambda path: dy.info(path).timeline,
    "concordance": lambda path: dy.concordance(path, "lemma:current").lines,
    "entropy": lambda path: dy.entropy(path, unit="pos3", **QUICK).timeline,
    "term": lambda path: dy.term(path, "current", model=ENCODER, clusters=2, **QUICK).tables,
    "topics": lambda path: dy.topics(path, topics=2, iterations=20, min_count=2, **QUICK).mixtures,
    "vectors": lambda path: dy.vectors(path, period=30, epochs=1, workers=1).timeline,
}


def rows(outcome):
    tables = outcome.values() if hasattr(outcome, "values") else [outcome]
    return [table.write_csv() for table in tables]


def damage(path, chance):
    content = bytearray(path.read_bytes())
    place, way = chance.randrange(len(content) // 2), chance.choice(["change", "change", "cut", "delete"])
    if way == "delete":
        return path.unlink()
    content[place : place + 4] = bytes(255 - each for each in content[place : place + 4])
    path.write_bytes(content[:place] if way == "cut" else content)


def stored(folder):
    return {path for path in folder.rglob("*") if path.is_file() and path.suffix not in ("", ".csv")}


@pytest.mark.parametrize("name", CALLS)
def test_derived_files_are_made_again(name, tmp_path):
    folder, chance = dy.ingest(papers(0, 1), out=tmp_path).path, random.Random(name)
    shutil.rmtree(folder / "layers")
    before = stored(folder)
    expected = rows(CALLS[name](folder))
    derived = sorted(stored(folder) - before)
    assert derived
    for path in filter(Path.is_file, derived):
        damage(path, chance)
        assert rows(CALLS[name](folder)) == expected, path


@pytest.mark.parametrize("seed", range(3))
def test_the_store_names_its_damaged_files_and_an_ingest_mends_them(seed, tmp_path):
    def read(folder):
        exported = dy.export(folder, out=tmp_path / "out.vrt", tags=False, overwrite=True)
        return exported.read_bytes(), dy.info(folder).skipped.height

    papers(0, 1).write_parquet(source := tmp_path / "papers.parquet")
    sound, chance = dy.ingest(source, out=tmp_path / "sound").path, random.Random(seed)
    files, expected = sorted(sound.rglob("*.parquet")), read(sound)
    for number, path in enumerate(files):
        folder = shutil.copytree(sound, tmp_path / str(number))
        damage(path := folder / path.relative_to(sound), chance)
        try:
            assert read(folder) == expected
        except dy.DiachronyError as error:
            assert str(path) in str(error)
            assert read(dy.ingest(source, out=folder, replace="--replace" in str(error))) == expected
