"""What the word vectors allow to be said: each curve's course from end to end, against the control chains."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from diachrony.analyses.vectors.measures import Measured
from diachrony.corpus.selection.periods import Periods, labels
from diachrony.inference import claims
from diachrony.inference.chance import Chance
from diachrony.inference.claims import Claim, Evidence
from diachrony.inference.controls import LEAST_CONTROLS, Controlled, against_controls
from diachrony.inference.families import q_values

_NOUNS = {
    "mean_distance": "the mean distance between two words",
    "vocabulary_distance": "the mean distance of a word from the whole vocabulary",
    "function_distance": "the mean distance among function words",
    "content_distance": "the mean distance among content words",
    "persistent_distance": "the mean distance among persistent words",
}
_HEADLINES = 3


@dataclass(frozen=True)
class Subject:
    """`curves` is (chains, periods), and starts with the real chain."""

    name: str
    noun: str
    curves: np.ndarray
    headline: bool


def of_space(expansion: Measured) -> Iterator[Subject]:
    for name, noun in _NOUNS.items():
        yield Subject(name, noun, expansion.curves[name][..., 0], name == "mean_distance")


def of_pairs(pairs: Measured) -> Iterator[Subject]:
    for place, (first, second) in enumerate(pairs.keys.rows()):
        noun = f"the distance between “{first}” and “{second}”"
        yield Subject(f"{first} – {second}", noun, pairs.curves["distance"][..., place], place < _HEADLINES)


def of_groups(groups: Measured) -> Iterator[Subject]:
    for place, (first, second) in enumerate(groups.keys.rows()):
        where = f"within the group “{first}”" if first == second else f"between the groups “{first}” and “{second}”"
        curves = groups.curves["distance"][..., place]
        yield Subject(f"{first} – {second}", f"the distance {where}", curves, place < _HEADLINES)


def of_neighbourhoods(neighbourhoods: Measured) -> Iterator[Subject]:
    for place, word in enumerate(neighbourhoods.keys["word"]):
        noun = f"the entropy of the neighbourhood of “{word}”"
        yield Subject(word, noun, neighbourhoods.curves["entropy"][..., place], False)


def about(subjects: list[Subject], periods: Periods, chance: Chance) -> list[Claim]:
    """A claim for each subject, corrected over them all. What passes is a headline."""
    tests = [against_controls(periods.years, subject.curves) for subject in subjects]
    made = []
    for subject, test, q in zip(subjects, tests, q_values(np.array([test.p for test in tests])), strict=True):
        claim = _claim(subject, test, Evidence.of(q, q, chance), periods)
        made.append(claim if subject.headline or claim.verdict == "change" else claim.aside())
    return made


def _claim(subject: Subject, test: Controlled, evidence: Evidence, periods: Periods) -> Claim:
    known = np.flatnonzero(np.isfinite(subject.curves).all(axis=0))
    if len(known) < 2:
        reason = f"{subject.noun} can be measured in fewer than two periods"
        return claims.untestable(subject.name, reason, "A longer --period, or more text,")
    ends = known[[0, -1]]
    real, floor, when = subject.curves[0, ends], subject.curves[1:, ends].mean(axis=0), labels(periods.frame[ends])
    course = (
        f"{subject.noun} goes from {real[0]:.2f} in {when[0]} to {real[1]:.2f} in {when[1]}, and with random dates "
        f"from {floor[0]:.2f} to {floor[1]:.2f}"
    )
    if evidence.verdict == "untestable":
        reason = f"{course}. A test of the difference needs {LEAST_CONTROLS} control chains"
        return claims.untestable(subject.name, reason, f"--controls {LEAST_CONTROLS}")
    if evidence.verdict == "none":
        missed = f"a drift of up to about {test.detectable:.2g} from end to end"
        return claims.not_found(subject.name, evidence, f"{course}, which is no difference beyond chance", missed)
    gap = f"{abs(test.excess):.2g} (± {test.margin:.2g}) {'higher' if test.excess > 0 else 'lower'}"
    statement = f"{course}. From end to end, its trend leads {gap} than chance would"
    return claims.found(subject.name, evidence, statement, "rise" if test.excess > 0 else "fall")
