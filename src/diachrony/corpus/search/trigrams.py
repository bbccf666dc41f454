"""Part-of-speech trigrams as a reader needs them: their names, and which of them are made of words alone."""

from functools import lru_cache

import numpy as np
import polars as pl

from diachrony.corpus.corpus import Corpus
from diachrony.corpus.tags.glosses import glosses
from diachrony.corpus.tags.tagging import UNKNOWN
from diachrony.errors import TooLittleData
from diachrony.stats.sampling import ranges

_TOKENS_SAMPLED = 500_000


@lru_cache(maxsize=1)
def _tags(corpus: Corpus) -> pl.DataFrame:
    """Each `tag` with its `name`, and whether it stands for words or for stops, by the opening of every document."""
    places = ranges(corpus.starts, np.minimum(corpus.sizes, _TOKENS_SAMPLED // len(corpus) + 20))
    grammar, tokens = corpus.column("grammar"), corpus.column("token")
    try:
        classes = corpus.column("pos")
    except TooLittleData:
        classes = grammar
    sample = pl.DataFrame(
        {
            "tag": grammar.names.gather(grammar.ids[places]),
            "usual": classes.names.gather(classes.ids[places]),
            "is_word": tokens.names.str.contains(r"\p{L}").gather(tokens.ids[places]),
            "is_stop": tokens.names.str.contains(r"^\p{Terminal_Punctuation}+$").gather(tokens.ids[places]),
        }
    )
    seen = sample.group_by("tag").agg(pl.col("usual").mode().min(), pl.col("is_word", "is_stop").mean() > 0.5)
    table = grammar.names.to_frame("tag").join(seen, on="tag", how="left")
    names = glosses(dict(table.select("tag", pl.col("usual").fill_null("")).rows()), corpus.language)
    table = table.with_columns(name=pl.col("tag").replace_strict(names))
    return table.with_columns(pl.col("is_word").fill_null(False) & (pl.col("name") != "symbol"))


def of_prose(corpus: Corpus, trigrams: pl.Series) -> np.ndarray:
    """Which have only words, commas and stops. Tables, formulas and quotes come out of each scanner differently."""
    tags = _tags(corpus).drop_nulls("is_stop")
    others = tags.filter(~(pl.col("is_word") | pl.col("is_stop")) | (pl.col("usual") == "NUM"))["tag"]
    has_other = trigrams.str.split(" ").list.eval(pl.element().is_in([*others, UNKNOWN])).list.any()
    return ~has_other.to_numpy()


def described(corpus: Corpus, trigrams: pl.Series) -> pl.DataFrame:
    """`name` and `is_content` for each. One with a bracket, a number or any other mark is no content."""
    tags, parts = _tags(corpus), trigrams.str.split(" ")
    names = parts.list.eval(pl.element().replace(tags["tag"], tags["name"]))
    are_words = parts.list.eval(pl.element().is_in(tags.filter("is_word")["tag"].implode()))
    return pl.DataFrame({"name": names.list.join(" + "), "is_content": are_words.list.all()})
