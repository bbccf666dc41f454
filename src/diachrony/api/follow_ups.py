"""Results that can be asked further questions."""

import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from diachrony.analysis import Analysis
from diachrony.api.calls import VERBS
from diachrony.api.options import File, Texts, many
from diachrony.api.typed_results import Claiming, Spreading
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.store.fields import give_names
from diachrony.errors import DiachronyError
from diachrony.wording import listed
lazy from diachrony.studies.senses.labels import Labels, as_labels

if TYPE_CHECKING:
    from diachrony.analyses.divergence.curve import DivergenceAnalysis  # noqa: F401
    from diachrony.analyses.terms.trace import TermAnalysis  # noqa: F401
    from diachrony.analyses.topics.topics import TopicAnalysis  # noqa: F401
    from diachrony.analyses.vectors.vectors import VectorAnalysis  # noqa: F401
    from diachrony.studies.senses.senses import SenseAnalysis  # noqa: F401


def _ungrouped[A: Analysis[Any]](analysis: A) -> A:
    if analysis.groups:
        raise DiachronyError("This result has several groups. Run one of them alone, with `where`, and ask that.")
    return analysis


class Divergence(Claiming["DivergenceAnalysis"]):
    timeline: pl.DataFrame
    """`future` and `past` at each date, with their floors, intervals and the ordinary drift."""
    features: pl.DataFrame
    """What arrives and leaves at each date."""
    peaks: pl.DataFrame
    """Peaks by prominence, each set against the ordinary drift."""
    periods: pl.DataFrame
    """The periods between the peaks."""
    passages: pl.DataFrame
    """Examples of the leading features at the peaks."""
    eras: pl.DataFrame
    """The corpus's own division of time, with what marks each era."""
    era_features: pl.DataFrame
    """What each era has more of than the others."""
    era_passages: pl.DataFrame
    """Examples of that."""
    contributions: pl.DataFrame
    """Single features' parts over time."""
    span: pl.DataFrame
    """With `span`, the features that vary most over it."""

    def nearest(self, date: Any) -> Any:
        """The date of the curve that is nearest to `date`."""
        windows = _ungrouped(self.analysis).sliding.windows
        return windows.dates[windows.nearest(date)]

    def at(self, date: Any) -> pl.DataFrame:
        """The features that arrive and leave at the curve's nearest date."""
        return _ungrouped(self.analysis).at(date, 0)[0]

    def over(self, start: Any, end: Any) -> pl.DataFrame:
        """The features of a span, by the standard deviation of their contribution."""
        return _ungrouped(self.analysis).sliding.span(self.features, start, end)

    def follow(self, *features: Texts) -> pl.DataFrame:
        """Some features' contributions at every date."""
        return _ungrouped(self.analysis).sliding.contributions(many(features))

    def query(self, feature: str) -> str:
        """The query that finds a feature in the text."""
        return str(pl.select(_ungrouped(self.analysis).sliding.contrast.counts.query(pl.lit(feature))).item())

    def examples(self, date: Any, most: int = 4) -> pl.DataFrame:
        """A passage for each of the leading features at a date."""
        return _ungrouped(self.analysis).at(date, most)[1]


class Nameable[A: Analysis[Any]](Claiming[A]):
    def _keys(self, kind: str) -> dict[int, list[str]]:
        """For each number in the tables, its keys in the file of names."""
        raise NotImplementedError

    def store_names(self, names: dict[tuple[str, int], str]) -> None:
        """Save names by kind and number with the corpus. This result stays as it is."""
        for kind, number in names:
            if number not in self._keys(kind):
                raise DiachronyError(f"There is no {kind} {number}. The numbers are {listed(self._keys(kind), 30)}.")
        changes = {(kind, key): name for (kind, number), name in names.items() for key in self._keys(kind)[number]}
        give_names(Path(self.settings["names_file"]), changes)


class Term(Nameable["TermAnalysis"], Spreading):
    passages: pl.DataFrame
    """Typical usages from before and after the change."""
    timeline: pl.DataFrame
    """Counts, shifts (`prt`, `apd`, `jsd`) and spreads (`aid`, `entropy`) by period."""
    overall: pl.DataFrame
    """Under `by`, the timeline of all groups together."""
    trends: pl.DataFrame
    """The least-squares slope of each curve and of its floor, with its test."""
    halves: pl.DataFrame
    """The earlier half of the periods against the later."""
    correlations: pl.DataFrame
    """How the measures agree."""
    clusters: pl.DataFrame
    """The k-means clusters of usages, with their names and typical words."""
    cluster_shares: pl.DataFrame
    """Their shares by period."""
    examples: pl.DataFrame
    """The usages nearest to their centres."""
    silhouettes: pl.DataFrame
    """How well other numbers of clusters would fit."""
    affinity_clusters: pl.DataFrame
    """The clusters of affinity propagation, if it converged."""
    heads: pl.DataFrame
    """Linked lemmas by role and period."""
    neighbours: pl.DataFrame
    """The nearest words by period."""
    similarities: pl.DataFrame
    """With `near`, the similarity to those words by period."""
    parts: pl.DataFrame
    """The shares of a concept's alternatives by period."""
    peak: pl.DataFrame
    """The greatest shift, or the one that `explain` names."""
    peak_documents: pl.DataFrame
    """The documents that made it."""
    peak_groups: pl.DataFrame
    """Its parts within and between groups, such as journals."""
    peak_changes: pl.DataFrame
    """The clusters and linked lemmas that rose and fell in it."""
    usages: pl.DataFrame
    """Every measured usage."""
    map: pl.DataFrame
    """A sample of the usages in two dimensions."""

    def explain(self, date: Any, group: str | None = None) -> dict[str, pl.DataFrame]:
        """The documents, groups, clusters and heads behind the shift into the period that holds `date`.

        Under `by`, `group` asks for the shift within one group.
        """
        return dict(self.analysis.trace.explain(date, group))

    def _keys(self, kind: str) -> dict[int, list[str]]:
        return dict(self.clusters.select("cluster", pl.col("fitted_clusters").str.split(" ")).rows())

    def name(self, clusters: dict[int, str]) -> Self:
        """The result with clusters named by their numbers, as in all later runs. Those given one name are merged."""
        self.store_names({("cluster", number): name for number, name in clusters.items()})
        return self.call.run()


