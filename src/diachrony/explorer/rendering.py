"""Pages as HTML, inside the frame that has the navigation, the boxes and the remedies in force."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from diachrony.api.results import describe
from diachrony.errors import DiachronyError
from diachrony.explorer import forms, views
from diachrony.explorer.address import Address
from diachrony.explorer.links import Links
from diachrony.explorer.pages import Page, View
from diachrony.explorer.workspace import Workspace
from diachrony.report import page as report

_SCRIPTS = ("token.js", "forms.js", "clicks.js", "jobs.js", "chooser.js", "pins.js", "drop.js")
STATIC: dict[str, Callable[[], str]] = {
    "style.css": lambda: _text("report", "style.css") + _text("explorer", "explorer.css"),
    "vega.js": report.chart_script,
    "explorer.js": lambda: "\n".join([*(_text("explorer", each) for each in _SCRIPTS), _text("report", "charts.js")]),
}


def _text(package: str, name: str) -> str:
    return (files(f"diachrony.{package}") / "templates" / name).read_text(encoding="utf-8")


@cache
def _templates() -> jinja2.Environment:
    loaders = [jinja2.PackageLoader(f"diachrony.{package}") for package in ("explorer", "report")]
    return report.templates().overlay(loader=jinja2.ChoiceLoader(loaders))


def locked_out() -> str:
    return _templates().get_template("locked.html").render()


def links_of(view: View, address: Address, workspace: Workspace | None = None) -> Links:
    pins = workspace.collection.read() if workspace else {}
    pinned = frozenset(name for name, pin in pins.items() if not pin.is_removed)
    return Links(address, view.boxes(address), pinned)


def page_html(view: View, address: Address, workspace: Workspace | None, page: Page) -> str:
    address = address.changed(**page.carried)
    call, remarks = None, []
    if workspace and page.call:
        call, remarks = workspace.repeatable(page.call), workspace.chosen(address)[1]
    values = {"page": page, "address": address, "links": links_of(view, address, workspace), **page.values}
    body = _templates().get_template(page.template).render(**values, call=call, remarks=remarks)
    return frame(view, address, workspace, body=Markup(body), documents=page.corpus)


def frame(view: View, address: Address, workspace: Workspace | None, **content: Any) -> str:
    """`content` is a `body` about some `documents`, a `message`, an `error` or a `job`."""
    values = {"job": None, "body": None, "documents": None, "message": None, "error": None, **content}
    values |= {"fields": {}, "remedies": {}, "defaults": {}, "about": ""}
    if workspace:
        try:
            values |= {"remedies": workspace.remedies.read(), "defaults": workspace.remedies.options()}
            corpus = workspace.corpus.with_topic_model(address.get("topic_model"))
            values["fields"] = {name: name for name in corpus.fields}
        except DiachronyError as error:
            values["error"] = values["error"] or str(error)
        values["about"] = describe(values["documents"]) if values["documents"] else ""
    return (
        _templates()
        .get_template("frame.html")
        .render(
            **values,
            view=view,
            views=views.VIEWS,
            address=address,
            workspace=workspace,
            links=links_of(view, address),
            metadata=forms.METADATA,
        )
    )
