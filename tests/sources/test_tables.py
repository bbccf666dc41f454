import csv
import datetime
import gzip
import io
import json

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from diachrony.errors import DiachronyError
from diachrony.sources.tables.opening import read_table

RECORDS = [
    {"id": "a", "year": 1791, "author": "Müller", "text": 'Air, "fixed";\nby lime'},
    {"id": "b", "year": 1792, "author": None, "text": "Heat"},
]
ROWS = [RECORDS[0].keys(), *(record.values() for record in RECORDS)]
EXPECTED = [("a", 1791, {"author": "Müller"}, 'Air, "fixed";\nby lime'), ("b", 1792, {}, "Heat")]


def summary(documents):
    return [(document.id, document.date.day.year, document.metadata, document.text) for document in documents]


def delimited(separator=",", rows=ROWS):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue()


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, list(row))
    return file.getvalue()


FILES = {
    "plain.csv": delimited(),
    "tabs.TSV": delimited("\t").encode("utf-16"),
    "excel.csv": ("sep=;\n" + delimited(";")).encode("cp1252"),
    "titled.csv": "Papers on air, and heat\n\n,,,\n" + delimited().replace("id,year", " ID, Year") + ",,,\n\n",
    "packed.csv.gz": gzip.compress(delimited("|").encode()),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "array.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"count": 2, "documents": RECORDS}),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "book.xlsx": workbook(Papers=[["Papers"], [], *ROWS]),
    "table.parquet": pd.DataFrame(RECORDS).to_parquet(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_documents(write, read, name):
    documents, problems = read(write(name, FILES[name]))
    assert (summary(documents), problems) == (EXPECTED, [])


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame, lambda rows: pd.DataFrame(rows).set_index("id")])
def test_frames(read, make):
    documents, _ = read(make(RECORDS))
    assert summary(documents) == EXPECTED
    assert documents[0].source == "<frame>"


def test_rows_that_fail_are_listed_with_their_spreadsheet_row(write, read):
    table = 'Title\n\nyear,text\n1791,"a\nb"\nsoon,c\n1793,\n1794,d,e\n,f\n1795,g\n'
    documents, problems = read(write("t.csv", table))
    assert [document.id for document in documents] == ["t:4", "t:9"]
    assert [problem.row for problem in problems] == [5, 6, 7, 8]
    assert all(word in p.reason for word, p in zip(["soon", "no text", "quotes", "empty"], problems, strict=True))


@pytest.mark.parametrize("separator", [",", "\t"])
def test_stray_quotes_lose_no_row_and_no_quote(write, read, separator):
    texts = ['"Air" is fixed', "plain", '"never closed', "last"]
    table = "".join(f"{year}{separator}{text}\n" for year, text in [("year", "text"), *enumerate(texts, 1791)])
    assert [document.text for document in read(write("t.csv", table))[0]] == texts


def test_a_quote_that_closes_rows_later_does_not_merge_them(write, read):
    documents, _ = read(write("t.tsv", 'id\tyear\ttext\na\t1791\t"Air\nb\t1792\tfire"\n'))
    assert [document.text for document in documents] == ['"Air', 'fire"']


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("year,words\n1791,a\n", {}, "year, words.*--text-column"),
        ("year,text,body\n1791,a,b\n", {}, "'text' or 'body'.*--text-column"),
        ("year,text,Text\n1791,a,b\n", {}, "--text-column"),
        ("when,text\n1791,a\n", {}, "when, text.*--date-column"),
        ("year,text\n1791,a\n", {"date_column": "yaer"}, "Near spellings: year"),
        ("date,text\n3/4/1791,a\n", {}, "--date-order"),
    ],
)
def test_the_only_table_raises_its_question(write, read, table, options, message):
    with pytest.raises(DiachronyError, match=message):
        read(write("export_2024.csv", table), **options)


def test_options_name_columns_in_any_case(read_one):
    options = {"text_column": "words", "date_column": "WHEN", "id_column": "no", "date_order": "mdy"}
    document = read_one("t.csv", "No,When,Words\n7,3/4/1791,air\n", **options)
    assert (document.id, document.date.day, document.text) == ("7", datetime.date(1791, 3, 4), "air")


def test_a_fuller_date_wins_and_each_row_falls_back(write, read):
    table = "year,month,date,text\n1791,,1791-03-04,a\n1792,5,,b\n1793,,unknown,c\n"
    documents, problems = read(write("t.csv", table))
    assert [str(document.date.day) for document in documents] == ["1791-03-04", "1792-05-01", "1793-01-01"]
    assert [(problem.row, problem.skipped) for problem in problems] == [(4, False)]


def test_a_record_s_creation_date_does_not_beat_the_year(read_one):
    assert read_one("t.csv", "created,year,text\n2021-03-04,1791,a\n").date.day.year == 1791


def test_a_workbook_keeps_dates_and_row_numbers(read_one):
    document = read_one("t.xlsx", workbook(A=[[], [], ["date", "text"], [datetime.date(1950, 3, 4), "air"]]))
    assert (document.date.day, document.row) == (datetime.date(1950, 3, 4), 4)


def test_several_sheets_need_a_choice_and_cut_cells_are_reported(write, read):
    path = write("t.xlsx", workbook(Old=[["year", "text"], [1791, "a"]], New=[["year", "text"], [1900, "b" * 32767]]))
    with pytest.raises(DiachronyError, match=r"Old, New.*--sheet"):
        read(path)
    documents, problems = read(path, sheet="new")
    assert documents[0].date.day.year == 1900
    assert "32,767" in problems[0].reason


def test_json_lines_survive_a_bad_line_and_may_nest(write, read):
    lines = ['{"meta": {"year": 1791}, "authors": ["A", "B"], "text": ["a", "b"]}', "{oops", "[" * 999_999]
    lines += ['{"text": ' + "[" * 9999 + "]" * 9999 + "}", '{"a": ' * 9999 + "1" + "}" * 9999]
    documents, problems = read(write("t.jsonl", "\n".join(lines)))
    assert summary(documents) == [("t:1", 1791, {"author": "A; B"}, "a\n\nb")]
    assert [problem.row for problem in problems] == [2, 3, 4, 5]
    assert all("nests" in problem.reason for problem in problems[1:])


def test_a_cell_may_hold_millions_of_characters(read_one):
    assert len(read_one("t.csv", "year,text\n1791," + "süß " * 1_000_000).text) == 4_000_000


def test_read_table_gives_text_under_the_names_as_written(write):
    table = read_table(write("t.csv", "My list\n\nWord;N\n air ;007\nfire;\n"))
    assert table.to_dict(as_series=False) == {"Word": ["air", "fire"], "N": ["007", None]}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text(',;|" \nä', max_size=8).map("a{}".format), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_any_text_survives_csv(tmp_path_factory, read, texts, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(delimited(separator, [("year", "text"), *enumerate(texts, 1791)]).encode())
    assert [document.text for document in read(path)[0]] == texts


def test_a_comma_in_every_text_is_no_separator(write):
    table = read_table(write("t.csv", "Jahrgang;Wortlaut\n" + "1790;Die Luft, welche uns umgibt\n" * 12))
    assert table.columns == ["Jahrgang", "Wortlaut"] and table.height == 12
