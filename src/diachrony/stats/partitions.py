"""Divide a sequence of vectors into runs, so that the least variance is left within them (Fisher 1958)."""

import numpy as np


def partitions(products: np.ndarray, most: int, least_gain: float) -> list[list[int]]:
    """The edges of the best division into 1, 2 and more runs, from the vectors' (n, n) inner products.

    They end at `most` runs, or where another would gain under `least_gain` of all the variance. Among six or more
    vectors, none is a run by itself.
    """
    n = len(products)
    sums = np.pad(products.cumsum(axis=0).cumsum(axis=1), (1, 0))
    lengths = np.arange(n + 1) - np.arange(n + 1)[:, None]
    blocks = np.diag(sums) + np.diag(sums)[:, None] - 2 * sums
    fits = np.where(lengths >= (2 if n >= 6 else 1), blocks / np.maximum(lengths, 1), -np.inf)
    variance, best = np.trace(products) - fits[0, n], fits[0]
    edges, found = [[0, stop] for stop in range(n + 1)], [[0, n]]
    while len(found) < most:
        extended = best[:, None] + fits
        # Unbiased products may put the variance too low, or under 0. It is at least what the runs account for.
        if extended[:, n].max() - best[n] <= least_gain * max(variance, best[n] - fits[0, n]):
            break
        best, edges = extended.max(axis=0), [[*edges[cut], stop] for stop, cut in enumerate(extended.argmax(axis=0))]
        found.append(edges[n])
    return found
