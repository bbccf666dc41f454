"""Which sections a study has, in what order, and roughly how long each takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from diachrony.corpus import executor
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.query import search
from diachrony.corpus.selection.periods import When
from diachrony.corpus.tags import tagging
from diachrony.errors import DiachronyError, did_you_mean
from diachrony.folding import fold_word

SECTIONS = ("corpus", "words", "phrases", "lemmas", "grammar", "style", "entropy", "scan", "terms", "topics", "vectors")
_ALIASES = {
    "info": ["corpus"],
    "audit": ["corpus"],
    "divergence": ["words", "lemmas", "grammar"],
    "word": ["words"],
    "phrase": ["phrases"],
    "lemma": ["lemmas"],
    "pos3": ["grammar"],
    "term": ["terms"],
    "senses": ["terms"],
    "topic": ["topics"],
}
# Seconds for one core of a laptop, for a million tokens or for one usage.
_COUNTING, _TAGGING, _ENCODING, _SAMPLING, _SKIP_GRAM = 0.6, 9.0, 0.03, 6.0, 8.0
TRACED_FINDS = 2
# A scan takes as long as it has candidates, and a small corpus has few words that are common enough to pass.
_TOKENS_A_CANDIDATE, _FEWEST_CANDIDATES, _MOST_CANDIDATES = 250_000, 8, 30
_TESTING = ("by", "adjust", "shuffles", "shuffle_by", "seed")
_CURVES = (*_TESTING, "period", "min_documents")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options that a study hands on to its sections. None leaves a section its own default."""

    period: When
    window: When
    step: When
    by: str | None
    adjust: str | None
    model: str | Path | None
    max_usages: int | None
    all_usages: bool
    precision: str | None
    case_sensitive: bool
    regex: bool
    shuffles: int | None
    shuffle_by: str | None
    min_documents: int | None
    seed: int


@dataclass(frozen=True)
class Step:
    """A section as a call of a verb. `shared` names the study's own options that the verb takes too."""

    key: str
    title: str
    verb: str
    seconds: float
    shared: tuple[str, ...]
    arguments: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)


def _named(names: Sequence[str], option: str) -> set[str]:
    found = set()
    for name in (part.strip().lower() for text in names for part in text.split(",")):
        if name not in (*SECTIONS, *_ALIASES):
            raise DiachronyError(
                f"{option} {name!r} is no section. Choose from: {', '.join(SECTIONS)}.{did_you_mean(name, SECTIONS)}"
            )
        found.update(_ALIASES.get(name, [name]))
    return found


def chosen_sections(only: Sequence[str], skip: Sequence[str]) -> list[str]:
    """Words and lemmas tell much the same story, so words are studied only if they are asked for or lemmas are not.

    Phrases are studied if they are asked for.
    """
    chosen = (_named(only, "--only") or set(SECTIONS)) - _named(skip, "--skip")
    if not only:
        chosen.discard("phrases")
    if "lemmas" in chosen and not only:
        chosen.discard("words")
    if not chosen:
        raise DiachronyError("--only and --skip leave no section to run.")
    return [section for section in SECTIONS if section in chosen]


def divergence_step(section: str, seconds: float = 0) -> Step:
    unit, title = {
        "words": ("word", "Change in words"),
        "phrases": ("phrase", "Change in words and phrases"),
        "lemmas": ("lemma", "Change in vocabulary"),
        "grammar": ("pos3", "Change in grammar"),
    }[section]
    return Step(
        section, title, "divergence", seconds, (*_TESTING, "window", "step", "min_documents"), options={"unit": unit}
    )


def term_steps(corpus: Corpus, query: str, number: int, max_usages: int | None) -> list[Step]:
    """Its senses, and then the measures of its usage."""
    try:
        n_usages = min(len(search(corpus, query)), max_usages or corpus.n_tokens)
    except DiachronyError:
        n_usages = 0
    slug = "-".join("".join(letter if letter.isalnum() else " " for letter in query.lower()).split())[:40]
    shared = (*_CURVES, "model", "precision", "max_usages", "all_usages", "case_sensitive", "regex")
    key, seconds = f"{number}-{slug}".rstrip("-"), n_usages * _ENCODING
    return [
        Step(f"senses-{key}", f"The senses of “{query}”", "senses", 20 + seconds / 2, shared, (query,)),
        Step(f"term-{key}", f"The term “{query}”", "term", 40 + seconds, shared, (query,)),
    ]


def plan(corpus: Corpus, sections: Sequence[str], terms: Sequence[str], max_usages: int | None) -> list[Step]:
    millions, steps = corpus.n_tokens / 1e6, []
    counting = 3 + millions * _COUNTING
    tagging_time = _untagged_tokens(corpus) / 1e6 * _TAGGING if {"lemmas", "grammar", "style"} & set(sections) else 0
    for section in sections:
        if section == "corpus":
            steps.append(Step("info", "The corpus", "info", counting, ("period", "by")))
        elif section == "entropy":
            steps.append(Step(section, "Variety of words", "entropy", counting, _CURVES))
        elif section == "terms":
            for number, query in enumerate(dict.fromkeys(terms), 1):
                steps += term_steps(corpus, query, number, max_usages)
        elif section == "topics":
            options = {"topics": int(min(30, max(2, len(corpus) // 4)))}
            steps.append(Step(section, "Topics", "topics", 15 + millions * _SAMPLING, _CURVES, options=options))
        elif section == "vectors":
            words = [term for term in terms if fold_word(term, corpus.language) in corpus.column("word").names]
            steps.append(
                Step(
                    section,
                    "Word vectors",
                    "vectors",
                    20 + millions * _SKIP_GRAM,
                    ("period", "by", "shuffle_by", "seed"),
                    options={"word": words},
                )
            )
        elif section == "scan":
            traces_finds = not terms and "terms" in sections
            candidates = min(max(corpus.n_tokens // _TOKENS_A_CANDIDATE, _FEWEST_CANDIDATES), _MOST_CANDIDATES)
            usages = min(candidates * 250, corpus.n_tokens // 300) * (1.2 if traces_finds else 0.6)
            shared = (*_TESTING, "period", "model", "precision")
            seconds, options = counting + usages * _ENCODING, {"candidates": candidates}
            steps.append(Step(section, "Words that changed", "scan", seconds, shared, options=options))
        elif section == "style":
            steps.append(Step(section, "Style", "style", 3 * counting + tagging_time, _CURVES))
            tagging_time = 0
        elif section in ("words", "phrases"):
            steps.append(divergence_step(section, counting))
        else:
            steps.append(divergence_step(section, counting + tagging_time))
            tagging_time = 0
    return steps


def _untagged_tokens(corpus: Corpus) -> int:
    try:
        return sum(
            shard.n_tokens
            for shard in tagging.untagged(corpus.store, corpus.documents["shard"].unique())
            if not shard.tagged
        )
    except DiachronyError:
        return 0


def seconds(steps: Sequence[Step]) -> float:
    return sum(step.seconds for step in steps) / min(executor.n_workers(), 8)
