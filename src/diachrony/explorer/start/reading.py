"""How the chosen files would be read, with the boxes that settle it and those for the study."""

import os
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

from diachrony.analyses.audit.language import other_language
from diachrony.api.calls import VERBS, Call
from diachrony.api.corpora import options_for_preview
from diachrony.api.options import reading_of
from diachrony.api.selecting import study_record
from diachrony.corpus.store.files import is_free, key
from diachrony.corpus.words.languages import language_code, language_name
from diachrony.errors import DiachronyError
from diachrony.explorer import forms
from diachrony.explorer.address import Address
from diachrony.explorer.desk import Desk
from diachrony.explorer.forms import Field
from diachrony.explorer.pages import Page, Posted, View
from diachrony.explorer.start import running
from diachrony.explorer.workspace import Workspace
from diachrony.report.blocks import Section
from diachrony.sources import preview
from diachrony.sources.options import ReadOptions
from diachrony.sources.outputs import holds_corpus
from diachrony.sources.tables.opening import OPENERS

_SECTIONS = {"": "All", "corpus,words,entropy": "Quick ones, which need no model", "corpus": "Only read the texts"}
_STUDY_FIELDS = (
    Field("title", "Title", "the folder's name", size=28),
    Field("term", "Terms to trace", "air; fixed air", size=22),
    Field("only", "Sections", choices=_SECTIONS),
    Field("out", "Folder for the study", size=64),
)


def address_of_reading(workspace: Workspace, address: Address) -> Address:
    """The page that reads an open study's files again, with the options that they were read with."""
    study = study_record(workspace.folder)
    sources = study["arguments"]["sources"] if study and workspace.corpus.path.parent == workspace.folder else []
    if study and len(sources) == 1 and sources != ["<frame>"]:
        given = study["arguments"]
        options = Call("study", given).options
        paths = {name: Path(study["directory"], given[name]) for name in ("metadata", "spelling") if given.get(name)}
        excluded = workspace.file_of(given["exclude"]) if given.get("exclude") else None
        source = Path(study["directory"], sources[0])
        return address.afresh("read", source=source, **options | paths | {"out": workspace.folder, "exclude": excluded})
    files = [each for each in workspace.corpus.documents["source_file"].unique() if Path(each).is_absolute()]
    return address.afresh("read", source=os.path.commonpath(files)) if files else address.afresh("browse")


def typed_table(desk: Desk, address: Address) -> Path:
    """The file for what is typed about the files of a source."""
    return desk.home / "typed" / f"metadata-{key(address.get('source'))[:8]}.csv"


def read_options(address: Address) -> ReadOptions:
    return options_for_preview([address.get("source")], **reading_of(forms.options_in(address, "study")))


def _free_folder(home: Path, source: str) -> Path:
    """One that is named after the source, and holds nothing or a study of just that source."""
    path = Path(source)
    name = (path.parent if path.name == "corpus" or "*" in path.name else path).stem or "study"
    folders = (home / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(each for each in folders if is_free(each) or (running.studies(each, source) and not holds_corpus(path)))


def _other_language(rows: pl.DataFrame, address: Address) -> tuple[str, Address] | None:
    words = " ".join([*rows["first_words"].drop_nulls(), *rows["last_words"].drop_nulls()])
    code = other_language(words, language_code(address.get("language", "en")))
    return (language_name(code), address.changed(language=code)) if code else None


def read(desk: Desk, address: Address) -> Page | Address:
    source = address.get("source")
    if not address.get("out"):
        typed = typed_table(desk, address)
        metadata = address.get("metadata") or (typed if typed.is_file() else None)
        return address.changed(out=_free_folder(desk.home, source), metadata=metadata)
    values: dict[str, Any] = {"kinds": [], "columns": [], "problem": "", "language": None, "fields": _STUDY_FIELDS}
    # The boxes for the study stay on the page whatever is wrong with the files.
    try:
        if not holds_corpus(source):
            values["columns"] = preview.column_names(source, read_options(address))
            rows = VERBS["ingest"](source, preview=True, **reading_of(forms.options_in(address, "study")))
            kinds = rows.group_by("kind", "n_files", maintain_order=True)
            values["kinds"] = [
                (*kind, [row | {"name": Path(row["file"]).name} for row in own.rows(named=True)]) for kind, own in kinds
            ]
            values["language"] = _other_language(rows, address)
    except DiachronyError as error:
        values["problem"] = str(error)
    has_files = any(f".{kind}" not in OPENERS for kind, _, _ in values["kinds"])
    return Page(
        Section("How your texts would be read", []), template="read.html", values=values | {"has_files": has_files}
    )


def run(desk: Desk, address: Address, posted: Posted) -> Address:
    asked = address.changed(**posted.typed)
    asked = asked.changed(out=asked.get("out") or _free_folder(desk.home, asked.get("source")))
    return running.begin(desk, asked.with_view("run"))


READ = View(
    "Read",
    read,
    "study",
    (
        Field("source", "Texts", "a folder or a file", size=34),
        Field("language", "Language", "English", size=8),
        Field("text_column", "Text column", "auto"),
        Field("date_column", "Date column", "auto"),
        Field("id_column", "Id column", "auto"),
        Field("date_order", "03/04 is", choices={"": "–", "dmy": "3 April", "mdy": "March 4"}),
        Field("ocr", "OCR for scans", choices={"": "no", "yes": "yes"}),
    ),
    below=_STUDY_FIELDS,
    needs=("source",),
    invitation="Name a folder or a file in --source.",
    actions={"run": run},
)
