"""Files that are dropped on the first page. Each drop is copied into a folder of its own."""

from collections import Counter
from collections.abc import AsyncIterable
from pathlib import Path, PurePosixPath

from diachrony.corpus.store.files import remove
from diachrony.errors import DiachronyError

MOST_BYTES, MOST_FILES = 2_000_000_000, 50_000
LIMIT = f"{MOST_BYTES // 10**9} GB and {MOST_FILES:,} files"


class Uploads:
    def __init__(self, home: Path) -> None:
        self._folder = home / "dropped"
        self._n_bytes: Counter[str] = Counter()
        self._n_files: Counter[str] = Counter()

    async def receive(self, drop: str, name: str, content: AsyncIterable[bytes]) -> Path:
        """Store one file under its path, and return the topmost folder of that path.

        If it fails, the whole drop is removed, so that no study is made of a part of it.
        """
        if not (drop.isascii() and drop.isalnum()):
            raise DiachronyError("This drop has no name. Reload the page, and drop the files again.")
        folder, parts = (self._folder / drop).resolve(), PurePosixPath(name).parts
        if drop not in self._n_files and folder.exists():
            raise DiachronyError("This drop was received earlier. Reload the page, and drop the files again.")
        try:
            path = folder.joinpath(*parts)
            if len(parts) < 2 or ".." in parts or not path.resolve().is_relative_to(folder):
                raise DiachronyError(f"{name!r} is no name for a file in a folder.")
            self._n_files[drop] += 1
            await self._write(drop, path, content)
        except BaseException:
            remove(folder)
            raise
        return folder / parts[0]

    async def _write(self, drop: str, path: Path, content: AsyncIterable[bytes]) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            raise DiachronyError(f"Two of the files are named {path.name}. Drop the folders that hold them.")
        with path.open("xb") as file:
            async for block in content:
                self._n_bytes[drop] += len(block)
                if self._n_bytes[drop] > MOST_BYTES or self._n_files[drop] > MOST_FILES:
                    raise DiachronyError(f"The limit for a drop is {LIMIT}. Choose their folder instead.")
                file.write(block)
