"""Recognise the usual names of columns, and of the fields that documents carry."""

import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from diachrony.errors import DiachronyError, did_you_mean
from diachrony.sources.dates.parsing import DateColumn
from diachrony.sources.drafts import Draft
from diachrony.sources.options import NeedsOption, ReadOptions
from diachrony.sources.records import Date

Names = Sequence[set[str]]
"""Names without spaces or punctuation, in ranks. A column of an earlier rank wins; two of one rank are ambiguous."""


def _ranks(*ranks: str) -> Names:
    return [set(rank.split()) for rank in ranks]


FULL_TEXT = _ranks(
    "text fulltext body content contents texte volltext inhalt plaintext rawtext bodytext documenttext articletext "
    "ocr ocrtext transcript transcription"
)
TEXT = [*FULL_TEXT, *_ranks("speech article document letter paragraph sentence context", "abstract abstractnote")]
DATE = _ranks(
    "date datum",
    "publicationdate pubdate datepublished published publishedat publisheddate issued dateissued issuedate "
    "documentdate datewritten erscheinungsdatum dcdate",
    "datecreated creationdate created createdat datetime timestamp",
)
YEAR = _ranks(
    "year jahr annee",
    "publicationyear pubyear yearpublished erscheinungsjahr anno yr py",
    "yearofpublication publishedyear yearpub pubyr yearnormalized anneedepublication publikationsjahr",
    "firstpublished firstpublication firstedition yearwritten writtenyear yearcomposed entstehungsjahr origdate",
    "printyear yearprinted yearissued issueyear releaseyear druckjahr jahrgang ano jaar rok год vuosi",
)
MONTH = _ranks("month monat mois")
DAY = _ranks("day jour")
ID = _ranks("id", "docid documentid textid articleid paperid fileid identifier", "key")
FILE = _ranks("fileattachments", "file filename filepath path datei dateiname fichier")
_FIELDS = {
    "title": _ranks("title titel titre", "articletitle documenttitle headline"),
    "author": _ranks("author", "authors autor auteur creator verfasser"),
    "journal": _ranks("journal", "publicationtitle journaltitle journalname sourcetitle periodical zeitschrift"),
    "doi": _ranks("doi"),
}
_KNOWN = {name for names in (TEXT, DATE, YEAR, ID, FILE, *_FIELDS.values()) for rank in names for name in rank}
# As the Web of Science writes its dates, beside a column of years.
_WITHOUT_YEAR = re.compile(r"[A-Za-z]{3}(?:-[A-Za-z]{3}| \d\d?)?")
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "nat", "-", "\\n", "n.d.", "?"}


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """A column's name as metadata keeps it."""
    return " ".join(unicodedata.normalize("NFC", name).lower().split())


@lru_cache(maxsize=4096)
def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).lower())


def count_known(cells: Iterable[str]) -> int:
    """How many usual column names a row holds."""
    return len({_bare(cell) for cell in cells if len(cell) < 40} & _KNOWN)


def candidates(columns: Iterable[str], names: Names) -> list[str]:
    """The columns of the best rank present. `meta.year` counts as `year` where nothing plainer does."""
    keys = list(columns)
    for bare in ([_bare(key) for key in keys], [_bare(key.rpartition(".")[2]) for key in keys]):
        for rank in names:
            if found := [key for key, name in zip(keys, bare, strict=True) if name in rank]:
                return found
    return []


def named(columns: Iterable[str], name: str | None) -> str | None:
    """The column that an option names, in any letter case."""
    if name is None:
        return None
    keys = list(columns)
    return key_of(name) if key_of(name) in keys else next((key for key in keys if _bare(key) == _bare(name)), None)


def lacking(columns: Mapping[str, str], problem: str, option: str) -> NeedsOption:
    """The error for a column that cannot be chosen."""
    listed = textwrap.shorten(", ".join(columns.values()), 600, placeholder=" and more") or "none"
    return NeedsOption(f"{problem} The columns are: {listed}. Name the right one with {option}.")


def choose(columns: Mapping[str, str], names: Names, role: str, given: str | None) -> str | None:
    """The column for `role` (text, date or id): the one that the user named, or else the one with a usual name."""
    option = f"--{role}-column"
    if given is not None:
        if key := named(columns, given):
            return key
        raise lacking(columns, f"There is no column {given!r}.{did_you_mean(given, columns.values())}", option)
    found = candidates(columns, names)
    if len(found) > 1:
        rivals = " or ".join(repr(columns[key]) for key in found)
        raise lacking(columns, f"The {role} could be in {rivals}.", option)
    return found[0] if found else None


def _tidy(cell: str) -> str:
    """Single spaces, and `12` for the `12.0` that a column of numbers with gaps becomes."""
    value = " ".join(cell.split())
    return value[:-2] if value.endswith(".0") and value[:-2].isdecimal() else value


