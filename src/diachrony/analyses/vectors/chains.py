"""Chains of word vectors: each period's training starts from the weights that the one before left."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from diachrony.analysis import generator
from diachrony.corpus import executor
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.counts import numbering, running_text, vocabulary
from diachrony.corpus.store.files import key, locked, remove
from diachrony.corpus.store.integrity import is_sealed, read_frame, reading, sealed, write_array
from diachrony.corpus.words.languages import stop_words
from diachrony.errors import TooLittleData
from diachrony.inference.controls import deal
from diachrony.progress import track
from diachrony.stats.shift import unit_length
from diachrony.stats.skipgram import Model, Settings

# A job trains on for about this many tokens and epochs before it reports its progress.
TOKENS_A_JOB = 40_000_000
# Weights are saved after a period once a token was trained for every so many of them. Else saving would take longest.
_WEIGHTS_A_TOKEN = 10
_MOST_WARM_UP_EPOCHS = 200


@dataclass(frozen=True)
class Space:
    """One period's vectors: `rows` are the words that have one, and `counts` is how often every word occurs."""

    rows: np.ndarray
    vectors: np.ndarray
    counts: np.ndarray

    @cached_property
    def places(self) -> np.ndarray:
        """For each word of the vocabulary, its row in `vectors`, or -1."""
        places = np.full(len(self.counts), -1)
        places[self.rows] = np.arange(len(self.rows))
        return places

    @cached_property
    def directions(self) -> np.ndarray:
        return unit_length(self.vectors)

    def of(self, words: np.ndarray) -> np.ndarray:
        """The words' vectors at length 1, and NaN for those that have none, as the word -1 never has."""
        found = np.full((len(words), self.vectors.shape[1]), np.nan, np.float32)
        places = np.where(words >= 0, self.places[words], -1)
        found[places >= 0] = unit_length(self.vectors[places[places >= 0]])
        return found


@lru_cache(maxsize=64)
def _read_space(path: Path, written: int) -> Space:
    table = read_frame(path / "vectors.parquet")
    rows = table["vector"].is_not_null().arg_true().to_numpy()
    return Space(rows, table["vector"].drop_nulls().to_numpy(), table["count"].to_numpy())


@dataclass(frozen=True)
class Chain:
    """`period` gives each document's period: its real one, or in a control chain a shuffled one."""

    folder: Path
    period: np.ndarray
    n_periods: int

    def path(self, number: int) -> Path:
        return self.folder / f"period-{number:05}"

    def counts(self, number: int) -> np.ndarray:
        return read_frame(self.path(number) / "vectors.parquet", ["count"])["count"].to_numpy()

    def __getitem__(self, number: int) -> Space:
        with reading(self.path(number)):
            written = self.path(number).stat().st_mtime_ns
        return _read_space(self.path(number), written)

    def __iter__(self) -> Iterator[Space]:
        return (self[number] for number in range(self.n_periods))

    def is_saved(self, number: int) -> bool:
        return is_sealed(self.path(number), "Training its period again.")


@dataclass(frozen=True)
class Plan:
    """Vectors need `warm_up` tokens to leave their random start. A smaller first period is trained repeatedly."""

    settings: Settings
    from_corpus: bool
    threads: int
    seed: int
    warm_up: int = 2_000_000


@dataclass(frozen=True)
class _Job:
    """Train a chain up to the period `stop`."""

    corpus: Path
    ids: pl.Series
    words: pl.Series
    chain: Chain
    plan: Plan
    stop: int


