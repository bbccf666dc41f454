import numpy as np
import polars as pl
import pytest
from texts import CHANGE, ENCODER, papers

import diachrony as dy
from diachrony.analyses.terms.encoding.encoder import Encoder
from diachrony.analyses.terms.heads import dependencies
from diachrony.corpus.search.query import search

QUICK = {"model": ENCODER, "period": 10, "shuffles": 999, "clusters": 4}


@pytest.fixture(scope="module")
def current(planted):
    return dy.term(planted, "current", near=["battery"], rolling=3, **QUICK)


def test_a_planted_shift_is_found_by_every_measure(current):
    for measure in ("prt", "apd", "jsd", "jsd_ap"):
        assert current.timeline.filter(pl.col(f"{measure}_q") < 0.05)["start"].to_list() == [CHANGE]
    assert current.timeline["prt"][0] is None and current.timeline["n_usages"].sum() == 360
    assert current.correlations.filter(first="prt", second="jsd")["r"].item() > 0.9
    assert current.timeline["prt_rolling"][2] == pytest.approx(current.timeline["prt"][1:4].mean())
    assert "changes around 1780" in current.findings[0]
    assert "from 1770–1779 to 1780–1789" in current.claims["sentence"][-1]


def test_clusters_heads_and_neighbours_tell_the_story(current):
    rising = current.cluster_shares.filter(start=1800).sort("share")["cluster"][-1]
    assert "battery" in current.clusters.filter(cluster=rising)["words"].item()
    assert current.examples.filter(cluster=rising)["date"].min() >= "1780"
    assert set(current.heads.filter(start=1750, role="modifier")["lemma"]) == {"strong"}
    assert current.similarities["similarity"].is_null().to_list() == [True] * 3 + [False] * 3
    assert "electric" in current.neighbours.filter(start=1800)["word"]
    assert current.map.height == current.usages.height == 360


def test_the_peak_is_explained(current):
    peak = current.peak.row(0, named=True)
    assert peak["start"] == CHANGE and peak["prt_p_without"] < 0.05
    assert (peak["within"], peak["mix"]) == pytest.approx((1, 0), abs=0.01)
    assert current.explain(1795)["peak"]["start"].item() == 1790
    with pytest.raises(dy.DiachronyError, match="no comparison at that date"):
        current.explain(1751)


def test_a_greater_shift_by_one_writer_is_not_hidden_by_one_that_holds_among_authors(make):
    frame, is_last = papers(), pl.col("year") >= 1800
    frame = frame.with_columns(
        author=pl.when(is_last).then(pl.lit("Faraday")).otherwise("author"),
        text=pl.when(is_last)
        .then(pl.format("Pay {} pounds in current coin. The current account is {}.", "id", "id"))
        .otherwise("text"),
    )
    result = dy.term(make(frame["text"], year=frame["year"], author=frame["author"]), "current", heads=False, **QUICK)
    steps = result.claims.filter(pl.col("sentence").str.contains("greatest shift"))
    assert steps.select("date", "verdict").rows() == [(CHANGE, "change"), (1800, "authors")]
    assert "holds among authors" in steps["sentence"][0]
    assert result.timeline.sort("prt_excess")["start"][-1] == 1800


def test_random_dates_show_no_change(unchanging):
    result = dy.term(unchanging, "current", heads=False, **QUICK)
    assert set(result.claims["verdict"]) == {"none"} and result.trends["p"].min() > 0.01


def test_growing_polysemy_is_a_trend(make):
    frame, other = papers(), papers(5, changing=False)
    texts = [
        late if year >= CHANGE else early
        for year, early, late in zip(frame["year"], frame["text"], other["text"], strict=True)
    ]
    result = dy.term(make(texts, year=frame["year"]), "current", heads=False, **QUICK)
    assert (
        result.trends.filter(pl.col("measure") != "entropy_ap")
        .select((pl.col("slope") > 0).all() & (pl.col("p") < 0.05).all())
        .item()
    )
    assert result.timeline["aid_ci_high"][0] < result.timeline["aid_ci_low"][-1]


def test_a_sample_is_stated_and_nothing_is_encoded_twice(planted, current, monkeypatch):
    monkeypatch.setattr(Encoder, "encode", lambda *_: pytest.fail("A usage was encoded again."))
    result = dy.term(planted, "current", max_usages=120, by="journal", heads=False, **QUICK)
    assert "sample of 120 of the 360" in result.notes[0] and result.overall["n_usages"].to_list() == [20] * 6
    assert result.timeline.group_by("group").agg(pl.col("n_usages_all").sum()).sort("group").rows() == [
        ("A", 240),
        ("B", 120),
    ]
    assert (
        dy.term(planted, "current", max_usages=120, all_usages=True, **QUICK)
        .timeline["prt"]
        .equals(current.timeline["prt"])
    )


def test_a_concept_has_parts_and_a_thin_period_has_no_measures(planted):
    result = dy.term(planted.where("year!=1761..1769"), "phlogiston|oxygen", heads=False, **QUICK)
    assert result.parts.filter(part="oxygen")["share"].to_list() == [0, 0, 0, 1, 1, 1]
    assert (
        result.timeline.select("n_usages", "prt", "aid").row(1) == (6, None, None) and result.timeline["prt"][2] is None
    )


def test_names_are_kept_and_equal_names_merge(make):
    frame = papers()
    result = dy.term(make(frame["text"], year=frame["year"]), "current", heads=False, **QUICK)
    late = set(result.cluster_shares.filter(pl.col("count") > 0, start=1800)["cluster"])
    named = result.name({number: "=wires" if number in late else "water" for number in range(1, 5)})
    assert sorted(named.clusters.select("name", "n_usages").rows()) == [("=wires", 180), ("water", 180)]
    assert "named “=wires” rise from 0% to 100%" in named.findings[0]


def test_named_clusters_outlast_a_fit_that_comes_out_otherwise(make, monkeypatch):
    def otherwise(vectors, k, random):
        return np.arange(len(vectors)) % k

    frame = papers()
    corpus = make(frame["text"], year=frame["year"])
    named = dy.term(corpus, "current", heads=False, **QUICK).name({1: "first"})
    monkeypatch.setattr("diachrony.stats.clustering.k_means", otherwise)
    again = dy.term(corpus, "current", heads=False, **QUICK)
    assert again.cluster_shares.equals(named.cluster_shares) and "an earlier fit" in " ".join(again.notes)


def test_a_term_that_never_occurs_gets_near_spellings(planted):
    with pytest.raises(dy.TooLittleData, match="Near spellings: current"):
        dy.term(planted, "curent", model=ENCODER)


@pytest.mark.parametrize(
    ("query", "links"),
    [
        ("virtual", {("head", "photon")}),
        ("photon", {("head", "absorb"), ("modifier", "virtual"), ("argument", "energy")}),
        ("absorbs", {("argument", "atom"), ("argument", "photon"), ("modifier", "quickly")}),
    ],
)
def test_heads_modifiers_and_arguments(make, query, links):
    corpus = make(["Nothing here. The atom quickly absorbs a virtual photon of high energy."])
    assert set(dependencies(corpus, search(corpus, query).hits(), None).select("role", "lemma").rows()) == links


def test_a_word_of_one_day_in_a_long_corpus_is_counted_and_not_traced(make):
    texts = ["Aether, aether and aether.", *["The air is pure."] * 9]
    corpus = make(texts, date=[f"{year}-03-04" for year in range(1700, 1900, 20)])
    with pytest.raises(dy.TooLittleData, match="3 usages in 1 document,"):
        dy.term(corpus, "aether")
