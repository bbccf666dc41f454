"""What a query asks for, in whichever syntax it was written."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Syntax = Literal["literal", "wildcard", "regex"]
# In a regular expression, an escaped character or a class in square brackets.
ESCAPE_OR_CLASS = r"\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]"


@dataclass(frozen=True)
class Value:
    """A word, lemma or tag. `attribute` is word, standard, lemma, tag, pos, grammar or sense.

    With `any_spelling`, the text may be a variant of the standard form that is meant.
    """

    attribute: str
    text: str
    syntax: Syntax
    case_sensitive: bool
    any_spelling: bool = False


@dataclass(frozen=True)
class Not:
    condition: Condition


@dataclass(frozen=True)
class AllOf:
    """With no conditions, any token."""

    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class AnyOf:
    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class Series:
    patterns: tuple[Pattern, ...]


@dataclass(frozen=True)
class Choice:
    patterns: tuple[Pattern, ...]


@dataclass(frozen=True)
class Repeat:
    """`most` is None where there is no bound."""

    pattern: Pattern
    least: int
    most: int | None


Condition = Value | Not | AllOf | AnyOf
Pattern = Condition | Series | Choice | Repeat


@dataclass(frozen=True)
class Phrase:
    """One alternative of a query. It may have to open or close its sentence, or stay in it even after a stop."""

    text: str
    pattern: Pattern
    opens_sentence: bool = False
    closes_sentence: bool = False
    in_sentence: bool = False


@dataclass(frozen=True)
class Near:
    """The matches of `first` that have one of `second` from `low` to `high` tokens away. Left is negative."""

    text: str
    first: Query
    second: Query
    low: int
    high: int
    in_sentence: bool = False


Query = tuple[Phrase | Near, ...]


def values(node: Query | Phrase | Near | Pattern) -> Iterator[Value]:
    """Every word, lemma and tag that is named."""
    match node:
        case Value():
            yield node
        case Not(inner) | Repeat(inner) | Phrase(pattern=inner):
            yield from values(inner)
        case AllOf(several) | AnyOf(several) | Series(several) | Choice(several):
            for each in several:
                yield from values(each)
        case Near():
            yield from values(node.first + node.second)
        case _:
            for part in node:
                yield from values(part)
