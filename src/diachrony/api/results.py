"""What verbs return: tables joined to their findings and charts, and saved with a record of the run."""

import platform
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from diachrony import charts
from diachrony.analysis import Analysis, Tables
from diachrony.api.calls import EXCLUDED, Call
from diachrony.api.options import File
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.store.fields import write_csv
from diachrony.corpus.store.files import atomically, is_free, remove, write_json
from diachrony.errors import DiachronyError
from diachrony.report.blocks import Section
from diachrony.report.overview import Chapter
from diachrony.sources.outputs import RUN, RUN_FORMAT, read_run
from diachrony.version import __version__
from diachrony.wording import plural
lazy from diachrony.report import page as pages

_LIBRARIES = ("numpy", "scipy", "polars", "scikit-learn", "numba", "spacy", "torch", "transformers")


class Result[A: Analysis[Any]]:
    """Each table is an attribute, such as `result.timeline`, and `result.tables` has them all."""

    call: Call

    def __init__(self, corpus: Corpus, analysis: A, present: Callable[[A], Section]) -> None:
        self.corpus, self.analysis, self._present = corpus, analysis, present

    @property
    def tables(self) -> Tables:
        return self.analysis.tables

    # Hidden from type checkers, which then know just the tables that each kind of result declares.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> pl.DataFrame:
            tables = self.analysis.tables if "analysis" in vars(self) else {}
            if name not in tables:
                raise AttributeError(f"This result has no {name!r}. Its tables are: {', '.join(tables)}.")
            return tables[name]

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self.tables]

    @cached_property
    def section(self) -> Section:
        return self._present(self.analysis)

    @property
    def findings(self) -> list[str]:
        """The sentences of the claims that are headlines. A result without claims describes itself."""
        return self.section.findings

    @property
    def notes(self) -> list[str]:
        """What was chosen, sampled or left out."""
        return list(self.section.notes)

    @property
    def settings(self) -> dict[str, Any]:
        """The settings as they were resolved."""
        return self.analysis.resolved()

    def plot(self, name: str | None = None) -> Any:
        """The main figure, or a named one, as an Altair chart."""
        figures = self.section.figures
        if not figures or (name is not None and name not in figures):
            raise DiachronyError(f"There is no such figure. This result has: {', '.join(figures) or 'none'}.")
        name = name or self.section.main or next(iter(figures))
        return charts.style.as_altair(self.section.exported(name))

    def __repr__(self) -> str:
        return "\n".join([self.section.title, *self.findings, *self.notes, f"Tables: {', '.join(self.tables)}"])

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        figures = self.section.figures
        shown = [figures[self.section.main or next(iter(figures))]] if figures else []
        drawn = "".join(charts.files.render(figure.specification, "svg").decode() for figure in shown)
        return {"text/html": pages.summary(self.section, drawn), "text/plain": repr(self)}

    def save(self, folder: File, *, page: bool = True) -> Path:
        """Write every table as CSV, every figure as SVG, a page that shows them, and `run.json`."""
        folder, figures = Path(folder).expanduser(), self.section.figures
        excluded, companions = self.corpus.selection.get("exclude"), self.companions()
        names = [*(f"{name}.csv" for name in self.tables), *(f"{name}.svg" for name in figures), *companions]
        if page:
            names.append("report.html")
        if excluded:
            names.append(EXCLUDED)
        record_run(folder, self.call, names, self.provenance())
        for name, table in self.tables.items():
            write_csv(table, folder / f"{name}.csv")
        for name, write in companions.items():
            with atomically(folder / name) as temporary:
                write(temporary)
        write_excluded(self.corpus, folder)
        for name in figures:
            write_bytes(folder / f"{name}.svg", charts.files.render(self.section.exported(name), "svg"))
        if page:
            chapter = Chapter(self.call.verb, self.section.title, self.section, body=pages.body(self.section))
            write_bytes(
                folder / "report.html",
                pages.report(self.section.title, describe(self.corpus), [chapter], self.call.command).encode(),
            )
        return folder

    def companions(self) -> dict[str, Callable[[Path], object]]:
        """Further files that `save` writes, each with the function that writes it."""
        return {}

    def provenance(self) -> dict[str, Any]:
        corpus = {"path": str(self.corpus.path), "identity": self.corpus.identity, "n_documents": len(self.corpus)}
        return {
            "seed": self.call.arguments.get("seed"),
            "corpus": corpus,
            "settings": self.settings,
            "findings": self.findings,
            "notes": self.notes,
            "methods": self.section.methods,
            "documents": describe(self.corpus),
        }


def describe(corpus: Corpus) -> str:
    conditions = "".join(f" · {condition}" for condition in corpus.selection.get("where", []))
    return f"{plural(len(corpus), 'document')} · {corpus.n_tokens:,} tokens · {corpus.span}{conditions}"


def write_bytes(path: Path, content: bytes) -> None:
    with atomically(path) as temporary:
        temporary.write_bytes(content)


def check_output(folder: Path, verb: str, files: Iterable[str] = ()) -> list[str]:
    """The files of this verb's last run in `folder`. Refuses a folder where any other file would be overwritten."""
    if folder.exists() and not folder.is_dir():
        raise DiachronyError(f"--out {folder} is a file. Give a folder.")
    earlier = read_run(folder / RUN)
    if earlier and earlier["verb"] != verb:
        raise DiachronyError(
            f"{folder} holds the results of `{earlier['verb']}`. Choose another --out, so that they stay."
        )
    ours = [RUN, *earlier["files"]] if earlier else []
    if foreign := [name for name in [RUN, *files] if name not in ours and (folder / name).exists()]:
        raise DiachronyError(f"{folder / foreign[0]} exists and is not a result of Diachrony's. Choose another --out.")
    return [name for name in ours[1:] if Path(name).name == name]


def remove_results(folder: Path) -> None:
    """Remove what a run wrote to `folder`, and the folder if nothing else is in it."""
    if run := read_run(folder / RUN):
        for name in [*check_output(folder, run["verb"]), RUN]:
            (folder / name).unlink(missing_ok=True)
        if is_free(folder):
            remove(folder)


def write_excluded(corpus: Corpus, folder: Path) -> None:
    if excluded := corpus.selection.get("exclude"):
        write_csv(pl.DataFrame({"id": excluded}), folder / EXCLUDED)


@cache
def library_versions() -> dict[str, str]:
    libraries = {name: each.version for name in _LIBRARIES for each in metadata.distributions(name=name)}
    return {"diachrony": __version__, "python": platform.python_version(), **libraries}


def record_run(folder: Path, call: Call, files: list[str], provenance: dict[str, Any]) -> None:
    """Write the record of a run that is about to write `files`, and remove what is left over from the last one."""
    for name in set(check_output(folder, call.verb, files)) - set(files):
        (folder / name).unlink(missing_ok=True)
    run = {"format": RUN_FORMAT, "verb": call.verb, "arguments": call.arguments, "command": call.command}
    write_json(
        folder / RUN,
        {**run, "directory": str(Path.cwd()), **provenance, "versions": library_versions(), "files": files},
    )
