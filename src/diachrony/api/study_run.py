"""Run a study's sections one by one, rewriting the report after each."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from diachrony.api.calls import EXCLUDED, VERBS, Call, defaults_of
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
from diachrony.inference.claims import FOUND, claims_table
from diachrony.progress import duration, say
from diachrony.report import page
from diachrony.report.overview import Chapter, overview
from diachrony.studies import plan
from diachrony.studies.plan import Settings, Step

REPORT, CLAIMS = "report.html", "claims.csv"


def check_study_folder(folder: Path) -> None:
    check_output(folder, "study", [REPORT, CLAIMS])


class Study:
    """`results` has the finished sections, `problems` says why any other is missing, and `report` is the page."""

    def __init__(self, corpus: Corpus, folder: Path, title: str, call: Call, settings: Settings) -> None:
        self.corpus, self.folder, self.title, self.call = corpus, folder, title, call
        self.report, self._settings = folder / REPORT, settings
        self.results: dict[str, Result] = {}
        self.problems: dict[str, str] = {}
        self._steps: list[Step] = []

    @property
    def claims(self) -> pl.DataFrame:
        """The claims of all finished sections, with their dates as text."""
        tables = {"": claims_table([], pl.String)}
        tables.update(
            {key: result.tables["claims"] for key, result in self.results.items() if "claims" in result.tables}
        )
        named = [table.select(pl.lit(key).alias("section"), pl.all()) for key, table in tables.items()]
        return pl.concat([table.with_columns(pl.col("^date.*$").cast(pl.String)) for table in named], how="diagonal")

    def run(self, sections: Sequence[str], terms: Sequence[str]) -> "Study":
        self._check()
        most = None if self._settings.all_usages else self._settings.max_usages or defaults_of("term")["max_usages"]
        self._steps = plan.plan(self.corpus, sections, terms, most)
        if not self._steps:
            raise DiachronyError("The section `terms` needs a --term.")
        say(f"Studying {describe(self.corpus)}. Estimated time: {duration(plan.seconds(self._steps))}.")
        say(f"{self.report} is rewritten after each section.")
        self._remove_earlier_sections()
        self._write()
        for step in self._steps:
            say(f"{step.title} ...")
            self._run_step(step)
            following = self._steps.index(step) + 1
            if step.key == "lemmas" and step.key in self.problems and "words" not in sections:
                self._steps.insert(following, plan.divergence_step("words"))
            elif step.key == "scan" and step.key in self.results and "terms" in sections and not terms:
                found = self.results["scan"].tables["words"].filter(pl.col("verdict").is_in(FOUND))
                finds = found["word"].unique(maintain_order=True).head(plan.TRACED_FINDS)
                self._steps[following:following] = plan.plan(self.corpus, ["terms"], finds.to_list(), most)
            self._write()
        return self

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
            for name in {*earlier["settings"], *earlier.get("sections", ())}:
                if name == Path(name).name != "..":
                    remove_results(self.folder / name)

    def _run_step(self, step: Step) -> None:
        shared = {
            name: value for name, value in vars(self._settings).items() if name in step.shared and value is not None
        }
        try:
            result = VERBS[step.verb](self.corpus, *step.arguments, **shared, **step.options)
            result.save(self.folder / step.key, page=False)
            self.results[step.key] = result
        except DiachronyError as error:
            self.problems[step.key] = f"This section could not be made. {error}"
            say(self.problems[step.key])

    def chapters(self) -> list[Chapter]:
        return [
            Chapter(step.key, step.title, self.results[step.key].section, step.key)
            if step.key in self.results
            else Chapter(
                step.key, step.title, problem=self.problems.get(step.key, "Not finished yet. Reload this page later.")
            )
            for step in self._steps
        ]

    def _write(self) -> None:
        corpus = {"path": str(self.corpus.path), "identity": self.corpus.identity, "n_documents": len(self.corpus)}
        sections = {key: result.settings for key, result in self.results.items()}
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
