"""What one reader finds in a file, before metadata tables and file names have their say."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from diachrony.errors import DiachronyError
from diachrony.sources.dates.parsing import parse_date
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Date, ImportedTokens


@dataclass(slots=True)
class Draft:
    """A document whose id and date may still be missing. `undated` says why a date that was given is unusable."""

    text: str
    id: str | None = None
    date: Date | None = None
    undated: str | None = None
    row: int | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    page_offsets: list[int] = field(default_factory=list)
    tokens: ImportedTokens | None = None
    notes: list[str] = field(default_factory=list)

    def take_date(self, candidates: Iterable[str], options: ReadOptions) -> None:
        """Use the first candidate that is a date."""
        for written in candidates:
            try:
                self.date, self.undated = parse_date(written, options.date_order), None
                return
            except DiachronyError as error:
                self.undated = self.undated or str(error)
