"""Measures that describe one period, set against shuffles of the documents across all periods."""

from collections.abc import Callable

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
