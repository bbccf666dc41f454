"""Look a pattern's words, lemmas and tags up in a corpus, and build the automaton that finds them."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from diachrony import folding
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search import index
from diachrony.corpus.search.index import Column, Flag
from diachrony.corpus.search.matching import automaton as steps
from diachrony.corpus.search.matching import compounds
from diachrony.corpus.search.matching.automaton import Automaton, Builder, State, Test
from diachrony.corpus.search.matching.patterns import (
    AllOf,
    AnyOf,
    Choice,
    Condition,
    Not,
    Pattern,
    Repeat,
    Series,
    Value,
    values,
)
from diachrony.corpus.search.postings import postings
from diachrony.corpus.words.characters import LETTER_OR_DIGIT, RUNS_ON
from diachrony.corpus.words.sentences import STOPS
from diachrony.corpus.words.tokenising import compiled
from diachrony.errors import DiachronyError

MOST_TOKENS = 2000
_SPELLED = ("word", "standard", "lemma")
_NEGATION = re.compile(r"(?<!\w)n\\?'t\b")
# A tokenizer may have cut a word anywhere but within a run of letters, and there before n't. A star is such a letter.
_UNCUT = rf"(?:{LETTER_OR_DIGIT}|\*)(?:(?!(?i:n't)$){RUNS_ON}|\*)*|\X"
_MOST_CUTS_IN_A_TOKEN = 16
_LOST_IN_CAPITALS = f"[ß{folding.GREEK}]"


def bind(corpus: Corpus, pattern: Pattern) -> Automaton:
    if _size(pattern) > MOST_TOKENS:
        raise DiachronyError(
            f"With its repetitions written out, the query has over {MOST_TOKENS:,} tokens. Shorten it."
        )
    # Whoever asks for n't by itself wants the halves of don't, and not the word.
    in_halves = any(_NEGATION.search(folding.fold(value.text, "en")) for value in values(pattern))
    return Automaton(_Binder(corpus, "token" if in_halves else "word").builder(pattern))


def _size(pattern: Pattern) -> int:
    match pattern:
        case Series(patterns) | Choice(patterns):
            return sum(map(_size, patterns))
        case Repeat(inner, least, most):
            return _size(inner) * (most or least + 1)
    return 1


def matching_names(names: pl.Series, pattern: str, case_sensitive: bool) -> np.ndarray:
    """Which names a regular expression matches from end to end."""
    try:
        pl.Series([""]).str.contains(pattern)  # In brackets, even `a)(b` would pass.
        return names.str.contains(f"{'' if case_sensitive else '(?i)'}^(?:{pattern})$").to_numpy(writable=True)
    except pl.exceptions.PolarsError:
        raise DiachronyError(
            f"{pattern!r} is not a regular expression, or it looks ahead, behind or back. "
            "Mend it, or put a backslash before each mark that stands for itself."
        ) from None


class _Binder:
    def __init__(self, corpus: Corpus, words: str) -> None:
        self.corpus, self.words = corpus, words

    @cached_property
    def flags(self) -> np.ndarray:
        return index.flags(self.corpus.store)

    def flagged(self, flag: Flag) -> Test:
        flags = self.flags
        return lambda where: flags[where] & np.uint8(flag) != 0

    def goes_on(self, value: Value) -> Test:
        """The tokens whose word goes on in the next. A standard form may join what the print has broken."""
        tests = [self.flagged(Flag.CONTINUED)] if value.attribute != "lemma" else []
        if value.attribute != "word" and len(broken := self.corpus.standard.continued):
            tests.append(compounds.starting_at(broken))
        return steps.any_of(*tests)

    def column(self, value: Value) -> Column:
        if value.attribute != "word":
            return self.corpus.column(value.attribute)
        return self.corpus.column(f"cased {self.words}" if value.case_sensitive else self.words)

    def among(self, value: Value, wanted: np.ndarray) -> Test:
        """Tags are too common for an index to help, and few queries heed the case."""
        column, is_indexed = self.column(value), value.attribute in _SPELLED and not value.case_sensitive
        if not is_indexed or self.words != "word":
            return steps.among(column.ids, wanted)
        places = postings(self.corpus.store, value.attribute, column.key, column.ids, len(column.names))
        return steps.among(column.ids, wanted, places)

    def spelled(self, value: Value, text: str) -> str:
        """`text` as the value's column would spell it."""
        if value.attribute not in _SPELLED:
            return text
        if value.attribute == "word" and value.case_sensitive:
            return folding.plain(text)
        return folding.fold(text, self.corpus.language)

    def builder(self, pattern: Pattern) -> Builder:
        match pattern:
            case Series(patterns):
                return steps.series([self.builder(each) for each in patterns])
            case Choice(patterns) | AnyOf(patterns):
                return steps.choice(self.builder(each) for each in patterns)
            case Repeat(inner, least, most):
                return steps.repeated(self.builder(inner), least, most)
            case Value(attribute, syntax="regex") if attribute in _SPELLED:
                return self.regex_word(pattern)
            case Value(attribute) if attribute in _SPELLED:
                return self.typed_word(pattern)
            case AllOf(conditions) if word := next((each for each in conditions if _is_word(each)), None):
                others = AllOf(tuple(each for each in conditions if each is not word))
                return steps.also(self.test(others), self.builder(word))
        return steps.token(self.test(pattern), is_stop=isinstance(pattern, Value) and _names_stop(pattern))

    def test(self, condition: Condition) -> Test:
        """A condition on one token."""
        match condition:
            case Not(inner):
                return steps.negated(self.test(inner))
            case AllOf(conditions):
                return steps.all_of(*map(self.test, conditions)) if conditions else steps.any_token
            case AnyOf(conditions):
                return steps.any_of(*map(self.test, conditions))
        return self.among(condition, self.wanted(condition, condition.text))

    def wanted(self, value: Value, text: str) -> np.ndarray:
        """Which names of the value's column match `text`, which is the value's own or a piece of it."""
        names = self.column(value).names
        if value.syntax == "regex":
            found = matching_names(names, self.regex(value), value.attribute == "word" and value.case_sensitive)
        elif value.attribute not in _SPELLED:
            found = matching_names(names, _as_regex(text, value), False)
        else:
            name = folding.without_stop(self.spelled(value, text))
            if value.syntax == "literal" or "*" not in name:
                found = (names == name).to_numpy(writable=True)
            elif "*" not in name[:-1] and name.isascii():
                found = names.str.starts_with(name[:-1]).to_numpy(writable=True)
            else:
                found = matching_names(names, _as_regex(name, value), True)
            if value.any_spelling:
                found |= (names == self.corpus.standard.word_for(name)).to_numpy()
        found[0] = False
        if value.syntax != "wildcard" and re.search(r"\w(?: |\\s)+\w", text) and not found.any():
            raise DiachronyError(f'No token has a space, as "{text}" does. Give each word its own: "fixed" "air"')
        return found

    def regex(self, value: Value) -> str:
        """The value's regular expression, with its letters and marks folded as the names are."""

        def respelled(match: re.Match[str]) -> str:
            new = self.spelled(value, match[0].removeprefix("\\"))
            return match[0] if new == match[0] or match["syntax"] else pl.escape_regex(new)

        return re.sub(r"(?P<syntax>\\[ -~](?:\{\w+\})?)|\\?(?:.[\u0300-\u036f]+|[^ -_a-~]|I)", respelled, value.text)

    def as_one_word(self, value: Value, wanted: np.ndarray, test: Test, *, is_stop: bool) -> Builder:
        """A word that passes `test`, with all its tokens."""
        if not wanted.any():
            return steps.choice([])
        if not (self.column(value).is_split & wanted).any():
            return steps.token(test, is_stop=is_stop)
        goes_on = self.goes_on(value)
        ends = steps.negated(goes_on)
        in_parts = [
            steps.token(steps.all_of(test, goes_on)),
            steps.repeated(steps.token(goes_on), 0, None),
            steps.token(ends),
        ]
        return steps.choice([steps.token(steps.all_of(test, ends), is_stop=is_stop), steps.series(in_parts)])

    def regex_word(self, value: Value) -> Builder:
        column, wanted = self.column(value), self.wanted(value, value.text)
        options = [self.as_one_word(value, wanted, self.among(value, wanted), is_stop=_names_stop(value))]
        if re.search(r"\w\.$", value.text):  # As in `Mr.`, where the dot may be the stop that a word's name lacks.
            shortened = self.wanted(replace(value, text=value.text[:-1]), value.text)
            options.append(steps.token(steps.all_of(self.among(value, shortened), self.flagged(Flag.STOP))))
        if marks := compounds.joining_marks(pattern := self.regex(value)):
            for length, starts, texts in compounds.around(self.corpus, column, marks, pattern):
                found = starts[matching_names(texts, pattern, value.attribute == "word" and value.case_sensitive)]
                if len(found):
                    rest = steps.all_of(steps.any_token)  # Unlike `any_token` itself, this is no gap.
                    tests = [compounds.starting_at(found), *[rest] * (length - 1)]
                    options.append(steps.series([steps.token(test, is_stop=_names_stop(value)) for test in tests]))
        return steps.choice(options)

    def typed_word(self, value: Value) -> Builder:
        """A word in every way that the corpus's vocabulary can spell it, as one token or as several attached ones."""
        text = folding.plain(value.text) or value.text
        if " " in text or (text.isascii() and text.replace("*", "").isalnum()):
            return self.piece(value, text)
        cuts = sorted({0, len(text), *(match.start() for match in compiled(_UNCUT).finditer(text))})
        if len(cuts) == 2:
            return self.piece(value, text)
        spans = {(start, end) for place, start in enumerate(cuts) for end in cuts[place + 1 :][:_MOST_CUTS_IN_A_TOKEN]}
        names = {
            span: folding.without_stop(self.spelled(value, text[slice(*span)])) for span in spans | {(0, len(text))}
        }
        column = self.column(value).names
        known = set(column.filter(column.is_in(list(names.values()))))
        pieces = defaultdict(list)
        for (start, end), name in names.items():
            if name in known or "*" in name:
                piece = self.piece(value, text[start:end], is_part=True)
                pieces[start].append((end, steps.also(self.flagged(Flag.ATTACHED), piece) if start else piece))

        def build(following: set[State]) -> set[State]:
            entries = {len(text): following}
            for start in reversed(cuts[:-1]):
                entries[start] = {
                    state for end, piece in pieces[start] if entries[end] for state in piece(entries[end])
                }
            return entries[0]

        return build

    def piece(self, value: Value, text: str, *, is_part: bool = False) -> Builder:
        """One word or mark of the corpus."""
        column, wanted = self.column(value), self.wanted(value, text)
        if is_part and text == "*" and value.syntax == "wildcard":
            wanted = column.names.str.contains(r"^\w").to_numpy() | (column.names == "*").to_numpy()
        test = self.among(value, wanted)
        if value.attribute == "word" and not value.case_sensitive:
            wanted, test = self.with_capitals(value, text, wanted, test)
        if value.attribute == "word" and len(folding.without_stop(text)) < len(text):
            test = steps.all_of(test, self.flagged(Flag.STOP))
        return self.as_one_word(value, wanted, test, is_stop=text[-1] in STOPS)

    def with_capitals(self, value: Value, text: str, wanted: np.ndarray, test: Test) -> tuple[np.ndarray, Test]:
        """Capitals have no ß and no Greek accents. So Straße finds STRASSE and the reverse, but Maße not Masse."""
        column, name = self.column(value), folding.fold_word(text, self.corpus.language)
        in_capitals = folding.as_in_capitals(name)
        if text.isupper() and re.search(f"ss|{_LOST_IN_CAPITALS}", name):
            alike = column.names.str.contains(_LOST_IN_CAPITALS) & (column.names.str.len_chars() <= len(in_capitals))
            wanted = wanted | (column.names == in_capitals).to_numpy()
            for number, other in zip(alike.arg_true(), column.names.filter(alike), strict=True):
                wanted[number] |= folding.as_in_capitals(other) == in_capitals
            return wanted, self.among(value, wanted)
        if in_capitals != name and (printed := (column.names == in_capitals).to_numpy()).any():
            capitals = steps.all_of(self.among(value, printed), self.flagged(Flag.CAPITALS))
            return wanted | printed, steps.any_of(test, capitals)
        return wanted, test


def _is_word(condition: Condition) -> bool:
    return isinstance(condition, Value) and condition.attribute == "word"


def _as_regex(text: str, value: Value) -> str:
    escaped = re.sub("[σς]", "[σς]", pl.escape_regex(text))
    return escaped.replace(r"\*", ".*") if value.syntax == "wildcard" else escaped


def _names_stop(value: Value) -> bool:
    if value.syntax == "regex":
        return bool(re.search(r"\\[.?]|(?<!\?)!|\[(?!\^)[^\]]*[.?]", value.text))
    return value.text[-1] in STOPS
