"""The analyses of Bizzoni et al. (2020) on the Royal Society Corpus, each beside its floor.

    python examples/royal_society.py SOURCE OUT

SOURCE is the corpus as `diachrony ingest` reads it. OUT gets a folder for each analysis, and `claims.txt` with the
figures that docs/royal-society.md discusses. Finished work is reused, so a second run takes a few minutes.
"""

import sys
from pathlib import Path

import polars as pl

import diachrony as dy
from diachrony.charts.files import render

WORDS = [
    "magnify",
    "glorify",
    "exalt",
    "filling",
    "saturating",
    "packing",
    "assuming",
    "carbonate",
    "current",
    "stream",
]
# Each seed finds other topics, and a verdict should not hang on one of them.
SEEDS = (0, 1, 2)
ENTROPIES = ["topic_entropy", "document_entropy", "document_entropy_weighted", "word_entropy", "word_entropy_weighted"]


def slopes(table, time, names):
    """For each measure and its floor: the first and last value, and the least-squares slope for a century."""
    rows = []
    for name in (each + ending for each in names for ending in ("", "_floor")):
        known = table.drop_nulls(name)
        slope = known.select(100 * pl.cov(time, name) / pl.col(time).var()).item()
        rows.append((name, known[name].first(), known[name].last(), slope))
    return pl.DataFrame(rows, ["measure", "first", "last", "slope"], orient="row")


def divergence_claims(lemmas, grammar):
    for name, result in (("lemmas", lemmas), ("trigrams", grammar)):
        yield f"Trend of {name}", slopes(result.timeline, "date", ["future", "past"])
        yield f"Claims of {name}", result.claims.select("verdict", "date", "sentence")
        peaks = result.peaks.filter(direction="future").drop("direction", "p", "drift", "prominence")
        yield f"Peaks of {name}", peaks
    yield (
        "Highest lemma divergence, 1750-1850",
        lemmas.timeline.filter(pl.col("date").is_between(1750, 1850))
        .top_k(3, by="future")
        .select("date", "^future(|_floor|_excess.*|_ratio.*|_exceptional|_q.*)$"),
    )
    yield "Lemmas at 1791", lemmas.at(1791).group_by("direction").agg(pl.col("feature").head(25).str.join(" "))
    yield (
        "Trigrams at 1771",
        grammar.timeline.filter(pl.col("date").is_between(1767, 1775)).select("date", "^(future|past)(|_floor|_q)$"),
    )
    patterns = ["NN be VBN", "NN IN JJ", "NN IN VBG", "DT NN WDT"]
    yield "The paper's patterns", grammar.follow(patterns).filter(pl.col("date").is_in([1771, 1785]))
    yield (
        "Those that pass the test at 1771",
        grammar.at(1771)
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over("direction"))
        .filter(pl.col("feature").is_in(patterns)),
    )


def tested_slopes(result, names):
    return slopes(result.timeline, "start", names).join(
        result.trends.select("measure", "p", "p_authors"), on="measure", how="left"
    )


def topic_claims(topics):
    yield "Claims of the topics", topics.claims.filter("headline").select("verdict", "sentence")
    yield "Topic entropies", tested_slopes(topics, ENTROPIES)
    yield "Probability and word entropy", topics.correlations.head(1)
    yield "Topics", topics.topics.select("topic", "share", "topic_group", "words")
    for name, table in (("topics", topics.shares), ("groups", topics.group_shares)):
        early = [
            pl.col(each).filter(pl.col("start") < end).mean().alias(f"{each}_before_{end}")
            for end in (1710, 1760)
            for each in ("share", "share_floor")
        ]
        yield f"The early {name}", table.group_by("name").agg(early).top_k(4, by="share_before_1760")
    chemistry = topics.topics.filter(pl.col("words").str.contains(r"\bacid\b"))["topic"].implode()
    rise = topics.shares.filter(pl.col("topic").is_in(chemistry), pl.col("start").is_between(1750, 1820))
    yield "Topics with 'acid'", rise.group_by("start", maintain_order=True).agg(pl.col("share", "share_floor").sum())


def vector_claims(vectors):
    yield (
        "Claims of the vectors",
        vectors.claims.filter(pl.col("verdict") != "untestable").select("verdict", "sentence"),
    )
    kinds = ("mean", "vocabulary", "function", "content", "persistent")
    yield (
        "Expansion",
        slopes(vectors.timeline.filter(pl.col("start") < 1920), "start", [f"{kind}_distance" for kind in kinds]),
    )
    for first, second in (
        ("magnify", "glorify"),
        ("magnify", "exalt"),
        ("filling", "saturating"),
        ("saturating", "packing"),
        ("current", "stream"),
    ):
        pair = vectors.pairs.filter(first=first, second=second).drop_nulls("distance")
        yield f"{first} and {second}", pair.select("start", "distance", "distance_floor", "first_count", "second_count")
    for word in ("assuming", "carbonate"):
        yield (
            f"Neighbourhood of {word}",
            vectors.neighbourhoods.filter(word=word).drop_nulls("entropy").drop("end", "word"),
        )


def main(source, out):
    corpus = dy.ingest(source, out=out / "corpus")
    results = {
        "info": dy.info(corpus, period=10),
        "lemmas": dy.divergence(corpus, unit="lemma"),
        "trigrams": dy.divergence(corpus, unit="pos3", top=100),
        "entropy": dy.entropy(corpus, period=10),
        **{f"topics-{seed}": dy.topics(corpus, period=10, seed=seed) for seed in SEEDS},
        "vectors": dy.vectors(corpus, word=WORDS, period=10, controls=5),
    }
    for name, result in results.items():
        result.save(out / name)
    for name, figure in (
        ("lemmas", "divergence"),
        ("trigrams", "divergence"),
        ("topics-0", "shares"),
        ("topics-0", "entropy"),
        ("vectors", "word-classes"),
    ):
        (out / f"{name}-{figure}.png").write_bytes(
            render(results[name].section.figures[figure].specification, "png", 110)
        )
    claims = [
        *divergence_claims(results["lemmas"], results["trigrams"]),
        ("Claims of entropy", results["entropy"].claims.select("verdict", "sentence")),
        ("Unigram entropy", tested_slopes(results["entropy"], ["entropy"])),
        *(
            (f"{title}, seed {seed}", table)
            for seed in SEEDS
            for title, table in topic_claims(results[f"topics-{seed}"])
        ),
        *vector_claims(results["vectors"]),
    ]
    with pl.Config(
        tbl_rows=60,
        tbl_cols=20,
        fmt_str_lengths=400,
        tbl_width_chars=200,
        float_precision=4,
        tbl_formatting="ASCII_MARKDOWN",
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
    ):
        (out / "claims.txt").write_text("\n\n".join(f"{title}\n{table}" for title, table in claims), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
