"""What reading yields: documents, and an account of everything that did not become one."""

import datetime
from dataclasses import dataclass, field
from typing import Literal

Precision = Literal["year", "month", "day"]
_ISO_LENGTHS = {"year": 4, "month": 7, "day": 10}


@dataclass(frozen=True)
class Date:
    """The first day of the year, month or day that a source names, and how it was written."""

    day: datetime.date
    precision: Precision
    written: str

    @property
    def iso(self) -> str:
        """As finely as it is known: 1791, 1791-03 or 1791-03-04."""
        return self.day.isoformat()[: _ISO_LENGTHS[self.precision]]


@dataclass(frozen=True)
class ImportedTokens:
    """A source's own tokens, one list entry a token. Offsets are characters of the document's text.

    `forms` is what analyses count, and equals the text at the offsets except inside a multiword token, whose parts
    share one span. `heads` count from the document's first token, and a root is its own head.
    """

    forms: list[str]
    starts: list[int]
    ends: list[int]
    opens_sentence: list[bool]
    lemmas: list[str] | None = None
    tags: list[str] | None = None
    universal_tags: list[str] | None = None
    heads: list[int] | None = None
    relations: list[str] | None = None
    originals: list[str] | None = None


@dataclass(frozen=True)
class Document:
    """One dated text, not yet cleaned. A blank line separates paragraphs.

    `source` is the file it came from, as an absolute path (`archive.zip/member` inside an archive), and `row` its row
    there as a spreadsheet would number it. Metadata keys are lower-case, values are never empty, and `title`,
    `author`, `journal` and `doi` go by those names. `page_offsets` holds the offset at which each page starts.
    """

    id: str
    date: Date
    text: str
    source: str
    row: int | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    page_offsets: list[int] = field(default_factory=list)
    tokens: ImportedTokens | None = None
    dated_by: str = field(default="", compare=False)


@dataclass(frozen=True)
class Problem:
    """A file or row that gave no document (`skipped`), or a fact about one that users should know."""

    source: str
    row: int | None
    reason: str
    id: str | None = None
    skipped: bool = True
