"""Words that are another's spelling wherever they stand, as shew is that of show."""

import numpy as np
import polars as pl

from diachrony.corpus.standard import evidence
from diachrony.corpus.standard.contexts import Contexts
from diachrony.corpus.standard.readings import IS_UNKNOWN, Readings, is_fragment, with_target
from diachrony.corpus.standard.rules import Kind
from diachrony.corpus.standard.text import Text

# A listed word is out of date if it is this rare today, and its standard so many times as common.
_RARE, _RATIO, _UNSEEN = 1e-6, 20, 5e-8
_LONG, _TYPICAL_CONTEXTS = 7, 0.7
_LEAST_USES, _LEAST_NATIONAL_LETTERS = 3, 4
# Distances between mean dates, as shares of the corpus's text.
_SHIFT_OF_CHOICE, _SHIFT_OF_LISTED = 0.1, 0.25
_LEAST_USES_OF_MISREADING, _LEAST_WORDS_OF_CONFUSION = 20, 20


def is_outdated() -> pl.Expr:
    return pl.col("modern_target") > pl.col("modern") * pl.when("is_listed").then(_RATIO).otherwise(2)


def _national(pairs: pl.DataFrame, rules: pl.DataFrame) -> pl.DataFrame:
    """The pairs of spellings that are both right today, each led to the side which the corpus prefers."""
    pairs = pairs.filter(pl.col("kind") == Kind.NATIONAL, pl.col("rules").list.len() == 1)
    pairs = pairs.with_columns(choice=rules["choice"].gather(pairs["rules"].list.first()))
    ratio = (pl.col("modern") + _UNSEEN) / (pl.col("modern_target") + _UNSEEN)
    choice = pl.col("choice")
    pairs = pairs.filter(
        (choice == 0) | (pl.col("length") >= _LEAST_NATIONAL_LETTERS),
        ratio.is_between(1 / _RATIO, _RATIO),
        pl.min_horizontal("modern", "modern_target") > 0,
    )
    gain = (choice.sign() * (pl.col("count_target").sqrt() - pl.col("count").sqrt())).sum().over(choice.abs())
    return pairs.filter((choice == 0) | (gain * choice > 0))


def _is_shifting() -> pl.Expr:
    """Whether a national choice moves over time. One that does not cannot pass for change."""
    weight = pl.min_horizontal("count", "count_target")
    return ((pl.col("earlier") * weight).sum() / weight.sum()).over("choice").abs() >= _SHIFT_OF_CHOICE


