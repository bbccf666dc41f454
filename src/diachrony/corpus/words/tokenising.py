"""Text to tokens. A token is a run of letters and digits, or a mark of punctuation.

No token spans a space. So each distinct run of non-space characters is split once, and the outcome is spread over the
text with array operations. Only abbreviations, and words with an apostrophe, differ by language.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, count, pairwise
from typing import Any

import numpy as np
import polars as pl
lazy import regex
lazy import spacy

from diachrony.corpus.words import english
from diachrony.corpus.words.characters import LETTER_OR_DIGIT, MARK, RAISED_LETTER, UNSPACED
from diachrony.corpus.words.languages import is_known_to_spacy
from diachrony.corpus.words.segmenting import segmenter
from diachrony.corpus.words.sentences import sentence_openings
from diachrony.folding import APOSTROPHES
from diachrony.stats.sampling import ranges

LONGEST_TOKEN = 200
# One raised letter after a word is a note's mark. In yᵉ and Majᵗʸ it is part of the word.
_NOTE_LETTER = rf"(?<=[\p{{Lu}}\p{{Ll}}]{{3}}){RAISED_LETTER}(?!\p{{L}})"
_WITHIN_WORD = (
    rf"(?!{_NOTE_LETTER}){LETTER_OR_DIGIT}|{MARK}"
    rf"|(?<!\d)[{APOSTROPHES}](?=[{LETTER_OR_DIGIT}&&\p{{L}}])"
    r'|(?<=[lL])·(?=[lL])|(?<=\p{Hebrew})["״׳](?=\p{Hebrew})'
)
_CASED = r"[\p{Lu}\p{Ll}]"
_WORD_ENDS = rf"(?!{LETTER_OR_DIGIT}|{MARK})"
_TOKEN = (
    rf"(?P<initials>{_CASED}(?:\.{_CASED}){{1,50}}{_WORD_ENDS}(?:\.(?!\.))?)"
    rf"|(?P<word>(?:\d{{1,50}}(?:[.,]\d{{1,9}}){{1,9}}|{LETTER_OR_DIGIT})(?:{_WITHIN_WORD}){{0,{LONGEST_TOKEN - 1}}})"
    r"(?P<stop>\.(?!\.))?"
    rf"|(?P<unspaced>{UNSPACED}(?:{UNSPACED}|{MARK}){{0,4000}})"
    rf"|{english.CLITIC}{_WORD_ENDS}(?![{APOSTROPHES}])"
    rf"|(?P<repeated>[-._=*~])(?P=repeated){{1,{LONGEST_TOKEN - 1}}}|[⁰¹²³⁴-⁹]{{1,9}}|.{MARK}{{0,9}}"
)
_APOSTROPHE = re.compile(f"[{APOSTROPHES}]")
_RUN = re.compile(r"(\S+)")
# spaCy's own tokenizers for these need other programs, and know no abbreviations.
_WITHOUT_RULES = ("ja", "ko", "th", "vi", "zh")
_SUFFIX_AFTER_APOSTROPHE = ("tr", "az")


@cache
def compiled(pattern: str) -> Any:
    """A pattern with Unicode's classes. Most commands need none, and are spared the time."""
    return regex.compile(pattern, regex.V1)


@cache
def _spacy_tokenizer(language: str) -> Any:
    has_rules = is_known_to_spacy(language) and language not in _WITHOUT_RULES
    blank = spacy.blank(language if has_rules else "xx")
    blank.vocab.lex_attr_getters = {}
    return blank.tokenizer


@cache
def _abbreviations(language: str) -> frozenset[str]:
    """The words that keep a following stop in their token, also in capitals. German's `3. Mai` is one too."""
    listed: frozenset[str] | set[str] = english.ABBREVIATIONS
    if language != "en":
        tokenizer = _spacy_tokenizer(language)
        ordinals = {str(number) for number in range(100) if len(tokenizer(f"{number}.")) == 1}
        listed = {form[:-1] for form in tokenizer.rules if form.endswith(".")} | ordinals
    return frozenset(listed | {form.upper() for form in listed})


def _split_word(word: str, language: str) -> list[str]:
    """A word in the pieces that taggers expect, such as `l'`, `air`, whatever its letter case and apostrophe."""
    if language == "en":
        return english.split_word(word)
    apostrophe = _APOSTROPHE.search(word)
    if apostrophe is None:
        return [word]
    if language in _SUFFIX_AFTER_APOSTROPHE:
        return [word[: apostrophe.start()], word[apostrophe.start() :]]
    lower = "".join(character.lower()[0] for character in _APOSTROPHE.sub("'", word))
    ends = accumulate((len(token) for token in _spacy_tokenizer(language)(lower)), initial=0)
    return [word[start:end] for start, end in pairwise(ends)]


def _split_run(run: str, language: str) -> Iterator[str]:
    for match in compiled(_TOKEN).finditer(run):
        if stretch := match["unspaced"]:
            yield from (segmenter(language) or compiled(r".\p{M}*").findall)(stretch)
        elif not (word := match["word"]) or (
            match["stop"] and (word in _abbreviations(language) or (len(word) == 1 and word.isupper()))
        ):
            yield match[0]
        else:
            yield from _split_word(word, language)
            if match["stop"]:
                yield "."


@lru_cache(maxsize=500_000)
def _split_short_run(run: str, language: str) -> tuple[str, ...]:
    word = run[:-1] if run[-1] in ",;" else run
    if word.isascii() and word.isalpha() and word.lower() != "cannot":
        return (word,) if word is run else (word, run[-1])
    return tuple(_split_run(run, language))


def tokenise(texts: Sequence[str], language: str) -> pl.DataFrame:
    """One row a token: `document` (its place in `texts`), `form`, `start`, `end` and `opens_sentence`."""
    pieces = _RUN.split("\n\n".join(texts))
    gaps, runs = pieces[0:-1:2], pieces[1::2]
    run_starts = np.cumsum(np.fromiter(map(len, pieces), np.int64, len(pieces)))[0:-1:2]
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    run_numbers = np.fromiter(map(numbers.__getitem__, runs), np.int64, len(runs))
    splits = [_split_short_run(run, language) if len(run) < 40 else tuple(_split_run(run, language)) for run in numbers]
    forms = pl.Series([form for split in splits for form in split], dtype=pl.String)
    widths = np.fromiter(map(len, splits), np.int64, len(splits))
    firsts = np.cumsum(widths) - widths
    lengths = forms.str.len_chars().to_numpy().astype(np.int64)
    offsets = np.cumsum(lengths) - lengths
    offsets -= np.repeat(offsets[firsts], widths)

    n_tokens = widths[run_numbers]
    which = ranges(firsts[run_numbers], n_tokens)
    starts = np.repeat(run_starts, n_tokens) + offsets[which]
    text_starts = np.cumsum([0, *(len(text) + 2 for text in texts)])
    document = np.searchsorted(text_starts, starts, "right") - 1
    starts -= text_starts[document]

    opens_paragraph = np.zeros(len(which), bool)
    after_blank_line = pl.Series(gaps, dtype=pl.String).str.contains(r"\n[^\S\n]*\n").to_numpy()
    opens_paragraph[(np.cumsum(n_tokens) - n_tokens)[after_blank_line]] = True
    opens_paragraph[:1] = True
    opens = sentence_openings(
        forms, which, spaced=offsets[which] == 0, opens_paragraph=opens_paragraph, language=language
    )
    columns = {"document": document, "form": forms.gather(which), "start": starts, "end": starts + lengths[which]}
    return pl.DataFrame({**columns, "opens_sentence": opens})
