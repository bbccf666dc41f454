"""An open study: an address's parameters as calls of the library, and the results that are kept between pages."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from diachrony.api import shaping
from diachrony.api.calls import VERBS, Call
from diachrony.api.results import Result, describe
from diachrony.api.selecting import selected, study_record
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.selection.filters import conditions_in
from diachrony.corpus.store.fields import write_csv
from diachrony.corpus.store.files import key
from diachrony.explorer import forms
from diachrony.explorer.address import Address
from diachrony.explorer.kept import Collection, Remedies
from diachrony.progress import Silent, listening
from diachrony.sources.outputs import WORKBENCH

_MOST_KEPT = 24
_NAME_FIELDS = ("where", "by", "adjust", "shuffle_by", "first", "second")


@dataclass(frozen=True)
class _Kept:
    """An outcome, which holds while the corpus's files that match `patterns` have these `versions`."""

    outcome: Any
    patterns: Sequence[str]
    versions: object


class _Remarks(Silent):
    def __init__(self) -> None:
        self.messages: list[str] = []

    def say(self, message: str) -> None:
        self.messages.append(message)


class Workspace:
    """`corpus` has the study's documents before any remedy. `folder` is the study's, or else the corpus's."""

    def __init__(self, corpus: Corpus, named: Path | None, model: str | None) -> None:
        candidates = [named, corpus.path.parent if corpus.path.name == "corpus" else None]
        self.folder = next((each for each in candidates if each and study_record(each)), corpus.path)
        self.corpus, self.model = corpus, model
        self.remedies, self.collection = Remedies(self.folder / WORKBENCH), Collection(self.folder / WORKBENCH)
        self._kept: OrderedDict[str, _Kept] = OrderedDict()
        self._locks: dict[str, threading.Lock] = {}

    @property
    def title(self) -> str:
        return str((study_record(self.folder) or {}).get("title", self.folder.name))

    @property
    def state(self) -> object:
        """Changes when every page must be made anew."""
        return self.remedies.file.read(), shaping.versions_of(self.corpus, shaping.CORRECTIONS)

    def _remembered[T](self, parts: object, make: Callable[[], T], patterns: Sequence[str]) -> T:
        """A result is made again when a file that shaped it has changed, here or in an editor."""
        name = repr(parts)
        with self._locks.setdefault(name, threading.Lock()):
            kept = self._kept.pop(name, None)
            if kept is None or kept.versions != shaping.versions_of(self.corpus, kept.patterns):
                outcome = make()
                patterns = [
                    *patterns,
                    *(shaping.patterns_of(outcome) if isinstance(outcome, Result) else shaping.CORRECTIONS),
                ]
                kept = _Kept(outcome, patterns, shaping.versions_of(self.corpus, patterns))
            self._kept[name] = kept
        for old in list(self._kept)[:-_MOST_KEPT]:
            self._kept.pop(old, None)
        return kept.outcome

    def remedied(self, options: dict[str, Any]) -> Corpus:
        """The study's documents under the options of some remedies."""
        known = self.corpus.store.documents["id"]
        excluded = known.filter(known.is_in(options["exclude"])).to_list()
        return selected(self.corpus, {"where": options["where"], "exclude": excluded})

    def chosen(self, address: Address) -> tuple[Corpus, list[str]]:
        """The documents that the remedies and the address choose, and what was remarked in choosing them."""
        by_topic, remedies = _names_topics(address), self.remedies.options()
        selection = {
            "where": conditions_in(address.get("where"), self.corpus.documents),
            "start": address.get("from") or None,
            "end": address.get("to") or None,
            "topic_model": address.get("topic_model") if by_topic else None,
        }

        def choose() -> tuple[Corpus, list[str]]:
            with listening(remarks := _Remarks()):
                return selected(self.remedied(remedies), selection), remarks.messages

        return self._remembered((selection, remedies), choose, shaping.TOPICS if by_topic else [])

    def call(self, address: Address, verb: str, *arguments: str, **defaults: Any) -> Any:
        """A verb's result for the address's documents. Its parameters override the `defaults` and the remedies."""
        corpus, remedies = self.chosen(address)[0], self.remedies.options()
        options: dict[str, Any] = {
            name: remedies[name] for name in ("period", "adjust") if name in remedies and forms.takes(verb, name)
        }
        if verb in shaping.ENCODING:
            options["model"] = self.model
        options |= defaults | forms.options_in(address, verb)
        patterns = shaping.TOPICS if _names_topics(address) else []
        parts = verb, arguments, sorted(options.items()), corpus.selection
        return self._remembered(parts, lambda: VERBS[verb](corpus, *arguments, **options), patterns)

    def repeatable(self, call: Call) -> Call:
        """With the ids that it leaves out in a file, so that its command runs as it stands."""
        ids = call.arguments.get("exclude")
        return call.with_arguments(exclude=self.file_of(ids)) if ids else call

    def file_of(self, ids: list[str]) -> str:
        path = self.folder / WORKBENCH / f"excluded-{key(sorted(ids))[:8]}.csv"
        if not path.is_file():
            write_csv(pl.DataFrame({"id": ids}), path)
        return str(path)

    def describe(self, corpus: Corpus) -> str:
        """Some documents in words, with the remedies that are in force."""
        return " · ".join([describe(corpus), *(remedy.effect for remedy in self.remedies.read().values())])


def _names_topics(address: Address) -> bool:
    return any("topic" in address.get(name).lower() for name in _NAME_FIELDS)
