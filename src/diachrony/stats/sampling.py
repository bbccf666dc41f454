"""Seeded samples that treat periods alike."""

import numpy as np


def quota(sizes: np.ndarray, limit: int) -> int:
    """The most that may be taken from each group so that no more than `limit` are taken in all, and at least 1."""
    ordered = np.sort(sizes)
    if ordered.sum() <= limit:
        return int(ordered.max(initial=1))
    even_shares = (limit - (np.cumsum(ordered) - ordered)) // np.arange(len(ordered), 0, -1)
    return max(1, int(even_shares[np.argmax(even_shares < ordered)]))


def sample_by_group(groups: np.ndarray, most: int | np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Sorted indices of a uniform sample of at most `most` (one number, or one a group) from each group.

    With the same generator, a larger sample holds a smaller one.
    """
    order = np.lexsort((random.random(len(groups)), groups))
    ordered = groups[order]
    rank = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    return np.sort(order[rank < (most[ordered] if isinstance(most, np.ndarray) else most)])


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The integers of the ranges [start, start + length), one range after another."""
    lengths = lengths.astype(np.int64)
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
