"""What a page gives as a file: a table, a figure, the study's report, or the draft."""

from collections.abc import Iterable, Iterator

import polars as pl
from starlette.responses import Response, StreamingResponse

from diachrony.api.study_run import REPORT
from diachrony.charts.files import FORMATS, render
from diachrony.corpus.store.fields import as_cells
from diachrony.errors import DiachronyError
from diachrony.explorer.pages import Page
from diachrony.explorer.workspace import Workspace
from diachrony.report import draft_files
from diachrony.report.draft import draft

_DRAFTS = {
    "word": (
        "draft.docx",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        draft_files.as_word,
    ),
    "markdown": ("draft.zip", "application/zip", draft_files.as_markdown),
}
# The report has its scripts inside. The sandbox keeps them from the explorer's own pages and storage.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-modals; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)
_MISSING = "This page has no such table or figure. Use the links under its charts."


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def _csv(parts: Iterable[pl.DataFrame]) -> Iterator[str]:
    for place, part in enumerate(parts):
        yield as_cells(part).write_csv(include_header=place == 0)


def table(page: Page, view: str, name: str) -> Response:
    if name not in (*page.streams, *page.tables):
        raise DiachronyError(_MISSING)
    parts = page.streams[name]() if name in page.streams else [page.tables[name]]
    return StreamingResponse(_csv(parts), media_type="text/csv", headers=_attachment(f"{view}-{name}.csv"))


def figure(page: Page, view: str, name: str, kind: str) -> Response:
    section = page.whole
    if name not in section.figures or kind not in FORMATS:
        raise DiachronyError(_MISSING)
    content = render(section.exported(name), kind)
    return Response(content, media_type=FORMATS[kind], headers=_attachment(f"{view}-{name}.{kind}"))


def report(workspace: Workspace) -> Response:
    content = (workspace.folder / REPORT).read_bytes()
    return Response(content, media_type="text/html", headers={"Content-Security-Policy": _REPORT_POLICY})


def collection(workspace: Workspace, kind: str) -> Response:
    if kind not in _DRAFTS:
        raise DiachronyError("A draft is written for Word or in Markdown. Use the buttons in the collection.")
    name, media, write = _DRAFTS[kind]
    pins = {key: pin for key, pin in workspace.collection.read().items() if not pin.is_removed}
    content = write(draft(workspace.title, workspace.corpus, pins, workspace.collection.figure))
    return Response(content, media_type=media, headers=_attachment(name))
