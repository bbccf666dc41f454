"""Words on pages, as every OCR format has them, and the document that they make."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from diachrony.sources.drafts import Draft

SPACE, LINE, BLOCK = " ", "\n", "\n\n"
_HIGHEST_PAGE = 20_000
_HYPHENS = tuple("-¬⸗‐\xad")


class Word(NamedTuple):
    """`gap` stands before it. The engine's `confidence` runs from 0 to 1."""

    gap: str
    text: str
    confidence: float | None


@dataclass
class Page:
    """`spans` says which of the words each element holds, by its id."""

    number: int | None = None
    words: list[Word] = field(default_factory=list)
    spans: dict[str, range] = field(default_factory=dict)


def page_number(written: str | None) -> int | None:
    written = (written or "").strip("[] ")
    return int(written) if written.isdecimal() and len(written) < 6 and 0 < int(written) <= _HIGHEST_PAGE else None


def confidence(written: str | None) -> float | None:
    """Some engines give a percentage."""
    try:
        value = float(written or "")
    except ValueError:
        return None
    value = value / 100 if value > 1 else value
    return value if 0 <= value <= 1 else None


def draft_of(pages: Iterable[Page]) -> Draft:
    """Pages that the document lacks start where its next one does, so that each keeps its number."""
    draft, length, scores = Draft(""), 0, []
    parts: list[str] = []
    for page in pages:
        offsets = draft.page_offsets
        if page.words:
            # An article that is continued on an earlier page counts as still being on the later one.
            offsets += [length] * ((page.number or len(offsets) + 1) - len(offsets))
        else:
            offsets += [length] * (page.number is None)
        for place, (gap, text, score) in enumerate(page.words):
            gap = BLOCK if place == 0 else gap
            if gap == BLOCK and parts and (text[:1].islower() or parts[-1].endswith(_HYPHENS)):
                gap = LINE
            parts.append(gap + text if parts else text)
            length += len(parts[-1])
            if score is not None:
                scores.append(score)
    draft.text = "".join(parts)
    if any(scores):
        draft.describe(ocr_confidence=f"{fmean(scores):.3f}")
    return draft
