"""How much of a change lies within the groups of a field, and how much comes from a shift in their mix."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl
from scipy import special
lazy from scipy import stats

from diachrony.inference.chance import LEVEL, Chance, Mix
from diachrony.inference.comparisons import Comparison
from diachrony.inference.matching import balanced
from diachrony.inference.samples import Sample
from diachrony.stats.information import sum_rows

# The share of a contrast that lies within groups. Above the first the mix stands still, and below the second the
# groups all but replace each other.
_STILL, _REPLACED = 0.999, 0.1
# A smaller part of a change is not worth a reader's attention.
NOTABLE, MOSTLY, _MOST = 0.25, 0.5, 2 / 3
# A course is fitted to the rows that then test it, which gives noise about so many chances.
_COURSES_TRIED = 10
# The level of the tests for a mix that confounds, and the stretches of time within which its groups are compared.
_PLAIN, _STRETCHES = 0.01, 8
_ERRORS = special.ndtri(1 - LEVEL / 2)


@dataclass(frozen=True)
class Split:
    """`within` is a change with the mix of `field` held fixed, and `between` the rest of it.

    The `outcome` is that the change `holds` within groups, `goes` or even `reverses` there, or is `unknown`, as when
    the groups replace each other. It holds if it `is_sure`, being beyond chance there too, or is not plainly smaller.
    One that `is_obvious` is far beyond chance. `shift` says in words which group's share moved. Under `--adjust`, the
    part `between` `is_removed` already.
    """

    field: str
    within: float
    between: float
    outcome: Literal["holds", "goes", "reverses", "unknown"]
    shift: str = ""
    is_sure: bool = False
    is_obvious: bool = False
    is_removed: bool = False

    @property
    def share(self) -> float:
        """The part of the change that comes from the mix."""
        return self.between / ((self.within + self.between) or np.nan)

    @property
    def is_mostly_mix(self) -> bool:
        return not self.is_removed and (self.outcome != "holds" or self.share > MOSTLY)

    def times(self, factor: float) -> Split:
        """In other units."""
        return replace(self, within=self.within * factor, between=self.between * factor)


def gravest(splits: list[Split]) -> Split | None:
    """The field that explains a change, or else the one that accounts for most of it."""
    return max(splits, key=lambda split: (split.outcome != "holds", np.nan_to_num(split.share)), default=None)


def _centred(values: np.ndarray, weights: np.ndarray, strata: np.ndarray | None) -> np.ndarray:
    group = np.zeros(len(values), np.int64) if strata is None else strata
    return values - (np.bincount(group, values * weights) / np.bincount(group, weights).clip(min=1e-300))[group]


def retained(contrast: np.ndarray, weights: np.ndarray, chance: Chance, mix: Mix) -> float:
    """The share of the variance of a contrast between rows that is left when `mix` is held fixed too."""
    before, after = (
        _centred(contrast, weights, each.strata) ** 2 @ weights for each in (chance, chance.holding(*chance.held, mix))
    )
    return float(after / before) if before > 0 else 1.0


def shift_of(
    mix: Mix, sizes: np.ndarray, earlier: np.ndarray, later: np.ndarray, residuals: np.ndarray | None = None
) -> str:
    """The group whose share of the text moves most, or given the rows' `residuals` that moves their mean most."""
    n = len(mix.names)
    before, after = (np.bincount(mix.group, sizes * side, n) / (sizes @ side) for side in (earlier, later))
    effects = np.abs(after - before)
    if residuals is not None and residuals.any():
        levels = np.bincount(mix.group, residuals, n) / np.bincount(mix.group, sizes, n).clip(min=1e-300)
        effects = (after - before) * levels
    most = int(np.lexsort((after, effects.round(9)))[-1])
    name = f"“{mix.names[most]}”" if mix.names[most] else "the rest"
    return f"{name} goes from {before[most]:.0%} to {after[most]:.0%}"


def _slope(sample: Sample, fitted: np.ndarray) -> tuple[float, float]:
    """How much of the `fitted` course the rows follow within their strata, where 1 is all, and its standard error."""
    sample = sample[~np.isnan(fitted[sample.period])]
    contrast = _centred(fitted[sample.period], sample.weights, sample.strata)
    information = contrast**2 @ sample.weights
    if information <= 1e-9 * np.nanvar(fitted) * sample.weights.sum():
        return 0.0, np.inf
    slope = contrast @ sample.sums / information
    values = _centred(sample.sums / sample.weights, sample.weights, sample.strata)
    parts = contrast * (values - slope * contrast) * sample.weights
    variance = max(np.sum(parts**2), np.sum(np.bincount(sample.owners, parts) ** 2))
    n_groups = 1 if sample.strata is None else len(np.unique(sample.strata))
    return float(slope), float(np.sqrt(variance * len(parts) / max(len(parts) - n_groups - 1, 1)) / information)


