"""Find running heads, reference lists and paragraphs from where a page's lines stand."""

import re
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import median
from typing import NamedTuple


class Line(NamedTuple):
    """Positions are shares of the page, counted from its top left corner."""

    text: str
    left: float
    right: float
    height: float


Page = list[Line]

_MARGIN = 0.07
_SAME_ROW = 0.006
_PAGE_NUMBER = re.compile(r"[-–—\[( ]*(?:(?:Page|Seite|p\.) )?(?:\d{1,4}|[ivxl]{1,6})(?: (?:of|von) \d+)?[-–—\]). ]*")
_REFERENCES = re.compile(
    r"(?:\d+\.? )?(?:references(?: and notes| cited)?|bibliograph(?:y|ie)|(?:literature|works) cited"
    r"|literatur(?:verzeichnis)?|références)[.:]?$|\[1\] (?-i:[A-Z])",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b")
_APPENDIX = re.compile(r"(?:appendix|anhang|annexe|chapter)\b", re.IGNORECASE)
_LONGEST_REFERENCE = 12
_SENTENCE_END = tuple('.!?:"”')


def _spacing(page: Page) -> float:
    steps = [below.height - above.height for above, below in pairwise(page)]
    return median([step for step in steps if step > _SAME_ROW] or [0.02])


def _outer_lines(page: Page) -> list[Line]:
    """The lines that may be running heads or feet: those in a margin, or in the three rows beyond a gap."""
    outer = []
    gap = 1.35 * min(_spacing(page), 0.025)
    for from_foot in (False, True):
        lines = sorted((1 - line.height if from_foot else line.height, line) for line in page)
        limit, rows = _MARGIN, 0
        for (depth, _), (deeper, _) in pairwise([*lines, (2.0, page[0])] if lines else []):
            rows += deeper - depth > _SAME_ROW
            if rows > 3 or depth > 0.3:
                break
            if deeper - depth > gap and deeper < 2:
                limit = max(limit, depth)
        outer += [line for depth, line in lines if depth <= limit][:8]
    return outer


def _alike(one: Line, other: Line) -> bool:
    """The same words at the same height, but for the page number and slips of OCR."""
    if abs(one.height - other.height) > 0.025:
        return False
    first, second = (re.sub(r"[\W\d_]", "", line.text[:200]).lower() for line in (one, other))
    if first == second:
        return True
    matcher = SequenceMatcher(None, first, second)
    return len(first) > 12 and matcher.quick_ratio() > 0.88 and matcher.ratio() > 0.88


def without_running_heads(pages: list[Page]) -> list[Page]:
    """Drop page numbers, and outer lines that come again within two pages."""
    outer = list(map(_outer_lines, pages))
    bodies = []
    for number, page in enumerate(pages):
        nearby = [
            line for lines in outer[max(0, number - 2) : number] + outer[number + 1 : number + 3] for line in lines
        ]
        heads = {line for line in outer[number] if any(_alike(line, other) for other in nearby)}
        edges = [extreme(page, key=lambda line: line.height) for extreme in (min, max) if page]
        heads.update(line for line in [*outer[number], *edges] if _PAGE_NUMBER.fullmatch(line.text))
        bodies.append([line for line in page if line not in heads])
    return bodies


def without_references(pages: list[Page]) -> list[Page]:
    """Drop a reference list in the last two thirds: from its heading, for as long as years keep coming."""
    texts = [line.text for page in pages for line in page]
    dropped: set[int] = set()
    for start in range(len(texts) // 3, len(texts)):
        if start not in dropped and _REFERENCES.match(texts[start]):
            dropped.update(_reference_list(texts, start))
    numbers = iter(range(len(texts)))
    return [[line for line in page if next(numbers) not in dropped] for page in pages]


def _reference_list(texts: list[str], start: int) -> range:
    last, years = start, 0
    for index in range(start, len(texts)):
        if index - last > _LONGEST_REFERENCE or _APPENDIX.match(texts[index]):
            break
        if _YEAR.search(texts[index]):
            last, years = index, years + 1
    is_numbered = texts[start].startswith("[")
    if years < (8 if is_numbered else 3) or last - start > 6 * years:
        return range(0)
    ends = [index for index, text in enumerate(texts[last : last + 4], last) if text.endswith(".")]
    return range(start, (ends[0] if ends else last) + 1)


def page_text(page: Page) -> str:
    """The lines, with a blank one wherever a gap, an indent or a short line ends a paragraph."""
    if not page:
        return ""
    spacing = _spacing(page)
    width = median(line.right - line.left for line in page)
    parts = []
    for line, below in pairwise(page):
        step = below.height - line.height
        is_short = line.right - line.left < 0.8 * width
        is_indented = step > _SAME_ROW and 0.01 < below.left - line.left < 0.1
        ends = step > 1.6 * spacing or (line.text.endswith(_SENTENCE_END) and (is_short or is_indented))
        parts.append(line.text + ("\n\n" if ends and not below.text[0].islower() else "\n"))
    return "".join(parts) + page[-1].text + "\n"
