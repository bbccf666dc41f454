"""Choose the fastest arithmetic that keeps this model's vectors for this corpus as they are in single precision."""

import json
from dataclasses import replace

import numpy as np

from diachrony.analyses.terms.encoding.encoder import Context, Recipe, encoder_for
from diachrony.analyses.terms.encoding.models import best_device, choose_layers, find_model
from diachrony.analyses.terms.usages import background, contexts_of
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.files import key, write_json
from diachrony.corpus.languages import default_encoder
from diachrony.errors import DiachronyError
from diachrony.stats.shift import unit_length

FAITHFUL = 0.998
PRECISIONS = ("auto", "float32")
_PROBES = 32


def mean_cosine(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.einsum("nd,nd->n", unit_length(first), unit_length(second)).mean())


def targets(recipe: Recipe, contexts: list[Context]) -> np.ndarray:
    return np.array([vectors[0] for vectors in encoder_for(recipe).encode(contexts)])


def choose_recipe(corpus: Corpus, model: str | None, layers: str | int, precision: str) -> Recipe:
    """A faster arithmetic is tried once on words from all over the corpus, and the verdict is kept with it."""
    if precision not in PRECISIONS:
        raise DiachronyError(f"--precision {precision!r} is unknown. Choose auto or float32.")
    found = find_model(model or default_encoder(corpus.language))
    exact = Recipe(found, choose_layers(found, layers), device=best_device())
    if precision == "float32":
        return exact
    from diachrony.analyses.terms.encoding.arithmetic import candidates

    whole = Corpus(corpus.store, corpus.store.documents)
    for arithmetic in candidates(found, exact.device):
        fast = replace(exact, arithmetic=arithmetic)
        verdict = corpus.store.layer(
            "usages", f"probe-{key(found.identity, fast.layers, arithmetic, fast.device)}.json"
        )
        if not verdict.is_file():
            contexts = contexts_of(whole, background(whole, _PROBES, seed=0))
            reference = targets(exact, contexts)
            known = ~np.isnan(reference).any(axis=1)
            write_json(
                verdict, {"mean_cosine": np.nan_to_num(mean_cosine(reference[known], targets(fast, contexts)[known]))}
            )
        if json.loads(verdict.read_bytes())["mean_cosine"] >= FAITHFUL:
            return fast
    return exact
