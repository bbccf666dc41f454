"""The scan. One half of the documents chooses words and dates, and the other half tests them."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from diachrony.analyses.audit.language import without_foreign
from diachrony.analysis import MIN_DOCUMENTS, Periodic, Tables, at_least, at_most, by_group, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.matching.cql import is_cql
from diachrony.corpus.search.matching.parsing import in_any_spelling
from diachrony.corpus.search.query import never_occurs, search
from diachrony.corpus.selection.periods import Periods, When
from diachrony.errors import TooLittleData
from diachrony.folding import fold
from diachrony.inference.chance import Chance, Testing
from diachrony.inference.claims import FOUND, claims_table
from diachrony.stats.sampling import sample_by_group
from diachrony.studies.scan import choosing, claims, confirming, sieve
from diachrony.studies.scan.confirming import Sample
from diachrony.studies.scan.turnover import turnover
from diachrony.studies.senses.space import Space
from diachrony.wording import listed

# For each word that is tested, the encoder glances at so many of the sieve's, and looks again at so many of those.
_GLANCED_FOR_EACH, _LOOKED_AT_FOR_EACH = 8, 3
# Usages a side. Among hundreds of words, a glance alone would favour those that were lucky.
_AT_A_GLANCE, _AT_A_LOOK = 8, 30
# The best of many splits in many words lies about so many standard errors high by chance, which favours rare words.
# A glance is not marked down so: its errors outweigh its scores, and are greatest for words with several senses.
_ERRORS = 3.0
_MOST_STRETCHES = 30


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
    corpus, periods, notes = corpus.divide(settings.period)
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
    space = Space.of(corpus, settings.model, settings.precision, settings.layers)
    present, stretch = np.unique(period, return_inverse=True)
    stretch = stretch * min(len(present), _MOST_STRETCHES) // len(present)
    # With the user's words and only two periods nothing is selected, so every document can serve the test.
    held_out = settings.words is None or len(present) > 2
    units = chance.largest_units(periods.years[period])
    selecting = _selecting_half(period, units, settings.seed) if held_out else np.zeros(len(corpus), bool)
    if selecting.all():
        raise TooLittleData(
            "A scan needs several authors in a period: some to choose the words, and others to test them."
        )
    testing, notes = corpus.subset(~selecting), []
    if settings.words is None:
        ranked = _ranked(corpus, selecting, stretch, units, space, settings)
    else:
        ranked = _dated(corpus, selecting, stretch, settings.words, space, settings)
    samples = _samples(testing, stretch[~selecting], ranked, settings)
    if settings.words is not None:
        notes = _untested(corpus, [word for word in settings.words if word not in {each.word for each in samples}])
    confirmed = confirming.confirm(testing, samples, space, chance[~selecting])
    starts = periods.frame["start"].gather(period[np.searchsorted(stretch, np.arange(stretch[-1] + 1))])
    table = _table(ranked, confirming.tests_table(testing, confirmed), starts)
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
        model=space.recipe.model.name,
        model_identity=space.recipe.model.identity,
        layers=list(space.recipe.layers),
        arithmetic=space.recipe.arithmetic,
    )


def _ranked(
    corpus: Corpus, selecting: np.ndarray, stretch: np.ndarray, units: np.ndarray, space: Space, settings: Settings
) -> pl.DataFrame:
    """The words that the encoder looked at twice, by what it saw, then those that it glanced at, then the others."""
    corpus, stretch, random = corpus.subset(selecting), stretch[selecting], generator(settings.seed, 15)
    half = random.integers(2, size=units.max() + 1)[units[selecting]]
    sieved = sieve.rank(corpus, stretch, half, random)

    def seen(words: pl.DataFrame, n_usages: int, errors: float = 0) -> pl.DataFrame:
        samples = [
            confirming.sample(corpus, word, int(np.searchsorted(stretch, split)), n_usages, settings.seed)
            for word, split in words.select("word", "split").rows()
        ]
        return choosing.glance(corpus, samples, stretch, space, errors)

    glanced = sieved.head(_GLANCED_FOR_EACH * settings.candidates)
    places = glanced["sieve_score"].rank() + seen(glanced, _AT_A_GLANCE)["first_score"].rank().fill_null(0)
    glanced = glanced.sort(places, descending=True, maintain_order=True)
    looked_at = seen(glanced.head(_LOOKED_AT_FOR_EACH * settings.candidates), _AT_A_LOOK, _ERRORS)
    table = pl.concat([glanced, sieved.slice(glanced.height)])
    table = table.join(looked_at, on="word", how="left", maintain_order="left")
    table = table.with_columns(split=pl.coalesce("split_right", "split")).drop("split_right")
    return table.sort("first_score", descending=True, nulls_last=True, maintain_order=True)


def _dated(
    corpus: Corpus, selecting: np.ndarray, stretch: np.ndarray, words: tuple[str, ...], space: Space, settings: Settings
) -> pl.DataFrame:
    """The user's words, each with the split that the selecting half suggests, or else one that divides it evenly."""
    evenly = []
    for word in words:
        before = np.cumsum(np.bincount(stretch, search(corpus, in_any_spelling(word)).counts))
        evenly.append(int(np.abs(before[:-1] - before[-1] / 2).argmin()) + 1)
    table = pl.DataFrame({"word": words, "split": evenly})
    if not selecting.any():
        return table
    corpus, stretch = corpus.subset(selecting), stretch[selecting]
    samples = [confirming.sample_over_time(corpus, word, stretch, settings.usages, settings.seed) for word in words]
    found = choosing.glance(corpus, samples, stretch, space)
    return table.with_columns(split=found["split"].fill_null(table["split"]))


