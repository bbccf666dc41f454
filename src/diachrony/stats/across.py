"""Measures that describe one period, set against shuffles of the documents across all periods."""

from collections.abc import Callable
from typing import Any

import numpy as np

from diachrony.stats.floors import floor, q_values, trend
from diachrony.stats.shuffles import Shuffler

Columns = dict[str, np.ndarray]
Trend = dict[str, str | float | None]


def summarise(name: str, observed: np.ndarray, null: np.ndarray, times: np.ndarray) -> tuple[Columns, Trend]:
    """A curve's columns, and its row in a table of trends. The curve may lie on either side of its band."""
    columns = floor(name, observed, null, sides=2)
    return {**columns, f"{name}_q": q_values(columns[f"{name}_p"])}, {"measure": name, **trend(times, observed, null)}


def across_periods(
    measure: Callable[[np.ndarray], dict[str, np.ndarray]],
    period: np.ndarray,
    sizes: np.ndarray,
    times: np.ndarray,
    usable: np.ndarray,
    *,
    shuffles: int,
    random: np.random.Generator,
    units: np.ndarray | None = None,
    spread: Callable = map,
) -> tuple[Columns, list[Trend]]:
    """Apply `measure`, which takes each document's period and gives curves by name, to real and shuffled periods.

    Periods that are not `usable` come out as NaN. `spread` is a `map` that may use several cores.
    """
    observed = measure(period)
    null = list(spread(measure, Shuffler(period, sizes, units).relabellings(shuffles, random)))
    columns, trends = {}, []
    for name, curve in observed.items():
        own, row = summarise(name, np.where(usable, curve, np.nan), np.array([each[name] for each in null]), times)
        columns.update(own)
        trends.append(row)
    return columns, trends


def interval(name: str, values: np.ndarray, errors: np.ndarray) -> Columns:
    return {f"{name}_ci_low": values - errors, f"{name}_ci_high": values + errors}


def rates(counts: np.ndarray, sizes: np.ndarray, n_periods: int) -> Callable[[np.ndarray], Columns]:
    """A measure for `across_periods`: matches per million tokens, and the share of documents that have one."""
    held, weights = np.flatnonzero(counts), sizes.astype(np.float64)
    found = counts[held].astype(np.float64)

    def measure(period: np.ndarray) -> Columns:
        own = period.take(held)
        with np.errstate(invalid="ignore"):
            return {
                "per_million": np.bincount(own, found, n_periods) / np.bincount(period, weights, n_periods) * 1e6,
                "document_share": np.bincount(own, minlength=n_periods) / np.bincount(period, minlength=n_periods),
            }

    return measure


def rates_across(
    counts: np.ndarray, sizes: np.ndarray, period: np.ndarray, times: np.ndarray, least: int, **shuffling: Any
) -> tuple[Columns, list[Trend]]:
    """`rates` with their floors. A rate is a count, so a period with under `least` documents has one, but no test."""
    measure, usable = rates(counts, sizes, len(times)), np.bincount(period, minlength=len(times)) >= least
    columns, trends = across_periods(measure, period, sizes, times, usable, **shuffling)
    return {**columns, **measure(period)}, trends
