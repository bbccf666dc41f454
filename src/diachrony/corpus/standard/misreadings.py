"""Token by token, the word that was most likely meant: by its frequency, the document's errors, and its neighbours."""

import numpy as np
import polars as pl

from diachrony.corpus.standard import suspects
from diachrony.corpus.standard.contexts import Contexts
from diachrony.corpus.standard.rates import SURE, Rates
from diachrony.corpus.standard.readings import Readings
from diachrony.corpus.standard.rules import Kind
from diachrony.corpus.standard.suspects import MODERN
from diachrony.corpus.standard.text import Case, Text

_ROUNDS, _MOSTLY, _LONGEST_ACRONYM = 3, 0.6, 5
# A word may be misread so many times as often as the rule's rate says. Its other uses are real.
_SLACK = 3
# A printer's rule that is applied this often accounts for any number of uses of a word that no dictionary has.
_HABIT = 0.02
# A word of the dictionary is doubted only where a rule is applied at least this often.
_LEAST_RATE = 1e-3
# No neighbours make up for worse odds than these, and a capital makes a name so much likelier.
_HOPELESS, _NAME = 0.01, 300
_WEIGHED = ["reading", "target", "last", "frequency", "modern_target", "real", "prior", "relatives", "is_listed"]


def _steps(table: pl.DataFrame) -> pl.DataFrame:
    """A row for each rule of each `row`."""
    return table.with_row_index("row").select("row", "document", "id", rule="rules").explode("rule").drop_nulls()


