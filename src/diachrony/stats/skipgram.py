"""Skip-gram with negative sampling (Mikolov et al. 2013), plain or structured (Ling et al. 2015).

A centre word's input vector predicts each word of its full window. In the structured model every position has an
output matrix of its own. All of a centre's predictions make one gradient step, and a few centres in a row share their
negatives (after Ji et al. 2016), which keeps those rows in the cache.
"""

from dataclasses import dataclass
lazy from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np

from diachrony.stats import simd
from diachrony.stats.streams import scrambled, stream, uniform

FIRST_RATE, LAST_RATE = 0.025, 0.0001
_CENTRES_A_DRAW = 8
_STEPS, _REACH = 4096, 8.0
_SIGMOID = (1 / (1 + np.exp(-np.linspace(-_REACH, _REACH, _STEPS + 1)))).astype(np.float32)


@dataclass(frozen=True)
class Settings:
    dimensions: int = 100
    window: int = 5
    negatives: int = 5
    epochs: int = 5
    min_count: int = 5
    subsampling: float = 1e-3
    structured: bool = True

    @property
    def n_outputs(self) -> int:
        return 2 * self.window if self.structured else 1


@numba.njit(inline="always", error_model="numpy")
def step(
    form: tuple,
    inputs: np.ndarray,
    outputs: np.ndarray,
    centre: int,
    rows: np.ndarray,
    n_true: int,
    n: int,
    rate: float,
    errors: np.ndarray,
) -> None:
    """One gradient step for a centre and the output rows `rows[:n]`, of which the first `n_true` were seen."""
    vector = simd.load(form, inputs, centre)
    for place in range(n):
        errors[place] = simd.dot(vector, simd.load(form, outputs, rows[place]))
    for place in range(n):
        score = min(max(errors[place], np.float32(-_REACH)), np.float32(_REACH))
        chance = _SIGMOID[np.uint32(score * np.float32(_STEPS / _REACH / 2) + np.float32(_STEPS / 2 + 0.5))]
        errors[place] = (np.float32(place < n_true) - chance) * rate
    moved = vector
    for place in range(n):
        output, error = simd.load(form, outputs, rows[place]), simd.filled(form, errors[place])
        moved = simd.multiply_add(error, output, moved)
        simd.store(outputs, rows[place], simd.multiply_add(error, vector, output))
    simd.store(inputs, centre, moved)


@numba.njit(inline="always")
def _negative(noise: tuple, key: np.uint64, count: int) -> np.int64:
    """A word drawn by Walker's alias method."""
    chances, aliases = noise
    bits = scrambled(key, count)
    word = np.int64((bits >> np.uint64(32)) * np.uint64(len(chances)) >> np.uint64(32))
    return (
        word
        if np.float32(np.int32(bits & np.uint64(0xFFFFFF))) * np.float32(2.0**-24) < chances[word]
        else aliases[word]
    )


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _train(
    form: tuple, weights: tuple, text: tuple, keep: np.ndarray, noise: tuple, sizes: tuple, rates: tuple, key: np.uint64
) -> None:
    inputs, outputs = weights
    words, bounds, order = text
    window, n_negatives, n_outputs = sizes
    n_slots, stride = 2 * window, int(n_outputs > 1)
    rows, errors = np.zeros(n_slots * (n_negatives + 1), np.int64), np.zeros(n_slots * (n_negatives + 1), np.float32)
    negatives = np.zeros((2, n_slots, n_negatives), np.int64)
    sentence = np.zeros(np.diff(bounds).max() + 1, np.int64)
    count, n_centres, current = 0, 0, 0
    for done in range(len(order)):
        rate = np.float32(rates[0] + (rates[1] - rates[0]) * done / len(order))
        length = 0
        for token in range(bounds[order[done]], bounds[order[done] + 1]):
            count += 1
            sentence[length] = words[token]
            length += uniform(key, count) < keep[words[token]]
        for middle in range(length):
            # One set of negatives is in use while the next is drawn and fetched, a part with each centre.
            turn = n_centres % _CENTRES_A_DRAW
            current = 1 - current if turn == 0 else current
            for slot in range(turn if n_centres else 0, n_slots, _CENTRES_A_DRAW if n_centres else 1):
                for number in range(n_negatives):
                    count += 1
                    negatives[1 - current, slot, number] = _negative(noise, key, count) * n_outputs + slot * stride
                    simd.prefetch(form, outputs, negatives[1 - current, slot, number])
            if n_centres == 0:
                negatives[current] = negatives[1 - current]
            n_centres += 1
            low, high = max(0, window - middle), min(n_slots, window + length - 1 - middle)
            n = 0
            for slot in range(low, high):
                other = middle + slot - window + (slot >= window)
                rows[n] = sentence[other] * n_outputs + slot * stride
                n += 1
                if other + 1 < length:
                    simd.prefetch(form, outputs, sentence[other + 1] * n_outputs + slot * stride)
            for slot in range(low, high):
                for number in range(n_negatives):
                    rows[n] = negatives[current, slot, number]
                    n += rows[n] != rows[slot - low]
            simd.prefetch(form, inputs, sentence[min(middle + 1, length - 1)])
            step(form, inputs, outputs, sentence[middle], rows, high - low, n, rate, errors)


