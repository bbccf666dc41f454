"""The topics' shares and entropies over time (Bizzoni et al. 2020, section 4.2), each with its floor."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from diachrony.analyses.topics import claims
from diachrony.analysis import generator
from diachrony.inference.claims import claims_table
from diachrony.inference.courses import Columns, Curve, Tested, Timeline
from diachrony.inference.dating import Span
from diachrony.inference.pooled import Pooled, due_to_length, follows_date, matched_lengths
from diachrony.stats import gibbs
from diachrony.stats.information import entropy, sum_rows
from diachrony.stats.pooling import pooled_entropy


@dataclass(frozen=True)
class Assignments:
    """One row a document. `mixtures` has its topics' probabilities, and `pairs` how often it has each word in each
    topic: a column for each pair that occurs, of the word `pair_word` and the topic `pair_topic`."""

    mixtures: np.ndarray
    sizes: np.ndarray
    pairs: sparse.csr_array
    pair_word: np.ndarray
    pair_topic: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> Assignments:
        if chosen.all():
            return self
        return replace(self, mixtures=self.mixtures[chosen], sizes=self.sizes[chosen], pairs=self.pairs[chosen])


def gather(sampler: gibbs.Sampler, owner: np.ndarray, n_documents: int, order: np.ndarray) -> Assignments:
    """The sampler's state by document, with parts joined, and topics put into `order`."""
    counts = sum_rows(owner, sampler.by_document, n_documents).astype(np.float64)
    sizes = counts.sum(axis=1)
    mixtures = ((counts + sampler.alpha) / (sizes + sampler.alpha.sum())[:, None])[:, order]
    occurs = np.zeros(sampler.by_word.shape, bool)
    cells = [slice(first, stop) for first, stop in zip(sampler.bounds[:-1], sampler.bounds[1:], strict=True)]
    for cell in cells:
        occurs[sampler.words[cell], sampler.topics[cell]] = True
    numbers, owner = (np.cumsum(occurs, dtype=np.int32) - 1).reshape(occurs.shape), owner.astype(np.int32)
    pair_word, pair_topic = np.nonzero(occurs)
    pairs = sparse.csr_array((n_documents, len(pair_word)), dtype=np.float32)
    for first in range(0, len(cells), sampler.partitions):
        own = slice(cells[first].start, cells[first + sampler.partitions - 1].stop)
        places = (owner[sampler.documents[own]], numbers[sampler.words[own], sampler.topics[own]])
        pairs += sparse.coo_array((np.ones(len(places[0]), np.float32), places), pairs.shape).tocsr()
    return Assignments(mixtures, sizes, pairs, pair_word, np.argsort(order).astype(np.uint16)[pair_topic])


def measure(
    assignments: Assignments, timeline: Timeline, topics: pl.DataFrame
) -> tuple[dict[str, pl.DataFrame], dict[int, Span]]:
    """`timeline`, `trends`, `shares`, `group_shares` and `claims`, for documents that all have some of the words.

    With them comes the span in which each topic that changes is commonest.
    """
    mixtures, sizes, frame = assignments.mixtures, assignments.sizes, timeline.periods.frame
    group = topics["topic_group"].to_numpy() - 1

    def shares(columns: np.ndarray) -> list[Curve]:
        return [timeline.ratio("share", each, np.ones(len(sizes)), kind="shares") for each in columns]

    (of_period, of_document, *others), interval = _topic_entropies(assignments, timeline)
    family = timeline.family([*shares(mixtures.T), of_period, of_document])
    *words_of_topics, words, weighted_words = timeline.test_each(_word_entropies(assignments, timeline))
    overall = [*family.tests[-2:], *timeline.test_each(others), words, weighted_words]
    of_groups = timeline.test_each(shares(sum_rows(group, mixtures.T, group.max() + 1)))
    counts = {"n_documents": timeline.sums(), "n_tokens": timeline.sums(sizes).astype(np.int64)}
    made, highest = claims.about(family, timeline, topics, follows_date(sizes))

    def stacked(kind: str, curves: list[list[Tested]]) -> pl.DataFrame:
        return pl.concat(
            frame.with_columns(pl.lit(number, pl.Int64).alias(kind), **_columns(own, timeline))
            for number, own in enumerate(curves, 1)
        )

    tables = {
        "timeline": frame.with_columns(**counts, **_columns(overall, timeline), **interval),
        "trends": timeline.trends(overall),
        "shares": stacked("topic", [list(pair) for pair in zip(family.tests[:-2], words_of_topics, strict=True)]),
        "group_shares": stacked("topic_group", [[each] for each in of_groups]),
        "claims": claims_table(made, timeline.chance.date_type),
    }
    return tables, highest


