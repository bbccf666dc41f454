"""The universal classes of English that spaCy takes from its parser, here worked out from the tags that follow a word.

They tell the verb `have` from the auxiliary, a conjunction from a preposition, and a pronoun from a determiner. Parsing
would take longer than all the rest of tagging.
"""

import polars as pl

_HAVE, _DO = ["have", "has", "had", "having", "'ve"], ["do", "does", "did"]
_BE = ["is", "are", "was", "were", "'s", "'re"]
_TIME = ["until", "before", "after"]
# Each tag as one letter, so that a regular expression can match what follows a word.
_LETTERS = {
    **dict.fromkeys(["NN", "NNS", "NNP", "NNPS", "FW"], "n"),
    **dict.fromkeys(["JJ", "JJR", "JJS", "CD", "``", "''", "$", "HYPH"], "j"),
    **dict.fromkeys(["RB", "RBR", "RBS"], "r"),
    **dict.fromkeys(["DT", "PDT", "PRP$", "POS"], "d"),
    **dict.fromkeys(["PRP", "EX"], "p"),
    **dict.fromkeys(["VBP", "VBZ", "MD"], "f"),
    **{"VB": "b", "VBD": "D", "VBN": "N", "VBG": "G", "IN": "i", "TO": "t", "CC": "&", ",": ",", ".": "."},
}
_AHEAD = 12
_NOUN_PHRASE = r"(p|d*[jrNG]*[nj]*n|d)"
_ASIDE = r"r*(,[^,.]*,r*)?"
_word, _tag = pl.col("word"), pl.col("tag")


def _followed_by(pattern: str) -> pl.Expr:
    return pl.col("ahead").str.contains(f"^(?:{pattern})")


def _is_auxiliary() -> pl.Expr:
    has_participle = _followed_by(rf"{_ASIDE}(p|d)?r*[ND]|r*i(r|{_NOUN_PHRASE})?r*N") & ~_followed_by(r"dr*N[nj]")
    has_infinitive = _followed_by(rf"{_ASIDE}{_NOUN_PHRASE}?r*b|r+f") | pl.col("after").is_in(["not", "n't"])
    return pl.when(_word.is_in(_HAVE)).then(has_participle).otherwise(has_infinitive)


def _is_conjunction() -> pl.Expr:
    has_clause = _followed_by(rf"r*{_NOUN_PHRASE}(i{_NOUN_PHRASE})*r*[fD]")
    return pl.any_horizontal(
        _word.is_in(_TIME) & has_clause,
        (_word == "as") & (has_clause | _followed_by(r"r*[fD]|r*N[^njN]|r*tr*b")) & (pl.col("before") != "such"),
        (_word == "than") & _followed_by(r"p?r*[fD]"),
        (_word == "for") & _followed_by(r"pt|pr*[fD]"),
        (_word == "for") & has_clause & pl.col("before").is_in([",", ";", ":"]),
    )


def _is_determiner() -> pl.Expr:
    has_noun = _followed_by(r"[jn]|r+[jNG]|[NG][jn]")
    is_question = _word.is_in(["what", "whatever", "whichever"]) & has_noun
    is_other = _word.is_in(["the", "a", "an", "every", "no"]) | (
        has_noun & ~((_word == "both") & _followed_by("[jn]+&"))
    )
    return pl.when(_tag == "WDT").then(is_question).otherwise(is_other)


def as_if_parsed(forms: pl.Series, tags: pl.Series, classes: pl.Series) -> pl.Series:
    """`classes` are what spaCy's rules give without the parser, and `tags` are the Penn Treebank's."""
    table = pl.DataFrame({"word": forms.str.to_lowercase(), "tag": tags}).with_row_index("row")
    letters = tags.replace_strict(_LETTERS, default="x").fill_null("x").str.join().item()
    table = table.with_columns(before=_word.shift(fill_value=""), after=_word.shift(-1, fill_value=""))
    is_have_or_do = _word.is_in([*_HAVE, *_DO]) & _tag.str.starts_with("VB")
    says_there_is = _word.is_in(_BE) & (pl.col("tag_before") == "EX")
    may_be_conjunction = (_tag == "IN") & _word.is_in([*_TIME, "as", "than", "for"])
    may_be_pronoun = _tag.is_in(["DT", "WDT"]) & (_word != "the")
    asked = table.with_columns(tag_before=_tag.shift()).filter(
        is_have_or_do | says_there_is | may_be_conjunction | may_be_pronoun
    )
    ahead = pl.Series([letters[row + 1 : row + 1 + _AHEAD] for row in asked["row"]], dtype=pl.String)
    choices = {
        "AUX": is_have_or_do & _is_auxiliary(),
        "VERB": is_have_or_do | says_there_is,
        "SCONJ": may_be_conjunction & _is_conjunction(),
        "PRON": may_be_pronoun & ~_is_determiner(),
    }
    found = pl.coalesce(pl.when(chosen).then(pl.lit(name)) for name, chosen in choices.items())
    asked = asked.with_columns(ahead=ahead).select("row", found=found).drop_nulls()
    return classes.clone().scatter(asked["row"], asked["found"])
