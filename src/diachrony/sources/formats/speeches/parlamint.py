"""ParlaMint, which delivers each sitting as TEI, vertical text, CoNLL-U and plain text. A speech is a document."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.editions import dating, tei, wording
from diachrony.sources.formats.markup import XML_ID, Element, Role, flatten
from diachrony.sources.formats.speeches.speakers import Speakers
from diachrony.sources.formats.text import stream_lines
from diachrony.sources.metadata.columns import describe
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Problem
from diachrony.sources.tables.opening import open_table

_SITTING = re.compile(r"ParlaMint-[\w-]+?_\d{4}-\d\d-\d\d.*?(?=(?:\.ana|(?:-ana)?-meta(?:-en)?)?$)")
_TRANSCRIBERS_NOTE = re.compile(r" ?\[\[.{0,2000}?\]\]")


def sitting_of(file: SourceFile) -> str | None:
    """The name that all the files of one sitting share."""
    return match[0] if (match := _SITTING.match(file.stem)) else None


def table_of(file: SourceFile) -> SourceFile | None:
    names = (f"{sitting_of(file)}{kind}-meta{language}.tsv" for kind in ("", "-ana") for language in ("", "-en"))
    return next(filter(None, map(file.beside, names)), None)


def is_sitting(root: Element) -> bool:
    return "parla" in f"{root.get('ana', '')} {root.get(XML_ID, '')}".lower() and root.find(".//{*}u") is not None


def _role(element: Element, name: str) -> Role:
    return Role.OMIT if name == "note" else wording.role(element, name)


def read_element(root: Element, file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    """The clerks' notes, on applause, votes and the time, are left out."""
    wording.settle(root)
    speakers, sitting, title = Speakers(root.getroottree().getroot(), file), Draft(""), tei.title_of(root)
    dating.date(root, sitting, options, is_speech=True)
    for number, speech in enumerate(root.iter("{*}u"), 1):
        draft = replace(
            sitting, text=flatten([speech], _role), id=speech.get(XML_ID), row=number, metadata={}, notes=[]
        )
        who, label = speech.get("who", "").removeprefix("#"), speech.getprevious()
        is_labelled = label is not None and label.get("type") == "speaker"
        fields = {"speaker": wording.line_of([label]) if is_labelled else who}
        fields |= speakers.describe(who, draft.date.day) if draft.date else {}
        role = speech.get("ana", "").partition(" ")[0].removeprefix("#")
        draft.describe(**fields, author=fields["speaker"], speaker_id=who, speaker_role=role, title=title)
        yield draft


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    """The plain text, which has a speech's id and its words on each line."""
    for number, line in enumerate(stream_lines(file, options.encoding), 1):
        name, _, words = line.rstrip("\n").partition("\t")
        if line.strip():
            yield Draft(_TRANSCRIBERS_NOTE.sub("", words).strip(), id=name, row=number)


def with_details(
    file: SourceFile, drafts: Iterable[Draft | Problem], options: ReadOptions
) -> Iterator[Draft | Problem]:
    """With the date, speaker and party from the sitting's table, where that lies beside the file."""
    table = table_of(file)
    rows = {cells.get("id"): cells for cells in open_table(table, options).cells()} if table else {}
    for draft in drafts:
        if isinstance(draft, Draft) and draft.id in rows:
            details = describe(rows[draft.id], Draft(""), options)
            draft.metadata |= details.metadata
            if details.date:
                draft.date, draft.dated_by = details.date, "the sitting's table"
        yield draft