def sentences_of(corpus: Corpus, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    stretches = [(words, np.diff(bounds)) for words, _, bounds in running_text(corpus, "standard", numbers)]
    words, lengths = map(np.concatenate, zip(*stretches, strict=True))
    return words, np.append(0, np.cumsum(lengths[lengths > 0]))


def _restore(model: Model, chain: Chain) -> int:
    """Load the newest weights whose periods are all on disk. Returns the first period that is still to train."""
    for folder in sorted(chain.folder.glob("weights-*"), reverse=True):
        first = int(folder.name[-5:])
        if is_sealed(folder, "Training from an earlier period.") and all(map(chain.is_saved, range(first))):
            model.inputs[:] = np.load(folder / "inputs.npy", mmap_mode="r")
            model.outputs[:] = np.load(folder / "outputs.npy", mmap_mode="r")
            return first
        remove(folder)
    return 0


def _train(job: _Job) -> None:
    chain, plan = job.chain, job.plan
    with locked(chain.folder):
        if all(map(chain.is_saved, range(job.stop))):
            return
        corpus = Corpus.open(job.corpus)
        corpus = corpus.subset(corpus.documents["id"].is_in(job.ids.implode()).to_numpy())
        numbers, model = numbering(corpus, "standard", job.words), Model(len(job.words), plan.settings, plan.seed)
        first = _restore(model, chain)
        if plan.from_corpus and not first:
            model.train(*sentences_of(corpus, numbers), (plan.seed,), plan.threads)
        unsaved = 0
        for number in range(first, job.stop):
            counts = np.zeros(len(job.words), np.int64)
            if (members := chain.period == number).any():
                text = sentences_of(corpus.subset(members), numbers)
                if number == chain.period.min() and not plan.from_corpus:
                    _warm_up(model, text, plan)
                counts = model.train(*text, (plan.seed, number + 1), plan.threads)
            if plan.threads > 1 or not chain.is_saved(number):
                _save_period(chain.path(number), job.words, counts, model)
            unsaved += int(counts.sum()) * plan.settings.epochs
            if number + 1 == job.stop or unsaved * _WEIGHTS_A_TOKEN > model.outputs.size:
                _save_weights(chain, number + 1, model)
                unsaved = 0


def _warm_up(model: Model, text: tuple[np.ndarray, np.ndarray], plan: Plan) -> None:
    epochs = min(plan.warm_up // max(len(text[0]), 1), _MOST_WARM_UP_EPOCHS)
    for repeat in range(epochs // plan.settings.epochs):
        model.train(*text, (plan.seed, 0, repeat + 1), plan.threads)


def _save_period(path: Path, words: pl.Series, counts: np.ndarray, model: Model) -> None:
    table = pl.DataFrame({"word": words, "count": counts, "vector": np.ascontiguousarray(model.vectors)})
    table = table.with_columns(pl.when(pl.col("count") >= model.settings.min_count).then("vector"))
    remove(path)
    with sealed(path) as folder:
        table.write_parquet(folder / "vectors.parquet", compression="lz4")


def _save_weights(chain: Chain, following: int, model: Model) -> None:
    """Keep the weights from which the period `following` starts, if there is one, and no others."""
    target = chain.folder / f"weights-{following:05}"
    if following < chain.n_periods:
        with sealed(target) as temporary:
            write_array(temporary / "inputs.npy", model.inputs)
            write_array(temporary / "outputs.npy", model.outputs)
    for folder in chain.folder.glob("weights-*"):
        if folder != target:
            remove(folder)


def chain_words(corpus: Corpus, min_count: int) -> pl.Series:
    """Standard forms, function words included, even those of one letter."""
    column = corpus.column("standard")
    letters = column.names.is_in([word for word in stop_words(corpus.language) if word.isalpha()]).to_numpy()
    words = vocabulary(corpus, "standard", column.is_word | letters, min_count)
    if len(words) < 10:
        raise TooLittleData(f"Only {len(words)} words occur {min_count} times. Word vectors need more text.")
    return words


def train_chains(
    corpus: Corpus, period: np.ndarray, n_periods: int, plan: Plan, n_controls: int, units: np.ndarray
) -> tuple[pl.Series, list[Chain]]:
    """The vocabulary, and the real chain followed by the control chains. The controls deal whole `units`."""
    words = chain_words(corpus, plan.settings.min_count)
    periods = [period, *(deal(period, corpus.sizes, units, generator(plan.seed, each)) for each in range(n_controls))]
    shaped_by = (corpus.texts_identity, corpus.standard.identity, words.to_list(), n_periods, asdict(plan))
    chains = [Chain(corpus.store.layer("vectors", key(shaped_by, each.tolist())), each, n_periods) for each in periods]
    work = np.cumsum(np.bincount(period, corpus.sizes, n_periods)) * plan.settings.epochs
    stops = sorted({*(np.flatnonzero(np.diff(work // TOKENS_A_JOB)) + 1).tolist(), n_periods})
    waiting = [chain for chain in chains if not all(map(chain.is_saved, range(n_periods)))]
    for stop in track(stops if waiting else [], "Training word vectors, in stretches of periods", len(stops)):
        list(
            executor.run(
                _train, [_Job(corpus.path, corpus.documents["id"], words, chain, plan, stop) for chain in waiting]
            )
        )
    return words, chains
