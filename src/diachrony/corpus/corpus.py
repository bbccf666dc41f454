"""A corpus as analyses see it: some of a store's documents, in order of date."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from diachrony.corpus import columns
from diachrony.corpus.search import index
from diachrony.corpus.selection import filters, origins, periods, several
from diachrony.corpus.selection.periods import Periods, Unit, Width
from diachrony.corpus.standard.layer import Standard, standard_of
from diachrony.corpus.store.fields import further_values, with_derived_fields
from diachrony.corpus.store.files import key
from diachrony.corpus.store.integrity import read_rows
from diachrony.corpus.store.layout import SCHEMA, Store, corpus_folder
from diachrony.corpus.store.migrating import migrate
from diachrony.errors import DiachronyError, TooLittleData, did_you_mean

MOST_GROUPS = 500
NO_VALUE = "(none)"
NOBODY = ["", "anonymous", "anon", "anon.", "unknown", NO_VALUE]


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents with their metadata. Narrowing gives a new corpus over the same files, and copies nothing."""

    store: Store
    documents: pl.DataFrame
    selection: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def open(cls, path: str | Path) -> Corpus:
        migrate(corpus_folder(path))
        store = Store(path)
        return cls(store, with_derived_fields(store))

    def __len__(self) -> int:
        return self.documents.height

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {len(self):,} documents, {self.n_tokens:,} tokens, {self.span}>"

    def where(self, *conditions: str, **fields: Any) -> Corpus:
        """The documents that meet every condition: `where("year=1750..1799")`, `where(journal=["A", "B"])`."""
        texts = [*conditions, *(filters.condition(name, value) for name, value in fields.items())]
        if not texts:
            return self
        corpus, model = self.with_current_fields(), self.selection.get("topic_model")
        everything, further = with_derived_fields(self.store, model), further_values(self.store, model)
        if "quality" not in everything.columns and any(filters.field_in(text) == "quality" for text in texts):
            if not self.store.manifest.standardise:
                raise DiachronyError("The documents have no quality, because they were read with --no-standardise.")
            everything = everything.with_columns(self.standard.quality["quality"].fill_null(1).cast(pl.String))
        for text in texts:
            chosen = pl.col("id").is_in(everything["id"].filter(filters.select(everything, text, further)).implode())
            corpus = corpus._narrowed(chosen, repr(text), where=[*corpus.selection.get("where", []), text])
        return corpus

    def with_current_fields(self) -> Corpus:
        """The same documents, with the topics and names that were saved since the corpus was opened."""
        current = with_derived_fields(self.store, self.selection.get("topic_model"))
        if current is self.documents or current.equals(self.documents):
            return self
        return replace(self, documents=current.join(self.documents, on="id", how="semi", maintain_order="left"))

    def with_topic_model(self, model: str | None) -> Corpus:
        """The same documents, with the fields `topic` and `topic_group` of one model, whichever is the latest."""
        chosen = replace(self, selection={**self.selection, "topic_model": model}) if model else self
        return chosen.with_current_fields()

    def between(self, start: Any = None, end: Any = None) -> Corpus:
        """The documents from the year or date `start` to the year or date `end`, both included."""
        corpus, earlier = self, self.selection
        if start is not None:
            first = periods.moment(start, "--from")
            if "start" not in earlier or first > periods.moment(earlier["start"], "--from"):
                corpus = corpus._narrowed(pl.Series(corpus.days >= first), f"--from {start}", start=str(start))
        if end is not None:
            stop = periods.day_after(end, "--to")
            if "end" not in earlier or stop < periods.day_after(earlier["end"], "--to"):
                corpus = corpus._narrowed(pl.Series(corpus.days < stop), f"--to {end}", end=str(end))
        return corpus

    def exclude(self, ids: Iterable[Any]) -> Corpus:
        """Without the documents that have these ids."""
        unwanted = [ids] if isinstance(ids, str) else sorted(set(map(str, ids)))
        if unknown := sorted(set(unwanted) - set(self.store.documents["id"])):
            raise DiachronyError(
                f"--exclude: {len(unknown):,} of the ids are not in the corpus, such as {unknown[0]!r}."
                + did_you_mean(unknown[0], self.store.documents["id"].head(20_000))
            )
        excluded = list(dict.fromkeys([*self.selection.get("exclude", []), *unwanted]))
        return self._narrowed(~pl.col("id").is_in(unwanted), "--exclude", exclude=excluded) if unwanted else self

    def _narrowed(self, chosen: pl.Expr | pl.Series, cause: str, **selection: Any) -> Corpus:
        documents = self.documents.filter(chosen)
        if documents.is_empty():
            raise TooLittleData(f"{cause} leaves no document. Before it there were {len(self):,}, dated {self.span}.")
        return Corpus(self.store, documents, {**self.selection, **selection})

    def subset(self, chosen: np.ndarray) -> Corpus:
        """The documents marked true, for an analysis's own use: the choice is not recorded."""
        return self if chosen.all() else replace(self, documents=self.documents.filter(chosen))

    @property
    def whole(self) -> Corpus:
        """All documents of the store, whichever these are."""
        return Corpus(self.store, self.store.documents)

    @property
    def path(self) -> Path:
        return self.store.path

    @property
    def name(self) -> str:
        """The folder's name, or that of the study which holds it."""
        return self.path.parent.name if self.path.name == "corpus" else self.path.name

    @property
    def language(self) -> str:
        return self.store.manifest.language

    @property
    def fields(self) -> list[str]:
        """The names of the metadata."""
        return [name for name in self.documents.columns if name not in SCHEMA]

    @property
    def n_tokens(self) -> int:
        return int(self.sizes.sum())

    @property
    def span(self) -> str:
        """The first and last year, or date if they are under three years apart."""
        long = (self.days[-1] - self.days[0]).astype(np.int64) > 1000
        return periods.label(*periods.shown(self.days[[0, -1]], "Y" if long else self.precision))

    @cached_property
    def days(self) -> np.ndarray:
        return self.documents["date"].to_numpy()

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.documents["n_tokens"].to_numpy()

    @cached_property
    def starts(self) -> np.ndarray:
        """The position of each document's first token."""
        return self.store.starts_of(self.documents)

    @cached_property
    def identity(self) -> str:
        """A key for these texts with these dates, wherever and in whatever shards they are stored."""
        return key(self.documents.select("id", "date", "digest").write_csv())

    @cached_property
    def texts_identity(self) -> str:
        """A key for these texts in this order, whatever their dates and ids."""
        return key(self.documents["digest"].str.join().item())

    @cached_property
    def precision(self) -> Unit:
        """The finest unit to which at least nine in ten documents are dated."""
        return next(unit for unit in reversed(periods.UNITS.values()) if self.dated_to(unit).mean() >= 0.9)

    def dated_to(self, unit: Unit) -> np.ndarray:
        fine = [name for name, own in periods.UNITS.items() if periods.finer(own, unit) == own]
        return self.documents["date_precision"].is_in(fine).to_numpy()

    def stretches(self) -> list[np.ndarray]:
        """The documents' places, in runs of about a million tokens."""
        return np.split(np.arange(len(self)), np.flatnonzero(np.diff(np.cumsum(self.sizes) >> 20)) + 1)

    def column(self, name: str) -> index.Column:
        """The tokens' printed or standard words, named senses, phrases, lemmas or tags, made now if need be."""
        return columns.column(self.store, name, self.documents["shard"])

    @property
    def standard(self) -> Standard:
        return standard_of(self.store)

    def values(self, name: str, option: str = "--by") -> pl.Series:
        """A metadata field as text, with a name for missing values."""
        if name.lower() == "year":
            return self.documents["date"].dt.year().cast(pl.String)
        return self.documents[filters.field_named(self.documents, name, option)].cast(pl.String).fill_null(NO_VALUE)

    def memberships(self, name: str) -> pl.DataFrame:
        """`document` and `value`: a row for each of a document's values in a field."""
        parts = several.values_of(self.values(name)).to_frame("value").with_row_index("document")
        return parts.explode("value").with_columns(pl.col("value").fill_null(NO_VALUE))

    def groups(self, name: str) -> dict[str, np.ndarray]:
        """Which documents have each value of a field, the commonest value first. One may have several."""
        members = self.memberships(name).group_by("value").agg("document")
        if members.height > MOST_GROUPS:
            raise DiachronyError(
                f"--by {name} gives {members.height:,} groups, and the limit is {MOST_GROUPS}. Pick some with --where."
            )
        members = members.sort(pl.col("document").list.len(), "value", descending=[True, False])
        return {value: np.bincount(own, minlength=len(self)) > 0 for value, own in members.rows()}

    @property
    def origins(self) -> list[str]:
        """The fields that could be a source or a genre. Derived topics are neither."""
        return self.store.remembered(
            ("origins", self.identity),
            lambda: origins.origin_fields(self.documents.select(self.store.documents.columns)),
        )

    def dated(self, unit: Unit) -> tuple[Corpus, list[str]]:
        """The documents whose dates are fine enough for `unit`, and a note of any that are not."""
        fine = self.dated_to(unit)
        name = next(name for name, each in periods.UNITS.items() if each == unit)
        if not fine.any():
            raise TooLittleData(f"No document is dated to the {name}. Give lengths of time in a longer unit.")
        notes = [] if fine.all() else [f"Left out: {(~fine).sum():,} documents that are not dated to the {name}."]
        return self.subset(fine), notes

    def divide(
        self, period: Any = None, tokens: int = 0, *, width: Width | None = None
    ) -> tuple[Corpus, Periods, list[str]]:
        """Periods, the documents that fall in them, and notes of what was chosen or left out.

        Without `period`, they have the `width`, or one that gives most of them so many `tokens` if the corpus has
        enough. Then they also end where the documents do.
        """
        if period is None:
            width = width or periods.choose(self.days, self.precision, self.sizes, min(tokens, self.n_tokens // 5))
            division = periods.fitted(width, self.days[0], self.days[-1], self.precision)
        else:
            division = periods.parse(period, self.days[0], self.days[-1])
        corpus, notes = self.dated(division.unit)
        if "," not in division.setting:
            division = replace(division, edges=self._clipped(division))
        inside = division.of(corpus.days) >= 0
        if not inside.any():
            raise TooLittleData(f"No document falls in the {division.words}.")
        if not inside.all():
            notes.append(f"Left out: {(~inside).sum():,} documents outside the periods' edges.")
            corpus = corpus.subset(inside)
        if period is None:
            notes.insert(0, f"The data support {division.words}. Choose others with --period.")
        return corpus, division, notes

    def _clipped(self, division: Periods) -> np.ndarray:
        """The edges, so that the first and last period claim no time outside --from and --to."""
        edges = division.edges.copy()
        if "start" in self.selection:
            edges[0] = max(edges[0], periods.moment(self.selection["start"], "--from"))
        if "end" in self.selection:
            edges[-1] = min(edges[-1], periods.day_after(self.selection["end"], "--to"))
        return edges

    def row(self, identifier: str) -> int:
        """The place of the document with this id."""
        found = self.documents["id"].index_of(str(identifier))
        if found is None:
            raise DiachronyError(f"No document has the id {identifier!r}.")
        return found

    def text(self, identifier: str, *, source: bool = False) -> str:
        """A document's cleaned text, or with `source` its text as it was read."""
        return str(self._stored(identifier, "source_text" if source else "text"))

    def page_offsets(self, identifier: str) -> list[int]:
        """The offset at which each page of a document starts, if it has pages."""
        return list(self._stored(identifier, "page_offsets"))

    def _stored(self, identifier: str, column: str) -> Any:
        document = self.documents.row(self.row(identifier), named=True)
        path = self.store.shard(document["shard"]) / "texts.parquet"
        return read_rows(path, [column], np.array([document["shard_row"]])).item()
