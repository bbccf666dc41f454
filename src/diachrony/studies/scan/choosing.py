"""From the sieve's words to those that are tested, each with its date, by a few usages in the encoder."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from diachrony.corpus.corpus import Corpus
from diachrony.stats.information import sum_rows
from diachrony.studies.scan.confirming import Sample, directions_of
from diachrony.studies.senses.space import Space

# Tokens on each side of a usage. A glance is enough here, and takes half the time.
_REACH = 12
_A_SIDE = 3


def glance(
    corpus: Corpus, samples: Sequence[Sample], stretch: np.ndarray, space: Space, errors: float = 0
) -> pl.DataFrame:
    """For each word its `split`, the stretch that parts its usages best, and its `first_score` there."""
    rows = []
    for sample, own in zip(samples, directions_of(corpus, samples, space, _REACH), strict=True):
        rows.append((sample.word, *_best_split(own, sample.hits.document, stretch, errors)))
    return pl.DataFrame(rows, {"word": pl.String, "split": pl.Int64, "first_score": pl.Float64}, orient="row")


def _best_split(
    directions: np.ndarray, document: np.ndarray, stretch: np.ndarray, errors: float
) -> tuple[int | None, float | None]:
    """The score is the squared distance between the sides' means, less chance's and so many standard `errors`."""
    documents, row = np.unique(document, return_inverse=True)
    rows = sum_rows(row, directions, len(documents)) / np.bincount(row)[:, None] if len(row) else directions
    own, n = stretch[documents], len(documents)
    cuts = np.array([cut for cut in range(_A_SIDE, n - _A_SIDE + 1) if own[cut] != own[cut - 1]], np.int64)
    if not len(cuts):
        return None, None
    centred = rows - rows.mean(axis=0)
    spread, variances = n / (cuts * (n - cuts)), np.linalg.svdvals(centred) ** 2 / (n - 1)
    distances = np.sum(centred.cumsum(axis=0)[cuts - 1] ** 2, axis=1) * spread**2
    cut = int(np.argmax(distances / spread))
    score = distances[cut] - spread[cut] * (variances.sum() + errors * np.sqrt(2 * np.sum(variances**2)))
    # The change came somewhere between two documents.
    return int(own[cuts[cut] - 1] + own[cuts[cut]]) // 2 + 1, float(score)
