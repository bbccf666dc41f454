"""The formats that hide behind endings such as .txt and .xml, told by a file's first bytes."""

import re
from contextlib import suppress
from dataclasses import replace

from diachrony.sources.files import SourceFile
from diachrony.sources.metadata.columns import count_known

_BYTES, _LINES = 4096, 40
_ROOT = re.compile(r"<!--.*?-->|<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)", re.DOTALL)
_BY_ROOT = {"mets": ".mets", "pubmedarticleset": ".pubmed", "pubmedarticle": ".pubmed"}
HOCR = re.compile(r"""class=["']ocr_page|name=["']ocr-(?:system|capabilities)""")
_TEXT_FILES = {
    ".ris": r"(?:.*\n){0,8}TY  - .*\n\s*[A-Z][A-Z0-9]  -",
    ".isi": r"FN .*\nVR |PT [A-Z] *\n[A-Z][A-Z0-9] ",
    ".nbib": r"PMID- \d+ *\n",
    ".bib": r"(?:.*\n){0,5}@[A-Za-z]+\{[^\n]*,\s*[\w-]+ *= *[{\"\d]",
    ".jstor": r"<plain_text>",
    ".coha": r"(?:.*\n){0,4}(?:@@|##\d{3})\d+\s|textID\t|(?:\d+\t\d+\t(?:[^\t\n]*\t){2}[^\t\n]*\n){3}",
    ".tsv": r"PT\tAU\t",
    ".jsonl": r"\{\".*\}\n\{\"",
    ".parlamint": r"ParlaMint-\S+\t",
    ".conllu": r"(?:#.*\n)*\d[\d.-]*(?:\t[^\t\n]*){9}\n",
}
_PATTERNS = {ending: re.compile(pattern) for ending, pattern in _TEXT_FILES.items()}
_TOKEN_LINE = re.compile(r"[^\s]{1,60}(?:\t[^\t]{0,80})+")
_COUNT_LINE = re.compile(r"[^\t]{1,60}\t\d+")


def start_of(file: SourceFile) -> str:
    """Enough to see tags and names, which are ASCII in every encoding."""
    head = file.head(_BYTES).replace(b"\0", b"").decode("ascii", "replace")
    return head.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufffd \n")


def root_of(start: str) -> str:
    return next(filter(None, _ROOT.findall(start)), "").lower()


def sniffed(file: SourceFile) -> SourceFile:
    """The file, marked with the ending that its content deserves."""
    found = None
    with suppress(Exception):  # A broken file is reported when its turn comes.
        if file.suffix in (".txt", ".text"):
            found = _of_text(start_of(file), file)
        elif file.suffix in (".xml", ".html", ".htm", ".xhtml"):
            start = start_of(file)
            found = ".hocr" if HOCR.search(start) else _BY_ROOT.get(root_of(start))
    return replace(file, read_as=found) if found else file


def _of_text(start: str, file: SourceFile) -> str | None:
    if found := next((ending for ending, pattern in _PATTERNS.items() if pattern.match(start)), None):
        return found
    if "\t" not in start:
        return None
    lines = start.split("\n")
    lines = [line for line in (lines[:-1] if file.size > _BYTES else lines)[:_LINES] if line.strip() and line[0] != "<"]
    header = start.partition("\n")[0].split("\t")
    if count_known(header) >= 2 and "lemma" not in map(str.lower, header):
        return ".tsv"
    if "-ngram" in file.stem and all(map(_COUNT_LINE.fullmatch, lines)):
        return ".ngrams"
    is_vertical = len(lines) >= 3 and all(
        _TOKEN_LINE.fullmatch(line) and line.count(" ") <= line.count("\t") for line in lines
    )
    return ".vrt" if is_vertical and any(line[0].isalpha() for line in lines) else None
