"""Run a spaCy pipeline over our own tokens.

Its rules for classes and lemmas take half of spaCy's time, and nearly all look at one token alone. So they are shown
each combination of word and tag once. The outcome is that of the pipeline itself, without its parser.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
lazy from spacy.matcher import Matcher
lazy from spacy.tokens import Doc

from diachrony.corpus.tags.classes import as_if_parsed
from diachrony.errors import DiachronyError
from diachrony.folding import plain

_ATTRIBUTES = ["ORTH", "LEMMA", "TAG", "POS", "MORPH"]
_TOKENS_A_PASSAGE, _PASSAGES_A_BATCH, _TYPES_A_BATCH = 300, 8, 1000
_RULES = ("AttributeRuler", "Lemmatizer", "EnglishLemmatizer")


def with_plain_forms(tokens: pl.DataFrame) -> pl.DataFrame:
    """The tokens as a tagger should see them, so that no tag depends on the shape of an apostrophe or a letter."""
    changed = {form: new for form in tokens["form"].unique() if (new := plain(form) or form) != form}
    return tokens.with_columns(pl.col("form").replace(changed))


def spacy_documents(tokens: pl.DataFrame, bounds: np.ndarray, nlp: Any) -> Iterator[Any]:
    """spaCy documents of our own tokens, cut at `bounds`."""
    forms = tokens["form"].to_list()
    spaces = (tokens["start"].shift(-1) != tokens["end"]).fill_null(True).to_list()
    for start, stop in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
        yield Doc(nlp.vocab, words=forms[start:stop], spaces=spaces[start:stop])


def with_passages(tokens: pl.DataFrame) -> pl.DataFrame:
    """With the number of each token's `passage`: a few sentences, within a document."""
    starts, places = tokens["start"].to_numpy(), np.arange(tokens.height)
    new_document = np.diff(starts, prepend=np.iinfo(np.int32).max) < 0
    within = places - np.maximum.accumulate(np.where(new_document, places, 0))
    opens = np.flatnonzero(tokens["opens_sentence"].to_numpy())
    cut = new_document[opens] | (np.diff(within[opens] // _TOKENS_A_PASSAGE, prepend=-1) != 0)
    return tokens.with_columns(passage=np.searchsorted(opens[cut], places, "right"))


def passage_bounds(tokens: pl.DataFrame) -> np.ndarray:
    return np.append(np.flatnonzero(np.diff(tokens["passage"].to_numpy(), prepend=-1)), tokens.height)


def tag_tokens(tokens: pl.DataFrame, nlp: Any) -> pl.DataFrame:
    """`lemma`, `tag` and `pos` for each token. The tokens have their `passage`."""
    rules = _Rules(nlp)
    arrays, finished = [], []
    documents = spacy_documents(tokens, passage_bounds(tokens), nlp)
    for document in nlp.pipe(documents, batch_size=_PASSAGES_A_BATCH, disable=rules.names):
        finished.append(rules.need_context(document))
        arrays.append((rules.apply(document) if finished[-1] else document).to_array(_ATTRIBUTES))
    found = pl.DataFrame(np.concatenate(arrays), _ATTRIBUTES, orient="row")
    found = found.with_columns(finished=np.repeat(finished, [len(array) for array in arrays]))
    distinct = found.unique(maintain_order=True).with_row_index()
    which = found.join(distinct, on=found.columns, how="left", maintain_order="left")["index"]
    hashes, waiting = (
        distinct.select(_ATTRIBUTES).to_numpy(writable=True),
        (~distinct["finished"]).arg_true().to_numpy(),
    )
    for first in range(0, len(waiting), _TYPES_A_BATCH):
        rows = waiting[first : first + _TYPES_A_BATCH]
        hashes[rows] = rules.apply_to_each(hashes[rows])
    if not hashes[:, 2:4].any():
        raise DiachronyError(f"The spaCy pipeline {nlp.meta['name']!r} gives no tags. Name another with --pipeline.")
    texts = [[nlp.vocab.strings[value] or None for value in column] for column in hashes[:, 1:4].T.tolist()]
    table = pl.DataFrame(texts, dict.fromkeys(["lemma", "tag", "pos"], pl.String), orient="col")[which]
    if rules.ask_english_parser:
        table = table.with_columns(as_if_parsed(tokens["form"], table["tag"], table["pos"]))
    return table.with_columns(pl.col("lemma").fill_null(tokens["form"]), pl.col("tag").fill_null(pl.col("pos")))


class _Rules:
    """The components at the end of a pipeline that work by rule."""

    def __init__(self, nlp: Any) -> None:
        self._nlp, self._longer = nlp, Matcher(nlp.vocab)
        self.names: list[str] = []
        self.ask_english_parser = False
        for name, component in reversed(nlp.pipeline):
            if type(component).__name__ not in _RULES:
                break
            self.names.insert(0, name)
            patterns = [pattern for rule in getattr(component, "patterns", []) for pattern in rule["patterns"]]
            self.ask_english_parser |= nlp.lang == "en" and any("DEP" in step for each in patterns for step in each)
            if longer := [pattern for pattern in patterns if len(pattern) > 1]:
                self._longer.add(name, longer)

    def need_context(self, document: Any) -> bool:
        """Whether a rule about several tokens, such as that for "let's", applies in the document."""
        return len(self._longer) > 0 and bool(self._longer(document, allow_missing=True))

    def apply(self, document: Any) -> Any:
        for name in self.names:
            document = self._nlp.get_pipe(name)(document)
        return document

    def apply_to_each(self, attributes: np.ndarray) -> np.ndarray:
        """The `_ATTRIBUTES` of unrelated tokens after the rules. Bars keep neighbours from matching one."""
        words = [self._nlp.vocab.strings[value] for value in attributes[:, 0].tolist()]
        spaced = np.repeat(attributes[:, 1:], 2, axis=0)
        document = Doc(self._nlp.vocab, words=[each for word in words for each in (word, "|")])
        return self.apply(document.from_array(_ATTRIBUTES[1:], spaced)).to_array(_ATTRIBUTES)[::2]
