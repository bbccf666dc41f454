"""Each reader's throughput on one core, beside the bare library call on the same files.

    DIACHRONY_DATA=path/to/data python benchmarks/readers.py

The bare call gets at the characters and no more. The reader also finds dates, fields, paragraphs and tokens.
"""

import csv
import html
import io
import json
import os
import sys
import tempfile
import time
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

import bibtexparser
import fastexcel
import polars as pl
import pyarrow.parquet
import pypdfium2
import rispy
from lxml import etree
from markdown_it import MarkdownIt

from diachrony.sources.cleaning.repairs import clean
from diachrony.sources.reading import ReadOptions, read_sources

SECONDS_EACH = 1.0
SAMPLE_DOCUMENTS = 400


def csv_rows(path: Path) -> object:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def xml_text(path: Path) -> object:
    return "".join(etree.parse(path, etree.XMLParser(resolve_entities=False)).getroot().itertext())


def zipped_text(path: Path) -> object:
    with zipfile.ZipFile(path) as archive:
        parts = [name for name in archive.namelist() if name.endswith((".xml", ".html"))]
        return ["".join(etree.HTML(archive.read(name)).itertext()) for name in parts]


def json_lines(path: Path) -> object:
    return list(map(json.loads, path.read_bytes().splitlines()))


def split_lines(path: Path) -> object:
    return [line.split("\t") for line in text_of(path).splitlines()]


def pdf_text(path: Path) -> object:
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


BARE_CALLS: dict[str, tuple[str, Callable[[Path], object]]] = {
    "CSV": ("csv.reader", csv_rows),
    "JSON Lines": ("json.loads", json_lines),
    "JSON": ("json.loads", lambda path: json.loads(path.read_bytes())),
    "Parquet": ("PyArrow", lambda path: pyarrow.parquet.read_table(path, use_threads=False).to_pylist()),
    "Excel": ("fastexcel", lambda path: fastexcel.read_excel(path).load_sheet(0).to_polars().rows()),
    "Text": ("Path.read_text", text_of),
    "Markdown": ("markdown-it-py", lambda path: MarkdownIt().enable("table").render(text_of(path))),
    "HTML": ("lxml", lambda path: "".join(etree.HTML(text_of(path)).itertext())),
    "TEI": ("lxml", xml_text),
    "JATS": ("lxml", xml_text),
    "PDF": ("pypdfium2", pdf_text),
    "VRT": ("str.split", split_lines),
    "CoNLL-U": ("str.split", split_lines),
    **dict.fromkeys(["TEI editions", "METS and ALTO", "PAGE XML", "hOCR", "ParlaMint TEI"], ("lxml", xml_text)),
    **dict.fromkeys(["Hansard", "Old Bailey", "PubMed XML", "Other XML"], ("lxml", xml_text)),
    **dict.fromkeys(["EPUB", "DOCX", "ODT"], ("zipfile and lxml", zipped_text)),
    **dict.fromkeys(["OpenAlex", "Constellate"], ("json.loads", json_lines)),
    **dict.fromkeys(["Web of Science", "MEDLINE", "COHA", "JSTOR"], ("str.split", split_lines)),
    "RIS": ("rispy", lambda path: rispy.loads(text_of(path))),
    "BibTeX": ("bibtexparser", lambda path: bibtexparser.parse_string(text_of(path))),
}
SAMPLES = {
    "TEI editions": "tei_editions/*",
    "METS and ALTO": "ocr_layouts/0002647_*",
    "PAGE XML": "ocr_layouts/*page2018.xml",
    "hOCR": "ocr_layouts/*.hocr",
    "ParlaMint TEI": "parlamint/*.xml",
    "Hansard": "parliament_and_court/simple-*",
    "Old Bailey": "parliament_and_court/t17*",
    "PubMed XML": "records/pubmed-*",
    "OpenAlex": "records/*.jsonl",
    "RIS": "records/*ris*",
    "EPUB": "books/*.epub",
}
OPTIONS = {"Other XML": ReadOptions(record="paper", text="text", date="year")}
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def saved_as(rows: list[tuple[str, int, str]]) -> Iterator[tuple[str, str, bytes]]:
    """The openings of real papers, in the formats of which there is no sample: each one's name, ending and content."""

    def joined(pattern: str) -> str:
        return "".join(pattern.format(id=name, year=year, text=text) for name, year, text in rows)

    words = joined("{text} ").split()
    records = ({"publicationYear": year, "isPartOf": "PT", "fullText": [text]} for _, year, text in rows)
    paragraphs = joined("<w:p><w:r><w:t>{text}</w:t></w:r></w:p>")
    texts = {
        ("Web of Science", "isi"): joined("PT J\nAB {text}\nPY {year}\nUT {id}\nER\n"),
        ("MEDLINE", "nbib"): joined("PMID- {id}\nDP  - {year}\nAB  - {text}\n\n"),
        ("BibTeX", "bib"): joined("@article{{p{id},\nyear = {year},\nabstract = {{{text}}}}}\n"),
        ("Other XML", "xml"): f"<all>{joined('<paper><year>{year}</year><text>{text}</text></paper>')}</all>",
        ("JSTOR", "txt"): "<plain_text>" + joined("<page>{text}</page>"),
        ("COHA", "txt"): "@@1\t@@1\tfo\n" + "".join(f"{word}\t{word.lower()}\tnn1\n" for word in words),
        ("Constellate", "jsonl"): "\n".join(map(json.dumps, records)),
    }
    yield from ((name, ending, text.encode()) for (name, ending), text in texts.items())
    books = {
        "DOCX": ("word/document.xml", f"<w:document {WORD}><w:body>{paragraphs}</w:body></w:document>"),
        "ODT": ("content.xml", f"<document><body>{joined('<p>{text}</p>')}</body></document>"),
    }
    for name, part in books.items():
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(*part)
        yield name, name.lower(), content.getvalue()


