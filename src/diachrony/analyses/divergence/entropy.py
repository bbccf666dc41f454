"""The entropy of each period's words, lemmas or trigrams.

Entropy grows with the amount of text, and with the number of documents that it comes from. So the test takes passages
whose lengths are alike in all periods, and the interval is for a period as large as the whole corpus.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from diachrony.analyses.divergence.contrast import Counting
from diachrony.analysis import Periodic, Tables, at_least, by_group, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.counts import UNIT_NAMES
from diachrony.corpus.selection.periods import Periods, When
from diachrony.errors import TooLittleData
from diachrony.inference.chance import Chance
from diachrony.inference.claims import Evidence, Wording, about_course, claims_table
from diachrony.inference.courses import Timeline
from diachrony.inference.pooled import Measure, Pooled, matched_lengths
from diachrony.stats.information import entropy
from diachrony.stats.pooling import pooled_entropy


@dataclass(frozen=True, kw_only=True)
class Settings(Counting):
    period: When

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, shuffles=self.shuffles)


def unigram_entropy(corpus: Corpus, settings: Settings) -> Periodic[Settings]:
    corpus, periods, notes = corpus.divide(settings.period)
    chance = Chance.of(corpus, settings)

    def analyse(members: np.ndarray) -> Periodic[Settings]:
        tables = _tables(corpus.subset(members), periods, chance[members], settings)
        return Periodic(settings=settings, tables=tables, periods=periods)

    return by_group(corpus, settings.by, analyse).with_notes_first(notes)


def _entropy_of(matrix: sparse.csr_array, n_periods: int) -> Measure:
    one_kind = np.zeros(matrix.shape[1], np.uint16)
    return lambda labels: pooled_entropy(matrix, labels, n_periods, one_kind, 1)


def _tables(corpus: Corpus, periods: Periods, chance: Chance, settings: Settings) -> Tables:
    counts, period = settings.count(corpus), periods.of(corpus.days)
    n_documents = np.bincount(period, minlength=len(periods))
    timeline = Timeline(periods, period, n_documents >= settings.min_documents, chance)
    if not timeline.usable.any():
        raise TooLittleData(f"No period has {settings.min_documents} documents. Give a longer --period.")
    lengths = matched_lengths(corpus.sizes, period, timeline.usable)
    offsets = generator(settings.seed, 23).integers(corpus.sizes - lengths + 1)
    passages = counts.in_passages(offsets, lengths)
    # Words chosen by their count in the whole texts would favour the long ones.
    passages = passages[:, passages.sum(axis=0) >= settings.min_count]
    pooled = Pooled(timeline, _entropy_of(passages, len(periods)), lengths, shuffled=True)
    values = _entropy_of(counts.matrix, len(periods))(period)[:, 0]
    family = timeline.family([pooled.curve("entropy", values=values)])
    sizes = {"n_documents": n_documents, "n_tokens": timeline.sums(corpus.sizes).astype(np.int64)}
    # Even all the text misses some variety (Miller 1955).
    missed = (len(counts.names) - 1) / (2 * np.log(2) * counts.totals.sum())
    interval = pooled.interval("entropy", origin=float(entropy(counts.totals)) + missed)
    table = periods.frame.with_columns(**sizes, **family.tests[0].columns(), **interval)
    noun = f"for the amount of text, the variety of {UNIT_NAMES[settings.unit]}"
    wording = Wording(noun, lambda bits: f"{bits:.2g} bits", levels=False)
    claim = about_course(settings.unit, family.tests[0], Evidence.each(family, chance)[0], timeline, wording)[0]
    return Tables(timeline=table, trends=timeline.trends(family.tests), claims=claims_table([claim], chance.date_type))
