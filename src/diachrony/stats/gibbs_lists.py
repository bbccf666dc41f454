"""Gibbs sampling for many topics, in which a token costs only as much as its word has topics.

After Yao, Mimno and McCallum (2009). A topic's weight is (its count of the word + beta) times a factor of the document.
The counts' part runs over the word's own list of topics, and beta's part is one running sum that is seldom drawn.
"""

import numba
import numpy as np

from diachrony.stats.streams import uniform

# An entry of a list is count * _ONE + topic. Lists are sorted, so their order depends on the counts alone.
_BITS = np.uint32(10)
_ONE, _TOPIC = np.uint32(1 << _BITS), np.uint32((1 << _BITS) - 1)
MOST_TOPICS, MOST_TOKENS_A_WORD = 1 << int(_BITS), 1 << 31 - int(_BITS)


@numba.njit(cache=True)
def make_lists(by_word: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All entries, and each word's first and its number of them. There is room for every topic that it could take."""
    starts, lengths = np.zeros(len(by_word) + 1, np.uint64), np.zeros(len(by_word), np.uint64)
    for word in range(len(by_word)):
        starts[word + 1] = starts[word] + np.uint64(min(by_word[word].sum(), by_word.shape[1]))
    entries = np.zeros(int(starts[-1]), np.uint32)
    for word in range(len(by_word)):
        topics = np.flatnonzero(by_word[word])
        lengths[word] = len(topics)
        own = by_word[word][topics].astype(np.int64) * _ONE + topics
        entries[starts[word] : starts[word] + lengths[word]] = np.sort(own)[::-1]
    return entries, starts, lengths


@numba.njit(inline="always")
def _move(entries: np.ndarray, first: np.uint64, stop: np.uint64, old: int, new: int) -> np.uint64:
    """Move one token of a word from the topic `old` to `new`. Returns the new end of its list."""
    one, place = np.uint64(1), first
    while entries[place] & _TOPIC != old:
        place += one
    entry = entries[place] - _ONE
    while place + one < stop and entries[place + one] > entry:
        entries[place] = entries[place + one]
        place += one
    entries[place] = entry
    stop -= np.uint64(entry < _ONE)
    place = first
    while place < stop and entries[place] & _TOPIC != new:
        place += one
    entry = (entries[place] if place < stop else np.uint32(new)) + _ONE
    stop += np.uint64(place == stop)
    while place > first and entries[place - one] < entry:
        entries[place] = entries[place - one]
        place -= one
    entries[place] = entry
    return stop


@numba.njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract"})
def sample_in_order(
    tokens: tuple,
    lists: tuple,
    by_document: np.ndarray,
    priors: tuple,
    totals: np.ndarray,
    key: np.uint64,
    learning: int,
) -> None:
    """Draw a new topic for each token. Those of a document stand together."""
    (words, documents, topics), (entries, starts, lengths), (alphas, beta, beta_sum) = tokens, lists, priors
    alpha, n_topics = alphas[0], len(totals)
    factors, of_all = np.zeros(n_topics, np.float32), 0.0
    for token in range(len(words)):
        word, document, old = words[token], documents[token], topics[token]
        if token == 0 or document != documents[token - 1]:
            of_all = 0.0
            for topic in range(n_topics):
                factors[topic] = (by_document[document, topic] + alpha[topic]) / (np.float32(totals[topic]) + beta_sum)
                of_all += factors[topic]
        before = factors[old]
        without = (by_document[document, old] - np.float32(1) + alpha[old]) / (
            np.float32(totals[old] - learning) + beta_sum
        )
        factors[old] = without
        first, of_word = starts[word], np.float32(0)
        stop = first + lengths[word]
        for place in range(first, stop):
            of_word += np.float32(np.int32(entries[place] >> _BITS)) * factors[entries[place] & _TOPIC]
        of_word -= without * np.float32(learning)
        rest, new = uniform(key, token) * (of_word + beta * np.float32(of_all + without - before)), old
        if rest < of_word:
            for place in range(first, stop):
                own = entries[place] & _TOPIC
                rest -= np.float32(np.int32(entries[place] >> _BITS) - learning * (own == old)) * factors[own]
                if rest < 0:
                    new = np.uint16(own)
                    break
        else:
            rest = (rest - of_word) / beta
            for topic in range(n_topics):
                rest -= factors[topic]
                if rest < 0:
                    new = np.uint16(topic)
                    break
        if new == old:
            factors[old] = before
            continue
        topics[token] = new
        by_document[document, old] -= np.float32(1)
        by_document[document, new] += np.float32(1)
        totals[old] -= learning
        totals[new] += learning
        grown = (by_document[document, new] + alpha[new]) / (np.float32(totals[new]) + beta_sum)
        of_all += np.float64(without) - before + grown - factors[new]
        factors[new] = grown
        if learning:
            lengths[word] = _move(entries, first, stop, old, new) - first
