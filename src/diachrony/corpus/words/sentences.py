"""Where sentences start: at a paragraph, or after a stop and the quotation marks, note marks and dashes after it."""

import numpy as np
import polars as pl

from diachrony.corpus.words.languages import stop_words
from diachrony.folding import APOSTROPHES, HYPHENS

LONGEST_SENTENCE = 400
_UNSPACED_STOPS = "。！？"
STOPS = f".!?…।؟۔։።{_UNSPACED_STOPS}"
_KINDS = {
    "stop": f"^[{STOPS}]+$",
    "unspaced_stop": f"^[{_UNSPACED_STOPS}]$",
    "abbreviation": r"\w\.$",
    "title": r"^(?:\p{Lu}\p{L}+|e\.g|i\.e|cf|viz|vs?)\.$",
    "closer": rf'^[”“»«)\]"」』）{APOSTROPHES}]$',
    "note": r"^(?:[⁰¹²³⁴-⁹①-⑳]+|\*+|[†‡§]|\p{Lm})$",
    "number": r"^\d{1,3}$",
    "dash": "^(?:[—―⸺]|--+)$",
    "hyphen": rf"^[\-{HYPHENS}]$",
    "capital": r"^[\p{Lu}\p{Lt}\p{Lo}\"“‘'«„(\[「『¿¡]",
    "lower": r"^[\p{Ll}\d]",
    "long": r"^.{5}",
    "word": r"^\p{L}{3}",
}


def sentence_openings(
    forms: pl.Series, which: np.ndarray, *, spaced: np.ndarray, opens_paragraph: np.ndarray, language: str
) -> np.ndarray:
    """Which tokens open a sentence. Token i is `forms[which[i]]`, and `spaced` if white space comes before it."""
    kinds = {name: forms.str.contains(pattern).to_numpy() for name, pattern in _KINDS.items()}
    kinds["opener"] = forms.is_in([word.capitalize() for word in stop_words(language) if len(word) > 1]).to_numpy()
    last = len(which) - 1

    def is_a(kind: str, places: np.ndarray) -> np.ndarray:
        return kinds[kind][which[places.clip(0, last)]]

    def is_spaced(places: np.ndarray) -> np.ndarray:
        return spaced[places.clip(0, last)]

    stops = np.flatnonzero((kinds["stop"] | kinds["abbreviation"])[which])
    # In "air.3 Then", the number is a note's mark.
    after = stops + 1 + (is_a("word", stops - 1) & is_a("number", stops + 1) & ~is_spaced(stops + 1))
    for _ in range(3):
        opening_quote = is_a("unspaced_stop", stops) & is_a("capital", after)
        after += (is_a("closer", after) | is_a("note", after)) & ~is_spaced(after) & ~opening_quote
    # After an abbreviation, a hyphen is no dash: "U.S.-China".
    dashed = is_a("dash", after) | (is_a("hyphen", after) & is_a("stop", stops))
    stop_and_dash = is_a("stop", stops) & is_a("dash", after)
    for _ in range(3):
        after += dashed & (is_a("dash", after) | is_a("hyphen", after))

    apart = is_spaced(after) | is_a("unspaced_stop", stops)
    # An abbreviation ends a sentence before a function word with a capital, as in "vitamin C. They", but not "Mr. May".
    is_final = is_a("stop", stops) | (is_a("opener", after) & ~is_a("title", stops))
    before_capital = is_a("capital", after) & (dashed | (is_final & apart))
    # After a short word, a stop before a lower-case word or a number is more likely an abbreviation: "vol. ii".
    sure_stop = is_a("stop", stops) & (after == stops + 1) & (is_a("long", stops - 1) | is_a("unspaced_stop", stops))
    ends = before_capital | (((sure_stop & apart) | stop_and_dash) & is_a("lower", after))

    opens = opens_paragraph.copy()
    opens[after[ends & (after <= last)]] = True
    places = np.arange(len(opens))
    return (places - np.maximum.accumulate(np.where(opens, places, 0))) % LONGEST_SENTENCE == 0
