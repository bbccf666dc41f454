"""How a report opens: the few claims that matter most, and a line for all the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from diachrony.inference.claims import FOUND, VERDICTS
from diachrony.report.blocks import Section

_MOST_LEADS = 5
# What a study's reader most wants to know comes first, and measures of the whole corpus come last.
_ORDER = ("senses", "term", "lemmas", "phrases", "words", "topics", "style", "scan", "grammar", "entropy", "vectors")
_LINES = {
    "found": "Also found",
    "mix": "Only a shift in the mix of sources",
    "artefact": "Only a break in the quality of the text",
    "none": "Nothing beyond chance",
    "untestable": "Not tested",
}


@dataclass(frozen=True)
class Chapter:
    """A section in a report. `folder` holds its tables, and `problem` says why it is missing or not there yet.

    `body` is the section's blocks as HTML.
    """

    key: str
    title: str
    section: Section | None = None
    folder: str | None = None
    problem: str = ""
    body: str = ""


@dataclass(frozen=True)
class Overview:
    """`leads` are chapters with a finding each, and `lines` name the other chapters under what became of them."""

    leads: list[tuple[Chapter, str]]
    lines: dict[str, list[Chapter]]


def _place(chapter: Chapter) -> int:
    kind = chapter.key.split("-")[0]
    return _ORDER.index(kind) if kind in _ORDER else 0


def overview(chapters: Sequence[Chapter]) -> Overview:
    """A chapter stands by its first finding. One that makes no claims, or is missing, comes after the others."""
    claimed, others = [], []
    for chapter in chapters:
        if (section := chapter.section) and section.verdicts:
            found = [each for each in section.verdicts if each in FOUND]
            verdict = found[0] if found else min(section.verdicts, key=VERDICTS.index)
            claimed.append((chapter, verdict, section.findings[section.verdicts.index(verdict)]))
        else:
            others.append((chapter, " ".join(section.findings[:2]) if section else chapter.problem))
    claimed.sort(key=lambda each: (VERDICTS.index(each[1]), _place(each[0])))
    leads: list[tuple[Chapter, str]] = []
    lines: dict[str, list[Chapter]] = {}
    for chapter, verdict, finding in claimed:
        has_room = _place(chapter) <= _ORDER.index("term") or len(leads) < _MOST_LEADS
        # A change in a term's senses says more than one in its usage.
        is_told = any(each.key == chapter.key.replace("term-", "senses-", 1) for each, _ in leads)
        if len(chapters) == 1 or (verdict in FOUND and has_room and not is_told):
            leads.append((chapter, finding))
        else:
            lines.setdefault(_LINES["found" if verdict in FOUND else verdict], []).append(chapter)
    return Overview([*leads, *others], lines)
