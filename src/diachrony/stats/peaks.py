"""Peaks of a curve's excess over its floor."""

import numpy as np
lazy from scipy import signal


def find_peaks(excess: np.ndarray, distance: int) -> tuple[np.ndarray, np.ndarray]:
    """The places and prominences of positive local maxima at least `distance` apart, most prominent first.

    A peak's prominence is its height above the higher of the two lowest points that part it from higher ground. An
    end of the curve is no peak, since the curve may go on rising. NaN is passed over, but still counts as distance.
    """
    known = np.flatnonzero(~np.isnan(excess))
    tops, found = signal.find_peaks(excess[known], height=np.finfo(float).tiny, prominence=0)
    prominences = found["prominences"]
    chosen: list[int] = []
    for candidate in np.argsort(-prominences, kind="stable").tolist():
        if all(abs(known[tops[candidate]] - known[tops[other]]) >= distance for other in chosen):
            chosen.append(candidate)
    return known[tops[chosen]], prominences[chosen]


def high_ends(excess: np.ndarray) -> list[int]:
    """The places of the first and the last value, where the curve falls away from them."""
    known = np.flatnonzero(~np.isnan(excess)).tolist()
    if len(known) < 2:
        return known
    return [end for end, inner in (known[:2], known[:-3:-1]) if excess[end] > max(excess[inner], 0)]
