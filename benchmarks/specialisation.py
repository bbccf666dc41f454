"""Can the expansion of the word vectors find a specialisation that is there?

Philtrans is dated at random, and each text is given one of four fields. Each content word is split into four synonyms.
At first every field uses them alike. As time goes on, each field keeps more to its own, so that the synonyms part and
the words of different fields stop meeting. No word's frequency changes.
"""

import numpy as np
import polars as pl
from common import SCRATCH, SOURCES, data, table

import diachrony as dy
from diachrony.corpus.words.languages import stop_words

ENDINGS = ("xa", "xe", "xi", "xo")
N_FIELDS, N_TEXTS, LONGEST, N_PERIODS = len(ENDINGS), 1500, 2000, 6
SYNONYMS = ["water" + ending for ending in ENDINGS[:2]]
PLANTS = {
    "none": np.zeros(N_PERIODS),
    "a trend to half": np.linspace(0, 0.5, N_PERIODS),
    "a trend to all": np.linspace(0, 1, N_PERIODS),
    "a step to all": np.arange(N_PERIODS) >= N_PERIODS // 2,
}


def specialised(texts, shares, random):
    """`shares` says for each period how many of the content words keep to their field."""
    tokens = texts.with_columns(word=pl.col("text").str.to_lowercase().str.extract_all(r"\p{L}+|\.").list.head(LONGEST))
    tokens = tokens.select("id", "period", "field", "word").explode("word")
    keeps_to_field = pl.Series(random.random(tokens.height)) < pl.Series(shares[tokens["period"].to_numpy()])
    any_field = pl.Series(random.integers(N_FIELDS, size=tokens.height))
    ending = pl.when(keeps_to_field).then("field").otherwise(any_field).replace_strict(dict(enumerate(ENDINGS)))
    is_content = ~pl.col("word").is_in([*stop_words("en"), "."])
    tokens = tokens.with_columns(word=pl.when(is_content).then(pl.col("word") + ending).otherwise("word"))
    joined = tokens.group_by("id", maintain_order=True).agg(
        year=1800 + 10 * pl.col("period").first(), text=pl.col("word").str.join(" ")
    )
    return joined.drop("id")


def trial(texts, name, random):
    corpus = dy.ingest(specialised(texts, PLANTS[name], random), out=SCRATCH / f"specialised {name}", replace=True)
    result = dy.vectors(corpus, word=SYNONYMS, period=10, controls=5)
    cells = [name]
    for subject, curve, measure in (
        ("mean_distance", result.timeline, "mean_distance"),
        (" – ".join(SYNONYMS), result.pairs, "distance"),
    ):
        claim = result.claims.filter(subject=subject).row(0, named=True)
        cells.append(f"{curve[measure][-1]:.3f} against {curve[f'{measure}_floor'][-1]:.3f}")
        cells.append(f"{claim['shape'] or claim['verdict']}, q = {claim['q']:.3f}")
    return cells


if __name__ == "__main__":
    random = np.random.default_rng(0)
    texts = pl.read_parquet(data(SOURCES["philtrans"]), columns=["text"]).sample(N_TEXTS, seed=0).with_row_index("id")
    texts = texts.with_columns(
        period=random.permutation(N_TEXTS) % N_PERIODS, field=random.integers(N_FIELDS, size=N_TEXTS)
    )
    headings = ["plant", "mean distance at the end", "claim", "two synonyms", "claim"]
    table(headings, (trial(texts, name, random) for name in PLANTS))
