"""Collapsed Gibbs sampling for LDA (Griffiths and Steyvers 2004), with a learned asymmetric prior on documents.

Documents and words are each divided into a fixed number of partitions. The cells of one diagonal share no document
and no word, so they are sampled side by side (Yan, Xu and Qi 2009), and the outcome does not depend on the number of
threads. In a small corpus the sampler is exact. In a larger one, 16 tokens from different documents are drawn at once,
and the topics' totals, which run to many thousands, are brought up to date only now and then.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic
from scipy.special import digamma, gammaln

from diachrony.stats import gibbs_lists, simd
from diachrony.stats.streams import scrambled, stream, uniform

ALPHA_SUM, BETA = 5.0, 0.01
PARTITIONS, _LEAST_PARALLEL_TOKENS = 8, 50_000
# Tokens of this many documents take turns, so that the processor can work on several at once.
_TURNS, _MOST_STALE = simd.LANES, 1024
# With more topics, each word's own list of them is faster than whole rows.
_WIDEST_ROW = 112


@numba.njit(inline="always")
def _place(number: int, size: int) -> int:
    """Where the token that is `number` in the order of documents stands in a cell of `size` tokens."""
    length = size // _TURNS
    return number % length * _TURNS + number // length if number < length * _TURNS else number


@numba.njit(cache=True)
def _arrange(words: np.ndarray, ends: np.ndarray, n_partitions: int, word_partition: np.ndarray) -> tuple:
    """The tokens' words and documents in the order of sampling, and the bounds of the cells in it."""
    cells = np.zeros(len(ends), np.int64)
    bounds, first = np.zeros(n_partitions**2 + 1, np.int64), 0
    for document in range(len(ends)):
        cells[document] = (
            min((first + ends[document]) * n_partitions // (2 * len(words)), n_partitions - 1) * n_partitions
        )
        for token in range(first, ends[document]):
            bounds[cells[document] + word_partition[words[token]] + 1] += 1
        first = ends[document]
    bounds = np.cumsum(bounds)
    arranged, documents = np.empty(len(words), np.uint32), np.empty(len(words), np.uint32)
    placed, first = np.zeros(n_partitions**2, np.int64), 0
    for document in range(len(ends)):
        for token in range(first, ends[document]):
            cell = cells[document] + word_partition[words[token]]
            place = bounds[cell] + _place(placed[cell], bounds[cell + 1] - bounds[cell])
            arranged[place], documents[place] = words[token], document
            placed[cell] += 1
        first = ends[document]
    return arranged, documents, bounds


@numba.njit(cache=True)
def _tally(rows: np.ndarray, topics: np.ndarray, counts: np.ndarray) -> None:
    for token in range(len(rows)):
        counts[rows[token], topics[token]] += 1


@numba.njit(inline="always")
def draw(form: tuple, weights: np.ndarray, n_columns: int, sums: np.ndarray, draws: np.ndarray) -> None:
    """For each of 16 rows of `weights`, turn a uniform number in `draws` into a column, drawn in proportion to them.

    `sums` has room for a row of 16 for each column. Rounding can, very rarely, give a column past the end.
    """
    total = simd.filled(simd.PIECE, 0)
    for first in range(0, n_columns, 4):
        columns = simd.four_columns(form, weights, first)
        for number in range(4):
            total = total + columns[number]
            simd.store(sums, first + number, total)
    target, passed = total * simd.load(simd.PIECE, draws, 0), simd.filled(simd.PIECE, 0)
    for column in range(n_columns):
        passed = passed + simd.at_most(simd.load(simd.PIECE, sums, column), target)
    simd.store(draws, 0, passed)


@numba.njit(cache=True, error_model="numpy")
def _sample_cell(
    form: tuple, tokens: tuple, counts: tuple, priors: tuple, totals: np.ndarray, cell: np.ndarray, run: tuple
) -> None:
    """Draw a new topic for the tokens of a cell. `learning` is 0 where the topics' words are fixed."""
    words, documents, topics = tokens
    by_word, by_document = counts
    alphas, beta, beta_sum = priors
    (first, stop), (key, stale, learning) = cell, run
    n_topics, last, width = len(totals), len(words) - 1, alphas.shape[1]
    inverses, weights = np.zeros((2, width), np.float32), np.zeros((_TURNS, width), np.float32)
    sums, draws = np.empty((width, _TURNS), np.float32), np.zeros(_TURNS, np.float32)
    for start in range(first, stop, stale):
        for topic in range(n_topics):
            inverses[0, topic] = 1 / (totals[topic] + beta_sum)
            inverses[1, topic] = 1 / (max(totals[topic] - learning, 0) + beta_sum)
        end = min(start + stale, stop)
        for turn in range(start, end, _TURNS):
            size = min(_TURNS, end - turn)
            for offset in range(size):
                token = np.uint64(turn + offset)
                word, document, old = words[token], documents[token], topics[token]
                simd.prefetch(form, by_word, words[np.uint64(min(turn + offset + _TURNS, last))])
                of_word = (simd.load(form, by_word, word) + simd.filled(form, beta)) * simd.load(form, inverses, 0)
                simd.store(
                    weights, offset, of_word * (simd.load(form, by_document, document) + simd.load(form, alphas, 0))
                )
                weights[np.uint64(offset), old] = (
                    (by_word[word, old] - learning + beta)
                    * inverses[1, old]
                    * (by_document[document, old] - np.float32(1) + alphas[0, old])
                )
                draws[np.uint64(offset)] = uniform(key, token)
            draw(form, weights, n_topics, sums, draws)
            for offset in range(size):
                token = np.uint64(turn + offset)
                word, document, old = words[token], documents[token], topics[token]
                new = np.uint16(min(int(draws[np.uint64(offset)]), n_topics - 1))
                by_word[word, old] -= learning
                by_word[word, new] += learning
                by_document[document, old] -= np.float32(1)
                by_document[document, new] += np.float32(1)
                totals[old] -= np.int64(learning)
                totals[new] += np.int64(learning)
                topics[token] = new


@numba.njit(cache=True)
def _sample_by_lists(
    tokens: tuple,
    lists: tuple,
    by_document: np.ndarray,
    priors: tuple,
    totals: np.ndarray,
    cell: np.ndarray,
    run: tuple,
) -> None:
    (words, documents, topics), (first, stop), (key, _, learning) = tokens, cell, run
    places = np.empty(stop - first, np.int64)
    for number in range(len(places)):
        places[number] = first + _place(number, len(places))
    drawn = topics[places]
    in_order = words[places], documents[places], drawn
    gibbs_lists.sample_in_order(in_order, lists, by_document, priors, totals, scrambled(key, first), int(learning))
    topics[places] = drawn


@intrinsic
def _take_turn(_: Any, counter: Any) -> Any:
    """The first entry of an array, which is raised by one. No two threads get the same number."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        address = context.make_array(counter)(context, builder, given[0]).data
        return builder.atomic_rmw("add", address, address.type.pointee(1), "monotonic")

    return numba.int64(counter), build


@numba.njit(cache=True, nogil=True)
def _sample_cells(
    form: tuple,
    tokens: tuple,
    counts: tuple,
    lists: tuple | None,
    priors: tuple,
    run: tuple,
    cells: np.ndarray,
    totals: np.ndarray,
    turn: np.ndarray,
) -> np.ndarray:
    """Sample those of the `cells` that no other thread takes first. Returns the change in the topics' totals."""
    change = np.zeros_like(totals)
    for _ in cells:
        number = _take_turn(turn)
        if number >= len(cells):
            break
        own = totals.copy()
        if lists is None:
            _sample_cell(form, tokens, counts, priors, own, cells[number], run)
        else:
            _sample_by_lists(tokens, lists, counts[1], priors, own, cells[number], run)
        change += own - totals
    return change


class Sampler:
    """The state of a chain. `words` holds the documents one after another, and `ends` says where each ends.

    With `fixed` (words, topics), the topics' words stay as given and only the documents' topics are sampled.
    """

    def __init__(
        self,
        words: np.ndarray,
        ends: np.ndarray,
        n_words: int,
        n_topics: int,
        seed: int,
        *,
        partitions: int | None = None,
        fixed: np.ndarray | None = None,
        threads: int = 1,
    ) -> None:
        self.n_topics, self.seed, self.iteration, self._fixed = n_topics, seed, 0, fixed
        self.partitions = partitions or (PARTITIONS if len(words) >= _LEAST_PARALLEL_TOKENS else 1)
        self.words, self.documents, self.bounds = _arrange(
            words, ends, self.partitions, _even_partitions(words, n_words, self.partitions)
        )
        rows = np.arange(self.partitions)
        cells = rows * self.partitions + (rows + rows[:, None]) % self.partitions
        self._diagonals = list(np.stack([self.bounds[cells], self.bounds[cells + 1]], axis=2))
        # Python's threads sleep while they wait. Those of Numba spin, and crawl when another program has a core.
        self._n_helpers = min(threads, self.partitions) - 1
        self._helpers = ThreadPoolExecutor(max(self._n_helpers, 1))
        self.alpha = np.full(n_topics, ALPHA_SUM / n_topics)
        self._by_word, self._by_document = simd.matrix(n_words, n_topics), simd.matrix(len(ends), n_topics)
        self.assign(np.random.default_rng(seed).integers(n_topics, size=len(words), dtype=np.uint16))

    def assign(self, topics: np.ndarray) -> None:
        """Set each token's topic, in the order of `self.words`."""
        self.topics = topics
        self._by_document[:] = 0
        _tally(self.documents, topics, self._by_document)
        self._is_tallied = False
        by_word = self.by_word
        self._totals = by_word.sum(axis=0, dtype=np.float64).astype(np.int64)
        is_wide = _WIDEST_ROW < self.n_topics <= gibbs_lists.MOST_TOPICS
        fits = is_wide and by_word.sum(axis=1).max() < gibbs_lists.MOST_TOKENS_A_WORD
        self._lists = gibbs_lists.make_lists(by_word) if fits else None

    @property
    def by_word(self) -> np.ndarray:
        if not self._is_tallied:
            self._by_word[:] = 0
            if self._fixed is None:
                _tally(self.words, self.topics, self._by_word)
            else:
                self._by_word[:, : self.n_topics] = self._fixed
            self._is_tallied = True
        return self._by_word[:, : self.n_topics]

    @property
    def by_document(self) -> np.ndarray:
        return self._by_document[:, : self.n_topics]

    def sweep(self, beta: float = BETA) -> None:
        self.iteration += 1
        alphas = simd.matrix(1, self.n_topics)
        alphas[0, : self.n_topics] = self.alpha
        stale = int(np.clip(len(self.words) // (20 * self.n_topics * self.partitions), 1, _MOST_STALE))
        stale -= stale % _TURNS if stale > _TURNS else 0
        run = (stream(self.seed, self.iteration), stale, np.float32(self._fixed is None))
        priors = (alphas, np.float32(beta), np.float32(beta * len(self._by_word)))
        tokens, counts = (self.words, self.documents, self.topics), (self._by_word, self._by_document)
        self._is_tallied &= self._lists is None
        form = simd.shape(1 if self._lists else self.n_topics)
        for cells in self._diagonals:
            job = (form, tokens, counts, self._lists, priors, run, cells, self._totals, np.zeros(1, np.int64))
            helping = [self._helpers.submit(_sample_cells, *job) for _ in range(self._n_helpers)]
            change = _sample_cells(*job) + sum(each.result() for each in helping if not each.cancel())
            self._totals = self._totals + change


def _even_partitions(words: np.ndarray, n_words: int, n_partitions: int) -> np.ndarray:
    """Runs of words with about equal numbers of tokens. Runs keep each partition's rows together in memory."""
    counts = np.zeros((n_words, 1))
    _tally(words, np.zeros(len(words), np.uint8), counts)
    middles = np.cumsum(counts) - counts[:, 0] / 2
    return np.minimum(middles * n_partitions // len(words), n_partitions - 1).astype(np.int64)


@numba.njit(cache=True)
def _histograms(counts: np.ndarray) -> np.ndarray:
    """(columns, highest count + 1): how many rows have each count."""
    found = np.zeros((counts.shape[1], int(counts.max()) + 1), np.int64)
    for row in range(counts.shape[0]):
        for column in range(counts.shape[1]):
            found[column, int(counts[row, column])] += 1
    return found


def learn_alpha(by_document: np.ndarray, alpha: np.ndarray, steps: int = 5) -> np.ndarray:
    """Some steps of Minka's (2000) fixed point for the Dirichlet prior, on histograms of the counts (Wallach 2008)."""
    found = _histograms(by_document)
    topic, count = np.nonzero(found)
    often = found[topic, count]
    lengths, repeats = np.unique(by_document.sum(axis=1), return_counts=True)
    for _ in range(steps):
        above = np.bincount(topic, often * (digamma(alpha[topic] + count) - digamma(alpha)[topic]), len(alpha))
        alpha = np.clip(alpha * above / (repeats @ (digamma(lengths + alpha.sum()) - digamma(alpha.sum()))), 1e-4, 1e3)
    return alpha


def log_likelihood(by_word: np.ndarray, by_document: np.ndarray, alpha: np.ndarray, beta: float = BETA) -> float:
    """log p(words, topics) for each token, in nats, with the distributions integrated out."""

    def evidence(counts: np.ndarray, priors: np.ndarray, sizes: np.ndarray, prior_sum: Any) -> float:
        found = _histograms(counts)
        column, count = np.nonzero(found)
        gain = found[column, count] @ (gammaln(priors[column] + count) - gammaln(priors)[column])
        return float(gain - (gammaln(sizes + prior_sum) - gammaln(prior_sum)).sum())

    lengths = by_document.sum(axis=1, dtype=np.float64)
    of_words = evidence(by_word, np.full(len(alpha), beta), by_word.sum(axis=0, dtype=np.float64), beta * len(by_word))
    return (of_words + evidence(by_document, alpha, lengths, alpha.sum())) / lengths.sum()
