"""Tokens and sentences.

spaCy's tokenizer looks at one run of non-space characters at a time. So each distinct run is tokenised once, and the
outcome is spread over the text with array operations.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import count
from typing import Any

import numpy as np
import polars as pl

from diachrony.errors import DiachronyError
from diachrony.stats.sampling import ranges

# spaCy takes quadratic time over a run of punctuation, so runs are cut at this length.
LONGEST_RUN = 200
LONGEST_SENTENCE = 400
_RUN = re.compile(rf"(\S{{1,{LONGEST_RUN}}})")
_UNSPACED = {"ja", "ko", "th", "vi", "zh"}
_STOPS = r"^(?:[.!?…]+|[。！？।؟])$"
_CLOSERS = ["”", "’", "»", ")", "]", '"', "'", "」"]


@cache
def _tokenizer(language: str) -> Any:
    import spacy

    try:
        blank = spacy.blank(language)
    except ImportError as error:
        raise DiachronyError(f"spaCy cannot tokenise the language {language!r} here: {error}") from error
    blank.vocab.lex_attr_getters = {}
    return blank.tokenizer


@lru_cache(maxsize=500_000)
def split_run(run: str, language: str) -> tuple[str, ...]:
    """The tokens of a run of non-space characters. They join to give the run."""
    tokenizer = _tokenizer(language)
    if language not in _UNSPACED:
        word = run[:-1] if run[-1] in ",;" else run
        if word.isascii() and word.isalpha() and word not in tokenizer.rules:
            return (word,) if word is run else (word, run[-1])
    return tuple(token.text for token in tokenizer(run))


def tokenise(texts: Sequence[str], language: str) -> pl.DataFrame:
    """One row a token: `document` (its place in `texts`), `form`, `start`, `end` and `opens_sentence`."""
    pieces = _RUN.split("\n\n".join(texts))
    gaps, runs = pieces[0:-1:2], pieces[1::2]
    run_starts = np.cumsum(np.fromiter(map(len, pieces), np.int64, len(pieces)))[0:-1:2]
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    run_numbers = np.fromiter(map(numbers.__getitem__, runs), np.int64, len(runs))
    splits = [split_run(run, language) for run in numbers]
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

    opens = np.zeros(len(which), bool)
    new_paragraph = pl.Series(gaps, dtype=pl.String).str.contains(r"\n[^\S\n]*\n").to_numpy()
    opens[(np.cumsum(n_tokens) - n_tokens)[new_paragraph]] = True
    opens[:1] = True
    opens |= _after_full_stop(forms, which, spaced=(offsets[which] == 0) | (language in _UNSPACED))
    columns = {"document": document, "form": forms.gather(which), "start": starts, "end": starts + lengths[which]}
    return pl.DataFrame({**columns, "opens_sentence": _cut_long(opens)})


def _after_full_stop(forms: pl.Series, which: np.ndarray, spaced: np.ndarray) -> np.ndarray:
    """Which tokens follow the end of a sentence. spaCy keeps the stop of a known abbreviation inside its token."""
    stop = forms.str.contains(_STOPS).to_numpy()[which]
    closer = forms.is_in(_CLOSERS).to_numpy()[which] & ~spaced
    capital = forms.str.contains(r"^[\p{Lu}\p{Lo}\"“‘«„(\[]").to_numpy()[which]
    lower = forms.str.contains(r"^[\p{Ll}\d]").to_numpy()[which]
    long = (forms.str.len_chars() > 4).to_numpy()[which]
    ended = stop | (closer & np.roll(stop, 1))
    # After a short word, a stop before a lower-case word or a number is more likely an abbreviation: "vol. ii".
    return np.roll(ended, 1) & spaced & (capital | (lower & np.roll(stop, 1) & np.roll(long, 2)))


def _cut_long(opens: np.ndarray) -> np.ndarray:
    places = np.arange(len(opens))
    return (places - np.maximum.accumulate(np.where(opens, places, 0))) % LONGEST_SENTENCE == 0
