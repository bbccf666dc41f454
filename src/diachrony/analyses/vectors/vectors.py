"""Word vectors over time, as tables."""

from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.vectors import claims, measures
from diachrony.analyses.vectors.chains import Plan
from diachrony.analyses.vectors.layout import vocabulary_map
from diachrony.analyses.vectors.spaces import LEAST_WORDS, TOKENS_A_PERIOD, Spaces, require_word
from diachrony.analysis import MIN_DOCUMENTS, Periodic, Tables, at_least, at_most, by_group
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.selection.periods import Periods, When
from diachrony.folding import fold_word
from diachrony.inference.chance import Chance, Testing
from diachrony.inference.claims import claims_table
from diachrony.stats import skipgram


@dataclass(frozen=True, kw_only=True)
class Settings:
    words: list[str]
    groups: dict[str, list[str]]
    period: When
    by: str | None
    training: skipgram.Settings
    from_corpus: bool
    controls: int
    shuffle_by: str | None
    threads: int
    seed: int

    def __post_init__(self) -> None:
        at_least(1, controls=self.controls)
        at_most(100, word=len(set(self.words)), group=len(self.groups))


@dataclass(frozen=True, kw_only=True)
class VectorAnalysis(Periodic[Settings]):
    n_words: int
    n_persistent: int
    spaces: Spaces = field(repr=False)

    def resolved(self) -> dict[str, Any]:
        others = {name: value for name, value in super().resolved().items() if name != "training"}
        return {**asdict(self.settings.training), **others}


def vectors(corpus: Corpus, settings: Settings) -> VectorAnalysis:
    words = list(dict.fromkeys(fold_word(word.strip(), corpus.language) for word in settings.words))
    for word in [*words, *(word for members in settings.groups.values() for word in members)]:
        require_word(corpus, fold_word(word.strip(), corpus.language))
    corpus, periods, notes = corpus.divide(settings.period, TOKENS_A_PERIOD)
    testing = Testing(
        adjust=None, by=settings.by, shuffles=settings.controls, shuffle_by=settings.shuffle_by, seed=settings.seed
    )
    chance = Chance.of(corpus, testing)

    def analyse(members: np.ndarray) -> VectorAnalysis:
        return _analyse(corpus.subset(members), periods, chance[members], replace(settings, words=words))

    return by_group(corpus, settings.by, analyse).with_notes_first(notes)


def _analyse(corpus: Corpus, periods: Periods, chance: Chance, settings: Settings) -> VectorAnalysis:
    plan, words = Plan(settings.training, settings.from_corpus, settings.threads, settings.seed), settings.words
    remember, units = corpus.store.remembered, chance.largest_units(periods.years[periods.of(corpus.days)])
    name = ("vectors", corpus.identity, periods.edges.tobytes(), plan, settings.controls, units.tobytes())
    spaces = remember(name, lambda: Spaces.train(corpus, periods, plan, settings.controls, units))

    def trends() -> pl.DataFrame:
        return remember((name, "trends"), lambda: measures.neighbourhood_trends(spaces))

    @cache
    def shown() -> list[str]:
        """Without words from the user, those whose neighbourhoods change most."""
        return words or list(dict.fromkeys([*trends()["word"].head(1), *trends()["word"].tail(1)]))

    near = cache(lambda: measures.neighbours(spaces, shown()))
    neighbourhoods = cache(lambda: measures.neighbourhoods(spaces, shown()))
    expansion = remember((name, "timeline"), lambda: measures.expansion(spaces))
    tables = Tables(
        timeline=expansion.table,
        neighbours=lambda: near()[0],
        members=lambda: near()[1],
        neighbourhoods=lambda: neighbourhoods().table,
        neighbourhood_trends=trends,
        map=lambda: vocabulary_map(spaces, words, name),
    )
    subjects: list[claims.Subject] = []
    if len(words) > 1:
        pairs = measures.pairs(spaces, words)
        tables.add(pairs=pairs.table)
        subjects += claims.of_pairs(pairs)
    if settings.groups:
        groups = measures.groups(spaces, settings.groups)
        tables.add(word_groups=groups.table)
        subjects += claims.of_groups(groups)
    subjects += claims.of_space(expansion)
    if words:
        subjects += claims.of_neighbourhoods(neighbourhoods())
    tables.add(claims=claims_table(claims.about(subjects, periods, chance), chance.date_type))
    return VectorAnalysis(
        settings=settings,
        tables=tables,
        notes=_notes(spaces),
        periods=periods,
        n_words=len(spaces.words),
        n_persistent=int(spaces.persistent.sum()),
        spaces=spaces,
    )


def _notes(spaces: Spaces) -> list[str]:
    notes = []
    if spaces.plan.threads > 1:
        notes.append(
            f"{spaces.plan.threads} threads raced on each chain, so the seed will not give these vectors again."
        )
    if thin := int((~spaces.usable).sum()):
        notes.append(
            f"{thin} of {len(spaces.usable)} periods have no measures: they have under {MIN_DOCUMENTS} documents or "
            f"{LEAST_WORDS} words with vectors, or too little text to train them."
        )
    if np.median(spaces.n_tokens[spaces.usable]) < TOKENS_A_PERIOD:
        notes.append(
            f"A period here has under {TOKENS_A_PERIOD:,} tokens, which is little for word vectors. Trust only the "
            "frequent words."
        )
    return notes