def split_course(
    rows: Callable[[Chance], Sample], fitted: np.ndarray, contrast: np.ndarray, chance: Chance, mix: Mix, n_tests: int
) -> Split | None:
    """A change, as the share of it that holds within the groups of `mix`. None if that mix does not move with it.

    `fitted` is the course of the change over the periods of `rows`, and `contrast` the same for each document. Both
    are NaN where the change has no say.
    """
    share = retained(np.nan_to_num(contrast), 1.0 - np.isnan(contrast), chance, mix)
    if share > _STILL:
        return None
    held = rows(chance.holding(*chance.held, mix))
    total, (within, error) = _slope(rows(chance), fitted)[0], _slope(held, fitted)
    if held.strata is None:
        # These rows are set against shuffles within the groups, which keep a part of a true change too.
        within, error = within / max(share, _REPLACED), error / max(share, _REPLACED)
    split = Split(mix.field, within, total - within, "holds")
    sure = special.ndtri(1 - LEVEL / 2 / n_tests / _COURSES_TRIED) * error
    if within > sure:
        return replace(split, is_sure=True, is_obvious=within > 2 * sure)
    if within < -sure:
        return replace(split, outcome="reverses")
    if share < _REPLACED:
        return replace(split, outcome="unknown")
    is_lower = split.between > max(_ERRORS * error * np.sqrt(1 - share), NOTABLE * total)
    return replace(split, outcome="goes") if is_lower else split


def confounds(documents: Sample, chance: Chance, mix: Mix) -> bool:
    """Whether a mix plainly moves over time, and its groups plainly differ where they stand side by side.

    Then a curve can pass its test although nothing changes in any group, and its noise can pass for a course.
    """
    order, n = stats.rankdata(chance.dates), len(mix.group)
    if not moves(order, chance, mix, _PLAIN):
        return False
    ranks = stats.rankdata(documents.sums / documents.weights.clip(min=1e-300))
    ranks = _centred(ranks, np.ones(n), (order * _STRETCHES / (n + 1)).astype(np.int64))
    return moves(ranks, chance, mix, _PLAIN)


def moves(later: np.ndarray, chance: Chance, mix: Mix, level: float = 0.2) -> bool:
    """Whether a mix differs between two sides, or with any values, by more than in all but `level` of random orders."""
    share, n_groups = retained(later.astype(float), np.ones(len(later)), chance, mix), len(np.unique(mix.group))
    return bool(share <= _STILL and (1 - share) * len(later) > special.chdtri(n_groups - 1, level))


def split_sides(
    test: Callable[[Chance], Comparison],
    found: Comparison,
    later: np.ndarray,
    sizes: np.ndarray,
    chance: Chance,
    mix: Mix,
    n_tests: int,
) -> Split | None:
    """The distance that was `found` between two sides, split likewise. Its parts are in the units of its estimate."""
    if not moves(later, chance, mix):
        return None
    share = retained(later.astype(float), np.ones(len(later)), chance, mix)
    held, shift = test(chance.holding(*chance.held, mix)), shift_of(mix, sizes, ~later, later)
    if np.isnan(held.p):
        return Split(mix.field, np.nan, np.nan, "unknown", shift)
    within = float(np.clip(held.estimate, 0, None))
    split = Split(mix.field, within, found.estimate - within, "holds", shift)
    if held.passes_among(n_tests):
        return replace(split, is_sure=True)
    if share < _REPLACED:
        return replace(split, outcome="unknown")
    is_lower = split.share > _MOST or split.between > max(held.margin * np.sqrt(1 - share), NOTABLE * found.estimate)
    return replace(split, outcome="goes") if is_lower else split


def _difference(
    counts: np.ndarray, sizes: np.ndarray, later: np.ndarray, chance: Chance
) -> tuple[np.ndarray, np.ndarray]:
    """For (rows, words), the later side's rates less the earlier's, at one held mix, and their standard errors."""
    strata = np.zeros(len(later), np.int64) if chance.strata is None else chance.strata
    factors = balanced(strata, sizes, later)
    if not factors.any():
        return np.full(counts.shape[1], np.nan), np.full(counts.shape[1], np.nan)
    parts = np.where(later, factors, -factors) / (factors @ sizes / 2)
    rates = sum_rows(strata, counts, int(strata.max()) + 1) / np.bincount(strata, sizes)[:, None]
    return parts @ counts, np.sqrt(parts**2 @ (counts - sizes[:, None] * rates[strata]) ** 2)


def split_words(
    counts: np.ndarray, sizes: np.ndarray, later: np.ndarray, chance: Chance, moving: list[Mix]
) -> pl.DataFrame:
    """`field`, `within`, `between` and `is_mix` for words that are commoner on the later side, by their gravest field.

    A word `is_mix` if its difference is within chance once the mix is held fixed, and plainly smaller.
    """
    total, tables = _difference(counts, sizes, later, chance)[0], []
    for mix in moving:
        within, error = _difference(counts, sizes, later, chance.holding(*chance.held, mix))
        least = _ERRORS * error * np.sqrt(1 - retained(later.astype(float), sizes, chance, mix))
        is_mix = (within <= _ERRORS * error) & (total - within > np.maximum(least, NOTABLE * total))
        tables.append(pl.DataFrame({"field": mix.field, "within": within, "between": total - within, "is_mix": is_mix}))
    if chance.held:
        between = _difference(counts, sizes, later, chance.holding())[0] - total
        tables.append(
            pl.DataFrame({"field": chance.held[0].field, "within": total, "between": between, "is_mix": False})
        )
    every = pl.concat(table.fill_nan(None).with_row_index("word") for table in tables)
    is_held = pl.col("field").is_in([mix.field for mix in chance.held])
    every = every.sort("word", "is_mix", is_held, "between", descending=[False, True, True, True], nulls_last=True)
    return every.unique("word", keep="first", maintain_order=True).drop("word")
