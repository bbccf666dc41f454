"""A traced term, the shifts in its usage, and the names of its clusters."""

from typing import Any

from diachrony.explorer.address import Address
from diachrony.explorer.forms import BY, PERIOD, Field
from diachrony.explorer.pages import Page, Posted, View
from diachrony.explorer.views.naming import Nameable, box_for, save_names
from diachrony.explorer.views.search import ways_on
from diachrony.explorer.workspace import Workspace
from diachrony.report.sections.term import peak_panel


def _traced(workspace: Workspace, address: Address) -> Any:
    return workspace.call(address.changed(explain=None), "term", address.get("q"))


def term(workspace: Workspace, address: Address) -> Page:
    result, date, group = _traced(workspace, address), address.get("explain"), address.get("group")
    chosen = [peak_panel(result.explain(date, group or None), group)] if date else []
    nameable = [
        Nameable(f"Cluster {' + '.join(own.split())}", box_for("cluster", own.split()), name if is_named else "", words)
        for own, name, is_named, words in result.clusters.select("fitted_clusters", "name", "is_named", "words").rows()
    ]
    return Page.of(
        result,
        chosen=chosen,
        call=result.call.with_arguments(explain=date) if date and not group else result.call,
        python=f"\nresult.explain({date!r}, {group!r})" if date and group else "",
        onward=ways_on(address, address.get("q")),
        template="names.html",
        values={"nameable": nameable, "file": result.analysis.names_file, "merges": True},
    )


def name(workspace: Workspace, address: Address, posted: Posted) -> None:
    save_names(_traced(workspace, address), posted)


TERM = View(
    "Term",
    term,
    "term",
    (
        Field("q", "Term", "a word or phrase", size=16),
        PERIOD,
        BY,
        Field("clusters", "Clusters", "10", size=3),
        Field("max_usages", "Usages", "5000", size=5),
        Field("near", "Compare with"),
        Field("explain", "Explain date", size=6, is_focus=True),
    ),
    marks=("group",),
    needs=("q",),
    invitation="Type a term to trace how its use changes. The first run takes up to a few minutes, and you can use "
    "the other pages meanwhile.",
    actions={"name": name},
)
