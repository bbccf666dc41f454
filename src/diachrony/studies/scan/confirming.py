"""Test words with the encoder: a sample of usages on each side of a date, and a shuffle of their documents."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from diachrony.analyses.terms.encoding.cache import UsageVectors
from diachrony.analyses.terms.encoding.models import Recipe
from diachrony.analyses.terms.usages import background, contexts_of
from diachrony.analysis import MIN_DOCUMENTS, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.passages import passages
from diachrony.corpus.search.query import Hits, search
from diachrony.corpus.store.files import key
from diachrony.stats.shift import compare_usages, unit_length

LEAST_USAGES = 10
_BACKGROUND, _USAGES_A_DOCUMENT = 400, 5
TESTS = {
    "word": pl.String,
    **dict.fromkeys(["score", "score_floor", "p"], pl.Float64),
    "n_before": pl.Int64,
    "n_after": pl.Int64,
}


@dataclass(frozen=True)
class Sample:
    word: str
    hits: Hits
    later: np.ndarray

    @property
    def is_enough(self) -> bool:
        sides = [self.hits.document[side] for side in (~self.later, self.later)]
        return all(len(side) >= LEAST_USAGES and len(np.unique(side)) >= MIN_DOCUMENTS for side in sides)


def sample(corpus: Corpus, word: str, first_later: int, most: int, seed: int) -> Sample:
    """Up to `most` usages from the documents before the place `first_later`, and as many from the others.

    A document gives only a few, unless its side has too few documents to fill the sample otherwise.
    """
    hits, random = search(corpus, word).hits(), generator(seed, int(key(word)[:8], 16))
    order = np.lexsort((random.random(len(hits)), hits.document))
    turn = (np.arange(len(hits)) - np.searchsorted(hits.document, hits.document)) // _USAGES_A_DOCUMENT
    order = order[np.lexsort((random.random(len(hits)), turn))]
    later = hits.document[order] >= first_later
    hits = hits[np.sort(np.concatenate([order[~later][:most], order[later][:most]]))]
    return Sample(word, hits, hits.document >= first_later)


def confirm(
    corpus: Corpus, everything: Corpus, samples: list[Sample], recipe: Recipe, shuffles: int, seed: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each word's score and test, and a passage from each side.

    Each dimension is standardised against words drawn from `everything`, so no score depends on the other words.
    """
    contexts = [
        contexts_of(everything, background(everything, _BACKGROUND, seed)),
        *(contexts_of(corpus, each.hits) for each in samples),
    ]
    vectors = UsageVectors(corpus, recipe, [context for each in contexts for context in each], words=False).vectors()
    usual, *own = np.split(vectors, np.cumsum([len(each) for each in contexts[:-1]]))
    middle, spread = np.nanmean(usual, axis=0), np.maximum(np.nanstd(usual, axis=0), 1e-6)
    rows, lines = [], []
    for each, found in zip(samples, own, strict=True):
        known = np.isfinite(found).all(axis=1)
        each, found = Sample(each.word, each.hits[known], each.later[known]), (found[known] - middle) / spread
        if not each.is_enough:
            continue
        row = compare_usages(
            found, each.hits.document, each.later, shuffles=shuffles, random=generator(seed, 13), measures=("score",)
        )
        rows.append(
            (
                each.word,
                row["score"],
                row["score_floor"],
                row["score_p"],
                int((~each.later).sum()),
                int(each.later.sum()),
            )
        )
        directions = unit_length(found)
        leaning = directions @ (directions[each.later].mean(axis=0) - directions[~each.later].mean(axis=0))
        typical = [
            np.flatnonzero(side)[np.argsort(sign * leaning[side])[int(side.sum()) // 8]]
            for side, sign in ((~each.later, 1), (each.later, -1))
        ]
        lines.append(
            pl.DataFrame({"word": each.word, "side": ["before", "after"]}).hstack(
                passages(corpus, each.hits[np.array(typical)])
            )
        )
    return pl.DataFrame(rows, TESTS, orient="row"), pl.concat(lines) if lines else pl.DataFrame(
        schema={"word": pl.String, "side": pl.String}
    )
