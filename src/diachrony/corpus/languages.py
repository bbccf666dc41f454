"""What a language decides: the tagging pipeline, the stop words and the default encoder."""

import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from diachrony.errors import DiachronyError

NAMES = {
    "ca": "Catalan",
    "da": "Danish",
    "de": "German",
    "el": "Greek",
    "en": "English",
    "es": "Spanish",
    "fi": "Finnish",
    "fr": "French",
    "it": "Italian",
    "la": "Latin",
    "nb": "Norwegian",
    "nl": "Dutch",
    "pl": "Polish",
    "pt": "Portuguese",
    "ro": "Romanian",
    "ru": "Russian",
    "sv": "Swedish",
    "zh": "Chinese",
}
_ENCODERS = {"en": "google-bert/bert-base-uncased", "de": "google-bert/bert-base-german-cased"}
_MULTILINGUAL = "google-bert/bert-base-multilingual-cased"


def _stop_word_file(code: str) -> Path:
    # Found without importing spaCy, which takes seconds.
    spec = find_spec("spacy")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "lang" / code / "stop_words.py"


def language_code(given: str) -> str:
    """The code for a language given by code (`de`, `de-AT`) or English name."""
    code = given.strip().lower().replace("_", "-").split("-")[0]
    code = {name.lower(): known for known, name in NAMES.items()}.get(code, code)
    if not (code.isalpha() and _stop_word_file(code).is_file()):
        raise DiachronyError(f"--language {given!r} is unknown. Give a code that spaCy has, such as en, de, fr or la.")
    return code


def language_name(code: str) -> str:
    return NAMES.get(code, code)


@cache
def stop_words(code: str) -> frozenset[str]:
    """spaCy's stop words, in lower case."""
    return frozenset(word.lower() for word in runpy.run_path(str(_stop_word_file(code)))["STOP_WORDS"])


def default_pipeline(code: str) -> str:
    return f"{code}_core_{'web' if code in ('en', 'zh') else 'news'}_sm"


def default_encoder(code: str) -> str:
    return _ENCODERS.get(code, _MULTILINGUAL)
