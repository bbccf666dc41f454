"""What a language decides: the tagging pipeline, the stop words and the default encoder."""

import runpy
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

lazy import langcodes

from diachrony.errors import DiachronyError
from diachrony.folding import fold_word

# The languages whose spaCy pipeline can be fetched and needs no further package.
WITH_PIPELINE = frozenset("ca da de el en es fi fr hr it ko lt mk nb nl pl pt ro sl sv zh".split())  # noqa: SIM905
# spaCy knows these languages under another code than the standard prefers.
_SPACY_CODES = {"no": "nb", "fil": "tl", "ku": "kmr"}
_ENCODERS = {"en": "google-bert/bert-base-uncased", "de": "google-bert/bert-base-german-cased"}
_MULTILINGUAL = "google-bert/bert-base-multilingual-cased"


def _stop_word_file(code: str) -> Path:
    # Found without importing spaCy, which takes seconds.
    spec = find_spec("spacy")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "lang" / code / "stop_words.py"


def is_known_to_spacy(code: str) -> bool:
    return code.isalpha() and _stop_word_file(code).is_file()


def language_code(given: str) -> str:
    """The code for a language given by a code (`de`, `de-AT`, `deu`, `ger`) or a name (`German`, `Deutsch`)."""
    text = given.strip().lower()
    if is_known_to_spacy(text):
        return text
    with suppress(LookupError):
        is_code = langcodes.tag_is_valid(text)
        language = langcodes.Language.get(text) if is_code else langcodes.find(text)
        if code := language.prefer_macrolanguage().language:
            return _SPACY_CODES.get(code, code)
    raise DiachronyError(f"--language {given!r} is unknown. Give a code or a name, such as en, deu or Latin.")


def language_name(code: str) -> str:
    return "Norwegian" if code == "nb" else langcodes.Language.get(code).display_name()


@cache
def stop_words(code: str) -> frozenset[str]:
    """spaCy's stop words, folded, and none for a language that it lacks."""
    if not is_known_to_spacy(code):
        return frozenset()
    words = {fold_word(word, code) for word in runpy.run_path(str(_stop_word_file(code)))["STOP_WORDS"]}
    if code == "en":  # spaCy lists the halves of don't and won't.
        words |= {f"{word}n't" for word in [*words, "wo", "sha", "ai", "need", "ought"]}
    return frozenset(words)


def default_pipeline(code: str) -> str:
    return f"{code}_core_{'web' if code in ('en', 'zh') else 'news'}_sm"


def default_encoder(code: str) -> str:
    return _ENCODERS.get(code, _MULTILINGUAL)