def _name_speaker(draft: Draft) -> None:
    """ParlaMint's fields, under the names that other speeches have. It writes a dash for what is unknown."""
    known = {name: value for name, value in draft.metadata.items() if value != "-"}
    draft.metadata = {}
    draft.describe(
        speaker=known.get("speaker_name"), author=known.get("speaker_name"), party=known.get("speaker_party")
    )
    draft.metadata |= known


class Fields:
    """Sorts the cells of a row, or the attributes of a text, into id, date and metadata.

    `rows` gives all rows again, for a date column that has to be read whole to be understood.
    """

    def __init__(
        self, columns: Mapping[str, str], options: ReadOptions, rows: Callable[[], Iterable[Mapping[str, str]]]
    ) -> None:
        self.id = choose(columns, ID, "id", options.id_column)
        date = choose(columns, DATE, "date", options.date_column)
        year = None if options.date_column else choose(columns, YEAR, "date", None)
        self.dates = [self._column(key, rows, options) for key in (date, year) if key]
        self._year, self._language = year, options.language
        self._month_and_day = [key for names in (MONTH, DAY) for key in candidates(columns, names)[:1]]
        self._renamed = {found[0]: field for field, names in _FIELDS.items() if (found := candidates(columns, names))}

    @staticmethod
    def _column(key: str, rows: Callable[[], Iterable[Mapping[str, str]]], options: ReadOptions) -> DateColumn:
        return DateColumn(
            key, lambda: (_tidy(row.get(key, "")) for row in rows()), options.date_order, options.language
        )

    def describe(self, cells: Mapping[str, str], draft: Draft) -> Draft:
        """Fill in the draft from a row that no longer holds its text."""
        values = {key: value for key, cell in cells.items() if (value := _tidy(cell))}
        draft.id = values.pop(self.id or "", None)
        self._date(values, draft)
        used = {column.name for column in self.dates}
        draft.metadata = {self._renamed.get(key, key): value for key, value in values.items() if key not in used}
        if "speaker_id" in values and "speaker_name" in values:
            _name_speaker(draft)
        return draft

    def _date(self, values: Mapping[str, str], draft: Draft) -> None:
        failures = []
        for column in self.dates:
            if (written := values.get(column.name, "")).lower() in _MISSING:
                continue
            if self._year and self._year in values and column.name != self._year and _WITHOUT_YEAR.fullmatch(written):
                written = f"{written} {values[self._year]}"
            try:
                date = column.parse(written)
            except NeedsOption:
                raise
            except DiachronyError as error:
                failures.append(f"Column {column.name!r}: {error}")
                continue
            if draft.date is None:
                draft.date = self._refine(date, values, draft) if column.name == self._year else date
                draft.dated_by = f"its {column.name!r}"
            elif abs(date.day.year - draft.date.day.year) > 1:
                if candidates([self.dates[0].name], DATE[-1:]):  # "Created" may be when the record was.
                    draft.date, date, draft.dated_by = date, draft.date, f"its {column.name!r}"
                draft.notes.append(f"Its dates disagree. {draft.date.written!r} was used, and not {date.written!r}.")
        if failures and draft.date:
            draft.notes.append(f"{failures[0]} The date {draft.date.written!r} was used.")
        draft.undated = failures[0] if failures and not draft.date else None

    def _refine(self, year: Date, values: Mapping[str, str], draft: Draft) -> Date:
        """Add the month and day where they have columns of their own."""
        parts = [values.get(key, "") for key in self._month_and_day]
        parts = parts[: next((index for index, part in enumerate(parts) if part.lower() in _MISSING), None)]
        if not parts or year.precision != "year" or not candidates(self._month_and_day, MONTH):
            return year
        numeric = parts[0].isdigit()
        written = "-".join([f"{year.day.year:04}", *(part.zfill(2) if numeric else part for part in parts)])
        try:
            return DateColumn("date", list, language=self._language).parse(written)
        except DiachronyError as error:
            draft.notes.append(f"{error} The year alone was used.")
            return year


def describe(attributes: Mapping[str, str], draft: Draft, options: ReadOptions) -> Draft:
    """Fill in a draft from the attributes of a single text. An option that names none of them is for other files."""
    cells = {key_of(name): value for name, value in attributes.items()}
    fitting = ReadOptions(
        date_column=named(cells, options.date_column),
        id_column=named(cells, options.id_column),
        date_order=options.date_order,
        language=options.language,
    )
    try:
        return Fields({key: key for key in cells}, fitting, list).describe(cells, draft)
    except NeedsOption as error:
        draft.undated = str(error)
        draft.metadata = {key: value.strip() for key, value in cells.items() if value.strip() and key != "id"}
        draft.id = cells.get("id") or None
        return draft
