"""The ids and dates that documents take from the names of their files."""

import re
from collections import Counter
from collections.abc import Sequence

from diachrony.sources.dates.parsing import dates_in_name
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.metadata import zotero
from diachrony.sources.records import Date

_RELEASE_PREFIX = re.compile(r"^Royal_Society_Corpus_\w*?v[\d.]+_text_", re.IGNORECASE)


def file_id(file: SourceFile) -> str:
    """The file's stem, less the prefix that the Royal Society Corpus puts before its ids."""
    return _RELEASE_PREFIX.sub("", file.stem)


class Names:
    """The names of all files of one read, since what a name means depends on its neighbours."""

    def __init__(self, files: Sequence[SourceFile]) -> None:
        self._stems = Counter(map(file_id, files))
        self._has_one_root = len({file.relative.partition("/")[0] for file in files}) == 1

    def id_of(self, file: SourceFile) -> str:
        """The stem, or the relative path where stems clash."""
        if self._stems[stem := file_id(file)] == 1:
            return stem
        return file.relative.partition("/")[2] if self._has_one_root else file.relative

    def dates(self, file: SourceFile, number: str | None = None) -> list[Date]:
        """The dates in the file's name, or else in the nearest folder's. `number` is known to be no year."""
        stem = file_id(file).replace(number, "", 1) if number else file_id(file)
        if dates := [date for date in dates_in_name(stem) if not self._is_serial(stem, date.written)]:
            return dates
        for depth, folder in reversed(list(enumerate(file.relative.split("/")[:-1]))):
            is_container = depth == 0 or folder.lower().endswith(".zip")  # `export_2024` says when it was made.
            may_be_dated = folder[:4].isdigit() if is_container else not zotero.is_storage_folder(folder)
            if may_be_dated and (dates := [date for date in dates_in_name(folder) if date.written != number]):
                return dates
        return []

    def _is_serial(self, stem: str, year: str) -> bool:
        """`letter_1791` is a running number where there is a `letter_0999`."""
        return any(stem.replace(year, number, 1) in self._stems for number in ("0999", "999"))

    def date(self, draft: Draft, file: SourceFile, *, number: str | None = None) -> None:
        """Date a draft by its file's path, if that can be done."""
        if not (dates := self.dates(file, number)):
            return
        draft.date, draft.dated_by = dates[0], "the name of its file or folder"
        if draft.undated:
            draft.notes.append(f"It is dated {dates[0].written} by its name, since it has no usable date of its own.")
        if any(date.day.year != dates[0].day.year for date in dates):
            draft.notes.append(f"Its name holds several years. The first, {dates[0].written}, was used.")
