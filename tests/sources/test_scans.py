"""PDFium in its own process, and Tesseract."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import pytest

from diachrony.errors import DiachronyError
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.scans import ocr, pdfium

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
LINE = "The air was fixed in the water"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(ocr, "user_cache_path", lambda name: tmp_path / "cache")


def test_a_crash_inside_pdfium_costs_one_file(write, read, make_pdf, monkeypatch):
    script = pdfium.COMMAND[-1]
    crashing = f"""import os, pypdfium2, runpy
sound = pypdfium2.PdfDocument
pypdfium2.PdfDocument = lambda path: os.kill(os.getpid(), 9) if path.endswith("1792.pdf") else sound(path)
runpy.run_path({script!r}, run_name="__main__")"""
    monkeypatch.setattr(pdfium, "COMMAND", [sys.executable, "-c", crashing])
    monkeypatch.setattr(pdfium, "_idle", SimpleQueue())
    documents, problems = read(*(write(f"{year}.pdf", make_pdf([[(72, 400, LINE)]])) for year in (1791, 1792, 1793)))
    assert [document.id for document in documents] == ["1791", "1793"] and "crashed" in problems[0].reason


def test_threads_get_their_own_answers(write, read, make_pdf):
    paths = [write(f"{1750 + n}.pdf", make_pdf([[(72, 400, f"{LINE} {n}")]])) for n in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert [found[0].text for found, _ in pool.map(read, paths)] == [f"{LINE} {n}\n" for n in range(12)]


def scanned(page, write, tmp_path):
    """A PDF that has only a picture of this one's page."""
    pdfium.ask("draw", SourceFile.at(write("page.pdf", page)), 0, str(tmp_path / "page.pgm"))
    head, _, pixels = (tmp_path / "page.pgm").read_bytes().partition(b"\n")
    _, width, height, _ = head.split()
    stream = b"612 0 0 792 0 0 cm BI /W %b /H %b /BPC 8 /CS /G ID %b EI" % (width, height, pixels)
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Length %d>>stream\n%b\nendstream endobj\ntrailer<</Root 1 0 R>>" % (len(stream), stream)
    )


@needs_tesseract
def test_a_scan_is_read_once(write, read_one, refusal, make_pdf, tmp_path, monkeypatch):
    scan = scanned(make_pdf([[(72, 400, LINE)]]), write, tmp_path)
    assert "--ocr" in refusal("1791.pdf", scan)
    document = read_one("1791.pdf", scan, ocr=True)
    assert document.text.strip() == LINE and float(document.metadata["ocr_confidence"]) > 0.8
    monkeypatch.delattr(ocr, "_recognise")
    assert read_one("1791.pdf", scan, ocr=True) == document


@needs_tesseract
def test_only_images_reach_tesseract(refusal, write, read):
    assert "not a PNG" in refusal("1791.png", "another.png\n", ocr=True)
    with pytest.raises(DiachronyError, match="tesseract-ocr-xyz"):
        read(write("1791.png", "air"), ocr=True, ocr_language="xyz")


def test_a_missing_tesseract_says_how_to_get_it(write, read, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(DiachronyError, match="apt install tesseract-ocr"):
        read(write("1791.png", "air"), ocr=True)
