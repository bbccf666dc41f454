"""The entropy of each period's words, lemmas or trigrams."""

from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.divergence.contrast import Counting
from diachrony.analysis import Analysis, Tables, at_least, by_group, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.executor import run_threads
from diachrony.corpus.selection.periods import Periods
from diachrony.errors import TooLittleData
from diachrony.stats.across import across_periods, interval
from diachrony.stats.floors import jackknife_error
from diachrony.stats.information import entropy_without_each
from diachrony.stats.pooling import pooled_entropy


def unigram_entropy(corpus: Corpus, settings: Counting, *, period: Any, by: str | None) -> Analysis:
    at_least(1, shuffles=settings.shuffles)
    corpus, periods, notes = corpus.divide(period)
    analysis = by_group(corpus, by, lambda members: _curve(corpus.subset(members), periods, settings))
    analysis.notes[:0] = notes
    return analysis


def _curve(corpus: Corpus, periods: Periods, settings: Counting) -> Analysis:
    matrix = settings.count(corpus).matrix
    period, n = periods.of(corpus.days), len(periods)
    n_documents = np.bincount(period, minlength=n)
    usable = n_documents >= settings.min_documents
    if not usable.any():
        raise TooLittleData(f"No period has {settings.min_documents} documents. Give a longer --period.")
    one_kind = np.zeros(matrix.shape[1], np.uint16)
    columns, trends = across_periods(
        lambda labels: {"entropy": pooled_entropy(matrix, labels, n, one_kind, 1)[:, 0]},
        period,
        corpus.sizes,
        periods.years,
        usable,
        shuffles=settings.shuffles,
        random=generator(settings.seed),
        units=corpus.units(settings.shuffle_by),
        spread=run_threads,
    )
    errors = [
        jackknife_error(entropy_without_each(matrix[period == each])) if usable[each] else np.nan for each in range(n)
    ]
    sizes = {"n_documents": n_documents, "n_tokens": np.bincount(period, corpus.sizes, n).astype(np.int64)}
    timeline = periods.frame.hstack(
        pl.DataFrame({**sizes, **columns, **interval("entropy", columns["entropy"], np.array(errors))})
    )
    facts = {"unit": settings.unit, "period": periods.setting, "periods": periods.words, "shuffles": settings.shuffles}
    return Analysis(Tables(timeline=timeline, trends=pl.DataFrame(trends)), {**facts, "min_count": settings.min_count})
