"""Words in the languages that write no spaces. Each has its library, which an extra installs."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any

lazy import rjieba
lazy import sudachipy
lazy from pythainlp.tokenize import word_tokenize

from diachrony.corpus.words.languages import language_name
from diachrony.errors import DiachronyError

SUDACHI_CHARACTERS = 12_000  # It takes 48 kB at a time.
# For each language, its extra and the modules that this brings.
_EXTRAS = {"zh": ("cjk", ["rjieba"]), "ja": ("cjk", ["sudachipy", "sudachidict_core"]), "th": ("thai", ["pythainlp"])}


def missing_extra(language: str) -> str | None:
    """What to install, if the language needs a library that is not there."""
    extra, modules = _EXTRAS.get(language, ("", []))
    if all(map(find_spec, modules)):
        return None
    return (
        f"Dividing {language_name(language)} into words needs the extra `{extra}`. "
        f'In your clone of Diachrony, run: pip install ".[{extra}]"'
    )


def require_extra(language: str) -> None:
    if message := missing_extra(language):
        raise DiachronyError(message)


@cache
def sudachi() -> Any:
    """The Japanese analyser, with the short units of the national corpora."""
    return sudachipy.Dictionary().tokenizer(mode=sudachipy.SplitMode.A)


@cache
def segmenter(language: str) -> Callable[[str], list[str]] | None:
    """A function from a stretch of unspaced script to its words. None where characters must stand for words."""
    if language not in _EXTRAS or missing_extra(language):
        return None
    if language == "zh":
        return rjieba.cut
    if language == "ja":
        return lambda text: [word.surface() for word in sudachi().tokenize(text) if word.surface()]
    return word_tokenize
