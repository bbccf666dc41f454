"""What each printed word could stand for, by the usual rules and by those that the corpus itself suggests."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from diachrony.corpus.standard import evidence
from diachrony.corpus.standard.contexts import Contexts
from diachrony.corpus.standard.edits import Rewriter, commonest_whole, one_change_apart
from diachrony.corpus.standard.rules import Kind, usual_rules
from diachrony.corpus.standard.text import Text

# A word that no dictionary has may be what a misreading stands for, if the corpus has it so often.
LEAST_COUNT_OF_UNLISTED = 10
_LONGEST_WORD = 30
# A rule is learned from so many different words, and confusions from the misreadings of the commonest words alone.
_LEAST_WORDS_OF_RULE, _COMMONEST, _MOST_CONFUSIONS = 4, 3000, 400
_LEAST_USES, _SPECIFIC = 5, 4
_RULE = ["printed", "standard"]
IS_UNKNOWN = ~pl.col("is_listed") & (pl.col("modern") < 1e-6)
# Short strings of letters are mostly abbreviations and parts of formulas, whatever the dictionary says.
IS_TARGET = pl.col("is_letters") & (
    pl.when(pl.col("length") > 4)
    .then(pl.col("is_listed") | (pl.col("plain_count") >= LEAST_COUNT_OF_UNLISTED))
    .otherwise(pl.col("is_listed") & (pl.col("modern") * 10 ** pl.col("length") >= 3e-3) | pl.col("is_stop_word"))
)


@dataclass(frozen=True)
class Readings:
    """`table` has a printed word's `id`, a `target`, the `rules` that lead there as rows of `rules`, and their `kind`.

    A reading `is_specific` if its rules name a whole word, or so many letters that they hardly fit by chance.
    """

    table: pl.DataFrame
    rules: pl.DataFrame


def with_target(readings: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """With the columns of the printed word, and those of the target under names that end in `_target`."""
    printed, target = (words.drop("id")[readings[name]] for name in ("id", "target"))
    return readings.hstack(printed).hstack(target.rename(lambda name: f"{name}_target"))


def is_fragment(pairs: pl.DataFrame, words: pl.DataFrame) -> pl.Series:
    """Where a word that no dictionary has is rather a piece of a commoner word than its target, as ppears is."""
    own, target = (pairs.select(id=name).join(words, on="id", maintain_order="left") for name in ("id", "target"))
    return ~own["is_listed"] & (commonest_whole(own["word"], words) > 2 * (own["count"] + target["count"]))


def _spelling_rules(text: Text, contexts: Contexts, days: np.ndarray, words: pl.DataFrame) -> pl.DataFrame:
    """Changes that mostly lead from an unknown word to a known one which other documents use in its place.

    One that is as common between two known words is grammar or chance.
    """
    used = words.filter(pl.col("plain_count") >= _LEAST_USES, pl.col("length") > 4)
    pairs = one_change_apart(used, used.filter("is_listed")).rename({"printed_id": "id", "standard_id": "target"})
    pairs = pairs.filter(~is_fragment(pairs, words))
    is_unknown = pl.col("id").is_in(used.filter(IS_UNKNOWN)["id"].implode())
    is_regular = (is_unknown.sum() >= _LEAST_WORDS_OF_RULE) & (is_unknown.mean() > 0.5)
    is_long_s = pl.col("printed").str.replace_all("f", "s") == pl.col("standard")
    pairs = pairs.filter(is_unknown, is_regular.over(_RULE), ~is_long_s, pl.col("standard") != "^")
    passes = evidence.has_like_contexts(in_doubt=False) & evidence.IN_OTHER_DOCUMENTS
    rules = evidence.weigh(text, contexts, days, pairs).group_by(_RULE).agg(n=passes.sum(), share=passes.mean())
    return rules.filter(pl.col("n") >= _LEAST_WORDS_OF_RULE, pl.col("share") > 0.5).select(_RULE).sort(_RULE)


def _confusions(words: pl.DataFrame) -> pl.DataFrame:
    """Changes within common words that give unknown ones. At a word's end they could be grammar."""
    common = words.filter("is_listed", pl.col("plain_count") >= _LEAST_USES).top_k(_COMMONEST, by=["plain_count", "id"])
    pairs = one_change_apart(words.filter(IS_UNKNOWN, pl.col("plain_count") > 0), common)
    pairs = pairs.filter(~pl.col("printed").str.ends_with("$"), pl.len().over("printed_id") == 1)
    pairs = pairs.with_columns(pl.col(_RULE).str.strip_prefix("^"))
    # Two letters too many are rather a short word that has lost its space.
    pairs = pairs.filter((pl.col("standard") != "") | (pl.col("printed").str.len_chars() == 1))
    rules = pairs.group_by(_RULE).len().filter(pl.col("len") >= _LEAST_WORDS_OF_RULE)
    return rules.sort("len", *_RULE, descending=True).head(_MOST_CONFUSIONS).select(_RULE)


