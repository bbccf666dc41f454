"""Token by token, the word that was most likely meant: by its frequency, the document's errors, and its neighbours."""

import numpy as np
import polars as pl

from diachrony.corpus.standard.contexts import Contexts
from diachrony.corpus.standard.lexicon import plausibility
from diachrony.corpus.standard.rates import Rates
from diachrony.corpus.standard.readings import IS_UNKNOWN, Readings
from diachrony.corpus.standard.rules import Kind
from diachrony.corpus.standard.text import Case, Text
from diachrony.corpus.standard.variants import is_outdated, with_target

SURE, _MOSTLY = 0.9, 0.6
_ROUNDS = 3
# The weight of modern frequencies beside the corpus's own, and the least frequency of a listed word.
_MODERN, _LISTED = 0.3, 2e-8
# The share of unknown words in text, and the frequency of a word's unlisted relative, such as a plural, against its own.
_NEW_WORDS, _RELATIVES = 0.01, 1e-3
# A word may be misread so many times as often as the rule's rate says. Its other uses are real.
_SLACK = 3
# A printer's rule that is applied this often accounts for any number of uses of a word that no dictionary has.
_HABIT = 0.02
# No neighbours make up for worse odds than these, and a capital makes a name so much likelier.
_HOPELESS, _NAME = 0.01, 300
_WORDS_FOR_CHANCES, _ACRONYM = 3000, 5
# A word of the dictionary is doubted only where a rule is applied at least this often.
_LEAST_RATE = 1e-3


