"""BERT's encoder on the processor (Devlin et al. 2019).

A batch's inputs lie end to end, so there is no padding, and the last layer is worked out only where it is wanted.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from diachrony.analyses.terms.encoding.bert_files import BertFiles
from diachrony.stats import int8
from diachrony.stats.layers import add_and_normalise, gelu

Inputs = Sequence[Sequence[int]]
_HEAD = "cls.predictions"


class _Linear:
    """One that is to be `quantised` takes its first inputs as examples, and works in 8 bits from then on."""

    def __init__(self, weight: np.ndarray, bias: np.ndarray, *, quantised: bool) -> None:
        self._apply: Callable[[np.ndarray], np.ndarray] = partial(_exact, weight, bias)
        self._to_quantise = (weight, bias) if quantised and int8.fits(weight) else None

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        outputs = self._apply(inputs)
        if self._to_quantise:
            self._apply, self._to_quantise = int8.Linear(*self._to_quantise, inputs), None
        return outputs


def _exact(weight: np.ndarray, bias: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    outputs = inputs @ weight.T
    outputs += bias
    return outputs


class _Layer:
    def __init__(self, files: BertFiles, number: int, quantised: bool) -> None:
        name, self._n_heads = f"encoder.layer.{number}", files.n_heads
        parts = [files.pair(f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        self._split = _Linear(*map(np.concatenate, zip(*parts, strict=True)), quantised=quantised)
        self._join, self._widen, self._narrow = (
            _Linear(*files.pair(f"{name}.{part}.dense"), quantised=quantised)
            for part in ("attention.output", "intermediate", "output")
        )
        self._norms = [
            (*files.pair(f"{name}.{part}.LayerNorm"), files.epsilon) for part in ("attention.output", "output")
        ]

    def __call__(self, states: np.ndarray, bounds: np.ndarray, wanted: np.ndarray | slice) -> np.ndarray:
        """The next states of the `wanted` rows. Inputs are cut at `bounds`."""
        split = self._split(states).reshape(len(states), 3, self._n_heads, -1)
        queries = split[wanted, 0] / np.float32(np.sqrt(split.shape[-1]))
        cuts = np.searchsorted(np.arange(len(states))[wanted], bounds).tolist()
        for (first, stop), (start, end) in zip(pairwise(cuts), pairwise(bounds.tolist()), strict=True):
            queries[first:stop] = _attend(queries[first:stop], split[start:end, 1], split[start:end, 2])
        states = add_and_normalise(self._join(queries.reshape(len(queries), -1)), states[wanted], *self._norms[0])
        return add_and_normalise(self._narrow(gelu(self._widen(states))), states, *self._norms[1])


def _attend(queries: np.ndarray, keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each is (subwords, heads, width)."""
    weights = keys.transpose(1, 0, 2) @ queries.transpose(1, 2, 0)
    weights -= weights.max(axis=1, keepdims=True)
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=1, keepdims=True)
    return np.asarray((weights.transpose(0, 2, 1) @ values.transpose(1, 0, 2)).transpose(1, 0, 2))


class Bert:
    """It sums the states after `layers`. With `examples`, from which it learns their sizes, it works in 8 bits."""

    def __init__(self, files: BertFiles, layers: tuple[int, ...], examples: Inputs = ()) -> None:
        self._files, self._summed = files, layers
        self.embeddings = files["embeddings.word_embeddings.weight"]
        self._positions = files["embeddings.position_embeddings.weight"][files.first_position :]
        if (types := "embeddings.token_type_embeddings.weight") in files:
            self._positions += files[types][0]
        self.limit = len(self._positions)
        self._norm = *files.pair("embeddings.LayerNorm"), files.epsilon
        self._layers = []
        states, bounds = self._embedded([ids[: self.limit] for ids in examples] or [[0]])
        for number in range(max(layers)):
            self._layers.append(_Layer(files, number, bool(examples)))
            states = self._layers[-1](states, bounds, slice(None))

    def _embedded(self, batch: Inputs) -> tuple[np.ndarray, np.ndarray]:
        positions = np.concatenate([self._positions[: len(ids)] for ids in batch])
        states = add_and_normalise(self.embeddings[np.concatenate(batch)], positions, *self._norm)
        return states, np.cumsum([0, *map(len, batch)])

    def __call__(self, batch: Inputs, places: Sequence[np.ndarray]) -> np.ndarray:
        states, bounds = self._embedded(batch)
        wanted = np.concatenate([first + own for first, own in zip(bounds, places, strict=False)])
        summed = states[wanted] * (0 in self._summed)
        for number, layer in enumerate(self._layers if len(wanted) else (), 1):
            is_last = number == len(self._layers)
            states = layer(states, bounds, wanted if is_last else slice(None))
            if number in self._summed:
                summed += states if is_last else states[wanted]
        return np.asarray(summed)

    @property
    def fills_gaps(self) -> bool:
        return f"{_HEAD}.transform.dense.weight" in self._files

    def scores(self, batch: Inputs, gaps: Sequence[np.ndarray]) -> np.ndarray:
        files = self._files
        states = gelu(_exact(*files.pair(f"{_HEAD}.transform.dense"), self(batch, gaps)))
        norm = *files.pair(f"{_HEAD}.transform.LayerNorm"), files.epsilon
        return add_and_normalise(states, np.zeros_like(states), *norm) @ self.embeddings.T + files[f"{_HEAD}.bias"]
