"""Skip-gram with negative sampling (Mikolov et al. 2013), plain or structured (Ling et al. 2015).

A centre word's input vector predicts each word of its full window. In the structured model every position has an
output matrix of its own. A centre takes one gradient step for the words that it has. Then 16 centres in a row take one
for their negatives, which they share, so that this step is three products of matrices (after Ji et al. 2016).
"""

from dataclasses import dataclass
lazy from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import scipy.linalg  # noqa: F401 - Numba multiplies with SciPy's BLAS, whose threads can be limited once it is loaded

from diachrony.stats import simd
from diachrony.stats.streams import scrambled, stream, uniform

FIRST_RATE, LAST_RATE = 0.025, 0.0001
_CENTRES_A_DRAW = 16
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
def _chance(score: np.float32) -> np.float32:
    score = min(max(score, np.float32(-_REACH)), np.float32(_REACH))
    return _SIGMOID[np.uint32(np.int32(score * np.float32(_STEPS / _REACH / 2) + np.float32(_STEPS / 2 + 0.5)))]


@numba.njit(inline="always", error_model="numpy")
def step_towards(form: tuple, weights: tuple, centre: int, rows: np.ndarray, rate: float, errors: np.ndarray) -> None:
    """A gradient step for a centre and the output `rows` that it was seen with."""
    inputs, outputs = weights
    for place in range(len(rows)):
        errors[place] = simd.dot(simd.load(form, inputs, centre), simd.load(form, outputs, rows[place]))
    moved = simd.load(form, inputs, centre)
    for place in range(len(rows)):
        errors[place] = (np.float32(1) - _chance(errors[place])) * rate
        moved = simd.multiply_add(simd.filled(form, errors[place]), simd.load(form, outputs, rows[place]), moved)
    vector = simd.load(form, inputs, centre)
    simd.store(inputs, centre, moved)
    for place in range(len(rows)):
        output = simd.load(form, outputs, rows[place])
        simd.store(outputs, rows[place], simd.multiply_add(simd.filled(form, errors[place]), vector, output))


@numba.njit(cache=True, error_model="numpy")
def step_away(form: tuple, weights: tuple, centres: np.ndarray, rows: np.ndarray, rates: np.ndarray) -> None:
    """A gradient step for some centres and output `rows` that were drawn as negatives, with a rate for each pair."""
    inputs, outputs = weights
    vectors, negatives = _taken(form, inputs, centres), _taken(form, outputs, rows)
    errors = negatives @ vectors.T
    for row in range(len(rows)):
        for centre in range(len(centres)):
            errors[row, centre] = -_chance(errors[row, centre]) * rates[row, centre]
    _add(form, inputs, centres, errors.T @ negatives)
    _add(form, outputs, rows, errors @ vectors)


@numba.njit(inline="always")
def _taken(form: tuple, matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    taken = np.empty((len(rows), matrix.shape[1]), np.float32)
    for place in range(len(rows)):
        simd.store(taken, place, simd.load(form, matrix, rows[place]))
    return taken


@numba.njit(inline="always")
def _add(form: tuple, matrix: np.ndarray, rows: np.ndarray, changes: np.ndarray) -> None:
    for place in range(len(rows)):
        simd.store(matrix, rows[place], simd.load(form, matrix, rows[place]) + simd.load(form, changes, place))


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


@numba.njit(cache=True)
def _subsampled(text: tuple, keep: np.ndarray, key: np.uint64) -> tuple[np.ndarray, np.ndarray]:
    """The words that are kept, in the order of training, and the number of each one's sentence."""
    words, bounds, order = text
    size, length = (bounds[order + 1] - bounds[order]).sum() + 1, 0
    kept, sentences = np.empty(size, np.int64), np.empty(size, np.int64)
    for sentence in order:
        for token in range(bounds[sentence], bounds[sentence + 1]):
            kept[length], sentences[length] = words[token], sentence
            length += uniform(key, -1 - token) < keep[words[token]]
    return kept[:length], sentences[:length]


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _train(
    form: tuple, weights: tuple, text: tuple, keep: np.ndarray, noise: tuple, sizes: tuple, rates: tuple, key: np.uint64
) -> None:
    words, sentences = _subsampled(text, keep, key)
    window, n_negatives, n_outputs = sizes
    n_slots, stride, last = 2 * window, int(n_outputs > 1), len(words) - 1
    seen, errors = np.zeros(n_slots, np.int64), np.zeros(n_slots, np.float32)
    negatives = np.zeros(n_slots * n_negatives, np.int64)
    pair_rates = np.zeros((len(negatives), _CENTRES_A_DRAW), np.float32)
    for first in range(0, len(words), _CENTRES_A_DRAW):
        rate = np.float32(rates[0] + (rates[1] - rates[0]) * first / len(words))
        for number in range(len(negatives)):
            word = _negative(noise, key, first * len(negatives) + number)
            negatives[number] = word * n_outputs + number // n_negatives * stride
        centres = words[first : first + _CENTRES_A_DRAW]
        for turn in range(len(centres)):
            middle, n_seen = first + turn, 0
            # Rows are fetched a little before they are needed, and a few at a time.
            simd.prefetch(form, weights[0], words[min(middle + 2, last)])
            for number in range(turn, len(negatives), _CENTRES_A_DRAW):
                simd.prefetch(form, weights[1], negatives[number])
            for slot in range(n_slots):
                other = middle + slot - window + (slot >= window)
                simd.prefetch(form, weights[1], words[min(max(other + 1, 0), last)] * n_outputs + slot * stride)
                is_there = 0 <= other <= last and sentences[other] == sentences[middle]
                row = words[other] * n_outputs + slot * stride if is_there else -1
                seen[n_seen] = row
                n_seen += is_there
                for number in range(slot * n_negatives, (slot + 1) * n_negatives):
                    pair_rates[number, turn] = rate * np.float32(is_there & (negatives[number] != row))
            step_towards(form, weights, centres[turn], seen[:n_seen], rate, errors)
        step_away(form, weights, centres, negatives, pair_rates)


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
