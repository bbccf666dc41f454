"""What the explorer keeps with a study: the remedies in force, and the collection of pins."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from diachrony.analyses.audit.audit import Remedy
from diachrony.corpus.store.files import key, locked, write_json
from diachrony.errors import DiachronyError
from diachrony.report.draft import Origin, Pin

_VERSION = 1
# Of each of these options, one value holds at a time.
_SINGLE = ("period", "adjust")


class Entries:
    """A file of records by key, in order."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> dict[str, Any]:
        if not self.path.is_file():
            return {}
        try:
            stored = json.loads(self.path.read_bytes())
            version, entries = stored["version"], dict(stored["entries"])
        except ValueError, KeyError, TypeError:
            raise DiachronyError(f"{self.path} is damaged. Restore it from a copy, or move it away.") from None
        if version != _VERSION:
            raise DiachronyError(f"{self.path} comes from a newer Diachrony. Upgrade Diachrony.")
        return entries

    @contextmanager
    def editing(self) -> Iterator[dict[str, Any]]:
        """The records as they are now, to be changed in place. Other tabs and explorers wait meanwhile."""
        with locked(self.path.parent):
            entries = self.read()
            yield entries
            write_json(self.path, {"version": _VERSION, "entries": entries})


def remedy_key(remedy: Remedy) -> str:
    return key(remedy.option, remedy.value)


class Remedies:
    def __init__(self, folder: Path) -> None:
        self.file = Entries(folder / "remedies.json")

    def read(self) -> dict[str, Remedy]:
        return {name: Remedy(**each) for name, each in self.file.read().items()}

    def add(self, remedy: Remedy) -> None:
        """A period or a mix takes the place of an earlier one."""
        with self.file.editing() as entries:
            for name, earlier in list(entries.items()):
                if earlier["option"] == remedy.option and remedy.option in _SINGLE:
                    del entries[name]
            entries[remedy_key(remedy)] = asdict(remedy)

    def undo(self, name: str) -> None:
        with self.file.editing() as entries:
            entries.pop(name, None)

    def options(self, *further: Remedy) -> dict[str, Any]:
        """All together, as options of a verb."""
        options: dict[str, Any] = {"where": [], "exclude": []}
        for remedy in (*self.read().values(), *further):
            if remedy.option in _SINGLE:
                options[remedy.option] = remedy.value
            else:
                options[remedy.option] += [remedy.value] if isinstance(remedy.value, str) else remedy.value
        return options


class Collection:
    """Pins by their keys. One that is removed keeps its note, and can be put back."""

    def __init__(self, folder: Path) -> None:
        self._file, self._figures = Entries(folder / "pins.json"), folder / "figures"

    def read(self) -> dict[str, Pin]:
        return {name: replace(Pin(**each), origin=Origin(**each["origin"])) for name, each in self._file.read().items()}

    def figure(self, name: str) -> dict[str, Any]:
        """A figure as it was when it was pinned, in Vega-Lite."""
        return Entries(self._figures / f"{name}.json").read()

    def add(self, name: str, pin: Pin, figure: dict[str, Any] | None = None) -> None:
        """What is pinned again keeps its place and its note, and the new note is added."""
        if figure:
            with Entries(self._figures / f"{name}.json").editing() as stored:
                stored.update(figure)
        with self._file.editing() as entries:
            entries[name] = asdict(pin) | {"note": _both(entries.get(name, {}).get("note", ""), pin.note)}

    def write_notes(self, typed: dict[str, str], seen: dict[str, str]) -> None:
        """A note that was changed elsewhere since it was `seen` keeps both texts."""
        with self._file.editing() as entries:
            for name, note in typed.items():
                present = _known(entries, name)["note"]
                entries[name]["note"] = note.strip() if present == seen[name] else _both(present, note.strip())

    def set_removed(self, name: str, is_removed: bool) -> None:
        with self._file.editing() as entries:
            _known(entries, name)["is_removed"] = is_removed

    def put_before(self, name: str, other: str) -> None:
        with self._file.editing() as entries:
            moved = _known(entries, name)
            _known(entries, other)
            pairs = [pair for pair in entries.items() if pair[0] != name]
            pairs.insert([each for each, _ in pairs].index(other), (name, moved))
            entries.clear()
            entries.update(pairs)


def _known(entries: dict[str, Any], name: str) -> Any:
    if name not in entries:
        raise DiachronyError("This pin is no longer in the collection's file. Reload the page.")
    return entries[name]


def _both(earlier: str, later: str) -> str:
    if later in earlier:
        return earlier
    return later if earlier in later else f"{earlier}\n\n{later}"
