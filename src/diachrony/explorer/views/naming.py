"""The form in which clusters and topics get their names."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from diachrony.corpus.store.fields import give_names
from diachrony.explorer.pages import Posted


@dataclass(frozen=True)
class Nameable:
    """`name` is the user's own, or empty. `box` says what is named, in terms that no merging changes."""

    label: str
    box: str
    name: str
    words: str


def box_for(kind: str, keys: list[str]) -> str:
    return f"{kind}-{'+'.join(keys)}"


def save_names(result: Any, posted: Posted) -> None:
    """Only the boxes that were changed are saved, so every other name stays as the file has it."""

    def by_key(boxes: dict[str, str]) -> dict[tuple[str, str], str]:
        parts = [(*box.partition("-")[::2], name) for box, name in boxes.items()]
        return {(kind, key): name for kind, keys, name in parts for key in keys.split("+")}

    give_names(Path(result.analysis.names_file), by_key(posted.typed), by_key(posted.seen))
