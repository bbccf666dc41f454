"""Which column holds the texts: one with a usual name, whose cells do look like text."""

import re
from itertools import islice

from diachrony.sources.metadata import columns
from diachrony.sources.tables.grid import Table

_SAMPLED_ROWS, _SAMPLED_LETTERS = 30, 300
_NO_WORDS = re.compile(r"[\W\d_]+|https?://\S+|[^\n]{1,200}\.(?:txt|pdf|xml|html?|docx?)|(?i:true|false)")
# Names that also go over categories, such as the body of a parliament or the number of an article.
_AMBIGUOUS = {
    "body",
    "content",
    "contents",
    "speech",
    "article",
    "document",
    "letter",
    "paragraph",
    "sentence",
    "context",
}
_ANNOTATION = {"lemma", "pos", "upos", "xpos", "tag"}
_WORDS_OF_LABEL = 4


def _holds_text(key: str, sample: list[dict[str, str]]) -> bool:
    values = [value for cells in sample if (value := cells.get(key, "").strip()[:_SAMPLED_LETTERS])]
    if not values:
        return True
    if 2 * sum(bool(_NO_WORDS.fullmatch(value)) for value in values) > len(values):
        return False
    n_words = max(len(value.split(None, _WORDS_OF_LABEL)) for value in values)
    if n_words == 1 and not _ANNOTATION.isdisjoint(sample[0]):
        return False
    is_label = n_words <= _WORDS_OF_LABEL and max(map(len, values)) < 40 and 2 * len(set(values)) <= len(values)
    return not (is_label and key.rpartition(".")[2] in _AMBIGUOUS)


def with_texts(table: Table, names: columns.Names) -> dict[str, str]:
    """The table's columns, less those that have one of these names in vain."""
    named = [key for key in table.columns if columns.candidates([key], names)]
    sample = list(islice(table.cells(), _SAMPLED_ROWS)) if named else []
    return {key: name for key, name in table.columns.items() if key not in named or _holds_text(key, sample)}
