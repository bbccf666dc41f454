"""Tell Diachrony's own corpora and results from the user's files, by what their records say."""

import json
import os
from typing import Any

RUN, RUN_FORMAT = "run.json", "diachrony-run"
MANIFEST, CORPUS_FORMAT = "manifest.json", "diachrony-corpus"
WORKBENCH = "workbench"
"""The folder of a study or corpus in which the explorer keeps remedies and pins."""
_SIGNATURE_BYTES = 100


def _record(path: str | os.PathLike[str], kind: str) -> dict[str, Any] | None:
    try:
        with open(path, "rb") as file:  # noqa: PTH123 - this runs for every folder of a source
            # Only the start is read of a file that is not ours, however large it is.
            start = file.read(_SIGNATURE_BYTES)
            record = json.loads(start + file.read()) if kind.encode() in start else None
    except OSError, ValueError:
        return None
    return record if isinstance(record, dict) and record.get("format") == kind else None


def read_run(path: str | os.PathLike[str]) -> dict[str, Any] | None:
    """The record of a run, or None if `path` is not one."""
    return _record(path, RUN_FORMAT)


def holds_corpus(folder: str | os.PathLike[str]) -> bool:
    return _record(f"{folder}/{MANIFEST}", CORPUS_FORMAT) is not None


def results_in(folder: str | os.PathLike[str]) -> set[str]:
    """The names of what a run and the explorer wrote to `folder`. Any other file there is the user's."""
    run = read_run(f"{folder}/{RUN}")
    return {RUN, WORKBENCH, *run["files"]} if run else set()
