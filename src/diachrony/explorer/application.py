"""Requests to responses: pages and their downloads, presses of buttons, the progress of jobs, and dropped files."""

from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

import polars as pl
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from diachrony.corpus.store.files import key
from diachrony.errors import DiachronyError
from diachrony.explorer import downloads, forms, pinning, rendering, start, views
from diachrony.explorer.address import Address, written
from diachrony.explorer.desk import Desk
from diachrony.explorer.guard import Guard
from diachrony.explorer.jobs import completed
from diachrony.explorer.pages import Page, Posted, View
from diachrony.explorer.start.uploads import Uploads
from diachrony.explorer.workspace import Workspace

_PATIENCE, _MOST_VALUES = 1.0, 100
_VIEWS = {**start.VIEWS, **views.VIEWS}
_NOWHERE = View("Not found", lambda *_: Address("start", {}, ""))


class Explorer:
    def __init__(self, desk: Desk, token: str) -> None:
        self.desk, self.token, self.uploads = desk, token, Uploads(desk.home)

    def application(self) -> ASGIApp:
        routes = [
            Route("/static/{name}", self.static),
            Route("/jobs", lambda request: JSONResponse(self.desk.jobs.announced())),
            Route("/values", self.values),
            Route("/report", self.report),
            Route("/upload", self.upload, methods=["PUT"]),
            Route("/{view:path}", self.show),
            Route("/{view:path}", self.act, methods=["POST"]),
        ]
        locked_out, public = rendering.locked_out(), {f"/static/{name}" for name in rendering.STATIC}
        return Guard(Starlette(routes=routes), self.token, lambda: HTMLResponse(locked_out, 403), public)

    def static(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in rendering.STATIC:
            return Response(status_code=404)
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        # The small files change with the release, and are asked for each time.
        headers = {"Cache-Control": "max-age=3600"} if name == "vega.js" else {}
        return Response(rendering.STATIC[name](), media_type=kind, headers=headers)

    def _asked(self, request: Request) -> Address:
        """All of a request's parameters. The bare address leads to the study, or else to the first page."""
        asked = Address(request.path_params.get("view", ""), {}, self.token)
        asked = asked.changed(**{name: value for name, value in request.query_params.items() if name != "token"})
        view = asked.view or ("overview" if self.desk.has_study(asked) else "start")
        return Address(view, asked.parameters, self.token)

    def _workspace(self, address: Address) -> Workspace | None:
        return None if address.view in start.VIEWS else self.desk.workspace(address)

    def show(self, request: Request) -> Response:
        asked = self._asked(request)
        if asked.view not in _VIEWS:
            return HTMLResponse(rendering.frame(_NOWHERE, asked, None, error="There is no such page."), 404)
        if asked.view in views.VIEWS and not self.desk.has_study(asked):
            return RedirectResponse(str(asked.afresh("start")), 303)
        view, workspace = _VIEWS[asked.view], None
        address = view.own(asked)
        if {"was", "field"} & request.query_params.keys():
            return RedirectResponse(str(_settled(view, address, request)), 303)
        try:
            workspace = self._workspace(address)
            if not view.is_ready(address):
                return HTMLResponse(rendering.frame(view, address, workspace, message=view.invitation))
            if download := self._download(view, address, workspace, asked):
                return completed(download)
            return self._page(view, address, workspace)
        except (DiachronyError, OSError) as error:
            return HTMLResponse(rendering.frame(view, address, workspace, error=str(error)))

    def _download(
        self, view: View, address: Address, workspace: Workspace | None, asked: Address
    ) -> Callable[[], Response] | None:
        if workspace is None:
            return None
        if name := asked.get("table"):
            return lambda: downloads.table(_built(view, address, workspace), address.view, name)
        if name := asked.get("figure"):
            return lambda: downloads.figure(_built(view, address, workspace), address.view, name, asked.get("format"))
        if kind := asked.get("draft"):
            return lambda: downloads.collection(workspace, kind)
        return None

    def _page(self, view: View, address: Address, workspace: Workspace | None) -> Response:
        """The page if it is ready within a moment, and else its progress."""

        def work() -> Response:
            page = view.build(workspace or self.desk, address)
            if isinstance(page, Address):
                return RedirectResponse(str(page), 303)
            return HTMLResponse(rendering.page_html(view, address, workspace, page))

        name, title = key(address.view, address.parameters), f"{view.title} {address.get('q')}".strip()
        job = self.desk.jobs.start(name, title, work, workspace and workspace.state)
        if job.running:
            job.ended.wait(_PATIENCE)
        if not job.ended.is_set() or (job.cancelled and job.outcome is None):
            job.address = address
            return HTMLResponse(rendering.frame(view, address, workspace, job=job))
        self.desk.jobs.forget(name)
        if job.error:
            raise DiachronyError(job.error)
        return job.outcome

    def report(self, request: Request) -> Response:
        address = self._asked(request)
        try:
            return downloads.report(self.desk.workspace(address))
        except (DiachronyError, OSError) as error:
            return HTMLResponse(rendering.frame(_NOWHERE, address, None, error=str(error)))

    def values(self, request: Request) -> Response:
        """For the chooser: the commonest values of a field that have some text in them, with their documents."""
        asked = self._asked(request)
        try:
            corpus = self.desk.workspace(asked).chosen(asked.changed(by=asked.get("field")))[0]
            counts = corpus.memberships(asked.get("field"))["value"].value_counts()
        except DiachronyError as error:
            return JSONResponse({"error": str(error)})
        counts = counts.filter(pl.col("value").str.to_lowercase().str.contains(asked.get("like").lower(), literal=True))
        shown = counts.sort("count", "value", descending=[True, False]).head(_MOST_VALUES)
        values = [row | {"written": written(row["value"])} for row in shown.rows(named=True)]
        return JSONResponse({"values": values, "n_more": counts.height - shown.height})

    async def upload(self, request: Request) -> Response:
        asked = self._asked(request)
        try:
            folder = await self.uploads.receive(asked.get("drop"), asked.get("name"), request.stream())
        except (DiachronyError, OSError, ValueError, ClientDisconnect) as error:
            return JSONResponse({"error": str(error)})
        return JSONResponse({"next": str(asked.afresh("read", source=folder))})

    async def act(self, request: Request) -> Response:
        """A press of a button. The page stays, with all that was typed, unless the answer says where to go on."""
        asked = self._asked(request)
        try:
            posted = Posted(**await request.json())
        except ValueError, TypeError:
            return JSONResponse({"error": "That is nothing the explorer can do. Reload the page."}, 400)
        try:
            after = await run_in_threadpool(completed, lambda: self._act(asked, posted))
        except DiachronyError as error:
            links = rendering.links_of(_VIEWS.get(asked.view, _NOWHERE), asked)
            return JSONResponse({"error": str(error), "html": links.text(str(error))})
        return JSONResponse({"next": after and str(after)})

    def _act(self, asked: Address, posted: Posted) -> Address | None:
        view = _VIEWS.get(asked.view, _NOWHERE)
        address, jobs = view.own(asked), self.desk.jobs
        workspace = self._workspace(address)
        if posted.action in ("cancel", "again"):
            (jobs.cancel if posted.action == "cancel" else jobs.forget)(posted.subject)
        elif workspace and posted.action == "undo":
            workspace.remedies.undo(posted.subject)
        elif workspace and posted.action in ("figure", "claim", "passage"):
            pinning.pin(workspace, address, _built(view, address, workspace), posted)
        elif posted.action in view.actions:
            return view.actions[posted.action](workspace or self.desk, address, posted)
        else:
            raise DiachronyError("That is nothing the explorer can do. Reload the page.")
        return None


def _built(view: View, address: Address, workspace: Workspace) -> Page:
    page: Any = view.build(workspace, address)
    return page


def _settled(view: View, address: Address, request: Request) -> Address:
    """The one address for what a form or a click asks for. A clicked group's `field` and `value` become a condition."""
    asked = request.query_params
    if asked.get("field") and "value" in asked:
        address = address.among(asked["field"], asked["value"])
    if "was" in asked:
        return forms.submitted(address, dict(parse_qsl(asked["was"])), view.boxes(address))
    return address
