"""Where each word of a column stands, so that a query need not read the whole corpus."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from diachrony.corpus.store.files import key
from diachrony.corpus.store.integrity import write_array
from diachrony.corpus.store.layout import Store
from diachrony.progress import track

_TOKENS_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class Postings:
    """The id i stands at `positions[bounds[i] : bounds[i + 1]]`, in rising order."""

    positions: np.ndarray
    bounds: np.ndarray

    def count(self, ids: np.ndarray) -> int:
        return int((self.bounds[ids + 1] - self.bounds[ids]).sum())

    def of(self, ids: np.ndarray) -> list[np.ndarray]:
        return [self.positions[low:high] for low, high in zip(self.bounds[ids], self.bounds[ids + 1], strict=True)]


def position_type(store: Store) -> type[np.signedinteger]:
    """With room for the length of a match."""
    return np.int32 if store.shard_starts[-1] < 2**31 - 1000 else np.int64


def postings(store: Store, field: str, shaped_by: str, ids: np.ndarray, n_names: int) -> Postings:
    kind, firsts = position_type(store), range(0, len(ids), _TOKENS_AT_ONCE)

    def counts(first: int) -> np.ndarray:
        return np.bincount(ids[first : first + _TOKENS_AT_ONCE], minlength=n_names)

    def write(target: Path) -> None:
        bounds = np.append(0, np.cumsum(sum(map(counts, firsts))))
        positions, free = np.empty(len(ids), kind), bounds[:-1].copy()
        for first in track(firsts, f"Indexing the places of each {field}", len(firsts)):
            block, sizes = ids[first : first + _TOKENS_AT_ONCE], counts(first)
            places = np.arange(len(block))
            # One sort of numbers that hold both the id and the place is much faster than a stable sort of the ids.
            in_order = np.sort(block.astype(np.int64) * _TOKENS_AT_ONCE + places) & (_TOKENS_AT_ONCE - 1)
            positions[np.repeat(free - (np.cumsum(sizes) - sizes), sizes) + places] = in_order + first
            free += sizes
        write_array(target / "positions.npy", positions)
        write_array(target / "bounds.npy", bounds)

    def read(target: Path) -> Postings:
        return Postings(np.asarray(np.load(target / "positions.npy", mmap_mode="r")), np.load(target / "bounds.npy"))

    return store.derived(f"places-{field}", key(shaped_by, n_names), write, read)
