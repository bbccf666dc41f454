"""Run a study's sections one by one, rewriting the report after each."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from diachrony.api.calls import EXCLUDED, VERBS, Call, defaults_of
from diachrony.api.finished import Finished, Shelf
from diachrony.api.results import (
    Result,
    check_output,
    describe,
    record_run,
    remove_results,
    write_bytes,
    write_excluded,
)
from diachrony.api.selecting import study_record
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.store.fields import write_csv
from diachrony.errors import DiachronyError
from diachrony.inference.chance import units_of
from diachrony.inference.claims import claims_table
from diachrony.progress import duration, say
from diachrony.report import page
from diachrony.report.overview import Chapter, overview
from diachrony.studies import plan
from diachrony.studies.plan import Settings, Step

REPORT, CLAIMS = "report.html", "claims.csv"
# These take moments, so they are there to be read while the texts are tagged.
_FIRST = ("info", "entropy")


def check_study_folder(folder: Path) -> None:
    check_output(folder, "study", [REPORT, CLAIMS])


class Study:
    """`results` has the finished sections, `problems` says why any other is missing, and `report` is the page."""

    def __init__(self, corpus: Corpus, folder: Path, title: str, call: Call, settings: Settings) -> None:
        self.corpus, self.folder, self.title, self.call = corpus, folder, title, call
        self.report, self._settings = folder / REPORT, settings
        self.problems: dict[str, str] = {}
        self._steps: list[Step] = []
        self._finished: dict[str, Finished] = {}
        self._results: dict[str, Result] = {}
        self._shelf = Shelf(corpus, folder)

    @property
    def results(self) -> dict[str, Result]:
        """A section that was taken over from the last run is worked out when this is first asked for."""
        return {step.key: self._result(step) for step in self._finished_steps()}

    @property
    def claims(self) -> pl.DataFrame:
        """The claims of all finished sections, with their dates as text."""
        rows = [
            {"section": step.key, **row} for step in self._finished_steps() for row in self._finished[step.key].claims
        ]
        schema = {"section": pl.String(), **claims_table([], pl.String).schema}
        return pl.DataFrame(rows, schema | {name: pl.String() for row in rows for name in row.keys() - schema.keys()})

    def _finished_steps(self) -> list[Step]:
        return [step for step in self._steps if step.key in self._finished]

    def run(self, sections: Sequence[str], terms: Sequence[str]) -> Study:
        self._check()
        most = None if self._settings.all_usages else self._settings.max_usages or defaults_of("term")["max_usages"]
        self._steps = plan.plan(self.corpus, sections, terms, most)
        if not self._steps:
            raise DiachronyError("The section `terms` needs a --term.")

        def following(step: Step) -> list[Step]:
            if step.key == "lemmas" and step.key in self.problems and "words" not in sections:
                return [plan.divergence_step("words")]
            if step.key == "scan" and step.key in self._finished and "terms" in sections and not terms:
                return plan.plan(self.corpus, ["terms"], self._finished["scan"].finds[: plan.TRACED_FINDS], most)
            return []

        for step in self._unfinished(following):
            if finished := self._shelf.take(step, self._options(step)):
                self._finished[step.key] = finished
        seconds = plan.seconds([step for step in self._steps if step.key not in self._finished])
        say(f"Studying {describe(self.corpus)}. Estimated time: {duration(seconds)}.")
        if self._finished:
            say(f"Unchanged since the last run: {len(self._finished)} of {len(self._steps)} sections.")
        say(f"{self.report} is rewritten after each section.")
        self._remove_earlier_sections()
        for step in self._unfinished(following):
            self._write()
            self._run_step(step)
        self._write()
        return self

    def _unfinished(self, following: Callable[[Step], list[Step]]) -> Iterator[Step]:
        """In the order of work. Once a step is dealt with, those that `following` gives for it come next."""
        waiting = sorted(self._steps, key=lambda step: step.key not in _FIRST)
        while waiting:
            if (step := waiting.pop(0)).key not in self._finished:
                yield step
                added, place = following(step), self._steps.index(step) + 1
                self._steps[place:place], waiting[:0] = added, added

    def _check(self) -> None:
        """A mistyped option would fail every section alike, so it stops the study at once."""
        self.corpus.divide(self._settings.period)
        units_of(self.corpus, self._settings.shuffle_by)
        if self._settings.adjust:
            self.corpus.values(self._settings.adjust, "--adjust")
        if self._settings.by:
            self.corpus.groups(self._settings.by)

    def _remove_earlier_sections(self) -> None:
        """No table of the last run may stand beside this run's report."""
        if earlier := study_record(self.folder):
            for name in {*earlier["settings"], *earlier.get("sections", ())} - self._finished.keys():
                if name == Path(name).name != "..":
                    remove_results(self.folder / name)

    def _options(self, step: Step) -> dict[str, Any]:
        given = vars(self._settings)
        return {name: given[name] for name in step.shared if given[name] is not None} | step.options

    def _result(self, step: Step) -> Result:
        if step.key not in self._results:
            self._results[step.key] = VERBS[step.verb](self.corpus, *step.arguments, **self._options(step))
        return self._results[step.key]

    def _run_step(self, step: Step) -> None:
        say(f"{step.title} ...")
        try:
            result = self._result(step)
            result.save(self.folder / step.key, page=False)
            self._finished[step.key] = Finished.of(result)
            self._shelf.put(step, self._options(step), self._finished[step.key])
        except DiachronyError as error:
            self.problems[step.key] = f"This section could not be made. {error}"
            say(self.problems[step.key])

    def chapters(self) -> list[Chapter]:
        return [
            Chapter(step.key, step.title, finished.outline(step.title), step.key, body=finished.body)
            if (finished := self._finished.get(step.key))
            else Chapter(
                step.key, step.title, problem=self.problems.get(step.key, "Not finished yet. Reload this page later.")
            )
            for step in self._steps
        ]

    def _write(self) -> None:
        corpus = {"path": str(self.corpus.path), "identity": self.corpus.identity, "n_documents": len(self.corpus)}
        sections = {step.key: self._finished[step.key].settings for step in self._finished_steps()}
        provenance = {
            "seed": self.call.arguments["seed"],
            "corpus": corpus,
            "settings": sections,
            "sections": [step.key for step in self._steps],
            "title": self.title,
            "titles": {step.key: step.title for step in self._steps},
            "problems": self.problems,
        }
        files = [REPORT, CLAIMS, EXCLUDED] if "exclude" in self.corpus.selection else [REPORT, CLAIMS]
        record_run(self.folder, self.call, files, provenance)
        write_csv(self.claims, self.folder / CLAIMS)
        write_excluded(self.corpus, self.folder)
        write_bytes(self.report, page.report(self.title, describe(self.corpus), self.chapters()).encode())

    def __repr__(self) -> str:
        leads = [finding for _, finding in overview(self.chapters()).leads]
        return "\n".join([self.title, *leads, str(self.report)])
