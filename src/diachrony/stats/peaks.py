"""Peaks of a curve's excess over its floor."""

import numpy as np


def find_peaks(excess: np.ndarray, distance: int) -> tuple[np.ndarray, np.ndarray]:
    """The places and prominences of positive local maxima at least `distance` apart, most prominent first.

    A peak's prominence is its height above the higher of the two lowest points that part it from higher ground. An
    end of the curve can be a peak, judged by its one side. NaN is passed over, but still counts as distance.
    """
    known = np.flatnonzero(~np.isnan(excess))
    values = excess[known]
    padded = np.concatenate([[-np.inf], values, [-np.inf]])
    tops = np.flatnonzero((values > padded[:-2]) & (values >= padded[2:]) & (values > 0))
    prominences = np.array([_prominence(values, top) for top in tops.tolist()])
    kept: list[int] = []
    for candidate in np.argsort(-prominences, kind="stable").tolist():
        if all(abs(known[tops[candidate]] - known[tops[other]]) >= distance for other in kept):
            kept.append(candidate)
    return known[tops[kept]], prominences[kept]


def _prominence(values: np.ndarray, top: int) -> float:
    bases = []
    for side in (values[:top][::-1], values[top + 1 :]):
        higher = np.flatnonzero(side > values[top])
        if len(side):
            bases.append(side[: higher[0] if len(higher) else None].min())
    return float(values[top] - max(bases, default=0.0))
