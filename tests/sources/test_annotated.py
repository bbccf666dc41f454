"""VRT and CoNLL-U, read and written."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diachrony.sources.dates.parsing import parse_date
from diachrony.sources.formats.annotated import lay_out
from diachrony.sources.formats.conllu import write_conllu
from diachrony.sources.formats.vrt import write_vrt
from diachrony.sources.records import Document, ImportedTokens

WRITERS = {"vrt": write_vrt, "conllu": write_conllu}
CONLLU = """# newdoc id = a
# meta::dateCreated = 1791-03-04
# meta::dateModified = 2020-01-01
# sent_id = 1
1-2 Zum _ _ _ _ _ _ _ _
1 Zu zu ADP APPR _ 3 case _ _
2 dem der DET ART _ 3 det _ _
3 Teil Teil NOUN NN _ 0 root _ Orig=Theil|SpaceAfter=No
3.1 ist sein AUX _ _ _ _ _ _
4 . _ PUNCT $. _ 3 punct _ _

# newpar
1 Luft Luft NOUN NN _ 0 root _ _
"""


def tabbed(text):
    return "".join(line if line[0] in "#<" else line.replace(" ", "\t") for line in text.splitlines(keepends=True))


def written_and_read(documents, path, read):
    with path.open("w", encoding="utf-8") as file:
        WRITERS[path.suffix[1:]](documents, file)
    again, problems = read(path)
    assert problems == []
    return [replace(document, source="", row=None) for document in again]


def test_conllu_keeps_its_annotation(read_one):
    document = read_one("a.conllu", tabbed(CONLLU))
    assert (document.id, str(document.date.day), document.text) == ("a", "1791-03-04", "Zum Teil.\n\nLuft")
    assert document.tokens == ImportedTokens(
        forms=["Zu", "dem", "Teil", ".", "Luft"],
        starts=[0, 0, 4, 8, 11],
        ends=[3, 3, 8, 9, 15],
        opens_sentence=[True, False, False, False, True],
        lemmas=["zu", "der", "Teil", ".", "Luft"],
        tags=["APPR", "ART", "NN", "$.", "NN"],
        universal_tags=["ADP", "DET", "NOUN", "PUNCT", "NOUN"],
        heads=[2, 2, 2, 2, 4],
        relations=["case", "det", "root", "punct", "root"],
        originals=["Zu", "dem", "Theil", ".", "Luft"],
    )


def test_a_faulty_document_does_not_take_the_next_with_it(write, read):
    documents, problems = read(write("a.conllu", CONLLU + "\n" + tabbed(CONLLU).replace("= a", "= b")))
    assert [document.id for document in documents] == ["b"]
    assert [(problem.id, problem.reason[:12]) for problem in problems] == [("a", "Line 5 has 1")]


def test_the_royal_society_layout_needs_no_option(read_one):
    rows = ["Air NN air Ayre", "&amp; CC &amp; &amp;", "< SYM < <", "burns VVZ <unknown> burnes"]
    lines = [row.replace(" ", "\t") + "\t0.5" * 16 for row in rows]
    head = '<text id="7" title="Of "Air" &amp; Fire" year="1665" decade="1660">'
    document = read_one("a.vrt", "\n".join([head, "<s>", *lines[:3], "</s>", "<page id='2'/>", lines[3], "</text>"]))
    assert (document.id, document.date.day.year, document.metadata["title"]) == ("7", 1665, 'Of "Air" & Fire')
    assert document.tokens.forms == document.text.split() == ["Air", "&", "<", "burns"]
    assert document.tokens.lemmas == ["air", "&", "<", "burns"]
    assert document.tokens.originals == ["Ayre", "&", "<", "burnes"]
    assert document.tokens.opens_sentence == [True, False, False, True]


@pytest.mark.parametrize("rows", ["The DT the\ngases NNS gas\n", "The the DT\ngases gas NNS\n"])
def test_lemmas_and_tags_are_found_in_either_order(read_one, rows):
    tokens = read_one("a.vrt", tabbed(f'<doc year="1791">\n{rows}</doc>\n')).tokens
    assert (tokens.lemmas, tokens.tags) == (["the", "gas"], ["DT", "NNS"])


def test_columns_can_be_named(read_one, refusal):
    tokens = read_one("1791.vrt", "1\tgases\tx\n", columns=("n", "word", "lemma")).tokens
    assert (tokens.forms, tokens.lemmas, tokens.tags) == (["gases"], ["x"], None)
    assert "--columns" in refusal("1791.vrt", "gases\n", columns=("word", "lemma"))
    assert "--columns" in refusal("1791.vrt", "gases\n", columns=("lemma",))


def test_multiword_tokens_survive_conllu(read_one, read, tmp_path):
    document = replace(read_one("a.conllu", tabbed(CONLLU)), source="")
    assert written_and_read([document], tmp_path / "out.conllu", read) == [document]


WORDS = st.text("aÄ<>&\"'#;|=/1", min_size=1, max_size=4)


@st.composite
def documents(draw):
    size = draw(st.integers(1, 5))
    column = st.lists(WORDS, min_size=size, max_size=size)
    forms = draw(column)
    gaps = ["\n\n", *(draw(st.sampled_from(["", " ", "\n\n"])) for _ in forms[1:])]
    opens = [gap == "\n\n" or draw(st.booleans()) for gap in gaps]
    heads = [index if first else index - 1 for index, first in enumerate(opens)]
    optional = {
        name: draw(st.none() | column) for name in ("lemmas", "tags", "universal_tags", "relations", "originals")
    }
    text, starts, ends = lay_out(forms, gaps)
    keys = st.sampled_from(["title", "place of print", "year", "id", "text", "größe", "authors", "a_x0020_", "2=b"])
    metadata = draw(st.dictionaries(keys, WORDS | st.just('a" b="c')))
    date = parse_date(draw(st.sampled_from(["c. 1790", "March 1791", "0800-12-25"])))
    tokens = ImportedTokens(forms, starts, ends, opens, heads=heads, **optional)
    return Document(draw(WORDS), date, text, "", metadata=metadata, tokens=tokens)


@pytest.mark.parametrize("ending", WRITERS)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(documents(), min_size=1, max_size=3))
def test_what_is_written_reads_back_the_same(tmp_path_factory, read, ending, originals):
    assert written_and_read(originals, tmp_path_factory.getbasetemp() / f"out.{ending}", read) == originals
