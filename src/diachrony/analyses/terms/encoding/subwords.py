"""A model's tokenizer. It is kept as transformers builds it, since importing transformers takes seconds."""

from importlib import metadata

import polars as pl
lazy from tokenizers import Encoding, Tokenizer

from diachrony.analyses.terms.encoding.models import Model, load_tokenizer
from diachrony.corpus.store.files import key
from diachrony.corpus.store.integrity import cached_for_user


class Subwords:
    """`opening`, `closing` and `mask` are the ids of the special subwords, or None where the model has none."""

    def __init__(self, model: Model) -> None:
        def build() -> pl.DataFrame:
            built = load_tokenizer(model)
            special = {"opening": built.cls_token_id, "closing": built.sep_token_id, "mask": built.mask_token_id}
            return pl.DataFrame([{"tokenizer": built.backend_tokenizer.to_str(), **special}])

        name = key(model.identity, metadata.version("transformers"))
        description, self.opening, self.closing, self.mask = cached_for_user(f"tokenizers/{name}", build).row(0)
        self._tokenizer = Tokenizer.from_str(description)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # A "[SEP]" in a user's text is text. XL-LEXEME's markers must stay whole, though.
        self._tokenizer.encode_special_tokens = not model.is_xl_lexeme

    def encode(self, texts: list[str]) -> list[Encoding]:
        """With the special subwords around each text."""
        return list(self._tokenizer.encode_batch(texts))

    def of_parts(self, *parts: str) -> list[list[int]]:
        return [self._tokenizer.encode(part, add_special_tokens=False).ids for part in parts]

    def decode(self, ids: list[int]) -> str:
        return str(self._tokenizer.decode(ids, skip_special_tokens=False))
