"""What libraries, parliaments and bibliographic services deliver."""

import json
import random

import pytest
from examples_of_formats import BOOKS, EXAMPLES, METS, alto, zipped

import diachrony as dy
from diachrony.cli import main
from diachrony.errors import DiachronyError
from diachrony.sources.cleaning.repairs import clean
from diachrony.sources.reading import ReadOptions, source_files

AUTHORS = {"author": "Lee, Ann; Roe, Bo"}
ISSUE = {
    "mets.xml": METS,
    "text/1.xml": alto(("masthead", "POST"), ("a", "Fixed air is a kind of air that puts out the fire of phlo=")),
    "text/2.xml": alto(("b", "giston."), ("c", "Buy soap.")),
}


@pytest.mark.parametrize(
    ("name", "day", "text", "fields"),
    [
        ("alto_1791.xml", "1791-01-01", "Fixed phlo-\ngiston", {"ocr_confidence": "0.500"}),
        ("page_1791.xml", "1791-01-01", "The air", {"ocr_confidence": "0.600"}),
        ("scan_1791.hocr", "1791-01-01", "Fixed air", {"ocr_confidence": "0.455"}),
        ("a.ris", "1791-03-04", "Fixed air.\n\nFire.", AUTHORS),
        ("savedrecs.txt", "1791-03-04", "Fixed air.", AUTHORS),
        ("a.nbib", "1791-03-04", "Fixed air.", AUTHORS),
        ("a.bib", "1791-03-01", "Fixed air, 5% of Gödel's.", AUTHORS),
        ("pubmed.xml", "1791-03-01", "Fixed air.", {}),
        ("work.json", "1791-03-04", "text a a a a a a a a a text", {"author": "Ann Lee"}),
        ("debates.xml", "1991-03-04", "Fixed air.", {"speaker": "Ann Lee", "title": "Air"}),
        ("commons.xml", "1891-03-04", "Fixed air.\n\nFire.", {"speaker": "Mr. Lee"}),
        ("trial.xml", "1791-03-04", "Fixed air. Guilty.", {"verdict": "guilty"}),
        ("fic_1817_8550.txt", "1817-01-01", "The airs\n\nfixed", {"genre": "fic"}),
    ],
)
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_each_format_gives_its_date_and_text(read_one, name, day, text, fields, saved):
    document = read_one(name, saved(EXAMPLES[name]))
    assert (str(document.date.day), document.text) == (day, text)
    assert fields.items() <= document.metadata.items()


@pytest.mark.parametrize("packed", [False, True])
def test_mets_gives_articles_with_their_printed_pages(write, tmp_path, packed):
    for name, content in ({"issue.zip": zipped(ISSUE)} if packed else ISSUE).items():
        write(f"in/{name}", content)
    corpus = dy.ingest(tmp_path / "in", out=tmp_path / "corpus", workers=1)
    assert corpus.documents.select("id", "type", "journal").rows() == [
        ("mets:1", "article", "The Post"),
        ("mets:2", "advertisement", "The Post"),
    ]
    lines = dy.concordance(corpus, "phlogiston|soap|post|head").lines
    assert lines.select("match", "page", "date").rows() == [
        ("phlogiston", 11, "1821-08-01"),
        ("soap", 12, "1821-08-01"),
    ]


def test_mets_brings_its_pages_along_and_says_which_are_missing(write, read):
    path, first = write("mets.xml", METS), write("text/1.xml", ISSUE["text/1.xml"])
    documents, problems = read(path)
    assert [document.id for document in documents] == ["mets:1"] and "text/2.xml" in problems[0].reason
    assert source_files([path], ReadOptions()) == [path, first]


def test_a_speech_has_its_speaker_and_the_party_of_that_day(write, read):
    documents, _ = read(write("sitting.xml", EXAMPLES["sitting.xml"]))
    assert [(each.id, each.text, each.metadata["speaker"], each.metadata.get("party")) for each in documents] == [
        ("u1", "Order.\n\nAir.", "Ann Lee", "NEW"),
        ("u2", "Fire.", "Mr Roe", None),
    ]


