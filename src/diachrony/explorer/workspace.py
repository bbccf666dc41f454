"""An address's parameters as calls of the library, and the results that are kept between pages."""

import inspect
import re
import threading
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from diachrony.api.calls import VERBS
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.selection.filters import conditions_in
from diachrony.errors import DiachronyError

_MOST_KEPT = 16
SELECTION = ("where", "from", "to")


@dataclass(frozen=True)
class Address:
    """A view and its parameters, without the empty ones. It also makes the links that the templates ask for."""

    view: str
    parameters: Mapping[str, str]
    token: str

    @property
    def key(self) -> tuple[Any, ...]:
        return (self.view, *sorted(self.parameters.items()))

    def get(self, name: str, default: str = "") -> str:
        return self.parameters.get(name, default)

    def number(self, name: str, default: int) -> int:
        try:
            return int(self.parameters.get(name, default))
        except ValueError:
            raise DiachronyError(f"“{self.parameters[name]}” is not a whole number, which {name} needs.") from None

    def listed(self, name: str) -> list[str]:
        """The entries of a box, parted by semicolons outside quotation marks."""
        return [part.strip() for part in re.findall(r'(?:"[^"]*"|[^;])+', self.get(name)) if part.strip()]

    def link(self, **changes: Any) -> str:
        """This view with some parameters changed. None drops one."""
        return self._to(self.view, {**self.parameters, **changes})

    def elsewhere(self, view: str, **parameters: Any) -> str:
        """Another view of the same documents."""
        return self._to(view, {**{name: self.get(name) for name in SELECTION}, **parameters})

    def _to(self, view: str, parameters: Mapping[str, Any]) -> str:
        given = {name: value for name, value in parameters.items() if value not in (None, "")}
        return f"/{view}?{urlencode({**given, 'token': self.token})}"

    def search(self, query: str) -> str:
        return (
            self.link(word=query, show=None)
            if self.view == "words"
            else self.elsewhere("search", q=query, show="concordance")
        )

    def document(self, row: Mapping[str, Any]) -> str:
        return (
            self._to("document", {"id": row["id"], "offset": row.get("offset"), "match": row.get("match")}) + "#match"
        )

    def figure(self, name: str, kind: str) -> str:
        return self.link(figure=name, format=kind)

    def click(self, kind: str) -> dict[str, Any]:
        """Where a click on a chart leads: an address, and which of the mark's fields fill which parameters."""
        targets = {
            "date": (self.link(feature=None), {"date": "date"}),
            "feature": (self.link(), {"feature": "feature", "date": "date"}),
            "period": (self.link(show="concordance", by=None), {"q": "query", "from": "start", "to": "end"}),
            "explain": (self.link(), {"explain": "start"}),
            "passage": (self._to("document", {}), {"id": "id", "offset": "offset", "match": "match"}),
            "topic": (self.link(), {"topic": "topic"}),
            "word": (self.link(), {"word": "word"}),
        }
        return {
            "address": targets[kind][0],
            "fields": targets[kind][1],
            "anchor": "match" if kind == "passage" else "chosen",
        }


class Workspace:
    def __init__(self, corpus: Corpus, model: str | None) -> None:
        self.corpus, self.model = corpus, model
        self._results: OrderedDict[tuple[str, str], Any] = OrderedDict()
        self._locks: dict[tuple[str, str], threading.Lock] = {}

    def refresh(self, verb: str | None = None) -> None:
        """Take in new topics and names: forget the results of `verb`, and all that chose documents by topic."""
        self.corpus = self.corpus.with_current_fields()
        for key, result in list(self._results.items()):
            if key[0] == verb or "topic" in f"{result.corpus.selection} {result.settings.get('by')}":
                self._results.pop(key, None)

    def call(self, address: Address, verb: str, *arguments: str, taken: tuple[str, ...] = (), **options: Any) -> Any:
        """A verb's result for the address's documents, with those of its parameters that are `taken` as options."""
        parameters = inspect.signature(VERBS[verb]).parameters
        for name in (name for name in taken if name in address.parameters):
            options[name] = (
                address.number(name, 0) if parameters[name].annotation in (int, int | None) else address.get(name)
            )
        options = {
            "where": conditions_in(address.get("where"), self.corpus.documents),
            "start": address.get("from") or None,
            "end": address.get("to") or None,
            **options,
        }
        key = verb, repr((arguments, sorted(options.items())))
        with self._locks.setdefault(key, threading.Lock()):
            result = self._results.pop(key, None)
            if result is None:
                result = VERBS[verb](self.corpus, *arguments, **options)
                if verb == "topics":
                    self.refresh()
            self._results[key] = result
        for old in list(self._results)[:-_MOST_KEPT]:
            self._results.pop(old, None)
        return result
