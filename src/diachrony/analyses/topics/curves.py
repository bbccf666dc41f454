"""The topics' shares and entropies over time (Bizzoni et al. 2020, section 4.2), each with its floor."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from diachrony.corpus.executor import run_threads
from diachrony.corpus.selection.periods import Periods
from diachrony.stats import gibbs
from diachrony.stats.across import Columns, across_periods, interval
from diachrony.stats.floors import jackknife_error
from diachrony.stats.information import entropy, entropy_without_each, sum_rows
from diachrony.stats.pooling import pooled_entropy

MEASURES = (
    "topic_entropy",
    "document_entropy",
    "document_entropy_weighted",
    "specialisation",
    "word_entropy",
    "word_entropy_weighted",
)


@dataclass(frozen=True)
class Assignments:
    """One row a document. `mixtures` has its topics' probabilities, and `pairs` how often it has each word in each
    topic: a column for each pair that occurs, of the word `pair_word` and the topic `pair_topic`."""

    mixtures: np.ndarray
    sizes: np.ndarray
    pairs: sparse.csr_array
    pair_word: np.ndarray
    pair_topic: np.ndarray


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
    assignments: Assignments,
    members: np.ndarray,
    period: np.ndarray,
    periods: Periods,
    groups: np.ndarray,
    *,
    min_documents: int,
    units: np.ndarray | None,
    **shuffling: Any,
) -> dict[str, pl.DataFrame]:
    """`timeline`, `trends`, `shares` and `group_shares` for the documents marked in `members`."""
    rows, n = np.flatnonzero(members & (assignments.sizes > 0)), len(periods)
    mixtures, sizes, period = assignments.mixtures[rows], assignments.sizes[rows], period[rows]
    pairs = assignments.pairs if len(rows) == len(members) else assignments.pairs[rows]
    own, n_documents = entropy(mixtures), np.bincount(period, minlength=n)
    in_group = np.eye(int(groups.max()) + 1)[groups]

    def curves(labels: np.ndarray) -> Columns:
        counts = np.bincount(labels, minlength=n)
        words = pooled_entropy(pairs, labels, n, assignments.pair_topic, mixtures.shape[1])
        with np.errstate(invalid="ignore"):
            shares, known = sum_rows(labels, mixtures, n) / counts[:, None], ~np.isnan(words)
            found = {
                "topic_entropy": entropy(shares),
                "document_entropy": np.bincount(labels, own, n) / counts,
                "document_entropy_weighted": np.bincount(labels, own * sizes, n) / np.bincount(labels, sizes, n),
                "word_entropy": np.nansum(words, axis=1) / known.sum(axis=1),
                "word_entropy_weighted": np.nansum(words * shares, axis=1) / (known * shares).sum(axis=1),
            }
        found["specialisation"] = found["topic_entropy"] - found["document_entropy"]
        for name, table in (("share", shares), ("word_entropy", words), ("group_share", shares @ in_group)):
            found.update({f"{number}:{name}": column for number, column in enumerate(table.T, 1)})
        return found

    usable, units = n_documents >= min_documents, None if units is None else units[rows]
    columns, trends = across_periods(
        curves, period, sizes, periods.years, usable, units=units, spread=run_threads, **shuffling
    )
    errors = [jackknife_error(entropy_without_each(sparse.csr_array(mixtures[period == each]))) for each in range(n)]
    whole = {name: values for name, values in columns.items() if ":" not in name}
    whole.update(interval("topic_entropy", whole["topic_entropy"], np.array(errors)))
    counts = {"n_documents": n_documents, "n_tokens": np.bincount(period, sizes, n).astype(np.int64)}

    def each(kind: str, total: int, names: tuple[str, ...]) -> pl.DataFrame:
        tables = []
        for number in range(1, total + 1):
            found = {
                name + end: columns[f"{number}:{name}{end}"]
                for name in names
                for end in ("", "_floor", "_low", "_high", "_p", "_q")
            }
            tables.append(periods.frame.with_columns(pl.lit(number, pl.Int64).alias(kind), **found))
        return pl.concat(tables).rename(lambda name: name.removeprefix("group_"))

    return {
        "timeline": periods.frame.with_columns(**counts, **whole),
        "trends": pl.DataFrame([row for row in trends if ":" not in str(row["measure"])]),
        "shares": each("topic", mixtures.shape[1], ("share", "word_entropy")),
        "group_shares": each("topic_group", in_group.shape[1], ("group_share",)),
    }
