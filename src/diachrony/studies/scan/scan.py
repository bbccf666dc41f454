"""The scan. Vectors trained on half the documents choose words and dates, and the other half tests them."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from diachrony.analyses.audit.language import without_foreign
from diachrony.analyses.terms.encoding.choice import choose_recipe
from diachrony.analyses.terms.encoding.models import find_model
from diachrony.analyses.vectors.chains import Plan
from diachrony.analyses.vectors.spaces import TOKENS_A_PERIOD, Spaces
from diachrony.analysis import MIN_DOCUMENTS, Periodic, Tables, at_least, at_most, by_group, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.matching.cql import is_cql
from diachrony.corpus.search.query import never_occurs, search
from diachrony.corpus.selection.periods import Periods, When
from diachrony.corpus.words.languages import default_encoder
from diachrony.errors import TooLittleData
from diachrony.folding import fold
from diachrony.inference.chance import Chance, Testing
from diachrony.inference.claims import FOUND, claims_table
from diachrony.stats import skipgram
from diachrony.stats.sampling import sample_by_group
from diachrony.studies.scan import claims, confirming, ranking
from diachrony.studies.scan.confirming import Sample
from diachrony.studies.scan.turnover import turnover
from diachrony.wording import listed

_LEAST_TRAINING, _MOST_EPOCHS = 5_000_000, 50


@dataclass(frozen=True, kw_only=True)
class Settings(Testing):
    words: tuple[str, ...] | None
    candidates: int
    usages: int
    period: When
    model: str | None
    layers: str | int | None
    precision: str

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, candidates=self.candidates, shuffles=self.shuffles)
        at_least(confirming.LEAST_USAGES, usages=self.usages)
        at_most(5000, candidates=self.candidates, usages=self.usages, words=len(self.words or ()))


@dataclass(frozen=True, kw_only=True)
class ScanAnalysis(Periodic[Settings]):
    """`held_out` says that the words were tested on other documents than chose them."""

    n_ranked: int
    held_out: bool
    model: str
    model_identity: str
    layers: list[int]
    arithmetic: str


def scan(corpus: Corpus, settings: Settings) -> ScanAnalysis:
    if settings.words is not None:
        # Letter case means something in CQL.
        words = [word if is_cql(word, False) else fold(word, corpus.language) for word in settings.words]
        settings = replace(settings, words=tuple(dict.fromkeys(words)))
    corpus, periods, notes = corpus.divide(settings.period, TOKENS_A_PERIOD)
    # A word that is Latin in some documents and English in others would lead every list.
    if settings.words is None:
        corpus, left_out = without_foreign(corpus)
        notes += left_out
    chance = Chance.of(corpus, settings)

    def analyse(members: np.ndarray) -> ScanAnalysis:
        return _scan(corpus.subset(members), periods, chance[members], settings)

    return by_group(corpus, settings.by, analyse).with_notes_first(notes)


def _selecting_half(period: np.ndarray, units: np.ndarray, seed: int) -> np.ndarray:
    """Half of each period's units. With an author in both halves, a habit would be chosen and then confirmed."""
    _, first, unit = np.unique(units, return_index=True, return_inverse=True)
    chosen = sample_by_group(period[first], -(-np.bincount(period[first]) // 2), generator(seed, 14))
    return np.isin(unit, chosen)


def _scan(corpus: Corpus, periods: Periods, chance: Chance, settings: Settings) -> ScanAnalysis:
    period = periods.of(corpus.days)
    sizes = np.bincount(period, minlength=len(periods))
    if (sizes >= 2 * MIN_DOCUMENTS).sum() < 2:
        raise TooLittleData(f"A scan needs two periods with {2 * MIN_DOCUMENTS} documents each. Give another --period.")
    model = find_model(settings.model or default_encoder(corpus.language))
    layers = round(model.n_layers * 2 / 3) if settings.layers is None else settings.layers
    recipe = choose_recipe(corpus, settings.model, layers, settings.precision)
    selecting = _selecting_half(period, chance.largest_units(periods.years[period]), settings.seed)
    # With little text, a word's vector lags behind a change and dates it late, unless there are more passes.
    epochs = int(np.clip(_LEAST_TRAINING // corpus.sizes[selecting].sum(), skipgram.Settings.epochs, _MOST_EPOCHS))
    # Both chains start from vectors of all these documents. From a random start, the early periods' vectors would
    # differ from the later ones mostly in being less trained.
    plan = Plan(skipgram.Settings(epochs=epochs), True, 1, settings.seed)
    spaces = Spaces.train(corpus.subset(selecting), periods, plan, 1, chance.units[selecting])
    if spaces.usable.sum() < 2:
        raise TooLittleData("A scan needs two periods with enough text for word vectors. Give a longer --period.")
    ranked = ranking.rank(spaces)
    # With the user's words and only two periods nothing is selected, so every document can serve the test.
    held_out = settings.words is None or (sizes > 0).sum() > 2
    tested = ~selecting if held_out else np.ones(len(corpus), bool)
    if not tested.any():
        raise TooLittleData(
            "A scan needs several authors in a period: some to choose the words, and others to test them."
        )
    testing = corpus.subset(tested)
    samples, splits, notes = _samples(corpus, testing, periods, ranked, settings)
    confirmed = confirming.confirm(testing, corpus, samples, recipe, chance[tested])
    dated = {each.word: each.account.change.turns[0].date for each in confirmed if each.account}
    nearest = {word: _nearest_edge(periods, date) for word, date in dated.items()}
    around = ranking.neighbours_around(spaces, list(splits), list((splits | nearest).values()))
    chosen = pl.DataFrame(
        [(word, split, *sides) for (word, split), sides in zip(splits.items(), around, strict=True)],
        {"word": pl.String, "split": pl.Int64, "neighbours_before": pl.String, "neighbours_after": pl.String},
        orient="row",
    )
    table = _table(ranked, chosen, confirming.tests_table(confirmed), periods, settings)
    made = claims_table(claims.about(table, confirmed, chance), chance.date_type)
    tables = Tables(
        words=_with_dates(table, made),
        passages=confirming.passages_table(testing, confirmed),
        turnover=lambda: turnover(corpus, period, sizes >= MIN_DOCUMENTS),
        claims=made,
    )
    return ScanAnalysis(
        settings=settings,
        tables=tables,
        notes=notes,
        periods=periods,
        n_ranked=ranked.height,
        held_out=bool(held_out),
        model=model.name,
        model_identity=model.identity,
        layers=list(recipe.layers),
        arithmetic=recipe.arithmetic,
    )


def _nearest_edge(periods: Periods, date: np.datetime64) -> int:
    """The period whose start is nearest to a date, the first aside."""
    return 1 + int(np.abs(periods.edges[1:-1] - date.astype("M8[D]")).argmin())


def _with_dates(table: pl.DataFrame, made: pl.DataFrame) -> pl.DataFrame:
    """A word that changed has the date of its claim. Any other keeps the date that its vectors suggest."""
    dates = made.filter(~pl.col("headline")).select("date", "date_low", "date_high", "shape", word="subject")
    suggested, kind = pl.col("tested_at"), made.schema["date"]
    if table.schema["tested_at"] != kind:
        suggested = pl.date(suggested, 1, 1) if kind == pl.Date else suggested.dt.year()
    table = table.join(dates, on="word", how="left", maintain_order="left")
    table = table.with_columns(pl.col("date").fill_null(suggested))
    leading = ["word", "score", "p", "q", "date", "date_low", "date_high", "shape"]
    return table.select(*leading, pl.exclude(leading))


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
        pl.col("score").fill_null(pl.col("place")),
        tested_at=starts.gather(table["split_right"].fill_null(table["split"])),
    )
    passes = [pl.col("verdict").eq_missing(verdict) for verdict in FOUND]
    table = table.sort(*passes, "score", "word", descending=[True, True, True, False], nulls_last=True)
    return table.drop("place", "split", "split_right")
