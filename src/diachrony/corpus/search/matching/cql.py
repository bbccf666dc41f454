"""Read CQL, the query language of the Corpus Workbench and Sketch Engine: `[lemma="be"] []{0,2} [tag="VBN"]`."""

import re
from typing import NoReturn

from diachrony.corpus.search.matching.patterns import (
    AllOf,
    AnyOf,
    Choice,
    Condition,
    Near,
    Not,
    Pattern,
    Phrase,
    Query,
    Repeat,
    Series,
    Value,
)
from diachrony.corpus.words.sentences import LONGEST_SENTENCE
from diachrony.errors import DiachronyError

DOUBLE_QUOTED = r'["“„](?:\\.|[^"“”\\])*+["”“]'
SINGLE_QUOTED = r"'(?:\\.|[^'\\])*+'"
_TOKEN = re.compile(rf"{DOUBLE_QUOTED}|{SINGLE_QUOTED}|!?==?|</?s>|%\w+|-?\d{{1,9}}|\w+|\S", re.DOTALL)
_ATTRIBUTE_TEST = r"\[[\s!(]*[A-Za-z_]+\s*!?==?\s*"
_SURE_SIGNS = re.compile(rf"{_ATTRIBUTE_TEST}[\"“„']|\[\s*\]\s*(?:[{{*+?]|\"|$)")
_SIGNS = re.compile(
    rf"{_SURE_SIGNS.pattern}|{_ATTRIBUTE_TEST}|\[\s*\]|\[\s*(?:word|lemma|tag|pos)\b\W*[\"=]"
    # Quoted words in a row or in brackets, with an operator, or with what only a regular expression has.
    r'|(?:^|\|)\s*"[^"]+"\s*(?:["({%*+?]|</s>|within\s)'
    r'|(?:^|\|)\s*(?:MU)?(?:<s>|\()(?:[(\s]|meet|union)*+"[^"\s]+"'
    r'|^"[^"\s]*(?:\.[*+?{]|\w\?\w|\w\?"|\\|\[[^"\s]+\]|\([^"\s]*\|[^"\s]*\))[^"\s]*"?$'
)
_ATTRIBUTES = {
    **dict.fromkeys(["word", "lc"], "word"),
    **dict.fromkeys(["lemma", "lemma_lc", "hw"], "lemma"),
    **dict.fromkeys(["tag", "xpos"], "tag"),
    **dict.fromkeys(["pos", "upos"], "pos"),
    **dict.fromkeys(["standard", "norm"], "standard"),
    "grammar": "grammar",
    "sense": "sense",
}
_UNIVERSAL = "ADJ|ADP|ADV|AUX|CCONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|SYM|VERB|X"
_LITERAL = re.compile(r"(?:\\[^\w\s]|[^\\.^$*+?()\[\]{}|])+")
_NAMES_LETTER_CASE = re.compile(r"a-z|:(?:lower|upper):|\\p\{L[lu]\}")
_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


def is_cql(text: str, regex: bool) -> bool:
    """Among regular expressions, which have brackets of their own, only the surest signs count."""
    return bool((_SURE_SIGNS if regex else _SIGNS).search(text))


def parse(text: str, *, case_sensitive: bool, in_sentence: bool) -> Query:
    parser = _Parser(text, case_sensitive, in_sentence)
    query = parser.query()
    if parser.next in ("within", "containing"):
        parser.fail('the end. A match stays in its sentence, and of these only "within s" is understood')
    if parser.next:
        parser.fail("the end")
    return query


