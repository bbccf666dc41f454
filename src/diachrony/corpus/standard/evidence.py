"""Whether two words are used as one: in like contexts, but in different documents or times."""

import numpy as np
import polars as pl

from diachrony.corpus.standard.contexts import Contexts
from diachrony.corpus.standard.text import Text

_USES_COMPARED = 100


def _some_uses(text: Text, words: np.ndarray, counts: np.ndarray) -> pl.DataFrame:
    """`word` and `place` of about so many uses of each word, spread over the corpus."""
    steps = np.zeros(len(counts), np.uint32)
    steps[words] = counts[words] // _USES_COMPARED + 1
    found = [pl.DataFrame(schema={"word": pl.UInt32, "place": pl.Int64})]
    for part in text.parts():
        places = part.start + np.flatnonzero(steps[text.words[part]])
        scrambled = (places * 2654435761) >> 7
        places = places[scrambled % steps[text.words[places]] == 0]
        found.append(pl.DataFrame({"word": text.words[places], "place": places}))
    return pl.concat(found)


def _documents_of(text: Text, words: np.ndarray) -> pl.DataFrame:
    is_wanted = text.marks(words)
    found = [pl.DataFrame(schema={"word": pl.UInt32, "document": pl.Int64})]
    for part in text.parts():
        places = part.start + np.flatnonzero(is_wanted[text.words[part]])
        found.append(pl.DataFrame({"word": text.words[places], "document": text.documents(places)}).unique())
    return pl.concat(found).unique()


def weigh(text: Text, contexts: Contexts, days: np.ndarray, pairs: pl.DataFrame) -> pl.DataFrame:
    """Adds to pairs of `id` and `target`, which both occur, what the rarer word's `n_uses` say of the commoner.

    - `fit`: the mean logarithm of how well the commoner would fit their places, and `own_fit`, the same for its own.
    - `shared`: the share of them whose document has both words.
    - `earlier`: how far the mean date of `id` lies before that of `target`, as a share of the corpus's text.
    """
    counts, ids, targets = text.count(), pairs["id"].to_numpy(), pairs["target"].to_numpy()
    is_rarer = counts[ids] <= counts[targets]
    pairs = pairs.with_columns(rarer=np.where(is_rarer, ids, targets), commoner=np.where(is_rarer, targets, ids))
    uses = _some_uses(text, np.union1d(ids, targets), counts)
    places, words = uses["place"].to_numpy(), uses["word"].to_numpy()
    documents = text.documents(places)
    middle = (text.bounds[np.searchsorted(days, days)] + text.bounds[np.searchsorted(days, days, "right")]) / 2
    uses = uses.with_columns(document=documents, time=middle[documents] / len(text))
    own = uses.with_columns(own_fit=np.log(contexts.fit(places, words)))
    own = own.group_by(commoner="word").agg(pl.col("own_fit").mean(), own_time=pl.col("time").mean())
    tried = pairs.select("rarer", "commoner").unique().join(uses, left_on="rarer", right_on="word").sort(pl.all())
    held = _documents_of(text, pairs["commoner"].to_numpy()).select("document", commoner="word", shared=True)
    tried = tried.with_columns(fit=np.log(contexts.fit(tried["place"].to_numpy(), tried["commoner"].to_numpy())))
    tried = tried.join(held, on=["commoner", "document"], how="left", maintain_order="left")
    means = tried.group_by("rarer", "commoner").agg(
        pl.col("fit", "time").mean(), pl.col("shared").fill_null(False).mean(), n_uses=pl.len()
    )
    pairs = pairs.join(means, on=["rarer", "commoner"], maintain_order="left").join(
        own, on="commoner", maintain_order="left"
    )
    lead = pl.col("own_time") - pl.col("time")
    pairs = pairs.with_columns(earlier=pl.when(pl.col("id") == pl.col("rarer")).then(lead).otherwise(-lead))
    return pairs.drop("rarer", "commoner", "time", "own_time")


def has_like_contexts(*, in_doubt: bool) -> pl.Expr:
    """The commoner word fits the other's places at least half as well as its own. Few uses leave that `in_doubt`."""
    margin = 1 / pl.col("n_uses").sqrt()
    return pl.col("fit") + (2 * margin if in_doubt else -margin / 2) >= pl.col("own_fit") / 2


IN_OTHER_DOCUMENTS = pl.col("shared") <= 0.5
IN_OTHER_TIMES = pl.col("earlier").abs() >= 0.15 + 0.3 / pl.col("n_uses").sqrt()
