"""Every word is counted, and nothing else is."""

import random

import boundaries
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import diachrony as dy
from diachrony.corpus.search.counts import all_counts
from diachrony.corpus.search.query import search
from diachrony.folding import fold

COUNTS = [
    ("en", "We cannot stay. They cannot go. WE CANNOT WAIT.", "cannot", 3),
    ("en", "It was air.—The rest was air,--and more air;—but “air”—so they said.", "air", 4),
    ("en", "The cost of war—35 million—fell on the States;--the war went on.", "war", 2),
    ("en", "Fixed air¹ is no common air.² Pure air.3 Then foul air† and air[a] too.", "air", 5),
    ("en", "It began in World War I. After World War I the price fell.", "World War I", 2),
    ("en", "Mr. Lee met Mr Hay and MR. COX.", "Mr", 3),
    ("en", "Water is H2O. We lack vitamin C. They fund R&D.", "H2O|vitamin C|R&D", 3),
    ("en", "Mr. Lee wrote. MR. LEE replied.", "Mr. Lee", 2),
    ("en", "Take sea-water, sea‐water and sea‑water.", "sea-water", 3),
    ("en", "Take sea-water and lime-water.", "*-water", 2),
    ("en", "The fixed air held phlogiston.", "ﬁxed|phlogiſton", 2),
    ("tr", "İstanbul büyük. İSTANBUL eski. Ben istanbul dedim.", "İstanbul", 3),
    ("en", "We sailed to İzmir.", "İzmir", 1),
    ("de", "Die Ko\u0364nige und die Könige.", "Könige", 2),
    ("ar", "قال \u2067كتاب\u2069 ثم كتاب\u061c ثم كتاب", "كتاب", 3),
    ("en", "<p>The <b>air</b> was cold.<br>air is light.</p>", "air", 2),
    ("en", "They took the fixed\n\x0cair away.", "fixed air", 1),
    ("en", "We cannot, can not, can't and won't. We wed; ca. 1790.", "can|ca|wo|not", 3),
    ("en", "We cannot, and can not.", "cannot", 1),
    ("en", "We cannot, and can not.", "can not", 1),
    ("en", "I don't, DON’T, donʼt, don´t and do n't. I do.", "don't", 5),
    ("en", "I don't and CAN’T. I do.", "n't", 2),
    ("en", "Boyle's, BOYLE’S, Boyle 's and Boyles", "Boyle", 3),
    ("en", "Boyle's, BOYLE’S, Boyle 's and Boyles", "Boyle’s", 3),
    ("en", "_air_ air/water air…air;air:air(air)air*air=air+air airᵃ air① air^2 air3 airs", "air", 14),
    ("en", "The U.S. and the U.S are not us, U or S.", "U.S.", 2),
    ("en", "By \u0308Ostling, as a PDF has him.", "Ostling", 1),
    ("en", "No. 5 says no", "no.", 1),
    ("en", "CO₂ is not CO² or CO", "CO", 2),
    ("en", "Say #metoo, #MeToo, # metoo and metoo to @bob.", "#metoo|@bob", 3),
    ("en", "C++, C and C + +", "c++", 1),
    ("en", "sea-water, sea - water, sea water, deep-sea–water", "sea-water", 2),
    ("en", "See https://example.org/a-b, or example.org.", "example.org", 2),
    ("en", "phlo\xadgis\u200bton phlogiston\u2060 ｐｈｌｏｇｉｓｔｏｎ", "phlogis\xadton", 3),
    ("en", "air<sup>1</sup> <td>air</td><td>x</td> <a href='air.html'>air</a> <i>a</i>ir <!-- air --> a<b", "air", 4),
    ("en", "the fixed\n\n\fair, the fixed\n\nair and phlo-\n\fgiston", "fixed air|phlogiston", 2),
    ("en", "我们研究经济发展。经济学很难。", "经济", 2),
    ("de", "Die Straße, die STRASSE, die Maße und die Masse.", "straße|maße", 3),
    ("de", "Die Straße, die STRASSE.", "STRASSE", 2),
    ("de", "Der Sauerstoff-Gehalt am 3. Mai", "Sauerstoff|3. Mai", 2),
    ("el", "Ο λόγος, ο ΛΟΓΟΣ, ο ΛΌΓΟΣ και ο λόγοσ.", "λόγος", 4),
    ("el", "Ο λόγος και ο ΛΟΓΟΣ.", "ΛΟΓΟΣ", 2),
    ("el", "ο νόμος και ο νομός", "νόμος", 1),
    ("el", "ο λογισμός", "ΛΟΓΙΣ*", 1),
    ("tr", "Işık, IŞIK, ışık ve işik. İzmir'de", "ışık|izmir", 4),
    ("fr", "L’air, l'air et de l´air aujourd’hui.", "air|aujourd'hui", 4),
    ("fa", "می\u200cخواهم و میخواهم", "میخواهم", 2),
    ("ko", "경제 발전과 경제.", "경제", 2),
]


@pytest.mark.parametrize(("language", "text", "query", "count"), COUNTS)
def test_counts(make, language, text, query, count):
    assert dy.frequency(make([text], {"language": language}), query).totals["count"].item() == count
    assert len(make([text, "Zebra."], {"language": language, "keyword": query})) == 1


