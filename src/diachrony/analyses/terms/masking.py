"""Documents cut into inputs for masked language modelling."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from diachrony.analysis import generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.passages import document_tokens, edited
from diachrony.errors import DiachronyError
from diachrony.progress import track

Batch = tuple[np.ndarray, np.ndarray, np.ndarray]
_CHARACTERS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Chunks:
    """`ids` is (chunks, length). `fixed` marks the subwords that validation hides.

    Those are whole words chosen from the text alone, so every model is asked for the same `fixed_characters`.
    """

    ids: np.ndarray
    lengths: np.ndarray
    fixed: np.ndarray
    fixed_characters: int
    tokenizer: Any
    share: float

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def n_fixed(self) -> int:
        return int(self.fixed.sum())

    def _batch(self, rows: np.ndarray, inputs: np.ndarray, hidden: np.ndarray) -> Batch:
        """Input ids, the attention mask, and labels that are -100 where nothing is asked."""
        return inputs, np.arange(self.ids.shape[1]) < self.lengths[rows, None], np.where(hidden, self.ids[rows], -100)

    def with_fixed_masks(self, rows: np.ndarray) -> Batch:
        return self._batch(
            rows, np.where(self.fixed[rows], self.tokenizer.mask_token_id, self.ids[rows]), self.fixed[rows]
        )

    def with_random_masks(self, rows: np.ndarray, random: np.random.Generator) -> Batch:
        """BERT's rule: of the chosen subwords, 80% are masked, 10% replaced at random and 10% left."""
        ids, places = self.ids[rows], np.arange(self.ids.shape[1])
        hidden = (random.random(ids.shape) < self.share) & (places > 0) & (places < self.lengths[rows, None] - 1)
        fate = np.where(hidden, random.random(ids.shape), 1)
        replaced = np.where(fate < 0.9, random.integers(len(self.tokenizer), size=ids.shape), ids)
        return self._batch(rows, np.where(fate < 0.8, self.tokenizer.mask_token_id, replaced), hidden)


def chunk_documents(corpus: Corpus, tokenizer: Any, length: int, share: float, seed: int) -> Chunks:
    """Chunks of `length` subwords, the two special ones included. No chunk holds parts of two documents."""
    opening, closing = tokenizer.cls_token_id, tokenizer.sep_token_id
    if None in (opening, closing, tokenizer.mask_token_id):
        raise DiachronyError("This model was not trained by masking words. Give --model an encoder such as BERT.")
    chunks, marks, lengths, characters = [], [], [], 0
    for row, text, tokens in track(document_tokens(corpus), "Cutting documents into chunks", len(corpus)):
        text, starts, ends = _in_standard_forms(corpus, row, text, tokens)
        chosen = generator(seed, 3, row).random(len(starts)) < share
        characters += int((ends - starts)[chosen].sum())
        ids, last_characters = _subwords(text, starts, tokenizer)
        word = np.maximum(np.searchsorted(starts, last_characters, "right") - 1, 0)
        hidden = chosen[word] & (last_characters < ends[word])
        for first in range(0, len(ids), length - 2):
            part = slice(first, first + length - 2)
            lengths.append(len(ids[part]) + 2)
            chunks.append((row, first, np.full(length, tokenizer.pad_token_id or 0, np.int32)))
            chunks[-1][2][: lengths[-1]] = [opening, *ids[part], closing]
            marks.append(np.pad(hidden[part], (1, length + 1 - lengths[-1])))
    order = sorted(range(len(chunks)), key=lambda number: chunks[number][:2])
    ids = np.array([chunk for _, _, chunk in chunks]).reshape(-1, length)
    return Chunks(ids[order], np.array(lengths)[order], np.array(marks)[order], characters, tokenizer, share)


def _in_standard_forms(corpus: Corpus, row: int, text: str, tokens: pl.DataFrame) -> tuple[str, np.ndarray, np.ndarray]:
    """A document's text as the encoder will read it, and where its tokens start and end there."""
    starts, ends, first = tokens["start"].to_numpy(), tokens["end"].to_numpy(), corpus.starts[[row]]
    changes = corpus.standard.within(first, first + len(starts)).filter(pl.col("kind") != "debris")
    places, growth = changes["position"].to_numpy() - first, np.zeros(len(starts), np.int64)
    growth[places] = changes["form"].str.len_chars().to_numpy() - (ends - starts)[places]
    text = edited(text, 0, len(text), zip(starts[places].tolist(), ends[places].tolist(), changes["form"], strict=True))
    return text, starts + np.cumsum(growth) - growth, ends + np.cumsum(growth)


def _subwords(text: str, starts: np.ndarray, tokenizer: Any) -> tuple[np.ndarray, np.ndarray]:
    """The ids, and the place of each subword's last character. A long text is tokenised in pieces, between words."""
    cuts = [0, *starts[np.flatnonzero(np.diff(starts // _CHARACTERS_AT_ONCE)) + 1].tolist()]
    pieces = [text[first:stop] for first, stop in zip(cuts, [*cuts[1:], len(text)], strict=True)]
    encodings = tokenizer(pieces, add_special_tokens=False, truncation=False, split_special_tokens=True).encodings
    ids = [each for encoding in encodings for each in encoding.ids]
    ends = [cut + end - 1 for cut, encoding in zip(cuts, encodings, strict=True) for _, end in encoding.offsets]
    return np.array(ids, np.int32), np.array(ends, np.int64)
