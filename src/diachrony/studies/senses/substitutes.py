"""Words that could stand in a usage's place, from the encoder's own base as a masked language model.

A word must fit the gap, and be like the word that stood there (after Arefyev, Sheludko, Podolskiy and Panchenko 2020).
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import polars as pl
lazy import torch
lazy from torch.nn import functional
lazy from transformers import AutoModelForMaskedLM

from diachrony.analyses.terms.encoding import models
from diachrony.analyses.terms.encoding.encoder import Context
from diachrony.analyses.terms.encoding.models import Model
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.store.files import key
from diachrony.corpus.store.integrity import cached_frame
from diachrony.corpus.words.languages import stop_words
from diachrony.errors import DiachronyError
from diachrony.folding import fold_word

_CANDIDATES, _LISTED, _STEM = 200, 6, 4
# How much likeness to the word counts against the fit to its gap.
_LIKENESS = 20.0


def substitutes(corpus: Corpus, model: Model, groups: Sequence[Sequence[Context]]) -> list[list[str]]:
    """For each group of usages, the corpus's own content words that suit it better than any other group.

    The lists are empty if the model cannot fill a gap.
    """
    name = key(model.identity, [[context.key for context in group] for group in groups])
    table = cached_frame(corpus.store.layer("usages", f"substitutes-{name}.parquet"), partial(_fill, model, groups))
    words, language = corpus.column("standard"), corpus.language
    own = {fold_word(each.text[slice(*each.spans[0])], language) for group in groups for each in group}
    table = table.with_columns(pl.col("word").map_elements(lambda word: fold_word(word, language), pl.String))
    table = table.filter(
        pl.col("word").is_in(words.names.filter(words.is_content(stop_words(language))).implode()),
        ~pl.col("word").str.head(_STEM).is_in([each[:_STEM] for each in own]),
        ~pl.col("word").str.head(-1).is_in(list(own)),
    )
    table = table.sort("score", "word", descending=[True, False])
    table = table.filter(pl.col("word").str.head(_STEM + 1).is_first_distinct())
    return [table.filter(group=number)["word"].head(_LISTED).to_list() for number in range(len(groups))]


def _fill(model: Model, groups: Sequence[Sequence[Context]]) -> pl.DataFrame:
    rows: list[tuple[int, str, float]] = []
    tokenizer, network = _language_model(model)
    for number, group in enumerate(groups if network else ()):
        lengths = network.get_input_embeddings().weight.norm(dim=1).clamp(min=1e-8)
        inputs = [_masked(network, tokenizer, context) for context in group]
        scores = np.mean(list(models.on_each_core(partial(_chances, network, lengths), inputs)), axis=0)
        best = np.argsort(-scores, kind="stable")[:_CANDIDATES].tolist()
        rows += [(number, tokenizer.decode([each]).strip(), float(scores[each])) for each in best]
    return pl.DataFrame(rows, {"group": pl.Int64, "word": pl.String, "score": pl.Float64}, orient="row")


@lru_cache(maxsize=1)
def _language_model(model: Model) -> tuple[Any, Any]:
    """The tokenizer, and the network. That is None if it was saved without the part that predicts words."""
    tokenizer = models.load_tokenizer(model)
    try:
        with models.loading(model) as options:
            network, report = AutoModelForMaskedLM.from_pretrained(model.folder, output_loading_info=True, **options)
    except DiachronyError:
        return tokenizer, None
    if report["missing_keys"] or not tokenizer.mask_token:
        return tokenizer, None
    network.base_model.register_forward_hook(partial(_keep_gap, tokenizer.mask_token_id), with_kwargs=True)
    return tokenizer, network.float().eval().requires_grad_(False)


def _keep_gap(mask: int, _: Any, arguments: tuple, options: dict, output: Any) -> None:
    """To score a whole vocabulary at every other place too would take longer than all the rest."""
    ids = arguments[0] if arguments else options["input_ids"]
    output.last_hidden_state = output.last_hidden_state[:, ids[0] == mask]


def _masked(network: Any, tokenizer: Any, context: Context) -> tuple[list[int], list[int]]:
    """The input ids with a gap for the target, and the target's own ids."""
    (start, end), text = context.spans[0], context.text
    left, word, right = tokenizer(
        [text[:start].rstrip(), f" {text[start:end]}", text[end:]], add_special_tokens=False, split_special_tokens=True
    )["input_ids"]
    side = (models.length_limit(network) - 3) // 2
    left, right = left[max(len(left) - side, 0) :], right[:side]
    return [tokenizer.cls_token_id, *left, tokenizer.mask_token_id, *right, tokenizer.sep_token_id], word


def _chances(network: Any, lengths: Any, masked: tuple[list[int], list[int]]) -> np.ndarray:
    """The root of each subword's chance, so that a word counts which fits many usages fairly.

    `lengths` are those of the subwords' embeddings.
    """
    ids, word = masked
    embeddings = network.get_input_embeddings().weight
    likeness = embeddings @ functional.normalize(embeddings[word].sum(dim=0), dim=0) / lengths
    scores = network(input_ids=torch.tensor([ids])).logits[0, 0] + _LIKENESS * likeness
    scores[word] = -torch.inf
    return np.asarray(scores.softmax(dim=0).sqrt().numpy())