class Misreadings:
    """`is_plain` marks the tokens that do not look like names, and `known` has the changes that were made before."""

    def __init__(
        self,
        text: Text,
        contexts: Contexts,
        words: pl.DataFrame,
        readings: Readings,
        is_plain: np.ndarray,
        known: pl.DataFrame,
    ) -> None:
        self._text, self._contexts, self._is_plain, self._known = text, contexts, is_plain, known
        self._modern, self._n = words["modern"].to_numpy(), len(text)
        table = with_target(readings.table, words)
        table = table.filter((pl.col("length") >= 2 * pl.col("rules").list.len()) | (pl.col("kind") == Kind.LONG_S))
        is_sound = (pl.col("kind") > Kind.NATIONAL) | (is_outdated() & pl.col("is_listed_target"))
        is_sound &= (pl.col("kind") != Kind.NATIONAL) | (pl.col("modern_target") > 50 * pl.col("modern") + 1e-6)
        table = table.filter(is_sound, pl.col("is_listed_target") | (pl.col("count_target") > pl.col("count")))
        table = table.with_columns(last="target")
        self._chances = np.append(_chances(words, readings.rules), 1)
        table = pl.concat([table, _run_together(text, contexts, words, readings.rules.height)], how="diagonal_relaxed")
        examples = words.filter("is_listed", "is_letters")["word"]
        ids = np.union1d(table["id"], table["target"])
        letters = np.zeros(words.height)
        letters[ids] = plausibility(words["word"].gather(ids), examples)
        own, other = letters[table["id"]], letters[table["target"]]
        is_relative = (pl.col("length_target") >= 5) & pl.col("together").is_null()
        self._table = table.with_columns(
            prior=_MODERN * pl.col("modern") + _LISTED * pl.col("is_listed") + _NEW_WORDS * pl.Series(np.exp(own)),
            relatives=_RELATIVES * pl.Series(np.exp(np.minimum(own - other, 0))) * is_relative,
        ).with_row_index("reading")

    def _places(self, ids: pl.Series) -> pl.DataFrame:
        text = self._text
        is_wanted = np.isin(np.arange(len(self._modern)), ids)
        places = np.flatnonzero(is_wanted[text.printed] & text.is_open & text.is_prose)
        places = places[(text.case[places] != Case.CAPITALS) | (text["length"][text.printed[places]] > _ACRONYM)]
        return pl.DataFrame({"place": places, "id": text.printed[places], "document": text.documents(places)})

    def _frequency(self, table: pl.DataFrame, counts: np.ndarray) -> np.ndarray:
        """Of each reading."""
        seen = table["together"].fill_null(pl.Series(counts[table["target"]])).to_numpy()
        modern = np.where(table["together"].is_null(), self._modern[table["target"]], 0)
        return (1 - _MODERN) * seen / self._n + _MODERN * modern

    def _plain_errors(self) -> pl.DataFrame:
        """A first guess: unknown words in lower case, each as the commonest word that it could be."""
        table = self._table.with_columns(frequency=self._frequency(self._table, self._text.count()))
        table = table.with_columns(weight=pl.col("frequency") * 0.01 ** (pl.col("rules").list.len() - 1))
        is_far_rarer = pl.col("weight") > 10 * pl.col("count") / self._n
        is_old = (pl.col("kind") <= Kind.NATIONAL) & (pl.col("rules").list.len() == 1)
        is_likely = IS_UNKNOWN & ((pl.col("kind") == Kind.LONG_S) | is_far_rarer)
        is_likely |= is_old & (
            pl.col("is_specific") | (~pl.col("is_listed") & (pl.col("modern_target") > 100 * pl.col("modern") + 1e-6))
        )
        table = table.filter(is_likely, pl.col("length") > 2, pl.col("frequency") > pl.col("modern"))
        best = table.sort("weight", "reading").unique("id", keep="last")
        found = self._places(best["id"]).join(best.select("id", "target", "rules"), on="id", maintain_order="left")
        return found.filter(self._is_plain[found["place"]])

    def _rates(self, changes: pl.DataFrame) -> Rates:
        steps = pl.concat(
            each.select("document", "id", rule="rules").explode("rule") for each in (changes, self._known)
        )
        return Rates(self._text, steps.drop_nulls(), self._chances)

    def _hopeful(self, changes: pl.DataFrame, rates: Rates) -> pl.DataFrame:
        """The readings that could win in the document which is the worst by their rules."""
        steps = changes.select("document", id=pl.lit(0, pl.UInt32), rule="rules").explode("rule").drop_nulls().unique()
        worst = np.full(len(self._chances), 1e-4)
        np.maximum.at(worst, steps["rule"].to_numpy(), rates.of(steps))
        rate = pl.col("rules").list.eval(pl.element().replace_strict(range(len(worst)), np.log(worst))).list.sum().exp()
        counts = self._text.count()
        table = self._table.with_columns(rate=rate, frequency=self._frequency(self._table, counts))
        table = self._with_real_uses(table, counts, pl.col("rate"))
        return table.filter(
            pl.col("frequency") * pl.col("rate") > _HOPELESS * (pl.col("real") / self._n + pl.col("prior"))
        )

    def _with_real_uses(self, table: pl.DataFrame, counts: np.ndarray, rate: pl.Expr) -> pl.DataFrame:
        """How many `real` uses a printed word must have besides this one, since errors cannot account for them."""
        # Where nearly every use is misread, the corpus cannot show how common the word is.
        table = table.with_columns(seen=table["together"].fill_null(pl.Series(counts[table["target"]])))
        unseen = 10 * rate * pl.col("modern_target").fill_null(0) * self._n
        explained = rate * pl.max_horizontal(_SLACK * pl.col("seen"), unseen)
        is_habit = (
            (pl.col("kind") <= Kind.LONG_S)
            & (rate >= _HABIT)
            & (~pl.col("is_listed") | pl.col("is_specific"))
            & pl.col("is_listed_target")
        )
        real = (pl.col("count") - 1 - explained.sum().over("id")).clip(0)
        return table.with_columns(real=pl.when(is_habit.any().over("id")).then(0).otherwise(real))

    def _options(self, table: pl.DataFrame, tokens: pl.DataFrame, rates: Rates, counts: np.ndarray) -> pl.DataFrame:
        """Each token's readings that have any hope, with their `rate` there."""
        uses = (
            tokens.group_by("document", "id")
            .len()
            .join(table.select("id", "reading", "rules"), on="id")
            .sort("reading", "document")
        )
        steps = uses.with_row_index("use").select("use", "document", "id", rule="rules").explode("rule")
        uses = uses.drop("rules").with_columns(
            rate=np.exp(np.bincount(steps["use"], np.log(rates.of(steps)), uses.height))
        )
        usual = uses.group_by("reading").agg(usual=(pl.col("rate") * pl.col("len")).sum() / pl.col("len").sum())
        table = table.join(usual, on="reading", maintain_order="left")
        table = self._with_real_uses(
            table.with_columns(frequency=self._frequency(table, counts)), counts, pl.col("usual")
        )
        uses = uses.join(
            table.select("reading", "target", "last", "frequency", "real", "prior", "relatives", "is_listed"),
            on="reading",
        )
        uses = uses.filter(~pl.col("is_listed") | (pl.col("rate") >= _LEAST_RATE))
        uses = uses.filter(
            pl.col("frequency") * pl.col("rate") > _HOPELESS * (pl.col("real") / self._n + pl.col("prior"))
        )
        return tokens.join(uses, on=["document", "id"]).sort("place", "reading")

    def _choose(self, options: pl.DataFrame, counts: np.ndarray, *, by_context: bool) -> pl.DataFrame:
        """Each token's best reading with its `chance`, and the chance that the print is `wrong`."""
        places, ids, targets, lasts = (options[name].to_numpy() for name in ("place", "id", "target", "last"))
        now, real, weight = self._text.words[places], options["real"].to_numpy(), options["frequency"].to_numpy()
        weight = np.maximum(
            weight - (1 - _MODERN) * (now == targets) / self._n, _MODERN * self._modern[targets] * (targets == lasts)
        )
        if by_context:
            real = np.maximum(real, counts[ids] - (now == ids))
            weight = weight * self._contexts.fit_before(places, targets) * self._contexts.fit_after(places, lasts)
        as_printed = (1 - _MODERN) * real / self._n + options["prior"].to_numpy()
        if by_context:
            as_printed = as_printed * self._contexts.fit(places, ids)
        is_name = ~self._is_plain[places] & ~self._is_usual_name[targets]
        options = options.with_columns(as_printed=as_printed, weight=weight / np.where(is_name, _NAME, 1))
        misread = pl.col("weight") * pl.col("rate")
        whole = pl.col("as_printed") + (misread + pl.col("weight") * pl.col("relatives")).sum().over("place")
        options = options.with_columns(chance=misread / whole).with_columns(wrong=pl.col("chance").sum().over("place"))
        best = options.filter(pl.col("chance") == pl.col("chance").max().over("place")).unique(
            "place", keep="first", maintain_order=True
        )
        best = best.select("place", "document", "id", "reading", "target", "last", "chance", "wrong")
        return best.hstack(self._table.select("rules", "kind")[best["reading"]])

    def repair(self) -> pl.DataFrame:
        """Rewrites the text. Gives each doubtful token's best reading, which was taken if its `chance` is `SURE`."""
        text = self._text
        self._is_usual_name = text.count(~self._is_plain) > text.count() / 2
        changes = self._plain_errors()
        self._contexts.rewrite(changes["place"].to_numpy(), changes["target"].to_numpy())
        table = self._hopeful(changes, self._rates(changes))
        tokens = self._places(pl.concat([table["id"], changes["id"]]))
        places = tokens["place"].to_numpy()
        for number in range(1, _ROUNDS + 1):
            counts = text.count()
            best = self._choose(
                self._options(table, tokens, self._rates(changes), counts), counts, by_context=number > 1
            )
            changes = best.filter(pl.col("chance") >= (SURE if number == _ROUNDS else 0.5))
            words = tokens["id"].to_numpy(writable=True)
            words[np.searchsorted(places, changes["place"])] = changes["target"]
            self._contexts.rewrite(places, words)
        return self._with_the_rest(best)

    def _with_the_rest(self, best: pl.DataFrame) -> pl.DataFrame:
        """An unknown word that mostly has one sure reading has it everywhere, outside running prose too."""
        text, sure = self._text, best.filter(pl.col("chance") >= SURE)
        usual = sure.group_by("reading").agg(pl.col("id", "target", "last", "rules", "kind").first(), n=pl.len())
        usual = usual.hstack(self._table.select("is_listed", "length", "prose_count")[usual["reading"]])
        is_long = (pl.col("length") > 3) | (pl.col("kind") == Kind.LONG_S)
        usual = usual.filter(
            ~pl.col("is_listed"), is_long, pl.col("n") > 1, pl.col("n") > _MOSTLY * pl.col("prose_count")
        )
        is_wanted = np.isin(np.arange(len(self._modern)), usual["id"])
        places = np.flatnonzero(is_wanted[text.words] & (text.words == text.printed) & text.is_open & self._is_plain)
        rest = pl.DataFrame({"place": places, "document": text.documents(places), "id": text.words[places]})
        rest = rest.join(usual, on="id", maintain_order="left").with_columns(chance=1.0, wrong=1.0)
        text.words[places] = rest["target"]
        return pl.concat([best.join(rest, on="place", how="anti", maintain_order="left"), rest.select(best.columns)])


