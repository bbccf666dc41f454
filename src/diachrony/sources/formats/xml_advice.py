"""The options that would read an unknown dialect of XML, by what the file holds."""

import re
from collections import Counter
from itertools import islice

from diachrony.sources.formats.any_xml import attributes, holds_words
from diachrony.sources.formats.markup import Element, name_of
from diachrony.sources.options import NeedsOption

_ELEMENTS_SEEN = 50_000
_DATE = re.compile(r".{0,20}\b(?:1\d|20)\d\d(?:\b|[01]\d[0-3]\d).{0,20}")
_DATE_NAME = re.compile(r"date|year|when|datum|jahr|publi|issued")


def _repeats(element: Element) -> bool:
    """Whether a near sibling has its name."""
    siblings = (*islice(element.itersiblings(), 5), *islice(element.itersiblings(preceding=True), 5))
    return any(each.tag == element.tag for each in siblings)


def _date_name(elements: list[Element]) -> str | None:
    """Of the names whose values are nearly all dates, one that sounds like a date's."""
    seen: Counter[str] = Counter()
    dated: Counter[str] = Counter()
    for element in elements:
        values = {f"@{name}": value for name, value in attributes(element).items()}
        for name, value in (values | {name_of(element): (element.text or "").strip()}).items():
            seen[name] += bool(value)
            dated[name] += bool(_DATE.fullmatch(value))
    likely = [name for name in dated if dated[name] > 0.8 * seen[name]]
    return max(likely, key=lambda name: (bool(_DATE_NAME.search(name)), dated[name]), default=None)


def unknown_dialect(root: Element) -> NeedsOption:
    elements, amounts = list(islice(root.iter("*"), _ELEMENTS_SEEN)), Counter[str]()
    longest: dict[str, tuple[int, Element]] = {}
    for element in filter(holds_words, elements):
        name, n_spaces = name_of(element), sum(text.strip().count(" ") + 1 for text in element.itertext())
        # Many short fields, such as names, do not add up to a text.
        amounts[name] += n_spaces**2
        longest[name] = max(longest.get(name, (0, element)), (n_spaces, element), key=lambda pair: pair[0])
    problem = f"The XML begins with <{name_of(root)}>, and is of no known kind."
    if not amounts:
        return NeedsOption(f"{problem} It holds no text.")
    text = longest[amounts.most_common(1)[0][0]][1]
    if name_of(text) in ("p", "para", "paragraph", "l", "s") and text is not root:
        text = text.getparent()
    record = next((each for each in (text, *text.iterancestors()) if _repeats(each)), None)
    record = record if record is not None else text if text is root else text.getparent()
    options = f"--record {name_of(record)} --text {name_of(text)} --date {_date_name(elements) or 'NAME'}"
    return NeedsOption(f"{problem} Name the elements that hold a document, its text and its date. Try: {options}")
