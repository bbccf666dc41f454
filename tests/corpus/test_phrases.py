"""Settled phrases as one unit."""

import re

import numpy as np
import pytest

import diachrony as dy
from diachrony.corpus.search.counts import count

PHRASES = ["fixed air", "zero-shot", "state-of-the-art", "oil of vitriol", "large language models"]


@pytest.fixture(scope="module")
def texts():
    """Words at random, and from the middle on the phrases among them. "air" and "fixed" also stand alone."""
    random = np.random.default_rng(0)
    words = [
        "air",
        "fixed",
        "the",
        "of",
        *(first + second for first in "bcdfghjk" for second in ("an", "ex", "ot", "um")),
    ]
    return [
        " ".join(" ".join(random.choice(words + PHRASES * (number >= 30), 12)) + "." for _ in range(20))
        for number in range(60)
    ]


def test_phrases_are_counted_as_one_and_every_word_once(make, texts):
    counts = count(make(texts), "phrase", min_count=1)
    found, text = dict(zip(counts.names, counts.totals, strict=True)), " ".join(texts)
    assert all(found[phrase] == len(re.findall(rf"\b{phrase}\b", text)) for phrase in PHRASES)
    assert "shot" not in found and "vitriol" not in found and "ban cot" not in found
    assert sum(n * len(name.split()) for name, n in found.items()) == len(text.split())


def test_lists_passages_and_topics_show_whole_phrases(make, texts):
    corpus = make(texts)
    result = dy.compare(corpus, "year>=1830", "year<1830", unit="phrase")
    assert set(result.features.filter(direction="first")["feature"].head(5)) == set(PHRASES)
    assert result.passages["match"].equals(result.passages["feature"])
    topics = dy.topics(corpus, unit="phrase", topics=2, iterations=50, workers=1)
    assert "oil_of_vitriol" in " ".join(topics.topics["words"])
