"""A finite automaton over tokens, run from many starting positions at once.

An automaton is built from its end: a `Builder` is given the states that follow it, and returns those that begin it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from diachrony.corpus.search.postings import Postings

Where = slice | np.ndarray
Test = Callable[[Where], np.ndarray]
"""Which of the tokens at some positions pass."""


def any_token(where: Where) -> np.ndarray:
    return np.ones(where.stop - where.start if isinstance(where, slice) else len(where), bool)


@dataclass(frozen=True, eq=False)
class Lookup:
    """Some ids, and the index that knows where they stand."""

    postings: Postings
    ids: np.ndarray


@dataclass(frozen=True, eq=False)
class Indexed:
    """A test that only tokens of its `lookups` can pass. If it `is_exact`, they all do."""

    test: Test
    lookups: frozenset[Lookup]
    is_exact: bool = True

    def __call__(self, where: Where) -> np.ndarray:
        return self.test(where)


def among(ids: np.ndarray, wanted: np.ndarray, postings: Postings | None = None) -> Test:
    """The tokens whose id is marked in `wanted`."""
    chosen = np.flatnonzero(wanted).astype(ids.dtype)

    def test(where: Where) -> np.ndarray:
        return ids[where] == chosen[0] if len(chosen) == 1 else wanted.take(ids[where])

    return Indexed(test, frozenset([Lookup(postings, chosen)])) if postings else test


def negated(test: Test) -> Test:
    return lambda where: ~test(where)


def all_of(first: Test, *others: Test) -> Test:
    """The later tests see only the tokens that passed the first."""

    def test(where: Where) -> np.ndarray:
        passed = first(where)
        for other in others:
            places = np.flatnonzero(passed)
            passed[places] = other(places + where.start if isinstance(where, slice) else where[places])
        return passed

    return replace(first, test=test, is_exact=False) if isinstance(first, Indexed) else test


def any_of(*tests: Test) -> Test:
    def test(where: Where) -> np.ndarray:
        return reduce(np.logical_or, (each(where) for each in tests))

    indexed = [each for each in tests if isinstance(each, Indexed)]
    if len(indexed) < len(tests):
        return test
    lookups = frozenset(lookup for each in indexed for lookup in each.lookups)
    return Indexed(test, lookups, all(each.is_exact for each in indexed))


@dataclass(eq=False)
class State:
    """One token of a match. After one that `is_stop`, the match may go on into the next sentence."""

    test: Test
    following: set[State] = field(default_factory=set)
    is_stop: bool = False


END = State(any_token)
Builder = Callable[[set[State]], set[State]]
NewLimits = Callable[[np.ndarray, int], np.ndarray]
"""How far the matches from some starts may reach, once they have passed a stop after so many tokens."""


def token(test: Test, *, is_stop: bool = False) -> Builder:
    return lambda following: {State(test, set(following), is_stop)}


def series(builders: Sequence[Builder]) -> Builder:
    return lambda following: reduce(lambda states, build: build(states), reversed(builders), following)


def choice(builders: Iterable[Builder]) -> Builder:
    options = list(builders)
    return lambda following: {state for build in options for state in build(following)}


def also(test: Test, builder: Builder) -> Builder:
    """`builder`, whose first token must pass `test` too."""
    return lambda following: {replace(state, test=all_of(state.test, test)) for state in builder(following)}


def repeated(builder: Builder, least: int, most: int | None) -> Builder:
    def build(following: set[State]) -> set[State]:
        if most is None:
            states = _loop(builder, following)
        else:
            states = following
            for _ in range(most - least):
                states = builder(states) | following
        return series([builder] * least)(states)

    return build


def _loop(builder: Builder, following: set[State]) -> set[State]:
    placeholder = State(any_token)
    entry = (builder({placeholder}) - {placeholder}) | following
    for state in _reachable(entry - following):
        if placeholder in state.following:
            state.following = (state.following - {placeholder}) | entry
    return entry


def _reachable(states: set[State]) -> set[State]:
    found, newest = set(states), states
    while newest := {each for state in newest for each in state.following} - found:
        found |= newest
    return found


class Automaton:
    """`layers[i]` has the states that can take the token i of a match, for as many tokens as every match has."""

    def __init__(self, builder: Builder) -> None:
        self.entry = builder({END}) - {END}
        states = _reachable(self.entry)
        self.can_match = END in states
        self.closing = [state for state in states if END in state.following]
        self.has_stop = any(state.is_stop for state in states)
        self.layers: list[set[State]] = []
        layer = self.entry
        while self.can_match and END not in layer:
            self.layers.append(layer)
            layer = {each for state in layer for each in state.following}
        self.is_plain_phrase = layer == {END} and all(len(each) == 1 for each in self.layers)

    def lengths(self, starts: np.ndarray, limits: np.ndarray, past_stop: NewLimits | None, fills: bool) -> np.ndarray:
        """The length of the match from each start, or 0. It ends by its limit, and with `fills` exactly there.

        It is the longest, except that a gap of any tokens ends as soon as what follows it is found.
        """
        lengths, limits = np.zeros(len(starts), np.int32), limits.copy()
        waiting, step = dict.fromkeys(self.entry, np.arange(len(starts))), 0
        while waiting:
            passed = {}
            for state, rows in waiting.items():
                rows = rows[starts[rows] + step < limits[rows]]
                passed[state] = rows[state.test(starts[rows] + step)]
            step += 1
            for state, rows in passed.items():
                if END in state.following:
                    lengths[rows[starts[rows] + step == limits[rows]] if fills else rows] = step
            arriving = defaultdict(list)
            for state, rows in passed.items():
                if state.test is any_token and END not in state.following:
                    rows = rows[lengths[rows] != step]
                if state.is_stop and past_stop:
                    limits[rows] = past_stop(starts[rows], step)
                for each in state.following - {END} if len(rows) else ():
                    arriving[each].append(rows)
            waiting = {state: _union(parts) for state, parts in arriving.items()}
        return lengths


def _union(parts: list[np.ndarray]) -> np.ndarray:
    if len(parts) == 1:
        return parts[0]
    rows = np.sort(np.concatenate(parts), kind="stable")
    return rows[np.diff(rows, prepend=-1) > 0]
