"""p from draws, the band that agrees with it, q over a family of tests, and how many draws that takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
lazy from scipy.stats import false_discovery_control

from diachrony.corpus.executor import run_threads
from diachrony.inference.chance import LEVEL

MOST_DRAWS = 99_999
# A p that rests on fewer draws at or beyond the observed value may be far too high.
_ENOUGH_HITS = 10


def p_value(observed: np.ndarray | float, draws: np.ndarray) -> np.ndarray:
    """(hits + 1) / (draws + 1) for the upper tail, along the first axis. A draw that is NaN is no draw."""
    n_draws = (~np.isnan(draws)).sum(axis=0)
    p = ((draws >= observed).sum(axis=0) + 1) / (n_draws + 1)
    return np.where(np.isnan(observed) | (n_draws == 0), np.nan, p)


def critical(draws: np.ndarray, level: float) -> np.ndarray:
    """The value above which, and only above which, `p_value` is under `level`. NaN if the draws are too few."""
    n_draws = (~np.isnan(draws)).sum(axis=0)
    place = np.ceil(np.round(level * (n_draws + 1), 9)).astype(np.int64) - 2
    descending = -np.sort(-draws, axis=0)
    found = np.take_along_axis(descending, np.maximum(place, 0)[None], axis=0)[0]
    return np.where(place >= 0, found, np.nan)


def q_values(p: np.ndarray) -> np.ndarray:
    """Benjamini-Hochberg adjusted p-values. NaN is no test and stays NaN."""
    q, tested = np.full(len(p), np.nan), ~np.isnan(p)
    if tested.any():
        q[tested] = false_discovery_control(p[tested])
    return q


class Drawn(Protocol):
    @property
    def n_draws(self) -> int: ...


@dataclass(frozen=True)
class Family[T: Drawn]:
    """Tests with their q-values. `q_authors` asks that a test pass among authors too, and is never under `q`."""

    tests: list[T]
    q: np.ndarray
    q_authors: np.ndarray


def settle[T: Drawn](
    tests: Sequence[T],
    p_of: Callable[[T], tuple[np.ndarray | float, np.ndarray | float]],
    repeat: Callable[[int, int], T],
    level: float = LEVEL,
    most_draws: int = MOST_DRAWS,
    weights: np.ndarray | float = 1.0,
) -> Family[T]:
    """Correct a family, and give more draws to each test that only their number may be holding back.

    `p_of` gives a test's p, or several, among units and among authors. `repeat(place, n)` makes a test again with n
    draws. With 199 draws p is at least .005, so one change among twenty dates could never pass, however plain.
    `weights` have a mean of 1, and divide the level unevenly among the tests (Genovese, Roeder and Wasserman 2006).
    """
    tests = list(tests)
    if not tests:
        return Family(tests, np.zeros(0), np.zeros(0))
    while True:
        own = [np.array(p_of(test), np.float64).reshape(2, -1) for test in tests]
        p, owner = np.hstack(own), np.repeat(np.arange(len(tests)), [each.shape[1] for each in own])
        q = np.array([q_values(np.minimum(each / weights, 1)) for each in np.maximum.accumulate(p)])
        n_draws = np.array([test.n_draws for test in tests])
        enough = min(round(_ENOUGH_HITS * np.isfinite(p[0]).sum() / level / np.min(weights)), most_draws)
        # To stop as soon as a test passes would give it several chances, so it must pass with room to spare.
        is_open = (np.maximum.accumulate(p) * (n_draws[owner] + 1) <= _ENOUGH_HITS) & (q >= level / 4)
        places = np.unique(owner[is_open.any(axis=0) & (n_draws[owner] < enough - 1)]).tolist()
        if not places:
            return Family(tests, q[0], q[1])
        jobs = [(place, min(4 * (int(n_draws[place]) + 1) - 1, enough)) for place in places]
        for place, test in zip(places, list(run_threads(lambda job: repeat(*job), jobs)), strict=True):
            tests[place] = test
