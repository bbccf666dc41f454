"""A small sound file of each archival format, and the files that hold them."""

import io
import zipfile


def alto(*blocks):
    """Each block is its id and its lines. A word that ends in = is cut by a hyphen."""

    def line(words):
        strings = (
            f'<String CONTENT="{word.rstrip("=")}" WC="0.5"/>' + '<HYP CONTENT="-"/>' * word.endswith("=")
            for word in words.split()
        )
        return f"<TextLine>{'<SP/>'.join(strings)}</TextLine>"

    body = "".join(f'<TextBlock ID="{name}">{"".join(map(line, lines))}</TextBlock>' for name, *lines in blocks)
    margin = f"<TopMargin><TextBlock>{line('THE HEAD')}</TextBlock></TopMargin>"
    return f'<alto><Layout><Page PHYSICAL_IMG_NR="3">{margin}<PrintSpace>{body}</PrintSpace></Page></Layout></alto>'


METS = """<mets xmlns:xlink="http://www.w3.org/1999/xlink"><dmdSec ID="issue"><mods><titleInfo>
<title>The Post</title></titleInfo>
<originInfo eventType="digitization"><dateIssued>2019-01-01</dateIssued></originInfo>
<originInfo><dateIssued>01.08.1821</dateIssued></originInfo></mods></dmdSec>
<dmdSec ID="first"><mods><titleInfo><title>On Air</title></titleInfo></mods></dmdSec>
<fileSec><file ID="f1"><FLocat xlink:href="file://./text/1.xml"/></file><file ID="f2">
<FLocat xlink:href="text/2.xml"/></file></fileSec>
<structMap TYPE="PHYSICAL"><div TYPE="page" ORDER="1" ORDERLABEL="11"><fptr FILEID="f1"/></div>
<div TYPE="page" ORDER="2" ORDERLABEL="12"><fptr FILEID="f2"/>
<div ID="area" TYPE="pagearea"><fptr><area FILEID="f2" BEGIN="c"/></fptr></div></div></structMap>
<structMap TYPE="LOGICAL"><div TYPE="ISSUE" DMDID="issue">
<div ID="a1" TYPE="ARTICLE" DMDID="first"><fptr><area FILEID="f1" BEGIN="a"/></fptr><fptr>
<area FILEID="f2" BEGIN="b"/></fptr></div>
<div ID="a2" TYPE="ADVERTISEMENT"/></div></structMap><structLink><smLink xlink:from="a2" xlink:to="area"/>
</structLink></mets>"""

PAGE = """<PcGts><Metadata><Created>2019-01-08</Created></Metadata><Page><ReadingOrder><OrderedGroup>
<RegionRefIndexed regionRef="b" index="2"/><RegionRefIndexed regionRef="a" index="1"/></OrderedGroup></ReadingOrder>
<TextRegion id="h" type="header"><TextEquiv><Unicode>Head</Unicode></TextEquiv></TextRegion>
<TextRegion id="b"><TextLine><TextEquiv index="2"><Unicode>xx</Unicode></TextEquiv>
<TextEquiv index="1" conf="0.8"><Unicode>he air</Unicode></TextEquiv></TextLine><TextEquiv><Unicode>he air</Unicode>
</TextEquiv></TextRegion>
<TextRegion id="a" type="drop-capital"><TextLine><Word><TextEquiv conf="0.2"><Unicode>T</Unicode></TextEquiv></Word>
</TextLine></TextRegion>
</Page></PcGts>"""

HOCR = """<html><body><div class='ocr_page' title='ppageno 4'><p class='ocr_par'><span class='ocr_line'>
<span class='ocrx_word'
title='x_wconf 90'><b>F</b>ixed</span><span class='ocrx_word' title='x_wconf 1'>air</span></span></p></div></body>
</html>"""

SITTING = """<TEI xmlns="http://www.tei-c.org/ns/1.0" ana="#parla.sitting"><teiHeader><fileDesc><sourceDesc><bibl>
<date when="2017-09-07"/></bibl>
</sourceDesc></fileDesc><profileDesc><particDesc><org xml:id="old" role="politicalParty">
<orgName full="abb">OLD</orgName></org>
<org xml:id="new" role="politicalParty"><orgName full="abb">NEW</orgName></org><person xml:id="lee"><persName>
<forename>Ann</forename>
<surname>Lee</surname></persName><affiliation ref="#old" to="2016"/><affiliation ref="#new" from="2017-06-08"/>
</person></particDesc></profileDesc>
</teiHeader><text><body><u who="#lee" xml:id="u1"><seg>Order.</seg><note>Applause</note><seg>Air.</seg></u>
<note type="speaker">Mr Roe</note><u who="#x" xml:id="u2"><seg>Fire.</seg></u></body></text></TEI>"""

