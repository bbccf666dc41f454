"""Steps of neural networks that would take NumPy several passes over the numbers. Each changes its first argument."""

import numba
import numpy as np

# Formula 7.1.28 of Abramowitz and Stegun (1964) gives the error function to within 3e-7.
_ERF = tuple(map(np.float32, [0.0000430638, 0.0002765672, 0.0001520143, 0.0092705272, 0.0422820123, 0.0705230784, 1]))


@numba.njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")
def gelu(rows: np.ndarray) -> np.ndarray:
    """Each number times the chance that a standard normal one is smaller."""
    values = rows.reshape(-1)
    for place in range(len(values)):
        size, power = min(abs(values[place]) * np.float32(0.5**0.5), np.float32(8)), np.float32(0)
        for coefficient in numba.literal_unroll(_ERF):
            power = power * size + coefficient
        for _ in range(4):
            power *= power
        values[place] = max(values[place], np.float32(0)) - abs(values[place]) * np.float32(0.5) / power
    return rows


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")
def add_and_normalise(
    rows: np.ndarray, others: np.ndarray, gain: np.ndarray, bias: np.ndarray, epsilon: np.float32
) -> np.ndarray:
    """Layer normalisation (Ba, Kiros and Hinton 2016) of the sum."""
    width = rows.shape[1]
    for number in range(len(rows)):
        row, total, squares = rows[number], np.float32(0), np.float32(0)
        for place in range(width):
            row[place] += others[number, place]
            total += row[place]
        mean = total / np.float32(width)
        for place in range(width):
            squares += (row[place] - mean) * (row[place] - mean)
        factor = np.float32(1) / np.sqrt(squares / np.float32(width) + epsilon)
        for place in range(width):
            row[place] = (row[place] - mean) * factor * gain[place] + bias[place]
    return rows
