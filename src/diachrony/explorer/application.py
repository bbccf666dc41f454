"""Requests to responses: pages, their exports, the progress of jobs, and names."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl

import jinja2
from markupsafe import Markup
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from diachrony.api.results import describe
from diachrony.charts.files import FORMATS, render
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.store.fields import as_cells
from diachrony.errors import DiachronyError
from diachrony.explorer.guard import Guard
from diachrony.explorer.jobs import Job, Jobs
from diachrony.explorer.views import VIEWS, Page
from diachrony.explorer.workspace import Address, Workspace
from diachrony.report import page as pages

_PATIENCE = 1.0
_NOT_PARAMETERS = ("token", "table", "figure", "format", "status")
_STATIC: dict[str, Callable[[], str]] = {
    "style.css": lambda: _text("report", "style.css") + _text("explorer", "explorer.css"),
    "vega.js": pages.chart_script,
    "explorer.js": lambda: _text("report", "charts.js") + _text("explorer", "explorer.js"),
}


def _text(package: str, name: str) -> str:
    return (files(f"diachrony.{package}") / "templates" / name).read_text(encoding="utf-8")


@cache
def _templates() -> jinja2.Environment:
    loaders = [jinja2.PackageLoader(f"diachrony.{package}") for package in ("explorer", "report")]
    return pages.templates().overlay(loader=jinja2.ChoiceLoader(loaders))


class Explorer:
    def __init__(self, corpus: Corpus, model: str | None, token: str) -> None:
        self.workspace, self.jobs, self.token = Workspace(corpus, model), Jobs(), token

    def application(self) -> ASGIApp:
        routes = [
            Route("/static/{name}", self.static),
            Route("/", self.show),
            Route("/{view:path}", self.show),
            Route("/{view}", self.act, methods=["POST"]),
        ]
        locked_out = _templates().get_template("locked.html").render()
        return Guard(
            Starlette(routes=routes),
            self.token,
            lambda: HTMLResponse(locked_out, 403),
            {f"/static/{name}" for name in _STATIC},
        )

    def static(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in _STATIC:
            return Response(status_code=404)
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        return Response(_STATIC[name](), media_type=kind, headers={"Cache-Control": "max-age=3600"})

    def _address(self, request: Request) -> Address:
        given = {name: value.strip() for name, value in request.query_params.items() if name not in _NOT_PARAMETERS}
        return Address(
            request.path_params.get("view", "overview"),
            {name: value for name, value in given.items() if value},
            self.token,
        )

    def _frame(self, address: Address, status: int = 200, **content: Any) -> Response:
        corpus = self.workspace.corpus
        values = {
            "address": address,
            "views": VIEWS,
            "view": VIEWS.get(address.view),
            "corpus": corpus,
            "about": describe(corpus),
        }
        others = [job for job in self.jobs.running() if job is not content.get("job")]
        content = {"job": None, "body": None, "message": None, "error": None, **content}
        return HTMLResponse(_templates().get_template("frame.html").render(**values, **content, others=others), status)

    def _job(self, address: Address) -> Job:
        def work() -> tuple[Page, str]:
            page = VIEWS[address.view].build(self.workspace, address)
            return page, _templates().get_template("page.html").render(page=page, links=address, address=address)

        title = " ".join([VIEWS[address.view].title, address.get("q")]).strip()
        return self.jobs.start(address.key, title, address.link(), work)

    def show(self, request: Request) -> Response:
        address, asked = self._address(request), request.query_params
        if address.view not in VIEWS:
            return self._frame(address, 404, error="There is no such page. Choose one above.")
        if "status" in asked:
            known = self.jobs.get(address.key)
            return JSONResponse({"running": True, **known.progress} if known and known.running else {"running": False})
        view = VIEWS[address.view]
        if view.needs and not (
            address.get(view.needs) or (view.needs == "go" and address.parameters.keys() - {"where", "from", "to"})
        ):
            return self._frame(address, message=view.invitation)
        job = self._job(address)
        if "table" in asked or "figure" in asked:
            job.ended.wait()
        if not job.cancelled:
            job.ended.wait(_PATIENCE)
        if job.error:
            self.jobs.forget(address.key)
            return self._frame(address, error=job.error)
        if job.outcome is None:
            return self._frame(address, job=job)
        page, body = job.outcome
        if "table" in asked or "figure" in asked:
            return self._export(address, page, asked)
        return self._frame(address, body=Markup(body))

    def _export(self, address: Address, page: Page, asked: Any) -> Response:
        section = replace(page.section, details=lambda: [*page.chosen, *page.section.blocks])
        if (name := asked.get("table")) in page.tables:
            content, kind, media = as_cells(page.tables[name]).write_csv().encode(), "csv", "text/csv"
        elif (name := asked.get("figure")) in section.figures and (kind := asked.get("format")) in FORMATS:
            content, media = render(section.exported(name), kind), FORMATS[kind]
        else:
            return self._frame(
                address, 404, error="This page has no such table or figure. Use the links under its charts."
            )
        return Response(
            content,
            media_type=media,
            headers={"Content-Disposition": f'attachment; filename="{address.view}-{name}.{kind}"'},
        )

    async def act(self, request: Request) -> Response:
        """Cancel a job, run it again, or save names."""
        address, form = (
            self._address(request),
            dict(parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True)),
        )
        actions: dict[str, Callable[[], None]] = {
            "cancel": lambda: self._cancel(address),
            "again": lambda: self.jobs.forget(address.key),
            "name": lambda: self._name(address, form),
        }
        if address.view not in VIEWS or form.get("action") not in actions:
            return self._frame(address, 400, error="That is nothing the explorer can do. Choose a page above.")
        try:
            await run_in_threadpool(actions[form["action"]])
        except (DiachronyError, OSError) as error:
            return self._frame(address, error=str(error))
        return RedirectResponse(address.link(), 303)

    def _cancel(self, address: Address) -> None:
        if (job := self.jobs.get(address.key)) and job.running:
            job.cancelled = True

    def _name(self, address: Address, form: dict[str, str]) -> None:
        job = self._job(address)
        job.ended.wait()
        if job.outcome is None or not job.outcome[0].nameable:
            raise DiachronyError(job.error or "This page has nothing to name.")
        page = job.outcome[0]
        names = {
            (kind, number): form[f"{kind}-{number}"]
            for kind, number, _, _ in page.nameable
            if f"{kind}-{number}" in form
        }
        page.result.store_names(names)
        self.workspace.refresh(page.result.call.verb)
        self.jobs.forget()
