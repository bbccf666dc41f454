"""What VRT and CoNLL-U share: laying tokens out as a text, and carrying a document's fields."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from operator import add

from diachrony.errors import DiachronyError
from diachrony.sources.dates.parsing import parse_date
from diachrony.sources.drafts import Draft
from diachrony.sources.metadata.columns import describe
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Date, Document, ImportedTokens

EMPTY = "_"
PARAGRAPH = "\n\n"
_ESCAPE = re.compile(r"_x([0-9A-F]{4}|[01][0-9A-F]{5})_")


def lay_out(words: Sequence[str], gaps: Sequence[str]) -> tuple[str, list[int], list[int]]:
    """The text, and the start and end of each word in it. `gaps` holds what stands before each word."""
    gaps = ["", *gaps[1:]] if words else []
    offsets = list(accumulate(map(len, chain.from_iterable(zip(gaps, words, strict=True)))))
    return "".join(map(add, gaps, words, strict=True)), offsets[::2], offsets[1::2]


def annotation(values: Sequence[str] | None, fallback: Sequence[str] | None = None) -> list[str] | None:
    """A column, unless it is all empty. `fallback` fills its gaps."""
    if values is None or values.count(EMPTY) == len(values):
        return None
    if fallback is None or EMPTY not in values:
        return list(values)
    return [other if value == EMPTY else value for value, other in zip(values, fallback, strict=True)]


def sentence_spans(opens_sentence: Sequence[bool]) -> list[range]:
    starts = [index for index, opens in enumerate(opens_sentence) if opens or index == 0]
    return [range(*span) for span in pairwise([*starts, len(opens_sentence)])]


def read_heads(written: Sequence[str], opens_sentence: Sequence[bool]) -> list[int]:
    """Heads counted in the document, from heads counted in the sentence from 1, where 0 is the root."""
    heads = []
    for span in sentence_spans(opens_sentence):
        for index in span:
            head = written[index].replace(EMPTY, "0")
            if not head.isdecimal() or len(head) > 9 or int(head) > len(span):
                raise DiachronyError(f"The head {head[:20]!r} is not a token of its sentence of {len(span)}.")
            heads.append(span.start + int(head) - 1 if int(head) else index)
    return heads


def written_heads(tokens: ImportedTokens) -> list[str] | None:
    """The reverse of `read_heads`."""
    if (heads := tokens.heads) is None:
        return None
    return [
        str(heads[index] - span.start + 1 if heads[index] != index and heads[index] in span else 0)
        for span in sentence_spans(tokens.opens_sentence)
        for index in span
    ]


def tokens_of(document: Document) -> ImportedTokens:
    if document.tokens is None:
        raise DiachronyError(f"The document {document.id!r} has no tokens to write.")
    return document.tokens


def gap_before(document: Document, index: int) -> str:
    """The text between a token and the one before it. A document begins with a new paragraph."""
    tokens = tokens_of(document)
    return document.text[tokens.ends[index - 1] : tokens.starts[index]] if index else PARAGRAPH


def escape(text: str, forbidden: str) -> str:
    """Write the characters that match `forbidden` as `_x0020_`, as SQL/XML does in names."""
    return re.sub(rf"{forbidden}|_(?=x[0-9A-F]{{4}})", lambda match: f"_x{_code(match[0])}_", text)


def _code(character: str) -> str:
    return f"{ord(character):04X}" if ord(character) <= 0xFFFF else f"{ord(character):06X}"


def unescape(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = int(match[1], 16)
        return match[0] if 0xD800 <= code <= 0xDFFF or code > 0x10FFFF else chr(code)

    return _ESCAPE.sub(character, text) if "_x" in text else text


def written_fields(document: Document) -> Iterator[tuple[str, str]]:
    """Id, date, year and metadata, under names that are valid in XML and that `read_fields` turns back."""
    yield "id", document.id
    yield "date", _written_date(document.date)
    yield "year", str(document.date.day.year)
    for key, value in document.metadata.items():
        yield _field_name(key), value


def _written_date(date: Date) -> str:
    with suppress(DiachronyError):
        if parse_date(date.written) == date:
            return date.written
    return date.iso


@lru_cache(maxsize=1024)
def _field_name(key: str) -> str:
    """A key that would be read as the id or date, or be renamed, has its first letter escaped."""
    probe = describe({"id": "1", "date": "1", "year": "1", key: "2"}, Draft(""), ReadOptions())
    is_plain = probe.metadata == {key: "2"} and not probe.undated
    return escape(key, r"^\d|[^A-Za-z0-9_]" if is_plain else r"^.|[^A-Za-z0-9_]")


def read_fields(fields: Mapping[str, str], draft: Draft, options: ReadOptions) -> Draft:
    """Fill in id, date and metadata."""
    describe({name: value for name, value in fields.items() if not _ESCAPE.search(name)}, draft, options)
    escaped = {name: value.strip() for name, value in fields.items() if _ESCAPE.search(name) and value.strip()}
    draft.metadata.update({unescape(name).lower(): value for name, value in escaped.items()})
    return draft