def _with_long_s(rewriter: Rewriter, words: pl.DataFrame, found: pl.DataFrame, rule: int | None) -> pl.DataFrame:
    """Where long s is often misread, the readings that take every f but a last one for it, and one more change."""
    unknown = words.filter(IS_UNKNOWN, pl.col("word").str.contains("f."))
    by_long_s = found.filter(pl.col("rules") == [rule]).join(unknown, on="id", how="semi")
    if by_long_s.height <= unknown.height / 20:
        return found.clear()
    unknown = unknown.join(found, on="id", how="anti", maintain_order="left")
    word = pl.col("word")
    unknown = unknown.with_columns(
        n=word.str.head(-1).str.count_matches("f"), word=word.str.head(-1).str.replace_all("f", "s") + word.str.tail(1)
    )
    table = rewriter.rewrite(unknown, most_steps=1).join(unknown.select("id", "n"), on="id", maintain_order="left")
    return table.select("id", "target", rules=pl.concat_list(pl.lit(rule, pl.UInt32).repeat_by("n"), "rules"))


def find_readings(text: Text, contexts: Contexts, days: np.ndarray, words: pl.DataFrame) -> Readings:
    """`words` is the vocabulary with each word's `count`, and its `plain_count` in prose and not as a name."""
    words = words.filter(pl.col("length").is_between(2, _LONGEST_WORD), pl.col("word").str.contains(r"^\w[\w']*$"))
    words = words.filter(pl.col("word").str.count_matches(r"\p{L}") > pl.col("length") / 2)
    learned = {Kind.SPELLING: _spelling_rules(text, contexts, days, words), Kind.CONFUSION: _confusions(words)}
    tables = [
        table.with_columns(kind=pl.lit(kind.value, pl.Int8), choice=pl.lit(0, pl.Int8))
        for kind, table in learned.items()
    ]
    rules = pl.concat([usual_rules(text.language), *tables]).unique(_RULE, keep="first", maintain_order=True)
    rewriter, sources = Rewriter(words.filter(IS_TARGET), rules), words.filter(pl.col("prose_count") > 0)
    table = rewriter.rewrite(sources)
    table = pl.concat([table, _with_long_s(rewriter, sources, table, rules["kind"].index_of(Kind.LONG_S.value))])
    is_long = rules["printed"].str.strip_chars("^$").str.len_chars() >= _SPECIFIC
    specific = (is_long | rules["printed"].str.contains(r"^\^.*\$$")).arg_true().implode()
    table = table.with_columns(is_specific=pl.col("rules").list.eval(pl.element().is_in(specific)).list.all())
    kinds = pl.col("rules").list.eval(pl.element().replace_strict(range(rules.height), rules["kind"]))
    return Readings(
        table.with_columns(
            kind=pl.when(kinds.list.contains(Kind.CONFUSION.value)).then(kinds.list.max()).otherwise(kinds.list.min())
        ),
        rules,
    )
