"""Any field of the tokens as a column: printed, standard, tagged, or put together from those."""

from dataclasses import replace

import polars as pl

from diachrony.corpus.search import index, phrases, senses
from diachrony.corpus.search.index import Column
from diachrony.corpus.standard.layer import standard_of, version_of
from diachrony.corpus.store.layout import Store
from diachrony.corpus.tags import tagging


def column(store: Store, name: str, shards: pl.Series) -> Column:
    """The column is complete at least in the named shards."""
    match name:
        case "sense":
            return senses.column(store)
        case "tag" | "pos" | "grammar":
            return tagging.column(store, name, shards)
        case "lemma":
            return _of_standard_forms(store, tagging.column(store, name, shards))
        case "standard":
            return _of_standard_forms(store, standard_of(store).column())
        case "word":
            return _of_print(store, index.column(store, name))
        case "phrase":
            return _of_print(store, phrases.column(store, index.column(store, "word")))
    return index.column(store, name)


def _of_print(store: Store, found: Column) -> Column:
    """With its debris, which is looked up only if it is asked for."""
    name = ("printed", found.key, version_of(store))
    return store.remembered(name, lambda: replace(found, debris=lambda: standard_of(store).debris(in_print=True)))


def _of_standard_forms(store: Store, found: Column) -> Column:
    """With its debris, and with the words marked that the print has broken somewhere."""

    def completed() -> Column:
        standard, is_split = standard_of(store), found.is_split.copy()
        is_split[found.ids[standard.continued]] = True
        is_split[0] = found.is_split[0]
        return replace(found, is_split=is_split, debris=standard.debris)

    return store.remembered(("standard", found.key, version_of(store)), completed)
