"""Every example and passage of every verb comes from the span, side and group for which it is cited."""

import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from texts import ENCODER, swapped

import diachrony as dy

selections = st.fixed_dictionaries(
    {
        "by": st.sampled_from([None, "journal"]),
        "start": st.integers(1750, 1760),
        "end": st.integers(1800, 1809),
        "seed": st.integers(0, 99),
    }
)
FIRST_WORDS = ("We", "They", "You")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """One pattern of grammar has other words in each stretch of years, so an example from the wrong one is noticed."""
    texts = swapped("moon", "measured", 6)
    subject = pl.lit(pl.Series(FIRST_WORDS)).gather((pl.col("year") - 1750) // 20)
    n_times = pl.lit(pl.Series(np.random.default_rng(0).poisson(1 + texts["year"].to_numpy() % 20 // 5)))
    thanks = pl.format(" {} thank them.", subject).repeat_by(n_times).list.join("")
    return dy.ingest(texts.with_columns(text=pl.col("text") + thanks), out=tmp_path_factory.mktemp("quoted"), workers=1)


def checked(result, name):
    """The rows of a table of passages, each found in its document at its offset, with that document's fields."""
    documents = result.corpus.documents.select("id", "journal", "subject", year=pl.col("date").dt.year())
    table = result.tables[name]
    rows = table.join(documents, on="id", maintain_order="left").rows(named=True)
    assert len(rows) == table.height > 0
    for row in rows:
        text = result.corpus.text(row["id"])
        assert text[row["offset"] :].startswith(row["match"]) and row["date"] == str(row["year"])
        assert text[: row["offset"]].rstrip().endswith(row["left"].removeprefix("…").strip())
        assert row.get("group") in (None, row["journal"]) and row["source"] == row["journal"]
    return rows


def own(table, row):
    """The part of a table that is about the row's group."""
    return table.filter(pl.col("group").eq_missing(row["group"])) if "group" in table.columns else table


def highest_span(sentence):
    """The years for which a sentence gives its highest level."""
    levels = re.findall(r"([\d,.]+)(?:%| per million| words) in (\d{4})(?:–(\d{4}))?", sentence)
    _, first, last = max(levels, key=lambda level: float(level[0].replace(",", "")))
    return range(int(first), int(last or first) + 1)


@settings(max_examples=6)
@given(selections, st.sampled_from(["word", "phrase", "pos3"]))
def test_divergence_and_compare(corpus, options, unit):
    result = dy.divergence(corpus, unit=unit, step=5, **options)
    for row in checked(result, "passages"):
        assert row["year"] - row["at"] in (range(10) if row["direction"] == "future" else range(-10, 0))
    for row in checked(result, "era_passages"):
        era = own(result.eras, row).row(row["era"] - 1, named=True)
        assert era["start"] <= row["year"] <= era["end"]
    if unit == "pos3":
        texts = [
            (row["date"].year, row["journal"], corpus.text(row["id"])) for row in corpus.documents.rows(named=True)
        ]
        for row in result.features.rows(named=True):
            first = row["date"] - 10 * (row["direction"] == "past")
            window = (
                text for year, group, text in texts if 0 <= year - first < 10 and row.get("group", group) == group
            )
            assert any(row["example"] in text for text in window), row
    for row in checked(dy.compare(corpus, "subject=sky", "subject=body", unit=unit, **options), "passages"):
        assert row["subject"] == {"first": "sky", "second": "body"}[row["direction"]]


@settings(max_examples=4)
@given(selections, st.sampled_from(["oxygen", "they thank", "moon|comet"]))
def test_lookups_and_style(corpus, options, query):
    lines = checked(dy.concordance(corpus, query, limit=None, **options), "lines")
    result = dy.frequency(corpus, query, **options)
    for row in checked(result, "attestations")[:1]:
        assert row["id"] == next(line["id"] for line in lines if line.get("group") == row.get("group"))
    result = dy.style(corpus, period=10, **options)
    for row in checked(result, "passages"):
        claim = own(result.claims, row).filter(subject=row["feature"]).row(0, named=True)
        assert claim["shape"] is None or row["year"] in highest_span(claim["sentence"])


@settings(max_examples=3)
@given(selections)
def test_topics(corpus, options):
    result = dy.topics(corpus, topics=5, iterations=40, period=10, workers=1, **options)
    rows = checked(result, "passages")
    for row in rows:
        name = result.topics["name"][row["topic"] - 1]
        claim = own(result.claims, row).filter(subject=name).row(0, named=True)
        assert claim["shape"] is None or row["year"] in highest_span(claim["sentence"])
        assert row["match"].lower() in result.words.filter(topic=row["topic"])["word"]
    named = result.claims.filter("headline").join(result.topics, left_on="subject", right_on="name")["topic"]
    assert len(named) and all(
        any(re.match(rf"topic-{each}\b", name) for name in result.section.figures) for each in named
    )


@settings(max_examples=2)
@given(selections)
def test_term(corpus, options):
    result = dy.term(
        corpus,
        "current",
        period=10,
        model=ENCODER,
        max_usages=240,
        heads=False,
        affinity_cap=0,
        shuffles=199,
        **options,
    )
    for row in checked(result, "passages"):
        assert int(row["span"][:4]) <= row["year"] <= int(row["span"][-4:])
    for row in checked(result, "peak_changes"):
        assert row["year"] // 10 * 10 == result.peak["start"][0] - 10 * (row["change"] < 0)
    clusters = {(row["id"], row["offset"]): row["cluster"] for row in checked(result, "usages")}
    assert all(clusters[row["id"], row["offset"]] == row["cluster"] for row in checked(result, "examples"))


@settings(max_examples=2)
@given(selections)
def test_senses(corpus, options):
    result = dy.senses(corpus, "current", period=10, max_usages=180, shuffles=199, **options)
    senses = {(row["id"], row["offset"]): row["sense"] for row in checked(result, "usages")}
    for row in checked(result, "passages"):
        sentences = own(result.claims, row).drop_nulls("shape").filter(subject=row["name"])["sentence"]
        assert all(row["year"] in highest_span(sentence) for sentence in sentences)
    for row in [*checked(result, "passages"), *checked(result, "attestations")]:
        assert senses[row["id"], row["offset"]] == row["sense"]


@settings(max_examples=1)
@given(selections)
def test_scan(corpus, options):
    result = dy.scan(
        corpus, words=["moon", "current", "flask"], period=20, usages=40, model=ENCODER, shuffles=199, **options
    )
    for row in checked(result, "passages"):
        date = own(result.words, row).filter(word=row["word"])["date"].item()
        assert (row["year"] >= date) == (row["side"] == "after")
