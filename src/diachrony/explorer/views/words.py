"""The vocabulary: its map and its neighbours, and the words that changed."""

from dataclasses import replace

from diachrony.corpus.search.matching.parsing import in_any_spelling
from diachrony.explorer.address import Address
from diachrony.explorer.forms import PERIOD, Field
from diachrony.explorer.pages import Page, View
from diachrony.explorer.views.search import ways_on
from diachrony.explorer.workspace import Workspace
from diachrony.report.blocks import Block, Panel
from diachrony.report.sections import scan, vectors

_SHOW = {"map": "Map and neighbours", "scan": "Words that changed"}


def _scan(workspace: Workspace, address: Address) -> Page:
    result, word = workspace.call(address, "scan"), address.get("word")
    if not word:
        return Page.of(result)
    if word in result.passages["word"]:
        panel = scan.word_panel(result.tables, word)
    else:
        panel = Panel(f"“{word}”", "The scan did not test this word.", [])
    links = [(f"Neighbours of “{word}”", address.changed(show=None)), *ways_on(address, in_any_spelling(word))]
    return Page.of(result, chosen=[panel], links=links)


def _map(workspace: Workspace, address: Address) -> Page:
    """The section opens with its map and ends with its words. Those that are asked for go to the top."""
    asked = address.get("word").replace(";", " ").replace(",", " ").split()
    result = workspace.call(address.changed(word=None), "vectors", word=asked)
    if result.analysis.groups:
        return Page.of(result)
    slider = address.number("slider", 0) if address.get("slider") else None
    marked, blocks = result.analysis.settings.words, result.section.blocks
    maps: list[Block] = [vectors.map_figure(result.map, marked, slider)] if result.map.height else []
    if not asked:
        return Page.of(result, section=replace(result.section, details=lambda: [*maps, *blocks[len(maps) :]]))
    chosen = list(vectors.word_blocks(result.tables))
    return Page.of(
        result,
        section=replace(result.section, details=lambda: blocks[len(maps) : -len(chosen)]),
        chosen=[*maps, *chosen],
        links=[link for word in asked for link in ways_on(address, in_any_spelling(word))],
    )


def words(workspace: Workspace, address: Address) -> Page:
    return _scan(workspace, address) if address.get("show") == "scan" else _map(workspace, address)


WORDS = View(
    "Words",
    words,
    {"map": "vectors", "scan": "scan"},
    (Field("show", "Show", choices=_SHOW), Field("word", "Words", "current stream", size=22), PERIOD),
    marks=("go", "slider"),
    needs=("go",),
    invitation="Press Show for a map of the vocabulary, or for the words that changed most. Type two words for their "
    "distance over time. The first run trains word vectors, which takes some minutes.",
)
