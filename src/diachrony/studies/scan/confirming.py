"""Test words with the encoder: a sample of usages on each side of a date, against what chance would give."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from diachrony.analyses.terms.clusters import typical_words
from diachrony.analyses.terms.usages import contexts_of
from diachrony.analysis import MIN_DOCUMENTS, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.executor import run_threads
from diachrony.corpus.search.matching.parsing import in_any_spelling
from diachrony.corpus.search.passages import passages
from diachrony.corpus.search.query import Hits, search
from diachrony.corpus.store.files import key
from diachrony.inference import accounts, comparisons
from diachrony.inference.accounts import Account
from diachrony.inference.chance import Chance
from diachrony.inference.claims import FOUND, Evidence, verdict_of
from diachrony.inference.comparisons import Comparison
from diachrony.inference.matching import balanced
from diachrony.stats import shift
from diachrony.stats.sampling import quota, sample_by_group
from diachrony.studies.senses import inventory
from diachrony.studies.senses.claims import is_absent
from diachrony.studies.senses.space import REACH, Space

LEAST_USAGES = 5
_USAGES_A_DOCUMENT, _NEIGHBOURS = 2, 6
# So much of the usages must move for the senses to have changed.
_LEAST_MOVE = 0.15
KINDS = ("new sense", "lost sense", "shift of senses", "subject")
TESTS = {
    "word": pl.String,
    **dict.fromkeys(["score", "score_floor", "p", "q", "q_authors"], pl.Float64),
    **dict.fromkeys(["verdict", "kind", "neighbours_before", "neighbours_after"], pl.String),
    "n_before": pl.Int64,
    "n_after": pl.Int64,
}


@dataclass(frozen=True)
class Sample:
    word: str
    hits: Hits
    later: np.ndarray

    @property
    def is_enough(self) -> bool:
        sides = [self.hits.document[side] for side in (~self.later, self.later)]
        return all(len(side) >= LEAST_USAGES and len(np.unique(side)) >= MIN_DOCUMENTS for side in sides)


@dataclass(frozen=True)
class Confirmed:
    """A word's score, tested, and the `account` of its change if it passes. `typical` is a usage from each side.

    Its `kind` is one of `KINDS`.
    """

    sample: Sample
    score: shift.Difference
    test: Comparison
    evidence: Evidence
    account: Account | None
    typical: Hits
    kind: str | None

    @property
    def word(self) -> str:
        return self.sample.word

    def detectable(self, n_tests: int) -> float:
        return self.test.scale(self.score.value, self.score.origin) * self.test.detectable(n_tests)


def sample(corpus: Corpus, word: str, first_later: int, most: int, seed: int) -> Sample:
    """Up to `most` usages from the documents before the place `first_later`, and as many from the others.

    A document gives only a few, unless its side has too few documents to fill the sample otherwise.
    """
    hits, random = search(corpus, in_any_spelling(word)).hits(), generator(seed, int(key(word)[:8], 16))
    order = np.lexsort((random.random(len(hits)), hits.document))
    turn = (np.arange(len(hits)) - np.searchsorted(hits.document, hits.document)) // _USAGES_A_DOCUMENT
    order = order[np.lexsort((random.random(len(hits)), turn))]
    later = hits.document[order] >= first_later
    hits = hits[np.sort(np.concatenate([order[~later][:most], order[later][:most]]))]
    return Sample(word, hits, hits.document >= first_later)


def sample_over_time(corpus: Corpus, word: str, stretch: np.ndarray, most: int, seed: int) -> Sample:
    """Up to `most` usages, as many from each stretch of time as it allows, and from as many documents as can be."""
    hits, random = search(corpus, in_any_spelling(word)).hits(), generator(seed, int(key(word)[:8], 16))
    hits = hits[sample_by_group(hits.document, _USAGES_A_DOCUMENT, random)]
    own = stretch[hits.document]
    hits = hits[sample_by_group(own, quota(np.bincount(own), most), random)]
    return Sample(word, hits, np.zeros(len(hits), bool))


def directions_of(corpus: Corpus, samples: Sequence[Sample], space: Space, reach: int) -> list[np.ndarray]:
    """For each sample. They are read and encoded together, since each reading goes through every shard."""
    if not samples:
        return []
    contexts = contexts_of(corpus, Hits.joined([each.hits for each in samples]), reach)
    return np.split(space.directions(contexts), np.cumsum([len(each.hits) for each in samples[:-1]], dtype=np.int64))


def confirm(corpus: Corpus, samples: list[Sample], space: Space, chance: Chance) -> list[Confirmed]:
    """The words that have enough usages, tested as one family."""
    scored = []
    for each, found in zip(samples, directions_of(corpus, samples, space, REACH), strict=True):
        known = found.any(axis=1)
        if (encoded := Sample(each.word, each.hits[known], each.later[known])).is_enough:
            strata = chance[encoded.hits.document].strata
            weights = None if strata is None else balanced(strata, np.ones(len(strata)), encoded.later)
            if weights is None or weights.any():
                scored.append((encoded, shift.score(found[known], encoded.later, weights)))

    def test(place: int, n_draws: int = chance.draws) -> Comparison:
        each, score = scored[place]
        own_chance = chance[each.hits.document].with_draws(n_draws)
        return comparisons.compare_usages(score, each.later, own_chance, generator(chance.seed, 13))

    family = comparisons.family(list(run_threads(test, range(len(scored)))), test, chance.level)
    confirmed = []
    for (each, score), tested, evidence in zip(scored, family.tests, Evidence.each(family, chance), strict=True):
        account, typical, kind, own_chance = None, _typical(each, score.rows), None, chance[each.hits.document]
        if evidence.verdict in FOUND:
            account, leaning = accounts.of_usages(score.rows, own_chance, len(scored), one_step=True)
        if account:
            sides = accounts.typical(account.change, leaning, own_chance, 1)[:2]
            typical = each.hits[np.concatenate([places for _, places in sides])]
            senses = inventory.discover(score.rows, each.hits.document, space.cut, generator(chance.seed, 30))
            kind = _kind(senses, [span.holds(own_chance.dates) for span in account.change.spans[:2]])
        confirmed.append(Confirmed(each, score, tested, evidence, account, typical, kind))
    return confirmed


def _kind(senses: np.ndarray, sides: list[np.ndarray]) -> str:
    """A word whose senses keep their shares is only used of other things."""
    before, after = (np.bincount(senses[side], minlength=senses.max() + 1)[1:] / side.sum() for side in sides)
    for kind, low, high in (("new sense", before, after), ("lost sense", after, before)):
        if any(is_absent(*pair) and pair[1] - pair[0] >= _LEAST_MOVE for pair in zip(low, high, strict=True)):
            return kind
    return "shift of senses" if min((after - before).max(), (before - after).max()) >= _LEAST_MOVE else "subject"


def _typical(sample: Sample, directions: np.ndarray) -> Hits:
    """From each side, a usage that leans far to that side, though not the furthest, which is often a freak."""
    leaning = directions @ (directions[sample.later].mean(axis=0) - directions[~sample.later].mean(axis=0))
    chosen = [
        np.flatnonzero(side)[np.argsort(sign * leaning[side])[int(side.sum()) // 8]]
        for side, sign in ((~sample.later, 1), (sample.later, -1))
    ]
    return sample.hits[np.array(chosen)]


def tests_table(corpus: Corpus, confirmed: list[Confirmed]) -> pl.DataFrame:
    rows = [
        {
            "word": each.word,
            **each.test.columns("score", each.score.value, each.score.origin),
            "p": each.test.p,
            "q": each.evidence.q,
            "q_authors": each.evidence.q_authors,
            "verdict": verdict_of(each.evidence, each.account.split if each.account else None),
            "kind": each.kind,
            **_neighbours(corpus, each.sample),
            "n_before": int((~each.sample.later).sum()),
            "n_after": int(each.sample.later.sum()),
        }
        for each in confirmed
    ]
    return pl.DataFrame(rows, TESTS)


def _neighbours(corpus: Corpus, sample: Sample) -> dict[str, str]:
    lists = typical_words(corpus, sample.hits, sample.later.astype(np.int64))
    before, after = (", ".join(each.split(", ")[:_NEIGHBOURS]) for each in lists)
    return {"neighbours_before": before, "neighbours_after": after}


def passages_table(corpus: Corpus, confirmed: list[Confirmed]) -> pl.DataFrame:
    if not confirmed:
        return pl.DataFrame(schema={"word": pl.String, "side": pl.String})
    sides = pl.concat(pl.DataFrame({"word": each.word, "side": ["before", "after"]}) for each in confirmed)
    return sides.hstack(passages(corpus, Hits.joined([each.typical for each in confirmed])))
