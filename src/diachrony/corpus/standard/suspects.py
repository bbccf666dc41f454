"""The readings that are worth weighing token by token, and what can be said of each before its context is seen."""

import numpy as np
import polars as pl

from diachrony.corpus.standard.contexts import Contexts
from diachrony.corpus.standard.edits import cuts
from diachrony.corpus.standard.lexicon import plausibility
from diachrony.corpus.standard.readings import IS_UNKNOWN, Readings, with_target
from diachrony.corpus.standard.rules import Kind
from diachrony.corpus.standard.text import Text
from diachrony.corpus.standard.variants import is_outdated

# The weight of modern frequencies beside the corpus's own.
MODERN = 0.3
# The least frequency of a listed word, and the share of words in a text that no dictionary has.
_LISTED, _NEW_WORDS = 2e-8, 0.01
# How common a long word's unlisted relatives, such as a plural, are beside it.
_RELATIVES, _LONG = 1e-3, 5
_WORDS_FOR_CHANCES, _SHARE_OF_WORDS = 3000, 0.7
_n_rules, _kind = pl.col("rules").list.len(), pl.col("kind")


def _is_far_more_modern(times: int) -> pl.Expr:
    return pl.col("modern_target") > times * pl.col("modern") + 1e-6


def suspects(text: Text, contexts: Contexts, words: pl.DataFrame, readings: Readings) -> pl.DataFrame:
    """A row for each numbered `reading`, with the columns of its printed word and of its target.

    `prior` is the printed word's frequency if it is real, and `relatives` its frequency against the target's if it is a
    relative of that. A lost space has the number after the last rule's, and its second word as `last`.
    """
    is_sound = (
        pl.when(_kind == Kind.SPELLING)
        .then(is_outdated() & pl.col("is_listed_target"))
        .when(_kind == Kind.NATIONAL)
        .then(_is_far_more_modern(50) & pl.col("is_listed_target"))
        .otherwise(pl.col("is_listed_target") | (pl.col("count_target") > pl.col("count")))
    )
    is_mostly_kept = (pl.col("length") >= 2 * _n_rules) | (_kind == Kind.LONG_S)
    table = with_target(readings.table, words).filter(is_sound, is_mostly_kept).with_columns(last="target")
    table = pl.concat([table, _run_together(text, contexts, words, readings.rules.height)], how="diagonal_relaxed")
    ids, letters = np.union1d(table["id"], table["target"]), np.zeros(words.height)
    letters[ids] = plausibility(words["word"].gather(ids), words.filter("is_listed", "is_letters")["word"])
    own, other = letters[table["id"]], letters[table["target"]]
    may_be_relative = (pl.col("length_target") >= _LONG).fill_null(False)
    return table.with_columns(
        prior=MODERN * pl.col("modern") + _LISTED * pl.col("is_listed") + _NEW_WORDS * pl.Series(np.exp(own)),
        relatives=_RELATIVES * pl.Series(np.exp(np.minimum(own - other, 0))) * may_be_relative,
    ).with_row_index("reading")


def _run_together(text: Text, contexts: Contexts, words: pl.DataFrame, rule: int) -> pl.DataFrame:
    """Readings of an unknown word as two, `target` and `last`, which often stand `together`. One is a stop word."""
    whole = words.filter(IS_UNKNOWN, "is_letters", pl.col("prose_count") > 0, pl.col("length").is_between(4, 30))
    parts = words.filter("is_listed", pl.col("count") > 1, (pl.col("length") > 1) | pl.col("is_stop_word"))
    table = cuts(whole.select("id", "word")).join(parts.select(start="word", target="id"), on="start")
    table = table.join(parts.select(end="word", last="id"), on="end").sort("id", "target")
    targets, lasts = table["target"].to_numpy(), table["last"].to_numpy()
    table = table.select("id", "target", "last", together=contexts.together(targets, lasts))
    table = table.filter(pl.col("together") > 1, text["is_stop_word"][targets] | text["is_stop_word"][lasts])
    table = table.with_columns(rules=pl.lit([rule], pl.List(pl.UInt32)), kind=pl.lit(Kind.SPACE.value, pl.Int8))
    return table.hstack(words.drop("id")[table["id"]])


def with_frequency(table: pl.DataFrame, counts: np.ndarray, n_tokens: int) -> pl.DataFrame:
    """With how often each reading is now `seen` in the corpus, and its `frequency` by that and by the lexicon."""
    table = table.with_columns(seen=pl.col("together").fill_null(pl.Series(counts[table["target"]])))
    modern = pl.col("modern_target").fill_null(0)
    return table.with_columns(frequency=(1 - MODERN) * pl.col("seen") / n_tokens + MODERN * modern)


def first_guesses(table: pl.DataFrame, n_tokens: int) -> pl.DataFrame:
    """For the unknown words that are plainly errors or old spellings, the commonest word that each could be."""
    weight = pl.col("frequency") * 0.01 ** (_n_rules - 1)
    is_error = IS_UNKNOWN & ((_kind == Kind.LONG_S) | (weight > 10 * pl.col("count") / n_tokens))
    is_old = pl.col("is_specific") | (~pl.col("is_listed") & _is_far_more_modern(100))
    is_plain = is_error | (is_old & (_kind <= Kind.NATIONAL) & (_n_rules == 1))
    table = table.filter(is_plain, pl.col("length") > 2, pl.col("frequency") > pl.col("modern"))
    return table.sort(weight, "reading").unique("id", keep="last").select("id", "target", "rules")


def chances(words: pl.DataFrame, rules: pl.DataFrame) -> np.ndarray:
    """For each rule, and then for a lost space, how often an average token gives it the chance to apply."""
    common = words.filter("is_listed").top_k(_WORDS_FOR_CHANCES, by=["modern", "count", "id"])
    weights = (common["modern"] if common["modern"].sum() else common["count"]).to_numpy()
    weights, padded = _SHARE_OF_WORDS * weights / max(weights.sum(), 1e-9), "^" + common["word"] + "$"
    found = {each: padded.str.count_matches(each, literal=True).to_numpy() @ weights for each in set(rules["standard"])}
    return np.array([*(found[each] + 1e-3 for each in rules["standard"]), 1])