def test_a_sitting_is_read_once_whatever_forms_it_comes_in(write, read, tmp_path):
    name = "ParlaMint-GB_2017-09-07-commons"
    write(f"{name}.txt", f"{name}.u1\tAir [[Applause]]\n")
    rows = "".join(f"{name}.u{n}\t2017-09-08\tLower house\tlee\tLee, Ann\tLAB\n" for n in (1, 2))
    table = write(f"{name}-meta.tsv", f"ID\tDate\tBody\tSpeaker_ID\tSpeaker_name\tSpeaker_party\n{rows}")
    for _ in range(2):
        (document,), _ = read(tmp_path)
        assert (document.text, str(document.date.day), document.metadata["party"]) == ("Air", "2017-09-08", "LAB")
        write(f"{name}.conllu", f"# newdoc id = {name}.u1\n1\tAir\tair\tNOUN\t_\t_\t0\troot\t_\t_\n")
    assert document.tokens.lemmas == ["air"]
    with pytest.raises(DiachronyError, match="'Body' holds no running text"):
        read(table)


def test_annotated_columns(read_one, write, read):
    tokens = read_one("fic_1817_8550.txt", EXAMPLES["fic_1817_8550.txt"]).tokens
    assert (tokens.lemmas, tokens.tags) == (["the", "air", "fix"], ["at", "nn2", "vvn"])
    assert read_one("1791.txt", "The\tDT\tthe-x\nairs\tNNS\tair-n\nfixed\tVVN\tfix-v\n").tokens.lemmas == [
        "the",
        "air",
        "fix",
    ]
    documents, _ = read(
        write("1817.txt", "textID\tID\tword\tlemma\tPoS\n7\t1\tAirs\tair\tnn2\n9\t2\tFires\tfire\tnn2\n")
    )
    assert [(each.id, each.tokens.lemmas) for each in documents] == [("7", ["air"]), ("9", ["fire"])]
    line = "airs\tairs\tair\tNOUN\tNumber=Plur\t1\tnsubj\thave\tVERB\t-\t2\n"
    tokens = read_one("a.vert", f'<speech id="u" date="1791">\n{line}</speech>\n').tokens
    assert (tokens.lemmas, tokens.tags, tokens.universal_tags) == (["air"], None, ["NOUN"])
    token = "1\tAir\tair\tNOUN\t_\t_\t0\troot\t_\t_\n\n"
    documents, _ = read(
        write("a.conllu", f"# newdoc id = a\n# date = 1791\n{token}# date = 1850\n# newdoc id = b\n{token}")
    )
    assert [each.date.day.year for each in documents] == [1791, 1850]


def test_a_file_of_many_records_is_never_one_document(write, read):
    for content in ("@@1 Fixed air.\n@@2 Fire.\n", "year\ttext\n1791\tFixed air.\n1792\tFire.\n"):
        assert [each.text for each in read(write("1791.txt", content))[0]] == ["Fixed air.", "Fire."]
    documents, _ = read(write("a.ris", "TY  - JOUR\nAB  - Air\nPY  - 1791\nTY\xa0 – JOUR\nAB  - Fire\nPY  - 1792"))
    assert [each.text for each in documents] == ["Air", "Fire"]


def test_a_column_is_the_text_only_if_it_holds_text(write, read_one, read):
    assert read_one("a.csv", "year,text,abstract\n1791,121,Fixed air.\n").text == "Fixed air."
    assert read_one("a.txt", "PT\tAU\tTI\tAB\tPD\tPY\tUT\nJ\tLee\tAir\tFixed air.\tMAR 4\t1791\tW1\n").date.day.day == 4
    with pytest.raises(DiachronyError, match="no running text"):
        read(write("a.csv", "year,text,lemma,pos\n1791,airs,air,NOUN\n"))


def test_bibtex_gives_letters_for_latex(read_one):
    abstract = r"Fran\c cois \emph{fixed air} \& {CO} cost $5, or 5\% of $a \leq b$."
    document = read_one("a.bib", f"@book{{a, year = {{1791}}, abstract = {{{abstract}}}}}")
    assert document.text == r"François fixed air & CO cost $5, or 5% of $a \leq b$."