def _columns(curves: list[Tested], timeline: Timeline) -> Columns:
    """A thin period counts in the test of a curve's shape, but shows no value of its own."""
    return {
        name: np.where(timeline.usable, values, np.nan) for each in curves for name, values in each.columns().items()
    }


def _means(labels: np.ndarray, values: np.ndarray, n_periods: int) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return (sum_rows(labels, values, n_periods + 1) / np.bincount(labels, minlength=n_periods + 1)[:, None])[:-1]


def _topic_entropies(assignments: Assignments, timeline: Timeline) -> tuple[list[Curve], Columns]:
    """The entropy of a period's topics, that of a document's, the same weighted by length, and specialisation.

    With them comes the interval of the first.
    """
    mixtures, sizes, n_periods = assignments.mixtures, assignments.sizes, len(timeline.periods)
    own, ones = entropy(mixtures), np.ones(len(sizes))
    # A short document has room for few topics.
    expected = due_to_length(own, sizes)

    def variety(labels: np.ndarray) -> np.ndarray:
        of_period = entropy(_means(labels, mixtures, n_periods))
        return np.column_stack([of_period, of_period - _means(labels, (own - expected)[:, None], n_periods)[:, 0]])

    pooled = Pooled(timeline, variety, ones, shuffled=True)
    of_document = timeline.ratio("document_entropy", own, ones, expected=expected)
    specialisation = pooled.values[:, 0] - _means(timeline.period, own[:, None], n_periods)[:, 0]
    curves = [
        pooled.curve("topic_entropy"),
        of_document,
        timeline.ratio("document_entropy_weighted", own * sizes, sizes, expected=expected * sizes),
        pooled.curve("specialisation", 1, specialisation),
    ]
    return curves, pooled.interval("topic_entropy", origin=float(entropy(mixtures.mean(axis=0))))


def _word_entropies(assignments: Assignments, timeline: Timeline) -> list[Curve]:
    """Each topic's word entropy, then their mean, then their mean weighted by the topics' shares.

    They are tested on tokens drawn from each document, so that all periods have documents of like length.
    """
    n_periods, n_topics = len(timeline.periods), assignments.mixtures.shape[1]

    def entropies(pairs: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
        words = pooled_entropy(pairs, labels, n_periods, assignments.pair_topic, n_topics)
        known, shares = ~np.isnan(words), _means(labels, assignments.mixtures, n_periods)
        with np.errstate(invalid="ignore"):
            plain = np.nansum(words, axis=1) / known.sum(axis=1)
            return np.column_stack([words, plain, np.nansum(words * shares, axis=1) / (known * shares).sum(axis=1)])

    lengths, drawn = matched_lengths(assignments.sizes, timeline.period, timeline.usable), assignments.pairs.copy()
    chances = np.repeat(lengths / assignments.sizes, np.diff(drawn.indptr))
    drawn.data[:] = generator(timeline.chance.seed, 23).binomial(drawn.data.astype(np.int64), chances)
    drawn.eliminate_zeros()
    pooled = Pooled(timeline, lambda labels: entropies(drawn, labels), lengths, shuffled=True)
    values, names = entropies(assignments.pairs, timeline.period), ["word_entropy" for _ in range(n_topics + 1)]
    return [pooled.curve(name, place, values[:, place]) for place, name in enumerate([*names, "word_entropy_weighted"])]
