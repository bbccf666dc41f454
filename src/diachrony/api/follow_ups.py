"""Results that can be asked further questions."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import polars as pl

from diachrony.api.results import Result
from diachrony.api.verbs import VERBS, File, Texts, many
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.store.fields import give_names
from diachrony.errors import DiachronyError


class Divergence(Result):
    def _sliding(self) -> Any:
        if self.analysis.state is None:
            raise DiachronyError("This result has several groups. Run one of them alone, with `where`, and ask that.")
        return self.analysis.state

    def nearest(self, date: Any) -> Any:
        """The date of the curve that is nearest to `date`."""
        windows = self._sliding().windows
        return windows.dates[windows.nearest(date)]

    def at(self, date: Any) -> pl.DataFrame:
        """The features that arrive and leave at the curve's nearest date."""
        return self.features.filter(date=self.nearest(date))

    def over(self, start: Any, end: Any) -> pl.DataFrame:
        """The features of a span, by the standard deviation of their contribution."""
        return self._sliding().span(self.features, start, end)

    def follow(self, *features: Texts) -> pl.DataFrame:
        """Some features' contributions at every date."""
        return self._sliding().contributions(many(features))

    def query(self, feature: str) -> str:
        """The query that finds a feature in the text."""
        return str(pl.select(self._sliding().contrast.counts.query(pl.lit(feature))).item())

    def examples(self, date: Any, most: int = 4) -> pl.DataFrame:
        """A passage for each of the leading features at a date."""
        return self._sliding().examples(
            self.at(date).filter("telling").filter(pl.int_range(pl.len()).over("direction") < most)
        )


class _Nameable(Result):
    def _keys(self, kind: str) -> dict[int, list[str]]:
        """For each number in the tables, its keys in the file of names."""
        raise NotImplementedError

    def store_names(self, names: dict[tuple[str, int], str]) -> None:
        """Save names by kind and number with the corpus. This result stays as it is."""
        for kind, number in names:
            if number not in self._keys(kind):
                raise DiachronyError(f"There is no {kind} {number}. They are numbered 1 to {len(self._keys(kind))}.")
        changes = {(kind, key): name for (kind, number), name in names.items() for key in self._keys(kind)[number]}
        give_names(self.analysis.state.names_file, changes)


class Term(_Nameable):
    def explain(self, date: Any) -> dict[str, pl.DataFrame]:
        """The documents, groups, clusters and heads behind the shift into the period that holds `date`."""
        return dict(self.analysis.state.explain(date))

    def _keys(self, kind: str) -> dict[int, list[str]]:
        return dict(self.clusters.select("cluster", pl.col("fitted_clusters").str.split(" ")).rows())

    def name(self, clusters: dict[int, str]) -> Result:
        """The result with clusters named by their numbers, as in all later runs. Those given one name are merged."""
        self.store_names({("cluster", number): name for number, name in clusters.items()})
        return self.call.run()


class Topics(_Nameable):
    def _keys(self, kind: str) -> dict[int, list[str]]:
        return {number: [key] for number, key in self.tables[f"{kind}s"].select(kind, "key").rows()}

    def name(self, topics: dict[int, str] | None = None, groups: dict[int, str] | None = None) -> Result:
        """The result with topics and groups named by their numbers, as in all later runs."""
        given = {"topic": topics or {}, "topic_group": groups or {}}
        self.store_names({(kind, number): name for kind, names in given.items() for number, name in names.items()})
        return self.call.run()

    def infer(self, documents: Corpus | Texts) -> pl.DataFrame:
        """The topics of another corpus's documents, or of some texts."""
        from diachrony.analyses.topics.topics import infer

        if isinstance(documents, Corpus):
            return infer(documents, self.analysis.state, self.topics, self.settings["seed"])
        texts = pl.DataFrame({"text": many(documents)}).with_row_index("id").with_columns(year=2000)
        manifest = self.corpus.store.manifest
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            table = self.infer(
                VERBS["ingest"](texts, out=folder, language=manifest.language, pipeline=manifest.pipeline)
            )
        rows = texts.select("id").join(
            table.drop("date").cast({"id": pl.UInt32}), on="id", how="left", maintain_order="left"
        )
        return rows.drop("id")

    def companions(self) -> dict[str, Any]:
        from diachrony.analyses.topics.training import MODEL_FILES

        source = self.analysis.state.model.folder
        return {name: lambda path, name=name: shutil.copyfile(source / name, path) for name in MODEL_FILES}


class Vectors(Result):
    def of(self, word: str) -> dict[Any, Any]:
        """A word's vector by each period's start. It is None where the word is too rare."""
        return dict(self.analysis.state.of(word))

    def export(self, folder: File) -> list[Path]:
        """Write each period's vectors in word2vec's text format, as `vectors-START.txt`."""
        return list(self.analysis.state.export(Path(folder).expanduser()))
