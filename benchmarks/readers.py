"""Each reader's throughput on one core, beside the bare library call on the same files.

    DIACHRONY_DATA=path/to/data python benchmarks/readers.py

The bare call gets at the characters and no more. The reader also finds dates, fields, paragraphs and tokens.
"""

import csv
import html
import json
import os
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

import fastexcel
import polars as pl
import pyarrow.parquet
import pypdfium2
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


def split_lines(path: Path) -> object:
    return [line.split("\t") for line in text_of(path).splitlines()]


def pdf_text(path: Path) -> object:
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


BARE_CALLS: dict[str, tuple[str, Callable[[Path], object]]] = {
    "CSV": ("csv.reader", csv_rows),
    "JSON Lines": ("json.loads", lambda path: list(map(json.loads, path.read_bytes().splitlines()))),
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
}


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
    ours = best_seconds(lambda: read_sources([folder], ReadOptions()))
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
