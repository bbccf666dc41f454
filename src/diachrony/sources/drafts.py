"""What one reader finds in a file, before metadata tables and file names have their say."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from diachrony.errors import DiachronyError
from diachrony.sources.dates.parsing import parse_date
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Date, ImportedTokens


@dataclass(slots=True)
class Draft:
    """A document whose id and date may still be missing. `undated` says why a date that was given is unusable.

    `dated_by` says where its date came from, and `lacks` what it means if its text is empty.
    """

    text: str
    id: str | None = None
    date: Date | None = None
    dated_by: str = ""
    undated: str | None = None
    lacks: str | None = None
    row: int | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    page_offsets: list[int] = field(default_factory=list)
    tokens: ImportedTokens | None = None
    notes: list[str] = field(default_factory=list)

    def take_pages(self, pages: Sequence[str]) -> None:
        """Use these as the text, and note where each starts."""
        self.text, self.page_offsets = "".join(pages), list(accumulate(map(len, pages[:-1]), initial=0))

    def describe(self, **fields: str | None) -> None:
        """Add those fields that have a value."""
        self.metadata |= {name: words for name, value in fields.items() if (words := " ".join((value or "").split()))}

    def take_date(self, candidates: Iterable[str], options: ReadOptions, source: str) -> None:
        """Use the first candidate that is a date."""
        for written in candidates:
            try:
                self.date, self.undated = parse_date(written, options.date_order, options.language), None
                self.dated_by = source
                return
            except DiachronyError as error:
                self.undated = self.undated or str(error)


def only_digital(written: str) -> str:
    return (
        f"Its only date, {written}, is that of the digital edition. "
        "Put the work's year in the file's name, or give a table with --metadata."
    )
