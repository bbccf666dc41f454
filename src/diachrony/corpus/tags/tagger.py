"""Run a spaCy pipeline over our own tokens.

In the usual pipelines, all that follows the network looks at one token alone, but for a few rules about two. So it is
shown each combination of word and guessed labels once. The outcome is that of the pipeline itself, without its parser.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl
lazy from spacy.matcher import Matcher
lazy from spacy.pipeline import AttributeRuler, EditTreeLemmatizer, Lemmatizer
lazy from spacy.tokens import Doc

from diachrony.corpus.tags.classes import as_if_parsed
from diachrony.corpus.tags.guessing import Guesser, is_encoder, is_head
from diachrony.errors import DiachronyError
from diachrony.folding import plain

_TAGS = dict.fromkeys(["lemma", "tag", "pos"], pl.String)
_TOKENS_A_PASSAGE, _PASSAGES_A_BATCH, _KINDS_A_BATCH = 300, 8, 1000


def with_plain_forms(tokens: pl.DataFrame) -> pl.DataFrame:
    """The tokens as a tagger should see them, so that no tag depends on the shape of an apostrophe or a letter."""
    changed = {form: new for form in tokens["form"].unique() if (new := plain(form) or form) != form}
    return tokens.with_columns(pl.col("form").replace(changed))


def _spaces(tokens: pl.DataFrame) -> pl.Series:
    return (tokens["start"].shift(-1) != tokens["end"]).fill_null(True)


def spacy_documents(tokens: pl.DataFrame, bounds: np.ndarray, nlp: Any) -> Iterator[Any]:
    """spaCy documents of our own tokens, cut at `bounds`."""
    forms, spaces = tokens["form"].to_list(), _spaces(tokens).to_list()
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
    shortcut = _shortcut(nlp)
    table = shortcut.tag(tokens) if shortcut else _tag_whole(tokens, nlp)
    if table["tag"].is_null().all() and table["pos"].is_null().all():
        raise DiachronyError(f"The spaCy pipeline {nlp.meta['name']!r} gives no tags. Name another with --pipeline.")
    if nlp.lang == "en" and any("DEP" in step for pattern in _patterns(nlp) for step in pattern):
        table = table.with_columns(as_if_parsed(tokens["form"], table["tag"], table["pos"]))
    return table.with_columns(pl.col("lemma").fill_null(tokens["form"]), pl.col("tag").fill_null(pl.col("pos")))


def _tags_of(tokens: Iterable[Any]) -> list[tuple[str | None, ...]]:
    return [(token.lemma_ or None, token.tag_ or None, token.pos_ or None) for token in tokens]


def _tag_whole(tokens: pl.DataFrame, nlp: Any) -> pl.DataFrame:
    documents = nlp.pipe(spacy_documents(tokens, passage_bounds(tokens), nlp), batch_size=_PASSAGES_A_BATCH)
    return pl.DataFrame([row for document in documents for row in _tags_of(document)], _TAGS, orient="row")


def _patterns(nlp: Any) -> list[list[dict[str, Any]]]:
    rulers = [component for _, component in nlp.pipeline if isinstance(component, AttributeRuler)]
    return [pattern for ruler in rulers for rule in ruler.patterns for pattern in rule["patterns"]]


@lru_cache(maxsize=1)
def _shortcut(nlp: Any) -> _Shortcut | None:
    """None unless the pipeline is one of the usual kind."""
    settings = nlp.config.interpolate()["components"]
    if not nlp.pipeline or not is_encoder(settings[nlp.pipe_names[0]]):
        return None
    heads = [component for name, component in nlp.pipeline if is_head(settings[name])]
    rules = [component for _, component in nlp.pipeline if isinstance(component, AttributeRuler | Lemmatizer)]
    are_short = all(len(pattern) <= 2 and not any("OP" in step for step in pattern) for pattern in _patterns(nlp))
    return _Shortcut(nlp, heads) if are_short and 1 + len(heads) + len(rules) == len(nlp.pipeline) else None


class _Shortcut:
    """A kind is a form with its guessed labels."""

    def __init__(self, nlp: Any, heads: list[Any]) -> None:
        self._nlp, self._heads, self._guesser = nlp, heads, Guesser(nlp.pipeline[0][1], heads)
        self._known: dict[tuple[Any, ...], tuple[Any, ...]] = {}
        self._steps, self._numbers = Matcher(nlp.vocab), {}
        for number, pair in enumerate(pattern for pattern in _patterns(nlp) if len(pattern) == 2):
            for side, step in enumerate(pair):
                self._steps.add(name := f"{side} of {number}", [[step]])
                self._numbers[nlp.vocab.strings[name]] = side, number

    def tag(self, tokens: pl.DataFrame) -> pl.DataFrame:
        guesses = self._guesser.guesses(tokens.with_columns(space=_spaces(tokens)))
        guessed = pl.DataFrame([tokens["form"], *pl.DataFrame(guesses, orient="row")])
        distinct = guessed.unique(maintain_order=True)
        which = guessed.join(distinct.with_row_index(), on=guessed.columns, maintain_order="left")["index"]
        kinds = distinct.rows()
        new = [kind for kind in kinds if kind not in self._known]
        for first in range(0, len(new), _KINDS_A_BATCH):
            self._learn(new[first : first + _KINDS_A_BATCH])
        schema = {**_TAGS, "opens": pl.Int64, "closes": pl.Int64}
        table = pl.DataFrame([self._known[kind] for kind in kinds], schema, orient="row")[which]
        in_pair = ((table["opens"] & table["closes"].shift(-1)) != 0).fill_null(False)
        rows = tokens["passage"].is_in(tokens["passage"].filter(in_pair).implode()).arg_true()
        if rows.is_empty():
            return table.select(*_TAGS)
        whole = _tag_whole(tokens[rows], self._nlp)
        return pl.DataFrame([table[name].scatter(rows, whole[name]) for name in _TAGS])

    def _learn(self, kinds: list[tuple[Any, ...]]) -> None:
        """Each kind's tags, and as bits the rules about two tokens that it can open and close."""
        # Bars keep neighbours from matching such a rule.
        document = Doc(self._nlp.vocab, words=[word for form, *_ in kinds for word in (form, "|")])
        labels, pairs = iter(np.repeat([kind[1:] for kind in kinds], 2, axis=0).T), np.zeros((len(document), 2), int)
        for _, component in self._nlp.pipeline[1:]:
            if component in self._heads:
                component.set_annotations([document], [_as_taken(component, next(labels), document)])
                continue
            if isinstance(component, AttributeRuler) and self._numbers:
                for name, place, _ in self._steps(document, allow_missing=True):
                    side, number = self._numbers[name]
                    pairs[place, side] |= 1 << number % 63
            document = component(document)
        for kind, tags, bits in zip(kinds, _tags_of(list(document)[::2]), pairs[::2].tolist(), strict=True):
            self._known[kind] = *tags, *bits


def _as_taken(head: Any, labels: np.ndarray, document: Any) -> np.ndarray:
    """A lemmatiser takes the number of an edit, or -1 if that edit does not fit the word."""
    if not isinstance(head, EditTreeLemmatizer):
        return labels
    edits = [head.labels[label] for label in labels]
    fits = [head.trees.apply(edit, token.text) is not None for edit, token in zip(edits, document, strict=True)]
    return np.where(fits, edits, -1)
