"""The British Parliament's debates, as TheyWorkForYou and Historic Hansard have them. A speech is a document."""

import re
from collections.abc import Iterator

from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.markup import Element, Role, flatten, name_of, one_line, roles
from diachrony.sources.options import ReadOptions
from diachrony.sources.records import Problem

_ROLES = roles(BLOCK="p li dt dd", OMIT="table col image member memberconstituency", LINE="br lb")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_BEFORE_SPEECH = re.compile(r"^(?:\*? ?Q?\d+\.)?[\s:,*]*")
HISTORIC_ROOTS = ("hansard", "housecommons", "houselords", "writtenanswers", "writtenstatements")


def _role(element: Element, name: str) -> Role:
    return Role.OMIT if element.get("class") == "italic" else _ROLES.get(name, Role.INLINE)


def _without_speaker(file: SourceFile, count: int) -> Iterator[Problem]:
    if count:
        reason = f"Passages that have no speaker, such as notes on procedure, were left out: {count:,}."
        yield Problem(file.source, None, reason, skipped=False)


def read_they_work_for_you(root: Element, file: SourceFile, options: ReadOptions) -> Iterator[Draft | Problem]:
    title, n_speeches, n_others = "", 0, 0
    for element in root.iter("major-heading", "minor-heading", "speech", "ques", "reply"):
        if element.tag.endswith("heading"):
            title = one_line([element], _role)
        elif speaker := element.get("speakername"):
            n_speeches += 1
            draft = Draft(flatten([element], _role), id=element.get("id"), row=n_speeches)
            person = element.get("person_id") or element.get("speakerid")
            draft.describe(speaker=speaker, author=speaker, speaker_id=person, party=element.get("party"), title=title)
            draft.take_date(_DAY.findall(draft.id or ""), options, "the speech's id")
            yield draft
        else:
            n_others += 1
    yield from _without_speaker(file, n_others)


def read_historic(root: Element, file: SourceFile, options: ReadOptions) -> Iterator[Draft | Problem]:
    """A speech runs from a member's name to the next name or heading."""
    drafts: list[Draft] = []
    speech, title, day, n_others = None, "", "", 0
    for element in root.iter("date", "title", "p"):
        if element.tag == "date" and element.get("format"):
            day, speech = element.get("format"), None
        elif element.tag == "title":
            title, speech = one_line([element], _role), None
        elif element.tag == "p" and {"p", "table"}.isdisjoint(map(name_of, element.iterancestors())):
            text = flatten([element], _role)
            if speaker := one_line(element.iterfind("member"), _role).strip(" :,"):
                speech = Draft(_BEFORE_SPEECH.sub("", text), id=element.get("id"), row=len(drafts) + 1)
                speech.describe(speaker=speaker, author=speaker, title=title)
                speech.take_date(filter(None, [day]), options, "the date of the sitting")
                drafts.append(speech)
            elif speech and element.get("align") != "center" and (element.text or "").strip():
                speech.text += f"\n\n{text}"
            else:
                n_others += 1
    yield from drafts
    yield from _without_speaker(file, n_others)
