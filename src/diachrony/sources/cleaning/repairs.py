"""Repair what printing, OCR and conversion did to a text, and count the repairs.

Every rule errs on the side of leaving text alone. Each begins with a quick test, since most texts need few of them.
"""

import html
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html.entities import html5

from diachrony.folding import INVISIBLE, LIGATURES, LONG_S, plain
from diachrony.sources.cleaning import latex, notices, stray_tags
from diachrony.sources.cleaning.hyphens import BROKEN_WORD, Mender
from diachrony.sources.cleaning.spelling import Spelling

_LIGATURE = re.compile(f"[{LIGATURES}]")
# The codes that transcribers of old print use, after the Medieval Unicode Font Initiative.
_PRIVATE = {
    **{"\uf502": "ch", "\ueec4": "ck", "\ueec5": "ct", "\uf4f9": "ll", "\ueedc": "tz", "\uf535": "Qu", "\ueba1": "sh"},
    **{"\ueba2": "si", "\ueba3": "sl", "\ueba5": "sp", "\ueba6": "ss", "\ueba7": "ssi", "\ueada": "st"},
    **{"\uf532": "as", "\uf533": "is", "\uf534": "us", "\ue42c": "ä", "\ue644": "ö", "\ue72b": "ü"},
}
_PRIVATE_USE = re.compile(f"[{''.join(_PRIVATE)}]")
_SUPERSCRIPT_E = re.compile("[aouAOU]\u0364")
_LONG_S = re.compile(f"[{LONG_S}]")
# A sentence goes on over a page break, whatever blank lines stand around it.
_PAGE_BREAK = re.compile(r"(?<!\s)\s*\f\s*")
_LINE_END = re.compile("\r\n?|[\x85\u2028\u2029]")
_CONTROLS = [chr(code) for code in [*range(9), 11, *range(14, 32), 127]]
_CONTROL = re.compile(f"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ufffe\uffff{INVISIBLE}]")
_JOINER = re.compile("[\u200c\u200d](?<=[ -\u024f].)")  # Persian, Indic scripts and emoji need theirs.
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f]")
_SOFT_HYPHEN = re.compile("\xad(?:[ \t]*\n[ \t]*(?=\\w))?")
_ACCENTED = re.compile("[\x00-\x7f]?[^\x00-\x7f]+")
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_SPACED_ENTITY = re.compile(r"\\(#\d{2,5}|amp|[A-Za-z]{2,8}(?= )) ?;")
_NUMBERS = r"\[[1-9]\d{0,2}(?:\s?[-–,;]\s?[1-9]\d{0,2}){0,30}\](?!\{)"
_CITATION_START = re.compile(_NUMBERS)
_CITATION = re.compile(rf" ?{_NUMBERS}(?:(?:[,–-] ?)?{_NUMBERS}){{0,30}}")


@dataclass
class Cleaned:
    """A cleaned text, the offsets at which its pages start, and the number of repairs of each kind."""

    text: str
    page_offsets: list[int]
    counts: Counter[str] = field(default_factory=Counter)

    def holds(self, characters: Sequence[str]) -> bool:
        return any(character in self.text for character in characters)

    def replace(self, pattern: re.Pattern[str], repair: Callable[[re.Match[str]], str], label: str | None) -> None:
        """Replace matches, count those that changed, and move the page offsets along."""
        starts: list[int] = []
        edits: list[tuple[int, int]] = []
        shift = 0

        def record(match: re.Match[str]) -> str:
            nonlocal shift
            new = repair(match)
            if new != match[0]:
                shift += len(new) - len(match[0])
                starts.append(match.start())
                edits.append((match.end(), shift))
            return new

        def moved(offset: int) -> int:
            before = bisect_left(starts, offset)
            end, shift = edits[before - 1] if before else (0, 0)
            return max(offset, end) + shift

        self.text = pattern.sub(record, self.text)
        if edits:
            self.page_offsets = list(map(moved, self.page_offsets))
            if label:
                self.counts[label] += len(edits)


