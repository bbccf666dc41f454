"""Decide whether a hyphen at the end of a line belongs to the word."""

import re
from collections import Counter
from itertools import pairwise

BROKEN_WORD = re.compile(r"[-¬‐⸗](?<=[^\W\d_].)[ \t]*\n[ \t]*(?=([^\W\d_]{1,60}))")
_LAST_WORD = re.compile(r"[^\W\d_]+$")
_WORDS = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_SUSPENDED = re.compile(r"(?:and|und|oder|bzw|sowie)\b|(?:or|to|et|ou) \w+-")
_OPEN_PREFIXES = {"pre", "post", "bi", "mono", "over", "under", "micro", "macro", "intra", "inter", "one", "two"}
_PREFIXES = {"self", "well", "half", "non", "quasi", "ill"}
_TENS = {"twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"}
_LETTERS = "BCDFGHJKLMNPQRSTVWXYZ"
_LINKS = {"and", "of", "the", "to", "in", "by"}
_ENDINGS = {"ish", "ness", "less", "fare", "sense", "ing", "ed"}


class Mender:
    """Gives the replacement for a match of `BROKEN_WORD`, by how the same text spells the word elsewhere."""

    def __init__(self, text: str) -> None:
        chunks = Counter(text.lower().split())
        self._words: Counter[str] = Counter()
        for chunk, count in chunks.items():
            for word in [chunk] if chunk.isalpha() else _WORDS.findall(chunk):
                self._words[word] += count
        self._pairs: Counter[tuple[str, str]] = Counter()
        for word in [word for word in self._words if "-" in word]:
            parts = word.split("-")
            for pair in pairwise(parts):
                self._pairs[pair] += self._words[word]
        for match in BROKEN_WORD.finditer(text):  # The halves of broken words are no evidence.
            self._words.subtract(half.lower() for half in _halves(match))

    def __call__(self, match: re.Match[str]) -> str:
        first, second = _halves(match)
        left, right = first.lower(), second.lower()
        joined, hyphenated = self._words[left + right], self._pairs[left, right]
        if joined > 0 or hyphenated:
            return "" if joined >= hyphenated else "-"
        if _SUSPENDED.match(match.string, match.end()) or (right == "or" and left in _OPEN_PREFIXES):
            return "- "
        if match[0][0] == "¬":
            return ""
        is_name = (second[0].isupper() or (len(first) == 1 and first in _LETTERS)) and not (first + second).isupper()
        in_chain = left in _LINKS and match.string[match.start() - len(first) - 1] == "-"
        has_prefix = (left in _PREFIXES or left in _TENS) and right not in _ENDINGS
        are_words = min(len(left), len(right)) > 3 and self._words[left] > 0 and self._words[right] > 0
        return "-" if is_name or in_chain or has_prefix or (are_words and right not in _ENDINGS) else ""


def _halves(match: re.Match[str]) -> tuple[str, str]:
    before = match.string[max(0, match.start() - 40) : match.start()]
    first = _LAST_WORD.search(before.rpartition(" ")[2])
    return first[0] if first else "", match[1]
