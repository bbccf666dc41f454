"""From the senses that the encoder finds and the lines that the scholar has labelled, to each usage's sense."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from diachrony.analyses.terms.encoding.encoder import Context
from diachrony.analyses.terms.usages import Usages, contexts_of
from diachrony.analysis import generator
from diachrony.errors import DiachronyError
from diachrony.studies.senses import inventory
from diachrony.studies.senses.inventory import RARE, Classifier
from diachrony.studies.senses.labels import BY_HAND, Labels, lines_of
from diachrony.studies.senses.space import REACH, Space
from diachrony.wording import plural

# So many of the lines that stood for a named sense make a cluster part of it. One may be a stray.
_LEAST_CARRIED = 3
_SURE = 1.0


@dataclass(frozen=True)
class Decision:
    """`sense` and `confidence` are for each usage, and `contexts` are the exemplars of the `classifier`.

    `names` has the senses that the scholar has named. `checked` has a column for each line labelled by hand: its
    sense, and the one that it would get without its own label. `by_hand` marks those lines among the usages, and
    `given` has their senses by their contexts' keys.
    """

    sense: np.ndarray
    confidence: np.ndarray
    classifier: Classifier
    contexts: list[Context]
    names: dict[int, str]
    checked: np.ndarray
    by_hand: np.ndarray
    given: dict[str, int]
    notes: list[str]

    @property
    def numbers(self) -> list[int]:
        return np.unique(self.classifier.senses).tolist()


class Decider:
    """The senses that are found stay as long as no label falls into them, and keep their numbers."""

    def __init__(self, usages: Usages, space: Space, labels: Labels, splits: Sequence[int], seed: int) -> None:
        self._usages, self._space, self._labels = usages, space, labels
        self.contexts = contexts_of(usages.corpus, usages.hits, REACH)
        self.directions = space.directions(self.contexts)
        found = inventory.discover(self.directions, usages.hits.document, space.cut, generator(seed, 30))
        self._halves = [(number, self._split(found, number)) for number in splits]
        self._exemplars = inventory.exemplars(found, generator(seed, 31))
        self._found = Classifier(self.directions[self._exemplars], found[self._exemplars], space.cut)

    def _split(self, found: np.ndarray, number: int) -> int:
        """Gives the smaller half of a sense the next free number, in place."""
        members = np.flatnonzero(found == number)
        if number == RARE or len(members) < 2:
            raise DiachronyError(
                f"--split {number} names no sense that the encoder found. Those are numbered 1 to {found.max()}."
            )
        found[members[inventory.smaller_half(self.directions[members])]] = found.max() + 1
        return int(found.max())

    def decide(self) -> Decision:
        stored, found = self._labels.read(), self._found
        labels, contexts = self._labels.locate(stored)
        directions = self._space.directions(contexts) if contexts else self.directions[:0]
        is_by_hand, cluster = (labels["by"] == BY_HAND).to_numpy(), found.classify(directions)[0]
        votes = np.bincount(cluster, np.where(is_by_hand, _LEAST_CARRIED, 1), found.senses.max() + 1)
        numbers = _numbered(labels["label"], cluster, votes >= _LEAST_CARRIED)
        labelled, stays = np.array([numbers[each] for each in labels["label"]], np.int64), votes < _LEAST_CARRIED
        kept = stays[found.senses]
        classifier = Classifier(
            np.concatenate([directions, found.exemplars[kept]]), np.append(labelled, found.senses[kept]), found.cut
        )
        sense, confidence = classifier.classify(self.directions)
        given = {each.key: int(number) for each, number, own in zip(contexts, labelled, is_by_hand, strict=True) if own}
        by_hand = np.array([context.key in given for context in self.contexts])
        sense[by_hand] = [given[self.contexts[place].key] for place in np.flatnonzero(by_hand)]
        notes = self._undone_splits(sense)
        if n_lost := stored.height - labels.height:
            notes.append(f"Not used, since the corpus no longer has the usage: {plural(n_lost, 'label')}.")
        return Decision(
            sense=sense,
            confidence=np.where(by_hand, _SURE, confidence),
            classifier=classifier,
            contexts=[*contexts, *(self.contexts[place] for place in self._exemplars[kept])],
            names={number: name for name, number in numbers.items()},
            checked=np.array([labelled[is_by_hand], classifier.left_out(np.flatnonzero(is_by_hand))]),
            by_hand=by_hand,
            given=given,
            notes=notes,
        )

    def _now(self, sense: np.ndarray, number: int) -> int:
        """The sense that has most usages of one that was found, and may since have been merged into it."""
        return int(np.bincount(sense[self._exemplars[self._found.senses == number]]).argmax())

    def _undone_splits(self, sense: np.ndarray) -> list[str]:
        return [
            f"Sense {first} has a name, and stays whole. To split it, label some of its lines with another."
            for first, second in self._halves
            if self._now(sense, first) == self._now(sense, second)
        ]

    def name(self, names: dict[int, str]) -> None:
        """Senses that get one name are merged, and the empty name removes a sense's labels."""
        decision, renamed = self.decide(), {}
        given: dict[int, str] = {}
        for number, name in names.items():
            if number not in decision.numbers and number not in self._found.senses:
                raise DiachronyError(f"There is no sense {number}. The senses are {decision.numbers}.")
            present = number if number in decision.numbers else self._now(decision.sense, number)
            if present in decision.names:
                renamed[decision.names[present]] = name
            else:
                given |= dict.fromkeys(self._exemplars[self._found.senses == present].tolist(), name)
        lines = lines_of(self._usages.corpus, self._usages.hits[np.array(list(given), np.int64)])
        self._labels.rename(renamed, lines.with_columns(label=pl.Series(list(given.values()), dtype=pl.String)))


def _numbered(labels: pl.Series, cluster: np.ndarray, is_taken_over: np.ndarray) -> dict[str, int]:
    """A name has the number of the first cluster that it has most labels of, or else one that no cluster has."""
    numbers: dict[str, int] = {}
    for number in np.flatnonzero(is_taken_over).tolist():
        if number != RARE:
            numbers.setdefault(labels.filter(cluster == number).mode().min(), number)  # type: ignore[arg-type]
    others = [name for name in labels.unique(maintain_order=True) if name not in numbers]
    return numbers | {name: number for number, name in enumerate(others, len(is_taken_over))}
