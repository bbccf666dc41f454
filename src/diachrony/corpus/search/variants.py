"""The spellings and misreadings that a query for printed words does not find."""

import re

import numpy as np
import polars as pl

from diachrony.corpus.search.matching.parsing import parse
from diachrony.corpus.search.matching.patterns import values
from diachrony.corpus.search.passages import excerpts
from diachrony.corpus.search.query import Matches, search
from diachrony.folding import fold_word
from diachrony.wording import plural, quoted

_PLAIN_WORD = re.compile(r"(?<![^\s|\"“„])[^\W\d_][\w'’*]*(?![^\s|\"”“])")
_SAMPLED, _NAMED = 300, 4


def missed_variants(found: Matches, query: str, *, case_sensitive: bool = False, regex: bool = False) -> list[str]:
    """A note on the matches that the query would gain if it took each word in any spelling."""
    corpus, asked = found.corpus, list(values(parse(query, case_sensitive=case_sensitive, regex=regex)))
    if case_sensitive or any(value.syntax != "wildcard" for value in asked):
        return []
    table = corpus.standard.table.filter(~pl.col("kind").is_in(["case", "debris", "running head"]))
    names = pl.concat([table["printed"], table["standard"].str.split(" ").explode()])

    def widened(match: re.Match[str]) -> str:
        pattern = pl.escape_regex(word := fold_word(match[0], corpus.language)).replace(r"\*", ".*")
        has_variants = names.str.contains(f"^{pattern}$").any() if "*" in word else word in names
        return f"{match[0]}~" if has_variants else match[0]

    if (wider := _PLAIN_WORD.sub(widened, query)) == query:
        return []
    hits = search(corpus, wider).hits()
    hits = hits[~np.isin(hits.start, found.starts)]
    if not len(hits):
        return []
    some = hits[:: len(hits) // _SAMPLED + 1]
    printed = excerpts(corpus, some, some.start, some.start + some.length)["match"]
    counts = (
        printed.str.replace_all(r"\s+", " ")
        .str.to_lowercase()
        .value_counts()
        .sort("count", "match", descending=[True, False])
    )
    examples = quoted(counts["match"].head(_NAMED)) + (", among others" if counts.height > _NAMED else "")
    others = "in other spellings" if len(hits) > 1 else "in another spelling"
    return [f"“{query}” misses {plural(len(hits), 'use')} {others}: {examples}. To take all, ask for {wider}"]
