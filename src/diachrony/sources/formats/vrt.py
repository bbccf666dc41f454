"""Vertical text (VRT), as the Corpus Workbench and Sketch Engine use it: a token a line, between XML-like tags."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import TextIO

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats import annotated
from diachrony.sources.formats.annotated import EMPTY, PARAGRAPH, annotation
from diachrony.sources.formats.text import stream_lines
from diachrony.sources.formats.vrt_columns import WORD_CLASS, guess_columns, named_columns
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Document, ImportedTokens, Problem

_TAG = re.compile(r"\s*<(/?)([A-Za-z_][\w.:-]*)(\s.*|/)?>\s*$|\s*<[!?].*>\s*$")
_ATTRIBUTE = re.compile(r"""(?<![\w.:-])([\w.:-]+)\s*=\s*(?:"(.*?)"(?=\s+[\w.:-]+\s*=|\s*/?$)|'([^']*)'|([^\s"']+))""")
_DECLARATION = re.compile(r"<!-- #vrt positional-attributes: (.*?) ?-->")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"})
_OUTER_SPACE = re.compile(r"^\s| $")
_DOCUMENTS = {"text", "doc", "document", "speech"}
_SENTENCES = {"s", "sentence"}
_PARAGRAPHS = {"p", "paragraph", "head"}
_SAMPLE_LINES = 5000


@dataclass
class _Text:
    """The lines of one document, and what the tags said about the token at each position."""

    line: int
    element: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    sentences: set[int] = field(default_factory=lambda: {0})
    gaps: dict[int, str] = field(default_factory=dict)
    declared: str | None = None

    def mark(self, name: str) -> None:
        position = len(self.lines)
        if name in _SENTENCES or name in _PARAGRAPHS:
            self.sentences.add(position)
        if name in _PARAGRAPHS:
            self.gaps[position] = PARAGRAPH
        elif name == "g":
            self.gaps.setdefault(position, "")


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft | Problem]:
    """One draft for each `<text>`, `<doc>` or `<speech>`, numbered by its line."""
    if options.columns:
        columns = named_columns(options.columns)
    else:
        sample = _texts(islice(stream_lines(file, options.encoding), _SAMPLE_LINES))
        columns = guess_columns([line.strip(" \n").split("\t") for text in sample for line in text.lines])
    for text in _texts(stream_lines(file, options.encoding)):
        try:
            declared = named_columns(text.declared.split()) if text.declared and not options.columns else None
            yield annotated.read_fields(text.attributes, _draft(text, declared or columns), options)
        except DiachronyError as error:
            yield Problem(file.source, text.line, str(error), text.attributes.get("id"))


def _texts(lines: Iterable[str]) -> Iterator[_Text]:
    text = _Text(1)
    for number, line in enumerate(lines, 1):
        if line[0] > "<" or not (tag := _TAG.match(line)):
            if not line.isspace():
                text.lines.append(line)
            elif text.element is None:
                text.mark("s")
            continue
        closes, name = tag[1], (tag[2] or "").lower()
        if declaration := _DECLARATION.search(line):
            text.declared = declaration[1]
        elif name not in _DOCUMENTS:
            text.mark(name)
        elif text.element in (None, name):
            if text.lines or text.element:
                yield text
            text = _Text(number, None if closes else name, _attributes(tag[3]), declared=text.declared)
        elif not text.lines and name != "speech":
            text.attributes = _attributes(tag[3]) | text.attributes
    if text.lines or text.element:
        yield text


def _attributes(written: str | None) -> dict[str, str]:
    return {name: _unescape("".join(value)) for name, *value in _ATTRIBUTE.findall((written or "").strip())}


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda match: html.unescape(match[0]) or " ", text) if "&" in text else text


def _draft(text: _Text, columns: dict[str, int]) -> Draft:
    if not text.lines:
        return Draft("", row=text.line)
    width = max(columns.values()) + 1
    rows = [line.strip(" \n").split("\t", width)[:width] for line in text.lines]
    table = list(zip_longest(*rows, fillvalue=EMPTY))
    if len(table) < width:
        raise DiachronyError(
            f"Its lines have {len(table)} tab-separated columns, not {width}. Name them in order with --columns."
        )
    if width == 1 and sum(" " in word.strip() for word in table[0]) > len(rows) / 2:
        raise DiachronyError(
            "Its lines hold several words and no tab. VRT has a token a line, with tabs between columns."
        )
    cells = {
        role: [_unescape(cell) if "&" in cell else cell or EMPTY for cell in table[at]] for role, at in columns.items()
    }
    forms = cells["word"]
    if "lempos" in cells:
        cells.setdefault("lemma", [WORD_CLASS.sub("", cell) for cell in cells["lempos"]])
    gaps, opens = [" "] * (len(forms) + 1), [False] * (len(forms) + 1)
    for position, gap in text.gaps.items():
        gaps[position] = gap
    for position in text.sentences:
        opens[position] = True
    del gaps[-1], opens[-1]
    content, starts, ends = annotated.lay_out(forms, gaps)
    heads = annotation(cells.get("head"))
    tokens = ImportedTokens(
        forms,
        starts,
        ends,
        opens,
        lemmas=annotation(cells.get("lemma"), forms),
        tags=annotation(cells.get("pos")),
        universal_tags=annotation(cells.get("upos")),
        heads=annotated.read_heads(heads, opens) if heads else None,
        relations=annotation(cells.get("deprel")),
        originals=annotation(cells.get("orig"), forms),
    )
    if tokens.lemmas and "<unknown>" in tokens.lemmas:  # TreeTagger's mark for a word that it does not know.
        tokens.lemmas[:] = [
            form if lemma == "<unknown>" else lemma for form, lemma in zip(forms, tokens.lemmas, strict=True)
        ]
    return Draft(content, row=text.line, tokens=tokens)


def write_vrt(documents: Iterable[Document], file: TextIO) -> None:
    """Write documents that have tokens. A comment names the columns, as Korp's files do."""
    declared = None
    for document in documents:
        tokens = annotated.tokens_of(document)
        columns = _columns(tokens)
        if declared != list(columns):
            declared = list(columns)
            file.write(f"<!-- #vrt positional-attributes: {' '.join(declared)} -->\n")
        fields = ((name, value.translate(_ESCAPES)) for name, value in annotated.written_fields(document))
        attributes = " ".join('{}="{}"'.format(name, value.replace('"', "&quot;")) for name, value in fields)
        rows = [
            "\t".join(cell.translate(_ESCAPES) or EMPTY for cell in row) for row in zip(*columns.values(), strict=True)
        ]
        file.write("\n".join([f"<text {attributes}>", *_body(document, rows), "</text>\n"]))


def _columns(tokens: ImportedTokens) -> dict[str, list[str]]:
    columns = {
        "word": tokens.forms,
        "pos": tokens.tags,
        "lemma": tokens.lemmas,
        "orig": tokens.originals,
        "upos": tokens.universal_tags,
        "head": annotated.written_heads(tokens),
        "deprel": tokens.relations,
    }
    return {name: values for name, values in columns.items() if values is not None}


def _body(document: Document, rows: list[str]) -> Iterator[str]:
    tokens = annotated.tokens_of(document)
    for span in annotated.sentence_spans(tokens.opens_sentence):
        if PARAGRAPH in annotated.gap_before(document, span.start):
            yield "</p>\n<p>" if span.start else "<p>"
        yield "<s>"
        for index in span:
            if index and tokens.starts[index] == tokens.ends[index - 1]:
                yield "<g/>"
            yield _OUTER_SPACE.sub(lambda match: f"&#{ord(match[0])};", rows[index])
        yield "</s>"
    if rows:
        yield "</p>"
