"""Each feature's course over time, with the claims that matter most first."""

from dataclasses import astuple, dataclass

import numpy as np
import polars as pl

from diachrony.analyses.style import features
from diachrony.analyses.style.features import LEXICAL_DENSITY, SENTENCE_LENGTH, Feature
from diachrony.analysis import Periodic, Tables, at_least, at_most, by_group, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.passages import passages
from diachrony.corpus.search.query import Matches, search
from diachrony.corpus.selection.periods import Periods, When
from diachrony.errors import TooLittleData
from diachrony.inference import claims
from diachrony.inference.accounts import Account
from diachrony.inference.chance import Chance, Testing
from diachrony.inference.claims import FOUND, VERDICTS, Claim, Evidence, Wording
from diachrony.inference.courses import Curve, Timeline
from diachrony.wording import listed, per_million, percent, plural

_HEADLINES, _EXAMPLES = 3, 3
# Documents are not worth counting if nearly all have a feature, or if their share hardly follows its change.
_EVERYWHERE, _LEAST_MOVE = 0.9, 0.05
_RATIOS = {
    SENTENCE_LENGTH: Wording("the length of a sentence", lambda length: f"{length:.1f} words"),
    LEXICAL_DENSITY: Wording("the share of content words (lexical density)", lambda share: f"{share:.1%}"),
}


@dataclass(frozen=True, kw_only=True)
class Settings(Testing):
    period: When
    min_documents: int

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, shuffles=self.shuffles, min_documents=self.min_documents)
        at_most(100_000, shuffles=self.shuffles)


def style(corpus: Corpus, settings: Settings) -> Periodic[Settings]:
    corpus, periods, notes = corpus.divide(settings.period)
    chance, matches, unknown = Chance.of(corpus, settings), {}, []
    for feature in features.ENGLISH if corpus.language == "en" else features.UNIVERSAL:
        try:
            matches[feature] = search(corpus, feature.query)
        except TooLittleData:
            unknown.append(feature.name)
    if unknown:
        notes.append(f"Left out, since these texts lack the tags for them: {listed(unknown)}.")
    if corpus.language != "en":
        notes.append("Biber's features are defined for English. These are the ones that any language has.")
    n_words = search(corpus, features.WORDS).counts

    def analyse(members: np.ndarray) -> Periodic[Settings]:
        tables = _Style(matches, n_words, members, periods, chance, settings).tables()
        return Periodic(settings=settings, tables=tables, periods=periods)

    analysis = by_group(corpus, settings.by, analyse)
    schema = pl.Schema({"feature": pl.String, "query": pl.String, "biber": pl.String, "precision": pl.Float64})
    table = pl.DataFrame([astuple(each) for each in matches], schema, orient="row")
    # The precision is that of spaCy's English tags.
    analysis.tables.add(features=table.with_columns(pl.when(corpus.language == "en").then("precision")))
    return analysis.with_notes_first(notes)


