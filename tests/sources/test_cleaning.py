import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diachrony.errors import DiachronyError
from diachrony.sources.cleaning.repairs import clean
from diachrony.sources.cleaning.spelling import read_spelling


@pytest.mark.parametrize(
    ("text", "cleaned", "label"),
    [
        ("ﬁxed air", "fixed air", "ligatures"),
        ("phlogiſton", "phlogiston", "long s characters"),
        ("Wa\u0308rme", "Wärme", "composed accents"),
        ("oxy\u200bgen", "oxygen", "control and zero-width characters"),
        ("air\x00pump", "air pump", "control and zero-width characters"),
        ("oxy\xad\ngen", "oxygen", "soft hyphens"),
        ("salt &amp;amp; air", "salt & air", "entities"),
        ("air\\#151 ; fire", "air— fire", "entities"),
        ("air \\amp ; fire", "air & fire", "entities"),
        ("air\\mdash ; fire", "air— fire", "entities"),
        ("the\\(x^2\\)root", "the root", "formulas"),
        ("the $\\alpha = 2$ ray", "the  ray", "formulas"),
        ("for $5 we get $x$.", "for $5 we get .", "formulas"),
        ("so\n\n\\[\na = b\n\\]\n\nthen", "so\n\n\n\nthen", "formulas"),
        ("so \\begin{equation}a\\end{equation} then", "so  then", "formulas"),
        ("\\[a=b \\text{ which was to be shown }\\]", " which was to be shown ", "formulas"),
        ("\\emph{fixed \\textbf{air}}", "fixed air", "LaTeX commands"),
        ('W\\"arme', "Wärme", "LaTeX commands"),
        ("2\\times 3", "2  3", "LaTeX commands"),
        ("known [1, 3–5].", "known.", "citation marks"),
        ("known[1], [2]since", "known since", "citation marks"),
        ("known\\cite{black}.", "known.", "citation marks"),
        ("phlo-\ngiston", "phlogiston", "words hyphenated across lines"),
    ],
)
def test_repairs_and_counts(text, cleaned, label):
    result = clean(text)
    assert (result.text, dict(result.counts)) == (cleaned, {label: 1})


@pytest.mark.parametrize(
    "text",
    [
        "It rose from $5 million in May to $10 million in June.",
        "between $5-$10, or US$ 5 and US$ 6, or 5$ and 6$, or $ 5 and $ 6",
        "It cost $5 = a pound, and some few $ more",
        "He wrote [sic] in [1790] of salts, &c. and &c; for AT&T; and R&D.",
        "an unclosed \\( formula\n\nand more $ prose",
        "\\[a remark in brackets\\] and C:\\new\\table",
        "a dash -\nand one--\nmore, 1790-\n91, and a paragraph-\n\nbreak",
        "می\u200cخواهم ½ x²",
    ],
)
def test_leaves_prose_alone(text):
    assert clean(text).text == text


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("sea-\nwater and sea-water", "sea-water and sea-water"),
        ("sea-\nwater and seawater", "seawater and seawater"),
        ("self-\nevident, Anglo-\nSaxon, X-\nray", "self-evident, Anglo-Saxon, X-ray"),
        ("slash-and-\nburn", "slash-and-burn"),
        ("Ein-\nund Ausgang, pre-\nor post-war, a sail-\nor", "Ein- und Ausgang, pre- or post-war, a sailor"),
        ("Ge¬\nſchichte, OXY- \r\n  GEN", "Geschichte, OXYGEN"),
    ],
)
def test_keeps_the_hyphens_of_compounds(text, mended):
    assert clean(text).text == mended


def test_page_offsets_follow_the_text():
    pages = ["ﬁre &amp; phlo-\n", "giston [1] here\n", "", "ﬂame"]
    result = clean("".join(pages), [sum(map(len, pages[:number])) for number in range(4)])
    assert [result.text[offset:][:4] for offset in result.page_offsets] == ["fire", "gist", "flam", "flam"]


