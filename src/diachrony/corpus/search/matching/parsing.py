"""Read a query: words, phrases and prefixes, regular expressions, CQL, alternatives joined by `|`, and `NEAR/5`."""

import re
import unicodedata
from itertools import pairwise

from diachrony.corpus.search.matching import cql
from diachrony.corpus.search.matching.patterns import ESCAPE_OR_CLASS, Near, Phrase, Query, Series, Value
from diachrony.errors import DiachronyError

LONGEST_QUERY, DEEPEST_NESTING = 100_000, 50
_PREFIXED = re.compile(r"(word|standard|lemma|tag|pos|grammar|sense):(.+)", re.IGNORECASE)
_NEAR = r"\s(?i:near)/(\d{1,9})\s"
_WITHIN_SENTENCE = re.compile(r"\s(?i:within)\s+(?:s|<\s*s\s*/?>)\s*$")
# In a query's outline, everything inside quotation marks and brackets is blanked out.
_ENCLOSED = re.compile(rf"{cql.DOUBLE_QUOTED}|(?<==){cql.SINGLE_QUOTED}|\\.|[()\[\]]", re.DOTALL)
_REGEX_CLASS = re.compile(ESCAPE_OR_CLASS, re.DOTALL)


def parse(query: str, *, case_sensitive: bool = False, regex: bool = False) -> Query:
    if len(query) > LONGEST_QUERY:
        raise DiachronyError(f"The query has {len(query):,} characters, and the limit is {LONGEST_QUERY:,}.")
    text = unicodedata.normalize("NFC", query).strip()
    in_sentence = False
    if cql.is_cql(text, regex) or re.search(_NEAR, text):
        text, n_found = _WITHIN_SENTENCE.subn("", text.removesuffix(";"))
        in_sentence = n_found > 0
    return _Parser(query, case_sensitive, regex, in_sentence).query(text)


def either(queries: list[str]) -> str:
    """One query that finds what any of these does."""
    return "|".join(f"({query})" if len(queries) > 1 and re.search(_NEAR, query) else query for query in queries)


def in_any_spelling(query: str) -> str:
    """A query that is one plain word, widened to the word's other spellings."""
    return f"{query}~" if query.isalpha() else query


def _outline(text: str) -> str:
    characters, depth, position = [], 0, 0
    for match in _ENCLOSED.finditer(text):
        between = text[position : match.start()]
        characters += ["_" * len(between) if depth else between, "_" * len(match[0])]
        depth = max(depth + (match[0] in "([") - (match[0] in ")]"), 0)
        if depth > DEEPEST_NESTING:
            raise DiachronyError(f"The query has brackets more than {DEEPEST_NESTING} deep.")
        position = match.end()
    return "".join(characters) + ("_" * len(text[position:]) if depth else text[position:])


def _unbracketed(text: str) -> str | None:
    """What stands inside the round brackets, if one pair of them encloses the whole text."""
    # Where the first bracket closes early, the x stands outside all brackets.
    encloses = text[:1] == "(" and text[-1] == ")" and "x" not in _outline(text[:-1].replace(")", ")x"))
    return text[1:-1].strip() if encloses else None


class _Parser:
    def __init__(self, query_text: str, case_sensitive: bool, regex: bool, in_sentence: bool) -> None:
        self.query_text, self.case_sensitive, self.regex, self.in_sentence = (
            query_text,
            case_sensitive,
            regex,
            in_sentence,
        )

    def query(self, text: str) -> Query:
        outline = _outline(text)
        if nears := list(re.finditer(_NEAR, outline)):
            if len(nears) > DEEPEST_NESTING:
                raise DiachronyError(f"The query has NEAR more than {DEEPEST_NESTING} times.")
            near = nears[-1]
            first, second = (self._operand(side.strip()) for side in (text[: near.start()], text[near.end() :]))
            return (Near(text, first, second, -int(near[1]), int(near[1]), self.in_sentence),)
        if cql.is_cql(text, self.regex) or re.search(_NEAR, text):
            bars = [-1, *(match.start() for match in re.finditer(r"\|", outline)), len(text)]
            parts = [text[low + 1 : high].strip() for low, high in pairwise(bars)]
            return tuple(dict.fromkeys(each for part in parts for each in self._alternative(part)))
        return self._plain(text)

    def _operand(self, text: str) -> Query:
        inner = None if self.regex or cql.is_cql(text, self.regex) else _unbracketed(text)
        return self.query(inner or text)

    def _alternative(self, text: str) -> Query:
        if re.search(_NEAR, text) and (inner := _unbracketed(text)):
            return self.query(inner)
        if cql.is_cql(text, self.regex):
            return cql.parse(text, case_sensitive=self.case_sensitive, in_sentence=self.in_sentence)
        return self._plain(text)

    def _plain(self, text: str) -> Query:
        parts = [part.strip() for part in ([text] if self.regex else text.split("|"))]
        parts = [re.sub(r'^["“„]|["”“]$', "", part).strip() or part for part in parts]
        if not all(parts):
            raise DiachronyError(
                f'The query {self.query_text!r} has an empty part. Write air, "fixed air", phlogist* or gas|gaz.'
            )
        return tuple(
            Phrase(part, Series(tuple(map(self._value, self._items(part)))), in_sentence=self.in_sentence)
            for part in dict.fromkeys(parts)
        )

    def _items(self, phrase: str) -> list[str]:
        return _regex_words(phrase) if self.regex else phrase.split()

    def _value(self, item: str) -> Value:
        prefixed = _PREFIXED.fullmatch(item)
        attribute, text = (prefixed[1].lower(), prefixed[2]) if prefixed else ("word", item)
        if not prefixed and not self.regex and re.fullmatch(r"\w.*(?<!~)~", item):
            return Value("standard", item[:-1], "wildcard", any_spelling=True, case_sensitive=False)
        return Value(attribute, text, "regex" if self.regex else "wildcard", self.case_sensitive)


def _regex_words(pattern: str) -> list[str]:
    """The regular expression for each word. One that would have to match a space is refused."""
    special = [match[0] for match in _REGEX_CLASS.finditer(pattern)]
    names_space = any(re.search(r"\s|\\s|:(?:space|blank):", each) and each[:2] != "[^" for each in special)
    bare = _REGEX_CLASS.sub(lambda match: "_" * len(match[0]), pattern)
    bare = re.sub(r"[^\s()|?*+{]", "_", bare)
    outline = _outline(bare)
    spans = [match.span() for match in re.finditer(r"\S+", outline)]
    in_group = len(spans) != len(bare.split())
    if names_space or in_group or re.search(r"\s[?*+{]", outline) or (len(spans) > 1 and "|" in outline):
        raise DiachronyError(
            f"--regex reads each word by itself, so in {pattern!r} a space cannot be optional, repeated or part of an "
            'alternative. Write the alternatives of one word in brackets, as fixed (air|gas), or use CQL: "fixed" '
            '"air" | "gas"'
        )
    return [pattern[start:end] for start, end in spans]
