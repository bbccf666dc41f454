"""Words that could stand in a usage's place, from the encoder's own base as a masked language model.

A word must fit the gap, and be like the word that stood there (after Arefyev, Sheludko, Podolskiy and Panchenko 2020).
"""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
import polars as pl
lazy from scipy.special import softmax

from diachrony.analyses.terms.encoding.encoder import Context
from diachrony.analyses.terms.encoding.models import Recipe
from diachrony.analyses.terms.encoding.networks import Filler, filler_for
from diachrony.analyses.terms.encoding.subwords import Subwords
from diachrony.corpus import executor
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.store.files import key
from diachrony.corpus.store.integrity import cached_frame
from diachrony.corpus.words.languages import stop_words
from diachrony.folding import fold_word
from diachrony.stats.shift import unit_length

_CANDIDATES, _LISTED, _STEM = 200, 6, 4
# How much likeness to the word counts against the fit to its gap.
_LIKENESS = 20.0


def substitutes(corpus: Corpus, recipe: Recipe, groups: Sequence[Sequence[Context]]) -> list[list[str]]:
    """For each group of usages, the corpus's own content words that suit it better than any other group.

    The lists are empty if the model cannot fill a gap.
    """
    name = key(recipe.model.identity, recipe.rounding, [[context.key for context in group] for group in groups])
    table = cached_frame(corpus.store.layer("usages", f"substitutes-{name}.parquet"), partial(_fill, recipe, groups))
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


def _fill(recipe: Recipe, groups: Sequence[Sequence[Context]]) -> pl.DataFrame:
    rows: list[tuple[int, str, float]] = []
    subwords, filler = _language_model(recipe)
    if filler:
        lengths = np.sqrt(np.einsum("sd,sd->s", filler.embeddings, filler.embeddings)).clip(min=1e-8)
        for number, scores in enumerate(executor.run_threads(partial(_chances, filler, subwords, lengths), groups)):
            best = np.argsort(-scores, kind="stable")[:_CANDIDATES].tolist()
            rows += [(number, subwords.decode([each]).strip(), float(scores[each])) for each in best]
    return pl.DataFrame(rows, {"group": pl.Int64, "word": pl.String, "score": pl.Float64}, orient="row")


@lru_cache(maxsize=1)
def _language_model(recipe: Recipe) -> tuple[Subwords, Filler | None]:
    subwords = Subwords(recipe.model)
    (filler,) = executor.run_threads(partial(filler_for, recipe), [subwords]) if subwords.mask is not None else [None]
    return subwords, filler


def _chances(filler: Filler, subwords: Subwords, lengths: np.ndarray, group: Sequence[Context]) -> np.ndarray:
    """The mean root of each subword's chance, so that a word counts which fits many usages fairly.

    `lengths` are those of the subwords' embeddings.
    """
    batch, gaps, words, side = [], [], [], (filler.limit - 3) // 2
    for context in group:
        (start, end), text = context.spans[0], context.text
        left, word, right = subwords.of_parts(text[:start].rstrip(), f" {text[start:end]}", text[end:])
        left = left[max(len(left) - side, 0) :]
        batch.append([subwords.opening, *left, subwords.mask, *right[:side], subwords.closing])
        gaps.append(np.array([1 + len(left)]))
        words.append(word)
    embeddings = filler.embeddings
    likeness = unit_length(np.array([embeddings[word].sum(axis=0) for word in words])) @ embeddings.T / lengths
    scores = filler.scores(batch, gaps) + _LIKENESS * likeness
    for row, word in zip(scores, words, strict=True):
        row[word] = -np.inf
    return np.asarray(np.sqrt(softmax(scores, axis=1)).mean(axis=0))
