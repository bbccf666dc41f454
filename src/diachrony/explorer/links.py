"""Where the parts of a page lead. The templates ask here, and every answer carries the page's selection."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from markupsafe import Markup

from diachrony.explorer import advice, pinning
from diachrony.explorer.address import Address
from diachrony.explorer.forms import Field
from diachrony.report.blocks import Figure

_HINTS = {
    "date": "Click a date for what arrives and leaves there.",
    "feature": "Click a bar for its curve and its lines.",
    "side": "Click a bar for its lines.",
    "period": "Click a point for that period's lines.",
    "explain": "Click a point for the documents behind that shift.",
    "sense": "Click a period for that sense's lines, which you can label.",
    "passage": "Click a usage to read its document.",
    "topic": "Click a topic for its curves and documents.",
    "word": "Click a word for its neighbours.",
}


@dataclass(frozen=True)
class Links:
    """`pinned` has the keys of the study's pins. The page at `address` may be `elsewhere` than the links.

    Within a `group`, `page` is the address of the whole page.
    """

    address: Address
    boxes: Sequence[Field] = ()
    pinned: frozenset[str] = frozenset()
    is_elsewhere: bool = False
    page: Address | None = None
    group: str | None = None

    def text(self, message: str) -> Markup:
        return advice.linked(message, self.address, self.boxes, self.is_elsewhere)

    def within(self, group: str) -> Links:
        """For the blocks of one group: they lead to that group alone."""
        own = self.address.among(self.address.get("by"), group).changed(by=None)
        return replace(self, address=own, page=self.address, group=group)

    def lines(self, query: str, row: Mapping[str, Any] | None = None) -> Address:
        """The concordance of a query, in the period of a row if one is given."""
        address = self.address.about(query, "search", show="concordance")
        return address.between(row["start"], row["end"]) if row else address

    def search(self, query: str) -> str:
        if self.address.view == "words":
            return f"{self.address.changed(word=query)}#chosen"
        return str(self.lines(query))

    def document(self, row: Mapping[str, Any]) -> str:
        """At the row's match, or else at the first match of the page's query."""
        place = {"offset": row["offset"], "match": row["match"]} if "offset" in row else {"q": self.address.get("q")}
        return f"{self.address.elsewhere('document', id=row['id'], **place)}#match"

    def click(self, kind: str) -> dict[str, Any]:
        """Where a click on a chart leads: an address, and which of a mark's fields fill which parameters.

        The first field is the one that a mark must have. `along` says how the nearest mark is found.
        """
        here, by = self.address, self.address.get("by")
        targets = {
            "date": (here.changed(feature=None, by=None, field=by), {"date": "date", "value": "group"}, "time"),
            "feature": (here, {"feature": "feature", "date": "date"}, "rows"),
            "side": (here, {"feature": "feature"}, "rows"),
            "period": (
                self.lines(here.get("q")).changed(field=by),
                {"from": "start", "to": "end", "q": "query", "value": "group"},
                "time",
            ),
            "explain": (here.changed(group=None), {"explain": "start", "group": "group"}, "time"),
            "sense": (
                (self.page or here).changed(page=None, group=self.group),
                {"sense": "sense", "at": "start"},
                "time",
            ),
            "passage": (here.elsewhere("document"), {"id": "id", "offset": "offset", "match": "match"}, "plane"),
            "topic": (here, {"topic": "topic"}, "rows"),
            "word": (here, {"word": "word", "slider": "step"}, "plane"),
        }
        address, fields, along = targets[kind]
        anchor = "match" if kind == "passage" else "chosen"
        return {"address": str(address), "fields": list(fields.items()), "along": along, "anchor": anchor}

    def figure(self, name: str, kind: str) -> Address:
        return (self.page or self.address).changed(figure=name, format=kind)

    def hint(self, kind: str) -> str:
        return f"{_HINTS[kind]} Or use the arrow keys and Enter."

    def pin_figure(self, figure: Figure) -> dict[str, Any]:
        return self._pin("figure", figure.name, pinning.figure_key(figure))

    def pin_claim(self, sentence: str) -> dict[str, Any]:
        return self._pin("claim", sentence, pinning.claim_key(sentence))

    def pin_passage(self, row: Mapping[str, Any]) -> dict[str, Any]:
        place = row["id"], row["offset"], row["match"]
        return self._pin("passage", json.dumps(place), pinning.passage_key(*place))

    def _pin(self, kind: str, subject: str, key: str) -> dict[str, Any]:
        return {"kind": kind, "subject": subject, "is_pinned": key in self.pinned}
