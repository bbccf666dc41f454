"""What users can say about their files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from diachrony.errors import DiachronyError

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class ReadOptions:
    """One field for each option of the command. `columns` names the columns of a VRT file."""

    metadata: str | Path | None = None
    text_column: str | None = None
    date_column: str | None = None
    id_column: str | None = None
    columns: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    encoding: str | None = None
    sheet: str | None = None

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
