"""Real texts with random dates must show no change, and a change planted in them must be found at its date."""

import sys

import numpy as np
import polars as pl
from common import SCRATCH, SOURCES, data, table

import diachrony as dy

SMALL_ENCODER = "google/bert_uncased_L-2_H-128_A-2"
SWAPS = {"water": "king", "inches": "animals", "sun": "acid"}


def build(name, texts, years):
    return dy.ingest(pl.DataFrame({"year": years, "text": texts}), out=SCRATCH / f"calibration-{name}", replace=True)


def false_alarms(texts, random):
    """Neighbouring years are compared. In the second case every other year's texts are cut to a quarter."""
    for name, kept in (("equal", 1), ("unequal", 4)):
        years = 1700 + random.permutation(len(texts)) % 101
        corpus = build(
            name,
            [text[: len(text) // (kept if year % 2 else 1)] for text, year in zip(texts, years, strict=True)],
            years,
        )
        change = dy.divergence(corpus, unit="word", window=1, step=1).timeline
        term = dy.term(
            corpus, "water", period=1, model=SMALL_ENCODER, all_usages=True, heads=False, affinity_cap=0, shuffles=999
        ).timeline
        columns = [
            change["future_p"],
            change["past_p"],
            *(term[f"{measure}_p"] for measure in ("prt", "apd", "jsd", "aid", "entropy")),
        ]
        yield f"{name} lengths", *(f"{(column < 0.05).sum()}/{column.count()}" for column in columns)


def planted(texts, random):
    years, swaps = (
        1700 + random.permutation(len(texts)) % 60,
        SWAPS | {second: first for first, second in SWAPS.items()},
    )
    swapped = pl.Series(texts).str.replace_many({f" {first} ": f" {second} " for first, second in swaps.items()})
    corpus = build("swapped", swapped.zip_with(pl.Series(years >= 1730), pl.Series(texts)), years)
    print("Three pairs of words are swapped from 1730 on.")
    print("Divergence:", dy.divergence(corpus, unit="word").findings[0])
    print("Term:", dy.term(corpus, "water", period=10, model=SMALL_ENCODER, heads=False).findings[1])
    print(
        "Scan:", dy.scan(corpus, period=10).words.head(8).select("word", "date", pl.col("score", "q").round(4)).rows()
    )
    print("Scan on random dates, with nothing planted:", dy.scan(build("random", texts, years), period=10).findings)


if __name__ == "__main__":
    texts = pl.read_parquet(data(SOURCES["philtrans"]))["text"].to_list()
    if "planted" not in sys.argv:
        table(
            ["p < .05", "future", "past", "PRT", "APD", "JSD", "AID", "entropy"],
            false_alarms(texts, np.random.default_rng(0)),
        )
    planted(texts, np.random.default_rng(1))
