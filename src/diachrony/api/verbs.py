"""What every verb shares: the options that choose documents and cores, their help, and a record of each call."""

from __future__ import annotations

import inspect
import os
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from diachrony.errors import DiachronyError
from diachrony.progress import say

if TYPE_CHECKING:
    from diachrony.corpus.corpus import Corpus

R = TypeVar("R")
Time = int | str | Sequence[int | str] | None
Texts = str | Sequence[str]
File = str | Path
Files = File | Sequence[File] | None

VERBS: dict[str, Callable[..., Any]] = {}
EXCLUDED = "excluded.csv"
FLAGS = {"start": "--from", "end": "--to"}
SELECTING = {"where": "Texts", "start": "Time", "end": "Time", "exclude": "Files"}
_RUNNING = {"workers": "int | None", "scheduler": "Any"}
HELP = {
    "corpus": "A corpus, as `ingest` made it.",
    "query": 'A word, a phrase ("fixed air"), a prefix (phlogist*), several joined by |, "air NEAR/5 water", or CQL.',
    "period": "10 or 10y, 3m, 7d, or edges such as 1700,1750,1800. By default, a round width that the data support.",
    "by": "A metadata field, such as journal. Each of its groups is analysed apart.",
    "where": "Keep documents by metadata: journal=X, journal!=X, journal=X,Y or year=1750..1799. May be repeated.",
    "start": "The first year or date to take.",
    "end": "The last year or date to take.",
    "exclude": "A file of document ids to leave out: one a line, or a table with a column `id`. May be repeated.",
    "case_sensitive": "Tell upper case from lower.",
    "regex": "Read each word of the query as a regular expression.",
    "shuffles": "How many times the documents are shuffled for the floor.",
    "shuffle_by": "Shuffle larger units than documents, such as author.",
    "min_documents": "A period or window with fewer documents gets no value.",
    "model": "An encoder: its name on Hugging Face, or a folder. By default, one that fits the language.",
    "layers": "The encoder's layers to sum: last4, 8 or 9-12.",
    "precision": "auto takes the fastest arithmetic that keeps the vectors faithful. float32 is exact and slower.",
    "seed": "The same seed gives the same result.",
    "workers": "How many cores to use. By default, all.",
    "scheduler": "The address of a Dask scheduler whose workers share this file system.",
}


@dataclass(frozen=True)
class Call:
    """A verb with all its arguments, defaults included."""

    verb: str
    arguments: dict[str, Any]

    def _given(self) -> list[tuple[Parameter, Any]]:
        parameters = inspect.signature(VERBS[self.verb]).parameters.values()
        pairs = [(each, self.arguments[each.name]) for each in parameters if each.name in self.arguments]
        return [(each, value) for each, value in pairs if value != each.default and value not in (None, [])]

    @property
    def command(self) -> str:
        words = ["diachrony", self.verb]
        for parameter, value in self._given():
            flag = FLAGS.get(parameter.name, "--" + parameter.name.replace("_", "-"))
            values = [str(each) for each in value] if isinstance(value, list) else [str(value)]
            if parameter.kind != Parameter.KEYWORD_ONLY:
                words += values
            elif isinstance(value, bool):
                words.append(flag if value else flag.replace("--", "--no-", 1))
            elif parameter.name == "exclude" and isinstance(value, list):
                words += [flag, EXCLUDED]
            else:
                joined = [",".join(values)] if parameter.annotation == "Time" else values
                words += [
                    word for each in joined for word in ([f"{flag}={each}"] if each.startswith("-") else [flag, each])
                ]
        return shlex.join(words)

    @property
    def python(self) -> str:
        parts: list[str] = []
        for parameter, value in self._given():
            if parameter.kind == Parameter.VAR_POSITIONAL:
                parts += map(repr, value)
            else:
                parts.append(f"{parameter.name}={value!r}" if parameter.kind == Parameter.KEYWORD_ONLY else repr(value))
        return f"import diachrony as dy\nresult = dy.{self.verb}({', '.join(parts)})"

    def run(self, **changes: Any) -> Any:
        positional, options = [], {**self.arguments, **changes}
        for parameter in inspect.signature(VERBS[self.verb]).parameters.values():
            if parameter.kind == Parameter.VAR_POSITIONAL:
                positional += options.pop(parameter.name)
            elif parameter.kind != Parameter.KEYWORD_ONLY:
                positional.append(options.pop(parameter.name))
        return VERBS[self.verb](*positional, **options)


def many(values: Any) -> list[Any]:
    """One value, or lists of them, as one flat list."""
    if isinstance(values, list | tuple):
        return [each for value in values for each in many(value)]
    return [] if values is None else [values]


def defaults_of(name: str) -> dict[str, Any]:
    return {each.name: each.default for each in inspect.signature(VERBS[name]).parameters.values()}


def settings_from(kind: type[R], options: dict[str, Any]) -> R:
    """A dataclass of settings, filled from the verb's arguments of the same names."""
    return kind(**{name: options[name] for name in inspect.signature(kind).parameters})


