import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diachrony.stats.convolution import Layer, convolve


def directly(rows, weights, bias, gain, shift):
    windows = np.hstack([rows[:-2], rows[1:-1], rows[2:]])
    best = (np.einsum("ri,opi->rop", windows, weights) + bias).max(axis=2)
    return rows[1:-1] + (best - best.mean(axis=1, keepdims=True)) / best.std(axis=1, keepdims=True) * gain + shift


@given(st.integers(1, 40), st.integers(1, 3), st.integers(1, 3))
def test_the_shortcut_gives_the_layers_as_they_are_defined(n_rows, depth, n_pieces):
    random = np.random.default_rng(n_rows)
    layers = [
        [random.normal(size=shape) for shape in [(32, n_pieces, 96), (32, n_pieces), 32, 32]] for _ in range(depth)
    ]
    expected = rows = random.normal(size=(n_rows + 2 * depth, 32))
    for layer in layers:
        expected = directly(expected, *layer)
    assert convolve(rows, [Layer(*layer) for layer in layers]) == pytest.approx(expected, abs=1e-3)
