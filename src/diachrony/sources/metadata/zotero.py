"""What is particular to Zotero's CSV export."""

import re
from collections.abc import Collection

ATTACHMENTS = "file attachments"
_NEXT_PATH = re.compile(r"(?<=\.\w{3});\s*|(?<=\.\w{4});\s*|;\s*(?=[/\\]|[A-Za-z]:[/\\]|$)")
_STORAGE_FOLDER = re.compile(r"[a-z0-9]{8}")
_HOUSEKEEPING = {ATTACHMENTS, "link attachments", "date added", "date modified", "access date"}


def is_export(columns: Collection[str]) -> bool:
    return ATTACHMENTS in columns


def attachments(cell: str) -> list[str]:
    """An item's files, PDFs first. A semicolon parts two paths, but may also stand inside a file's name."""
    paths = filter(None, (path.strip() for path in _NEXT_PATH.split(cell)))
    return sorted(paths, key=lambda path: not path.lower().endswith(".pdf"))


def in_other_storage(listed: tuple[str, ...], found: tuple[str, ...]) -> bool:
    """Whether two files of one name lie in the storage folders of different attachments."""
    folders = [path[-2] for path in (listed, found) if len(path) > 2 and path[-3] == "storage"]
    return len(set(folders)) == 2 and all(map(_STORAGE_FOLDER.fullmatch, folders))


def is_storage_folder(name: str) -> bool:
    """Whether a folder has one of Zotero's random names, whose digits are no year."""
    return name.isupper() and _STORAGE_FOLDER.fullmatch(name.lower()) is not None


def without_housekeeping(metadata: dict[str, str]) -> dict[str, str]:
    """Leave out what describes the library and not the work."""
    return {key: value for key, value in metadata.items() if key not in _HOUSEKEEPING}
