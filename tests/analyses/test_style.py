"""Named features of style, and the names of grammar."""

import numpy as np
import pytest
import style as gum
from texts import CHANGE

import diachrony as dy

SENTENCES = {
    "passives": "The flask was slowly heated.",
    "nominalisations": "We saw the movement.",
    "-ing clauses after a comma": "We boiled the water, leaving a white crust.",
    "that-relative clauses": "We found a metal that burns in air.",
    "wh-relative clauses": "We met the man who made the lens.",
    "noun compounds": "We bought a glass bottle.",
    "second-person pronouns": "We thank you.",
    "modals of necessity": "We must wait.",
    "hedges": "We are almost ready.",
}


def test_each_feature_is_found_in_its_own_sentence_alone_and_by_its_query(make):
    corpus = make(list(SENTENCES.values()))
    timeline = dy.style(corpus, period=1).timeline
    for place, name in enumerate(SENTENCES):
        own = timeline.filter(feature=name)
        assert own["count"].to_list() == np.eye(len(SENTENCES), dtype=int)[place].tolist(), name
        assert own["count"].equals(dy.frequency(corpus, own["query"][0], period=1).timeline["count"])
    assert timeline.filter(feature="sentence length")["value"].to_list() == [
        len(each.split()) for each in SENTENCES.values()
    ]
    assert timeline.filter(feature="lexical density")["value"][0] == pytest.approx(3 / 5)


def mixture(make, late_chance, seed=0):
    random, years = np.random.default_rng(seed), np.repeat(np.arange(1750, 1810), 2)
    others = [text for name, text in SENTENCES.items() if not name.startswith("-ing")]
    chances = np.where(years < CHANGE, 0.1, late_chance)
    texts = [
        " ".join([*random.choice(others, 12), *[SENTENCES["-ing clauses after a comma"]] * random.binomial(2, chance)])
        for chance in chances
    ]
    return make(texts, year=years)


def test_a_planted_feature_leads_and_random_dates_give_nothing(make):
    claim = dy.style(mixture(make, 0.7), period=10).claims.row(0, named=True)
    assert (claim["subject"], claim["verdict"]) == ("-ing clauses after a comma", "change")
    assert claim["date_low"] <= CHANGE <= claim["date_high"] and "share of documents" in claim["sentence"]
    assert sum("change" in dy.style(mixture(make, 0.1, seed), period=10).claims["verdict"] for seed in range(4)) <= 1


def test_grammar_is_named_in_words_and_brackets_do_not_lead(make):
    early, late = "The acid was heated in the flask. ", "We thank you (see the table) (and the plate). "
    corpus = make([early * 3 + late * (year >= 30) * (1 + year % 2) for year in range(60)])
    result = dy.divergence(corpus, unit="pos3", all_tokens=True)
    names = dict(result.at(1830).select("feature", "name").rows())
    assert names["PRP VBP PRP"] == "pronoun + present verb + pronoun"
    assert "pronoun + present verb + pronoun, as in “We thank you”" in result.findings[0]
    assert "bracket" not in result.findings[0] and any("bracket" in name for name in names.values())


def test_the_stated_precisions_hold_on_gum(real_data):
    results = gum.measure(sorted(real_data.glob("formats/conllu/GUM*")))[0]
    frequent = {feature: right / n for feature, (n, right, _) in results.items() if n >= 30}
    assert len(frequent) >= 6 and all(abs(found - each.precision) < 0.12 for each, found in frequent.items())
