"""Can the expansion of the word vectors find a specialisation that is there?

Philtrans is dated at random, and each text is given one of eight fields. As time goes on, more of a text's content
words give way to its field's own word of like frequency, so that the words of different fields stop meeting.
"""

import numpy as np
import polars as pl
from common import SCRATCH, SOURCES, data, table

import diachrony as dy
from diachrony.corpus.words.languages import stop_words

N_FIELDS, N_TEXTS, LONGEST, N_PERIODS = 8, 1500, 2000, 6


def specialised(texts, final_share, random):
    """In the last period, a `final_share` of the content words keeps to its field."""
    tokens = texts.with_columns(word=pl.col("text").str.to_lowercase().str.extract_all(r"\p{L}+|\.").list.head(LONGEST))
    tokens = tokens.select("id", "period", "field", "word").explode("word")
    content = tokens.filter(~pl.col("word").is_in([*stop_words("en"), "."]))["word"].value_counts()
    ranked = content.sort("count", "word", descending=[True, False]).with_row_index("rank")
    partners = ranked.select(block=pl.col("rank") // N_FIELDS, field=pl.col("rank") % N_FIELDS, partner="word")
    tokens = tokens.join(
        ranked.select("word", block=pl.col("rank") // N_FIELDS), on="word", how="left", maintain_order="left"
    )
    tokens = tokens.join(partners, on=["block", "field"], how="left", maintain_order="left")
    keeps_to_field = pl.Series(random.random(tokens.height)) < final_share * pl.col("period") / (N_PERIODS - 1)
    tokens = tokens.with_columns(word=pl.coalesce(pl.when(keeps_to_field).then("partner"), "word"))
    joined = tokens.group_by("id", maintain_order=True).agg(
        year=1800 + 10 * pl.col("period").first(), text=pl.col("word").str.join(" ")
    )
    return joined.drop("id")


def trial(texts, final_share, random):
    corpus = dy.ingest(
        specialised(texts, final_share, random), out=SCRATCH / f"specialised-{final_share}", replace=True
    )
    result = dy.vectors(corpus, period=10, controls=5)
    last, claim = result.timeline.row(-1, named=True), result.claims.filter(subject="mean_distance").row(0, named=True)
    return (
        f"{final_share:.0%}",
        *(f"{value:.3f}" for value in (last["mean_distance"], last["mean_distance_floor"], claim["q"])),
        claim["verdict"],
    )


if __name__ == "__main__":
    random = np.random.default_rng(0)
    texts = pl.read_parquet(data(SOURCES["philtrans"]), columns=["text"]).sample(N_TEXTS, seed=0).with_row_index("id")
    texts = texts.with_columns(
        period=random.permutation(N_TEXTS) % N_PERIODS, field=random.integers(N_FIELDS, size=N_TEXTS, dtype=np.uint32)
    )
    headings = ["kept to a field in the end", "last mean distance", "floor", "q", "verdict"]
    table(headings, (trial(texts, share, random) for share in (0, 0.25, 0.5, 1)))
