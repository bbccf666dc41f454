"""Help to judge a model: how its topics hang together, how coherent each is, and how well each recurs."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist

from diachrony.stats.clustering import by_size
from diachrony.stats.shift import unit_length

DISTANCES = {"pearson": "correlation", "jensen-shannon": "jensenshannon"}


def tree(mixtures: np.ndarray, distance: str) -> np.ndarray:
    """SciPy's linkage of the topics, by average distance between their distributions over the documents."""
    distances = np.nan_to_num(pdist((mixtures / mixtures.sum(axis=0)).T, DISTANCES[distance]), nan=1.0)
    return hierarchy.linkage(distances, "average")


def cut(linkage: np.ndarray, n_groups: int) -> np.ndarray:
    """Each topic's group, from 0."""
    return by_size(hierarchy.cut_tree(linkage, min(n_groups, len(linkage) + 1))[:, 0])


def branches(linkage: np.ndarray) -> tuple[np.ndarray, pl.DataFrame]:
    """Each topic's place among the leaves, and each join with the places and heights of its two branches."""
    places = list(np.argsort(hierarchy.leaves_list(linkage)).astype(float))
    heights, rows = [0.0] * len(places), []
    for first, second, height, _ in linkage.tolist():
        rows.append((places[int(first)], heights[int(first)], places[int(second)], heights[int(second)], height))
        places.append((rows[-1][0] + rows[-1][2]) / 2)
        heights.append(height)
    columns = ["first_place", "first_distance", "second_place", "second_distance", "distance"]
    return np.array(places[: len(linkage) + 1], np.int64), pl.DataFrame(rows, columns, orient="row")


def coherence(presence: sparse.csc_array) -> float:
    """Mean normalised pointwise mutual information (Bouma 2009) of some words, from (texts, words) of 0 and 1."""
    together = (presence.T @ presence).toarray() / presence.shape[0]
    first, second = np.triu_indices(len(together), 1)
    joint, alone = together[first, second], np.diag(together)
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.log(joint / (alone[first] * alone[second])) / -np.log(joint)
    return float(np.select([joint == 0, joint == 1], [-1.0, 0.0], scores).mean()) if len(joint) else float("nan")


def recurrence(counts: np.ndarray, others: list[np.ndarray]) -> np.ndarray:
    """For each topic, the mean cosine to its partner in other models, when topics are paired one to one."""
    found = []
    for other in others:
        cosines = unit_length(counts.T.astype(np.float32)) @ unit_length(other.T.astype(np.float32)).T
        found.append(cosines[linear_sum_assignment(cosines, maximize=True)])
    return np.array(found, np.float64).mean(axis=0) if found else np.full(counts.shape[1], np.nan)