@numba.njit(cache=True)
def alias_table(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Vose's table for drawing in proportion to `weights`: keep a uniform draw with its chance, or take its alias."""
    chances = weights * len(weights) / weights.sum()
    aliases = np.full(len(weights), np.argmax(weights), np.int64)
    small, large = list(np.flatnonzero(chances < 1)), list(np.flatnonzero(chances >= 1))
    while small and large:
        light, heavy = small.pop(), large[-1]
        aliases[light] = heavy
        chances[heavy] -= 1 - chances[light]
        if chances[heavy] < 1:
            small.append(large.pop())
    return chances.astype(np.float32), aliases


class Model:
    """Input and output weights over one vocabulary. Training goes on from wherever they stand."""

    def __init__(self, n_words: int, settings: Settings, seed: int) -> None:
        self.settings, width = settings, settings.dimensions
        self.inputs, self.outputs = simd.matrix(n_words, width), simd.matrix(n_words * settings.n_outputs, width)
        self.vectors[:] = (np.random.default_rng(seed).random((n_words, width), np.float32) * 2 - 1) / width

    @property
    def vectors(self) -> np.ndarray:
        return self.inputs[:, : self.settings.dimensions]

    def train(self, words: np.ndarray, bounds: np.ndarray, seed: tuple[int, ...], threads: int = 1) -> np.ndarray:
        """Train on sentences cut at `bounds`, without the words that are too rare in them. Returns the words' counts.

        More than one thread race on the weights, so their outcome cannot be repeated.
        """
        settings, counts = self.settings, np.bincount(words, minlength=len(self.inputs))
        trained_counts = np.where(counts >= settings.min_count, counts, 0)
        if not trained_counts.any():
            return counts
        ratio = (
            settings.subsampling * trained_counts.sum() / np.maximum(trained_counts, 1)
            if settings.subsampling
            else np.ones(len(trained_counts))
        )
        keep, noise = (
            ((np.sqrt(ratio) + ratio) * (trained_counts > 0)).astype(np.float32),
            alias_table(trained_counts**0.75),
        )
        fixed = (simd.shape(settings.dimensions), (self.inputs, self.outputs))
        sizes, rates = (
            (settings.window, settings.negatives, settings.n_outputs),
            np.linspace(FIRST_RATE, LAST_RATE, settings.epochs + 1),
        )
        with ThreadPoolExecutor(threads) as pool:
            for epoch in range(settings.epochs):
                order = np.random.default_rng([*seed, epoch]).permutation(len(bounds) - 1)
                # Short calls, so that Ctrl-C is answered.
                pieces = np.array_split(order, threads * (1 + len(words) // 1_000_000))
                ends = np.linspace(rates[epoch], rates[epoch + 1], len(pieces) + 1)
                jobs = [
                    (
                        *fixed,
                        (words, bounds, piece),
                        keep,
                        noise,
                        sizes,
                        (ends[number], ends[number + 1]),
                        stream(*seed, epoch, number),
                    )
                    for number, piece in enumerate(pieces)
                ]
                list(pool.map(lambda job: _train(*job), jobs))
        return counts
