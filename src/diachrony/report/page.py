"""Sections as HTML. Users' text is escaped by Jinja, and chart data goes in through `tojson`."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import metadata
from typing import Any

import jinja2
import polars as pl
from markupsafe import Markup
lazy import vl_convert

from diachrony.corpus.store.integrity import cached_for_user
from diachrony.report import cells
from diachrony.report.blocks import Section
from diachrony.report.overview import Chapter, overview
from diachrony.version import __version__


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("diachrony.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(cells=cells, version=__version__, kind=lambda block: type(block).__name__)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "default": str}
    return environment


@cache
def chart_script() -> str:
    """Vega and Vega-Lite, from the copy inside vl-convert, so that pages need no network."""
    # Bundling them takes seconds.
    name = f"scripts/vega-{metadata.version('vl-convert-python')}"
    bundle = cached_for_user(name, lambda: pl.DataFrame([[vl_convert.javascript_bundle()]])).item()  # type: ignore[call-arg]
    return re.sub(r"<(?=/script|!--)", r"\\x3c", bundle, flags=re.IGNORECASE)


def body(section: Section) -> str:
    return str(vars(templates().get_template("blocks.html").module)["show"](section.blocks))


def report(title: str, subtitle: str, chapters: Sequence[Chapter], command: str = "") -> str:
    """One self-contained page."""
    drawn = any("<figure" in chapter.body for chapter in chapters)
    values: dict[str, Any] = {"title": title, "subtitle": subtitle, "chapters": chapters, "command": command}
    values["overview"] = overview(chapters)
    return templates().get_template("report.html").render(script=Markup(chart_script() if drawn else ""), **values)


def summary(section: Section, svg: str) -> str:
    """A section's findings and short answer around a figure, as a fragment for a notebook."""
    return templates().get_template("summary.html").render(section=section, figure=Markup(svg))