EXAMPLES = {
    "alto_1791.xml": alto(("a", "Fixed phlo=", "giston")),
    "page_1791.xml": PAGE,
    "scan_1791.hocr": HOCR,
    "sitting.xml": SITTING,
    "a.ris": "1.\nTY  - JOUR\nAU  - Lee, Ann\nAU  - Roe, Bo\n"
    "AB  - Fixed\nair.\nAB  - Fire.\nPY  - 1791///\nDA  - Mar 4\nER  - \n",
    "savedrecs.txt": "FN Clarivate\nVR 1.0\nPT J\nAU Lee, Ann\n   Roe, Bo\n"
    "AB Fixed\n   air.\nPD MAR 4\nPY 1791\nUT WOS:1\nER\n\nEF",
    "a.nbib": "PMID- 7\nDP  - 1791 Mar 4\nAB  - Fixed\n      air.\nFAU - Lee, Ann\nFAU - Roe, Bo\n",
    "a.bib": "@article{lee,\nAuthor = {Lee, Ann and Roe, Bo},\n"
    "abstract = {{F}ixed air, 5% of G{\\\"o}del's.},\nyear = 1791, month = mar}",
    "pubmed.xml": """<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><DateCompleted><Year>2018</Year>
    </DateCompleted>
    <PubDate><MedlineDate>1791 Mar-Apr</MedlineDate></PubDate><Abstract>
    <AbstractText Label="AIM">Fixed <i>air</i>.</AbstractText>
    <CopyrightInformation>Ours</CopyrightInformation></Abstract></MedlineCitation></PubmedArticle>
    </PubmedArticleSet>""",
    "work.json": """{"id": "https://openalex.org/W1", "publication_date": "1791-03-04",
    "authorships": [{"author": {"display_name": "Ann Lee"}}],
    "abstract_inverted_index": {"text": [10, 0], "a": [1, 2, 3, 4, 5, 6, 7, 8, 9]}}""",
    "debates.xml": """<publicwhip><major-heading>Air</major-heading><speech nospeaker="true"><p>Prayers.</p></speech>
    <speech id="uk.org.publicwhip/debate/1991-03-04a.1.2" speakername="Ann Lee"><p>Fixed air.</p></speech>
    </publicwhip>""",
    "commons.xml": """<housecommons><date format="1891-03-04"/><title>Air</title><p><member>Mr. Lee</member>
    <membercontribution>: Fixed <col>2</col> air.</membercontribution></p><p>Fire.</p></housecommons>""",
    "trial.xml": """<div1 type="trialAccount" id="t1"><interp type="collection" value="BAILEY"/>
    <interp type="date" value="17910304"/>
    <p>Fixed air. <rs><interp type="verdictCategory" value="guilty"/>Guilty</rs>.</p></div1>""",
    "fic_1817_8550.txt": "@@8550\t@@8550\tfo\nThe\tthe\tat\nairs\tair\tnn2_vvz\n@\t@\tii\nfixed\tfix\tvvn\n",
}


def zipped(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return content.getvalue()


BOOKS = {
    "epub": {
        "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
        "book/a.opf": """<package xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:date>2011-09-01</dc:date>
        <item id="b" href="b.html"/>
        <item id="a" href="a%201.html"/><item id="n" href="n.html" properties="nav"/>
        <itemref idref="n"/><itemref idref="a"/><itemref idref="b"/></package>""",
        "book/n.html": "<p>Contents</p>",
        "book/b.html": "<html><head><title/></head><body><p>A note.</p></body></html>",
        "book/a 1.html": '<p>Fixed<a epub:type="noteref">1</a> <span epub:type="pagebreak"/>air.</p>',
    },
    "docx": {
        "word/document.xml": """<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
        <w:body><w:p>
        <w:r><w:t>Fi</w:t></w:r><w:del><w:r><w:delText>zz</w:delText></w:r></w:del><w:ins><w:r>
        <w:t xml:space="preserve">xed air.</w:t></w:r></w:ins>
        <w:r><w:footnoteReference w:id="1"/></w:r></w:p></w:body></w:document>""",
        "word/footnotes.xml": """<w:footnotes xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
        <w:footnote w:id="1"><w:p><w:r><w:t>A note.</w:t></w:r></w:p></w:footnote></w:footnotes>""",
    },
    "odt": {
        "content.xml": """<document><body><tracked-changes><p>Gone</p></tracked-changes><p>Fi<annotation><p>Why?</p>
        </annotation>xed<s/>air.<note
        ><note-citation>1</note-citation><p>A note.</p></note></p></body></document>""",
    },
}
