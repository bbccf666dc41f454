"""What users can say about their files."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from diachrony.errors import DiachronyError

DateOrder = Literal["dmy", "mdy"]
Run = Callable[[Callable[..., Any], Iterable[Any]], Iterator[Any]]
"""An ordered, lazy map."""


@dataclass(frozen=True)
class ReadOptions:
    """One field for each option of the command. `columns` names a VRT file's, and `record`, `text` and `date` XML's."""

    metadata: str | Path | None = None
    text_column: str | None = None
    date_column: str | None = None
    id_column: str | None = None
    columns: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    encoding: str | None = None
    sheet: str | None = None
    record: str | None = None
    text: str | None = None
    date: str | None = None
    ocr: bool | None = None
    ocr_language: str | None = None
    language: str | None = None
    is_preview: bool = False

    def __post_init__(self) -> None:
        if self.date_order not in (None, "dmy", "mdy"):
            raise DiachronyError(f"--date-order is {self.date_order!r}, but must be dmy or mdy.")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise DiachronyError(
                f"--encoding {self.encoding!r} is not a known encoding. Try utf-8, cp1252, cp1250 or mac-roman."
            ) from None


class NeedsOption(DiachronyError):
    """The input is sound but ambiguous or incomplete, and an option would settle it."""