def read_list(source: File | Iterable[Any], headers: Sequence[str]) -> list[str]:
    """A list given as it is, or as a file: one entry a line, or a table with a column named in `headers`."""
    if not isinstance(source, str | Path):
        return [str(each) for each in source]
    from diachrony.sources.tables.cells import from_cell
    from diachrony.sources.tables.lists import read_entries

    if not Path(source).is_file():
        raise DiachronyError(f"The file {source} does not exist.")
    return [from_cell(entry) for entry in read_entries(Path(source), headers)]


def study_record(folder: File) -> dict[str, Any] | None:
    """The record of the study in `folder`, if it holds one."""
    from diachrony.sources.outputs import RUN, read_run

    run = read_run(Path(folder).expanduser() / RUN)
    return run if run and run["verb"] == "study" else None


def excluded_by(run: dict[str, Any] | None, corpus: Corpus) -> set[str]:
    """The ids that a run left out, as far as the corpus still has them."""
    excluded = run["arguments"].get("exclude") if run else None
    return set(excluded) & set(corpus.store.documents["id"]) if isinstance(excluded, list) else set()


def opened(path: File) -> Corpus:
    """The corpus in a folder. A study's folder stands for the documents that the study chose."""
    from diachrony.corpus.corpus import Corpus
    from diachrony.corpus.store.layout import is_corpus

    folder, run = Path(path).expanduser(), study_record(path)
    if run is None or is_corpus(folder):
        return Corpus.open(path)
    # A study that read files may have been moved since, with its corpus inside.
    studied = Path(run["corpus"]["path"])
    is_own = studied.name == "corpus" and Path(run["directory"], run["arguments"]["out"]).resolve() == studied.parent
    whole = Corpus.open(path if (is_own or not is_corpus(studied)) and is_corpus(folder / "corpus") else studied)
    chosen = {name: run["arguments"].get(name) for name in SELECTING}
    corpus = selected(whole, **{**chosen, "exclude": excluded_by(run, whole)})
    if len(corpus) < len(whole):
        say(
            f"The study in {path} chose {len(corpus):,} of {len(whole):,} documents. For all of them, name {whole.path}"
        )
    return corpus


def selected(
    corpus: Corpus | File, where: Texts = (), start: Time = None, end: Time = None, exclude: Any = None
) -> Corpus:
    from diachrony.corpus.corpus import Corpus

    if isinstance(corpus, str | Path):
        corpus = opened(corpus)
    if not isinstance(corpus, Corpus):
        raise DiachronyError(
            f"This needs a corpus, not a {type(corpus).__name__}. Make one with dy.ingest(..., out=...)."
        )
    corpus = corpus.with_current_fields().where(*many(where)).between(start, end)
    return corpus if exclude is None else corpus.exclude(_excluded_ids(exclude, corpus))


def _excluded_ids(given: Any, corpus: Corpus) -> list[str]:
    """The ids in a file, or in a list of files and ids."""
    if isinstance(given, str | Path):
        return read_list(given, ["id"])
    known, ids = set(corpus.store.documents["id"]), []
    for entry in given:
        is_file = isinstance(entry, Path) or (str(entry) not in known and os.path.isfile(str(entry)))  # noqa: PTH113
        ids += read_list(entry, ["id"]) if is_file else [str(entry)]
    return ids


def _plain(value: Any) -> Any:
    """A value as JSON can hold it."""
    if isinstance(value, list | tuple | range):
        return [_plain(each) for each in value]
    if isinstance(value, bool | int | float | str | None):
        return value
    if hasattr(value, "store"):
        return str(value.path)
    return "<frame>" if hasattr(value, "columns") else value.tolist() if hasattr(value, "tolist") else str(value)


def recorded(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: _plain(value) for name, value in arguments.items()}


def verb(function: Callable[..., R]) -> Callable[..., R]:
    """Make a public verb. If its first parameter is `corpus`, it takes a folder too, and the options that select."""
    own = inspect.signature(function)
    selects = "corpus" in own.parameters
    extra = {**(SELECTING if selects else {}), **_RUNNING}
    added = [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind) for name, kind in extra.items()]

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> R:
        from diachrony.api.results import Result
        from diachrony.corpus import executor

        running = {name: options.pop(name, None) for name in _RUNNING}
        selection = {name: options.pop(name) for name in SELECTING if selects and name in options}
        bound = own.bind(*arguments, **options)
        bound.apply_defaults()
        if selects:
            bound.arguments["corpus"] = corpus = selected(bound.arguments["corpus"], **selection)
        with executor.using(**running):
            outcome = function(*bound.args, **bound.kwargs)
        if selects and isinstance(outcome, Result):
            outcome.call = Call(function.__name__, recorded({**bound.arguments, **corpus.selection}))
            if "out" in bound.arguments:
                outcome.save(bound.arguments["out"])
        return outcome

    call.__signature__ = signature = own.replace(parameters=[*own.parameters.values(), *added])  # type: ignore[attr-defined]
    text = inspect.getdoc(function) or ""
    text += "" if "\nParameters\n" in text else "\n\nParameters\n----------"
    call.__doc__ = text + "".join(
        f"\n{name}\n    {HELP[name]}" for name in signature.parameters if f"\n{name}\n" not in text
    )
    VERBS[function.__name__] = call
    return call
