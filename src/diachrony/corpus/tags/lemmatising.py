"""Lemmas from a dictionary, for the languages that have no spaCy pipeline."""

from importlib import metadata
from itertools import pairwise

import numpy as np
import polars as pl
lazy from simplemma import lemmatize
lazy from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from diachrony.corpus.words import segmenting

_SIMPLEMMA_CODES = {"bs": "hbs", "hr": "hbs", "sr": "hbs"}


def dictionary_for(language: str) -> str | None:
    """The name and version of the language's dictionary, if it has one."""
    if language == "ja":
        segmenting.require_extra(language)
        return f"Sudachi {metadata.version('sudachidict_core')}"
    return f"simplemma {metadata.version('simplemma')}" if simplemma_code(language) else None


def simplemma_code(language: str) -> str | None:
    code = _SIMPLEMMA_CODES.get(language, language)
    return code if code in SUPPORTED_LANGUAGES else None


def look_up(tokens: pl.DataFrame, language: str) -> pl.DataFrame:
    """`lemma`, `tag` and `pos` for each token. Only Japanese gets tags."""
    lemmas, tags = _japanese(tokens) if language == "ja" else (_simplemma(tokens["form"], language), None)
    return pl.DataFrame({"lemma": lemmas, "tag": tags, "pos": None}, dict.fromkeys(["lemma", "tag", "pos"], pl.String))


def _simplemma(forms: pl.Series, language: str) -> pl.Series:
    code = _SIMPLEMMA_CODES.get(language, language)
    return forms.replace({form: lemmatize(form, code) for form in forms.unique() if form[0].isalpha()})


def _japanese(tokens: pl.DataFrame) -> tuple[list[str], list[str | None]]:
    """Each sentence is analysed whole. A token that is no word of that analysis is its own lemma."""
    forms = tokens["form"].to_list()
    lemmas, tags = forms.copy(), list[str | None]([None] * len(forms))
    for first, stop in pairwise([*tokens["opens_sentence"].arg_true(), len(forms)]):
        edges = np.cumsum([0, *map(len, forms[first:stop])]).tolist()
        places = {span: first + number for number, span in enumerate(pairwise(edges))}
        for word in segmenting.sudachi().tokenize("".join(forms[first:stop])[: segmenting.SUDACHI_CHARACTERS]):
            if (place := places.get((word.begin(), word.end()))) is not None:
                lemmas[place], tags[place] = word.dictionary_form(), word.part_of_speech()[0]
    return lemmas, tags
