"""The features, each as the query that finds it. The tags may be Penn's, as spaCy's are, or TreeTagger's.

`biber` has a feature's numbers in Biber (1988), *Variation across Speech and Writing*, appendix II.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Feature:
    """`precision` is the share of the matches that the annotation of GUM confirms, from `benchmarks/style.py`."""

    name: str
    query: str
    biber: str | None = None
    precision: float | None = None


_NOUN, _ANY_NOUN = '[tag="NNS?"]', '[tag="NN.*|NPS?"]'
_ADVERBS = '[tag="RB[RS]?"]{0,2}'
_PARTICIPLE, _ING = '[tag="V[BVH]N"]', '[tag="V[BVH]G"'
_PREPOSITIONS_IN_ING = "according|concerning|depending|excepting|excluding|following|including|regarding|respecting"
_OPENS_OBJECT = '[tag="IN|TO|DT|W.*|PRP.?|PP.?|RB.*|JJ.*|NN.*|NPS?|CD|IN/that"]'
_FINITE = '[tag="V[BVH][DPZ]|MD"]'

SENTENCE_LENGTH = Feature("sentence length", "<s> []", precision=0.99)
LEXICAL_DENSITY = Feature("lexical density", '[pos="NOUN|PROPN|VERB|ADJ|ADV"]', precision=0.98)
WORDS = r'[word=".*[\p{L}\p{N}].*"]'

ENGLISH = (
    Feature("passives", f'[lemma="be"] {_ADVERBS} {_PARTICIPLE}', "17, 18", precision=0.96),
    Feature(
        "nominalisations", '[standard=".{3,}(tions?|ments?|ness|nesses|ity|ities)" & tag="NNS?"]', "14", precision=0.82
    ),
    Feature(
        "-ing clauses after a comma",
        f'[word=","] {_ADVERBS} {_ING} & word!="{_PREPOSITIONS_IN_ING}"] {_OPENS_OBJECT}',
        "25",
        precision=0.67,
    ),
    Feature("-ed clauses after a comma", f'[word=","] {_PARTICIPLE} [tag="IN|TO|RB"]', "26", precision=0.92),
    Feature("-ed clauses after a noun", f'{_ANY_NOUN} {_PARTICIPLE} [tag="IN|TO|RB"]', "27", precision=0.81),
    Feature(
        "-ing clauses after a noun",
        f'{_ANY_NOUN} {_ING} & word!="{_PREPOSITIONS_IN_ING}"] [tag="IN|TO|DT|PRP.?|PP.?|RB"]',
        "28",
        precision=0.71,
    ),
    Feature("that-relative clauses", f'{_ANY_NOUN} [standard="that" & tag="WDT"]', "29, 30", precision=0.94),
    Feature(
        "wh-relative clauses",
        f'{_ANY_NOUN} [word=","]? [tag="IN|TO"]? [standard="which|who|whom|whose"]',
        "31-33",
        precision=0.99,
    ),
    Feature("noun compounds", f"{_NOUN}{{2,}}", precision=0.82),
    Feature(
        "first-person pronouns",
        '[standard="i|me|we|us|my|our|myself|ourselves" & tag="PRP.?|PP.?"]',
        "6",
        precision=1.0,
    ),
    Feature("second-person pronouns", '[standard="you|your|yourself|yourselves"]', "7", precision=1.0),
    Feature(
        "third-person pronouns",
        '[standard="she|he|they|her|him|them|his|their|himself|herself|themselves"]',
        "8",
        precision=1.0,
    ),
    Feature("modals of possibility", '[lemma="can|may|might|could" & tag="MD"]', "52", precision=1.0),
    Feature("modals of necessity", '[lemma="ought|should|must" & tag="MD"]', "53", precision=1.0),
    Feature("modals of prediction", '[lemma="will|would|shall" & tag="MD"]', "54", precision=1.0),
    Feature(
        "hedges",
        '[standard="almost|maybe"] | [standard="at"] [standard="about"] | [standard="something"] [standard="like"] | '
        '[standard="more"] [standard="or"] [standard="less"] | [standard="sort|kind" & tag="RB"] [standard="of"]',
        "47",
        precision=0.88,
    ),
    SENTENCE_LENGTH,
    LEXICAL_DENSITY,
)
# What universal classes can find in any language.
UNIVERSAL = (
    Feature("nouns", '[pos="NOUN"]'),
    Feature("verbs", '[pos="VERB"]'),
    Feature("adjectives", '[pos="ADJ"]'),
    Feature("pronouns", '[pos="PRON"]'),
    Feature("subordinating conjunctions", '[pos="SCONJ"]'),
    SENTENCE_LENGTH,
    LEXICAL_DENSITY,
)
