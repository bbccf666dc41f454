"""Weights that give two sides the same mix of groups. What only one side has cannot be compared, and weighs nothing."""

import numpy as np

from diachrony.inference.samples import rows_of


def balanced(strata: np.ndarray | None, sizes: np.ndarray, later: np.ndarray) -> np.ndarray:
    """A factor for each row. On both sides, a group then has the harmonic mean of its two sizes."""
    groups = np.zeros(len(later), np.int64) if strata is None else strata
    cell = 2 * groups + later
    sides = np.bincount(cell, sizes, 2 * int(groups.max(initial=0)) + 2).reshape(-1, 2)
    return (2 * sides[:, ::-1] / sides.sum(axis=1, keepdims=True).clip(min=1e-300)).ravel()[cell]


def matched(
    strata: np.ndarray, units: np.ndarray, sizes: np.ndarray, later: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's factor and set. A set has units of one group from both sides, the large with the large.

    Its two sides weigh the same, so their difference holds nothing of the group, and is 0 on average unless the group
    changed. Rows that have no match are put into the first set.
    """
    first, row = rows_of(2 * strata + later, units)
    cell, size = (2 * strata + later)[first], np.bincount(row, sizes)
    n_sets = np.bincount(cell, minlength=2 * int(strata.max()) + 2).reshape(-1, 2).min(axis=1)
    rank = np.empty(len(cell), np.int64)
    rank[np.lexsort((-size, cell))] = np.arange(len(cell)) - np.searchsorted(cell, cell)
    group = cell // 2
    own_set = (np.cumsum(n_sets) - n_sets)[group] + rank % np.maximum(n_sets[group], 1)
    is_matched = n_sets[strata] > 0
    sets = np.where(is_matched, own_set[row], 0)
    return balanced(sets, sizes * is_matched, later) * is_matched, sets