def test_passages_show_what_was_printed(make):
    corpus = make(["Die Ko\u0364nige, Lee’s SEA‐WATER und DON’T."])
    lines = dy.concordance(corpus, "könige|lee's|sea-water|don't").lines
    assert lines["match"].to_list() == ["Könige", "Lee’s", "SEA‐WATER", "DON’T"]


WORDS = (
    "air water can cannot not don't do I Mr U.S e.g H2O 10th naïve Boyle Boyle's it's o'clock observ'd wed id".split()
)
MARKS = [*" \n.,;:!?—–-/()[]“”…*†&²_|", ".—", ",--", ". ", " ‘", "’ ", ".² "]


@st.composite
def printed(draw):
    words = draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12))
    shapes = st.sampled_from([str, str.upper, str.capitalize, lambda word: word.replace("'", "’")])
    gaps = st.lists(st.sampled_from(MARKS), min_size=1, max_size=3).map("".join)
    return "".join(draw(shapes)(word) + draw(gaps) for word in words)


@given(st.lists(printed(), min_size=1, max_size=20))
def test_counts_are_those_of_unicodes_word_boundaries(tmp_path_factory, texts):
    corpus = dy.ingest(pl.DataFrame({"text": texts, "year": 1800}), out=tmp_path_factory.mktemp("c"), workers=1)
    expected = boundaries.by_manual(boundaries.by_unicode(map(corpus.text, corpus.documents["id"])))
    counts = all_counts(corpus, "word")
    listed = dict(zip(counts.names.str.strip_suffix("."), counts.totals, strict=True))
    for word in (word.lower() for word in WORDS if not word.endswith("'s")):
        assert len(search(corpus, word)) == listed.get(word, 0) == expected[word], word


@given(st.text(st.characters(codec="utf-8"), max_size=20), st.sampled_from(["en", "tr"]))
def test_folding_twice_changes_nothing(text, language):
    assert fold(fold(text, language), language) == fold(text, language)


@pytest.mark.parametrize("unit", ["word", "lemma", "pos3"])
def test_texts_that_differ_only_in_their_typography_do_not_diverge(make, unit):
    text = "We don't weigh Boyle's sea-water, and it's not the King's 'fixed' air. I'm sure they've won't."
    typeset = text.replace("'", "’").replace("-", "‐").replace("fi", "ﬁ")
    corpus = make([text] * 5 + [typeset] * 5, side=["a"] * 5 + ["b"] * 5)
    summary = dy.compare(corpus, "side=a", "side=b", unit=unit).summary
    assert summary["divergence"].to_list() == pytest.approx([0, 0], abs=1e-9)


def test_tables_are_no_grammar_unless_asked_for(make):
    prose = "The air was fixed in the water, and it rose to the top of the glass."
    corpus = make([prose] * 5 + [f"{prose}\n\n29 30 31 28 12 14 16 11"] * 5, side=["a"] * 5 + ["b"] * 5)
    default, every = (dy.compare(corpus, "side=a", "side=b", unit="pos3", all_tokens=each) for each in (False, True))
    assert default.summary["divergence"].max() == pytest.approx(0, abs=1e-9)
    assert every.summary["divergence"].max() > 0.1


def test_stop_words_and_spelling_tables_are_folded(make, tmp_path):
    (tmp_path / "spelling.csv").write_text("observ'd,observed\nKöniginn,Königin\nto-day,today\n", encoding="utf-8")
    corpus = make(["Observ’d, Ko\u0364niginn¹ to‐day."], {"spelling": tmp_path / "spelling.csv"})
    assert corpus.text("d0") == "Observed, Königin¹ today."
    corpus = make(["We don’t weigh o’clock copper, lime, salt or moon comet orbit. " * 20] * 4)
    words = dy.topics(corpus, topics=2, iterations=5, stop_words=["O'CLOCK"], shuffles=1).words["word"]
    assert set(words) == {"weigh", "copper", "lime", "salt", "moon", "comet", "orbit"}


def test_imported_tokens_are_found_as_they_were_printed(tmp_path):
    rows = ["1-2\tzum", "1\tzu", "2\tdem", "3\tHaus", "4\tzu", "5\tDr.", "6\tLee"]
    (tmp_path / "a_1800.conllu").write_text("".join(row + "\t_" * 8 + "\n" for row in rows) + "\n")
    (tmp_path / "b_1800.vrt").write_text(
        "<text>\n" + "\n".join(["do", "n't", "sea", "-", "water", "sea-water"]) + "\n</text>\n"
    )
    corpus = dy.ingest(tmp_path / "a_1800.conllu", tmp_path / "b_1800.vrt", out=tmp_path / "c")
    totals = dy.frequency(corpus, "zum Haus", "zu", "Dr Lee", "don’t", "sea-water").totals
    assert totals["count"].to_list() == [1, 1, 1, 1, 2]


@pytest.mark.parametrize("source", ["philtrans/*.parquet", "acl/acl_abstracts.parquet"])
def test_counts_in_real_texts(real_data, source, tmp_path):
    corpus = dy.ingest(real_data / source, out=tmp_path / "corpus")
    texts = pl.read_parquet(dy.export(corpus, out=tmp_path / "texts.parquet"))["text"]
    expected = boundaries.by_manual(boundaries.by_unicode(texts))
    words = random.Random(0).sample(sorted(word for word in expected if word.isascii() and word[2:].isalpha()), 2000)
    assert {word: len(search(corpus, word)) for word in words} == {word: expected[word] for word in words}
