"""Topics, word vectors, and the scan for words that changed."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from diachrony.api.options import File, Shared, Source, Texts, Time, many
from diachrony.api.selecting import read_list, selected
from diachrony.api.verbs import verb
from diachrony.errors import DiachronyError

if TYPE_CHECKING:
    from diachrony.api.follow_ups import Topics, Vectors
    from diachrony.api.typed_results import Scan

_WORD_HEADERS = ["word", "words", "lemma", "term", "stop word", "stopword"]


def _words(source: File | Texts) -> tuple[str, ...]:
    return tuple(dict.fromkeys(read_list(source, _WORD_HEADERS)))


@verb
def topics(
    corpus: Source,
    *,
    topics: int = 30,
    iterations: int = 1000,
    burn_in: int = 200,
    unit: str = "standard",
    stop_words: File | None = None,
    min_count: int = 5,
    groups: int | None = None,
    distance: str = "pearson",
    seeds: int = 1,
    model: File | None = None,
    period: Time = None,
    by: str | None = None,
    adjust: str | None = None,
    shuffles: int = 199,
    shuffle_by: str | None = None,
    min_documents: int = 3,
    seed: int = 0,
    **shared: Unpack[Shared],
) -> "Topics":
    """What the texts are about over time, and how varied that is.

    Parameters
    ----------
    topics
        The number of topics.
    iterations
        Passes of the sampler. A higher number goes on from an earlier run.
    burn_in
        Passes before the documents' prior is learned.
    unit
        word, lemma or phrase.
    stop_words
        A file of words to leave out, besides the language's stop words.
    groups
        How many groups to cut from the hierarchy. By default 8 for 30 topics.
    distance
        Between topics in the hierarchy: pearson or jensen-shannon.
    seeds
        Train this many models, to see how well each topic recurs.
    model
        Do not train: infer these documents' topics with a model that `topics --out` saved.
    """
    from diachrony.analyses.topics import topics as analyses
    from diachrony.api.follow_ups import Topics
    from diachrony.report.sections import topics as sections

    corpus = selected(corpus, shared)
    settings = analyses.Settings(
        topics=topics,
        iterations=iterations,
        burn_in=burn_in,
        unit=unit,
        stop_words=tuple(sorted(_words(stop_words or ()))),
        min_count=min_count,
        groups=groups,
        distance=distance,
        seeds=seeds,
        model=str(model) if model else None,
        period=period,
        by=by,
        adjust=adjust,
        shuffles=shuffles,
        shuffle_by=shuffle_by,
        min_documents=min_documents,
        seed=seed,
    )
    return Topics(corpus, analyses.topics(corpus, settings), sections.topics)


def _groups(given: Texts | Mapping[str, Texts]) -> dict[str, list[str]]:
    if isinstance(given, Mapping):
        return {name: many(words) for name, words in given.items()}
    groups = {}
    for text in many(given):
        name, _, words = text.rpartition("=")
        groups[name.strip() or words] = words.replace(",", " ").split()
    if not all(groups.values()):
        raise DiachronyError("A --group has no words. Write metals=gold,silver,copper.")
    return groups


@verb
def vectors(
    corpus: Source,
    *,
    word: Texts = (),
    group: Texts = (),
    period: Time = None,
    by: str | None = None,
    structured: bool = True,
    dimensions: int = 100,
    window: int = 5,
    negatives: int = 5,
    epochs: int = 5,
    min_count: int = 5,
    subsampling: float = 1e-3,
    from_corpus: bool = False,
    controls: int = 1,
    shuffle_by: str | None = None,
    threads: int = 1,
    export: File | None = None,
    seed: int = 0,
    **shared: Unpack[Shared],
) -> "Vectors":
    """Word vectors over time: neighbours, distances, and the spread of the whole space.

    Parameters
    ----------
    word
        Give this word's neighbours. Repeat it for the distances between words too.
    group
        A group of words, as metals=gold,silver,copper. Repeat it for the distances between groups too.
    structured
        Tell the positions in the window apart. --no-structured is plain skip-gram.
    dimensions
        The length of a vector.
    window
        How many words on each side are predicted.
    negatives
        Negative samples for each prediction.
    epochs
        Passes over each period.
    min_count
        How often a word must occur in a period to have a vector there.
    subsampling
        The frequency above which words are thinned out. 0 keeps all.
    from_corpus
        Start the first period from vectors of the whole corpus, not at random.
    controls
        The number of chains on random dates. With 5 or more, the curves are tested.
    threads
        Threads that race on each chain. More than 1 is faster on a large machine, but cannot be repeated.
    export
        A folder for each period's vectors in word2vec's text format.
    """
    from diachrony.analyses.vectors.vectors import Settings, vectors
    from diachrony.api.follow_ups import Vectors
    from diachrony.report.sections import vectors as sections
    from diachrony.stats import skipgram

    if export and by:
        raise DiachronyError("--export writes one chain. Choose a group with --where, and leave out --by.")
    corpus = selected(corpus, shared)
    training = skipgram.Settings(
        dimensions=dimensions,
        window=window,
        negatives=negatives,
        epochs=epochs,
        min_count=min_count,
        subsampling=subsampling,
        structured=structured,
    )
    settings = Settings(
        words=many(word),
        groups=_groups(group),
        period=period,
        by=by,
        training=training,
        from_corpus=from_corpus,
        controls=controls,
        shuffle_by=shuffle_by,
        threads=threads,
        seed=seed,
    )
    analysis = vectors(corpus, settings)
    if export:
        written = list(analysis.spaces.export(Path(export).expanduser()))
        analysis = analysis.with_notes_first([f"Wrote {len(written)} files of vectors to {export}."])
    return Vectors(corpus, analysis, sections.vectors)


@verb
def scan(
    corpus: Source,
    *,
    words: File | None = None,
    candidates: int = 30,
    usages: int = 80,
    period: Time = None,
    by: str | None = None,
    adjust: str | None = None,
    model: File | None = None,
    layers: str | int | None = None,
    precision: str = "auto",
    shuffles: int = 9999,
    shuffle_by: str | None = None,
    seed: int = 0,
    **shared: Unpack[Shared],
) -> "Scan":
    """Which words changed most, and when?

    Parameters
    ----------
    words
        A file of words or other queries to test, one a line, in place of the scan's own candidates.
    candidates
        How many words to test. The encoder first glances at eight times as many.
    usages
        The most usages of a word to encode on each side of its date.
    layers
        For a --model that was not trained for senses, the layers to sum. By default the one two thirds of the way up.
    """
    from diachrony.api.typed_results import Scan
    from diachrony.report.sections import scan as sections
    from diachrony.studies.scan.scan import Settings, scan

    corpus = selected(corpus, shared)
    settings = Settings(
        words=None if words is None else _words(words),
        candidates=candidates,
        usages=usages,
        period=period,
        by=by,
        adjust=adjust,
        model=str(model) if model else None,
        layers=layers,
        precision=precision,
        shuffles=shuffles,
        shuffle_by=shuffle_by,
        seed=seed,
    )
    if settings.words == ():
        raise DiachronyError(f"--words {words} lists no word.")
    return Scan(corpus, scan(corpus, settings), sections.scan)
