"""From what the user names to the documents that a verb works on."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from diachrony.api.options import File, Source, many
from diachrony.errors import DiachronyError
from diachrony.progress import say
lazy from diachrony.corpus.corpus import Corpus
lazy from diachrony.corpus.store.layout import is_corpus
lazy from diachrony.sources.outputs import RUN, read_run
lazy from diachrony.sources.tables.cells import from_cell
lazy from diachrony.sources.tables.lists import read_entries


def read_list(source: File | Iterable[Any], headers: Sequence[str]) -> list[str]:
    """A list given as it is, or as a file: one entry a line, or a table with a column named in `headers`."""
    if not isinstance(source, str | Path):
        return [str(each) for each in source]
    if not Path(source).is_file():
        raise DiachronyError(f"The file {source} does not exist.")
    return [from_cell(entry) for entry in read_entries(Path(source), headers)]


def study_record(folder: File) -> dict[str, Any] | None:
    """The record of the study in `folder`, if it holds one."""
    run = read_run(Path(folder).expanduser() / RUN)
    return run if run and run["verb"] == "study" else None


def excluded_by(run: dict[str, Any] | None, corpus: Corpus) -> set[str]:
    """The ids that a run left out, as far as the corpus still has them."""
    excluded = run["arguments"].get("exclude") if run else None
    return set(excluded) & set(corpus.store.documents["id"]) if isinstance(excluded, list) else set()


def opened(path: File) -> Corpus:
    """The corpus in a folder. A study's folder stands for the documents that the study chose."""
    folder, run = Path(path).expanduser(), study_record(path)
    if run is None or is_corpus(folder):
        return Corpus.open(path)
    # A study that read files may have been moved since, with its corpus inside.
    studied = Path(run["corpus"]["path"])
    is_own = studied.name == "corpus" and Path(run["directory"], run["arguments"]["out"]).resolve() == studied.parent
    full = Corpus.open(path if (is_own or not is_corpus(studied)) and is_corpus(folder / "corpus") else studied)
    corpus = selected(full, {**run["arguments"], "exclude": excluded_by(run, full)})
    if len(corpus) < len(full):
        say(f"The study in {path} chose {len(corpus):,} of {len(full):,} documents. For all of them, name {full.path}")
    return corpus


def selected(corpus: Source, options: Mapping[str, Any]) -> Corpus:
    """The documents that the options `where`, `start`, `end` and `exclude` choose."""
    if isinstance(corpus, str | Path):
        corpus = opened(corpus)
    if not isinstance(corpus, Corpus):
        raise DiachronyError(
            f"This needs a corpus, not a {type(corpus).__name__}. Make one with dy.ingest(..., out=...)."
        )
    corpus = corpus.with_topic_model(options.get("topic_model")).where(*many(options.get("where")))
    corpus, exclude = corpus.between(options.get("start"), options.get("end")), options.get("exclude")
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
