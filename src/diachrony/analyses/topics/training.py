"""Train a topic model, keeping it with the corpus so that it can be reused, resumed or applied to other texts."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from diachrony.corpus import executor
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search import index
from diachrony.corpus.search.counts import numbering, running_text, vocabulary
from diachrony.corpus.store import carrying
from diachrony.corpus.store.files import atomically, key, locked, remove, write_json
from diachrony.corpus.store.integrity import Damaged, read_checked, reading, write_checked
from diachrony.corpus.words.languages import stop_words
from diachrony.errors import DiachronyError, TooLittleData
from diachrony.folding import fold_word
from diachrony.progress import say, track
from diachrony.stats import gibbs

FORMAT, VERSION = "diachrony-topics", 1
MODEL_FILES = ("model.json", "words.parquet")
LONGEST_PART, TOKENS_A_TOPIC = 5000, 50
_LEARN_EVERY, _TRACE_EVERY, _INFERENCE_SWEEPS, _SECONDS_BETWEEN_CHECKPOINTS = 10, 20, 100, 60


@dataclass(frozen=True)
class Training:
    """Everything that shapes a model, apart from how long it is trained."""

    unit: str
    n_topics: int
    min_count: int
    stop_words: tuple[str, ...]
    burn_in: int
    seed: int


@dataclass(frozen=True)
class Model:
    """`counts` is (words, topics), and `trace` pairs an iteration with its log-likelihood for each token.

    A model `is_carried` if it was trained on these texts as format version 1 divided them.
    """

    folder: Path
    unit: str
    words: pl.Series
    counts: np.ndarray
    alpha: np.ndarray
    iterations: int
    trace: list[tuple[int, float]]
    is_carried: bool = False

    @property
    def identity(self) -> str:
        return key(self.alpha.tolist(), self.trace, self.counts.sum(axis=0).tolist())


def load_model(folder: Path) -> Model:
    if not any((folder / name).is_file() for name in MODEL_FILES):
        raise DiachronyError(f"{folder} holds no topic model. Give the folder that `topics --out` wrote.")
    with reading(folder / "model.json"):
        record = json.loads((folder / "model.json").read_bytes())
        if (record["format"], record["version"]) != (FORMAT, VERSION):
            raise DiachronyError(
                f"{folder} is not a topic model of format version {VERSION}. If it is newer, upgrade Diachrony."
            )
        table, alpha = read_checked(folder / "words.parquet"), np.array(record["alpha"])
        words, counts = table["word"], table["counts"].to_numpy()
        trace = [(iteration, value) for iteration, value in record["trace"]]
        return Model(folder, record["unit"], words, counts, alpha, record["iterations"], trace)


def _save(folder: Path, sampler: gibbs.Sampler, unit: str, words: pl.Series, trace: list[tuple[int, float]]) -> None:
    record = {"format": FORMAT, "version": VERSION, "unit": unit, "iterations": sampler.iteration, "beta": gibbs.BETA}
    with atomically(folder) as temporary:
        write_json(temporary / "model.json", {**record, "alpha": sampler.alpha.tolist(), "trace": trace})
        counts = pl.DataFrame({"word": words, "counts": sampler.by_word.astype(np.uint32)})
        write_checked(counts, temporary / "words.parquet")
        write_checked(pl.DataFrame({"topic": sampler.topics}), temporary / "assignments.parquet")


def model_words(corpus: Corpus, unit: str, min_count: int, extra_stop_words: tuple[str, ...]) -> pl.Series:
    wanted = corpus.column(unit).is_content(
        stop_words(corpus.language) | {fold_word(word, corpus.language) for word in extra_stop_words}
    )
    return vocabulary(corpus, unit, wanted, min_count)


def in_parts(corpus: Corpus, unit: str, words: pl.Series) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The documents' tokens as numbers in `words`, the ends of their even parts, and each part's document."""
    stretches = [
        (tokens, np.diff(bounds)) for tokens, bounds, _ in running_text(corpus, unit, numbering(corpus, unit, words))
    ]
    tokens, sizes = map(np.concatenate, zip(*stretches, strict=True))
    return tokens, *_parts(sizes)


