"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache

import bibtexparser
from bibtexparser.model import DuplicateBlockKeyBlock, DuplicateFieldKeyBlock, Entry, ParsingFailedBlock
from pylatexenc.latex2text import LatexNodes2Text

from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.bibliographies.records import dates_of, draft_of
from diachrony.sources.formats.text import decode
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Problem

# What they would log is in the account of the file.
for _name in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_name).addHandler(logging.NullHandler())
_LATEX = LatexNodes2Text()
# Exporters leave these bare, and LaTeX would read a comment, a column or a formula.
_BARE = re.compile(r"(?<!\\)[%&#$]")
_WITH_LATEX = re.compile(r"(?<!\S)(?:(\$[^$\d][^$]{0,200}\$\S*)|[^\s\\{}~]*+[\\{}~](?:(?<=\\[cvuHkr]) |\S)*)")


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft | Problem]:
    """One draft for each entry, numbered by its line."""
    for block in bibtexparser.parse_string(decode(file.read(), options.encoding)).blocks:
        line = (block.start_line or 0) + 1
        entry = (
            block.ignore_error_block if isinstance(block, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock) else block
        )
        if isinstance(entry, Entry):
            yield _draft(entry, line, options)
        elif isinstance(entry, ParsingFailedBlock):
            yield Problem(file.source, line, "The entry is not valid BibTeX. Check its braces and commas.")


@lru_cache(maxsize=10_000)
def _decoded(word: str) -> str:
    return str(_LATEX.latex_to_text(_BARE.sub(r"\\\g<0>", word)))


def _plain(value: object) -> str:
    """Only the words that hold LaTeX go through its parser, which is slow. Formulas are left for cleaning."""
    return _WITH_LATEX.sub(lambda match: match[0] if match[1] else _decoded(match[0]), " ".join(str(value).split()))


def _draft(entry: Entry, line: int, options: ReadOptions) -> Draft:
    values = {field.key.lower(): field.value for field in entry.fields}

    def first(*names: str) -> str:
        return next((_plain(values[name]) for name in names if values.get(name)), "")

    year, month = first("year"), first("month")
    dates = [first("date"), f"{year}-{month:0>2}" if month.isdecimal() else "", *dates_of(year, month)]
    return draft_of(
        line,
        first("abstract"),
        dates if year else dates[:1],
        options,
        id=entry.key.strip(),
        title=first("title"),
        author=re.sub(" and ", "; ", first("author")),
        journal=first("journal", "journaltitle", "booktitle"),
        doi=str(values.get("doi", "")).replace("\\_", "_"),
        volume=first("volume"),
        type=entry.entry_type,
    )
