"""What the chains say of the whole space and of chosen words. Each curve's floor is that of the control chains."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.vectors.chains import Space
from diachrony.analyses.vectors.spaces import Spaces
from diachrony.analysis import generator
from diachrony.corpus.search.matching.parsing import in_any_spelling
from diachrony.corpus.search.query import search
from diachrony.stats import geometry

_PAIRS, _SAMPLED_WORDS, _CONTENT_WORDS, _NEIGHBOURS, _MEMBERS, _NEIGHBOURHOODS = 2000, 1000, 2000, 10, 30, 1000
KINDS = ("mean", "vocabulary", "function", "content", "persistent")
Measure = Callable[[Space], dict[str, np.ndarray]]


@dataclass(frozen=True)
class Measured:
    """A table with a row for each period and row of `keys`. `curves` has measures as (chains, periods, keys)."""

    table: pl.DataFrame
    keys: pl.DataFrame
    curves: dict[str, np.ndarray]

    def with_columns(self, *columns: Any, **named: Any) -> Measured:
        return Measured(self.table.with_columns(*columns, **named), self.keys, self.curves)


def over_time(spaces: Spaces, keys: pl.DataFrame, measure: Measure, floored: tuple[str, ...]) -> Measured:
    """What `measure` gives for each period and row of `keys`, with floors for the columns `floored`."""
    found = [[measure(space) for space in chain] for chain in spaces.chains]
    values = {name: np.array([[each[name] for each in chain] for chain in found], np.float64) for name in found[0][0]}
    columns = {}
    for name, array in values.items():
        array[:, ~spaces.usable] = np.nan
        columns[name] = array[0].ravel()
        if name in floored:
            columns[f"{name}_floor"] = array[1:].mean(axis=0).ravel()
            if len(array) > 2:
                columns.update(
                    {f"{name}_low": array[1:].min(axis=0).ravel(), f"{name}_high": array[1:].max(axis=0).ravel()}
                )
    grid = (
        spaces.periods.frame.join(keys, how="cross", maintain_order="left_right")
        if keys.width
        else spaces.periods.frame
    )
    return Measured(grid.with_columns(**columns).fill_nan(None), keys, {name: values[name] for name in floored})


def expansion(spaces: Spaces) -> Measured:
    """Mean distances: of random pairs, of sampled words to all, and among function, content and persistent words."""
    random, persistent = generator(spaces.plan.seed, 11), np.flatnonzero(spaces.persistent)
    first = random.integers(max(len(persistent), 1), size=_PAIRS * (len(persistent) > 1))
    second = (first + random.integers(1, max(len(persistent), 2), size=len(first))) % max(len(persistent), 1)
    sampled = random.permutation(persistent)[:_SAMPLED_WORDS]
    function, shuffled = (
        persistent[~spaces.is_content[persistent]],
        random.permutation(np.flatnonzero(spaces.is_content)),
    )

    def measure(space: Space) -> dict[str, np.ndarray]:
        own = space.of(sampled)
        found = {
            "mean_distance": geometry.distance_of_pairs(space.of(persistent[first]), space.of(persistent[second])),
            "vocabulary_distance": geometry.distance_between(own, space.directions, len(geometry.known(own))),
            "function_distance": geometry.distance_within(space.of(function)),
            "content_distance": geometry.distance_within(
                space.of(shuffled[space.places[shuffled] >= 0][:_CONTENT_WORDS])
            ),
            "persistent_distance": geometry.distance_within(space.of(persistent)),
        }
        return {
            name + end: np.array([value])
            for name, pair in found.items()
            for end, value in zip(("", "_sd"), pair, strict=True)
        }

    names = tuple(f"{kind}_distance" for kind in KINDS)
    table = over_time(spaces, pl.DataFrame(), measure, names)
    return table.with_columns(
        n_documents=spaces.n_documents, n_tokens=spaces.n_tokens, n_words=spaces.has_vector[0].sum(axis=1)
    )


def counts_of(spaces: Spaces, words: list[str]) -> np.ndarray:
    """(periods, words), also for words outside the vocabulary."""
    period, n = spaces.chains[0].period, len(spaces.periods)
    found = [
        spaces.counts[0, :, number]
        if number >= 0
        else np.bincount(period, search(spaces.corpus, in_any_spelling(word)).counts, n)
        for word, number in zip(words, spaces.numbers(words), strict=True)
    ]
    return np.array(found, np.int64).reshape(len(words), n).T


def neighbours(spaces: Spaces, words: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each word's nearest words by period, and the most frequent members of its neighbourhood.

    A word too rare in a period, or in one with too little text, has one row there, with its count and no neighbour.
    """
    numbers, counts, frame = spaces.numbers(words), counts_of(spaces, words), spaces.periods.frame
    nearest, members = [], []
    for period, space in enumerate(spaces.chains[0] if words else []):
        when, size = frame.row(period), max(spaces.n_tokens[period], 1)
        for word, number, count, cosines in zip(
            words, numbers, counts[period].tolist(), space.of(numbers) @ space.directions.T, strict=True
        ):
            if number < 0 or space.places[number] < 0 or not spaces.usable[period]:
                nearest.append((word, *when, None, None, None, count))
                continue
            close = np.flatnonzero(cosines > geometry.RADIUS)[:_MEMBERS]
            members += [
                (
                    word,
                    *when,
                    spaces.words[int(row)],
                    float(cosines[place]),
                    int(space.counts[row]),
                    space.counts[row] / size * 1e6,
                )
                for place, row in zip(close, space.rows[close], strict=True)
            ]
            best = [
                place for place in np.argsort(-cosines, kind="stable")[: _NEIGHBOURS + 1] if space.rows[place] != number
            ]
            nearest += [
                (word, *when, rank, spaces.words[int(space.rows[place])], float(cosines[place]), count)
                for rank, place in enumerate(best[:_NEIGHBOURS], 1)
            ]
    keys: dict[str, Any] = {"word": pl.String, **frame.schema}
    return (
        pl.DataFrame(
            nearest,
            {**keys, "rank": pl.Int64, "neighbour": pl.String, "similarity": pl.Float64, "count": pl.Int64},
            orient="row",
        ).sort("word", maintain_order=True),
        pl.DataFrame(
            members,
            {**keys, "member": pl.String, "similarity": pl.Float64, "count": pl.Int64, "per_million": pl.Float64},
            orient="row",
        ).sort("word", maintain_order=True),
    )


