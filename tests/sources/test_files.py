import gzip

import pytest
from examples_of_formats import zipped

from diachrony.errors import DiachronyError
from diachrony.sources import limits
from diachrony.sources.files import split_ending


@pytest.mark.parametrize(
    ("name", "parts"),
    [("a.TXT", ("a", ".txt")), ("a.b.tei.xml.gz", ("a.b", ".xml")), ("v6.0", ("v6.0", "")), ("a.gz", ("a", ""))],
)
def test_endings(name, parts):
    assert split_ending(name) == parts


def test_archives_are_read_in_place(write, read):
    members = {"1791/a.txt": "air", "b_1792.txt.gz": gzip.compress(b"fire"), "__MACOSX/._a.txt": "x", "in.zip": "x"}
    path = write("all.zip", zipped(members))
    documents, problems = read(path)
    assert [(each.source, each.text) for each in documents] == [
        (f"{path}/1791/a.txt", "air"),
        (f"{path}/b_1792.txt.gz", "fire"),
    ]
    assert ["inside an archive" in problem.reason for problem in problems] == [True]


@pytest.mark.parametrize("pattern", ["", "**/*.txt", "*"])
def test_hidden_files_and_our_own_outputs_are_passed_over(write, read, tmp_path, pattern):
    for name in ["1790/deep/a.txt", ".1791.txt", ".git/1791.txt", "out/1791.txt", "out/1792.txt", "c/shards/1791.txt"]:
        write(name, "air")
    write("out/run.json", '{"format": "diachrony-run", "files": ["1791.txt"]}')
    write("c/manifest.json", '{"format": "diachrony-corpus"}')
    documents, problems = read(tmp_path / pattern)
    assert ([document.date.day.year for document in documents], problems) == ([1790, 1792], [])


def test_a_folder_is_not_ours_for_the_name_of_a_file(write, read, tmp_path):
    for name in ["scans/run.json", "scans/manifest.json", "scans/shards/1791.txt"]:
        write(name, '{"engine": "ocr"}')
    documents, problems = read(tmp_path)
    assert (len(documents), len(problems)) == (1, 2)


def test_links_neither_loop_nor_vanish(write, read, tmp_path):
    write("1791.txt", "air")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "gone.txt").symlink_to(tmp_path / "nowhere")
    documents, problems = read(tmp_path)
    assert len(documents) == 1
    assert ["broken link" in problem.reason for problem in problems] == [True]


@pytest.mark.parametrize("name", ["missing", "*.pdf"])
def test_a_source_that_is_not_there_raises(read, tmp_path, name):
    with pytest.raises(DiachronyError, match="No file or folder"):
        read(tmp_path / name)


def test_limits_of_expansion_and_size(refusal, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 5000)
    assert "200 times" in refusal("1791.zip", zipped({"a.txt": "a" * 10**6}))
    assert "200 times" in refusal("1791.csv.gz", gzip.compress(b"a" * 10**6))
    assert "larger than" in refusal("1791.txt", "a" * 5001)


def test_the_day_of_a_download_dates_nothing(refusal, read_one):
    assert "no date" in refusal("download_2024.zip", zipped({"a.txt": "air"}))
    assert "no date" in refusal("export_2024/a.txt", "air")
    assert read_one("1791.zip", zipped({"a.txt": "air"})).date.day.year == 1791
