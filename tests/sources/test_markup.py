"""TEI, JATS, HTML and Markdown, which share one way of turning a tree into paragraphs."""

import pytest


def edition(body, doctype="", source='<bibl><date when="1791-03"/></bibl>'):
    return f"""{doctype}<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
    <titleStmt><title>On Air</title><author><forename>Ann</forename><surname>Lee</surname></author></titleStmt>
    <publicationStmt><date>2015</date></publicationStmt><sourceDesc>{source}</sourceDesc>
    </fileDesc></teiHeader><text><body>{body}</body></text></TEI>"""


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>one\n  <hi>t</hi>wo</p><p>three</p>", "one two\n\nthree"),
        ("<p>before<formula>x=1</formula>after<!-- remark --> it</p>", "before after it"),
        ('<p>known (<ref type="bibr">Lee</ref>; <ref type="bibr">Roe</ref>).</p>', "known."),
        ("<p><s>One.</s><s>Two.</s></p>", "One. Two."),
        ('<p>fixed<note place="foot">A note.</note> air</p><p>next</p>', "fixed air\n\nA note.\n\nnext"),
        ("<p><choice><sic>ayre</sic><corr>air</corr></choice> fi<del>x</del>re</p>", "air fire"),
        ('<p>oxy-\n<lb break="no"/>gen, phlo-<lb/>\n<fw>12</fw><pb/>giston</p>', "oxygen, phlo-\ngiston"),
        ("<p><w>fixed</w><w>air</w><pc>.</pc></p>", "fixed air."),
        ("<p>a</p><table><row><cell>1</cell></row></table><listBibl><bibl>Lee</bibl></listBibl>tail", "a\n\ntail"),
        ("<p>caf&eacute; &amp; <![CDATA[&nbsp;]]></p>", "café & &nbsp;"),
    ],
)
def test_tei_text(read_one, body, text):
    assert read_one("a.xml", edition(body)).text == text


def test_an_edition_is_dated_by_its_source(read_one, refusal):
    document = read_one("a.xml", edition("air"))
    assert (document.date.written, document.metadata) == ("1791-03", {"title": "On Air", "author": "Ann Lee"})
    assert "digital edition" in refusal("a.xml", edition("air", source=""))
    assert read_one("a_1800.xml", edition("air", source="")).date.day.year == 1800


def test_a_tei_corpus_gives_its_texts(write, read):
    documents, _ = read(write("all.xml", f"<teiCorpus><teiHeader/>{edition('air')}{edition('fire')}</teiCorpus>"))
    assert [(document.id, document.text) for document in documents] == [("all:1", "air"), ("all:2", "fire")]


def test_a_declared_encoding_is_honoured(read_one):
    content = edition("Łódź", '<?xml version="1.0" encoding="ISO-8859-2"?>')
    assert read_one("a.xml", content.encode("iso-8859-2")).text == "Łódź"


def test_xml_reads_no_other_file(write, read):
    other, rules = write("other.txt", "OUTSIDE"), write("rules.dtd", '<!ENTITY far "OUTSIDE">')
    doctype = f"""<!DOCTYPE TEI SYSTEM "{rules.as_uri()}" [<!ENTITY own "air"><!ENTITY file SYSTEM "{other.as_uri()}">
    <!ENTITY % more SYSTEM "{rules.as_uri()}"> %more; ]>"""
    documents, problems = read(write("a.xml", edition("&own; &file; &far; fire", doctype)))
    assert documents[0].text == "air fire"
    assert "file, far" in problems[0].reason


def test_xml_beyond_the_limits_is_refused(refusal):
    growing = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    assert "expand" in refusal("a.xml", edition("&e10;", f'<!DOCTYPE TEI [<!ENTITY e0 "air">{growing}]>'))
    for depth in (600, 5000):
        assert "nests" in refusal("a.xml", edition("<hi>" * depth + "air" + "</hi>" * depth))
        assert "nests" in refusal("1791.html", "<div>" * depth + "air")
    assert "nests" in refusal("1791.md", ">" * 200 + " air")


def test_other_xml_is_explained(refusal):
    assert "line 1" in refusal("a.xml", "<TEI><p></TEI>")
    assert "of no known kind" in refusal("a.xml", "<letters/>")


def test_jats(read_one):
    article = """<!DOCTYPE article SYSTEM "absent.dtd"><article><front>
    <journal-meta><journal-title-group><journal-title>Annals</journal-title></journal-title-group></journal-meta>
    <article-meta><article-id pub-id-type="doi">10.1/x</article-id>
    <title-group><article-title>On <italic>Air</italic></article-title></title-group><contrib-group>
    <contrib><name><surname>Lee</surname><given-names>Ann</given-names></name></contrib>
    <contrib contrib-type="editor"><name><surname>Roe</surname></name></contrib></contrib-group>
    <pub-date pub-type="ppub"><season>Spring</season><year>2002</year></pub-date>
    <pub-date pub-type="epub"><day>4</day><month>March</month><year>2001</year></pub-date>
    <history><date date-type="received"><year>1999</year></date></history>
    <abstract><p>In brief.</p></abstract></article-meta></front>
    <body><sec><label>1</label><title>Start</title><p>Air<inline-formula>x</inline-formula>is fixed&mdash;so
    [<xref ref-type="bibr">1</xref>, <xref ref-type="bibr">2</xref>].<table-wrap>9</table-wrap>See
    <xref ref-type="fig">Fig. 1</xref>.</p></sec></body><back><ref-list>Roe</ref-list></back></article>"""
    document = read_one("a.nxml", article)
    assert document.text == "On Air\n\nIn brief.\n\nStart\n\nAir is fixed—so. See Fig. 1."
    assert document.metadata == {"title": "On Air", "author": "Ann Lee", "journal": "Annals", "doi": "10.1/x"}
    assert str(document.date.day) == "2001-03-04"