def _samples(testing: Corpus, stretch: np.ndarray, ranked: pl.DataFrame, settings: Settings) -> list[Sample]:
    """Of the user's words or the leading ones, those that have enough usages on both sides."""
    samples: list[Sample] = []
    chosen = ranked if settings.words else ranked.head(_GLANCED_FOR_EACH * settings.candidates)
    for word, split in chosen.select("word", "split").rows():
        sample = confirming.sample(testing, word, int(np.searchsorted(stretch, split)), settings.usages, settings.seed)
        if sample.is_enough and (settings.words or len(samples) < settings.candidates):
            samples.append(sample)
    return samples


def _untested(corpus: Corpus, words: list[str]) -> list[str]:
    rare = [word for word in words if len(search(corpus, in_any_spelling(word)))]
    notes = [never_occurs(corpus, word) for word in words if word not in rare]
    if rare:
        notes.append(
            f"Not tested, for want of {confirming.LEAST_USAGES} usages in {MIN_DOCUMENTS} documents on each side: "
            f"{listed(rare, 20)}."
        )
    return notes


def _with_dates(table: pl.DataFrame, made: pl.DataFrame) -> pl.DataFrame:
    """A word that changed has the date of its claim. Any other keeps the date that it was chosen with."""
    dates = made.filter(~pl.col("headline")).select("date", "date_low", "date_high", "shape", word="subject")
    suggested, kind = pl.col("tested_at"), made.schema["date"]
    if table.schema["tested_at"] != kind:
        suggested = pl.date(suggested, 1, 1) if kind == pl.Date else suggested.dt.year()
    table = table.join(dates, on="word", how="left", maintain_order="left")
    table = table.with_columns(pl.col("date").fill_null(suggested))
    leading = ["word", "score", "p", "q", "date", "date_low", "date_high", "shape"]
    return table.select(*leading, pl.exclude(leading))


def _table(ranked: pl.DataFrame, tests: pl.DataFrame, starts: pl.Series) -> pl.DataFrame:
    """Changes of sense come first, by how far they lie above their floors.

    An untested word's score is its place in the ranking, from 0 down to -1.
    """
    table = ranked.with_columns(
        place=-pl.int_range(1, pl.len() + 1) / pl.len(), tested_at=starts.gather(ranked["split"])
    )
    table = table.join(tests, on="word", how="left").with_columns(pl.col("score").fill_null(pl.col("place")))
    has_changed = pl.col("verdict").is_in(FOUND).fill_null(False)
    order = [has_changed & pl.col("kind").ne_missing("subject"), has_changed, pl.col("verdict").eq_missing("change")]
    excess = pl.col("score") - pl.col("score_floor").fill_null(1)
    return table.sort(*order, excess, "word", descending=[True] * 4 + [False]).drop("place", "split")
