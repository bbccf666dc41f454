"""What a view is, and what it makes of an address."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import polars as pl

from diachrony.api.calls import Call
from diachrony.api.results import Result
from diachrony.corpus.corpus import Corpus
from diachrony.explorer import forms
from diachrony.explorer.address import SELECTION, Address
from diachrony.explorer.forms import Field
from diachrony.report.blocks import Block, Section
from diachrony.report.draft import Origin

Link = tuple[str, Address]


@dataclass(frozen=True)
class Page:
    """A `section` with the `call` that repeats it on the documents of `corpus`.

    `chosen` is what a click asked for, `links` go with that, and `onward` are the next steps. A table in `streams`
    is made in parts. `cited` are sections that were made earlier, and `carried` are parameters that every link must
    have. `values` are for a `template` of the page's own.
    """

    section: Section
    call: Call | None = None
    corpus: Corpus | None = None
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    streams: Mapping[str, Callable[[], Iterable[pl.DataFrame]]] = field(default_factory=dict)
    chosen: Sequence[Block] = ()
    links: Sequence[Link] = ()
    onward: Sequence[Link] = ()
    python: str = ""
    cited: Sequence[tuple[Section, Origin]] = ()
    carried: Mapping[str, str] = field(default_factory=dict)
    template: str = "page.html"
    values: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, result: Result, **more: Any) -> Page:
        own: dict[str, Any] = {
            "section": result.section,
            "call": result.call,
            "corpus": result.corpus,
            "tables": result.tables,
        }
        return cls(**own | more)

    @property
    def whole(self) -> Section:
        """The section with the chosen blocks in it."""
        return Section(self.section.title, self.section.findings, lambda: [*self.chosen, *self.section.blocks])

    @property
    def further_claims(self) -> list[str]:
        """The sentences of the claims that are no headlines."""
        if "claims" not in self.tables:
            return []
        others = self.tables["claims"].filter(~pl.col("headline"))
        named = pl.concat_str(pl.col("^group$"), "sentence", separator=": ", ignore_nulls=True)
        return others.select(named).to_series().to_list()


@dataclass(frozen=True)
class Posted:
    """A press of a button. `typed` has the boxes that were changed, and `seen` what they held before."""

    action: str
    subject: str
    typed: dict[str, str]
    seen: dict[str, str]


@dataclass(frozen=True)
class View:
    """`build` and the `actions` take the workspace, or the desk where no study is open. They may lead elsewhere.

    The `verb` may go by the box `show`. The page itself has the boxes `below`, and `marks` are the parameters that
    only links set. A view shows its `invitation` until the address has all that it `needs`.
    """

    title: str
    build: Callable[[Any, Address], Page | Address]
    verb: str | Mapping[str, str] = ""
    fields: tuple[Field, ...] = ()
    below: tuple[Field, ...] = ()
    marks: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    invitation: str = ""
    actions: Mapping[str, Callable[[Any, Address, Posted], Address | None]] = field(default_factory=dict)

    def verb_for(self, address: Address) -> str:
        if isinstance(self.verb, str):
            return self.verb
        return self.verb.get(address.get("show"), next(iter(self.verb.values())))

    def selection(self, address: Address) -> list[Field]:
        """The boxes that choose documents."""
        if (verb := self.verb_for(address)) in ("", "study", "spellings"):
            return []
        return [forms.FROM, forms.TO, forms.WHERE, *([forms.ADJUST] if forms.takes(verb, "adjust") else [])]

    def more(self, address: Address) -> list[Field]:
        """The boxes for the verb's other options."""
        shown = {each.name for each in (*self.fields, *self.below, *self.selection(address))}
        verb = self.verb_for(address)
        return [each for each in forms.fields_of(verb) if each.name not in shown] if verb else []

    def boxes(self, address: Address) -> list[Field]:
        return [*self.fields, *self.below, *self.selection(address), *self.more(address)]

    def hidden(self, address: Address) -> dict[str, str]:
        """What the form sends besides its boxes: the rest of the selection, and the state that it `was` drawn in."""
        shown = {each.name for each in self.boxes(address)}
        carried = {name: address.get(name) for name in SELECTION if address.get(name) and name not in shown}
        go = {"go": "1"} if self.needs == ("go",) else {}
        return {**carried, **go, "was": urlencode(address.parameters), "token": address.token}

    def own(self, address: Address) -> Address:
        """Without the parameters that mean nothing here."""
        known = {*SELECTION, *self.marks, *(each.name for each in self.boxes(address))}
        return address.changed(**dict.fromkeys(address.parameters.keys() - known))

    def is_ready(self, address: Address) -> bool:
        """A view that needs `go` starts at any parameter of its own."""
        if self.needs == ("go",):
            return bool(address.parameters.keys() - set(SELECTION))
        return all(map(address.get, self.needs))
