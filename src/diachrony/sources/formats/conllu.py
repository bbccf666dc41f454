"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import TextIO

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats import annotated
from diachrony.sources.formats.annotated import EMPTY, PARAGRAPH, annotation
from diachrony.sources.formats.text import stream_lines
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Document, ImportedTokens, Problem

_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:\s+id\b|\s*$)", re.IGNORECASE)
_FIELD_PREFIX = re.compile(r"^(?:meta::|newdoc[ _]|doc_(?=id))", re.IGNORECASE)
_NOT_A_FIELD = re.compile(r"sent_|s_|text(?:_\w+)?$|newpar|global\.|generator|udpipe_|translit|senti_", re.IGNORECASE)
_OTHER_ID = re.compile(r"\d{1,9}([-.])(\d{1,9})")
_ORIGINAL = re.compile(r"(?:^|\|)Orig=([^|]+)")
_WIDTH = 10


@dataclass
class _Words:
    """A document's syntactic words, and the written words that they belong to: `zum` holds `zu` and `dem`."""

    rows: list[list[str]] = field(default_factory=list)
    opens: list[bool] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    next_gap: str = ""
    covered: int = 0
    last: int = 0

    def add(self, cells: list[str], number: int) -> None:
        if len(cells) != _WIDTH:
            raise DiachronyError(f"Line {number} has {len(cells)} tab-separated columns, but CoNLL-U has {_WIDTH}.")
        if cells[0] == "1" and self.last:
            self.end_sentence()
        if cells[0] == str(self.last + 1):
            self.last += 1
            if self.last > self.covered:
                self._add_written(cells)
            self.rows.append(cells)
            self.opens.append(self.last == 1)
            self.owners.append(len(self.written) - 1)
        elif not (other := _OTHER_ID.fullmatch(cells[0])):
            raise DiachronyError(f"Line {number} is numbered {cells[0][:20]!r}, where {self.last + 1} should follow.")
        elif other[1] == "-":
            if cells[0].startswith("1-"):
                self.end_sentence()
            self.covered = int(other[2])
            self._add_written(cells)

    def _add_written(self, cells: list[str]) -> None:
        self.written.append(cells[1] or EMPTY)
        self.gaps.append(self.next_gap)
        self.next_gap = "" if "SpaceAfter=No" in cells[9] else PARAGRAPH if "SpacesAfter=\\n\\n" in cells[9] else " "

    def end_sentence(self) -> None:
        self.last = self.covered = 0


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft | Problem]:
    """One draft for each `# newdoc`, numbered by its line, or one for the whole file."""
    for start, lines in _documents(stream_lines(file, options.encoding)):
        fields = _fields(lines)
        try:
            yield annotated.read_fields(fields, _draft(lines, start), options)
        except DiachronyError as error:
            yield Problem(file.source, start, str(error), fields.get("id"))


