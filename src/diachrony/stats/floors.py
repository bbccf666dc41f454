"""What chance alone would draw: floors, bands, p- and q-values, trends and intervals."""

from typing import Literal

import numpy as np

LEVEL = 0.05
# Shuffles are summed in single precision, so one that reproduces the real arrangement may differ in the last digits.
TIE = 1e-5


def p_value(observed: np.ndarray | float, null: np.ndarray, sides: Literal[1, 2] = 1) -> np.ndarray:
    """(hits + 1) / (shuffles + 1), with shuffles along the first axis of `null`. Ties are hits; NaN stays NaN."""
    slack = TIE * np.abs(observed)
    p = ((null >= observed - slack).sum(axis=0) + 1) / (len(null) + 1)
    if sides == 2:
        p = np.minimum(1, 2 * np.minimum(p, ((null <= observed + slack).sum(axis=0) + 1) / (len(null) + 1)))
    return np.where(np.isnan(observed), np.nan, p)


def floor(
    name: str, observed: np.ndarray | float, null: np.ndarray, sides: Literal[1, 2] = 1, origin: float = 0.0
) -> dict[str, np.ndarray]:
    """A measure beside the mean and 95% band of its shuffles, as the columns that every timeline uses.

    `origin` is the measure's value when nothing differs at all. Ties are judged on the distance from it.
    """
    low, high = np.quantile(null, [LEVEL / 2, 1 - LEVEL / 2], axis=0)
    mean = null.mean(axis=0, dtype=np.float64)
    columns = {"": observed, "_floor": mean, "_low": low, "_high": high, "_excess": observed - mean}
    columns["_p"] = p_value(observed - origin, null - origin, sides)
    return {name + end: np.where(np.isnan(observed), np.nan, value) for end, value in columns.items()}


def q_values(p: np.ndarray) -> np.ndarray:
    """Benjamini-Hochberg adjusted p-values. NaN is no test and stays NaN."""
    q = np.full(len(p), np.nan)
    tested = np.flatnonzero(~np.isnan(p))
    order = tested[np.argsort(p[tested])[::-1]]
    q[order] = np.minimum.accumulate(p[order] * len(order) / np.arange(len(order), 0, -1))
    return q


def trend(times: np.ndarray, observed: np.ndarray, null: np.ndarray) -> dict[str, float | None]:
    """The least-squares slope of a curve (periods,), tested against the slopes of its shuffles (shuffles, periods).

    Periods with NaN are left out. With fewer than three others there is no test.
    """
    known = ~np.isnan(observed)
    if known.sum() < 3:
        return {"slope": None, "slope_floor": None, "p": None}
    centred = times[known] - times[known].mean()
    weights = centred / (centred @ centred)
    slope, slopes = float(observed[known] @ weights), null[:, known] @ weights
    # A slope is a difference of large values, so ties are judged on the scale of those values.
    scale = float(np.abs(observed[known]) @ np.abs(weights)) / 100
    return {"slope": slope, "slope_floor": float(slopes.mean()), "p": float(p_value(scale, slopes - slope + scale, 2))}


def jackknife_error(left_out: np.ndarray) -> float:
    """Half the width of a 95% interval, from a statistic's values with each document left out in turn."""
    from scipy.special import stdtrit

    n = len(left_out)
    if n < 2:
        return float("nan")
    return float(stdtrit(n - 1, 1 - LEVEL / 2) * np.sqrt((n - 1) * np.var(left_out)))
