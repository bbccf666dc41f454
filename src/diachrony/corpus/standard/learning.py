"""The steps of standardising, in their order. Each leaves alone the tokens that an earlier one has settled."""

from collections.abc import Collection, Mapping

import numpy as np
import polars as pl

from diachrony.corpus.standard.broken import find_broken
from diachrony.corpus.standard.casing import Casing
from diachrony.corpus.standard.contexts import Contexts
from diachrony.corpus.standard.corrections import DEBRIS
from diachrony.corpus.standard.debris import find_debris
from diachrony.corpus.standard.misreadings import Misreadings
from diachrony.corpus.standard.rates import SURE
from diachrony.corpus.standard.readings import find_readings
from diachrony.corpus.standard.rules import CLIPPED, Kind
from diachrony.corpus.standard.text import Case, Text
from diachrony.corpus.standard.variants import find_habitual, find_variants
from diachrony.folding import fold_word
from diachrony.stats.sampling import ranges

KINDS = pl.Enum(["spelling", "misreading", "run together", "broken", "running head", "debris", "case", "yours"])
# From this length on, a variant with a capital is hardly a name that only looks like one.
_LONG = 8
_CHANGES = pl.Schema({"place": pl.Int64(), "size": pl.Int64(), "kind": KINDS, "standard": pl.String()})


