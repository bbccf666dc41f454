"""The state of a page, which its address holds whole."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote, urlencode

from diachrony.corpus.corpus import NO_VALUE
from diachrony.corpus.selection.filters import condition
from diachrony.errors import DiachronyError

SELECTION = ("study", "where", "from", "to", "adjust", "topic_model")
"""The parameters that go along from view to view."""


@dataclass(frozen=True)
class Address:
    """A view and its parameters, without the empty ones. As text, it is a link."""

    view: str
    parameters: Mapping[str, str]
    token: str

    def __str__(self) -> str:
        return f"/{quote(self.view, safe='')}?{urlencode({**self.parameters, 'token': self.token})}"

    def get(self, name: str, default: str = "") -> str:
        return self.parameters.get(name, default)

    def number(self, name: str, default: int) -> int:
        try:
            return int(self.parameters.get(name, default))
        except ValueError:
            raise DiachronyError(f"--{name} needs a whole number, and “{self.parameters[name]}” is none.") from None

    def listed(self, name: str) -> list[str]:
        """The entries of a box, parted by semicolons outside quotation marks."""
        return [part.strip() for part in re.findall(r'(?:"[^"]*"|[^;])+', self.get(name)) if part.strip()]

    def changed(self, /, **changes: Any) -> Address:
        """This view with some parameters changed. None drops one, and so does a list that is empty."""
        texts = {name: _as_text(value) for name, value in {**self.parameters, **changes}.items()}
        return replace(self, parameters={name: text for name, text in texts.items() if text})

    def elsewhere(self, view: str, /, **parameters: Any) -> Address:
        """Another view of the same documents."""
        selection = {name: value for name, value in self.parameters.items() if name in SELECTION}
        return Address(view, selection, self.token).changed(**parameters)

    def about(self, query: str, view: str, /, **parameters: Any) -> Address:
        """Another view of the same documents, for a query that is matched as this page's is."""
        matching = {name: self.get(name) for name in ("case_sensitive", "regex")}
        return self.elsewhere(view, q=query, **parameters, **matching)

    def afresh(self, view: str, /, **parameters: Any) -> Address:
        """A page that takes nothing over from this one."""
        return Address(view, {}, self.token).changed(**parameters)

    def with_view(self, view: str) -> Address:
        return replace(self, view=view)

    def between(self, start: Any, end: Any) -> Address:
        return self.changed(**{"from": start, "to": end})

    def meeting(self, text: str) -> Address:
        """With one more condition in Where."""
        return self.changed(where=[each for each in (self.get("where"), text) if each])

    def among(self, field: str, group: str) -> Address:
        """Of the documents in one group of a field."""
        return self.meeting(f"{field}={written(group)}")

    def page_of(self, n_rows: int, a_page: int) -> tuple[int, str, list[tuple[str, Address]]]:
        """For a long list: the rows to pass over, the page in words, and links to other pages."""
        last = max(1, -(-n_rows // a_page))
        number = min(max(1, self.number("page", 1)), last)
        steps = {"First": 1, "Previous": number - 1, "Next": number + 1, "Last": last}
        links = [
            (label, self.changed(page=each)) for label, each in steps.items() if 1 <= each <= last and each != number
        ]
        return (number - 1) * a_page, f"Page {number:,} of {last:,}.", links


def written(group: str) -> str:
    """A group's name as a condition has it."""
    return condition("", "" if group == NO_VALUE else group, "")


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "; ".join(map(str, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value).strip()
