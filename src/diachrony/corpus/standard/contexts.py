"""Which words stand beside which, and so how well a word fits between two others."""

import numpy as np
from scipy import sparse

from diachrony.corpus.standard.text import Text

_DISCOUNT = 0.8


class Contexts:
    """Counts of neighbouring pairs, smoothed after Kneser and Ney (1995). `rewrite` keeps them up to date."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._pairs = sparse.csr_array((text.vocabulary.height,) * 2, dtype=np.int32)
        for part in text.parts():
            self._pairs += self._counted(np.arange(part.start, part.stop))
        self._summarise()

    def _counted(self, places: np.ndarray) -> sparse.csr_array:
        """The pairs that end at the places."""
        pairs = (self._text.before(places).astype(np.int32), self._text.words[places].astype(np.int32))
        return sparse.csr_array((np.ones(len(places), np.int32), pairs), self._pairs.shape)

    def _summarise(self) -> None:
        self._pairs.eliminate_zeros()
        self._pairs.sum_duplicates()
        self._totals = self._pairs.sum(axis=0)
        self._n_before = np.bincount(self._pairs.indices, minlength=len(self._totals))
        self._n_after = np.diff(self._pairs.indptr)
        self._keys = np.repeat(np.arange(len(self._totals)) << 32, self._n_after) | self._pairs.indices

    def rewrite(self, places: np.ndarray, words: np.ndarray) -> None:
        differs = self._text.words[places] != words
        touched = np.union1d(places[differs], (places[differs] + 1) % len(self._text))
        earlier = self._counted(touched)
        self._text.words[places] = words
        self._pairs += self._counted(touched) - earlier
        self._summarise()

    def together(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        keys = first.astype(np.int64) << 32 | second
        found = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[found] == keys, self._pairs.data[found], 0)

    def _side(
        self, together: np.ndarray, word: np.ndarray, own: np.ndarray, variety: np.ndarray, spread: np.ndarray
    ) -> np.ndarray:
        """How many times likelier a neighbour is beside the word than beside one of which nothing is known."""
        together, total = together - own, self._totals[word] - own
        unseen = _DISCOUNT * (variety[word] - own * (together == 0)) + 1
        return ((together - _DISCOUNT).clip(min=0) * self._pairs.nnz / spread.clip(min=1) + unseen) / (total + 1)

    def fit_before(self, places: np.ndarray, words: np.ndarray) -> np.ndarray:
        """How well each word would suit what stands before its place, as a ratio of likelihoods.

        The token that stands there now is left out of the counts.
        """
        before, own = self._text.before(places), self._text.words[places] == words
        return self._side(self.together(before, words), words, own, self._n_before, self._n_after[before])

    def fit_after(self, places: np.ndarray, words: np.ndarray) -> np.ndarray:
        after, own = self._text.after(places), self._text.words[places] == words
        fit = self._side(self.together(words, after), words, own & (after > 0), self._n_after, self._n_before[after])
        return np.where(after > 0, fit, 1)

    def fit(self, places: np.ndarray, words: np.ndarray) -> np.ndarray:
        return self.fit_before(places, words) * self.fit_after(places, words)
