"""Records with a tag before each line: RIS, the Web of Science's plain text, and PubMed's MEDLINE format."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import rispy

from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.bibliographies.records import dates_of, draft_of
from diachrony.sources.formats.text import stream_lines
from diachrony.sources.options import ReadOptions

_Record = dict[str, list[str]]
# A word processor changes the spaces and the dash.
_RETYPED_TAG = re.compile(r"^([A-Z][A-Z0-9])\s\s[-–—]\s?")


class _MedlineParser(rispy.RisParser):
    START_TAG = "PMID"

    def parse_line(self, line: str) -> tuple[str | None, str]:
        return (line[:4].strip(), line[6:].strip()) if line[4:5] == "-" and line[0] != " " else (None, line.strip())


@dataclass(frozen=True)
class _Dialect:
    """For each field, its tags in order of preference. In a Web of Science record, each line holds one author."""

    parser: type[rispy.RisParser]
    tags: dict[str, str]
    has_author_lines: bool = False


_DIALECTS = {
    ".ris": _Dialect(
        rispy.RisParser,
        {
            **{"abstract": "AB N2", "year": "PY Y1", "day": "DA Y1 PY", "title": "TI T1", "author": "AU A1"},
            **{"journal": "JF T2 JO JA J2", "doi": "DO", "type": "TY", "volume": "VL", "language": "LA"},
        },
    ),
    ".isi": _Dialect(
        rispy.WokParser,
        {
            **{"abstract": "AB", "year": "PY", "day": "PD EA", "title": "TI", "author": "AF AU", "id": "UT"},
            **{"journal": "SO", "doi": "DI", "type": "DT", "volume": "VL", "language": "LA"},
        },
        has_author_lines=True,
    ),
    ".nbib": _Dialect(
        _MedlineParser,
        {
            **{"abstract": "AB", "year": "DP", "day": "DP", "title": "TI BTI", "author": "FAU AU", "id": "PMID"},
            **{"journal": "JT TA", "doi": "AID LID", "type": "PT", "volume": "VI", "language": "LA"},
        },
    ),
}
_DIALECTS |= {".ciw": _DIALECTS[".isi"], ".medline": _DIALECTS[".nbib"]}


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    dialect = _DIALECTS[file.suffix]
    for number, record in enumerate(_records(stream_lines(file, options.encoding), dialect), 1):
        fields = {name: _value(record, name, tags.split()) for name, tags in dialect.tags.items()}
        year = re.search(r"\d{4}", written := fields.pop("year"))
        # RIS writes year/month/day/other, and leaves parts empty.
        day = re.sub(r"^(\d{4}(?:/\d\d?){0,2})/.*", r"\1", fields.pop("day"))
        yield draft_of(number, fields.pop("abstract"), dates_of(year[0] if year else written, day), options, **fields)


def _value(record: _Record, name: str, tags: Sequence[str]) -> str:
    values = next((record[tag] for tag in tags if any(record[tag])), [])
    if name in ("year", "day", "id"):
        return "".join(values[:1])
    return {"abstract": "\n\n", "doi": " "}.get(name, "; ").join(dict.fromkeys(values))


def _records(lines: Iterator[str], dialect: _Dialect) -> Iterator[_Record]:
    """rispy tells tags from text. Its own records would lose a repeated abstract, and a last record cut short."""
    parser, tag = dialect.parser(), ""
    record: _Record | None = None
    for line in lines:
        line = _RETYPED_TAG.sub(r"\1  - ", line.removeprefix("\ufeff").rstrip("\n"))
        found, content = parser.parse_line(line) if line.strip() else (None, "")
        if found in (parser.START_TAG, parser.END_TAG):
            if record is not None:
                yield record
            record = defaultdict(list) if found == parser.START_TAG else None
        if record is None:
            continue
        if found or (dialect.has_author_lines and tag in ("AU", "AF")):
            tag = found or tag
            record[tag].append(content)
        elif content:
            record[tag][-1] += f" {content}"
    if record is not None:
        yield record
