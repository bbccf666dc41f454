"""Sums by period for many rotations of the same values. A row's values in successive rotations lie side by side."""

import numba
import numpy as np


@numba.njit(cache=True, nogil=True, fastmath=True)
def rotated_sums(
    table: np.ndarray, kinds: np.ndarray, places: np.ndarray, period: np.ndarray, n_periods: int, n_turns: int
) -> np.ndarray:
    """(2, periods, turns): sums of values and of squares. At turn t, row i has `table[kinds[i], places[i] + t]`."""
    sums = np.zeros((2, n_periods, n_turns), np.float32)
    for row in range(len(places)):
        values = table[kinds[row], places[row] : places[row] + n_turns]
        plain, squared = sums[0, period[row]], sums[1, period[row]]
        for turn in range(n_turns):
            plain[turn] += values[turn]
            squared[turn] += values[turn] * values[turn]
    return sums
