"""The account of a change that has passed its test: its shape and date, and how much of it is the mix."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from diachrony.inference.chance import LEVEL, Chance, Mix
from diachrony.inference.courses import MOST_PERIODS_ADJUSTED, Tested, Timeline
from diachrony.inference.dating import Calendar, Change, Span, describe
from diachrony.inference.mixes import MOSTLY, Split, confounds, gravest, shift_of, split_course
from diachrony.inference.samples import Sample
from diachrony.stats.information import sum_rows

_WAVES = 8


@dataclass(frozen=True)
class Account:
    """`held` names the fields whose mix is held fixed in `change`. The parts of `split` are in the measure's units.

    A change that turns back may hold as a whole, and yet have a `false_turn`: the number of one that is the mix.
    """

    change: Change
    held: list[str]
    split: Split | None
    false_turn: tuple[int, Split] | None = None

    @property
    def own_share(self) -> float:
        """The share of `change` that no mix accounts for, or none of it if one text makes it."""
        if self.change.single:
            return 0.0
        if self.split is None or self.split.field in self.held:
            return 1.0
        return float(np.clip(1 - np.nan_to_num(self.split.share), 0, 1))


class _Series:
    """`rows` gives a sample whose periods are the slots of a calendar. `slot` and `documents` go with `chance`."""

    def __init__(self, rows: Callable[[Chance], Sample], slot: np.ndarray, documents: Sample, chance: Chance) -> None:
        self._rows, self._slot, self._documents, self._chance = rows, slot, documents, chance
        self._calendar = Calendar.of(chance.dates, slot)

    def account(
        self, seeds: list[int], n_tests: int, *, one_step: bool = False, passes: Callable[[Mix], bool] | None = None
    ) -> Account | None:
        """A change that holds, but is mostly the mix, is told as it is within the groups, where its date may differ.

        `passes` repeats the change's test with a mix held fixed.
        """
        chance, held = self._chance, [mix.field for mix in self._chance.held]
        change = describe(self._rows(chance).adjusted(), self._calendar, seeds, one_step=one_step)
        if change is None:
            return None
        split = gravest([each for mix in chance.suspects if (each := self._checked(change, mix, n_tests, passes))])
        if split and split.outcome != "holds":
            return Account(change, held, split)
        if split and split.share > MOSTLY:
            fixed = chance.holding(*chance.held, *(mix for mix in chance.suspects if mix.field == split.field))
            if within := describe(self._rows(fixed).adjusted(), self._calendar, [], one_step=one_step):
                return Account(within, [*held, split.field], split)
        if chance.held:
            own = self._split(change, chance.holding(), chance.held[0], n_tests)
            split = own and replace(own, outcome="holds", is_removed=True)
        return Account(change, held, split, self._false_turn(change, n_tests))

    def _checked(self, change: Change, mix: Mix, n_tests: int, passes: Callable[[Mix], bool] | None) -> Split | None:
        """Where a mix confounds the test, a change must pass within the groups."""
        chance = self._chance
        split = self._split(change, chance, mix, n_tests)
        if not split or split.outcome != "holds" or split.is_obvious or not confounds(self._documents, chance, mix):
            return split
        if passes(mix) if passes else split.is_sure:
            return split
        later = np.arange(len(chance.dates)) >= len(chance.dates) // 2
        return replace(split, outcome="unknown", shift=shift_of(mix, self._documents.weights, ~later, later))

    def _false_turn(self, change: Change, n_tests: int) -> tuple[int, Split] | None:
        """Each of two turns is checked on the spans beside it alone."""
        for number in range(2) if len(change.turns) > 1 else ():
            spans, levels = change.spans[number : number + 2], change.levels[number : number + 2]
            fitted = np.select([span.holds(self._calendar.first) for span in spans], levels, np.nan)
            turn = replace(change, spans=spans, levels=levels, fitted=fitted)
            splits = [self._split(turn, self._chance, mix, n_tests) for mix in self._chance.suspects]
            gone = [each for each in splits if each and each.outcome in ("goes", "reverses") and each.share > MOSTLY]
            if split := gravest(gone):
                return number, split
        return None

    def _split(self, change: Change, chance: Chance, mix: Mix, n_tests: int) -> Split | None:
        split = split_course(self._rows, change.fitted, change.fitted[self._slot], chance, mix, n_tests)
        if split is None:
            return None
        earlier, later = (span.holds(chance.dates) for span in change.spans[:2])
        shift = shift_of(mix, self._documents.weights, earlier, later, self._documents.residuals * change.size)
        return replace(split.times(change.size), shift=shift)


def _by_date(documents: Sample, chance: Chance) -> tuple[_Series, np.ndarray]:
    slot = np.unique(chance.dates, return_inverse=True)[1]
    units = chance.largest_units(chance.dates.astype(np.int64).astype(float))

    def rows(own: Chance) -> Sample:
        return replace(documents, period=slot, strata=own.strata).by_unit(units)

    return _Series(rows, slot, documents, chance), slot


def of_curve(tested: Tested, timeline: Timeline, n_tests: int) -> Account | None:
    """A measure of pooled documents is dated by its periods, and any other by its documents."""
    curve, shape, chance = tested.curve, tested.course.shape, timeline.chance
    if curve.documents is not None:
        series, slot = _by_date(curve.documents, chance)
    else:
        present, slot = np.unique(timeline.period, return_inverse=True)
        units = chance.largest_units(timeline.periods.years[timeline.period])

        def rows(own: Chance) -> Sample:
            sample = curve.measure(units, own.strata)
            return replace(sample, period=np.searchsorted(present, sample.period))

        series = _Series(rows, slot, Sample(slot, units, np.zeros(len(slot)), np.ones(len(slot))), chance)
    seeds = []
    if shape is not None and shape.kind == "run":
        inside = slot[np.isin(timeline.period, shape.later)]
        seeds = [int(inside[0]), int(inside[-1]) + 1]

    def passes(mix: Mix) -> bool:
        return replace(timeline, chance=chance.holding(*chance.held, mix)).passes(curve, LEVEL / n_tests)

    return series.account(seeds, n_tests, passes=passes if len(timeline.periods) <= MOST_PERIODS_ADJUSTED else None)


def removed(tested: Tested, timeline: Timeline) -> Split | None:
    """Where holding a mix fixed leaves no change in a curve, the parts of what the curve shows without that."""
    chance, documents = timeline.chance, tested.curve.documents
    if not chance.held or documents is None:
        return None
    account = _by_date(documents, replace(chance, held=(), suspects=chance.held))[0].account([], 1)
    return account.split if account else None


def of_usages(
    vectors: np.ndarray, chance: Chance, n_tests: int, *, one_step: bool = False
) -> tuple[Account | None, np.ndarray]:
    """For usages in order of date. With the account comes how far each usage leans to the later use."""
    leaning = _leaning(vectors, chance)
    usages = Sample(np.zeros(len(leaning), np.int64), chance.units, leaning, np.ones(len(leaning)))
    account = _by_date(usages, chance)[0].account([], n_tests, one_step=one_step)
    return account, leaning * (np.sign(account.change.size) if account else 1)


def typical(change: Change, leaning: np.ndarray, chance: Chance, most: int) -> list[tuple[Span, np.ndarray]]:
    """From each span of a change in use, the places of usages that lean far to its side, each from another unit.

    Those that lean furthest are often freaks, and are passed over.
    """
    found = []
    for span, sign in zip(change.spans, (1, -1, 1), strict=False):
        inside = np.flatnonzero(span.holds(chance.dates))
        ranked = inside[np.argsort(sign * leaning[inside], kind="stable")][len(inside) // 8 :]
        firsts = np.sort(np.unique(chance.units[ranked], return_index=True)[1])
        found.append((span, np.sort(ranked[firsts[:most]])))
    return found


def _leaning(vectors: np.ndarray, chance: Chance) -> np.ndarray:
    """Each usage's place along the direction in which the mean usage moves most over time.

    The direction comes from slow waves over the dates, so it favours no single one. A usage's own unit is left out of
    it, or noise would pass for a place.
    """
    centred = vectors - vectors.mean(axis=0)
    slot, counts = np.unique(chance.dates, return_inverse=True, return_counts=True)[1:]
    order, numbers = ((np.cumsum(counts) - counts / 2) / len(slot))[slot], np.arange(1, _WAVES + 1)
    waves = np.cos(np.pi * np.outer(order, numbers)) / np.sqrt(numbers)
    strata = np.zeros(len(slot), np.int64) if chance.strata is None else chance.strata
    waves -= (sum_rows(strata, waves, int(strata.max()) + 1) / np.bincount(strata)[:, None])[strata]
    moves = waves.T.astype(np.float32) @ centred
    parts = (waves @ np.linalg.eigh(moves @ moves.T)[1][:, -1]).astype(np.float32)
    unit = np.unique(chance.largest_units(order), return_inverse=True)[1]
    own = sum_rows(unit, centred * parts[:, None], int(unit.max()) + 1)
    return (centred @ own.sum(axis=0) - np.einsum("ud,ud->u", centred, own[unit])).astype(np.float64)
