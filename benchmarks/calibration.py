"""Real texts with random dates must show no change, and a change planted in them must be found at its date."""

import re
import sys

import numpy as np
import polars as pl
from common import SCRATCH, SOURCES, TINY_ENCODER, data, table

import diachrony as dy

SWAPS = {"water": "time", "iron": "letter", "moon": "blood"}
DATINGS, MEASURES = 5, ("prt", "apd", "jsd", "aid", "entropy")


def build(name, texts, years):
    return dy.ingest(pl.DataFrame({"year": years, "text": texts}), out=SCRATCH / f"calibration-{name}", replace=True)


def false_alarms(texts, random):
    """Neighbouring years are compared, over several datings. In the second case half the years' texts are cut to a
    quarter, at a random place."""
    quarters = [text[(start := random.integers(len(text) * 3 // 4 + 1)) : start + len(text) // 4] for text in texts]
    for name, odd_texts in (("equal", texts), ("unequal", quarters)):
        found = []
        for _ in range(DATINGS):
            years = 1700 + random.permutation(len(texts)) % 101
            corpus = build(name, [pair[year % 2] for year, *pair in zip(years, texts, odd_texts, strict=True)], years)
            change = dy.divergence(corpus, unit="word", window=1, step=1).timeline
            options = {"model": TINY_ENCODER, "all_usages": True, "heads": False, "affinity_cap": 0, "shuffles": 999}
            term = dy.term(corpus, "water", period=1, **options).timeline
            found.append([change["future_p"], change["past_p"], *(term[f"{each}_p"] for each in MEASURES)])
        columns = [pl.concat(each) for each in zip(*found, strict=True)]
        yield f"{name} lengths", *(f"{(column < 0.05).mean():.1%} of {column.count()}" for column in columns)


def planted(texts, random):
    years, swaps = (
        1700 + random.permutation(len(texts)) % 60,
        SWAPS | {second: first for first, second in SWAPS.items()},
    )
    pattern = re.compile(rf"\b(?:{'|'.join(swaps)})\b", re.IGNORECASE)
    swapped = [
        pattern.sub(lambda word: swaps[word[0].lower()], text) if year >= 1730 else text
        for text, year in zip(texts, years, strict=True)
    ]
    corpus = build("swapped", swapped, years)
    respelled = [
        text.replace(" which ", " wch ").replace(" that ", " yt ") if year >= 1730 else text
        for text, year in zip(texts, years, strict=True)
    ]
    print("'which' and 'that' are spelled 'wch' and 'yt' from 1730 on.")
    print("Divergence:", dy.divergence(build("respelled", respelled, years), unit="word").findings[0])
    print("From 1730 on, these words change places:", SWAPS)
    print("Term:", dy.term(corpus, "water", period=10, model=TINY_ENCODER, heads=False).findings[1])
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
