"""Usage clusters: fitted once over all periods, named by their typical words or by the user."""

from pathlib import Path

import numpy as np
import polars as pl

from diachrony.analyses.terms.carried import carried_fit
from diachrony.analyses.terms.encoding.cache import UsageVectors
from diachrony.analyses.terms.fits import cached_fit
from diachrony.analyses.terms.usages import Usages, contexts_of
from diachrony.analysis import generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.passages import around, passages
from diachrony.corpus.search.query import Hits
from diachrony.corpus.store.fields import offer_names, read_names
from diachrony.corpus.store.files import key
from diachrony.corpus.store.integrity import cached_frame, read_checked, write_checked
from diachrony.corpus.words.languages import stop_words
from diachrony.stats import clustering
from diachrony.stats.information import sum_rows
from diachrony.stats.sampling import quota, ranges, sample_by_group
from diachrony.stats.shift import cluster_counts

_REACH, _TYPICAL_WORDS, _EXAMPLES, _MAP_USAGES = 8, 10, 4, 1200
_AFFINITY_SHARE, _AFFINITY_LEAST = 0.25, 400


def affinity_clusters(usages: Usages, vectors: np.ndarray, cap: int, seed: int) -> tuple[np.ndarray | None, list[str]]:
    """Affinity propagation on a quarter of each period's usages, at least 400 where there are so many, under a cap."""
    period = usages.period
    sizes, notes = np.bincount(period), []
    wanted = np.minimum(sizes, np.maximum(np.ceil(sizes * _AFFINITY_SHARE), _AFFINITY_LEAST)).astype(np.int64)
    random = generator(seed, 5)
    sample = sample_by_group(period, np.minimum(wanted, quota(wanted, cap)), random)
    if wanted.sum() > cap:
        notes.append(
            f"Affinity propagation found its exemplars among {len(sample):,} usages, where its rule asks for "
            f"{wanted.sum():,} (--affinity-cap). The others went to their nearest exemplar."
        )
    labels = cached_fit(usages.corpus.store, clustering.affinity_propagation, vectors, sample, random)
    if not len(labels):
        return None, ["Affinity propagation did not converge, so it gives no clusters and its measures are empty."]
    return labels, notes


def typical_words(corpus: Corpus, hits: Hits, labels: np.ndarray) -> list[str]:
    """For each cluster, the content words near the term that mark it out. A document counts once for a word."""
    words = corpus.column("standard")
    low, high = around(corpus, hits, _REACH, in_sentence=True)
    positions, usage = ranges(low, high - low), np.repeat(np.arange(len(hits)), high - low)
    outside = (positions < hits.start[usage]) | (positions >= (hits.start + hits.length)[usage])
    ids = words.ids[positions]
    own = np.isin(ids, words.ids[hits.start])
    near = pl.DataFrame({"word": words.names.gather(ids), "cluster": labels[usage], "document": hits.document[usage]})
    near = near.filter(outside & ~own & words.is_content(stop_words(corpus.language))[ids]).unique()
    names, numbers = np.unique(near["word"].to_numpy().astype(object), return_inverse=True)
    counts = cluster_counts(near["cluster"].to_numpy(), numbers, int(labels.max()) + 1, len(names))
    scores = np.where(
        counts >= np.minimum(2, counts.max(axis=1, keepdims=True, initial=1)), clustering.keyness(counts), -1
    )
    order = np.argsort(-scores, axis=1, kind="stable")[:, :_TYPICAL_WORDS]
    return [", ".join(names[best[row[best] >= 0]]) for row, best in zip(scores, order, strict=True)]


def _default_names(words: list[str]) -> list[str]:
    return [f"{number}: {', '.join(each.split(', ')[:3])}".rstrip(": ") for number, each in enumerate(words, 1)]


def describe(usages: Usages, labels: np.ndarray, names: list[str] | None = None) -> pl.DataFrame:
    words, sizes = typical_words(usages.corpus, usages.hits, labels), np.bincount(labels)
    pairs = np.unique(np.stack([labels, usages.hits.document]), axis=1)
    table = {"cluster": np.arange(1, len(sizes) + 1), "name": names or _default_names(words), "n_usages": sizes}
    return pl.DataFrame({**table, "n_documents": np.bincount(pairs[0]), "share": sizes / sizes.sum(), "words": words})


