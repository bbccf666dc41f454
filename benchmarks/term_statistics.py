"""A term's statistics on made-up vectors: PRT's test beside plain NumPy's, and all at the paper's size."""

import resource
import shutil
from dataclasses import fields

import numpy as np
import polars as pl
from common import SCRATCH, TINY_ENCODER, table, timed

import diachrony as dy
from diachrony.analyses.terms.encoding.cache import UsageVectors
from diachrony.analyses.terms.encoding.choice import choose_recipe
from diachrony.analyses.terms.trace import Settings, Trace
from diachrony.analyses.terms.usages import contexts_of, find_usages
from diachrony.api.calls import defaults_of
from diachrony.inference.chance import Chance
from diachrony.inference.comparisons import compare_usages
from diachrony.stats.shift import prt

SHUFFLES = 100_000


def usage_vectors(n, random):
    centres = random.normal(size=(20, 768)).astype(np.float32)
    return 2 + centres[random.integers(20, size=n)] + random.standard_normal((n, 768), np.float32)


def plain_numpy(vectors, document, later, random):
    """The p-value of flipping the signs of documents, from their table of products, a thousand draws at a time."""
    centred = (vectors - vectors.mean(axis=0)) * np.where(later, 1 / later.sum(), -1 / (~later).sum())[:, None]
    sums = np.add.reduceat(centred, np.flatnonzero(np.diff(document, prepend=-1))).astype(np.float32)
    products, hits = sums @ sums.T, 0
    np.fill_diagonal(products, 0)
    for _ in range(SHUFFLES // 1000):
        signs = (random.integers(2, size=(1000, len(sums)), dtype=np.int8) * 2 - 1).astype(np.float32)
        hits += (np.einsum("sd,sd->s", signs @ products, signs) >= products.sum()).sum()
    return (hits + 1) / (SHUFFLES + 1)


def shuffling(n_usages, n_documents, random):
    vectors, document = usage_vectors(n_usages, random), np.sort(random.integers(n_documents, size=n_usages))
    later = document >= n_documents // 2
    chance = Chance(document, None, SHUFFLES, 0, later)
    ours, test = timed(lambda: compare_usages(prt(vectors, later), later, chance, random))
    plain, p = timed(plain_numpy, vectors, document, later, random)
    return f"{n_usages:,} usages in {n_documents} documents", ours, plain, plain / ours, f"{test.p:.3f} / {p:.3f}"


def paper_size(random):
    """126,540 usages in 41,786 documents over 99 years, growing as the paper's corpus does."""
    years = 1924 + np.floor(99 * np.sqrt(random.random(41_786))).astype(int)
    weights = random.pareto(2, len(years))
    counts = 1 + random.multinomial(126_540 - len(years), weights / weights.sum())
    words = ["photon", "state", "level", "meson", "pion", "correction"]
    texts = [" ".join(f"A virtual {word} is seen." for word in random.choice(words, n)) for n in counts]
    corpus = dy.ingest(pl.DataFrame({"year": years, "text": texts}), out=SCRATCH / "paper-size", replace=True)
    usages = find_usages(corpus, "virtual", period=1, most=None, min_usages=10, seed=0)
    options = {**defaults_of("term"), "query": "virtual", "shuffles": SHUFFLES, "heads": False}
    settings = Settings(**{each.name: options[each.name] for each in fields(Settings)})
    vectors = usage_vectors(len(usages.hits), random)
    recipe = choose_recipe(corpus, TINY_ENCODER, "last4", "float32")
    unencoded = UsageVectors(corpus, recipe, contexts_of(corpus, usages.hits), words=True)
    shutil.rmtree(corpus.store.layer("fits"), ignore_errors=True)
    chance, no_breaks = Chance.of(corpus, settings), np.array([], "M8[D]")
    seconds, _ = timed(lambda: dict(Trace(usages, vectors, chance, settings, unencoded, no_breaks).analysis().tables))
    print(
        f"All statistics for {len(usages.hits):,} usages over {len(usages.periods)} years, with {SHUFFLES:,} "
        f"shuffles: {seconds:.0f} s",
        end="",
    )
    print(f" and {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB.")


if __name__ == "__main__":
    random = np.random.default_rng(0)
    rows = [shuffling(*size, random) for size in ((1144, 181), (2600, 850))]
    table(["100,000 draws for PRT", "Diachrony (s)", "NumPy (s)", "lead", "p"], rows)
    paper_size(random)
