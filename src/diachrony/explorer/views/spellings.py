"""The table of standard forms, to search and to correct."""

from dataclasses import replace

import polars as pl

from diachrony.analyses.spellings.spellings import with_examples
from diachrony.corpus.standard.corrections import correct, read_corrections
from diachrony.errors import DiachronyError
from diachrony.explorer.address import Address
from diachrony.explorer.forms import Field
from diachrony.explorer.pages import Page, Posted, View
from diachrony.explorer.workspace import Workspace
from diachrony.folding import fold
from diachrony.report.sections.spellings import KINDS
from diachrony.wording import plural

_ROWS_A_PAGE = 40
# The boxes for a word that the table lacks. No printed word has a space at its start.
_NEW_PRINTED, _NEW_STANDARD = " printed", " standard"


def spellings(workspace: Workspace, address: Address) -> Page:
    result = workspace.call(address.afresh("spellings"), "spellings")
    corpus, corrections = result.corpus, read_corrections(result.corpus.store)
    table, wanted = corpus.standard.table, fold(address.get("find"), corpus.language)
    if kind := address.get("kind"):
        table = table.filter(pl.col("kind").cast(pl.String) == kind)
    if wanted:
        either = pl.col("printed", "standard").str.to_lowercase()
        table = table.filter(pl.any_horizontal(either.str.contains(wanted, literal=True)))
    first, place, links = address.page_of(table.height, _ROWS_A_PAGE)
    notes = [f"{plural(table.height, 'form')}, by kind and then by count. {place}"]
    return Page.of(
        result,
        section=replace(result.section, details=tuple, notes=[*result.analysis.notes, *notes]),
        links=links,
        template="spellings.html",
        values={
            "rows": with_examples(corpus, table.slice(first, _ROWS_A_PAGE)).rows(named=True),
            "corrections": corrections,
            "unlisted": [printed for printed in corrections if printed not in corpus.standard.table["printed"]],
            "new": (_NEW_PRINTED, _NEW_STANDARD),
        },
    )


def save(workspace: Workspace, address: Address, posted: Posted) -> None:
    typed, seen = dict(posted.typed), dict(posted.seen)
    printed, standard = (typed.pop(box, "").strip() for box in (_NEW_PRINTED, _NEW_STANDARD))
    if bool(printed) != bool(standard):
        raise DiachronyError("A new correction needs both the printed word and its standard form.")
    if printed:
        typed[printed], seen[printed] = standard, ""
    correct(workspace.corpus.store, typed, seen)


SPELLINGS = View(
    "Spellings",
    spellings,
    "spellings",
    (
        Field("find", "Find", "shew", size=18),
        Field("kind", "Kind", choices={"": "All", **{kind: titles[1] for kind, titles in KINDS.items()}}),
    ),
    marks=("page",),
    actions={"correct": save},
)
