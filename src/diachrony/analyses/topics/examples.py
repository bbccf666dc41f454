"""The documents and passages that show a topic best."""

import numpy as np
import polars as pl

from diachrony.analyses.topics.curves import Assignments
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.counts import hits_at, numbering
from diachrony.corpus.search.passages import citations, passages

_DOCUMENTS, _PASSAGES, _REACH = 10, 3, 15


def _prominence(assignments: Assignments) -> np.ndarray:
    """(documents, topics): the shares. Very short documents are held back, or they would lead every list."""
    sizes = assignments.sizes
    return assignments.mixtures * (sizes / (sizes + np.median(sizes) / 10 + 1))[:, None]


def top_documents(corpus: Corpus, assignments: Assignments) -> pl.DataFrame:
    most = min(_DOCUMENTS, int((assignments.sizes > 0).sum()))
    best = np.argsort(-_prominence(assignments), axis=0, kind="stable")[:most].T
    topic, document = np.repeat(np.arange(len(best)), best.shape[1]), best.ravel()
    table = pl.DataFrame({"topic": topic + 1, "share": assignments.mixtures[document, topic]})
    return table.hstack(citations(corpus, document))


def topic_passages(
    corpus: Corpus, assignments: Assignments, unit: str, words: list[pl.Series], allowed: np.ndarray
) -> pl.DataFrame:
    """For each topic, where its leading `words` stand thickest in its leading documents.

    `allowed` is (documents, topics), and says from which documents each topic may be quoted.
    """
    ids, prominence, rows = corpus.column(unit).ids, _prominence(assignments), []
    every = pl.concat(words).unique(maintain_order=True)
    numbers = numbering(corpus, unit, every)
    for topic, own in enumerate(words):
        candidates, is_own = np.flatnonzero(allowed[:, topic]), np.append(every.is_in(own.implode()), False)
        for document in np.sort(candidates[np.argsort(-prominence[candidates, topic], kind="stable")[:_PASSAGES]]):
            start = corpus.starts[document]
            places = np.flatnonzero(is_own[numbers[ids[start : start + corpus.sizes[document]]]])
            if len(places):
                n_near = np.searchsorted(places, places + _REACH) - np.searchsorted(places, places - _REACH)
                rows.append((topic + 1, document, start + places[n_near.argmax()]))
    topics, documents, starts = np.array(rows, np.int64).reshape(-1, 3).T
    return pl.DataFrame({"topic": topics}).hstack(passages(corpus, hits_at(corpus, unit, documents, starts)))
