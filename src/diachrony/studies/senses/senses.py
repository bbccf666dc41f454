"""A word's senses as tables: what each is, who had it first, and its share over time."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.terms.clusters import typical_words
from diachrony.analyses.terms.encoding.encoder import Context
from diachrony.analyses.terms.usages import Usages, find_usages
from diachrony.analysis import Periodic, Tables, at_least, at_most, by_group, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search import uptake
from diachrony.corpus.search.passages import passages
from diachrony.corpus.search.query import Matches
from diachrony.corpus.selection.periods import When
from diachrony.corpus.words.languages import stop_words
from diachrony.errors import TooLittleData
from diachrony.folding import fold_word
from diachrony.inference.chance import Chance, Testing
from diachrony.inference.claims import claims_table
from diachrony.inference.courses import Timeline
from diachrony.stats.shift import cluster_counts
from diachrony.studies.senses import claims, named, shares
from diachrony.studies.senses.claims import Sense, SureUses, Told
from diachrony.studies.senses.deciding import Decider, Decision
from diachrony.studies.senses.inventory import RARE
from diachrony.studies.senses.labels import Labels, Term
from diachrony.studies.senses.space import Space
from diachrony.studies.senses.substitutes import substitutes
from diachrony.wording import percent, plural, quoted

RARE_NAME = "other uses"
_SURE, _DOUBTFUL, _TYPICAL, _EXAMPLES, _MOST_USAGES = 0.9, 20, 10, 3, 1_000_000
# A typical line is sought among those of about this many characters.
_SHORT, _LONG = 50, 160


@dataclass(frozen=True, kw_only=True)
class Settings(Testing):
    query: str
    period: When
    model: str | None
    precision: str
    max_usages: int
    all_usages: bool
    split: tuple[int, ...]
    min_documents: int
    case_sensitive: bool
    regex: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, shuffles=self.shuffles, min_documents=self.min_documents, max_usages=self.max_usages)
        at_most(100_000, shuffles=self.shuffles)
        at_most(_MOST_USAGES, max_usages=self.max_usages)

    @property
    def term(self) -> Term:
        return Term(self.query, self.case_sensitive, self.regex)


@dataclass(frozen=True, kw_only=True)
class SenseAnalysis(Periodic[Settings]):
    """`accuracy` is the share of the lines labelled by hand that would get their sense without their own label."""

    model: str
    model_identity: str
    arithmetic: str
    n_usages: int
    n_labelled: int
    accuracy: float | None
    labels_file: str
    numbers: list[int] = field(repr=False)


def senses(
    corpus: Corpus, settings: Settings, labels: tuple[pl.DataFrame, object] | None, names: Mapping[int, str]
) -> SenseAnalysis:
    """`labels` are lines to be saved first, with where they come from, and `names` are for senses by their numbers."""
    usages = find_usages(
        corpus,
        settings.query,
        period=settings.period,
        most=None if settings.all_usages else settings.max_usages,
        min_usages=10,
        seed=settings.seed,
        case_sensitive=settings.case_sensitive,
        regex=settings.regex,
    )
    space, chance = Space.of(corpus, settings.model, settings.precision), Chance.of(usages.corpus, settings)
    stored = Labels(space.corpus, settings.term)
    if labels:
        stored.add(*labels)
    decider = Decider(usages, space, stored, settings.split, settings.seed)
    if names:
        decider.name(dict(names))
    decision = decider.decide()
    named.remember(space, settings.term, settings.precision, decision)
    found = _Senses(usages, decider, decision, space, settings)

    def analyse(members: np.ndarray) -> SenseAnalysis:
        return SenseAnalysis(
            settings=settings,
            tables=found.over_time(members, chance),
            periods=usages.periods,
            model=space.recipe.model.name,
            model_identity=space.recipe.model.identity,
            arithmetic=space.recipe.arithmetic,
            n_usages=len(usages.hits),
            n_labelled=decision.checked.shape[1],
            accuracy=float(np.mean(np.equal(*decision.checked))) if decision.checked.size else None,
            labels_file=str(stored.path),
            numbers=decision.numbers,
        )

    analysis = by_group(usages.corpus, settings.by, analyse)
    analysis.tables.add(usages=found.usages, doubtful=found.doubtful)
    return analysis.with_notes_first([*usages.notes, *decision.notes, *_accuracy(analysis, stored.path)])


def _accuracy(analysis: SenseAnalysis, path: Path) -> list[str]:
    if analysis.accuracy is None:
        return []
    right = f"{round(analysis.accuracy * analysis.n_labelled)} of your {plural(analysis.n_labelled, 'line')}"
    return [
        f"Cross-validated accuracy is {percent(analysis.accuracy)}: {right} would get their sense without their own "
        f"label. The intervals allow for that. The labels are in {path}"
    ]


def _following(context: Context, language: str) -> str:
    """The word right after the target, if that is a content word."""
    found = re.match(r"[ -](\w+)", context.text[context.spans[0][1] :])
    word = fold_word(found[1], language) if found else ""
    return "" if word in stop_words(language) else word


class _Senses:
    def __init__(self, usages: Usages, decider: Decider, decision: Decision, space: Space, settings: Settings) -> None:
        self._usages, self._decision, self._settings = usages, decision, settings
        self._numbers = [number for number in decision.numbers if number in decision.sense]
        if not self._numbers:
            raise TooLittleData(f"{space.recipe.model.name} can make nothing of the usages of {settings.query!r}.")
        self._lengths = np.array([len(context.text) for context in decider.contexts])
        self._typicality = np.zeros(len(decision.sense))
        for members in (decision.sense == number for number in self._numbers):
            self._typicality[members] = decider.directions[members] @ decider.directions[members].mean(axis=0)
        # Before a noun, as in "energy policy", any adjective could stand in a word's place.
        self._following = np.array([_following(context, usages.corpus.language) for context in decider.contexts])
        alone = self._following == ""
        is_seldom_alone = np.bincount(decision.sense, alone) < _EXAMPLES
        allowed = alone | is_seldom_alone[decision.sense]
        typical = [
            [decider.contexts[place] for place in self._typical(number, allowed, _TYPICAL)] for number in self._numbers
        ]
        self._words = dict(zip(self._numbers, substitutes(space.corpus, space.recipe, typical), strict=True))
        self._neighbours = typical_words(usages.corpus, usages.hits, decision.sense)
        is_modifier = is_seldom_alone & ~is_seldom_alone[self._numbers].all()
        self._senses = {number: self._sense(number, is_modifier[number]) for number in self._numbers}
        self._names = {RARE: RARE_NAME} | {number: sense.name for number, sense in self._senses.items()}

    def _sense(self, number: int, is_modifier: bool) -> Sense:
        """A sense in which the word only stands before others is better known by those."""
        if name := self._decision.names.get(number):
            return Sense(name, f"named “{name}”")
        if is_modifier and (words := self._commonest_following(number)):
            return Sense(f"{number}: before {', '.join(words)}", f"found before {quoted(words, 'or')}")
        if words := self._words[number][:3]:
            return Sense(f"{number}: {', '.join(words)}", f"like {quoted(words, 'or')}")
        words = self._neighbours[number].split(", ")[:3] if self._neighbours[number] else []
        if words:
            return Sense(f"{number}: near {', '.join(words)}", f"that goes with {quoted(words)}")
        return Sense(str(number), f"numbered {number}")

    def _commonest_following(self, number: int) -> list[str]:
        following = Counter(self._following[(self._decision.sense == number) & (self._following != "")].tolist())
        return [word for word, _ in following.most_common(3)]

    def _typical(self, number: int, allowed: np.ndarray, most: int) -> np.ndarray:
        """The places of a sense's most typical usages, each from another document. Short lines come first."""
        places = np.flatnonzero((self._decision.sense == number) & allowed)
        is_awkward = (self._lengths[places] < _SHORT) | (self._lengths[places] > _LONG)
        is_odd = self._typicality[places] < np.median(self._typicality[self._decision.sense == number])
        places = places[np.lexsort((-self._typicality[places], is_awkward, is_odd))]
        return places[np.sort(np.unique(self._usages.hits.document[places], return_index=True)[1])[:most]]

    def _lines(self, places: np.ndarray) -> pl.DataFrame:
        sense, lines = self._decision.sense[places], passages(self._usages.corpus, self._usages.hits[places])
        names = pl.Series([self._names[number] for number in sense.tolist()], dtype=pl.String)
        known = {"sense": sense, "name": names, "confidence": self._decision.confidence[places].round(3)}
        return lines.select("id", "date").with_columns(**known).hstack(lines.drop("id", "date"))

    def usages(self) -> pl.DataFrame:
        corpus, lines = self._usages.corpus, self._lines(np.arange(len(self._usages.hits)))
        fields = [name for name in corpus.fields if name not in lines.columns]
        return lines.hstack(corpus.documents.select(fields)[self._usages.hits.document]) if fields else lines

    def doubtful(self) -> pl.DataFrame:
        """To be filled in by the user. The senses take turns, so that each gets some labels."""
        decision = self._decision
        table = pl.DataFrame({"sense": decision.sense, "confidence": decision.confidence}).with_row_index()
        table = table.filter(~decision.by_hand).sort("confidence", "index")
        table = table.sort(pl.int_range(pl.len()).over("sense"), maintain_order=True).head(_DOUBTFUL)
        return self._lines(table["index"].to_numpy()).select(pl.lit(None, pl.String).alias("label"), pl.all())

    def over_time(self, members: np.ndarray, chance: Chance) -> Tables:
        """For the documents that are marked in `members`."""
        usages, decision, numbers = self._usages, self._decision, self._numbers
        corpus, periods, inside = usages.corpus, usages.periods, members[usages.hits.document]
        if not inside.any():
            raise TooLittleData(f"{self._settings.query!r} does not occur.")
        counts = cluster_counts(usages.hits.document, decision.sense, len(corpus), max(decision.numbers) + 1)
        has_usages, period = counts.any(axis=1) & members, periods.of(corpus.days)
        usable = np.bincount(period[has_usages], minlength=len(periods)) >= self._settings.min_documents
        timeline = Timeline(periods, period[has_usages], usable, chance[has_usages])
        own, senses = counts[has_usages].astype(float), list(self._senses.values())
        family = timeline.family(
            [timeline.ratio("share", own[:, each], own.sum(axis=1), kind="shares") for each in numbers]
        )
        sure, query = {number: self._sure(number, inside) for number in numbers}, self._settings.query
        dates = chance.dates[usages.hits.document]
        all_sure = dates[np.concatenate(list(sure.values()))]
        sure_uses = [SureUses(dates[each], all_sure, self._first_use(each)) for each in sure.values()]
        told = claims.about(query, senses, family, timeline, sure_uses)
        random = generator(self._settings.seed, 32)
        table = shares.by_period(
            counts[members],
            usages.matches.counts[members],
            corpus.sizes[members],
            period[members],
            len(periods),
            shares.confusion_draws(decision.checked, counts.shape[1], random),
            random,
        )
        floors = [
            pl.DataFrame({"period": np.arange(len(periods)), "sense": number, **tested.columns()})
            for number, tested in zip(numbers, family.tests, strict=True)
        ]
        return Tables(
            senses=self._table(inside, told, chance),
            timeline=self._timeline(table, pl.concat(floors)),
            claims=claims_table(claims.ranked(query, senses, told, family, timeline), chance.date_type),
            passages=lambda: self._examples(inside, told, chance),
            attestations=lambda: pl.concat(self._lines(self._earliest(sure[number])) for number in numbers),
            users=lambda: pl.concat(self._users(number, sure[number], members) for number in numbers),
        )

    def _timeline(self, table: pl.DataFrame, floors: pl.DataFrame) -> pl.DataFrame:
        """Under `--adjust`, the tested share is not the plain one, and stands beside it."""
        floors = floors.with_columns(pl.col("share_floor", "share_high").clip(upper_bound=1))
        floors = floors.rename({"share": "share_adjusted"}) if self._settings.adjust else floors.drop("share")
        table = table.filter(pl.col("n_usages").sum().over("sense") > 0).sort("sense", "period")
        table = table.join(floors.cast({"sense": pl.Int64}), on=["period", "sense"], how="left", maintain_order="left")
        names = pl.col("sense").replace_strict(self._names, return_dtype=pl.String).alias("name")
        frame = self._usages.periods.frame[table["period"]]
        return frame.hstack(table.select("sense", names, pl.exclude("sense", "period")))

    def _sure(self, number: int, inside: np.ndarray) -> np.ndarray:
        """The places of the usages that plainly have a sense, and are not among its oddest."""
        decision = self._decision
        own = decision.sense == number
        is_plain = (decision.confidence >= _SURE) & (self._typicality >= np.quantile(self._typicality[own], 0.1))
        return np.flatnonzero(own & inside & (is_plain | decision.by_hand))

    def _earliest(self, places: np.ndarray) -> np.ndarray:
        return places[np.unique(self._usages.hits.document[places], return_index=True)[1][:10]]

    def _first_use(self, sure: np.ndarray) -> str:
        if not len(sure):
            return ""
        line = self._lines(sure[:1]).row(0, named=True)
        where = " in the sample" if self._usages.most_a_period else ""
        by = f", by {line['author']}" if line["author"] and len(line["author"]) < 40 else ""
        return f"Its first sure use{where} is in {line['date'][:4]}{by}."

    def _users(self, number: int, sure: np.ndarray, members: np.ndarray) -> pl.DataFrame:
        hits = self._usages.hits[sure]
        order = np.argsort(hits.start)
        matches = Matches(self._usages.corpus, [], hits.start[order], hits.length[order], hits.part[order])
        return uptake.users(matches, members).select(pl.lit(number, pl.Int64).alias("sense"), pl.all())

    def _examples(self, inside: np.ndarray, told: Told, chance: Chance) -> pl.DataFrame:
        """From the span in which a sense's claim says that it is commonest."""
        dates, places = chance.dates[self._usages.hits.document], []
        for number, account in zip(self._numbers, told.accounts, strict=True):
            allowed = inside & account.change.highest.holds(dates) if account else inside
            places.append(self._typical(number, allowed, _EXAMPLES))
        return self._lines(np.concatenate(places))

    def _table(self, inside: np.ndarray, told: Told, chance: Chance) -> pl.DataFrame:
        sense, documents, rows = self._decision.sense[inside], self._usages.hits.document[inside], []
        onsets = dict(zip(self._numbers, told.onsets, strict=True))
        for number in (each for each in (*self._numbers, RARE) if each in sense):
            onset, own = onsets.get(number), sense == number
            typical = self._lines(self._typical(number, inside, 1)).row(0, named=True)
            words = (", ".join(self._words[number]), self._neighbours[number]) if number != RARE else (None, None)
            counts = int(own.sum()), len(np.unique(documents[own])), float(own.mean())
            line = f"{typical['left']} [{typical['match']}] {typical['right']}".strip()
            rows.append((number, self._names[number], *words, *counts, *(onset.cells if onset else [None] * 3), line))
        schema: dict[str, Any] = {
            "sense": pl.Int64,
            **dict.fromkeys(("name", "words", "neighbours"), pl.String),
            **dict.fromkeys(("n_usages", "n_documents"), pl.Int64),
            "share": pl.Float64,
            **dict.fromkeys(("onset", "onset_low", "onset_high"), chance.date_type),
            "line": pl.String,
        }
        is_named = pl.col("sense").is_in(list(self._decision.names))
        return pl.DataFrame(rows, schema, orient="row").with_columns(is_named=is_named)