def clean(text: str, page_offsets: Sequence[int] = (), spelling: Spelling | None = None) -> Cleaned:
    cleaned = Cleaned(text, list(page_offsets))
    if "<" in text:
        cleaned.replace(stray_tags.TAG, stray_tags.Remover(text), "tags")
    if "&" in text:
        cleaned.replace(_ENTITY, _entity, "entities")
    if "\\" in text:
        cleaned.replace(_SPACED_ENTITY, _entity, "entities")
    _repair_characters(cleaned)
    _remove_notices(cleaned)
    if cleaned.holds("\\$"):
        cleaned.replace(latex.FORMULA, _formula, "formulas")
    if "\\" in cleaned.text:
        cleaned.replace(latex.REFERENCE, _gap, "citation marks")
        cleaned.replace(latex.COMMAND, latex.plain, "LaTeX commands")
    if _CITATION_START.search(cleaned.text):
        cleaned.replace(_CITATION, _gap, "citation marks")
    if cleaned.holds("-¬‐⸗") and BROKEN_WORD.search(cleaned.text):
        cleaned.replace(BROKEN_WORD, Mender(cleaned.text), "words hyphenated across lines")
    if spelling and (variants := spelling.pattern_for(cleaned.text)):
        cleaned.replace(variants, spelling.standard, "spelling variants")
    return cleaned


def _remove_notices(cleaned: Cleaned) -> None:
    if "project gutenberg" in cleaned.text[:1000].lower():
        cleaned.replace(notices.GUTENBERG, _between_parts, "licences and publishers' notices")
    for signs, pattern in [
        (["Commons"], notices.OPEN_LICENCE),
        (notices.COPYRIGHT_SIGNS, notices.COPYRIGHT),
        (["Publisher"], notices.PUBLISHERS_NOTE),
    ]:
        if cleaned.holds(signs):
            cleaned.replace(pattern, _gap, "licences and publishers' notices")


def _between_parts(match: re.Match[str]) -> str:
    return "\n\n" if match.start() and match.end() < len(match.string) else ""


def _repair_characters(cleaned: Cleaned) -> None:
    is_ascii = cleaned.text.isascii()
    if cleaned.holds("\r\x85\u2028\u2029"):
        cleaned.replace(_LINE_END, lambda match: {"\u2029": "\n\n", "\x85": " "}.get(match[0], "\n"), None)
    if "\f" in cleaned.text:
        cleaned.replace(_PAGE_BREAK, lambda match: "\n", "page breaks")
    if not is_ascii or cleaned.holds(_CONTROLS):
        cleaned.replace(_CONTROL, _control, "control and zero-width characters")
    if is_ascii:
        return
    for characters, pattern, repair, label in _CHARACTER_RULES:
        if cleaned.holds(characters):
            cleaned.replace(pattern, repair, label)
    if not unicodedata.is_normalized("NFC", cleaned.text):
        cleaned.replace(_ACCENTED, lambda match: unicodedata.normalize("NFC", match[0]), "composed accents")


_CHARACTER_RULES: list[tuple[str, re.Pattern[str], Callable[[re.Match[str]], str], str | None]] = [
    ("\u200c\u200d", _JOINER, lambda match: "", "control and zero-width characters"),
    ("\xa0\u202f\u205f" + "".join(map(chr, range(0x2000, 0x200B))), _ODD_SPACE, lambda match: " ", None),
    ("\xad", _SOFT_HYPHEN, lambda match: "", "soft hyphens"),
    (LIGATURES, _LIGATURE, lambda match: plain(match[0]), "ligatures"),
    ("".join(_PRIVATE), _PRIVATE_USE, lambda match: _PRIVATE[match[0]], "ligatures"),
    ("\u0364", _SUPERSCRIPT_E, lambda match: plain(match[0]), "old umlauts"),
    (LONG_S, _LONG_S, lambda match: plain(match[0]), "long s characters"),
]


def _control(match: re.Match[str]) -> str:
    if match[0] == "\x0b":
        return "\n"
    return " " if match[0] < "\xa0" else ""


def _entity(match: re.Match[str]) -> str:
    """`&c;` and `AT&T;` name no character, and stay."""
    name = match[1]
    if name.startswith("#"):
        return html.unescape(f"&{name};") or " "
    return html5.get(f"{name};") or (f"&{name};" if match[0][0] == "&" else match[0])


def _formula(match: re.Match[str]) -> str:
    if not latex.is_formula(match):
        return match[0]
    return f" {prose} " if (prose := latex.prose_in(match[0])) else _gap(match)


def _gap(match: re.Match[str]) -> str:
    """What stands in for something removed: a space if words would otherwise touch."""
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    return " " if before.strip() and after.strip() and after not in ".,;:)" else ""
