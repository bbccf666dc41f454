"""Find where an automaton matches in a corpus."""

import numpy as np

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.executor import run_threads
from diachrony.corpus.search import index
from diachrony.corpus.search.matching.automaton import any_of
from diachrony.corpus.search.matching.binding import bind
from diachrony.corpus.search.matching.patterns import Phrase
from diachrony.corpus.words.sentences import LONGEST_SENTENCE

_TOKENS_AT_ONCE, _TOKENS_SAMPLED = 1 << 20, 1 << 14
_MANY_STARTS = 10_000


def scan(corpus: Corpus, phrase: Phrase) -> tuple[np.ndarray, np.ndarray]:
    """The positions at which a phrase matches, in rising order, and the length of each match.

    Tokens that every match has are tested first, the rarest before the others. The automaton runs on what is left.
    """
    automaton, store = bind(corpus, phrase.pattern), corpus.store
    kind = np.int32 if store.shard_starts[-1] < 2**31 - 1000 else np.int64
    least = len(automaton.layers)
    low, high = int(corpus.starts.min()), int((corpus.starts + corpus.sizes).max()) - least + 1
    if not automaton.can_match or high <= low:
        return np.zeros(0, kind), np.zeros(0, np.int32)
    tests = [any_of(*(state.test for state in layer)) for layer in automaton.layers]
    closing = any_of(*(state.test for state in automaton.closing))
    sample = slice(low, min(low + _TOKENS_SAMPLED, high))
    lead, *others = sorted(range(least), key=lambda place: tests[place](sample).sum())

    is_anchored = phrase.opens_sentence or phrase.closes_sentence
    is_simple = automaton.is_plain_phrase and not is_anchored and (least == 1 or not automaton.has_stop)
    sentences = np.zeros(0) if is_simple and least == 1 else index.sentence_starts(store)
    document_edges = np.sort(np.append(corpus.starts, corpus.starts + corpus.sizes))

    def past_stop(starts: np.ndarray, length: int) -> np.ndarray:
        # A quotation mark may stand between the stop and the next sentence.
        reached = sentences.take(np.searchsorted(sentences, starts + length + 1, "right"), mode="clip")
        document_end = document_edges[np.searchsorted(document_edges, starts, "right")]
        return np.minimum(np.minimum(reached, document_end), starts + 2 * LONGEST_SENTENCE)

    def block(first: int) -> tuple[np.ndarray, np.ndarray | None]:
        starts = np.flatnonzero(tests[lead](slice(first + lead, min(first + _TOKENS_AT_ONCE, high) + lead)))
        starts += first
        for place in others:
            starts = starts[tests[place](starts + place)]
        if is_simple and least == 1:
            return starts.astype(kind), None
        sentence = np.searchsorted(sentences, starts, "right")
        if is_simple:
            return starts[starts + least <= sentences[sentence]].astype(kind), None
        limits, possible = sentences[sentence], np.ones(len(starts), bool)
        if phrase.opens_sentence:
            possible &= sentences[sentence - 1] == starts
        if len(starts) > _MANY_STARTS and not automaton.has_stop:
            # A match needs one of its last tokens in the rest of its sentence.
            lasts = first + np.flatnonzero(closing(slice(first, int(limits[-1]))))
            possible &= np.append(lasts, limits[-1])[np.searchsorted(lasts, starts)] < limits
        starts, limits = starts[possible], limits[possible]
        stays = phrase.in_sentence or phrase.closes_sentence
        lengths = automaton.lengths(starts, limits, None if stays else past_stop, phrase.closes_sentence)
        return starts[lengths > 0].astype(kind), lengths[lengths > 0]

    blocks = range(low, high, _TOKENS_AT_ONCE)
    starts, lengths = zip(*(run_threads if len(blocks) > 8 else map)(block, blocks), strict=True)
    found = np.concatenate(starts)
    return found, np.broadcast_to(np.int32(least), len(found)) if is_simple else np.concatenate(lengths)
