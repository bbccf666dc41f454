"""What one reader finds in a file, before metadata tables and file names have their say."""

from dataclasses import dataclass, field

from diachrony.sources.records import Date, ImportedTokens


@dataclass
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
