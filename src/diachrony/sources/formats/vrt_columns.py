"""Work out what the columns of a vertical file hold."""

import re
from collections.abc import Sequence

from diachrony.sources.options import NeedsOption

_NAMES = {
    "word": "word form token",
    "pos": "pos tag xpos",
    "lemma": "lemma",
    "lempos": "lempos",
    "upos": "upos",
    "orig": "orig original",
    "head": "head dephead",
    "deprel": "deprel relation dep",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_UNIVERSAL_TAG = re.compile("ADJ|ADP|ADV|AUX|CCONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|SYM|VERB|X")
_NUMBERED = re.compile(r"[a-z]*\d")
_COMMON_RELATION = re.compile("root|ROOT|nsubj|obj|obl|det|case|punct|amod|nmod|advmod|conj|cc|mark|aux|cop|compound")
_ROYAL_SOCIETY_WIDTH, _PARLAMINT_WIDTH = 20, 11
# Sketch Engine ends a lemma with its class, as in air-n.
WORD_CLASS = re.compile(r"(?<=.)-[a-z]$")


def named_columns(names: Sequence[str]) -> dict[str, int]:
    """The position of each known role. Columns with other names are passed over."""
    roles = [_ROLES.get(name.strip(" /").lower()) for name in names]
    if "word" not in roles:
        raise NeedsOption(
            f"The columns {', '.join(names)} do not include word. Name them in order with --columns, "
            f"from {', '.join(_NAMES)}, with any other name for a column to pass over."
        )
    return {role: roles.index(role) for role in _NAMES if role in roles}


def guess_columns(rows: Sequence[Sequence[str]]) -> dict[str, int]:
    """The word comes first. Lemmas and original spellings resemble it; tags are few and do not."""
    width = max(map(len, rows), default=1)
    if width == _ROYAL_SOCIETY_WIDTH and all(not cell[:1].isalpha() for cell in rows[0][4:]):
        return named_columns(["word", "pos", "lemma", "orig"])
    full_rows = [row for row in rows if len(row) == width]
    words = [row for row in full_rows if row[0].isalpha()] or full_rows
    if (
        width >= _PARLAMINT_WIDTH
        and _share([_UNIVERSAL_TAG.match(row[3]) and _NUMBERED.match(row[5]) for row in words]) > 0.9
    ):
        return named_columns(["word", "norm", "lemma", "upos", "feats", "id", "deprel"])
    found = {"word": 0}
    for position in range(1, width):
        values = [row[position] for row in words]
        alike = _share([value[:2].lower() == row[0][:2].lower() for value, row in zip(values, words, strict=True)])
        if _share([_UNIVERSAL_TAG.fullmatch(value) for value in values]) > 0.97:
            found.setdefault("upos", position)
        elif alike > 0.5 and _share([WORD_CLASS.search(value) for value in values]) > 0.9:
            found.setdefault("lempos", position)
        elif alike > 0.5:
            found.setdefault("orig" if "lemma" in found else "lemma", position)
        elif _share([_COMMON_RELATION.match(value) for value in values]) > 0.5:
            found.setdefault("deprel", position)
        elif _are_tags(values, {cell.lower() for row in words for cell in row[:position]}):
            found.setdefault("pos", position)
    if "orig" in found and _identical(words, found["lemma"]) > _identical(words, found["orig"]):
        found["lemma"], found["orig"] = found["orig"], found["lemma"]
    return found


def _are_tags(values: Sequence[str], earlier: set[str]) -> bool:
    """Not the words or lemmas of other tokens, such as a head's, which the `earlier` columns have too."""
    if _share([value[:1].isalpha() and len(value) < 12 for value in values]) <= 0.9:
        return False
    return _share([value.lower() in earlier and not value.isupper() for value in values]) < 0.7


def _share(flags: Sequence[object]) -> float:
    return sum(map(bool, flags)) / max(len(flags), 1)


def _identical(rows: Sequence[Sequence[str]], position: int) -> int:
    return sum(row[position] == row[0] for row in rows)
