"""Word vectors over time, as tables."""

from dataclasses import asdict
from functools import cache
from typing import Any

import numpy as np

from diachrony.analyses.vectors import measures
from diachrony.analyses.vectors.chains import Plan
from diachrony.analyses.vectors.layout import vocabulary_map
from diachrony.analyses.vectors.spaces import LEAST_WORDS, TOKENS_A_PERIOD, Spaces, require_word
from diachrony.analysis import MIN_DOCUMENTS, Analysis, Tables, at_most, by_group
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.selection.periods import Periods
from diachrony.folding import fold_word


def vectors(
    corpus: Corpus,
    plan: Plan,
    *,
    words: list[str],
    groups: dict[str, list[str]],
    controls: int,
    period: Any,
    by: str | None,
) -> Analysis:
    words = list(dict.fromkeys(fold_word(word.strip(), corpus.language) for word in words))
    at_most(100, word=len(words), group=len(groups))
    for word in [*words, *(word for members in groups.values() for word in members)]:
        require_word(corpus, fold_word(word.strip(), corpus.language))
    corpus, periods, notes = corpus.divide(period, TOKENS_A_PERIOD)
    analysis = by_group(
        corpus, by, lambda members: _analyse(corpus.subset(members), periods, plan, words, groups, controls)
    )
    analysis.notes[:0] = notes
    return analysis


def _analyse(
    corpus: Corpus, periods: Periods, plan: Plan, words: list[str], groups: dict[str, list[str]], controls: int
) -> Analysis:
    remember = corpus.store.remembered
    name = ("vectors", corpus.identity, periods.edges.tobytes(), plan, controls)
    spaces = remember(name, lambda: Spaces.train(corpus, periods, plan, controls))

    def trends() -> Any:
        return remember((name, "trends"), lambda: measures.neighbourhood_trends(spaces))

    @cache
    def shown() -> list[str]:
        """Without words from the user, those whose neighbourhoods change most."""
        return words or list(dict.fromkeys([*trends()["word"].head(1), *trends()["word"].tail(1)]))

    near = cache(lambda: measures.neighbours(spaces, shown()))
    tables = Tables(
        timeline=remember((name, "timeline"), lambda: measures.expansion(spaces)),
        neighbours=lambda: near()[0],
        members=lambda: near()[1],
        neighbourhoods=lambda: measures.neighbourhoods(spaces, shown()),
        neighbourhood_trends=trends,
        map=lambda: remember((name, "map", *words), lambda: vocabulary_map(spaces, words)),
    )
    if len(words) > 1:
        tables.add(pairs=lambda: measures.pairs(spaces, words))
    if groups:
        tables.add(word_groups=lambda: measures.groups(spaces, groups))
    notes = [f"{plan.threads} threads raced on each chain, so the seed will not give these vectors again."] * (
        plan.threads > 1
    )
    if thin := int((~spaces.usable).sum()):
        notes.append(
            f"{thin} periods have under {MIN_DOCUMENTS} documents or {LEAST_WORDS} words with vectors, and no measures."
        )
    if np.median(spaces.n_tokens[spaces.usable]) < TOKENS_A_PERIOD:
        notes.append(
            f"A period here has under {TOKENS_A_PERIOD:,} tokens, which is little for word vectors. Trust only the "
            "frequent words."
        )
    facts = {
        **asdict(plan.settings),
        "from_corpus": plan.from_corpus,
        "seed": plan.seed,
        "controls": controls,
        "words": words,
    }
    facts.update(
        period=periods.setting,
        periods=periods.words,
        n_words=len(spaces.words),
        n_persistent=int(spaces.persistent.sum()),
    )
    return Analysis(tables, facts, notes, spaces)
