"""Vectors for spans of text: the chosen layers summed, and averaged over each span's subwords."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from diachrony.analyses.terms.encoding.models import Recipe
from diachrony.analyses.terms.encoding.networks import network_for
from diachrony.analyses.terms.encoding.subwords import Subwords
from diachrony.corpus import executor
from diachrony.corpus.store.files import key

_SUBWORDS_A_BATCH = {"cpu": 256, "cuda": 32_768, "mps": 8192}
_XL_LEXEME_LENGTH = 128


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
        self.tokenizer = Subwords(recipe.model)
        self._network = network_for(recipe, self.tokenizer)
        self.limit = self._network.limit
        self._projection = recipe.model.adapter.projection() if recipe.model.adapter else None

    def subwords(self, contexts: Sequence[Context]) -> list[tuple[tuple[int, ...], np.ndarray]]:
        """Each context's input ids, and a table (spans, ids) that says which subwords each span has."""
        if self.recipe.model.is_xl_lexeme:
            return [self._marked(context) for context in contexts]
        inputs = []
        for context, encoding in zip(contexts, self.tokenizer.encode([each.text for each in contexts]), strict=True):
            offsets, spans = np.array(encoding.offsets).reshape(-1, 2), np.array(context.spans)
            ordinary = np.array(encoding.special_tokens_mask) == 0
            inside = (offsets[:, 0] < spans[:, 1:]) & (offsets[:, 1] > spans[:, :1]) & ordinary
            in_window = self._window(ordinary, inside[0])
            inputs.append((tuple(np.array(encoding.ids)[in_window].tolist()), inside[:, in_window]))
        return inputs

    def _marked(self, context: Context) -> tuple[tuple[int, ...], np.ndarray]:
        """XL-LEXEME takes the target between markers, and gives it the mean of all subwords. No other span has any."""
        (start, end), text, tokenizer = context.spans[0], context.text, self.tokenizer
        parts = text[:start], "<t>", text[start:end], "</t>", text[end:]
        left, opening, word, closing, right = tokenizer.of_parts(*parts)
        target, room = [*opening, *word, *closing], min(self.limit, _XL_LEXEME_LENGTH) - 2
        if len(left) + len(target) + len(right) > room:
            side = max(room - len(target), 0) // 2
            left, target, right = left[max(len(left) - side, 0) :], target[:room], right[:side]
        ids = (tokenizer.opening, *left, *target, *right, tokenizer.closing)
        return ids, np.outer(np.arange(len(context.spans)) == 0, np.ones(len(ids), bool))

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

        def pooled(batch: list[tuple[int, ...]]) -> dict[int, np.ndarray]:
            tables = [[inputs[number][1] for number in users[ids]] for ids in batch]
            places = [np.flatnonzero(np.concatenate(each).any(axis=0)) for each in tables]
            states = np.split(self._network(batch, places), np.cumsum([len(each) for each in places]))
            return {
                number: _means(inputs[number][1][:, own], found)
                for ids, own, found in zip(batch, places, states, strict=False)
                for number in users[ids]
            }

        spread = executor.run_threads if self.recipe.device == "cpu" else map
        found = spread(pooled, _batches(sorted(users, key=len), _SUBWORDS_A_BATCH[self.recipe.device]))
        by_number = {number: array for batch in found for number, array in batch.items()}
        vectors = [by_number[number] for number in range(len(contexts))]
        if self._projection:
            return [each @ self._projection[0] + self._projection[1] for each in vectors]
        return vectors


def _means(inside: np.ndarray, states: np.ndarray) -> np.ndarray:
    weights = inside.astype(np.float32)
    with np.errstate(invalid="ignore"):
        return np.asarray(weights @ states / weights.sum(axis=1, keepdims=True))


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
    """Made on one core, since the rounding of its weights would otherwise depend on the number of cores."""
    (encoder,) = executor.run_threads(Encoder, [recipe])
    return encoder
