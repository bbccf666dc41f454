"""Documents that are plainly in another language, as py3langid tells from a sample of their words."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
lazy from py3langid.langid import MODEL_FILE, LanguageIdentifier

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.counts import all_counts
from diachrony.corpus.search.passages import date_text
from diachrony.corpus.store.integrity import read_frame
from diachrony.corpus.words.characters import UNSPACED
from diachrony.corpus.words.languages import language_code, language_name, stop_words
from diachrony.stats.sampling import ranges
from diachrony.wording import plural

_STRETCHES, _TOKENS_A_STRETCH = 12, 25
_DOCUMENTS_A_BATCH, _DOCUMENTS_SAMPLED = 500, 60
# For each byte of words, the corpus's own language must be this much less likely than the other, as a logarithm.
# A short text needs a lead that only another script gives.
_LEAD, _LEAD_IF_SHORT, _SHORT_BYTES, _LEAST_BYTES = 0.25, 3.0, 60, 12
# The identifier's names for what is no language, and for kinds of Chinese, Arabic, Greek and Hebrew.
_NO_LANGUAGE = "zxx"
_VARIETIES = {"wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar", "hbo": "he", "no": "nb"}


@cache
def _identifier() -> Any:
    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _samples(corpus: Corpus, documents: np.ndarray) -> list[str]:
    """For each document, the words in some stretches that are spread evenly over it."""
    words, sizes = corpus.column("word"), corpus.sizes[documents]
    edges = sizes[:, None] * np.arange(_STRETCHES + 1) // _STRETCHES
    lengths = np.minimum(np.diff(edges), _TOKENS_A_STRETCH)
    ids = words.ids[ranges((corpus.starts[documents, None] + edges[:, :-1]).ravel(), lengths.ravel())]
    table = pl.DataFrame({"document": np.repeat(documents, lengths.sum(axis=1)), "word": words.names.gather(ids)})
    space = pl.when(pl.col("word").str.contains(UNSPACED)).then(pl.lit("")).otherwise(pl.lit(" "))
    spaced = (pl.col("word") + space).filter(pl.col("is_word"))
    grouped = table.with_columns(is_word=words.looks_like_word[ids]).group_by("document", maintain_order=True)
    return grouped.agg(spaced.str.join())["word"].to_list()


def other_language(sample: str, own: str) -> str:
    """The code of a text's language if that is plainly not `own`, and else the empty string."""
    if (size := len(sample.encode())) < _LEAST_BYTES:
        return ""
    scores: dict[str, float] = {}
    for code, score in _identifier().rank(sample):
        scores.setdefault(_VARIETIES.get(code, code), score)
    best = next(iter(scores))
    lead = _LEAD_IF_SHORT if size < _SHORT_BYTES else _LEAD
    is_plain = own in scores and best != _NO_LANGUAGE and scores[best] - scores[own] >= lead * size
    return language_code(best) if is_plain else ""


def _identified(corpus: Corpus, documents: np.ndarray) -> list[str]:
    return [other_language(sample, corpus.language) for sample in _samples(corpus, documents)]


def _all_languages(corpus: Corpus) -> np.ndarray:
    """Documents with the fewest of the language's stop words go first, until a whole batch has no foreign one."""
    counts, stop = all_counts(corpus, "word"), stop_words(corpus.language)
    is_word = corpus.column("word").looks_like_word
    kinds = np.array([is_word & counts.names.is_in(list(stop)).to_numpy(), is_word], np.float32)
    n_stop_words, n_words = (counts.matrix @ kinds.T).T
    order = np.argsort((n_stop_words + 1) / (n_words + 1), kind="stable")
    found = np.full(len(corpus), "", object)
    for first in range(0, len(corpus), _DOCUMENTS_A_BATCH):
        batch = order[first : first + _DOCUMENTS_A_BATCH]
        found[batch] = _identified(corpus, batch)
        if stop and not found[batch].any():
            break
    return found


def other_languages(corpus: Corpus) -> np.ndarray:
    """For each document the code of its language if that is plainly not the corpus's, and else the empty string."""
    store = corpus.store

    def write(folder: Path) -> None:
        found = pl.Series(_all_languages(corpus.whole).tolist(), dtype=pl.String)
        store.documents.select("id", language=found).write_parquet(folder / "languages.parquet")

    shaped_by = str(store.manifest.documents)
    table = store.derived("languages", shaped_by, write, lambda folder: read_frame(folder / "languages.parquet"))
    return corpus.documents.select("id").join(table, on="id", how="left", maintain_order="left")["language"].to_numpy()


def without_foreign(corpus: Corpus) -> tuple[Corpus, list[str]]:
    """The documents in the corpus's own language, if those are most of them, and a note of the others."""
    foreign = other_languages(corpus) != ""
    if not 0 < foreign.mean() < 0.5:
        return corpus, []
    return corpus.subset(~foreign), [f"Left out: {plural(int(foreign.sum()), 'document')} in another language."]


def foreign_documents(corpus: Corpus) -> pl.DataFrame:
    found = pl.Series(other_languages(corpus), dtype=pl.String)
    return corpus.documents.select("id", date_text(), "n_tokens", language=found).filter(pl.col("language") != "")


def commonest(foreign: pl.DataFrame) -> str:
    return str(foreign.group_by("language").agg(pl.col("n_tokens").sum()).sort("n_tokens", "language")["language"][-1])


def wrong_language(foreign: pl.DataFrame, corpus: Corpus) -> str | None:
    """A message if most of the text is not in the corpus's language."""
    if foreign["n_tokens"].sum() <= corpus.n_tokens / 2:
        return None
    code = commonest(foreign)
    return (
        f"These texts look {language_name(code)}, but the corpus is set to {language_name(corpus.language)}, "
        f"so its lemmas, tags and stop words would be wrong. Ingest it again with --language {code}."
    )


def language_warning(corpus: Corpus) -> str | None:
    """`wrong_language`, judged from a sample of the documents."""
    store = corpus.store

    def write(folder: Path) -> None:
        chosen = np.unique(np.linspace(0, len(corpus) - 1, _DOCUMENTS_SAMPLED).astype(np.int64))
        sample = corpus.subset(np.isin(np.arange(len(corpus)), chosen))
        found = sample.documents.select("n_tokens", language=pl.Series(_identified(corpus, chosen), dtype=pl.String))
        warning = wrong_language(found.filter(pl.col("language") != ""), sample)
        (folder / "warning.txt").write_text(warning or "", encoding="utf-8")

    def read(folder: Path) -> str | None:
        return (folder / "warning.txt").read_text(encoding="utf-8") or None

    return store.derived("language-warning", str(store.manifest.documents), write, read)