def k_means_clusters(
    usages: Usages, vectors: np.ndarray, query: str, stored: UsageVectors, k: int, seed: int
) -> tuple[np.ndarray, Path, list[str]]:
    """Each usage's cluster, the clusters' file of names, and notes.

    Another processor, precision or release may divide the same usages differently. So every fit is stored, and one
    that the user has named takes the place of one that has no names.
    """
    # A usage is known by its print, which no correction of the standard forms changes.
    corpus, printed = usages.corpus, [each.key for each in contexts_of(usages.corpus, usages.hits, standard=False)]
    keys = pl.DataFrame({"key": printed})
    labels = cached_fit(corpus.store, clustering.k_means, vectors, k, generator(seed, 4))

    def name_for(usage_keys: list[str]) -> str:
        return key(query, stored.recipe.model.identity, stored.recipe.layers, k, seed, sorted(usage_keys))

    def as_table(labels: np.ndarray) -> pl.DataFrame:
        return keys.with_columns(cluster=labels + 1).unique("key", keep="first").sort("key")

    folder, table = corpus.path / "models" / "clusters" / name_for(printed), as_table(labels)
    if not any(folder.glob("[0-9a-f]*")) and (carried := carried_fit(usages, printed, vectors, stored, k, name_for)):
        write_checked(as_table(carried[1]), folder / f"{carried[0]}.parquet")
    own = folder / f"{key(folder.name, table['cluster'].to_list())}.parquet"
    cached_frame(own, lambda: table)
    files = {fit: corpus.path / "names" / f"clusters-{fit.stem}.csv" for fit in sorted(own.parent.glob("[0-9a-f]*"))}
    chosen = next((fit for fit in [own, *files] if read_names(files[fit])), own)
    if chosen == own:
        return labels, files[own], []
    earlier = keys.join(read_checked(chosen), on="key", how="left", maintain_order="left")["cluster"].to_numpy() - 1
    note = f"These clusters are an earlier fit to the same usages, because it has names. They are in {files[chosen]}"
    return earlier, files[chosen], [note]


def named(usages: Usages, labels: np.ndarray, path: Path) -> tuple[np.ndarray, pl.DataFrame]:
    """The clusters as the user has named them in the file `path`, and each usage's row in that table.

    Those of one name are merged under the lowest of their numbers, so that no other cluster's number moves.
    """
    fitted = describe(usages, labels)
    offer_names(path, fitted.select(kind=pl.lit("cluster"), key=pl.col("cluster").cast(pl.String), words="words"))
    given = read_names(path).get("cluster", {})
    names = [given.get(str(number), default) for number, default in fitted.select("cluster", "name").rows()]
    distinct = list(dict.fromkeys(names))
    merged = np.array([distinct.index(name) for name in names])
    table = describe(usages, merged[labels], distinct) if given else fitted
    members = [np.flatnonzero(merged == each) + 1 for each in range(len(distinct))]
    return merged[labels], table.with_columns(
        cluster=np.array([own[0] for own in members]),
        fitted_clusters=pl.Series([" ".join(map(str, own)) for own in members]),
        is_named=pl.Series([str(own[0]) in given for own in members]),
    )


def examples(usages: Usages, vectors: np.ndarray, labels: np.ndarray, numbers: pl.Series) -> pl.DataFrame:
    """The usages nearest to each cluster's centre, each from another document, in order of date."""
    centres = sum_rows(labels, vectors, int(labels.max()) + 1) / np.bincount(labels)[:, None]
    distance = np.concatenate(
        [
            np.linalg.norm(vectors[rows] - centres[labels[rows]], axis=1)
            for rows in np.array_split(np.arange(len(labels)), 16)
        ]
    )
    table = pl.DataFrame(
        {"cluster": numbers.gather(labels), "document": usages.hits.document, "distance": distance}
    ).with_row_index()
    table = table.sort("distance", "index").unique(["cluster", "document"], keep="first", maintain_order=True)
    best = table.filter(pl.int_range(pl.len()).over("cluster") < _EXAMPLES).sort("cluster", "index")
    return best.select("cluster").hstack(passages(usages.corpus, usages.hits[best["index"].to_numpy()]))


def shares_over_time(usages: Usages, period: np.ndarray, labels: np.ndarray, kinds: pl.DataFrame) -> pl.DataFrame:
    """How the usages of each period divide among `kinds`, a table with a row for each label."""
    counts = cluster_counts(period, labels, len(usages.periods), kinds.height)
    grid = usages.periods.frame.join(kinds, how="cross", maintain_order="left_right").with_columns(count=counts.ravel())
    return grid.with_columns(share=pl.col("count") / pl.col("count").sum().over("start"))


def usage_map(usages: Usages, vectors: np.ndarray, labels: np.ndarray, kinds: pl.DataFrame, seed: int) -> pl.DataFrame:
    random, period = generator(seed, 6), usages.period
    taken = sample_by_group(period, quota(np.bincount(period), _MAP_USAGES), random)
    x, y = cached_fit(usages.corpus.store, clustering.plane, vectors[taken], random).T.round(3)
    points = pl.DataFrame({"x": x, "y": y}).hstack(kinds.select("cluster", "name")[labels[taken]])
    return points.hstack(passages(usages.corpus, usages.hits[taken], 14))
