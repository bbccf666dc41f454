"""A document's text, opened at a match."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.passages import citations, passages
from diachrony.corpus.search.query import search
from diachrony.explorer.address import Address
from diachrony.explorer.pages import Page, View
from diachrony.explorer.pinning import end_of
from diachrony.explorer.workspace import Workspace
from diachrony.report import cells
from diachrony.report.blocks import Section

CHARACTERS_A_PAGE = 60_000


@dataclass(frozen=True)
class Piece:
    """Some of the text. `page` is the number of a printed page that starts with it."""

    text: str
    is_match: bool
    page: int | None


def _match(corpus: Corpus, place: int, address: Address) -> tuple[int, str]:
    """The offset and the words of the match that the address names, or of its query's first."""
    if address.get("q"):
        own = corpus.subset(np.arange(len(corpus)) == place)
        if len(hits := search(own, address.get("q")).hits()):
            return passages(own, hits[:1]).select("offset", "match").row(0)
    return max(address.number("offset", 0), 0), address.get("match")


def document(workspace: Workspace, address: Address) -> Page:
    corpus, identifier = workspace.corpus.whole.with_topic_model(address.get("topic_model")), address.get("id")
    place, text, pages = corpus.row(identifier), corpus.text(identifier), corpus.page_offsets(identifier)
    start, match = _match(corpus, place, address)
    end = end_of(text, start, match)
    first = min(max(0, address.number("first", start - CHARACTERS_A_PAGE // 2)), max(len(text) - 1, 0))
    stop = min(first + CHARACTERS_A_PAGE, len(text))
    cuts = sorted({first, stop, *(each for each in (start, end, *pages) if first < each < stop)})
    pieces = [
        Piece(text[low:high], start <= low < end, bisect_right(pages, low) if low in pages else None)
        for low, high in pairwise(cuts)
    ]
    steps = [("Earlier text", max(0, first - CHARACTERS_A_PAGE))] if first > 0 else []
    if stop < len(text):
        steps.append(("Later text", stop))
    fields = corpus.documents.row(place, named=True)
    row = fields | citations(corpus, np.array([place])).row(0, named=True)
    notes = [f"{name}: {fields[name]}" for name in corpus.fields if fields[name] and name not in ("author", "title")]
    if end > start and (page := bisect_right(pages, start)):
        notes.append(f"The match is on page {page}.")
    return Page(
        Section(row["title"] or identifier, [], notes=[cells.reference(row | {"title": None}), *notes]),
        links=[(label, address.changed(first=each)) for label, each in steps],
        template="document.html",
        values={"pieces": pieces, "first": first},
    )


DOCUMENT = View("Document", document, marks=("id", "offset", "match", "q", "first"))
