"""Random numbers for the kernels. Each is a function of a key and a count, so there is no state to share or save."""

import numba
import numpy as np


@numba.njit(inline="always")
def scrambled(key: np.uint64, count: int) -> np.uint64:
    """Output number `count` of SplitMix64 (Steele, Lea and Flood 2014) started at `key`."""
    value = key + np.uint64(count) * np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@numba.njit(inline="always")
def uniform(key: np.uint64, count: int) -> np.float32:
    return np.float32(np.int32(scrambled(key, count) >> np.uint64(40))) * np.float32(2.0**-24)


def stream(seed: int, *labels: int) -> np.uint64:
    return np.random.SeedSequence([seed, *labels]).generate_state(1, np.uint64)[0]
