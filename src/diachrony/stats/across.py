"""Measures that describe one period, set against shuffles of the documents across all periods."""

from collections.abc import Callable, Iterator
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
    """A measure for `across_periods`: matches per million tokens, and the share of documents that have one.

    `counts` is (queries, documents), and each curve's name starts with its query's number and a colon.
    """
    held, weights = [np.flatnonzero(each) for each in counts], sizes.astype(np.float64)
    found = [each[own].astype(np.float64) for each, own in zip(counts, held, strict=True)]

    def measure(period: np.ndarray) -> Columns:
        n_tokens, n_documents = np.bincount(period, weights, n_periods), np.bincount(period, minlength=n_periods)
        curves = {}
        with np.errstate(invalid="ignore"):
            for number, own in enumerate(map(period.take, held)):
                curves[f"{number}:per_million"] = np.bincount(own, found[number], n_periods) / n_tokens * 1e6
                curves[f"{number}:document_share"] = np.bincount(own, minlength=n_periods) / n_documents
        return curves

    return measure


def rates_across(
    counts: np.ndarray, sizes: np.ndarray, period: np.ndarray, times: np.ndarray, least: int, **shuffling: Any
) -> Iterator[tuple[Columns, list[Trend]]]:
    """Each query's `rates` with their floors, from one set of shuffles.

    A rate is a count, so a period with under `least` documents has one, but no test.
    """
    measure, usable = rates(counts, sizes, len(times)), np.bincount(period, minlength=len(times)) >= least
    columns, trends = across_periods(measure, period, sizes, times, usable, **shuffling)
    columns.update(measure(period))
    for prefix in (f"{number}:" for number in range(len(counts))):
        own = {name.removeprefix(prefix): values for name, values in columns.items() if name.startswith(prefix)}
        rows = [row for row in trends if str(row["measure"]).startswith(prefix)]
        yield own, [{**row, "measure": str(row["measure"]).removeprefix(prefix)} for row in rows]
