"""Rank all words by how far their vectors move, against the control chain and words of like frequency."""

import numpy as np
import polars as pl

from diachrony.analyses.vectors.chains import Chain
from diachrony.analyses.vectors.spaces import Spaces
from diachrony.stats.shift import unit_length

LEAST_COUNT = 20
_WORDS_A_BAND, _NEIGHBOURS = 200, 6


def _weighted(spaces: Spaces, chain: Chain, period: int) -> np.ndarray:
    """(words, dimensions): directions from the middle of the period's space, as long as their counts make them sure."""
    space, found = chain[period], np.zeros((len(spaces.words), spaces.plan.settings.dimensions), np.float32)
    if len(space.rows):
        found[space.rows] = unit_length(space.directions - space.directions.mean(axis=0)) * np.sqrt(
            space.counts[space.rows, None]
        )
    return found


def _shifts(spaces: Spaces, chain: Chain, periods: list[int]) -> np.ndarray:
    """(splits, words): the cosine distance between a word's mean vectors before and from each later period."""
    after = sum((_weighted(spaces, chain, period) for period in periods[1:]), _weighted(spaces, chain, periods[0]))
    before, distances = np.zeros_like(after), []
    for period in periods[:-1]:
        moved = _weighted(spaces, chain, period)
        before += moved
        after -= moved
        distances.append(1 - np.einsum("wd,wd->w", unit_length(before), unit_length(after)))
    return np.array(distances)


def among_like(values: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    """Each value as robust standard deviations above the median of words of like frequency."""
    scores = np.empty(len(values))
    for band in np.array_split(np.argsort(frequency, kind="stable"), max(1, len(values) // _WORDS_A_BAND)):
        middle = np.median(values[band])
        scores[band] = (values[band] - middle) / max(1.4826 * np.median(np.abs(values[band] - middle)), 1e-6)
    return scores


def rank(spaces: Spaces) -> pl.DataFrame:
    """For each word with enough usages on both sides of some split: the `split` of its strongest shift."""
    periods = np.flatnonzero(spaces.usable).tolist()
    real, control = (_shifts(spaces, chain, periods) for chain in spaces.chains[:2])
    counts = np.cumsum(spaces.counts[:2, periods] * spaces.has_vector[:2, periods], axis=1, dtype=np.int64)
    before, after = counts[:, :-1], counts[:, -1:] - counts[:, :-1]
    enough = (np.minimum(before[0], after[0]) >= LEAST_COUNT) & (np.minimum(before[1], after[1]) > 0)
    scores = np.full(real.shape, -np.inf)
    for split in np.flatnonzero(enough.any(axis=1)):
        own = enough[split]
        scores[split, own] = among_like(
            (real - control)[split, own], 1 / before[0, split, own] + 1 / after[0, split, own]
        )
    words = np.flatnonzero(enough.any(axis=0))
    # The date is where the shift is greatest, weighed by how evenly the usages divide, as in a CUSUM test.
    evenness = np.sqrt(before[0] * after[0]) / np.maximum(counts[0, -1], 1)
    best = np.where(enough, (real - control) * evenness, -np.inf)[:, words].argmax(axis=0)
    columns = {
        "vector_score": scores[best, words],
        "vector_shift": real[best, words],
        "vector_shift_floor": control[best, words],
    }
    table = pl.DataFrame(
        {
            "word": spaces.words[words],
            "split": np.array(periods[1:])[best],
            "content": spaces.is_content[words],
            **columns,
        }
    )
    return table.cast({pl.Float32: pl.Float64}).sort("vector_score", "word", descending=[True, False])


def neighbours_around(spaces: Spaces, words: list[str], splits: list[int]) -> list[tuple[str | None, str | None]]:
    """Each word's nearest words before its split, and from it on."""
    numbers = [-1 if word not in spaces.words else spaces.words.index_of(word) or 0 for word in words]
    found: list[list[str | None]] = [[None, None] for _ in words]
    periods, chain = np.flatnonzero(spaces.usable).tolist(), spaces.chains[0]
    for side, ordered in enumerate((periods, periods[::-1])):
        sums, counts = (
            np.zeros((len(spaces.words), spaces.plan.settings.dimensions), np.float32),
            np.zeros(len(spaces.words)),
        )
        for period in ordered:
            sums += _weighted(spaces, chain, period)
            counts += spaces.counts[0, period] * spaces.has_vector[0, period]
            for place, (number, split) in enumerate(zip(numbers, splits, strict=True)):
                own = [each for each in ordered if (each >= split) == bool(side)]
                if own and period == own[-1] and number >= 0 and counts[number]:
                    cosines = np.where(
                        counts >= LEAST_COUNT,
                        sums @ sums[number] / np.maximum(np.linalg.norm(sums, axis=1), 1e-9),
                        -np.inf,
                    )
                    cosines[number] = -np.inf
                    best = np.argsort(-cosines, kind="stable")[:_NEIGHBOURS]
                    found[place][side] = ", ".join(spaces.words[best[np.isfinite(cosines[best])]])
    return [(before, after) for before, after in found]