def pairs(spaces: Spaces, words: list[str]) -> Measured:
    """The cosine distance between every two of the words."""
    first, second = np.array(list(combinations(range(len(words)), 2))).T
    numbers, counts, names = spaces.numbers(words), counts_of(spaces, words), pl.Series(words)

    def measure(space: Space) -> dict[str, np.ndarray]:
        return {"distance": 1 - np.einsum("nd,nd->n", space.of(numbers[first]), space.of(numbers[second]))}

    table = over_time(spaces, pl.DataFrame({"first": names[first], "second": names[second]}), measure, ("distance",))
    return table.with_columns(first_count=counts[:, first].ravel(), second_count=counts[:, second].ravel())


def groups(spaces: Spaces, named: dict[str, list[str]]) -> Measured:
    """The mean distance within each group (where `other` is the group itself) and between every two groups."""
    members = {name: np.unique(spaces.numbers(words)) for name, words in named.items()}
    keys = [*((name, name) for name in named), *combinations(named, 2)]

    def measure(space: Space) -> dict[str, np.ndarray]:
        rows = []
        for first, second in keys:
            own, shared = space.of(members[first]), space.of(np.intersect1d(members[first], members[second]))
            rows.append(
                (
                    *geometry.distance_between(own, space.of(members[second]), len(geometry.known(shared))),
                    len(geometry.known(own)),
                )
            )
        return dict(zip(("distance", "distance_sd", "n_words"), np.array(rows).T, strict=True))

    table = over_time(spaces, pl.DataFrame(keys, ["word_group", "other"], orient="row"), measure, ("distance",))
    return table.with_columns(
        pl.col("n_words").cast(pl.Int64),
        tightness=pl.when(pl.col("word_group") == pl.col("other")).then(1 - pl.col("distance")),
    )


def neighbourhoods(spaces: Spaces, words: list[str]) -> Measured:
    numbers = spaces.numbers(words)

    def measure(space: Space) -> dict[str, np.ndarray]:
        if not len(space.rows):
            return dict.fromkeys(("entropy", "n_neighbours"), np.full(len(words), np.nan))
        entropies, sizes = geometry.neighbourhood_entropy(space.of(numbers), space.directions, space.counts[space.rows])
        return {"entropy": entropies, "n_neighbours": sizes - 1}

    table = over_time(spaces, pl.DataFrame({"word": words}, {"word": pl.String}), measure, ("entropy",))
    return table.with_columns(pl.col("n_neighbours").cast(pl.Int64), count=counts_of(spaces, words).ravel())


def neighbourhood_trends(spaces: Spaces) -> pl.DataFrame:
    """Common persistent words, by how much faster their neighbourhood's entropy rises than in the control."""
    words = spaces.words.filter(spaces.persistent & spaces.is_content).head(_NEIGHBOURHOODS)
    table, years = neighbourhoods(spaces, words.to_list()).table, spaces.periods.years[spaces.usable]
    real, control = (
        table[name].to_numpy().reshape(len(spaces.periods), len(words))[spaces.usable]
        for name in ("entropy", "entropy_floor")
    )
    slope, floor = (100 * geometry.slopes(years, each) for each in (real, control))
    columns = {
        "word": words,
        "slope": slope,
        "slope_floor": floor,
        "excess": slope - floor,
        "first_entropy": real[0],
        "last_entropy": real[-1],
    }
    return pl.DataFrame(columns).sort("excess", "word", descending=[True, False])
