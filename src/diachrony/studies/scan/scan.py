"""The scan. Vectors trained on half the documents choose words and dates, and the other half tests them."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.audit.language import other_languages
from diachrony.analyses.terms.encoding.choice import choose_recipe
from diachrony.analyses.terms.encoding.models import find_model
from diachrony.analyses.vectors.chains import Plan
from diachrony.analyses.vectors.spaces import TOKENS_A_PERIOD, Spaces
from diachrony.analysis import MIN_DOCUMENTS, Analysis, Tables, at_least, at_most, by_group, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.matching.cql import is_cql
from diachrony.corpus.search.query import never_occurs, search
from diachrony.corpus.selection.periods import Periods
from diachrony.corpus.words.languages import default_encoder
from diachrony.errors import TooLittleData
from diachrony.folding import fold
from diachrony.stats import skipgram
from diachrony.stats.floors import LEVEL, q_values
from diachrony.stats.sampling import sample_by_group
from diachrony.studies.scan import confirming, ranking
from diachrony.studies.scan.confirming import Sample
from diachrony.studies.scan.turnover import turnover
from diachrony.wording import listed

_LEAST_TRAINING, _MOST_EPOCHS = 5_000_000, 50


@dataclass(frozen=True)
class Settings:
    words: tuple[str, ...] | None
    candidates: int
    usages: int
    period: Any
    by: str | None
    model: str | None
    layers: str | int | None
    precision: str
    shuffles: int
    seed: int

    def __post_init__(self) -> None:
        at_least(1, candidates=self.candidates, shuffles=self.shuffles)
        at_least(confirming.LEAST_USAGES, usages=self.usages)
        at_most(5000, candidates=self.candidates, usages=self.usages, words=len(self.words or ()))
        at_most(1_000_000, shuffles=self.shuffles)


def scan(corpus: Corpus, settings: Settings) -> Analysis:
    if settings.words is not None:
        # Letter case means something in CQL.
        words = [word if is_cql(word, False) else fold(word, corpus.language) for word in settings.words]
        settings = replace(settings, words=tuple(dict.fromkeys(words)))
    corpus, periods, notes = corpus.divide(settings.period, TOKENS_A_PERIOD)
    # A word that is Latin in some documents and English in others would lead every list.
    foreign = other_languages(corpus) != ""
    if settings.words is None and 0 < foreign.mean() < 0.5:
        corpus = corpus.subset(~foreign)
        notes.append(f"Left out: {foreign.sum():,} documents in another language.")
    analysis = by_group(corpus, settings.by, lambda members: _scan(corpus.subset(members), periods, settings))
    analysis.notes[:0] = notes
    return analysis


def _scan(corpus: Corpus, periods: Periods, settings: Settings) -> Analysis:
    period = periods.of(corpus.days)
    sizes = np.bincount(period, minlength=len(periods))
    if (sizes >= 2 * MIN_DOCUMENTS).sum() < 2:
        raise TooLittleData(f"A scan needs two periods with {2 * MIN_DOCUMENTS} documents each. Give another --period.")
    model = find_model(settings.model or default_encoder(corpus.language))
    layers = round(model.n_layers * 2 / 3) if settings.layers is None else settings.layers
    recipe = choose_recipe(corpus, settings.model, layers, settings.precision)
    selecting = np.isin(np.arange(len(corpus)), sample_by_group(period, -(-sizes // 2), generator(settings.seed, 14)))
    # With little text, a word's vector lags behind a change and dates it late, unless there are more passes.
    epochs = int(np.clip(_LEAST_TRAINING // corpus.sizes[selecting].sum(), skipgram.Settings.epochs, _MOST_EPOCHS))
    # Both chains start from vectors of all these documents. From a random start, the early periods' vectors would
    # differ from the later ones mostly in being less trained.
    spaces = Spaces.train(
        corpus.subset(selecting), periods, Plan(skipgram.Settings(epochs=epochs), True, 1, settings.seed), 1
    )
    if spaces.usable.sum() < 2:
        raise TooLittleData("A scan needs two periods with enough text for word vectors. Give a longer --period.")
    ranked = ranking.rank(spaces)
    # With the user's words and only two periods nothing is selected, so every document can serve the test.
    held_out = settings.words is None or (sizes > 0).sum() > 2
    testing = corpus.subset(~selecting) if held_out else corpus
    samples, splits, notes = _samples(corpus, testing, periods, ranked, settings)
    tests, lines = confirming.confirm(testing, corpus, samples, recipe, settings.shuffles, settings.seed)
    around = ranking.neighbours_around(spaces, list(splits), list(splits.values()))
    chosen = pl.DataFrame(
        [(word, split, *sides) for (word, split), sides in zip(splits.items(), around, strict=True)],
        {"word": pl.String, "split": pl.Int64, "neighbours_before": pl.String, "neighbours_after": pl.String},
        orient="row",
    )
    table = _table(ranked, chosen, tests.with_columns(q=q_values(tests["p"].to_numpy())), periods, settings)
    facts = {
        **asdict(settings),
        "period": periods.setting,
        "periods": periods.words,
        "n_ranked": ranked.height,
        "held_out": bool(held_out),
    }
    facts.update(
        model=model.name, model_identity=model.identity, layers=list(recipe.layers), arithmetic=recipe.arithmetic
    )
    tables = Tables(words=table, passages=lines, turnover=lambda: turnover(corpus, period, sizes >= MIN_DOCUMENTS))
    return Analysis(tables, facts, notes)


def _samples(
    corpus: Corpus, testing: Corpus, periods: Periods, ranked: pl.DataFrame, settings: Settings
) -> tuple[list[Sample], dict[str, int], list[str]]:
    """The samples to test, each word's split, and notes on the user's words that cannot be tested."""
    known, period = dict(ranked.select("word", "split").rows()), periods.of(testing.days)
    samples, splits, notes, rare = [], {}, [], []
    for word in (
        ranked.filter("content")["word"].head(20 * settings.candidates) if settings.words is None else settings.words
    ):
        split = known.get(word) or _even_split(testing, period, word)
        sample = confirming.sample(testing, word, int(np.searchsorted(period, split)), settings.usages, settings.seed)
        if sample.is_enough:
            samples.append(sample)
            splits[word] = split
        elif settings.words is not None and not len(search(corpus, word)):
            notes.append(never_occurs(corpus, word))
        elif settings.words is not None:
            rare.append(word)
        if settings.words is None and len(samples) == settings.candidates:
            break
    if rare:
        notes.append(
            f"Not tested, for want of {confirming.LEAST_USAGES} usages in {MIN_DOCUMENTS} documents on each side: "
            f"{listed(rare, 20)}."
        )
    return samples, splits, notes


def _even_split(corpus: Corpus, period: np.ndarray, word: str) -> int:
    """For a word without vectors, the period that divides its usages most evenly."""
    before = np.cumsum(np.bincount(period, search(corpus, word).counts))
    return int(np.abs(before - before[-1] / 2).argmin()) + 1


def _table(
    ranked: pl.DataFrame, chosen: pl.DataFrame, tests: pl.DataFrame, periods: Periods, settings: Settings
) -> pl.DataFrame:
    """Confirmed words first. An untested word's score is its place in the vectors' ranking, from 0 down to -1."""
    table = ranked.drop("content").with_columns(place=-pl.int_range(1, pl.len() + 1) / pl.len())
    if settings.words is not None:
        table = pl.DataFrame({"word": settings.words}, {"word": pl.String}).join(table, on="word", how="left")
    table = table.join(chosen, on="word", how="left").join(tests, on="word", how="left")
    starts = periods.frame["start"]
    table = table.with_columns(
        pl.col("score").fill_null(pl.col("place")), date=starts.gather(table["split_right"].fill_null(table["split"]))
    )
    table = table.sort(
        (pl.col("q") < LEVEL).fill_null(False), "score", "word", descending=[True, True, False], nulls_last=True
    )
    return table.select(
        "word",
        "score",
        "p",
        "q",
        "date",
        pl.exclude("word", "score", "p", "q", "date", "place", "split", "split_right"),
    )
