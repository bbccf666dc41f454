"""From one word to another by changes of letters: the changes between given words, and the words that rules lead to."""

import numpy as np
import polars as pl

from diachrony.corpus.standard.rules import Kind

_WORDS_AT_ONCE, _SIEVE_SIZE = 50_000, 1 << 25
_TO_THE_END = 1000
_BEGINNING = pl.col("text").str.slice(0, "at")
_LONGEST_GAP, _LEAST_LETTERS_LEFT = 2, 3


def _padded(words: pl.DataFrame) -> pl.DataFrame:
    return words.select("id", text="^" + pl.col("word") + "$")


def cuts(words: pl.DataFrame) -> pl.DataFrame:
    """A row for each way to cut a `word` into a `start` and an `end`."""
    word = pl.col("word")
    table = words.with_columns(at=pl.int_ranges(1, word.str.len_chars())).explode("at")
    return table.with_columns(start=word.str.slice(0, "at"), end=word.str.slice("at")).drop("at")


def commonest_whole(parts: pl.Series, words: pl.DataFrame) -> pl.Series:
    """For each part, the `count` of the commonest listed word that begins or ends with it, or else 0."""
    wholes = cuts(words.filter("is_listed", pl.col("count") > 0).select("word", "count"))
    counts = wholes.unpivot(["start", "end"], index="count").group_by("value").agg(pl.col("count").max())
    return parts.replace_strict(counts["value"], counts["count"], default=0)


def _gaps(words: pl.DataFrame, side: str) -> pl.DataFrame:
    """Each way to take up to two letters out of a word, with a `key` for what is left."""
    word, length, parts = pl.col("word"), pl.col("word").str.len_chars().cast(pl.Int64), []
    for size in range(_LONGEST_GAP + 1):
        places = words.filter(length - size >= _LEAST_LETTERS_LEFT).with_columns(at=pl.int_ranges(length - size + 1))
        parts.append(
            places.explode("at").select(
                pl.col("id").alias(f"{side}_id"),
                word.str.slice("at", size).alias(side),
                key=(word.str.slice(0, "at") + "_" + word.str.slice(pl.col("at") + size)).hash(),
                is_first=pl.col("at") == 0,
                is_last=pl.col("at") + size == length,
            )
        )
    return pl.concat(parts)


def one_change_apart(sources: pl.DataFrame, targets: pl.DataFrame) -> pl.DataFrame:
    """`printed_id` and `standard_id` of two words that differ in one place, and the rule between them.

    Both tables have `id` and `word`. A change at a word's end has ^ or $ in its rule.
    """
    printed, standard = pl.col("printed"), pl.col("standard")
    pairs = _gaps(sources, "printed").join(_gaps(targets, "standard").drop("is_first", "is_last"), on="key")
    pairs = pairs.filter(printed.str.head(1) != standard.str.head(1), printed.str.tail(1) != standard.str.tail(1))
    start, end = (
        pl.when(name).then(pl.lit(mark)).otherwise(pl.lit("")) for name, mark in [("is_first", "^"), ("is_last", "$")]
    )
    pairs = pairs.select("printed_id", "standard_id", printed=start + printed + end, standard=start + standard + end)
    return pairs.sort(pl.all()).unique(["printed_id", "standard_id"], keep="first", maintain_order=True)


def _shared_ending(one: str, other: str) -> int:
    return max(size for size in range(len(one) + 1) if other.endswith(one[len(one) - size :]))


class _Sieve:
    """A set of strings as marks on their hashes. It lets a few others through, which only costs time."""

    def __init__(self, strings: pl.Series) -> None:
        self._marks = np.zeros(_SIEVE_SIZE, bool)
        self._marks[(strings.hash() % _SIEVE_SIZE).to_numpy()] = True

    def filter(self, table: pl.DataFrame, string: pl.Expr) -> pl.DataFrame:
        return table.filter(self._marks[table.select(string.hash() % _SIEVE_SIZE).to_series().to_numpy()])


class Rewriter:
    """Applies rules from left to right, and gives a word up as soon as no target begins as it does."""

    def __init__(self, targets: pl.DataFrame, rules: pl.DataFrame) -> None:
        self._targets = _padded(targets).rename({"id": "target"})
        places = self._targets.select("text", at=pl.int_ranges(pl.col("text").str.len_chars() + 1)).explode("at")
        self._beginnings = _Sieve(places.select(_BEGINNING).to_series())
        self._endings = _Sieve(places.select(pl.col("text").str.slice("at")).to_series())
        # What a rule only looks at, to the right of its change, may still be changed by the next.
        kept = [_shared_ending(old, new) for old, new in rules.select("printed", "standard").rows()]
        step = (
            pl.when(pl.col("kind") == Kind.CONFUSION)
            .then(_TO_THE_END)
            .otherwise(pl.col("standard").str.len_chars() - pl.Series(kept))
        )
        self._rules = rules.with_row_index("rule").with_columns(size=pl.col("printed").str.len_chars(), step=step)

    def _step(self, states: pl.DataFrame, rules: pl.DataFrame) -> pl.DataFrame:
        """Each way to apply one more rule, at `at` or after."""
        text, at = pl.col("text"), pl.col("at")
        places = states.with_row_index("state").select("state", text, at=pl.int_ranges(at, text.str.len_chars()))
        places = self._beginnings.filter(places.explode("at").drop_nulls(), _BEGINNING)
        changed = []
        for (size, is_last), own in rules.group_by("size", pl.col("kind") == Kind.CONFUSION):
            cut = places.select("state", "at", printed=text.str.slice(at, size), text=text)
            cut = cut.filter(pl.col("printed").is_in(own["printed"].implode()))
            cut = cut.with_columns(head=text.str.slice(0, at), tail=text.str.slice(at + size)).drop("text")
            cut = self._endings.filter(cut, pl.col("tail")) if is_last else cut
            found = cut.join(own, on="printed").select(
                "state", "rule", "kind", text=pl.concat_str("head", "standard", "tail"), at=at + pl.col("step")
            )
            changed.append(self._beginnings.filter(found, _BEGINNING))
        table = pl.concat(changed)
        table = table.hstack(states.select("id", "rules")[table["state"]])
        return table.select("id", "kind", "text", "at", rules=pl.concat_list("rules", "rule"))

    def _rewrite(self, words: pl.DataFrame, most_steps: int) -> pl.DataFrame:
        states = _padded(words).with_columns(at=pl.lit(0, pl.Int64), rules=pl.lit([], pl.List(pl.UInt32)))
        found, rules = [], self._rules
        for _ in range(most_steps):
            states = self._step(states, rules)
            found.append(states.join(self._targets, on="text").select("id", "target", "rules", "kind"))
            states = states.filter(pl.col("kind") != Kind.CONFUSION)
            rules = rules.filter(pl.col("kind") != Kind.CONFUSION)
        return pl.concat(found)

    def rewrite(self, words: pl.DataFrame, most_steps: int = 4) -> pl.DataFrame:
        """`id`, `target` and the `rules` that lead there, by number: regular ones, or else one confusion."""
        parts = [
            self._rewrite(words.slice(first, _WORDS_AT_ONCE), most_steps)
            for first in range(0, words.height + 1, _WORDS_AT_ONCE)
        ]
        found = pl.concat(parts).filter(pl.col("id") != pl.col("target"))
        found = found.sort("id", "target", pl.col("kind") == Kind.CONFUSION, pl.col("rules").list.len(), "rules")
        return found.unique(["id", "target"], keep="first", maintain_order=True).drop("kind")