class Misreadings:
    """`known` has the changes that were made before, each with its `document`, `id` and `rules`."""

    def __init__(
        self, text: Text, contexts: Contexts, words: pl.DataFrame, readings: Readings, known: pl.DataFrame
    ) -> None:
        self._text, self._contexts, self._known, self._n = text, contexts, known, len(text)
        self._table = suspects.suspects(text, contexts, words, readings)
        self._chances = suspects.chances(words, readings.rules)
        self._is_usually_name = text.count(~text.is_plain) > text.count() / 2

    def repair(self) -> pl.DataFrame:
        """Rewrites the text. Gives each doubtful token's best reading, which was taken if its `chance` is `SURE`."""
        text = self._text
        guesses = suspects.first_guesses(suspects.with_frequency(self._table, text.count(), self._n), self._n)
        is_error = ~pl.col("is_listed_target").fill_null(True) & pl.col("target").is_in(guesses["id"].implode())
        self._table = self._table.filter(~is_error).drop("reading").with_row_index("reading")
        changes = self._tokens(guesses["id"]).join(guesses, on="id", maintain_order="left")
        changes = changes.filter(text.is_plain[changes["place"]])
        self._contexts.rewrite(changes["place"].to_numpy(), changes["target"].to_numpy())
        table = self._hopeful(changes)
        tokens = self._tokens(pl.concat([table["id"], changes["id"]]))
        places = tokens["place"].to_numpy()
        for number in range(1, _ROUNDS + 1):
            counts = text.count()
            options = self._options(table, tokens, self._rates(changes), counts)
            best = self._choose(options, counts, by_context=number > 1)
            changes = best.filter(pl.col("chance") >= (SURE if number == _ROUNDS else 0.5))
            words = tokens["id"].to_numpy(writable=True)
            words[np.searchsorted(places, changes["place"])] = changes["target"]
            self._contexts.rewrite(places, words)
        return self._with_the_rest(best)

    def _at(self, places: np.ndarray) -> pl.DataFrame:
        text = self._text
        return pl.DataFrame({"place": places, "id": text.printed[places], "document": text.documents(places)})

    def _tokens(self, ids: pl.Series) -> pl.DataFrame:
        """The tokens of some printed words that may be doubted."""
        text = self._text
        places = np.flatnonzero(text.marks(ids)[text.printed] & text.is_open & text.is_prose)
        is_acronym = (text.case[places] == Case.CAPITALS) & (text["length"][text.printed[places]] <= _LONGEST_ACRONYM)
        return self._at(places[~is_acronym])

    def _rates(self, changes: pl.DataFrame) -> Rates:
        return Rates(self._text, pl.concat([_steps(changes), _steps(self._known)]), self._chances)

    def _has_hope(self) -> pl.Expr:
        return pl.col("frequency") * pl.col("rate") > _HOPELESS * (pl.col("real") / self._n + pl.col("prior"))

    def _hopeful(self, changes: pl.DataFrame) -> pl.DataFrame:
        """The readings that could win in the document which is the worst by their rules."""
        steps = _steps(changes).select("document", "rule", id=pl.lit(0, pl.UInt32)).unique()
        worst = np.full(len(self._chances), 1e-4)
        np.maximum.at(worst, steps["rule"].to_numpy(), self._rates(changes).of(steps))
        logarithms = pl.col("rules").list.eval(pl.element().replace_strict(range(len(worst)), np.log(worst)))
        table = self._table.with_columns(rate=logarithms.list.sum().exp())
        return self._with_real_uses(table, self._text.count()).filter(self._has_hope()).drop("rate")

    def _with_real_uses(self, table: pl.DataFrame, counts: np.ndarray) -> pl.DataFrame:
        """How many `real` uses a printed word must have besides this one, since errors at its `rate` are too few."""
        rate, is_rare = pl.col("rate"), ~pl.col("is_listed") | pl.col("is_specific")
        # Where nearly every use is misread, the corpus cannot show how common the target is.
        unseen = 10 * rate * pl.col("modern_target").fill_null(0) * self._n
        explained = rate * pl.max_horizontal(_SLACK * pl.col("seen"), unseen)
        is_habit = (pl.col("kind") <= Kind.LONG_S) & (rate >= _HABIT) & is_rare & pl.col("is_listed_target")
        real = (pl.col("count") - 1 - explained.sum().over("id")).clip(0)
        table = suspects.with_frequency(table, counts, self._n)
        return table.with_columns(real=pl.when(is_habit.any().over("id")).then(0).otherwise(real))

    def _options(self, table: pl.DataFrame, tokens: pl.DataFrame, rates: Rates, counts: np.ndarray) -> pl.DataFrame:
        """Each token's readings that have any hope, with their `rate` in its document."""
        uses = tokens.group_by("document", "id").len("n").join(table.select("id", "reading", "rules"), on="id")
        steps = _steps(uses := uses.sort("reading", "document"))
        rate = np.exp(np.bincount(steps["row"], np.log(rates.of(steps)), uses.height))
        uses = uses.drop("rules").with_columns(rate=rate)
        usual = uses.group_by("reading").agg((pl.col("rate") * pl.col("n")).sum() / pl.col("n").sum())
        table = self._with_real_uses(table.join(usual, on="reading", maintain_order="left"), counts)
        uses = uses.join(table.select(_WEIGHED), on="reading")
        uses = uses.filter(self._has_hope(), ~pl.col("is_listed") | (pl.col("rate") >= _LEAST_RATE))
        return tokens.join(uses, on=["document", "id"]).sort("place", "reading")

    def _choose(self, options: pl.DataFrame, counts: np.ndarray, *, by_context: bool) -> pl.DataFrame:
        """Each token's best reading with its `chance`, and the chance that the print is `wrong`."""
        text, contexts, one_use = self._text, self._contexts, (1 - MODERN) / self._n
        places, ids, targets, lasts = (options[name].to_numpy() for name in ("place", "id", "target", "last"))
        real, prior, frequency = (options[name].to_numpy() for name in ("real", "prior", "frequency"))
        # The token itself is no evidence for the word that it now counts as.
        now, least = text.words[places], MODERN * options["modern_target"].fill_null(0).to_numpy()
        weight, as_printed = np.maximum(frequency - one_use * (now == targets), least), one_use * real + prior
        if by_context:
            weight *= contexts.fit_before(places, targets) * contexts.fit_after(places, lasts)
            as_printed = (one_use * np.maximum(real, counts[ids] - (now == ids)) + prior) * contexts.fit(places, ids)
        weight[~text.is_plain[places] & ~self._is_usually_name[targets]] /= _NAME
        options = options.with_columns(as_printed=as_printed, weight=weight)
        misread, chance = pl.col("weight") * pl.col("rate"), pl.col("chance")
        whole = pl.col("as_printed") + (misread + pl.col("weight") * pl.col("relatives")).sum().over("place")
        options = options.with_columns(chance=misread / whole).with_columns(wrong=chance.sum().over("place"))
        best = options.filter(chance == chance.max().over("place")).unique("place", keep="first", maintain_order=True)
        best = best.select("place", "document", "id", "reading", "target", "last", "chance", "wrong")
        return best.hstack(self._table.select("rules", "kind")[best["reading"]])

    def _with_the_rest(self, best: pl.DataFrame) -> pl.DataFrame:
        """An unknown word that mostly has one sure reading has it everywhere, outside running prose too."""
        text, n = self._text, pl.col("n")
        usual = self._table.join(best.filter(pl.col("chance") >= SURE).group_by("reading").len("n"), on="reading")
        is_long = (pl.col("length") > 3) | (pl.col("kind") == Kind.LONG_S)
        usual = usual.filter(~pl.col("is_listed"), is_long, n > 1, n > _MOSTLY * pl.col("prose_count"))
        is_left = (text.words == text.printed) & text.is_open & text.is_plain
        rest = self._at(np.flatnonzero(text.marks(usual["id"])[text.words] & is_left))
        rest = rest.join(usual, on="id", maintain_order="left").with_columns(chance=1.0, wrong=1.0)
        self._contexts.rewrite(rest["place"].to_numpy(), rest["target"].to_numpy())
        return pl.concat([best.join(rest, on="place", how="anti", maintain_order="left"), rest.select(best.columns)])
