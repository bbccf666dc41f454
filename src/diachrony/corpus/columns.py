"""Any field of the tokens as a column: printed, standard, tagged, or put together from those."""

from dataclasses import replace

import numpy as np
import polars as pl

from diachrony.corpus.search import index, phrases, senses
from diachrony.corpus.search.index import Column
from diachrony.corpus.standard.layer import standard_of
from diachrony.corpus.store.layout import Store
from diachrony.corpus.tags import tagging

_TAGGED = ("lemma", "tag", "pos", "grammar")


def column(store: Store, name: str, shards: pl.Series) -> Column:
    """The column is complete at least in the named shards."""
    if name == "sense":
        return senses.column(store)
    if name in ("token", "cased token", "cased word"):
        return index.column(store, name)
    standard = standard_of(store)
    if name in _TAGGED:
        found = tagging.column(store, name, shards)
    elif name == "standard":
        found = standard.column()
    else:
        found = index.column(store, "word")
        found = phrases.column(store, found) if name == "phrase" else found

    def completed() -> Column:
        if name in ("word", "phrase"):
            return replace(found, debris=lambda: standard.debris(in_print=True))
        is_split = found.is_split.copy()
        is_split[found.ids[standard.continued]] = True
        return replace(found, is_split=is_split & (np.arange(len(is_split)) > 0), debris=standard.debris)

    if name in ("tag", "pos", "grammar"):
        return found
    return store.remembered(("column", name, found.key, standard.key), completed)
