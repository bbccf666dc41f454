"""Named clusters from a corpus of format version 1, whose sentences and matches may differ a little from today's."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from diachrony.analyses.terms.encoding.cache import UsageVectors
from diachrony.analyses.terms.encoding.encoder import Context
from diachrony.analyses.terms.usages import Usages
from diachrony.corpus.search.passages import excerpts
from diachrony.corpus.store import carrying
from diachrony.corpus.store.integrity import read_checked
from diachrony.stats.information import sum_rows

_LEAST_FOUND, _LEAST_DOCUMENTS, _SPELLINGS_SAMPLED = 0.9, 0.5, 50_000


def carried_fit(
    usages: Usages,
    keys: list[str],
    vectors: np.ndarray,
    stored: UsageVectors,
    k: int,
    name_for: Callable[[list[str]], str],
) -> tuple[str, np.ndarray] | None:
    """The name of the named fit that these settings gave in version 1, and each of today's usages' cluster in it.

    `keys` are today's usages', and `name_for` gives the folder's name for fits to the usages with some keys.
    A usage that the fit did not have goes to the cluster with the nearest centre.
    """
    corpus = usages.corpus
    fits = {path: read_checked(path) for path in sorted((corpus.path / carrying.CLUSTERS).glob("fits/*/[0-9a-f]*"))}
    fits = {path: fit for path, fit in fits.items() if fit["cluster"].n_unique() <= k}
    if not fits:
        return None
    earlier = _earlier_usages(usages, {each for fit in fits.values() for each in fit["key"]})
    matching = [path for path, fit in fits.items() if _is_same_run(usages, path, fit, earlier, k, name_for)]
    if not matching:
        return None
    chosen = min(matching, key=lambda path: abs(fits[path].height - len(set(keys))))
    labels = {each: cluster - 1 for each, cluster in fits[chosen].select("key", "cluster").rows()}
    contexts = {context.key: context for context, _ in earlier if context.key in labels}
    known = UsageVectors(corpus, stored.recipe, list(contexts.values()), words=True).vectors()
    members = np.array([labels[each] for each in contexts])
    sizes = np.bincount(members)
    centres = sum_rows(members, known, len(sizes)) / np.maximum(sizes, 1)[:, None]
    distances = np.where(sizes > 0, (centres**2).sum(axis=1), np.inf) - 2 * vectors @ centres.T
    nearest = distances.argmin(axis=1).tolist()
    return chosen.stem, np.array([labels.get(each, own) for each, own in zip(keys, nearest, strict=True)])


def _earlier_usages(usages: Usages, keys: set[str]) -> list[tuple[Context, str]]:
    """The usages with these keys in the chosen documents' old sentences, each with its document's digest."""
    matches, corpus = usages.matches, usages.corpus
    hits = matches.hits(np.unique(np.linspace(0, len(matches) - 1, _SPELLINGS_SAMPLED).astype(np.int64)))
    printed = (
        excerpts(corpus, hits, hits.start, hits.start + hits.length)["match"].str.replace_all(r"\s+", " ").unique()
    )
    found = []
    for path in sorted((corpus.path / carrying.CLUSTERS).glob("sentences/[0-9a-f]*")):
        table = read_checked(path).join(corpus.documents, on="digest", how="semi", maintain_order="left")
        table = table.with_columns(match=pl.col("sentence").str.extract_many(printed.to_list(), overlapping=True))
        for digest, sentence, spellings in table.filter(pl.col("match").list.len() > 0).rows():
            for spelling in dict.fromkeys(spellings):
                for match in re.finditer(re.escape(spelling), sentence):
                    if (context := Context(sentence, (match.span(),))).key in keys:
                        found.append((context, digest))
    return found


def _is_same_run(
    usages: Usages,
    path: Path,
    fit: pl.DataFrame,
    earlier: list[tuple[Context, str]],
    k: int,
    name_for: Callable[[list[str]], str],
) -> bool:
    """Whether a fit is to about the same usages, and its folder has the name that today's settings give it."""
    keys = set(fit["key"])
    own = [(context.key, digest) for context, digest in earlier if context.key in keys]
    times = Counter(each for each, _ in own)
    n_documents = usages.corpus.documents["digest"].gather(usages.hits.document).n_unique()
    if len(times) < _LEAST_FOUND * len(keys) or len({digest for _, digest in own}) < _LEAST_DOCUMENTS * n_documents:
        return False
    if name_for([each for each in keys for _ in range(times[each] or 1)]) == path.parent.name:
        return True
    # The name counts a repeated sentence each time. How many of its repeats a sample took is not known.
    is_uncertain = usages.most_a_period is not None and max(times.values()) > 1
    return is_uncertain and fit["cluster"].n_unique() == k
