"""Which senses a word has, and which of them a usage belongs to. Senses are numbered from 1."""

from dataclasses import dataclass

import numpy as np
from scipy import special
from scipy.cluster import hierarchy
from scipy.spatial import distance

from diachrony.analysis import MIN_DOCUMENTS
from diachrony.stats.sampling import sample_by_group

# The number of a usage that is like none of the senses.
RARE = 0
_MOST_CLUSTERED, _LEAST_SHARE, _EXEMPLARS, _NEAREST = 4000, 0.02, 40, 3
# A lead of this much in cosine makes a sense e times as likely as the next.
_TEMPERATURE = 0.07
_ROWS_AT_ONCE = 10_000


def _tree(directions: np.ndarray, method: str) -> np.ndarray:
    distances = (1 - directions @ directions.T).clip(min=0)
    return hierarchy.linkage(distance.squareform(distances, checks=False), method)


def discover(directions: np.ndarray, documents: np.ndarray, cut: float, random: np.random.Generator) -> np.ndarray:
    """Each usage's sense, the commonest first, by average linkage down to a mean cosine of `cut`.

    A cluster is a sense if it is the largest, or has 2% of the usages in several documents. Other usages are `RARE`,
    and so are those beyond the sample that is clustered.
    """
    senses = np.full(len(directions), RARE)
    sample = sample_by_group(senses, _MOST_CLUSTERED, random)
    if len(sample) < 2:
        return senses + 1
    cluster = hierarchy.fcluster(_tree(directions[sample], "average"), 1 - cut, "distance") - 1
    sizes, n_documents = np.bincount(cluster), np.bincount(np.unique([cluster, documents[sample]], axis=1)[0])
    is_sense = (sizes >= _LEAST_SHARE * len(sample)) & (n_documents >= MIN_DOCUMENTS)
    is_sense[sizes.argmax()] = True
    order, numbers = np.argsort(-sizes, kind="stable"), np.full(len(sizes), RARE)
    numbers[order[is_sense[order]]] = np.arange(is_sense.sum()) + 1
    senses[sample] = numbers[cluster]
    return senses


def smaller_half(directions: np.ndarray) -> np.ndarray:
    """Which usages lie in the smaller of the two most compact parts that they fall into."""
    is_second = hierarchy.fcluster(_tree(directions, "ward"), 2, "maxclust") == 2
    return ~is_second if is_second.mean() > 0.5 else is_second


def exemplars(senses: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The places of some usages of each sense, which then stand for it."""
    chosen = sample_by_group(senses, _EXEMPLARS, random)
    return chosen[senses[chosen] != RARE]


@dataclass(frozen=True)
class Classifier:
    """A usage is as like a sense as it is like that sense's three nearest exemplars. `senses` has one for each."""

    exemplars: np.ndarray
    senses: np.ndarray
    cut: float

    def classify(self, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each usage's sense, and a confidence from 0 to 1, which says how far that sense leads the others."""
        numbers = np.append(RARE, np.unique(self.senses))
        parts = np.array_split(directions, len(directions) // _ROWS_AT_ONCE + 1)
        likeness = np.concatenate([self._likeness(part @ self.exemplars.T) for part in parts])
        return numbers[likeness.argmax(axis=1)], special.softmax(likeness / _TEMPERATURE, axis=1).max(axis=1)

    def _likeness(self, cosines: np.ndarray) -> np.ndarray:
        """(usages, 1 + senses), with the `cut` in the place of `RARE`."""
        nearest = [np.sort(cosines[:, self.senses == each])[:, -_NEAREST:] for each in np.unique(self.senses)]
        return np.column_stack([np.full(len(cosines), self.cut), *(each.mean(axis=1) for each in nearest)])

    def left_out(self, places: np.ndarray) -> np.ndarray:
        """The sense that each of some exemplars would get if it were none."""
        found = []
        for place in places:
            others = np.arange(len(self.senses)) != place
            without = Classifier(self.exemplars[others], self.senses[others], self.cut)
            found.append(without.classify(self.exemplars[[place]])[0][0])
        return np.array(found, np.int64)