def _documents(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    start, begun = 1, False
    gathered: list[str] = []
    for number, line in enumerate(lines, 1):
        if line[0] == "#" and _NEW_DOCUMENT.match(line):
            if begun:
                # Comments just above the mark, after the last sentence, belong to the new document.
                end = len(gathered)
                while end and gathered[end - 1][0] == "#":
                    end -= 1
                end = end if end and gathered[end - 1].isspace() else len(gathered)
                yield start, gathered[:end]
                start, gathered = number - len(gathered) + end, gathered[end:]
            begun = True
        begun = begun or not (line[0] == "#" or line.isspace())
        gathered.append(line)
    if begun:
        yield start, gathered


def _fields(lines: list[str]) -> dict[str, str]:
    """The comments above the first token. Where some begin with `meta::`, the others describe the sentence."""
    comments = {}
    for line in lines:
        if line[0] != "#" and not line.isspace():
            break
        name, _, value = line[1:].partition("=")
        comments[name.strip()] = annotated.unescape(value.strip())
    is_marked = any(name.startswith("meta::") for name in comments)
    return {
        _FIELD_PREFIX.sub("", name): value
        for name, value in comments.items()
        if value and (_FIELD_PREFIX.match(name) or not (is_marked or _NOT_A_FIELD.match(name)))
    }


def _draft(lines: list[str], start: int) -> Draft:
    words = _Words()
    for number, line in enumerate(lines, start):
        if line.isspace():
            words.end_sentence()
        elif line[0] != "#":
            words.add(line.rstrip().split("\t"), number)
        elif line[1:].lstrip().startswith("newpar"):
            words.next_gap = PARAGRAPH
    if not words.rows:
        return Draft("", row=start)
    text, starts, ends = annotated.lay_out(words.written, words.gaps)
    _, forms, lemmas, universal_tags, tags, _, heads, relations, _, notes = (
        [cell or EMPTY for cell in column] for column in zip(*words.rows, strict=True)
    )
    originals = [match[1] if "Orig=" in note and (match := _ORIGINAL.search(note)) else EMPTY for note in notes]
    tokens = ImportedTokens(
        forms,
        [starts[owner] for owner in words.owners],
        [ends[owner] for owner in words.owners],
        words.opens,
        lemmas=annotation(lemmas, forms),
        tags=annotation(tags),
        universal_tags=annotation(universal_tags),
        heads=annotated.read_heads(heads, words.opens) if annotation(heads) else None,
        relations=annotation(relations),
        originals=annotation(list(map(annotated.unescape, originals)), forms),
    )
    return Draft(text, row=start, tokens=tokens)


def write_conllu(documents: Iterable[Document], file: TextIO) -> None:
    """Write documents that have tokens. Fields become `# meta::` comments, and original spellings `Orig=`."""
    for document in documents:
        tokens = annotated.tokens_of(document)
        for name, value in annotated.written_fields(document):
            label = "newdoc id" if name == "id" else f"meta::{name}"
            file.write("# {} = {}\n".format(label, annotated.escape(value, r"[\n\r]")))
        heads = annotated.written_heads(tokens)
        columns = [tokens.forms, tokens.lemmas, tokens.universal_tags, tokens.tags, None, heads, tokens.relations, None]
        for number, span in enumerate(annotated.sentence_spans(tokens.opens_sentence), 1):
            if PARAGRAPH in annotated.gap_before(document, span.start):
                file.write("# newpar\n")
            file.write(f"# sent_id = {'_'.join(document.id.split())}-{number}\n")
            file.write(f"# text = {_one_line(document.text[tokens.starts[span[0]] : tokens.ends[span[-1]]])}\n")
            file.writelines("\t".join(cells) + "\n" for cells in _sentence(document, span, columns))
            file.write("\n")


def _one_line(text: str) -> str:
    return " ".join(text.split()) or EMPTY


def _sentence(document: Document, span: range, columns: list[list[str] | None]) -> Iterator[list[str]]:
    tokens = annotated.tokens_of(document)
    for (start, end), group in groupby(span, lambda index: (tokens.starts[index], tokens.ends[index])):
        parts = list(group)
        after = parts[-1] + 1
        spacing = ["SpaceAfter=No"] if after < len(tokens.forms) and tokens.starts[after] == end else []
        if len(parts) > 1:
            numbers = f"{parts[0] - span.start + 1}-{after - span.start}"
            yield [numbers, _one_line(document.text[start:end]), *[EMPTY] * 7, "|".join(spacing) or EMPTY]
            spacing = []
        for index in parts:
            original = tokens.originals[index] if tokens.originals else None
            is_told = original and (original != tokens.forms[index] or index == 0)  # The first says that there are any.
            notes = ["Orig=" + annotated.escape(original, r"[|\s]")] if original and is_told else []
            cells = (_one_line(column[index]) if column else EMPTY for column in columns)
            yield [str(index - span.start + 1), *cells, "|".join(notes + spacing) or EMPTY]