class _Style:
    """The features of the documents that are marked in `members`."""

    def __init__(
        self,
        matches: dict[Feature, Matches],
        n_words: np.ndarray,
        members: np.ndarray,
        periods: Periods,
        chance: Chance,
        settings: Settings,
    ) -> None:
        self._matches, self._members, self._n_words = matches, members, n_words[members]
        self._corpus = corpus = next(iter(matches.values())).corpus
        self._counts = {feature: found.counts[members] for feature, found in matches.items()}
        self._sizes, period = corpus.sizes[members], periods.of(corpus.days[members])
        usable = np.bincount(period, minlength=len(periods)) >= settings.min_documents
        self._timeline = Timeline(periods, period, usable, chance[members])

    def _curve(self, feature: Feature) -> Curve:
        """What a feature's claim is about, under the name `value`."""
        counts, timeline = self._counts[feature], self._timeline
        if feature == SENTENCE_LENGTH:
            return timeline.ratio("value", self._n_words, counts, kind="shares")
        if feature == LEXICAL_DENSITY:
            return timeline.ratio("value", counts * (self._n_words > 0), self._n_words, kind="shares")
        return timeline.ratio("value", counts, self._sizes / 1e6, kind="counts")

    def tables(self) -> Tables:
        timeline = self._timeline
        family = timeline.family([self._curve(feature) for feature in self._counts])
        wordings = [
            (each.name, _RATIOS.get(each, Wording(f"the frequency of {each.name}", per_million)))
            for each in self._counts
        ]
        evidence, told, rows = Evidence.each(family, timeline.chance), {}, []
        for (feature, counts), tested, (claim, account) in zip(
            self._counts.items(), family.tests, claims.about_courses(family, timeline, wordings), strict=True
        ):
            if not counts.any():
                claim = claims.untestable(feature.name, f"no {feature.name} were found", "More texts")
            told[feature] = claim.followed_by(self._in_documents(feature, account)), account
            rows.append(self._rows(feature).with_columns(**tested.columns()))
        ranked = [claim for claim, _ in sorted(told.values(), key=lambda pair: _rank(*pair))]
        leading = [claim for claim in ranked[:_HEADLINES] if claim.verdict in (*FOUND, "mix")]
        made = [*(leading or [_nothing(evidence, timeline.chance)]), *(each.aside() for each in ranked[len(leading) :])]
        return Tables(
            timeline=pl.concat(rows),
            claims=claims.claims_table(made, timeline.chance.date_type),
            passages=lambda: pl.concat(self._passages(feature, account) for feature, (_, account) in told.items()),
        )

    def _rows(self, feature: Feature) -> pl.DataFrame:
        timeline, counts = self._timeline, self._counts[feature]
        sums = {"count": counts, "n_documents_with": counts > 0, "n_documents": None, "n_tokens": self._sizes}
        table = timeline.periods.frame.with_columns(feature=pl.lit(feature.name), query=pl.lit(feature.query))
        table = table.with_columns(**{name: timeline.sums(each).astype(np.int64) for name, each in sums.items()})
        return table.with_columns(
            per_million=pl.col("count") / pl.col("n_tokens") * 1e6,
            document_share=pl.col("n_documents_with") / pl.col("n_documents"),
        )

    def _in_documents(self, feature: Feature, account: Account | None) -> str:
        if account is None or feature in _RATIOS:
            return ""
        spans, dates = account.change.spans[:2], self._timeline.chance.dates
        before, after = (float(np.mean(self._counts[feature][span.holds(dates)] > 0)) for span in spans)
        if min(before, after) >= _EVERYWHERE or (after - before) * np.sign(account.change.size) < _LEAST_MOVE:
            return ""
        return f"The share of documents that have one goes from {percent(before)} to {percent(after)}."

    def _passages(self, feature: Feature, account: Account | None) -> pl.DataFrame:
        """Matches drawn at random, from the span in which the feature is commonest if it changes."""
        matches, chance, allowed = self._matches[feature], self._timeline.chance, self._members.copy()
        if account:
            allowed[self._members] = account.change.highest.holds(chance.dates)
        random, holders = generator(chance.seed, 27), np.flatnonzero(matches.counts * allowed)
        documents = np.sort(random.choice(holders, min(_EXAMPLES, len(holders)), replace=False))
        numbers = np.cumsum(matches.counts)[documents] - 1 - random.integers(matches.counts[documents])
        return passages(self._corpus, matches.hits(numbers), 15).select(pl.lit(feature.name).alias("feature"), pl.all())


def _rank(claim: Claim, account: Account | None) -> tuple[int, float]:
    """By verdict, and then by how far the change stands out from the differences between documents."""
    strength = account.change.extent * account.own_share / max(account.change.scatter, 1e-300) if account else 0.0
    return VERDICTS.index(claim.verdict), -strength


def _nothing(evidence: list[Evidence], chance: Chance) -> Claim:
    overall = Evidence.best(evidence)
    if overall.verdict == "untestable":
        reason = "the documents or periods are too few for a change in any feature to pass a test"
        return claims.untestable("style", reason, "Another --period, or more texts,")
    statement = f"{claims.holding(chance)}none of {plural(len(evidence), 'feature')} of style changes beyond chance"
    return claims.not_found("style", overall, statement, "a step of the size that each one's own claim gives")