def test_html(read_one):
    page = """<title>On Air</title><meta name="DC.date" content="1791"><style>p {}</style><nav>Home</nav>
    <h1>Air</h1><p>fi<b>x</b>ed<br>air<script>x()</script><p><table><tr><td>one<td>two</table><footer>Legal</footer>"""
    document = read_one("a.html", page)
    assert document.text == "Air\n\nfixed\nair\n\none two"
    assert (document.date.day.year, document.metadata) == (1791, {"title": "On Air"})
    assert read_one("a_1700.html", page).date.day.year == 1700


def test_markdown(read_one):
    head = '---\nDate: "3 Jan. 1791"\nauthors:\n  - Lee\n  - Roe\n---\n'
    document = read_one("a.md", head + "# On Air\n\n1791. *Fixed* [air](x.html)[^1] ![fig](y.png) \\(a*b*c\\)\n")
    assert document.text == "On Air\n\n1791. Fixed air \\(a*b*c\\)"
    assert (str(document.date.day), document.metadata) == ("1791-01-03", {"author": "Lee; Roe", "title": "On Air"})


def test_a_rule_at_the_top_of_markdown_is_no_front_matter(read_one):
    assert read_one("1791.md", "---\n" + " note: air\n" * 50 + "fire").text.split() == ["note:", "air"] * 50 + ["fire"]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            "<choice><unclear>air</unclear><unclear>aim</unclear></choice> <app><rdg>pure</rdg><rdg>good</rdg></app>",
            "air pure",
        ),
        (
            "<choice>\n <abbr>Mr</abbr>\n <expan>Mister</expan>\n</choice>s <app><rdg>a</rdg><lem>b</lem></app>",
            "Misters b",
        ),
        ("<w>Air</w><pc>,</pc><w>fire</w><name><w>Ann</w></name><w>came</w><pc>.</pc>", "Air, fire Ann came."),
        ('<w join="right">d</w>\n<w>el</w>\n<w>dia</w>\n<pc join="left">.</pc>', "del dia."),
        ("<w>We </w><w>do</w><w>n't </w><w>go </w>", "We don't go"),
        (
            'dang<gap extent="1 letter">\n<desc>•</desc></gap>r <gap extent="1 letter"/> of<gap extent="1 word"/>air',
            "dangꞏr of air",
        ),
        ('ac<g ref="char:EOLhyphen"/>\n<pb/>cording', "according"),
        ("<persName>Ann</persName><placeName>Bath</placeName> <hi>T</hi><hi>he</hi>", "Ann Bath The"),
        ("<castList>Ann</castList><sp><speaker>Ann.</speaker><p>Go <stage>Exit</stage> now</p></sp>", "Go now"),
        ('<div type="title_page">By Ann</div>air', "air"),
    ],
)
def test_tei_neither_glues_nor_splits_words(read_one, body, text):
    assert read_one("a.xml", edition(f"<p>{body}</p>")).text == text


@pytest.mark.parametrize(
    ("source", "elsewhere", "has_remark"),
    [
        ("<author>Lee (<date>1731</date>)</author><date>1791</date>", "", False),
        ("<date>1792 [1791]</date><note><date>1700</date></note>", "", False),
        ('<date>1991</date><date type="firstPublication">1791</date>', "", True),
        ('<bibl type="digitalSource"><date>2005</date></bibl><bibl><date>1791</date></bibl>', "", False),
        ("<date>1991</date>", '<profileDesc><creation><origDate when="1791"/></creation></profileDesc>', True),
        ("<date>1791</date>", "<profileDesc><creation><date>2005</date></creation></profileDesc>", True),
        (
            "<date>1991</date>",
            '</teiHeader><standOff><event type="premiere" when="1793"/>'
            '<event type="print" when="1791"/></standOff><teiHeader>',
            True,
        ),
    ],
)
def test_the_date_of_the_work_wins(write, read, source, elsewhere, has_remark):
    content = edition("air", source=f"<bibl>{source}</bibl>").replace("</fileDesc>", f"</fileDesc>{elsewhere}")
    (document,), problems = read(write("a.xml", content))
    assert document.date.day.year == 1791 and ["dated 1791" in each.reason for each in problems] == [True] * has_remark


def test_jats_keeps_subtitles_and_late_sections_and_no_footnote_in_its_title(read_one):
    article = """<article><front><article-meta><title-group><article-title>Air<fn><p>Funded.</p></fn></article-title>
    <subtitle>Fixed</subtitle></title-group></article-meta></front>
    <body><p>See <xref rid="f1">Figure 1</xref><xref>2</xref>.</p></body>
    <back><sec><p>Methods.</p></sec></back></article>"""
    document = read_one("1791.xml", article)
    assert (document.text, document.metadata) == ("Air\n\nFixed\n\nSee Figure 1.\n\nMethods.", {"title": "Air"})
