"""Checks on real files, found through DIACHRONY_DATA."""

import re
from collections import Counter

import pytest

from diachrony.sources.cleaning.repairs import clean
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.readers import read_file
from diachrony.sources.options import ReadOptions


def words(path):
    (draft,) = read_file(SourceFile.at(path), ReadOptions())
    return Counter(re.findall(r"[^\W\d_]{2,}", clean(draft.text).text.lower()))


@pytest.mark.parametrize(
    "xml", ["grobid_tei/N18-3011.tei.xml", "grobid_tei/s12984-016-0129-6.tei.xml", "jats/aps_bec_fluctuations.xml"]
)
def test_a_pdf_and_its_xml_give_mostly_the_same_words(data, xml):
    path = data / "formats" / xml
    marked, printed = words(path), words(data / "formats" / "pdf" / f"{path.name.partition('.')[0]}.pdf")
    shared = (marked & printed).total()
    assert shared > 0.97 * marked.total()
    assert shared > 0.9 * printed.total()


def test_vrt_and_conllu_of_the_same_texts_agree(data, read):
    vertical, parsed = (read(data / "formats" / folder)[0] for folder in ("vrt", "conllu"))
    assert len(vertical) == 4
    for one, other in zip(vertical, parsed, strict=True):
        assert (one.id, one.date, one.metadata["title"]) == (other.id, other.date, other.metadata["title"])
        for name in ("forms", "opens_sentence"):
            assert getattr(one.tokens, name) == getattr(other.tokens, name)


def test_publishers_xml_has_its_fields_and_no_markup(data, read):
    folder = data / "formats" / "jats"
    documents, problems = read(folder)
    assert (len(documents), problems) == (len(list(folder.iterdir())), [])
    for document in documents:
        assert {"title", "author", "journal", "doi"} <= set(document.metadata)
        assert not re.search(r"\\[a-z]{3}|\[\d+\]|mml:", document.text)


def test_the_royal_society_s_own_files_join_their_metadata(data, read, write):
    documents, _ = read(data / "rsc" / "originals", metadata=write("meta.tsv", "id\tyear\n106113\t1771\n"))
    dated = {document.id: document.date.day.year for document in documents}
    assert dated == {"106113": 1771, "rspa_1905_0002": 1905, "rspl_1899_0103": 1899}
