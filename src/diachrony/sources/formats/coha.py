"""The Corpus of Historical American English and its kin: word, lemma and tag in columns, or a text a line."""

import re
from collections.abc import Iterator
from itertools import groupby

from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats import annotated
from diachrony.sources.formats.annotated import PARAGRAPH
from diachrony.sources.formats.text import stream_lines
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import ImportedTokens

_MARK = re.compile(r"(?:@@|##)(\d+)\s")
_GENRE = re.compile(r"(?:^|_)(fic|mag|news|nf|acad|spok|tvm?|blog|web)_")
# For reasons of copyright, ten words in every 200 are replaced by this.
_BLANKED = "@"
_NO_TEXT = re.compile(r"(?:^| )@(?: @)+(?= |$)|<[pPhH]>", re.MULTILINE)
_PARAGRAPH_MARKS = ("<p>", "<P>", "<h>", "#")


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    """One draft for each numbered text."""
    for number, (name, lines) in enumerate(groupby(_numbered(file, options), lambda pair: pair[0]), 1):
        own = [line for _, line in lines if line.strip()]
        rows = [line.rstrip("\n").split("\t") for line in own]
        is_annotated = 2 * sum(len(row) == 3 for row in rows) > len(rows)
        draft = _annotated(rows) if is_annotated else Draft(_NO_TEXT.sub(PARAGRAPH, "".join(own)).strip())
        draft.id, draft.row = None if name in file.stem.split("_") else name or None, number
        draft.describe(genre=genre[1] if (genre := _GENRE.search(file.stem)) else None)
        yield draft


def _numbered(file: SourceFile, options: ReadOptions) -> Iterator[tuple[str, str]]:
    """Each line with its text's number, which stands in a first column or on a line before."""
    name, n_numbers = "", None
    for line in stream_lines(file, options.encoding):
        cells = line.replace("\0", "").rstrip("\n").split("\t")
        if n_numbers is None and len(cells) >= 3:
            n_numbers = (
                max(len(line.rstrip().split("\t")) - 3, 0) if cells[0].isdecimal() or cells[0] == "textID" else 0
            )
        if n_numbers:
            name, cells = cells[0], cells[n_numbers:]
        if mark := _MARK.match(f"{cells[0] if cells else ''} "):
            name = mark[1]
            yield name, cells[0][mark.end() :] + "\n"
        elif name.isdecimal():
            yield name, "\t".join(cells[:3]) + "\n"


def _annotated(rows: list[list[str]]) -> Draft:
    """No sentence runs across blanked words. Of several tags for one word, the first is the likeliest."""
    forms, lemmas, tags, gaps, opens = [], [], [], [], []
    gap, is_first = " ", True
    for form, lemma, tag in ([*map(str.strip, row), "", ""][:3] for row in rows):
        if form == _BLANKED or form in _PARAGRAPH_MARKS or not form:
            gap, is_first = PARAGRAPH, True
            continue
        forms.append(form)
        lemmas.append(lemma or form)
        tags.append(tag.partition("_")[0].rstrip("@%") or annotated.EMPTY)
        gaps.append(gap)
        opens.append(is_first)
        gap, is_first = " ", form in (".", "?", "!")
    text, starts, ends = annotated.lay_out(forms, gaps)
    return Draft(text, tokens=ImportedTokens(forms, starts, ends, opens, lemmas, annotated.annotation(tags)))