@pytest.mark.parametrize(
    "text", ["if a<b and c>d", "the <unk> token", "<subject, verb>", "Type <script>alert(1)</script> or </div>."]
)
def test_text_that_speaks_of_tags_stays(text):
    assert clean(text).text == text


def test_tags_go_and_leave_words_and_paragraphs_whole():
    text = "<jats:p>H<sub>2</sub>O, M<sup>r</sup> <i class=x>Lee</i><sup>2</sup></jats:p><style>p {}</style>A<br/>b"
    assert clean(text).text == "\n\nH2O, Mr Lee 2\n\n A\nb"


@pytest.mark.parametrize("header", ["", "variant;standard\n", "My spellings\n\nFrom;To\n"])
def test_spelling_replaces_whole_words_and_keeps_case(write, header):
    spelling = read_spelling(write("spelling.csv", header + "Gaz;Gas\noxygene;oxygen\nto-day;today\n"))
    result = clean("Gaz, GAZ, gaze, coal-gaz, oxygene's gaz to-day", spelling=spelling)
    assert result.text == "Gas, GAS, gaze, coal-gas, oxygen's gas today"
    assert result.counts == {"spelling variants": 6}


@pytest.mark.parametrize(("table", "cause"), [("a,b,c\n", "two"), ("gaz,gas\ngaz,air\n", "both"), ("a,b\nc,\n", "row")])
def test_a_faulty_spelling_table_is_refused(write, table, cause):
    with pytest.raises(DiachronyError, match=cause):
        read_spelling(write("spelling.csv", table))


@pytest.mark.parametrize("piece", ["$a ", "\\( a", "\\[ a", "\\emph{", "[1,", "&amp", "a-"])
def test_unclosed_marks_remove_nothing_and_finish(piece):
    assert clean(piece * 20_000).text == piece * 20_000


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(st.sampled_from([*"$\\[]{}()&#;-\n 1aſﬁ\xad\u0308", "amp", "emph"])).map("".join), min_size=1))
def test_page_offsets_stay_ordered_and_inside_the_text(pages):
    result = clean("".join(pages), [sum(map(len, pages[:number])) for number in range(len(pages))])
    assert result.page_offsets[0] == 0
    assert result.page_offsets == sorted(result.page_offsets)
    assert result.page_offsets[-1] <= len(result.text)


@pytest.mark.parametrize(
    "written",
    [
        "© 1989 IEEE. Air is fixed.",
        "© 1989 IEEE Air is fixed.",
        "This article is licensed under a Creative Commons 4.0 licence.\nSee this licence online. Air is fixed.",
        "© 2015 Elsevier B.V. All rights reserved.Air is fixed.",
        "Air is fixed. Copyright (C) 2020, The Author(s). Published by Lee & Roe on behalf of the Society of Air.",
        "Air is fixed. (PsycINFO Database Record (c) 2019 APA, all rights reserved)",
        "Air is fixed.\n\nPublisher's Note\n\nLee remains neutral with regard to claims in maps.",
        "Project Gutenberg's Air\n*** START OF THIS PROJECT GUTENBERG EBOOK AIR ***\n\n"
        "Produced by Ann\nLee\n\nAir is fixed."
        "\nEnd of the Project Gutenberg EBook\n*** END OF THIS PROJECT GUTENBERG EBOOK AIR ***\nThe licence.",
    ],
)
def test_notices_go_and_are_counted(written):
    cleaned = clean(written)
    assert cleaned.text.strip() == "Air is fixed." and list(cleaned.counts) == ["licences and publishers' notices"]


@pytest.mark.parametrize(
    "written",
    [
        "Copyright law is old. (c) Air is fixed.",
        "The sign © 1989 IEEE is read.",
        "Project Gutenberg is a library.",
        "This work is about Creative Commons.",
    ],
)
def test_prose_about_copyright_stays(written):
    assert clean(written).text == written