def _parts(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n_parts = -(-sizes // LONGEST_PART)
    owner = np.repeat(np.arange(len(sizes)), n_parts)
    number = np.arange(len(owner)) - (np.cumsum(n_parts) - n_parts)[owner] + 1
    return (np.cumsum(sizes) - sizes)[owner] + sizes[owner] * number // n_parts[owner], owner


def most_topics(n_tokens: int, n_words: int, n_parts: int) -> int:
    return min(n_tokens // TOKENS_A_TOPIC, n_words // 2, n_parts)


def advance(sampler: gibbs.Sampler, burn_in: int) -> None:
    """One iteration. After the burn-in, the prior is learned every few."""
    sampler.sweep()
    if sampler.iteration > burn_in and sampler.iteration % _LEARN_EVERY == 0:
        sampler.alpha = gibbs.learn_alpha(sampler.by_document, sampler.alpha)


def _folder_name(corpus: Corpus, words: pl.Series, ends: np.ndarray, training: Training) -> str:
    """Standard forms and printed words share a name, which `words` and `ends` tell apart wherever they differ."""
    unit = "word" if training.unit == "standard" else training.unit
    settings = {**vars(training), "unit": unit, "stop_words": sorted({word.lower() for word in training.stop_words})}
    return key(corpus.texts_identity, corpus.language, words.to_list(), ends.tolist(), settings)


def carried_model(corpus: Corpus, training: Training, iterations: int) -> Model | None:
    """The model that these documents and settings gave in format version 1, if they gave one."""
    for path in sorted(corpus.path.glob(f"models/topics/*/{carrying.TOPIC_SIZES}")):
        with suppress(Damaged):
            if (saved := path.with_name(f"iteration-{iterations:07}")).is_dir():
                sizes = corpus.documents.select("digest").join(read_checked(path), on="digest", maintain_order="left")
                model, ends = load_model(saved), _parts(sizes["size"].to_numpy())[0]
                if _folder_name(corpus, model.words, ends, training) == path.parent.name:
                    return model
    return None


def train(corpus: Corpus, training: Training, iterations: int) -> tuple[Model, gibbs.Sampler, np.ndarray]:
    """The model after so many iterations, its sampler, and the document of each of the sampler's parts."""
    words = model_words(corpus, training.unit, training.min_count, training.stop_words)
    if words.is_empty():
        raise TooLittleData(
            f"No word is left for topics: each is a stop word or occurs under {training.min_count} times. "
            "Lower --min-count, shorten --stop-words, or check the corpus's --language."
        )
    tokens, ends, owner = in_parts(corpus, training.unit, words)
    if training.n_topics > (most := most_topics(len(tokens), len(words), len(ends))):
        raise TooLittleData(
            f"{len(ends):,} texts with {len(tokens):,} tokens of {len(words):,} words cannot carry "
            f"{training.n_topics} topics. "
            + (f"Give --topics {most} or fewer." if most >= 2 else "Topics need more text.")
        )
    name = _folder_name(corpus, words, ends, training)
    if (model := carried_model(corpus, training, iterations)) and model.folder.parent.name != name:
        return replace(model, is_carried=True), *infer(corpus, model, training.seed)
    sampler = gibbs.Sampler(tokens, ends, len(words), training.n_topics, training.seed, threads=executor.n_workers())
    del tokens
    folder = corpus.path / "models" / "topics" / name
    with locked(folder):
        trace, saved = _resume(folder, sampler, iterations), time.monotonic()
        for _ in track(
            range(sampler.iteration, iterations), "Sampling topics, in iterations", iterations - sampler.iteration
        ):
            advance(sampler, training.burn_in)
            if sampler.iteration % _TRACE_EVERY == 0 or sampler.iteration == iterations:
                trace.append(
                    (sampler.iteration, gibbs.log_likelihood(sampler.by_word, sampler.by_document, sampler.alpha))
                )
            if sampler.iteration == iterations or time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                older = list(folder.glob("checkpoint-*"))
                kind = "iteration" if sampler.iteration == iterations else "checkpoint"
                _save(folder / f"{kind}-{sampler.iteration:07}", sampler, training.unit, words, trace)
                for path in older:
                    remove(path)
                saved = time.monotonic()
        if not (final := folder / f"iteration-{iterations:07}").is_dir():
            _save(final, sampler, training.unit, words, trace)
    return load_model(final), sampler, owner


def _resume(folder: Path, sampler: gibbs.Sampler, iterations: int) -> list[tuple[int, float]]:
    """Put the sampler into the furthest stored state that is not past `iterations`. Returns the trace so far."""
    for path in sorted(folder.glob("[ci]*-[0-9]*"), key=lambda each: -int(each.name[-7:])):
        if int(path.name[-7:]) <= iterations:
            try:
                model = load_model(path)
                sampler.assign(read_checked(path / "assignments.parquet")["topic"].to_numpy(writable=True))
            except Damaged as damaged:
                say(f"{damaged.args[0]} is damaged. Training again.")
                remove(path)
                continue
            sampler.alpha, sampler.iteration = model.alpha, model.iterations
            return [point for point in model.trace if point[0] % _TRACE_EVERY == 0 or point[0] == iterations]
    return []


def train_on_worker(job: tuple[Path, list[str], Training, int]) -> Model:
    path, ids, training, iterations = job
    whole_corpus = Corpus.open(path)
    return train(whole_corpus.subset(whole_corpus.documents["id"].is_in(ids).to_numpy()), training, iterations)[0]


def infer(corpus: Corpus, model: Model, seed: int) -> tuple[gibbs.Sampler, np.ndarray]:
    """Sample the topics of any documents, with the model's topics held as they are."""
    # In a model that an earlier release saved, two words may fold to one. The commoner comes first, and takes it.
    words = index.folded(model.words, corpus.language)
    tokens, ends, owner = in_parts(corpus, model.unit, words.set(~words.is_first_distinct(), None))
    if not len(tokens):
        raise TooLittleData("These documents have none of the topic model's words.")
    sampler = gibbs.Sampler(
        tokens, ends, len(model.words), len(model.alpha), seed, fixed=model.counts, threads=executor.n_workers()
    )
    sampler.alpha = model.alpha
    for _ in track(range(_INFERENCE_SWEEPS), "Inferring topics, in iterations", _INFERENCE_SWEEPS):
        sampler.sweep()
    return sampler, owner
