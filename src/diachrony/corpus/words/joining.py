"""How tokens make up words, whichever tokenizer split them.

Tokens whose letters run on, like `can` and `not` in "cannot", are one word. The first carries the word as it is
printed, and the others carry the empty word. So a word is counted once, whole, and its parts keep their tags.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from diachrony.corpus.words import english
from diachrony.corpus.words.characters import LETTER_OR_DIGIT, MARK, RUNS_ON, UNSPACED

# Texts that were tokenised before they were saved have a space before these: "Boyle 's air ,".
_LEANS_BACK = rf"^(?:{english.CLITIC}|{english.NEGATION}|[.,;:!?)\]])$"


def with_words(
    types: pl.DataFrame, tokens: pl.DataFrame, texts: Sequence[str], imported: np.ndarray
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`types` with `word`, null where that is the `form`, and `tokens` with `attached`.

    A token is attached if it belongs to the one before it as the parts of "sea-water" do. `imported` marks the
    documents that came with their tokens.
    """
    kind, document, start, end = (tokens[name].to_numpy() for name in ("type", "document", "start", "end"))

    def form_is(pattern: str) -> np.ndarray:
        return types["form"].str.contains(pattern).to_numpy()[kind]

    def follows(pattern: str) -> np.ndarray:
        return np.roll(form_is(pattern), 1)

    same_document = np.diff(document, prepend=-1) == 0
    # The parts of an imported multiword token share one span, so they start before the last one ends.
    touching = same_document & (start <= np.roll(end, 1))
    attached = touching | form_is(_LEANS_BACK) | (follows(f"{UNSPACED}$") & form_is(f"^{UNSPACED}"))
    if imported.any():
        spacing_unknown = imported & (np.bincount(document, touching, len(texts)) == 0)
        attached |= spacing_unknown[document] & (follows(r"\W$") | form_is(r"^\W"))
    tokens = tokens.with_columns(attached=attached & same_document)

    inside = (
        touching & follows(f"{LETTER_OR_DIGIT}{MARK}*$") & form_is(f"^{RUNS_ON}") & ~tokens["opens_sentence"].to_numpy()
    )
    continued = np.roll(inside, -1)
    firsts, lasts = np.flatnonzero(continued & ~inside), np.flatnonzero(inside & ~continued)
    spans = zip(document[firsts].tolist(), start[firsts].tolist(), end[lasts].tolist(), strict=True)
    words = [texts[number][low:high] for number, low, high in spans] + [""] * int(inside.sum())
    places = np.concatenate([firsts, np.flatnonzero(inside)])
    parts = types[kind[places]].select("form", word=pl.Series(words, dtype=pl.String))
    added = parts.unique(maintain_order=True).with_row_index("type", types.height)
    kind = kind.copy()
    kind[places] = parts.join(added, on=["form", "word"], how="left", maintain_order="left")["type"].to_numpy()
    return pl.concat([types, added], how="diagonal"), tokens.with_columns(type=kind)