def find_variants(
    text: Text, contexts: Contexts, days: np.ndarray, words: pl.DataFrame, readings: Readings
) -> pl.DataFrame:
    """`id`, `target` and `rules`. One regular change of a word that no dictionary has gets the benefit of the doubt."""
    pairs = with_target(readings.table.filter(pl.col("kind") <= Kind.NATIONAL), words)
    pairs = pairs.filter("is_listed_target", pl.col("count_target") > 0, pl.col("count") > 0)
    national, is_single = _national(pairs, readings.rules), pl.col("rules").list.len() == 1
    long_s = readings.rules["kind"].index_of(Kind.LONG_S.value)
    old = pairs.filter(
        is_outdated(),
        (pl.col("modern") < _RARE) | (~pl.col("is_listed") & (pl.col("modern_target") > _RATIO * pl.col("modern"))),
        pl.col("modern_target") > _UNSEEN,
        (pl.col("count") >= _LEAST_USES) | pl.col("is_specific"),
        is_single | (~pl.col("is_listed") & (pl.col("length") >= 3 * pl.col("rules").list.len())),
        ~pl.col("rules").list.contains(long_s),
        ~pl.col("id").is_in(national["target"].implode()),
        ~is_fragment(pairs, words),
    )
    pairs = pl.concat(
        [
            national.with_columns(is_national=True, in_doubt=True),
            old.with_columns(
                is_national=False,
                in_doubt=pl.col("is_specific") | (is_single & ~pl.col("is_listed") & (pl.col("length") > 4)),
            ),
        ],
        how="diagonal",
    )
    pairs = evidence.weigh(text, contexts, days, pairs.filter(pl.col("plain_count") >= pl.col("count") / 2))
    is_alike = evidence.has_like_contexts(in_doubt=False) | (
        pl.col("in_doubt") & evidence.has_like_contexts(in_doubt=True)
    )
    # Short words meet by chance, and contexts tell little about a word that is too rare to have typical ones.
    is_telling = (
        pl.col("is_national")
        | pl.col("is_specific")
        | (pl.col("length") >= _LONG)
        | (pl.col("own_fit") >= _TYPICAL_CONTEXTS)
    )
    # A printer may mix a dead spelling with the living one, as with oxygene and oxygen.
    is_dead = (pl.col("modern") < _UNSEEN) & (pl.col("length") > 4)
    is_twin = is_dead & (pl.col("own_fit") >= 3 * _TYPICAL_CONTEXTS) & (pl.col("fit") >= 0.75 * pl.col("own_fit"))
    has_uses = (pl.col("n_uses") >= _LEAST_USES) | (pl.col("count") < _RATIO) | pl.col("is_specific")
    pairs = pairs.filter(
        is_alike, is_telling, has_uses, evidence.IN_OTHER_DOCUMENTS | evidence.IN_OTHER_TIMES | is_twin
    )
    has_aged = pl.col("is_specific") | ~pl.col("is_listed") | is_twin | (pl.col("earlier") >= _SHIFT_OF_LISTED)
    pairs = pairs.filter(pl.when("is_national").then((pl.col("choice") == 0) | _is_shifting()).otherwise(has_aged))
    score = pl.col("fit") + (pl.col("modern_target") * pl.col("count_target")).log() - 5 * pl.col("rules").list.len()
    return pairs.sort("id", -score, "target").unique("id", keep="first", maintain_order=True)


def find_habitual(
    text: Text, contexts: Contexts, days: np.ndarray, words: pl.DataFrame, readings: Readings, repairs: pl.DataFrame
) -> pl.DataFrame:
    """`id` and `target` of frequent misreadings, which token by token would pass for terms or names, as Yol does.

    Their confusion is one that `repairs` show in many other words, and their neighbours are those of the target.
    """
    n_words = repairs.filter(kind=Kind.CONFUSION).group_by("rules").agg(pl.col("id").n_unique())
    pairs = readings.table.join(n_words.filter(pl.col("id") >= _LEAST_WORDS_OF_CONFUSION), on="rules", how="semi")
    pairs, word, target = with_target(pairs, words), pl.col("word"), pl.col("word_target")
    in_its_capital = ~pl.col("is_small") & (pl.col("length") > 2) & (word.str.slice(1) == target.str.slice(1))
    is_vouched_for = pl.struct("id", "target").is_in(repairs.select(pl.struct("id", "target")).to_series().implode())
    in_prose = (pl.col("plain_count") > 0.8 * pl.col("count")) & (pl.col("length") > 3) & is_vouched_for
    pairs = pairs.filter(
        IS_UNKNOWN,
        "is_letters",
        "is_common_word_target",
        pl.col("count").is_between(_LEAST_USES_OF_MISREADING, "count_target"),
        in_its_capital | in_prose,
        ~is_fragment(pairs, words),
    )
    pairs, own_fit = evidence.weigh(text, contexts, days, pairs), pl.col("own_fit")
    least = pl.when("is_small").then(0.8 * own_fit).otherwise((own_fit / 2).clip(upper_bound=2 * _TYPICAL_CONTEXTS))
    pairs = pairs.filter(own_fit >= _TYPICAL_CONTEXTS, pl.col("fit") >= least)
    return pairs.sort("id", -pl.col("fit"), "target").unique("id", keep="first", maintain_order=True)
