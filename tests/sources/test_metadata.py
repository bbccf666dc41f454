import polars as pl
import pytest

from diachrony.errors import DiachronyError


def summary(documents):
    return [(document.id, document.date.day.year, document.text) for document in documents]


@pytest.mark.parametrize(
    "table",
    ["id,year\na,1791\n", "File Name;Year\nA.TXT;1791\n", "path,year\nD:\\scans\\a.pdf,1791\n", "shelf,year\na,1791\n"],
)
def test_a_table_in_the_folder_is_used_with_no_option(write, read, tmp_path, table):
    write("texts/a.txt", "air")
    write("list.csv", table)
    documents, problems = read(tmp_path)
    assert (summary(documents), problems) == ([("a", 1791, "air")], [])


def test_both_sides_of_a_failed_match_are_reported(write, read, tmp_path):
    for name in ["a.txt", "b.txt", "c_1793.txt"]:
        write(f"texts/{name}", "air")
    documents, problems = read(tmp_path / "texts", metadata=write("m.csv", "id,year\na,1791\nz,1799\n"))
    assert [document.id for document in documents] == ["a", "c_1793"]
    assert [(each.id, each.row, each.skipped) for each in problems] == [
        ("b", None, True),
        ("c_1793", None, False),
        (None, 3, False),
    ]


def test_files_of_one_name_are_told_apart_by_folder(write, read, tmp_path):
    for folder in "xy":
        write(f"{folder}/a.txt", folder)
    write("m.csv", "file,year\ny/a.txt,1792\nx\\a.txt,1791\n")
    assert summary(read(tmp_path)[0]) == [("x/a.txt", 1791, "x"), ("y/a.txt", 1792, "y")]
    write("m.csv", "file,year\na.txt,1792\n")
    documents, problems = read(tmp_path)
    assert documents == []
    assert "fits 2 files" in problems[-1].reason


def test_metadata_corrects_the_rows_of_a_table(write, read):
    frame = pl.DataFrame({"id": [1, 2], "year": [1791, 1792], "author": ["A", "B"], "text": ["air", "fire"]})
    documents, problems = read(frame, metadata=write("m.csv", "id,year,author,place\n2.0,1800,,Paris\n"))
    assert summary(documents) == [("1", 1791, "air"), ("2", 1800, "fire")]
    assert (documents[1].metadata, problems) == ({"author": "B", "place": "Paris"}, [])


def test_a_column_option_is_for_the_table_that_has_it(write, read):
    texts, table = write("t.csv", "id,text\na,air\n"), write("m.csv", "id,when\na,1791\n")
    assert summary(read(texts, metadata=table, date_column="when")[0]) == [("a", 1791, "air")]
    with pytest.raises(DiachronyError, match="no column 'wen'"):
        read(texts, metadata=table, date_column="wen")


@pytest.mark.parametrize(("rows", "cause"), [("a_1700,1791\na_1700,1792\n", "Rows 2, 3"), ("a_1700,soon\n", "soon")])
def test_faulty_rows_are_not_papered_over_by_the_file_name(write, read, tmp_path, rows, cause):
    write("a_1700.txt", "air")
    write("m.csv", "id,year\n" + rows)
    documents, problems = read(tmp_path)
    assert documents == []
    assert cause in problems[0].reason


@pytest.mark.parametrize(
    ("table", "option"),
    [
        ("id,when\na,1791\n", "--date-column"),
        ("id,date\na,3/4/1791\n", "--date-order"),
        ("x,year\nq,1\n", "--id-column"),
    ],
)
def test_a_metadata_table_raises_its_question(write, read, table, option):
    with pytest.raises(DiachronyError, match=option):
        read(write("a.txt", "air"), metadata=write("m.csv", table))


def test_the_royal_society_release_needs_no_option(write, read, tmp_path):
    write("texts/Royal_Society_Corpus_open_v6.0_text_900001.txt", "air")
    write("texts/Royal_Society_Corpus_open_v6.0_text_rspa_1905_9999.txt", "fire")
    rows = ["id\tissn\ttitle\tyear", '900001\t1\t"Air" again\t1771', "rspa_1905_9999\t2\tFire\t1906"]
    write("Royal_Society_Corpus_open_v6.0_meta.tsv", "\n".join(rows))
    documents, problems = read(tmp_path)
    assert (summary(documents), problems) == ([("900001", 1771, "air"), ("rspa_1905_9999", 1906, "fire")], [])
    assert documents[0].metadata["title"] == '"Air" again'


def test_zotero_gives_one_document_an_item(write, read, tmp_path, make_pdf):
    for folder, name in [("AAAA", "Full Text"), ("BBBB", "Full Text"), ("CCCC", "Notes; more"), ("1999", "Lost")]:
        write(f"storage/KEYS{folder}/{name}.pdf", make_pdf([[(72, 600, f"Paper {folder}")]]))
    write("storage/KEYSDDDD/page.html", "<p>A snapshot</p>")
    home = "C:\\Users\\Ann\\Zotero\\storage\\KEYS"
    export = [
        "Key,Publication Year,Publication Title,Abstract Note,Date,Date Added,File Attachments",
        f"ONE,1791,Annals,On air,1791-03,2020-01-01,{home}DDDD\\page.html; {home}BBBB\\Full Text.pdf",
        f"TWO,1792,Annals,,,2020-01-01,{home}AAAA\\Full Text.pdf; {home}CCCC\\Notes; more.pdf",
        f"THREE,1793,Annals,,,2020-01-01,{home}EEEE\\Lost.pdf",
        f"FOUR,1794,Annals,,,2020-01-01,{home}FFFF\\Full Text.pdf",
    ]
    write("My Library.csv", "\ufeff" + "\n".join(export))
    documents, problems = read(tmp_path)
    assert summary(documents) == [("TWO", 1792, "Paper AAAA\n"), ("ONE", 1791, "Paper BBBB\n")]
    assert documents[1].metadata == {"journal": "Annals", "abstract note": "On air"}
    causes = ["no row", "further attachment", "further attachment", "matches no file", "matches no file"]
    assert all(cause in problem.reason for cause, problem in zip(causes, problems, strict=True))
