"""Markdown, with an optional block of `name: value` lines at its head."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from diachrony.sources.cleaning import latex
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile
from diachrony.sources.formats import html_pages
from diachrony.sources.formats.text import decode
from diachrony.sources.limits import MAX_NESTING, too_deep
from diachrony.sources.metadata.columns import describe
from diachrony.sources.options import ReadOptions

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?>(?:[\w -]+:|[ \t]|- |#).*\n|\n)+?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"^(\w[\w -]*):(.*(?:\n(?:[ \t]|- ).*)*)", re.MULTILINE)
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]{1,30}\]:?")
_DEEP_QUOTE = re.compile(rf"^(?: *>){{{MAX_NESTING // 5}}}", re.MULTILINE)
_HEADING = re.compile(r"^# +(\S.*)", re.MULTILINE)
# In prose, an indented paragraph is no code, and "1791. The year..." is no list whose number may be dropped.
_PARSER = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING // 4}).enable("table").disable(["code", "list"])


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    """A file is one document. Its formulas are left for cleaning to remove and count."""
    text = decode(file.read(), options.encoding)
    fields = {}
    if (front := _FRONT_MATTER.match(text)) and (fields := dict(_fields(front[1]))):
        text = text[front.end() :]
    if _DEEP_QUOTE.search(text):
        raise too_deep()
    markup = _PARSER.render(_FOOTNOTE_MARK.sub(" ", latex.FORMULA.sub(_protect, text)))
    draft = describe(fields, Draft(html_pages.page_text(html_pages.parse(markup))), options)
    if heading := _HEADING.search(text):
        draft.metadata.setdefault("title", heading[1].rstrip("# ") or heading[1])
    yield draft


def _protect(formula: re.Match[str]) -> str:
    return re.sub(r"[\\*_<\[`]", r"\\\g<0>", formula[0]) if latex.is_formula(formula) else formula[0]


def _fields(block: str) -> Iterator[tuple[str, str]]:
    for name, written in _FIELD.findall(block):
        value = written.strip().removeprefix(">").removeprefix("|").strip()
        items = [value]
        if value.startswith("- "):
            items = [line.strip().removeprefix("- ") for line in value.splitlines()]
        elif value.startswith("[") and value.endswith("]") and "," in value:
            items = value[1:-1].split(",")
        yield name, "; ".join(re.sub(r"""^(["'])(.*)\1$""", r"\2", " ".join(item.split())) for item in items)
