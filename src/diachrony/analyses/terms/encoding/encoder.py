"""Vectors for spans of text: the chosen layers summed, and averaged over each span's subwords."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from diachrony.analyses.terms.encoding import models
from diachrony.analyses.terms.encoding.models import Recipe
from diachrony.corpus.store.files import key
lazy from diachrony.analyses.terms.encoding.arithmetic import prepare

_SUBWORDS_A_BATCH = {"cpu": 512, "cuda": 32_768, "mps": 8192}


@dataclass(frozen=True)
class Context:
    """A text, and spans of characters in it. The first is the target, on which an over-long text is centred."""

    text: str
    spans: tuple[tuple[int, int], ...]

    @property
    def key(self) -> str:
        """What the target's vector and cluster are stored under."""
        return key(self.text, self.spans[0])


class Encoder:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.tokenizer = models.load_tokenizer(recipe.model)
        network = models.load_network(recipe.model, max(recipe.layers))
        self.limit = models.length_limit(network)
        self._forward = prepare(network, self.tokenizer, recipe)

    def subwords(self, contexts: Sequence[Context]) -> list[tuple[tuple[int, ...], np.ndarray]]:
        """Each context's input ids, and a table (spans, ids) that says which subwords each span has."""
        encoded = self.tokenizer(
            [context.text for context in contexts], truncation=False, padding=False, split_special_tokens=True
        )
        inputs = []
        for context, encoding in zip(contexts, encoded.encodings, strict=True):
            offsets, spans = np.array(encoding.offsets).reshape(-1, 2), np.array(context.spans)
            ordinary = np.array(encoding.special_tokens_mask) == 0
            inside = (offsets[:, 0] < spans[:, 1:]) & (offsets[:, 1] > spans[:, :1]) & ordinary
            in_window = self._window(ordinary, inside[0])
            inputs.append((tuple(np.array(encoding.ids)[in_window].tolist()), inside[:, in_window]))
        return inputs

    def _window(self, ordinary: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Which subwords to keep: the special ones, and as many others around the target as the model takes."""
        if len(ordinary) <= self.limit:
            return np.ones(len(ordinary), bool)
        places, room = np.flatnonzero(ordinary), self.limit - int((~ordinary).sum())
        middle = int(np.flatnonzero(target[ordinary]).mean()) if target.any() else 0
        first = int(np.clip(middle - room // 2, 0, len(places) - room))
        in_window = ~ordinary
        in_window[places[first : first + room]] = True
        return in_window

    def encode(self, contexts: Sequence[Context]) -> list[np.ndarray]:
        """An array (spans, dimensions) for each context. A span for which the tokenizer has no subword gets NaN."""
        inputs = self.subwords(contexts)
        users: dict[tuple[int, ...], list[int]] = {}
        for number, (ids, _) in enumerate(inputs):
            users.setdefault(ids, []).append(number)
        vectors: list[Any] = [None] * len(contexts)
        for batch in _batches(sorted(users, key=len), _SUBWORDS_A_BATCH[self.recipe.device]):
            members = [(row, number) for row, ids in enumerate(batch) for number in users[ids]]
            pooled = self._forward(batch, [(row, inputs[number][1]) for row, number in members])
            for (_, number), array in zip(members, pooled, strict=True):
                vectors[number] = array
        return vectors


def _batches(inputs: list[tuple[int, ...]], budget: int) -> Iterator[list[tuple[int, ...]]]:
    batch: list[tuple[int, ...]] = []
    for ids in inputs:
        if batch and (len(batch) + 1) * len(ids) > budget:
            yield batch
            batch = []
        batch.append(ids)
    if batch:
        yield batch


@lru_cache(maxsize=1)
def encoder_for(recipe: Recipe) -> Encoder:
    return Encoder(recipe)
