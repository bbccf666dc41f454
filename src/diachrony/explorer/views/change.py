"""Change in the whole corpus: the divergence curve, two sides compared, style, and the variety of words."""

from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from diachrony.analysis import Tables
from diachrony.corpus.selection.periods import Periods
from diachrony.errors import DiachronyError
from diachrony.explorer.address import Address
from diachrony.explorer.forms import BY, PERIOD, Field
from diachrony.explorer.pages import Link, Page, View
from diachrony.explorer.workspace import Workspace
from diachrony.report.blocks import Block, Panel, Passages
from diachrony.report.sections import divergence

_LINES, _PASSAGES = 12, 4
_UNIT = Field(
    "unit",
    "Of",
    choices={"word": "Words", "standard": "Standard forms", "phrase": "Phrases", "lemma": "Lemmas", "pos3": "Grammar"},
)


def _lines(workspace: Workspace, lines: Address, title: str) -> Panel:
    """A sample of the concordance at an address."""
    found = workspace.call(lines, "concordance", lines.get("q"), limit=_LINES, sort="random")
    sample = f" These are {_LINES} of its lines, taken at random." if found.analysis.n_matches > _LINES else ""
    return Panel(title, found.findings[0] + sample, [Passages("", found.lines.sort("date"), aligned=True)])


def _feature(workspace: Workspace, address: Address, result: Any, feature: str) -> tuple[list[Block], list[Link]]:
    """Its curve, and its lines from the window at the chosen date in which it is commoner."""
    curve, every = result.follow(feature), address.elsewhere("search", q=result.query(feature), show="concordance")
    figure = replace(divergence.contributions_figure(curve), name="feature", title=f"“{feature}” over time")
    links = [(f"All lines of “{feature}”", every)]
    if not address.get("date"):
        return [_lines(workspace, every, f"“{feature}”"), figure], links
    sliding = result.analysis.sliding
    point = sliding.windows.nearest(address.get("date"))
    edges = Periods(sliding.windows.edges[point], sliding.windows.unit, "", "").frame.rows()
    windows = [(span, every.between(*ends)) for span, ends in zip(sliding.spans(point), edges, strict=True)]
    span, own = windows[1] if (curve["future"][point] or 0) > 0 else windows[0]
    links = [*((f"Its lines in {each}", lines) for each, lines in windows), *links]
    return [_lines(workspace, own, f"“{feature}” in {span}"), figure], links


def change(workspace: Workspace, address: Address) -> Page:
    result = workspace.call(address.changed(feature=None), "divergence", unit=_UNIT.default)
    onward = [("Compare two periods", address.elsewhere("compare")), ("Style", address.elsewhere("style"))]
    if result.analysis.groups:
        notes = [*result.section.notes, "For a date or a feature, click a point of one group, or empty --by."]
        return Page.of(result, section=replace(result.section, notes=notes), onward=onward)
    tables = Tables(**{name: partial(result.tables.__getitem__, name) for name in result.tables})
    chosen: list[Block] = []
    links: list[Link] = []
    call, python = result.call, ""
    if feature := address.get("feature"):
        chosen, links = _feature(workspace, address, result, feature)
        tables.add(contributions=partial(result.follow, feature))
        call = call.with_arguments(feature=[feature])
    if address.get("date"):
        date = result.nearest(address.get("date"))
        features, passages = result.analysis.at(date, _PASSAGES)
        blocks = divergence.at_date(result.analysis, features, passages, "date")
        text = "" if blocks else "No feature passes the test at this date. Click another."
        chosen.append(Panel(f"What changes around {date}", text, blocks))
        python = f"\nresult.at({str(date)!r})"
    return Page.of(result, call=call, tables=tables, chosen=chosen, links=links, onward=onward, python=python)


def compare(workspace: Workspace, address: Address) -> Page:
    result = workspace.call(address, "compare", address.get("first"), address.get("second"), unit=_UNIT.default)
    if not (feature := address.get("feature")):
        return Page.of(result)
    rows = result.features.filter(pl.col("feature") == feature)
    if rows.is_empty():
        raise DiachronyError(f"“{feature}” is typical of neither side. Press Show for those that are.")
    every = address.elsewhere("search", q=rows["query"][0], show="concordance")
    side = address.get(rows["direction"][0])
    links = [(f"Its lines in {each}", every.meeting(each)) for each in map(address.get, ("first", "second"))]
    return Page.of(result, chosen=[_lines(workspace, every.meeting(side), f"“{feature}” in {side}")], links=links)


def style(workspace: Workspace, address: Address) -> Page:
    onward = [("Change in grammar", address.elsewhere("change", unit="pos3"))]
    return Page.of(workspace.call(address, "style"), onward=onward)


def variety(workspace: Workspace, address: Address) -> Page:
    return Page.of(workspace.call(address, "entropy"))


CHANGE = View(
    "Change",
    change,
    "divergence",
    (
        _UNIT,
        Field("window", "Window", "10", size=4),
        Field("step", "Step", "2", size=4),
        BY,
        Field("date", "At date", size=6),
        Field("feature", "Feature", size=10, is_focus=True),
    ),
)
COMPARE = View(
    "Compare",
    compare,
    "compare",
    (Field("first", "First", "1780s", size=16), Field("second", "Second", "1800s", size=16), _UNIT),
    marks=("feature",),
    needs=("first", "second"),
    invitation="Name two sets of documents in --first and --second: decades such as 1780s, spans such as "
    "year=1750..1799, or values of a field. The buttons beside the boxes list the fields.",
)
STYLE = View(
    "Style",
    style,
    "style",
    (PERIOD, BY),
    marks=("go",),
    needs=("go",),
    invitation="Press Show for passives, nominalisations, pronouns and more over time. If the texts have no tags yet, "
    "this takes some minutes.",
)
VARIETY = View("Variety", variety, "entropy", (PERIOD, BY))