class _Parser:
    def __init__(self, text: str, case_sensitive: bool, in_sentence: bool) -> None:
        self.text, self.case_sensitive, self.in_sentence = text, case_sensitive, in_sentence
        self.tokens, self.place = _TOKEN.findall(text), 0

    @property
    def next(self) -> str:
        return self.tokens[self.place] if self.place < len(self.tokens) else ""

    def take(self) -> str:
        token = self.next
        self.place += 1
        return token

    def takes(self, *tokens: str) -> bool:
        """Pass over these tokens if they come next."""
        found = tuple(self.tokens[self.place : self.place + len(tokens)]) == tokens
        self.place += len(tokens) if found else 0
        return found

    def expect(self, token: str) -> None:
        if not self.takes(token):
            self.fail(token)

    def fail(self, expected: str) -> NoReturn:
        found = f"has {self.next}" if self.next else "ends"
        raise DiachronyError(
            f"The CQL query {self.text} {found} where it needs {expected}. "
            'An example: [lemma="be"] []{0,2} [tag="VBN"]'
        )

    def number(self, least: int) -> int:
        if not re.fullmatch(r"-?\d+", self.next) or not least <= int(self.next) <= LONGEST_SENTENCE:
            self.fail(f"a number from {least} to {LONGEST_SENTENCE}")
        return int(self.take())

    def query(self, *, single: bool = False) -> Query:
        """With `single`, as an operand of meet or union: one token, or a group in brackets."""
        self.takes("MU")
        if self.takes("(", "meet"):
            first, second = self.query(single=True), self.query(single=True)
            in_sentence = self.takes("s")
            low = -LONGEST_SENTENCE if in_sentence else self.number(-LONGEST_SENTENCE)
            high = LONGEST_SENTENCE if in_sentence else self.number(low)
            self.expect(")")
            return (Near(self.text, first, second, low, high, in_sentence or self.in_sentence),)
        if self.takes("(", "union"):
            both = self.query(single=True) + self.query(single=True)
            self.expect(")")
            return both
        opens = self.takes("<s>")
        pattern = self.atom() if single else self.series()
        return (Phrase(self.text, pattern, opens, self.takes("</s>"), self.in_sentence),)

    def choice(self) -> Pattern:
        patterns = [self.series()]
        while self.takes("|"):
            patterns.append(self.series())
        return Choice(tuple(patterns))

    def series(self) -> Pattern:
        patterns = [self.repeated()]
        while self.next in ("[", "(") or self.is_string:
            patterns.append(self.repeated())
        return Series(tuple(patterns))

    def repeated(self) -> Pattern:
        pattern = self.atom()
        if self.next in _REPEATS:
            return Repeat(pattern, *_REPEATS[self.take()])
        if not self.takes("{"):
            return pattern
        least = 0 if self.next == "," else self.number(0)
        most: int | None = least
        if self.takes(","):
            most = None if self.next == "}" else self.number(least)
        self.expect("}")
        return Repeat(pattern, least, most)

    def atom(self) -> Pattern:
        if self.takes("[", "]"):
            return AllOf(())
        if self.is_string:
            return self.value("word", literal=False)
        if self.next not in ("[", "("):
            self.fail('a token, such as "air" or [lemma="air"]')
        inner, closing = (self.any_of, "]") if self.take() == "[" else (self.choice, ")")
        pattern = inner()
        self.expect(closing)
        return pattern

    def any_of(self) -> Condition:
        conditions = [self.all_of()]
        while self.takes("|"):
            conditions.append(self.all_of())
        return conditions[0] if len(conditions) == 1 else AnyOf(tuple(conditions))

    def all_of(self) -> Condition:
        conditions = [self.condition()]
        while self.takes("&"):
            conditions.append(self.condition())
        return conditions[0] if len(conditions) == 1 else AllOf(tuple(conditions))

    def condition(self) -> Condition:
        negated = False
        while self.takes("!"):
            negated = not negated
        if self.takes("("):
            condition = self.any_of()
            self.expect(")")
        else:
            if self.next.lower() not in _ATTRIBUTES:
                self.fail("word, lemma, tag, pos, grammar, standard or sense")
            name = self.take().lower()
            if self.next not in ("=", "!=", "==", "!=="):
                self.fail("= or !=")
            operator = self.take()
            negated ^= operator.startswith("!")
            condition = self.value(name, literal=operator.endswith("=="))
        return Not(condition) if negated else condition

    @property
    def is_string(self) -> bool:
        return len(self.next) > 1 and self.next[0] in "\"“„'"

    def value(self, name: str, *, literal: bool) -> Value:
        if not self.is_string or len(self.next) == 2:
            self.fail("a value in quotation marks")
        text, flags = self.take()[1:-1], ""
        if self.next.startswith("%"):
            if self.next[1:].strip("cl"):
                self.fail("%c or %l. Write letters with and without accents as alternatives")
            flags = self.take()
        attribute = _ATTRIBUTES[name]
        # Elsewhere, pos is the name of the fine tags.
        if name == "pos" and not re.fullmatch(rf"(?:[(|)]|{_UNIVERSAL})+", text, re.IGNORECASE):
            attribute = "tag"
        unescaped = re.sub(r"\\.(?:\{\w+\})?", "", text)
        names_case = unescaped != unescaped.lower() or bool(_NAMES_LETTER_CASE.search(text))
        case_sensitive = name == "word" and "c" not in flags and (self.case_sensitive or names_case)
        if literal or "l" in flags or _LITERAL.fullmatch(text):
            return Value(attribute, re.sub(r"\\(\W)", r"\1", text), "literal", case_sensitive)
        return Value(attribute, text, "regex", case_sensitive)
