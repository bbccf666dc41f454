"""A user's table of variant spellings and their standard forms."""

import re
from collections.abc import Mapping
from pathlib import Path

from diachrony.errors import DiachronyError
from diachrony.folding import APOSTROPHES, HYPHENS, SHAPING, fold, plain
from diachrony.sources.tables.opening import read_table

_LETTERS = rf"(?:[^\W\d_⁰¹²³⁴-⁹ʼ]+|[\u0300-\u036f{SHAPING}])++"
_PART = re.compile(_LETTERS)
_WORD = re.compile(rf"{_LETTERS}(?:[-{APOSTROPHES}{HYPHENS}]{_LETTERS})*")
_EDGE = r"[^\W_⁰¹²³⁴-⁹]|[\u0300-\u036f]"
_HEADERS = {"from", "old", "variant", "original", "spelling", "word", "form", "variante", "alt", "orig"}


class Spelling:
    """Replaces whole words, and the parts of words with hyphens or apostrophes. Variants match as queries do."""

    def __init__(self, table: Mapping[str, str], language: str) -> None:
        self._language = language
        self.table = {fold(variant, language): standard for variant, standard in table.items()}

    def __bool__(self) -> bool:
        return bool(self.table)

    def pattern_for(self, text: str) -> re.Pattern[str] | None:
        """What to pass to `standard` in this text, if anything. Searching for a few words is quicker than for all."""
        words = set(_WORD.findall(" ".join(set(text.split()))))
        present = sorted((word for word in words if self._respelled(word) != word), key=len, reverse=True)
        if not present:
            return None
        choices = "|".join(map(re.escape, present)) if len(present) < 30 else _WORD.pattern
        return re.compile(f"(?<!{_EDGE})(?:{choices})(?!{_EDGE})")

    def standard(self, match: re.Match[str]) -> str:
        return self._respelled(match[0])

    def _respelled(self, word: str) -> str:
        new = self.table.get(fold(word, self._language))
        if new is None:
            return word if word.isalpha() or _PART.fullmatch(word) else _PART.sub(self.standard, word)
        if word.isupper() and len(word) > 1:
            return self._capitals(new)
        return self._capitals(new[:1]) + new[1:] if word[0].isupper() else new

    def _capitals(self, text: str) -> str:
        has_dotless_i = fold("I", self._language) != "i"
        return (text.replace("i", "İ") if has_dotless_i else text).upper()


def read_spelling(path: str | Path, language: str = "en") -> Spelling:
    """A table of two columns, variant and standard form, with or without a header."""
    table = read_table(path)
    table = table.select(column.name for column in table if column.count() or not column.name.startswith("column "))
    if table.width != 2:
        raise DiachronyError(f"{path} has {table.width} columns, but needs two: a variant, and its standard form.")
    has_header = any(word in _HEADERS for word in _PART.findall(table.columns[0].lower()))
    spelling: dict[str, str] = {}
    for written, standard in table.rows() if has_header else [tuple(table.columns), *table.rows()]:
        variant = fold(written or "", language)
        if not standard or not _WORD.fullmatch(variant):
            raise DiachronyError(f"{path}: the row {written!r}, {standard!r} needs one word and its standard form.")
        standard = fold(standard, language) if plain(written or "")[0].isupper() else standard
        if spelling.setdefault(variant, standard) != standard:
            raise DiachronyError(
                f"{path} turns {variant!r} into both {spelling[variant]!r} and {standard!r}. Keep one."
            )
    return Spelling(spelling, language)
