"""Parts of speech in a linguist's words: `PRP VBP PRP` is "pronoun + present verb + pronoun"."""

_PENN = {
    "conjunction": "CC",
    "number": "CD",
    "determiner": "DT",
    "existential there": "EX",
    "foreign word": "FW",
    "preposition": "IN",
    "adjective": "JJ",
    "comparative adjective": "JJR",
    "superlative adjective": "JJS",
    "modal": "MD",
    "noun": "NN",
    "plural noun": "NNS",
    "name": "NNP NP",
    "plural name": "NNPS NPS",
    "predeterminer": "PDT",
    "possessive 's": "POS",
    "pronoun": "PRP PP",
    "possessive": "PRP$ PP$",
    "adverb": "RB",
    "comparative adverb": "RBR",
    "superlative adverb": "RBS",
    "particle": "RP",
    "to": "TO",
    "interjection": "UH",
    "base verb": "VB VV",
    "past verb": "VBD VVD",
    "-ing form": "VBG VVG",
    "past participle": "VBN VVN",
    "present verb": "VBP VVP",
    "present verb in -s": "VBZ VVZ",
    "be": "be",
    "have": "have VH VHD VHG VHN VHP VHZ",
    "that": "IN/that",
    "wh-determiner": "WDT",
    "wh-pronoun": "WP",
    "whose": "WP$",
    "wh-adverb": "WRB",
    "prefix": "AFX",
    "comma": ",",
    "stop": ". SENT",
    "colon or dash": ":",
    "hyphen": "HYPH",
    "quotation mark": "`` ''",
    "bracket": "-LRB- -RRB- ( )",
    "symbol": "SYM NFP $ # LS XX ADD",
}
_UNIVERSAL = {
    "ADJ": "adjective",
    "ADP": "preposition",
    "ADV": "adverb",
    "AUX": "auxiliary",
    "CCONJ": "conjunction",
    "DET": "determiner",
    "INTJ": "interjection",
    "NOUN": "noun",
    "NUM": "number",
    "PART": "particle",
    "PRON": "pronoun",
    "PROPN": "name",
    "PUNCT": "punctuation",
    "SCONJ": "subordinator",
    "SYM": "symbol",
    "VERB": "verb",
    "X": "symbol",
}


def glosses(classes: dict[str, str], language: str) -> dict[str, str]:
    """Each tag's name. One that is not Penn's or TreeTagger's is named by its usual universal class, in `classes`."""
    english = {tag: name for name, tags in _PENN.items() for tag in tags.split()} if language == "en" else {}
    if "VVN" in classes:
        # TreeTagger keeps Penn's tags of verbs for "be".
        english |= {tag: "be" for tag in english if tag.startswith("VB")}
    return {
        tag: english.get(tag) or _UNIVERSAL.get(tag) or _UNIVERSAL.get(usual, tag) for tag, usual in classes.items()
    }
