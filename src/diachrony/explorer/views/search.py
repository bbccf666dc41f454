"""Queries: their frequency, their lines and their collocates."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from diachrony.analyses.lookup.concordance import SORTS
from diachrony.corpus.search.matching.parsing import either
from diachrony.explorer.address import Address
from diachrony.explorer.forms import BY, PERIOD, Field
from diachrony.explorer.pages import Link, Page, View
from diachrony.explorer.workspace import Workspace

LINES_A_PAGE, _LINES_A_PART = 40, 100_000
_SHOW = {"frequency": "Frequency", "concordance": "Concordance", "collocates": "Collocates"}


def ways_on(address: Address, query: str) -> list[Link]:
    """The other views of one query."""
    showing = address.get("show", "frequency") if address.view == "search" else address.view
    targets = {show: (title, address.about(query, "search", show=show)) for show, title in _SHOW.items()}
    targets |= {"senses": ("Senses", address.about(query, "senses")), "term": ("Usage", address.about(query, "term"))}
    return [(f"{title} of “{query}”", target) for name, (title, target) in targets.items() if name != showing]


def search(workspace: Workspace, address: Address) -> Page:
    queries, show = address.listed("q") or [""], address.get("show", "frequency")
    onward = ways_on(address, either(queries))
    if show == "collocates":
        return Page.of(workspace.call(address, "collocates", either(queries)), onward=onward)
    if show != "concordance":
        return Page.of(workspace.call(address, "frequency", *queries), onward=onward)
    skip = (max(1, address.number("page", 1)) - 1) * LINES_A_PAGE
    result = workspace.call(address, "concordance", either(queries), limit=LINES_A_PAGE, skip=skip)
    n_lines = result.analysis.n_matches
    first, place, links = address.page_of(n_lines, LINES_A_PAGE)
    if first != skip:
        return search(workspace, address.changed(page=first // LINES_A_PAGE + 1))
    whole = result.call.with_arguments(limit=None, skip=0)

    def parts() -> Iterator[pl.DataFrame]:
        for start in range(0, max(n_lines, 1), _LINES_A_PART):
            yield whole.run(corpus=result.corpus, limit=_LINES_A_PART, skip=start, where=None, exclude=None).lines

    notes = [*result.analysis.notes, f"{place} Click a match to read its document."]
    section = replace(result.section, notes=notes)
    return Page(section, whole, result.corpus, streams={"lines": parts}, links=links, onward=onward)


SEARCH = View(
    "Search",
    search,
    {each: each for each in _SHOW},
    (
        Field("q", "Queries", "air; fixed air; phlogist*", size=24),
        Field("show", "Show", choices=_SHOW),
        PERIOD,
        BY,
        Field("sort", "Sort lines by", choices={each: each.capitalize() for each in SORTS}),
        Field("near", "Lines that also have"),
    ),
    marks=("page",),
    needs=("q",),
    invitation="Type a word, a phrase, a prefix such as phlogist*, air NEAR/5 water, or CQL such as "
    '[lemma="be"] []{0,2} [tag="VBN"]. Join spellings with | and separate queries with a semicolon.',
)
