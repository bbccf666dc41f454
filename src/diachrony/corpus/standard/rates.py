"""How often each document's printer or scanner makes each change."""

import numpy as np
import polars as pl

from diachrony.corpus.standard.text import Text

# The chance from which on a repair is made.
SURE = 0.9
_KEYS = ["document", "id", "rule"]
# Before the corpus is seen, a rule counts as having been applied so often in so many tokens.
_PRIOR_CHANGES, _PRIOR_TOKENS = 0.2, 10_000
_PRIOR_NOISE = 0.3


class Rates:
    """From `changes` that were found, each with its `document`, the `id` of its printed word, and its `rule`.

    `chances` says for each rule how often it could apply, in an average token.
    """

    def __init__(self, text: Text, changes: pl.DataFrame, chances: np.ndarray) -> None:
        self._sizes, self._chances = text.sizes, chances
        self._counts = {
            "own_here": changes.group_by(_KEYS).len("own_here"),
            "own": changes.group_by("id", "rule").len("own"),
            "here": changes.group_by("document", "rule").len("here"),
        }
        self._by_rule = np.bincount(changes["rule"].to_numpy(), minlength=len(chances))
        self._by_document = np.bincount(changes["document"].to_numpy(), minlength=len(text.sizes))

    def of(self, asked: pl.DataFrame) -> np.ndarray:
        """The chance that the `rule` is applied where it could be in the `document`. No word `id` vouches for itself.

        A document's own changes by the rule are weighed against what its noise in all would lead one to expect.
        """
        for name, counts in self._counts.items():
            asked = asked.join(counts, on=counts.columns[:-1], how="left", maintain_order="left").with_columns(
                pl.col(name).fill_null(0)
            )
        document, rule, own_here, own, here = (asked[name].to_numpy() for name in ("document", "rule", *self._counts))
        sizes, total = self._sizes[document], self._sizes.sum()
        usual = (self._by_rule[rule] - own + _PRIOR_CHANGES) / (total + _PRIOR_TOKENS)
        noise = (self._by_document[document] - own_here + _PRIOR_NOISE) / (
            sizes * self._by_rule.sum() / total + _PRIOR_NOISE
        )
        per_token = (here - own_here + 1) / (sizes + 1 / (usual * noise))
        return np.minimum(per_token / self._chances[rule], 1)
