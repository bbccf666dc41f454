"""Shuffles of whole documents among documents of like size.

Documents grow over most corpora, and a free shuffle mistakes that for change. So labels move only within strata of
about four documents of neighbouring size, with equal sizes always in one stratum.
"""

import math
from collections.abc import Iterator

import numpy as np

STRATUM = 4
MANY = 10**9


def strata(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The documents in order of size, and the bounds of the strata in that order (first 0, last the total)."""
    order = np.argsort(sizes, kind="stable")
    bounds = [0]
    for change in (np.flatnonzero(np.diff(sizes[order])) + 1).tolist():
        if change - bounds[-1] >= STRATUM and len(sizes) - change > STRATUM // 2:
            bounds.append(change)
    return order, np.array([*bounds, len(sizes)])


def blocks(units: np.ndarray | None, labels: np.ndarray) -> np.ndarray:
    """Number the sets of rows that move as one: those that share a unit (an author, say) and a label."""
    if units is None:
        return np.arange(len(labels))
    return np.unique(units.astype(np.int64) * (int(labels.max(initial=0)) + 1) + labels, return_inverse=True)[1]


class Shuffler:
    """Rearranges `labels` (small integers, one a document) among documents of like `sizes`.

    With `units`, documents that share a unit and a label move together.
    """

    def __init__(self, labels: np.ndarray, sizes: np.ndarray, units: np.ndarray | None = None) -> None:
        self._block = blocks(units, labels)
        block_sizes = np.bincount(self._block, weights=sizes)
        self._labels = np.zeros(len(block_sizes), np.intp)
        self._labels[self._block] = labels
        self._order, self._bounds = strata(block_sizes)

    def _strata(self) -> Iterator[np.ndarray]:
        return iter(np.split(self._order, self._bounds[1:-1]))

    @property
    def distinct(self) -> int:
        """How many different arrangements there are, counted up to `MANY`. No p-value is smaller than its inverse."""
        logarithm = 0.0
        for members in self._strata():
            counts = np.bincount(self._labels[members]).tolist()
            logarithm += math.lgamma(len(members) + 1) - sum(math.lgamma(count + 1) for count in counts)
            if logarithm > math.log(MANY):
                return MANY
        return round(math.exp(logarithm))

    def permutations(self, n: int, random: np.random.Generator) -> np.ndarray:
        """(n, blocks): which block takes the place of each block."""
        result = np.empty((n, len(self._order)), np.int32)
        widths, places, done = np.diff(self._bounds), [], 0
        for width in np.unique(widths):
            members = self._order[self._bounds[:-1][widths == width, None] + np.arange(width)]
            shuffled = random.permuted(np.broadcast_to(members, (n, *members.shape)), axis=2)
            result[:, done : (done := done + members.size)] = shuffled.reshape(n, -1)
            places.append(members.ravel())
        return result.take(np.argsort(np.concatenate(places)), axis=1)

    def relabellings(self, n: int, random: np.random.Generator) -> Iterator[np.ndarray]:
        """`n` shuffled copies of the labels."""
        for size in batches(n, 8 * len(self._order)):
            for permutation in self.permutations(size, random):
                yield self._labels.take(permutation).take(self._block)

    def sides(self, n: int, random: np.random.Generator) -> np.ndarray:
        """(documents, n) of 0 and 1, as float32: shuffles of labels that are themselves 0 or 1.

        Selection sampling (Knuth's Algorithm S), run for all shuffles and all strata at once.
        """
        result = np.empty((len(self._order), n), np.float32)
        by_width = np.argsort(-np.diff(self._bounds), kind="stable")
        firsts, widths = self._bounds[:-1][by_width], np.diff(self._bounds)[by_width]
        wanted = np.add.reduceat(self._labels[self._order], self._bounds[:-1])[by_width]
        remaining = np.repeat(wanted.astype(np.float32)[:, None], n, axis=1)
        for place, active in enumerate(np.searchsorted(-widths, -np.arange(widths[0])).tolist()):
            draws = random.random((active, n), np.float32)
            draws *= (widths[:active, None] - place).astype(np.float32)
            np.less(draws, remaining[:active], out=draws)
            remaining[:active] -= draws
            result[self._order[firsts[:active] + place]] = draws
        return result if len(result) == len(self._block) and _in_order(self._block) else result[self._block]


def _in_order(values: np.ndarray) -> bool:
    return bool((values[1:] > values[:-1]).all())


def batches(n: int, width: int) -> list[int]:
    """Sizes of batches that add up to `n` shuffles, each a few million numbers when a shuffle has `width`."""
    size = int(np.clip(4_000_000 // max(width, 1), 16, 4096))
    return [min(size, n - done) for done in range(0, n, size)]
