"""Documents that are plainly in another language, told by their stop words."""

import numpy as np
import polars as pl

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.counts import Counts, all_counts
from diachrony.corpus.languages import NAMES, language_name, stop_words
from diachrony.corpus.passages import date_text

_LEAST_WORDS, _LEAST_SHARE, _RATIO = 20, 0.1, 2


def other_languages(counts: Counts) -> np.ndarray:
    """For each document the code of its language if that is plainly not the corpus's, and else the empty string.

    Each language is set against the corpus's own on the stop words that only one of the two has.
    """
    own = counts.corpus.language
    codes = [code for code in NAMES if code != own]
    is_word = counts.corpus.column("word").is_word
    stop = np.array([counts.names.is_in(list(stop_words(code))).to_numpy() & is_word for code in [own, *codes]])
    listed = np.flatnonzero(stop.any(axis=0))
    matrix, stop = counts.matrix[:, listed], stop[:, listed]
    theirs, ours = (matrix @ each.T.astype(np.float32) for each in (stop[1:] & ~stop[0], stop[0] & ~stop[1:]))
    n_words = counts.matrix @ is_word.astype(np.float32)
    rows, best = np.arange(len(n_words)), (theirs - ours).argmax(axis=1)
    plain = (theirs[rows, best] > _RATIO * ours[rows, best]) & (theirs[rows, best] >= _LEAST_SHARE * n_words)
    return np.where(plain & (n_words >= _LEAST_WORDS), np.array(codes)[best], "")


def foreign_documents(counts: Counts) -> pl.DataFrame:
    found = pl.Series(other_languages(counts), dtype=pl.String)
    table = counts.corpus.documents.select("id", date_text(), "n_tokens", language=found)
    return table.filter(pl.col("language") != "")


def wrong_language(foreign: pl.DataFrame, corpus: Corpus) -> str | None:
    """A message if most of the text is not in the corpus's language."""
    if foreign["n_tokens"].sum() <= corpus.n_tokens / 2:
        return None
    code = foreign.group_by("language").agg(pl.col("n_tokens").sum()).sort("n_tokens")["language"][-1]
    return (
        f"These texts look {language_name(code)}, but the corpus is set to {language_name(corpus.language)}, "
        f"so its lemmas, tags and stop words would be wrong. Ingest it again with --language {code}."
    )


def language_warning(corpus: Corpus) -> str | None:
    return wrong_language(foreign_documents(all_counts(corpus, "word")), corpus)
