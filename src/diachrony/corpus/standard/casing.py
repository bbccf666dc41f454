"""Capitals that a modern printer would not have set. Names keep theirs."""

import numpy as np
import polars as pl
from scipy import special

from diachrony.corpus.standard.text import Case, Text

_CAPITALISE_NOUNS = ("de", "lb")
_TITLES = "mr mrs ms miss dr sir st lord lady rev prof capt captain m mons monsieur messrs signor herr don"
# A document capitalises nouns if so many of its common words have a capital. Few words say little.
_CAPITALISING, _DOUBT = 0.2, 10
_LEAST_LETTERS_IN_CAPITALS = 5


class Casing:
    """What the documents that do not capitalise nouns, the reference, say about those that do."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._is_capital = (text.case == Case.CAPITAL) & ~text.opens_sentence
        self._is_lower = (text.case == Case.LOWER) & ~text.opens_sentence
        # Names are not in lower case anywhere, and common words are so now and then even where nouns are not.
        lower, capital = text.count(self._is_lower), text.count(self._is_capital)
        is_common = text["is_common_word"] & ~text["is_stop_word"] & (text["length"] > 2)
        is_common &= (lower > capital / 20) | ~text["is_name"]
        n_capital, n_lower = (
            text.by_document(is_common[text.words] & text.is_prose & each)
            for each in (self._is_capital, self._is_lower)
        )
        self.capitalises = n_capital > _CAPITALISING * (n_capital + n_lower + _DOUBT)
        self.capitalises |= text.language in _CAPITALISE_NOUNS
        self._in_capitalising = np.repeat(self.capitalises, text.sizes)
        self._is_title = (text.vocabulary["word"].is_in(_TITLES.split())).to_numpy()

    def is_plain(self) -> np.ndarray:
        """The tokens that do not look like names, once a capital counts for nothing where all nouns have one."""
        text = self._text
        is_plain = text.is_plain | (self._is_capital & self._in_capitalising)
        return is_plain & ~(np.roll(self._is_title[text.words], 1) & self._is_capital)

    def _shares(self) -> tuple[np.ndarray, np.ndarray]:
        """For each word, the share of its uses that are names, and how often the others get a capital."""
        text, inside = self._text, self._in_capitalising
        capital, lower = (text.count(each & ~inside) for each in (self._is_capital, self._is_lower))
        old_capital, old_lower = (text.count(each & inside) for each in (self._is_capital, self._is_lower))
        is_common = (old_lower > old_capital / 30) | (text["is_common_word"] & ~text["is_name"])
        names = (capital + np.select([is_common, text["is_common_word"]], [0.05, 0.4], 0.9)) / (capital + lower + 1)
        old = (old_capital + 1) / (old_capital + old_lower + 1)
        return names, ((old - names) / (1 - names)).clip(0.3, 1)

    def _beside(self, places: np.ndarray, shares: np.ndarray, side: int) -> np.ndarray:
        """The share of capitals in the reference where each word has the same neighbour, drawn towards `shares`."""
        text = self._text
        neighbours = text.before if side < 0 else text.after
        is_wanted = text.marks(text.words[places])
        is_wanted &= text.count(self._is_capital & ~self._in_capitalising) > 0
        tallies = []
        for part in text.parts():
            is_reference = (self._is_capital[part] | self._is_lower[part]) & ~self._in_capitalising[part]
            own = part.start + np.flatnonzero(is_reference & is_wanted[text.words[part]])
            pairs = pl.DataFrame({"word": text.words[own], "other": neighbours(own), "capital": self._is_capital[own]})
            tallies.append(pairs.group_by("word", "other").agg(pl.col("capital").sum(), n=pl.len()))
        asked = pl.DataFrame({"word": text.words[places], "other": neighbours(places)})
        found = asked.join(
            pl.concat(tallies).group_by("word", "other").sum(), on=asked.columns, how="left", maintain_order="left"
        )
        return (found["capital"].fill_null(0).to_numpy() + 2 * shares) / (found["n"].fill_null(0).to_numpy() + 2)

    def _nouns(self, may_change: np.ndarray) -> np.ndarray:
        """The places of the capitals that are likelier to be the printer's habit than a name's."""
        text = self._text
        places = np.flatnonzero(self._is_capital & self._in_capitalising & may_change)
        places = places[(text["length"][text.words[places]] > 1) & ~self._is_title[text.before(places)]]
        if text.language in _CAPITALISE_NOUNS or not len(places):
            return places[:0]
        names, habit = (each[text.words[places]] for each in self._shares())
        odds = sum(special.logit(self._beside(places, names, side)) for side in (-1, 1)) - special.logit(names)
        return places[odds < np.log(habit)]

    def recased(self, may_change: np.ndarray) -> np.ndarray:
        """Each token's case. A word in capitals gets the case that it mostly has, unless it could be an acronym."""
        text, case = self._text, self._text.case.copy()
        case[self._nouns(may_change)] = Case.LOWER
        in_capitals = text.case == Case.CAPITALS
        places = np.flatnonzero(in_capitals & may_change)
        words = text.words[places]
        capital, lower = (
            text.count((case == each) & ~text.opens_sentence)[words] for each in (Case.CAPITAL, Case.LOWER)
        )
        length, is_long = text["length"][words], text["length"] > 1
        beside = [
            np.take(in_capitals, places + side, mode="wrap") & is_long[each(places)]
            for side, each in [(-1, text.before), (1, text.after)]
        ]
        opens, after_title = text.opens_sentence[places], self._is_title[text.before(places)]
        is_name = (capital > lower) | ((lower == 0) & text["is_name"][words]) | after_title
        is_usual = capital + lower > text.count(in_capitals)[words]
        in_heading = (beside[0] | beside[1]) & (
            is_usual | (text["is_listed"][words] & (length >= _LEAST_LETTERS_IN_CAPITALS))
        )
        by_itself = (opens & is_usual & text["is_stop_word"][words]) | (
            is_name & (is_usual | after_title) & (length >= _LEAST_LETTERS_IN_CAPITALS)
        )
        is_capital, chosen = opens | is_name, (in_heading | by_itself) & (length > 1) & text["is_letters"][words]
        case[places[chosen]] = np.where(is_capital, Case.CAPITAL, Case.LOWER)[chosen]
        return case
