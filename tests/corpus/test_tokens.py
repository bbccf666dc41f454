import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import diachrony as dy
from diachrony.corpus import pipelines, tagger, tagging
from diachrony.corpus.tokenising import tokenise

PIECES = [
    "air",
    "Mr.",
    "don't",
    "cannot",
    "well-known",
    "(see",
    "3.5",
    "it),",
    "naïve",
    "a,",
    "im;",
    "“so”",
    "&c.",
    "😀",
    " ",
    " ",
    "\n",
]
ENGLISH = spacy.blank("en")


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=1, max_size=3))
def test_tokens_are_spacys(texts):
    tokens = tokenise(texts, "en")
    for number, text in enumerate(texts):
        expected = [token.text for run in text.split() for token in ENGLISH(run)]
        assert tokens.filter(document=number)["form"].to_list() == expected


@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=60), min_size=1, max_size=3))
def test_offsets_cover_every_character_but_spaces(texts):
    tokens = tokenise(texts, "en")
    for number, text in enumerate(texts):
        own = tokens.filter(document=number)
        assert [text[start:end] for start, end in own.select("start", "end").rows()] == own["form"].to_list()
        assert "".join(own["form"]) == "".join(text.split())
        assert own.is_empty() or own["opens_sentence"][0]


def test_sentences():
    tokens = tokenise(['Mr. Boyle said "It burns." Then see vol. ii of it. A title\n\nnext one'], "en")
    assert tokens.filter("opens_sentence")["form"].to_list() == ["Mr.", "Then", "A", "next"]


def test_tags_are_those_of_the_pipeline_itself():
    text = (
        "The airs were separated. Let's see what it has done; we are gonna weigh the leaves. "
        + "He leaves the room. " * 90
    )
    tokens, nlp = tokenise([text], "en"), pipelines.load(pipelines.locate("en_core_web_sm"), tagging.NOT_NEEDED)
    passages = nlp.pipe(tagger.spacy_documents(tokens, tagger.passage_bounds(tokens), nlp))
    assert tagger.tag_tokens(tokens, nlp).rows() == [
        (token.lemma_, token.tag_, token.pos_) for each in passages for token in each
    ]


def test_a_document_of_millions_of_characters(make):
    corpus = make(["The air is pure. " * 130_000 + "!" * 50_000 + " Finis."])
    assert dy.concordance(corpus, "finis").lines["offset"].to_list() == [17 * 130_000 + 50_001]
    assert dy.frequency(corpus, "air is").totals["count"].item() == 130_000


def test_an_unknown_pipeline_is_named(make):
    with pytest.raises(dy.DiachronyError, match="no/such"):
        make(["Air."], {"pipeline": "no/such"})