def test_jstor(write, read, read_one, refusal, tmp_path):
    write(
        "dfr/ocr/a.txt", '<plain_text><page sequence="1">Air & fire.</page><page sequence="2">Gas.</page></plain_text>'
    )
    write(
        "dfr/metadata/a.xml",
        "<article><front><article-meta><pub-date><year>1901</year></pub-date></article-meta></front></article>",
    )
    (document,), problems = read(tmp_path / "dfr")
    assert (document.text, document.page_offsets, document.date.day.year, problems) == (
        "Air & fire.\nGas.\n",
        [0, 12],
        1901,
        [],
    )
    record = {"publicationYear": 1901, "isPartOf": "Science", "unigramCount": {"text": 2, "date": 1}}
    document = read_one("a.jsonl", json.dumps(record | {"fullText": ["phlo-", "giston"]}))
    assert (clean(document.text).text, document.metadata) == ("phlogiston", {"journal": "Science"})
    assert "counts of words and no text" in refusal("b.jsonl", json.dumps(record))


@pytest.mark.parametrize("kind", BOOKS)
def test_books(kind, read_one, refusal, write, read):
    assert read_one(f"1791.{kind}", zipped(BOOKS[kind])).text == "Fixed air.\n\nA note."
    assert "--metadata" in refusal(f"a.{kind}", zipped(BOOKS[kind]))
    assert "times its size" in refusal(f"1791.{kind}", zipped(BOOKS[kind] | {"filling": bytes(110 * 2**20)}))
    generator = random.Random(kind)
    for _ in range(40):
        name, text = generator.choice(list(BOOKS[kind].items()))
        start = generator.randrange(len(text))
        assert any(read(write(f"1791.{kind}", zipped(BOOKS[kind] | {name: text[:start] + text[start + 5 :]}))))


def test_a_text_saved_beside_its_original_keeps_its_id_and_is_read_once(write, read, tmp_path):
    for name, content in {
        "1791.txt": "air",
        "1791.odt": zipped(BOOKS["odt"]),
        "1791.png": "air",
        "1792.png": "air",
    }.items():
        write(name, content)
    documents, problems = read(tmp_path)
    assert [each.id for each in documents] == ["1791"] and [each.skipped for each in problems] == [False, False, True]


VOLUMES = """<collection><volume id="1"><meta><month>June</month><year>2018</year>
<venue>naacl</venue><doi>1</doi></meta>
<paper id="1"><title>On <b>A</b>ir</title><author><first>Ann</first><last>Lee</last></author><doi>2</doi>
<abstract>We weigh <i>fixed</i> air with care.</abstract></paper>
<paper id="2"><year>2017</year><abstract>Fire is hot and we say so.</abstract></paper></volume></collection>"""


def test_other_xml_is_read_by_the_options_that_its_message_proposes(write, read, refusal):
    assert refusal("a.xml", VOLUMES).endswith("--record paper --text abstract --date year")
    (first, second), _ = read(write("a.xml", VOLUMES), record="paper", text="abstract", date="year")
    assert (first.text, str(first.date.day), str(second.date.day)) == (
        "We weigh fixed air with care.",
        "2018-06-01",
        "2017-01-01",
    )
    assert {"title": "On Air", "author": "Ann Lee", "venue": "naacl", "doi": "2"}.items() <= first.metadata.items()
    letters = "<all>" + '<letter sent="4 March 1791"><body><p>Fixed air.</p><p>Fire.</p></body></letter>' * 2 + "</all>"
    assert refusal("b.xml", letters).endswith("--record letter --text body --date @sent")
    documents, _ = read(write("b.xml", letters), record="letter", text="body", date="@sent")
    assert [(each.text, str(each.date.day)) for each in documents] == [("Fixed air.\n\nFire.", "1791-03-04")] * 2


def test_a_preview_shows_each_kind_and_stores_nothing(write, tmp_path, capsys):
    for year in range(1750, 1800):
        write(f"in/{year}.txt", f"First {'word ' * 50}last")
    write("in/a.ris", EXAMPLES["a.ris"])
    write("in/b.doc", "air")
    shown = dy.ingest(tmp_path / "in", preview=True)
    assert shown.select("kind", "n_files", "date").rows() == [
        *(("txt", 50, year) for year in ("1750", "1774", "1799")),
        ("ris", 1, "1791-03-04"),
        ("doc", 1, None),
    ]
    assert shown["first_words"][0].startswith("First word") and shown["last_words"][0].endswith("word last")
    assert main(["ingest", str(tmp_path / "in"), "--preview"]) == 0
    assert "1750, by the name of its file" in capsys.readouterr().out and len(list(tmp_path.iterdir())) == 1
