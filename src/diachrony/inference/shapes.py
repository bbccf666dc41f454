"""The shapes of change that a curve is searched for, each as a contrast between its periods."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

_MOST_STRETCHES = 32


@dataclass(frozen=True)
class Shape:
    """A contrast of the periods `later` with the periods `earlier`. A run's `earlier` are all those around it.

    A trend weighs every period by its date, and these two are its first and last third. These shapes serve the test.
    What a change is called, and its date, come from `dating`.
    """

    kind: Literal["step", "trend", "run"]
    earlier: np.ndarray
    later: np.ndarray


def shapes(weights: np.ndarray, times: np.ndarray) -> tuple[list[Shape], np.ndarray]:
    """A step at every date, a trend, and runs of 1, 2, 4 and 8 periods, with their contrasts as (periods, shapes).

    Periods without weight take no part. Where there are many, neighbours are joined.
    """
    present = np.flatnonzero(weights > 0)
    stretches = np.array_split(present, min(len(present), _MOST_STRETCHES))
    n = len(stretches)

    def joined(first: int, stop: int) -> np.ndarray:
        return np.concatenate(stretches[first:stop])

    found = [Shape("step", joined(0, first), joined(first, n)) for first in range(1, n)]
    for length in (each for each in (1, 2, 4, 8) if 2 * each <= n):
        runs = [joined(first, first + length) for first in range(1, n - length)]
        found += [Shape("run", present[(present < run[0]) | (present > run[-1])], run) for run in runs]
    contrasts = [np.bincount(shape.later, minlength=len(times)).astype(np.float64) for shape in found]
    if n > 2:
        found.append(Shape("trend", joined(0, n // 3), joined(n - n // 3, n)))
        contrasts.append(times - times.mean())
    table = np.column_stack(contrasts)
    return found, table - weights @ table / weights.sum()


def slope_contrast(weights: np.ndarray, times: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """The contrast that gives the least-squares slope through the `usable` periods. Zero if they are under three."""
    contrast = np.zeros(len(times))
    if usable.sum() >= 3:
        centred = times[usable] - times[usable].mean()
        contrast[usable] = centred / (centred @ centred) / weights[usable]
    return contrast
