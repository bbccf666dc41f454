"""The options that several verbs share: their types, their flags and their help."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Union

if TYPE_CHECKING:
    from diachrony.corpus.corpus import Corpus

Time = int | str | Sequence[int | str] | None
Texts = str | Sequence[str]
File = str | Path
Files = File | Sequence[File] | None
Source = Union["Corpus", File]


class Running(TypedDict, total=False):
    workers: int | None
    scheduler: Any


class Selecting(TypedDict, total=False):
    where: Texts
    start: Time
    end: Time
    exclude: Files
    topic_model: str | None


class Reading(TypedDict, total=False):
    metadata: File | None
    text_column: str | None
    date_column: str | None
    id_column: str | None
    columns: Texts
    date_order: str | None
    encoding: str | None
    sheet: str | None
    record: str | None
    text: str | None
    date: str | None
    ocr: bool | None
    ocr_language: str | None
    language: str | None
    pipeline: str | None
    spelling: File | None
    standardise: bool | None
    keyword: Texts


class Shared(Selecting, Running, total=False):
    """What every verb takes that starts from a corpus."""


class Ingesting(Reading, Running, total=False):
    """What `ingest` takes."""


class Studying(Reading, Shared, total=False):
    """What `study` takes, which starts from files or from a corpus."""


FLAGS = {"start": "--from", "end": "--to"}
HELP = {
    "corpus": "A corpus, as `ingest` made it.",
    "query": (
        'A word, a phrase ("fixed air"), a prefix (phlogist*), a word in any spelling (show~), several joined by |, '
        '"air NEAR/5 water", or CQL.'
    ),
    "period": "10 or 10y, 3m, 7d, or edges such as 1700,1750,1800. By default, a round width that the data support.",
    "by": "A metadata field, such as journal. Each of its groups is analysed apart.",
    "adjust": "A metadata field, such as journal, whose mix is held fixed. Only change within its groups counts.",
    "where": "Keep documents by metadata: journal=X, journal!=X, journal=X,Y or year=1750..1799. May be repeated.",
    "start": "The first year or date to take.",
    "end": "The last year or date to take.",
    "exclude": "A file of document ids to leave out: one a line, or a table with a column `id`. May be repeated.",
    "topic_model": "The model whose topics --where and --by mean, as `topics` names it. By default, the latest.",
    "metadata": "A table of dates and other fields, joined by id or file name.",
    "text_column": "The column of texts, if its name is not a usual one.",
    "date_column": "The column of dates, if its name is not a usual one.",
    "id_column": "The column of ids, if its name is not a usual one.",
    "columns": "The columns of a VRT file, such as word,pos,lemma.",
    "date_order": "dmy or mdy, for dates such as 03/04/1791.",
    "encoding": "The encoding of text files that are neither Unicode nor Windows-1252.",
    "sheet": "The sheet of a workbook to read.",
    "record": "For XML of another kind: the element that holds one document.",
    "text": "The element in it that holds the text. Several are parted by commas. By default, all of the record.",
    "date": "The element, or @attribute, that holds the date: in the record, or else in what surrounds it.",
    "ocr": "Read scans and page images with Tesseract, which must be installed.",
    "ocr_language": "Tesseract's data, such as frk or eng+lat. By default, those of --language.",
    "language": "A code or name, such as deu or Latin. It chooses pipeline, stop words and encoder. By default, en.",
    "pipeline": "The spaCy pipeline for lemmas, tags and parses: a name or a folder.",
    "spelling": "A table of two columns: a variant, and the spelling that replaces it.",
    "standardise": "Give each word a standard form, free of old capitals, spellings and misreadings. On by default.",
    "keyword": "Take only documents whose text or title has a match of this query. May be repeated.",
    "unit": "word (as printed), standard, lemma, phrase (with settled phrases as one), or pos3 for trigrams of tags.",
    "smoothing": "The weight of the whole corpus in each side's distribution.",
    "min_count": "How often a feature must occur in the corpus.",
    "all_tokens": "Count punctuation, numbers, symbols and single letters too.",
    "top": "How many features to list for each side. 0 lists all that pass the test.",
    "case_sensitive": "Tell upper case from lower.",
    "regex": "Read each word of the query as a regular expression.",
    "shuffles": "The least number of random draws for the floor. A test that needs more gets them.",
    "shuffle_by": "Test with larger units than documents, such as volume. Named authors are tested in any case.",
    "min_documents": "A period or window with fewer documents gets no value.",
    "model": "An encoder: its name on Hugging Face, or a folder. By default, one that fits the language.",
    "layers": "The encoder's layers to sum: last4, 8 or 9-12.",
    "precision": "auto takes the fastest arithmetic that keeps the vectors faithful. float32 is exact and slower.",
    "seed": "The same seed gives the same result.",
    "workers": "How many cores to use. By default, all.",
    "scheduler": "The address of a Dask scheduler whose workers share this file system.",
}


def reading_of(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of some options that say how to read files."""
    return {name: value for name, value in options.items() if name in Reading.__annotations__}


def many(values: Any) -> list[Any]:
    """One value, or lists of them, as one flat list."""
    if isinstance(values, list | tuple):
        return [each for value in values for each in many(value)]
    return [] if values is None else [values]
