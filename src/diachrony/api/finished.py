"""A study's finished sections. One is taken over by the next run if nothing that shaped it has changed."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from diachrony.api import shaping
from diachrony.api.results import Result, library_versions
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.store.files import key, versions
from diachrony.corpus.store.integrity import read_checked, write_checked
from diachrony.corpus.tags import pipelines
from diachrony.errors import DiachronyError
from diachrony.inference.claims import FOUND, claims_table
from diachrony.report import page
from diachrony.report.blocks import Section
from diachrony.studies.plan import Step
lazy from diachrony.analyses.terms.encoding.models import find_model


@dataclass(frozen=True)
class Finished:
    """What a report needs of a section. `body` is its blocks as HTML, and `finds` are the words that a scan found.

    It was shaped by the corpus's files that match `patterns`, and by the encoder `model`.
    """

    findings: list[str]
    verdicts: list[str]
    notes: list[str]
    methods: str
    body: str
    settings: dict[str, Any]
    claims: list[dict[str, Any]]
    finds: list[str]
    patterns: list[str]
    model: str | None

    @classmethod
    def of(cls, result: Result) -> Finished:
        section, finds = result.section, []
        claims = result.tables.get("claims", claims_table([], pl.String))
        if result.call.verb == "scan":
            finds = result.tables["words"].filter(pl.col("verdict").is_in(FOUND))["word"].to_list()
        return cls(
            findings=section.findings,
            verdicts=list(section.verdicts),
            notes=list(section.notes),
            methods=section.methods,
            body=page.body(section),
            settings=result.settings,
            claims=claims.with_columns(pl.col("^date.*$").cast(pl.String)).to_dicts(),
            finds=list(dict.fromkeys(finds)),
            patterns=[*shaping.patterns_of(result), *(shaping.TOPICS if result.call.verb == "topics" else [])],
            model=result.settings["model"] if result.call.verb in shaping.ENCODING else None,
        )

    def outline(self, title: str) -> Section:
        """The section without its blocks."""
        return Section(title, self.findings, methods=self.methods, notes=self.notes, verdicts=self.verdicts)


@cache
def _code() -> str:
    """Diachrony is installed from its repository, so its version alone does not tell one copy from another."""
    package = Path(__file__).parents[1]
    return key(library_versions(), versions([*package.rglob("*.py"), *package.rglob("*.html")]))


class Shelf:
    """Keeps the sections of the study in `folder` with its corpus."""

    def __init__(self, corpus: Corpus, folder: Path) -> None:
        self._corpus, self._folder = corpus, folder.resolve()

    def _path(self, step: Step) -> Path:
        return self._corpus.store.layer("sections", f"{key(self._folder, step.key)}.parquet")

    def _state(self, step: Step, options: dict[str, Any], finished: Finished) -> str:
        corpus, manifest = self._corpus, self._corpus.store.manifest
        names_a_field = any(name in options for name in ("by", "adjust", "shuffle_by"))
        return key(
            [step.verb, step.arguments, options],
            [corpus.path, corpus.identity, corpus.selection, asdict(replace(manifest, ingest={}))],
            manifest.ingest if step.verb == "info" else None,
            corpus.documents.write_csv() if names_a_field else None,
            shaping.versions_of(corpus, finished.patterns),
            pipelines.identity_at_hand(manifest.pipeline),
            finished.model and find_model(finished.model).identity,
            versions((self._folder / step.key).glob("*")),
        )

    def put(self, step: Step, options: dict[str, Any], finished: Finished) -> None:
        record = json.dumps(vars(finished), default=str)
        table = pl.DataFrame({"code": _code(), "state": self._state(step, options, finished), "record": record})
        write_checked(table, self._path(step))

    def take(self, step: Step, options: dict[str, Any]) -> Finished | None:
        with suppress(DiachronyError):
            if self._path(step).is_file() and (kept := read_checked(self._path(step)))["code"].item() == _code():
                finished = Finished(**json.loads(kept["record"].item()))
                return finished if kept["state"].item() == self._state(step, options, finished) else None
        return None
