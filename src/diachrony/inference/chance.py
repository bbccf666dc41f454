"""The units that chance moves: documents or a field's values, the authors, and the groups that they must stay in."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from diachrony.analysis import at_least, at_most
from diachrony.corpus.corpus import NO_VALUE, NOBODY, Corpus
from diachrony.corpus.selection.origins import numbered
from diachrony.corpus.selection.periods import dating_unit
from diachrony.corpus.selection.several import first_values

LEVEL = 0.05
_TIED = 1.64


@dataclass(frozen=True, kw_only=True)
class Testing:
    """The settings of every analysis that tests. `shuffles` is the least number of draws."""

    by: str | None
    adjust: str | None
    shuffles: int
    shuffle_by: str | None
    seed: int

    def __post_init__(self) -> None:
        at_least(0, shuffles=self.shuffles, seed=self.seed)
        at_most(1_000_000, shuffles=self.shuffles)


@dataclass(frozen=True)
class Mix:
    """A field whose mix can be held fixed. `group` has a number for each row, and `names` a name for each number."""

    field: str
    group: np.ndarray
    names: pl.Series

    @classmethod
    def of(cls, corpus: Corpus, name: str) -> Mix:
        values = corpus.values(name, "--adjust")
        return _once(
            corpus,
            "mix",
            values,
            lambda: cls(values.name, numbered(values), first_values(values).fill_null("").unique().sort()),
        )

    def __getitem__(self, rows: np.ndarray | slice) -> Mix:
        return replace(self, group=self.group[rows])


@dataclass(frozen=True)
class Chance:
    """`units`, `authors` and `dates` have an entry for each row, which is a document or a usage.

    `authors` is None where they are not named, or are the units already. Under `--by`, each of `n_groups` groups makes
    its own claims, and they are corrected for that. `dates` are in the unit in which a change is dated. Chance keeps
    each row within its group of the mixes that are `held` fixed, and a change is checked against the `suspects`.
    """

    units: np.ndarray
    authors: np.ndarray | None
    draws: int
    seed: int
    dates: np.ndarray
    n_groups: int = 1
    held: tuple[Mix, ...] = ()
    suspects: tuple[Mix, ...] = ()

    @classmethod
    def of(cls, corpus: Corpus, settings: Testing) -> Chance:
        units, authors = units_of(corpus, settings.shuffle_by), authors_of(corpus)
        if authors is not None and np.array_equal(units, authors):
            authors = None
        n_groups = len(corpus.groups(settings.by)) if settings.by else 1
        dates = corpus.days.astype(f"M8[{dating_unit(corpus.days, corpus.precision)}]")
        held = (Mix.of(corpus, settings.adjust),) if settings.adjust else ()
        suspects = tuple(Mix.of(corpus, name) for name in corpus.origins if name not in [each.field for each in held])
        return cls(units, authors, settings.shuffles, settings.seed, dates, n_groups, held, suspects)

    def __getitem__(self, rows: np.ndarray) -> Chance:
        return replace(
            self,
            units=self.units[rows],
            authors=None if self.authors is None else self.authors[rows],
            dates=self.dates[rows],
            held=tuple(mix[rows] for mix in self.held),
            suspects=tuple(mix[rows] for mix in self.suspects),
        )

    def holding(self, *mixes: Mix) -> Chance:
        """With just these mixes held fixed."""
        return replace(self, held=mixes, suspects=())

    @property
    def strata(self) -> np.ndarray | None:
        """Each row's group as a number from 0, if a mix is held fixed."""
        if not self.held:
            return None
        codes = np.ravel_multi_index([mix.group for mix in self.held], [len(mix.names) for mix in self.held])
        return np.unique(codes, return_inverse=True)[1]

    def with_draws(self, draws: int) -> Chance:
        return replace(self, draws=draws)

    @property
    def date_type(self) -> pl.DataType:
        """Tables hold years as numbers, and finer dates as days."""
        return pl.Int64() if np.datetime_data(self.dates.dtype)[0] == "Y" else pl.Date()

    @property
    def level(self) -> float:
        return LEVEL / self.n_groups

    def authors_follow(self, weights: np.ndarray) -> bool:
        """Whether authors keep to one side of a contrast more than random dates would make them.

        `weights` are the rows' parts in the contrast, and sum to 0. Where the same people write on both sides, their
        habits cancel, and a change of writer is no explanation.
        """
        if self.authors is None:
            return False
        units, first, unit = np.unique(self.units, return_index=True, return_inverse=True)
        own, author = np.bincount(unit, weights, len(units)), self.authors[first]

        def over_pairs(values: np.ndarray) -> float:
            return float(np.sum(np.bincount(author, values) ** 2 - np.bincount(author, values**2)))

        return over_pairs(own) > _TIED * np.sqrt(2 * max(over_pairs(own**2), 0))

    def largest_units(self, times: np.ndarray) -> np.ndarray:
        """The authors if they follow the rows' `times`, and else the units."""
        if self.authors is not None and len(times) and self.authors_follow(times - times.mean()):
            return self.authors
        return self.units


def units_of(corpus: Corpus, field: str | None) -> np.ndarray:
    """A number for each document, shared by those that have one value of the field."""
    if field is None:
        return np.arange(len(corpus))
    values = corpus.values(field, "--shuffle-by")
    if values.name == "author":
        return _once(corpus, "authors", values, lambda: _numbered(_first_authors(values), NOBODY))
    return _numbered(values, [NO_VALUE])


def authors_of(corpus: Corpus) -> np.ndarray | None:
    """Each document's first author as a number, if any two documents share one."""
    if "author" not in corpus.fields:
        return None
    authors = units_of(corpus, "author")
    return authors if len(np.unique(authors)) < len(authors) else None


def _once[T](corpus: Corpus, purpose: str, values: pl.Series, make: Callable[[], T]) -> T:
    """Parting a field's cells takes longer than a query, and every test needs it again."""
    return corpus.store.remembered((purpose, values.name, hash(values.hash().to_numpy().tobytes())), make)


def _first_authors(names: pl.Series) -> pl.Series:
    return first_values(names).fill_null("").str.to_lowercase()


def _numbered(values: pl.Series, missing: list[str]) -> np.ndarray:
    """A document whose value is `missing` stands alone."""
    alone = len(values) + 1 + np.arange(len(values))
    return np.where(values.is_in(missing).to_numpy(), alone, values.rank("dense").to_numpy())
