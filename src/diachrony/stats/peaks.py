"""Peaks of a curve's excess over its floor."""

import numpy as np
lazy from scipy import signal


def find_peaks(excess: np.ndarray, distance: int) -> tuple[np.ndarray, np.ndarray]:
    """The places and prominences of positive local maxima at least `distance` apart, most prominent first.

    A peak's prominence is its height above the higher of the two lowest points that part it from higher ground. An
    end of the curve can be a peak, judged by its one side. NaN is passed over, but still counts as distance.
    """
    known = np.flatnonzero(~np.isnan(excess))
    values = excess[known]
    if len(values) < 2:
        return known[values > 0], values[values > 0]
    # The curve is mirrored at both ends, so that a peak there has its one side twice.
    mirrored = np.pad(values, len(values) - 1, mode="reflect")
    tops, found = signal.find_peaks(mirrored, height=np.finfo(float).tiny, prominence=0)
    tops -= len(values) - 1
    inside = (tops >= 0) & (tops < len(values))
    tops, prominences = tops[inside], found["prominences"][inside]
    chosen: list[int] = []
    for candidate in np.argsort(-prominences, kind="stable").tolist():
        if all(abs(known[tops[candidate]] - known[tops[other]]) >= distance for other in chosen):
            chosen.append(candidate)
    return known[tops[chosen]], prominences[chosen]
