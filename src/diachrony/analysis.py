"""What every analysis returns: tables, the settings that shaped them, and notes for the reader."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

import numpy as np
import polars as pl

from diachrony.errors import DiachronyError, TooLittleData
lazy from diachrony.corpus.corpus import Corpus
lazy from diachrony.corpus.selection.periods import Periods

Table = pl.DataFrame | Callable[[], pl.DataFrame]
MIN_DOCUMENTS = 3


class Tables(Mapping[str, pl.DataFrame]):
    """Tables by name. One that is given as a function is made when it is first asked for. NaN becomes null."""

    def __init__(self, **tables: Table) -> None:
        self._tables = tables
        self._made: dict[str, pl.DataFrame] = {}

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._made:
            table = self._tables[name]
            self._made[name] = (table() if callable(table) else table).fill_nan(None)
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def add(self, **tables: Table) -> None:
        self._tables.update(tables)
        for name in tables:
            self._made.pop(name, None)


@dataclass(frozen=True, kw_only=True)
class Analysis[S]:
    """`settings` is a frozen dataclass of the options as they were given. `groups` is filled under `--by`.

    Each analysis adds fields of its own: figures, and with `repr=False` what serves follow-up questions.
    """

    settings: S = field(repr=False)
    tables: Tables = field(repr=False)
    notes: Sequence[str] = field(default=(), repr=False)
    groups: Mapping[str, Self] = field(default_factory=dict, repr=False)

    def resolved(self) -> dict[str, Any]:
        """The settings and figures, for the record of a run. A figure replaces a setting of the same name."""
        settings: Any = self.settings
        return {**asdict(settings), **{each.name: getattr(self, each.name) for each in fields(self) if each.repr}}

    def with_notes_first(self, notes: Sequence[str]) -> Self:
        return replace(self, notes=[*notes, *self.notes])


@dataclass(frozen=True, kw_only=True)
class Periodic[S](Analysis[S]):
    """An analysis of a corpus that is divided into periods."""

    periods: Periods = field(repr=False)

    def resolved(self) -> dict[str, Any]:
        return {**super().resolved(), "period": self.periods.setting, "periods": self.periods.words}


def by_group[A: Analysis[Any]](corpus: Corpus, by: str | None, analyse: Callable[[np.ndarray], A]) -> A:
    """Analyse all documents, or each group of them, stacking the groups' tables under a column `group`.

    `analyse` is told which documents to take. A group with too little data gets a note and does not stop the others.
    """
    if by is None:
        return analyse(np.ones(len(corpus), bool))
    groups, notes = {}, []
    for name, members in corpus.groups(by).items():
        try:
            groups[name] = analyse(members)
        except TooLittleData as error:
            notes.append(f"{name}: {error}")
    if not groups:
        raise TooLittleData(f"No group of --by {by} has enough data. {notes[0]}")
    first = next(iter(groups.values()))

    def stacked(table: str) -> Callable[[], pl.DataFrame]:
        having = [(name, each) for name, each in groups.items() if table in each.tables]
        return lambda: pl.concat(
            [each.tables[table].select(pl.lit(name).alias("group"), pl.all()) for name, each in having],
            how="diagonal_relaxed",
        )

    return replace(first, tables=Tables(**{name: stacked(name) for name in first.tables}), notes=notes, groups=groups)


def generator(seed: int, *labels: int) -> np.random.Generator:
    """A stream of random numbers of its own for each part of a job, so that the order of work does not matter."""
    at_least(0, seed=seed)
    return np.random.default_rng([seed, *(int(label) % 2**32 for label in labels)])


def at_least(least: float, **options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not value >= least:
            raise DiachronyError(f"--{name.replace('_', '-')} is {value}, but must be at least {least}.")


def at_most(most: float, **options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not value <= most:
            raise DiachronyError(f"--{name.replace('_', '-')} is {value}, but the limit is {most:,}.")
