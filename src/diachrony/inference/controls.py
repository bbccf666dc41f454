"""The null for a chain of word vectors: control chains, trained on documents dealt to the periods at random."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from diachrony.inference.chance import LEVEL
from diachrony.inference.comparisons import POWER
from diachrony.stats.geometry import slopes

LEAST_CONTROLS = 5


def deal(period: np.ndarray, sizes: np.ndarray, units: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A random period for each document, such that every period has about as many tokens as it really has.

    What one unit wrote in one period stays together.
    """
    block = np.unique(units.astype(np.int64) * (int(period.max()) + 1) + period, return_inverse=True)[1]
    block_sizes, wanted = np.bincount(block, sizes), np.bincount(period, sizes)
    smallest_first = [each for each in np.argsort(wanted, kind="stable") if wanted[each]]
    dealt, left = np.full(len(block_sizes), smallest_first[-1]), np.arange(len(block_sizes))
    for each in smallest_first[:-1]:
        fitting = random.permutation(left[block_sizes[left] <= max(wanted[each], block_sizes[left].min())])
        n_taken = 1 + int(np.abs(np.cumsum(block_sizes[fitting]) - wanted[each]).argmin())
        taken = fitting[: min(n_taken, len(left) - 1)]
        dealt[taken], left = each, np.setdiff1d(left, taken)
    return dealt[block]


@dataclass(frozen=True)
class Controlled:
    """How much further a curve moves from end to end than its controls do, by their least-squares lines."""

    excess: float
    margin: float
    detectable: float
    p: float


def against_controls(times: np.ndarray, curves: np.ndarray) -> Controlled:
    """Student's test of whether the first of (chains, periods) is one more control. p is NaN if it cannot be made."""
    known, n = np.isfinite(curves).all(axis=0), len(curves) - 1
    if known.sum() < 2 or n < LEAST_CONTROLS:
        return Controlled(np.nan, np.nan, np.nan, np.nan)
    moves = slopes(times[known], curves[:, known].T) * np.ptp(times[known])
    excess, error = moves[0] - moves[1:].mean(), max(moves[1:].std(ddof=1) * np.sqrt(1 + 1 / n), 1e-9)
    margin = special.stdtrit(n - 1, 1 - LEVEL / 2) * error
    return Controlled(excess, margin, margin + POWER * error, 2 * special.stdtr(n - 1, -abs(excess) / error))
