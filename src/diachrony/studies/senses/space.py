"""Usages as directions, whose cosine says whether two of them have one sense."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from diachrony.analyses.terms.encoding.adapting import default_adapter
from diachrony.analyses.terms.encoding.cache import UsageVectors
from diachrony.analyses.terms.encoding.choice import choose_recipe
from diachrony.analyses.terms.encoding.encoder import Context
from diachrony.analyses.terms.encoding.models import Recipe, find_model
from diachrony.analyses.terms.usages import background, contexts_of
from diachrony.corpus.corpus import Corpus
from diachrony.stats.shift import unit_length

# Tokens on each side of a usage.
REACH = 30
_BACKGROUND = 400
# XL-LEXEME's is the margin of its training. The other best finds SemCor's senses with bert-base-uncased.
_CUT_OF_XL_LEXEME, _CUT_OF_OTHERS = 0.5, 0.3


@dataclass(frozen=True)
class Space:
    """`corpus` has all the documents of its store, so that no usage's direction depends on the selection."""

    corpus: Corpus
    recipe: Recipe

    @classmethod
    def of(cls, corpus: Corpus, model: str | None, precision: str, layers: str | int | None = None) -> Space:
        """A model that was not trained for senses is read two thirds of the way up, unless `layers` are given."""
        name = model or default_adapter(corpus.language)
        if layers is None:
            found = find_model(name)
            layers = found.n_layers if found.knows_senses else round(found.n_layers * 2 / 3)
        return cls(corpus.whole, choose_recipe(corpus, name, layers, precision))

    @property
    def cut(self) -> float:
        """Usages with a greater cosine have one sense."""
        model = self.recipe.model
        if model.adapter:
            return model.adapter.cut
        return _CUT_OF_XL_LEXEME if model.is_xl_lexeme else _CUT_OF_OTHERS

    def directions(self, contexts: Sequence[Context]) -> np.ndarray:
        """A usage for which the tokenizer has no subword gets zeros, and so is like no other."""
        vectors = self._vectors(contexts)
        if len(vectors) and not self.recipe.model.knows_senses:
            usual = self._background
            vectors = (vectors - np.nanmean(usual, axis=0)) / np.nanstd(usual, axis=0).clip(min=1e-6)
        return unit_length(np.nan_to_num(vectors))

    def _vectors(self, contexts: Sequence[Context]) -> np.ndarray:
        return UsageVectors(self.corpus, self.recipe, contexts, words=False).vectors()

    @cached_property
    def _background(self) -> np.ndarray:
        """In a plain encoder a few dimensions outweigh the rest, so each is standardised against other words."""
        return self._vectors(contexts_of(self.corpus, background(self.corpus, _BACKGROUND, seed=0), REACH))
