"""Which network runs a recipe: our own for BERT and its kin on the processor, and else that of transformers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from diachrony.analyses.terms.encoding import models
from diachrony.analyses.terms.encoding.bert_files import BertFiles
from diachrony.analyses.terms.encoding.models import Model, Recipe
from diachrony.analyses.terms.encoding.subwords import Subwords
from diachrony.errors import DiachronyError
lazy from diachrony.analyses.terms.encoding import torch_network
lazy from diachrony.analyses.terms.encoding.bert import Bert, Inputs
lazy from diachrony.stats import int8_tiles

# In a narrower network the matrix products are too small a part of the work for a cheaper arithmetic to pay.
_LEAST_WIDTH = 256
# The sizes of a network's channels are read off a fixed text, so that its integers depend on the model alone.
_CALIBRATION = [
    "When the vessel had cooled, we opened the stopcock, and found that 3 parts in 10 of the air had been absorbed.",
    "Nobody in the village could remember a harder winter; the river froze, and bread was dear until May.",
    "The committee, having heard both parties, recommends that the treaty be ratified without further delay.",
    "If the field is weak (see Table 2), the second-order term may be neglected, and the energy levels do not cross.",
    "“Why should I go?” she asked. He had no answer, but stood at the window watching the ships.",
    "Die Versuche wurden im Jahre 1821 wiederholt, et les résultats furent les mêmes.",
]


class Network(Protocol):
    """`limit` is the most subwords in an input."""

    limit: int

    def __call__(self, batch: Inputs, places: Sequence[np.ndarray]) -> np.ndarray:
        """The sum of the recipe's layers at each input's `places`, which rise, one input after another."""


class Filler(Protocol):
    """A masked language model. `embeddings` has a row for each subword."""

    limit: int
    embeddings: np.ndarray

    def scores(self, batch: Inputs, gaps: Sequence[np.ndarray]) -> np.ndarray:
        """(gaps, subwords): how well each fits."""


def candidates(model: Model, device: str) -> list[str]:
    """The arithmetics that this machine runs faster than single precision."""
    if device != "cpu":
        return ["float16"]
    if model.width < _LEAST_WIDTH:
        return []
    if model.is_bert:
        return ["int8"] if int8_tiles.KIND else []
    return ["bfloat16"] if torch_network.has_bfloat16() else []


def _bert(recipe: Recipe, tokenizer: Subwords) -> Bert:
    examples = [each.ids for each in tokenizer.encode(_CALIBRATION)] if recipe.arithmetic == "int8" else []
    with models.naming_failures(recipe.model):
        return Bert(BertFiles(recipe.model.folder, recipe.model.changes()), recipe.layers, examples)


def network_for(recipe: Recipe, tokenizer: Subwords) -> Network:
    is_ours = recipe.model.is_bert and recipe.arithmetic in ("float32", "int8") and recipe.device == "cpu"
    return _bert(recipe, tokenizer) if is_ours else torch_network.TorchEncoder(recipe)


def filler_for(recipe: Recipe, tokenizer: Subwords) -> Filler | None:
    """The whole of the recipe's base model. None if it was saved without the part that predicts words."""
    base = models.find_model(recipe.model.adapter.base) if recipe.model.adapter else recipe.model
    whole = replace(recipe, model=base, layers=(base.n_layers,))
    try:
        filler = _bert(whole, tokenizer) if base.is_bert else torch_network.TorchFiller(whole)
    except DiachronyError:
        return None
    return filler if filler.fills_gaps else None