def folders(data: Path, papers: pl.DataFrame, scratch: Path) -> Iterator[tuple[str, Path]]:
    """A folder for each format: the real samples, or real papers saved in that format."""
    cut_to_fit = papers.with_columns(pl.col("text").str.head(30_000))
    tables: dict[str, tuple[str, Callable[[Path], object]]] = {
        "CSV": ("csv", papers.write_csv),
        "JSON Lines": ("jsonl", papers.write_ndjson),
        "JSON": ("json", papers.write_json),
        "Parquet": ("parquet", papers.write_parquet),
        "Excel": ("xlsx", cut_to_fit.write_excel),
    }
    for name, (ending, save) in tables.items():
        (scratch / ending).mkdir()
        save(scratch / ending / f"papers.{ending}")
        yield name, scratch / ending
    for name, ending, count in [("Text", "txt", SAMPLE_DOCUMENTS), ("Markdown", "md", 40), ("HTML", "html", 200)]:
        (scratch / ending).mkdir()
        for identifier, year, text in papers.head(count).select("id", "year", "text").rows():
            content = "<p>" + html.escape(text).replace("\n\n", "<p>") if name == "HTML" else text
            (scratch / ending / f"{year}_{identifier}.{ending}").write_text(content, encoding="utf-8")
        yield name, scratch / ending
    for name, folder in {"TEI": "grobid_tei", "JATS": "jats", "PDF": "pdf", "VRT": "vrt", "CoNLL-U": "conllu"}.items():
        yield name, data / "formats" / folder
    for name, pattern in SAMPLES.items():
        (scratch / f"1791 {name}").mkdir()
        for path in (data / "formats").glob(pattern):
            path.copy_into(scratch / f"1791 {name}")
        yield name, scratch / f"1791 {name}"
    openings = papers.select("id", "year", pl.col("text").str.head(3000).str.replace_all(r"[^\w.,]+", " "))
    for name, ending, content in saved_as(openings.rows()):
        (scratch / name).mkdir()
        (scratch / name / f"1791.{ending}").write_bytes(content)
        yield name, scratch / name


def best_seconds(job: Callable[[], Iterator[object]]) -> float:
    """The quickest of at least two runs, since the first pays for imports."""
    runs: list[float] = []
    while len(runs) < 2 or sum(runs) < SECONDS_EACH:
        start = time.perf_counter()
        deque(job(), maxlen=0)
        runs.append(time.perf_counter() - start)
    return min(runs)


def table_row(name: str, folder: Path) -> str:
    files = sorted(folder.iterdir())
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    label, bare_call = BARE_CALLS[name]
    ours = best_seconds(lambda: read_sources([folder], OPTIONS.get(name, ReadOptions())))
    bare = best_seconds(lambda: map(bare_call, files))
    return f"| {name} | {len(files)} | {megabytes:.1f} | {megabytes / ours:,.1f} | {label} | {megabytes / bare:,.1f} |"


def main() -> None:
    if not os.environ.get("DIACHRONY_DATA"):
        sys.exit("Set DIACHRONY_DATA to the folder that holds philtrans/ and formats/.")
    data = Path(os.environ["DIACHRONY_DATA"])
    papers = pl.read_parquet(data / "philtrans" / "*.parquet").sample(SAMPLE_DOCUMENTS, seed=0)
    print("| format | files | MB on disk | Diachrony, MB/s | bare call | bare call, MB/s |")
    print("|---|--:|--:|--:|---|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, folder in folders(data, papers, Path(scratch)):
            print(table_row(name, folder), flush=True)
    texts = papers["text"].to_list()
    speed = sum(map(len, texts)) / 1e6 / best_seconds(lambda: map(clean, texts))
    print(f"\nCleaning: {speed:,.1f} million characters a second.")


if __name__ == "__main__":
    main()
