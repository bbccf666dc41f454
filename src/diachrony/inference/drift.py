"""In a large corpus any two periods differ. A date matters when it differs by more than the corpus ordinarily does."""

import numpy as np

_LEAST_DATES = 8


def against_drift(excess: np.ndarray, low: np.ndarray, high: np.ndarray, passes: np.ndarray) -> dict[str, np.ndarray]:
    """Each date's excess over chance, with its interval from `low` to `high`, as a multiple of the ordinary drift.

    The `drift` is the median excess of all dates. There is a multiple only where most dates pass their test, for else
    the drift is itself within chance. A date is `exceptional` if it passes and its interval lies above the excess of
    three dates in four. With few dates nothing is ordinary, and all is NaN.
    """
    tested = ~np.isnan(excess)
    nothing = np.full(len(excess), np.nan)
    if tested.sum() < _LEAST_DATES:
        return dict.fromkeys(("drift", "ratio", "ratio_low", "ratio_high", "exceptional"), nothing)
    drift, usual_most = np.quantile(excess[tested], [0.5, 0.75])
    unit = drift if passes[tested].mean() > 0.5 and drift > 0 else np.nan
    return {
        "drift": np.where(tested, max(drift, 0), np.nan),
        "ratio": excess / unit,
        "ratio_low": np.maximum(low, 0) / unit,
        "ratio_high": high / unit,
        "exceptional": np.where(tested, passes & (low > usual_most), np.nan),
    }