def _chances(words: pl.DataFrame, rules: pl.DataFrame) -> np.ndarray:
    """For each rule, how often an average token gives it the chance to apply."""
    common = words.filter("is_listed").top_k(_WORDS_FOR_CHANCES, by=["modern", "count", "id"])
    weights = (common["modern"] if common["modern"].sum() else common["count"]).to_numpy()
    padded = "^" + common["word"] + "$"
    by_letters = {
        each: padded.str.count_matches(each, literal=True).to_numpy() @ weights for each in rules["standard"].unique()
    }
    return np.array([by_letters[each] for each in rules["standard"]]) * 0.7 / max(weights.sum(), 1e-9) + 1e-3


def _run_together(text: Text, contexts: Contexts, words: pl.DataFrame, rule: int) -> pl.DataFrame:
    """Readings of an unknown word as two, `target` and `last`, which often stand `together`. One is a stop word."""
    whole = words.filter(IS_UNKNOWN, "is_letters", pl.col("prose_count") > 0, pl.col("length").is_between(4, 30))
    cuts = whole.select("id", "word", at=pl.int_ranges(1, "length")).explode("at")
    cuts = cuts.select("id", first=pl.col("word").str.slice(0, "at"), second=pl.col("word").str.slice("at"))
    parts = words.filter("is_listed", pl.col("count") > 1, (pl.col("length") > 1) | pl.col("is_stop_word"))
    for name, number in {"first": "target", "second": "last"}.items():
        cuts = cuts.join(parts.select(pl.col("word").alias(name), pl.col("id").alias(number)), on=name)
    targets, lasts = cuts["target"].to_numpy(), cuts["last"].to_numpy()
    cuts = cuts.with_columns(together=contexts.together(targets, lasts))
    cuts = cuts.filter(pl.col("together") > 1, text["is_stop_word"][targets] | text["is_stop_word"][lasts]).sort(
        "id", "target"
    )
    table = cuts.select(
        "id",
        "target",
        "last",
        "together",
        rules=pl.lit([rule], pl.List(pl.UInt32)),
        kind=pl.lit(int(Kind.SPACE), pl.Int8),
    )
    return table.hstack(words.drop("id")[table["id"]])