class Learner:
    """`corrections` are the user's, by printed word. The words in `kept` may change only in their case."""

    def __init__(self, text: Text, days: np.ndarray, corrections: Mapping[str, str], kept: Collection[str]) -> None:
        self._text, self._days, self._corrections = text, days, corrections
        self._names, self._may_change = text.vocabulary["word"], text.is_open.copy()
        self._found = [pl.DataFrame(schema=_CHANGES)]
        self._casing = Casing(text)
        text.is_plain = self._casing.is_plain()
        self._correct()
        text.is_open &= ~self._names.is_in([*corrections, *kept]).to_numpy()[text.words]

    def _settle(self, kind: str, places: np.ndarray, standards: pl.Series, sizes: np.ndarray | None = None) -> None:
        sizes = np.ones(len(places), np.int64) if sizes is None else sizes
        table = pl.DataFrame({"place": places, "size": sizes, "standard": standards}).with_columns(kind=pl.lit(kind))
        self._found.append(table.select(pl.col(name).cast(each) for name, each in _CHANGES.items()))
        self._text.is_open[ranges(places, sizes)] = False

    def _places(self, ids: np.ndarray | pl.Series) -> np.ndarray:
        """Where these words stand and are not yet settled."""
        return np.flatnonzero(self._text.marks(ids)[self._text.words] & self._text.is_open)

    def _words(self) -> pl.DataFrame:
        text = self._text
        in_prose = text.is_prose & text.is_open
        counts = {"count": None, "prose_count": in_prose, "plain_count": in_prose & text.is_plain}
        words = text.vocabulary.with_columns(**{name: text.count(chosen) for name, chosen in counts.items()})
        # That a dictionary has the name Bey does not make bey a word.
        is_small = 2 * text.count(text.case == Case.LOWER) > words["count"].to_numpy()
        return words.with_columns(
            is_small=is_small, is_listed=pl.col("is_common_word") | (pl.col("is_name") & ~is_small)
        )

    def _correct(self) -> None:
        text = self._text
        places = self._places(self._names.is_in(list(self._corrections)).arg_true())
        printed = self._names.gather(text.words[places])
        standards = printed.replace(dict(self._corrections))
        is_debris = (standards == DEBRIS).to_numpy()
        self._settle("debris", places[is_debris], printed.filter(is_debris))
        self._settle("yours", places[~is_debris], standards.filter(~is_debris))
        # Their standards count as evidence for other words.
        known = {each: fold_word(each, text.language) for each in self._corrections.values()}
        ids = text.numbers(standards.replace(known))
        text.words[places[ids > 0]] = ids[ids > 0]

    def _allowed(self, places: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Which runs of tokens the user has not asked to keep."""
        return ~self._text.quote(places, sizes).is_in(list(self._corrections)).to_numpy()

    def drop_heads(self, places: np.ndarray, sizes: np.ndarray) -> None:
        # In a document that came with annotation, no token may change.
        chosen = (
            self._allowed(places, sizes) & (self._text.by_document(self._may_change) > 0)[self._text.documents(places)]
        )
        self._settle("running head", places[chosen], pl.repeat("", int(chosen.sum()), eager=True), sizes[chosen])

    def repair(self) -> None:
        """Broken words, spellings, misreadings and debris, which all need a dictionary."""
        text = self._text
        self._complete_clipped()
        self._join_broken()
        contexts, words = Contexts(text), self._words()
        readings = find_readings(text, contexts, self._days, words)
        variants = find_variants(text, contexts, self._days, words, readings)
        standard_of = np.arange(len(self._names), dtype=np.uint32)
        standard_of[variants["id"]] = variants["target"]
        standard_of = standard_of[standard_of]
        known = self._respell(variants, standard_of, contexts)
        best = Misreadings(text, contexts, self._words(), readings, known).repair()
        taken = best.filter(pl.col("chance") >= SURE, pl.col("id") != standard_of[best["target"]])
        self._settle_readings(taken, standard_of)
        habitual = find_habitual(text, contexts, self._days, self._words(), readings, taken)
        places = self._places(habitual["id"])
        targets = pl.Series(text.words[places]).replace_strict(habitual["id"], habitual["target"]).to_numpy()
        self._settle("misreading", places, self._named(standard_of[targets]))
        text.words[places] = targets
        misread = np.bincount(taken.filter(pl.col("kind") >= Kind.LONG_S)["document"], minlength=len(text.sizes))
        places = self._places(find_debris(text, misread, best.group_by("id").agg(pl.col("wrong").mean())))
        self._settle("debris", places, self._names.gather(text.words[places]))

    def _named(self, ids: np.ndarray | pl.Series) -> pl.Series:
        """Words as the user wants them spelled."""
        return self._names.gather(ids).replace({old: new for old, new in self._corrections.items() if new != DEBRIS})

    def _complete_clipped(self) -> None:
        text = self._text
        for tokens, whole in CLIPPED.get(text.language, {}).items():
            first, second = text.numbers(pl.Series(tokens))
            if first and second:
                places = self._places(np.array([first]))
                places = places[text.after(places) == second]
                self._settle("spelling", places, pl.repeat(whole, len(places), eager=True), np.full(len(places), 2))

    def _join_broken(self) -> None:
        broken = find_broken(self._text, self._words())
        broken = broken.filter(self._allowed(broken["place"].to_numpy(), broken["size"].to_numpy()))
        self._settle("broken", broken["place"].to_numpy(), self._named(broken["target"]), broken["size"].to_numpy())
        self._text.words[broken["place"]] = broken["target"]

    def _respell(self, variants: pl.DataFrame, standard_of: np.ndarray, contexts: Contexts) -> pl.DataFrame:
        """Gives each changed token's `document`, `id` and `rules`."""
        text, places = self._text, self._places(variants["id"])
        places = places[text.is_plain[places] | (text["length"][text.words[places]] >= _LONG)]
        changed = pl.DataFrame({"document": text.documents(places), "id": text.words[places]})
        contexts.rewrite(places, standard_of[text.words[places]])
        self._settle("spelling", places, self._named(text.words[places]))
        return changed.join(variants.select("id", "rules"), on="id")

    def _settle_readings(self, taken: pl.DataFrame, standard_of: np.ndarray) -> None:
        kind = pl.col("kind")
        groups = {
            "spelling": kind <= Kind.NATIONAL,
            "misreading": kind.is_between(Kind.LONG_S, Kind.CONFUSION),
            "run together": kind == Kind.SPACE,
        }
        for name, chosen in groups.items():
            own = taken.filter(chosen)
            first, last = (self._named(standard_of[own[each]]) for each in ("target", "last"))
            self._settle(name, own["place"].to_numpy(), first + " " + last if name == "run together" else first)

    def changes(self) -> pl.DataFrame:
        """`place`, `size` in tokens, `kind`, the `printed` words, and the `standard` form in its letter case."""
        text, found = self._text, pl.concat(self._found)
        as_they_are = found.filter(pl.col("kind").is_in(["running head", "debris"]) | (pl.col("size") > 1))
        self._may_change[ranges(as_they_are["place"].to_numpy(), as_they_are["size"].to_numpy())] = False
        self._may_change[as_they_are.filter(kind="broken")["place"]] = True
        case = self._casing.recased(self._may_change)
        differs = case != text.case
        differs[found["place"]] = False
        self._settle("case", np.flatnonzero(differs), self._names.gather(text.words[differs]))
        table = pl.concat(self._found).sort("place")
        places, standard = table["place"].to_numpy(), pl.col("standard")
        capitalised = standard.str.head(1).str.to_uppercase() + standard.str.slice(1)
        cased = (
            pl.when(pl.Series(case[places] == Case.CAPITALS))
            .then(standard.str.to_uppercase())
            .when(
                pl.Series((case[places] == Case.CAPITAL) | ((case[places] == Case.OTHER) & text.opens_sentence[places]))
            )
            .then(capitalised)
            .otherwise(standard)
        )
        return table.with_columns(cased.alias("standard"), printed=text.quote(places, table["size"].to_numpy()))
