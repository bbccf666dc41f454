"""Choose the fastest arithmetic that keeps this model's vectors for this corpus as they are in single precision."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from diachrony.analyses.terms.encoding.encoder import Context, encoder_for
from diachrony.analyses.terms.encoding.models import Recipe, best_device, choose_layers, find_model
from diachrony.analyses.terms.encoding.networks import candidates
from diachrony.analyses.terms.usages import background, contexts_of
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.store.files import key
from diachrony.corpus.store.integrity import cached_frame
from diachrony.corpus.words.languages import default_encoder
from diachrony.errors import DiachronyError
from diachrony.stats.shift import unit_length

FAITHFUL = 0.998
PRECISIONS = ("auto", "float32")
_PROBES, _REACH = 32, 12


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
    for arithmetic in candidates(found, exact.device):
        fast = replace(exact, arithmetic=arithmetic)
        path = corpus.store.layer(
            "usages", f"probe-{key(found.identity, fast.layers, fast.rounding, fast.device)}.parquet"
        )
        if cached_frame(path, partial(_probe, corpus, exact, fast))["mean_cosine"].item() >= FAITHFUL:
            return fast
    return exact


def _probe(corpus: Corpus, exact: Recipe, fast: Recipe) -> pl.DataFrame:
    all_documents = corpus.whole
    contexts = contexts_of(all_documents, background(all_documents, _PROBES, seed=0), _REACH)
    reference = targets(exact, contexts)
    known = ~np.isnan(reference).any(axis=1)
    return pl.DataFrame({"mean_cosine": [np.nan_to_num(mean_cosine(reference[known], targets(fast, contexts)[known]))]})