class Senses(Claiming["SenseAnalysis"]):
    senses: pl.DataFrame
    """Each sense's substitutes (`words`), neighbours, typical line, share and onset."""
    timeline: pl.DataFrame
    """`share` and `per_million` by sense and period, with their intervals."""
    usages: pl.DataFrame
    """Every measured usage, with its `sense`, its `confidence` and its document's metadata."""
    passages: pl.DataFrame
    """Typical usages of each sense, from the span in which it is commonest."""
    attestations: pl.DataFrame
    """Each sense's first sure use in each of the ten earliest documents that have one."""
    users: pl.DataFrame
    """The authors and sources that have each sense, in order of their first sure use."""
    doubtful: pl.DataFrame
    """The lines that are most worth labelling next."""

    def name(self, senses: dict[int, str]) -> Self:
        """The result with senses named by their numbers, as in all later runs. Those given one name are merged."""
        return self.call.run(labels=None, name=[f"{number}={name}" for number, name in senses.items()])

    def split(self, sense: int) -> Self:
        """The result with a sense divided in two. Name the halves to keep them."""
        return self.call.run(labels=None, name=(), split=[*self.analysis.settings.split, sense])

    @property
    def stored_labels(self) -> Labels:
        """The term's file of labels."""
        return Labels(self.corpus.whole, self.analysis.settings.term)

    def store_labels(self, lines: pl.DataFrame) -> None:
        """Save labels with the corpus, where the empty one takes a line's off. This result stays as it is."""
        self.stored_labels.add(as_labels(lines, "The table"), "The table")
        self.stored_labels.remove(lines.filter(label="").select("id", pl.col("offset").cast(pl.Int64)))

    def label(self, lines: pl.DataFrame) -> Self:
        """The result with some lines labelled, as in all later runs. `lines` has `id`, `offset` and `label`."""
        self.stored_labels.add(as_labels(lines, "The table"), "The table")
        return self.call.run(labels=None, name=())


class Topics(Nameable["TopicAnalysis"]):
    timeline: pl.DataFrame
    """The entropies of topics, of documents and of words by period."""
    trends: pl.DataFrame
    """The least-squares slope of each curve and of its floor, with its test."""
    topics: pl.DataFrame
    """Each topic's share, words, name, coherence and recurrence."""
    topic_groups: pl.DataFrame
    """The groups that are cut from the hierarchy."""
    shares: pl.DataFrame
    """Each topic's probability and word entropy by period."""
    group_shares: pl.DataFrame
    """Each group's probability by period."""
    correlations: pl.DataFrame
    """How a topic's probability goes with its word entropy."""
    words: pl.DataFrame
    """Each topic's most probable words."""
    documents: pl.DataFrame
    """Each topic's leading documents."""
    passages: pl.DataFrame
    """Passages of each topic, from the span in which it is commonest."""
    mixtures: pl.DataFrame
    """Each document's topics."""
    hierarchy: pl.DataFrame
    """The branches of the tree of topics."""
    trace: pl.DataFrame
    """The log-likelihood during training."""

    def _keys(self, kind: str) -> dict[int, list[str]]:
        return {number: [key] for number, key in self.tables[f"{kind}s"].select(kind, "key").rows()}

    def name(self, topics: dict[int, str] | None = None, groups: dict[int, str] | None = None) -> Self:
        """The result with topics and groups named by their numbers, as in all later runs."""
        given = {"topic": topics or {}, "topic_group": groups or {}}
        self.store_names({(kind, number): name for kind, names in given.items() for number, name in names.items()})
        return self.call.run()

    def infer(self, documents: Corpus | Texts) -> pl.DataFrame:
        """The topics of another corpus's documents, or of some texts."""
        from diachrony.analyses.topics.topics import infer

        if isinstance(documents, Corpus):
            return infer(documents, self.analysis)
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

        source = self.analysis.fitted.folder
        return {name: lambda path, name=name: shutil.copyfile(source / name, path) for name in MODEL_FILES}


class Vectors(Claiming["VectorAnalysis"]):
    timeline: pl.DataFrame
    """Mean distances by period, each beside that of the control chains."""
    neighbours: pl.DataFrame
    """The nearest words by period."""
    members: pl.DataFrame
    """The commonest members of each word's neighbourhood."""
    neighbourhoods: pl.DataFrame
    """The entropy of each word's neighbourhood by period."""
    neighbourhood_trends: pl.DataFrame
    """Common words, by how fast that entropy rises. The ranking is exploratory."""
    pairs: pl.DataFrame
    """With several words, their distances by period."""
    word_groups: pl.DataFrame
    """With groups, the distances within and between them."""
    map: pl.DataFrame
    """The vocabulary in two dimensions."""

    def of(self, word: str) -> dict[Any, Any]:
        """A word's vector by each period's start. It is None where the word is too rare."""
        return dict(_ungrouped(self.analysis).spaces.of(word))

    def export(self, folder: File) -> list[Path]:
        """Write each period's vectors in word2vec's text format, as `vectors-START.txt`."""
        return list(_ungrouped(self.analysis).spaces.export(Path(folder).expanduser()))
