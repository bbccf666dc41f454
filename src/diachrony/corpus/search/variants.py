"""The spellings and misreadings that a query for printed words does not find."""

import re

import numpy as np
import polars as pl

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search import index
from diachrony.corpus.search.index import Flag
from diachrony.corpus.search.matching.parsing import parse
from diachrony.corpus.search.matching.patterns import values
from diachrony.corpus.search.query import Hits, Matches, search
from diachrony.folding import fold_word
from diachrony.stats.sampling import ranges
from diachrony.wording import plural, quoted

_PLAIN_WORD = re.compile(r"(?<![^\s|\"“„])[^\W\d_][\w'’*]*(?![^\s|\"”“])")
_SAMPLED, _NAMED, _MANY = 300, 4, 100_000


def _printed(corpus: Corpus, hits: Hits) -> pl.Series:
    """Matches in lower case, put together from their tokens. The texts themselves would take long to open."""
    tokens, positions = corpus.column("token"), ranges(hits.start, hits.length)
    spaces = np.where(index.flags(corpus.store)[positions] & Flag.ATTACHED, "", " ")
    parts = pl.Series(spaces) + tokens.names.gather(tokens.ids[positions])
    table = pl.DataFrame({"hit": np.repeat(np.arange(len(hits)), hits.length), "match": parts})
    return table.group_by("hit").agg(pl.col("match").str.join().str.strip_chars())["match"]


def missed_variants(found: Matches, query: str, *, case_sensitive: bool = False, regex: bool = False) -> list[str]:
    """A note on the matches that the query would gain if it took each word in any spelling."""
    corpus, asked = found.corpus, list(values(parse(query, case_sensitive=case_sensitive, regex=regex)))
    if case_sensitive or any(value.syntax != "wildcard" for value in asked):
        return []
    names = corpus.standard.variants

    def widened(match: re.Match[str]) -> str:
        pattern = pl.escape_regex(word := fold_word(match[0], corpus.language)).replace(r"\*", ".*")
        has_variants = names.str.contains(f"^{pattern}$").any() if "*" in word else word in names
        return f"{match[0]}~" if has_variants else match[0]

    if (wider := _PLAIN_WORD.sub(widened, query)) == query:
        return []
    every = search(corpus, wider)
    # A table has a byte for every token, which pays only where sorting would take long.
    is_missed = np.isin(every.starts, found.starts, invert=True, kind="table" if len(every) > _MANY else "sort")
    hits = every.only(np.flatnonzero(is_missed)).hits()
    if not len(hits):
        return []
    printed = _printed(corpus, hits[:: len(hits) // _SAMPLED + 1])
    counts = printed.value_counts().sort("count", "match", descending=[True, False])
    examples = quoted(counts["match"].head(_NAMED)) + (", among others" if counts.height > _NAMED else "")
    others = "in other spellings" if len(hits) > 1 else "in another spelling"
    return [f"“{query}” misses {plural(len(hits), 'use')} {others}: {examples}. To take all, ask for {wider}"]
