import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from examples_of_formats import EXAMPLES

from diachrony.errors import DiachronyError
from diachrony.sources.reading import ReadOptions, read_sources, source_files


def years(documents):
    return {document.id: document.date.day.year for document in documents}


def test_files_are_dated_by_name_or_folder_and_named_by_path_where_stems_clash(write, read, tmp_path):
    for name in ["1791/a.txt", "1792/a.txt", "1793/b_1794.txt", "c.txt"]:
        write(name, "air")
    documents, problems = read(tmp_path, tmp_path / "c.txt")
    assert years(documents) == {"1791/a.txt": 1791, "1792/a.txt": 1792, "b_1794": 1794}
    assert [(problem.id, "--metadata" in problem.reason) for problem in problems] == [("c", True)]


def test_a_running_number_is_no_year(write, read, tmp_path):
    for name in ["letter_0999.txt", "letter_1791.txt"]:
        write(name, "air")
    assert read(tmp_path)[0] == []


def test_every_file_is_accounted_for(write, read, tmp_path):
    broken = [
        "a.pdf",
        "b.xml",
        "c.xlsx",
        "d.parquet",
        "e.zip",
        "f.txt.gz",
        "g.docx",
        "k.epub",
        "l.png",
        "m.ris",
        "n.bib",
        "h.json",
        "i.csv",
        "j.conllu",
    ]
    for name in [*broken, "z_1791.txt"]:
        write(name, "air")
    write("empty_1791.txt", "")
    documents, problems = read(tmp_path)
    assert years(documents) == {"z_1791": 1791}
    assert [problem.source for problem in problems] == sorted(
        str(tmp_path / name) for name in [*broken, "empty_1791.txt"]
    )


def test_tables_split_by_year_are_dated_by_their_names(write, read, tmp_path):
    for year in (1791, 1792):
        write(f"{year}.csv", f"id,text\nof{year},air\n")
    assert years(read(tmp_path)[0]) == {"of1791": 1791, "of1792": 1792}


def test_slow_formats_pass_through_the_given_map_in_order(write, tmp_path):
    for year in range(1750, 1800):
        write(f"{year}.{'html' if year % 3 else 'txt'}", f"air {year}")
    sent = []

    def run(function, batches):
        sent.extend(pickle.loads(pickle.dumps(batch)) for batch in batches)
        with ThreadPoolExecutor(2) as pool:
            return iter(list(pool.map(pickle.loads(pickle.dumps(function)), sent)))

    documents = list(read_sources([tmp_path], ReadOptions(), run=run))
    assert [(each.id, each.text) for each in documents] == [(str(year), f"air {year}") for year in range(1750, 1800)]
    assert len(sent) == 3


def test_source_files_include_the_metadata(write, tmp_path):
    text, table = write("texts/a.txt", "air"), write("m.csv", "id,year\na,1791\n")
    assert source_files([tmp_path / "texts", object()], ReadOptions(metadata=table)) == [text, table]


SOUND = {
    "a.csv": 'id,date,text\na,24/3/1791,"air, ""fixed"""\nb,1792,fire\n',
    "a.json": '[{"id": 1, "meta": {"year": 1791}, "text": "air \\u00e4"}]',
    "a.jsonl": '{"year": 1791, "text": "air"}\n{"year": 1792, "text": ["fire"]}\n',
    "a.md": "---\ndate: 1791\nauthor: [A, B]\n---\n# Air\n\n*fixed* $x_1$ [air](b)\n",
    "a.html": '<meta name="date" content="1791"><p class="a">air<br>fire<time datetime="1791">x</time></p>',
    "a.xml": '<TEI><teiHeader/><text><front><docDate when="1791"/></front><p>a<note>b</note>&eacute;</p></text></TEI>',
    "a.vrt": '<text id="a" year="1791">\n<s>\nAir\tNN\tair\n<g/>\n&amp;\tCC\t&amp;\n</s>\n</text>\n',
    "a.conllu": "# newdoc id = a\n# date = 1791\n1-2\tzum\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tzu\tzu\tADP\t_\t_\t2\tcase\t_\t_\n2\tdem\tder\tDET\t_\t_\t0\troot\t_\tOrig=dē\n\n",
    **EXAMPLES,
}


@pytest.mark.parametrize("name", SOUND)
def test_damaged_files_give_documents_or_our_own_messages(write, read, name):
    generator = random.Random(name)
    assert read(write(name, SOUND[name]))[0]
    for _ in range(150):
        text = SOUND[name]
        for _ in range(generator.randint(1, 4)):
            start, other = generator.randrange(len(text) + 1), generator.randrange(len(text) + 1)
            filling = generator.choice([text[other : other + 12], generator.choice('\n\t"<>&{[,0-²\0'), ""])
            text = text[:start] + filling + text[start + generator.randint(0, 6) :]
        try:
            documents, problems = read(write(name, text))
        except DiachronyError as error:
            assert "--" in str(error)
            continue
        assert documents or problems
        assert not [problem.reason for problem in problems if "is damaged" in problem.reason], text


def test_project_gutenberg_s_numbers_and_dates_are_not_the_work_s(read_one, refusal):
    book = "The Project Gutenberg EBook\nTitle: Air\nRelease Date: June, 1998 [EBook #1342]\n{}*** START OF THE BOOK"
    assert "digital edition" in refusal("1342-0.txt", book.format(""))
    assert read_one("1813/1342-0.txt", book.format("")).date.day.year == 1813
    assert read_one("1342.txt", book.format("Original publication: London: Lee, 1813\n")).date.day.year == 1813


def test_a_metadata_table_without_a_usual_date_has_its_columns_listed(write, read, tmp_path):
    write("a.html", "air")
    table = write("m.csv", "file,Year of publication\na.html,1791\n")
    assert read(tmp_path)[0][0].date.day.year == 1791
    table.write_text("file,Druck\na.html,1791\n")
    assert "file, Druck" in read(tmp_path)[1][0].reason
