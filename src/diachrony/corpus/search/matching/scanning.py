"""Find where an automaton matches in a corpus."""

import numpy as np

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.executor import run_threads
from diachrony.corpus.search import index
from diachrony.corpus.search.matching.automaton import Indexed, Test, any_of
from diachrony.corpus.search.matching.binding import bind
from diachrony.corpus.search.matching.patterns import Phrase
from diachrony.corpus.search.postings import position_type
from diachrony.corpus.words.sentences import LONGEST_SENTENCE

_TOKENS_AT_ONCE, _TOKENS_SAMPLED = 1 << 20, 1 << 14
_MANY_STARTS = 10_000
# Sorting the places of several words is slower than reading all tokens, if over one in so many is among them.
_RARE, _MOST_IDS = 8, 20_000


def _n_listed(test: Test) -> float:
    """How many places an index has for a test. Infinite if it has none, or they are too scattered."""
    if not isinstance(test, Indexed) or sum(len(each.ids) for each in test.lookups) > _MOST_IDS:
        return np.inf
    return sum(each.postings.count(each.ids) for each in test.lookups)


def _listed(test: Test, kind: type) -> np.ndarray:
    """In rising order, places outside which no token passes."""
    parts = [part for each in getattr(test, "lookups", ()) for part in each.postings.of(each.ids)]
    if len(parts) == 1:
        return parts[0]
    places = np.sort(np.concatenate([np.zeros(0, kind), *parts]))
    return places[np.diff(places, prepend=-1) > 0]


def scan(corpus: Corpus, phrase: Phrase) -> tuple[np.ndarray, np.ndarray]:
    """The positions at which a phrase matches, in rising order, and the length of each match.

    Tokens that every match has are tested first, the rarest before the others, and by an index if there is one.
    The automaton runs on what is left.
    """
    automaton, store = bind(corpus, phrase.pattern), corpus.store
    kind = position_type(store)
    least = len(automaton.layers)
    low, high = int(corpus.starts.min()), int((corpus.starts + corpus.sizes).max()) - least + 1
    if not automaton.can_match or high <= low:
        return np.zeros(0, kind), np.zeros(0, np.int32)
    tests = [any_of(*(state.test for state in layer)) for layer in automaton.layers]
    closing = any_of(*(state.test for state in automaton.closing))
    sample = slice(low, min(low + _TOKENS_SAMPLED, high))
    lead, *others = sorted(range(least), key=lambda place: (_n_listed(tests[place]), tests[place](sample).sum()))
    is_listed = _n_listed(tests[lead]) <= max((high - low) / _RARE, _TOKENS_SAMPLED)
    listed = _listed(tests[lead], kind) if is_listed else np.zeros(0, kind)

    is_anchored = phrase.opens_sentence or phrase.closes_sentence
    is_simple = automaton.is_plain_phrase and not is_anchored and (least == 1 or not automaton.has_stop)
    ends_at_once = any(state in automaton.closing for state in automaton.layers[-1])
    sentences = np.zeros(0) if is_simple and least == 1 else index.sentence_starts(store)
    document_edges = np.sort(np.append(corpus.starts, corpus.starts + corpus.sizes))

    if is_listed and is_simple and least == 1 and getattr(tests[0], "is_exact", False):
        found = listed[slice(*np.searchsorted(listed, np.array([low, high], kind)))]
        return found, np.broadcast_to(np.int32(1), len(found))

    def past_stop(starts: np.ndarray, length: int) -> np.ndarray:
        # A quotation mark may stand between the stop and the next sentence.
        reached = sentences.take(np.searchsorted(sentences, starts + length + 1, "right"), mode="clip")
        document_end = document_edges[np.searchsorted(document_edges, starts, "right")]
        return np.minimum(np.minimum(reached, document_end), starts + 2 * LONGEST_SENTENCE)

    def block(first: int) -> tuple[np.ndarray, np.ndarray | None]:
        stop = min(first + step, high)
        if is_listed:
            begin, end = np.searchsorted(listed, np.array([first + lead, stop + lead], kind))
            places = listed[begin:end].astype(np.int64)
            starts = (places[tests[lead](places)] if is_simple else places) - lead
        else:
            starts = np.flatnonzero(tests[lead](slice(first + lead, stop + lead))) + first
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
        if len(starts) > _MANY_STARTS and not automaton.has_stop and not ends_at_once:
            # A match needs one of its last tokens in the rest of its sentence.
            lasts = first + np.flatnonzero(closing(slice(first, int(limits[-1]))))
            possible &= np.append(lasts, limits[-1])[np.searchsorted(lasts, starts)] < limits
        starts, limits = starts[possible], limits[possible]
        stays = phrase.in_sentence or phrase.closes_sentence
        lengths = automaton.lengths(starts, limits, None if stays else past_stop, phrase.closes_sentence)
        return starts[lengths > 0].astype(kind), lengths[lengths > 0]

    is_few = is_listed and len(listed) < (_TOKENS_AT_ONCE // 4 if ends_at_once else _MANY_STARTS)
    step = high - low if is_few else _TOKENS_AT_ONCE
    blocks = range(low, high, step)
    starts, lengths = zip(*(run_threads if len(blocks) > 8 else map)(block, blocks), strict=True)
    found = np.concatenate(starts)
    return found, np.broadcast_to(np.int32(least), len(found)) if is_simple else np.concatenate(lengths)
