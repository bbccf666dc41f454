"""The network of spaCy's usual pipelines, run over whole arrays, with each distinct token embedded once."""

from typing import Any

import numpy as np
import polars as pl
lazy from spacy.tokens import Doc

lazy from diachrony.stats.convolution import Layer, convolve

# So many rows and their products stay in the processor's cache.
_ROWS_AT_ONCE, _TYPES_AT_ONCE = 504, 1000


def is_encoder(config: dict[str, Any]) -> bool:
    """Whether a component's settings are those of the network that `Guesser` runs."""
    embed, encode = (config.get("model", {}).get(part, {}) for part in ("embed", "encode"))
    return bool(
        config.get("factory") == "tok2vec"
        and embed.get("@architectures") == "spacy.MultiHashEmbed.v2"
        and encode.get("@architectures") == "spacy.MaxoutWindowEncoder.v2"
        and encode["window_size"] == 1
        and encode["width"] % 16 == 0
    )


def is_head(config: dict[str, Any]) -> bool:
    """Whether a component takes the best of its labels' scores, from that network's vectors."""
    model = config.get("model", {})
    return bool(
        config.get("factory") in ("tagger", "morphologizer", "trainable_lemmatizer")
        and model.get("@architectures") == "spacy.Tagger.v2"
        and model["tok2vec"].get("@architectures") == "spacy.Tok2VecListener.v1"
        and config.get("top_k", 1) == 1
    )


class Guesser:
    def __init__(self, encoder: Any, heads: list[Any]) -> None:
        self._vocabulary, self._embed = encoder.vocab, encoder.model.get_ref("embed")
        nodes = list(encoder.model.get_ref("encode").walk(order="dfs_pre"))
        maxouts, norms = ([node for node in nodes if node.name == name] for name in ("maxout", "layernorm"))
        self._layers = [
            Layer(*map(maxout.get_param, "Wb"), *map(norm.get_param, "Gb"))
            for maxout, norm in zip(maxouts, norms, strict=True)
        ]
        self._heads = [[head.model.get_ref("softmax").get_param(name) for name in "Wb"] for head in heads]

    def guesses(self, tokens: pl.DataFrame) -> np.ndarray:
        """(tokens, heads): the number of the best label, for tokens with a `form`, a `space` and a `passage`."""
        kinds = tokens.select(pl.struct("form", "space").rank("dense")).to_series().to_numpy()
        embedded = self._embedded(tokens[np.unique(kinds, return_index=True)[1]])
        # As in spaCy, passages lie between as many rows of zeros as there are layers.
        depth = len(self._layers)
        places = np.arange(tokens.height) + depth * tokens["passage"].rle_id().to_numpy().astype(np.int64)
        rows = np.zeros(places[-1] + 1 + 2 * depth, np.int64)
        rows[places + depth] = kinds
        found = np.empty((places[-1] + 1, len(self._heads)), np.int32)
        for first in range(0, len(found), _ROWS_AT_ONCE):
            vectors = convolve(embedded[rows[first : first + _ROWS_AT_ONCE + 2 * depth]], self._layers)
            for number, (weights, bias) in enumerate(self._heads):
                found[first : first + _ROWS_AT_ONCE, number] = (vectors @ weights.T + bias).argmax(axis=1)
        return found[places]

    def _embedded(self, distinct: pl.DataFrame) -> np.ndarray:
        """A row of zeros, and then a row for each token."""
        vectors = []
        for part in distinct.iter_slices(_TYPES_AT_ONCE):
            document = Doc(self._vocabulary, words=part["form"].to_list(), spaces=part["space"].to_list())
            vectors += self._embed.predict([document])
        return np.concatenate([np.zeros_like(vectors[0][:1]), *vectors])
