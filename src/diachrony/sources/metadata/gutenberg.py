"""What Project Gutenberg's header says of a book."""

import re

from diachrony.sources.drafts import Draft, only_digital
from diachrony.sources.options import ReadOptions

_HEADER = re.compile(r"Project Gutenberg.{0,5000}?\*{3} ?START OF", re.DOTALL | re.IGNORECASE)
_NUMBER = re.compile(r"\[e-?(?:book|text) #(\d+)\]", re.IGNORECASE)
_FIELD = re.compile(r"^\s*(Title|Author|Release date|Original publication): *(.+)", re.MULTILINE | re.IGNORECASE)


def describe(draft: Draft, options: ReadOptions) -> str | None:
    """Returns the book's number, which its file's name may hold and which is no year."""
    if "Gutenberg" not in draft.text[:300] or not (header := _HEADER.search(draft.text, 0, 6000)):
        return None
    fields = {name.lower(): value for name, value in _FIELD.findall(header[0])}
    draft.describe(title=fields.get("title"), author=fields.get("author"))
    draft.date = None
    draft.take_date(
        re.findall(r"\b\d{4}\b", fields.get("original publication", ""))[-1:], options, "its original publication"
    )
    released = re.search(r"\d{4}", fields.get("release date", ""))
    if released and not draft.date:
        draft.undated = only_digital(released[0])
    return number[1] if (number := _NUMBER.search(header[0])) else None
