"""Dates in any language, put into English words by the names that Unicode's locale data give."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

lazy import regex
lazy from babel import Locale, UnknownLocaleError

from diachrony.sources.options import NeedsOption

ENGLISH = "january february march april may june july august september october november december".split()  # noqa: SIM905
# The languages that have stop words or lemmas.
LANGUAGES = """
    af am ar ast az bg bn bo bs ca cs cy da de dsb el en es et eu fa fi fil fo fr ga gd gl gu gv he hi hr hsb ht
    hu hy id is it ja ka kn ko ku ky lb lg lij lt lv mk ml mr ms nb ne nl nn pl pt ro ru sa se si sk
    sl sq sr sv sw ta te th ti tn tr tt uk ur vi yo zh
""".split()  # noqa: SIM905


def unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def _words(text: str) -> list[str]:
    return list(regex.findall(r"[\p{L}\p{M}]+|\d+", unaccented(text.lower())))


@cache
def _names(language: str) -> tuple[dict[str, int], frozenset[str]]:
    """The language's months, and the other words of its dates: days of the week, "de", "года"."""
    try:
        locale = Locale.parse({"tl": "fil", "kmr": "ku"}.get(language, language))
    except UnknownLocaleError, ValueError:
        return {}, frozenset()
    widths = [(context, width) for context in ("format", "stand-alone") for width in ("abbreviated", "wide")]
    # Hebrew, Kurdish and Tibetan attach a particle to the month of a whole date.
    attached = regex.search(r"([^\x00-\x7f]*)MMMM('\w+'|[^\x00-\x7f]*)", locale.date_formats["long"].pattern)
    months = {
        " ".join(_words(before + name + after.strip("'"))): number
        for before, after in {("", ""), attached.groups() if attached else ("", "")}
        for context, width in widths
        for number, name in locale.months[context][width].items()
    }
    patterns = " ".join(locale.date_formats[width].pattern for width in ("full", "long"))
    others = [
        *regex.findall(r"'[^']*'|[^\x00-\x7f]+", patterns),
        *(name for context, width in widths for name in locale.days[context][width].values()),
        *locale.eras["abbreviated"].values(),
    ]
    before_era = set(_words(locale.eras["abbreviated"][0])) - set(_words(locale.eras["abbreviated"][1]))
    fillers = frozenset(word for each in others for word in _words(each)) - before_era
    return {name: number for name, number in months.items() if not name.isdecimal()}, fillers


def _in_language(words: str, language: str) -> str | None:
    """The date, if it has a month of this language, and no word that its dates lack."""
    months, fillers = _names(language)
    for name in sorted((name for name in months if f" {name} " in words), key=len, reverse=True)[:1]:
        before, _, after = words.partition(f" {name} ")
        parts = [word for word in (*before.split(), "", *after.split()) if word not in fillers]
        if all(word.isdecimal() for word in parts if word):
            return " ".join(word or ENGLISH[months[name] - 1] for word in parts)
    return None


def in_english(written: str, language: str | None) -> str | None:
    """The corpus's `language` decides where others differ, as Polish and Croatian do on listopad."""
    words = f" {' '.join(_words(written))} "
    if language and (own := _in_language(words, language)):
        return own
    readings = defaultdict(list)
    for other in LANGUAGES:
        if reading := _in_language(words, other):
            readings[reading].append(other)
    if len(readings) > 1:
        codes = " or ".join(f"--language {languages[0]}" for languages in readings.values())
        raise NeedsOption(f"The month of {written!r} depends on its language. Give {codes}.")
    return next(iter(readings), None)
