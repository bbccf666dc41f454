"""Two subcorpora against each other."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from diachrony.analyses.divergence.claims import about_sides
from diachrony.analyses.divergence.contrast import Contrast, Contrasting
from diachrony.analyses.divergence.features import Listed, leading_features
from diachrony.analysis import Analysis, Tables, by_group, generator
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.selection.filters import is_about_dates
from diachrony.errors import DiachronyError, TooLittleData
from diachrony.inference import comparisons
from diachrony.inference.chance import Chance
from diachrony.inference.claims import FOUND, Evidence, claims_table
from diachrony.inference.comparisons import Comparison

SIDES = ("first", "second")
_EXAMPLES = 5


@dataclass(frozen=True, kw_only=True)
class Settings(Contrasting):
    filters: list[str]


@dataclass(frozen=True, kw_only=True)
class ComparisonAnalysis(Analysis[Settings]):
    n_features: int


def compare(corpus: Corpus, settings: Settings) -> ComparisonAnalysis:
    first, second = settings.filters
    ids = [corpus.where(text).documents["id"].implode() for text in settings.filters]
    chosen = np.array([corpus.documents["id"].is_in(each).to_numpy() for each in ids])
    if shared := int(chosen.all(axis=0).sum()):
        raise DiachronyError(
            f"{shared:,} documents match both {first!r} and {second!r}. Give filters that do not overlap."
        )
    chance = Chance.of(corpus, settings)
    # A field that tells the sides apart is what is being compared, unless they were chosen by date.
    if not all(is_about_dates(text) for text in settings.filters):
        shared_by_both = [mix for mix in chance.suspects if np.isin(mix.group[chosen[0]], mix.group[chosen[1]]).any()]
        chance = replace(chance, suspects=tuple(shared_by_both))

    def analyse(members: np.ndarray) -> ComparisonAnalysis:
        return _compare(corpus.subset(members), chosen[:, members], chance[members], settings)

    return by_group(corpus, settings.by, analyse)


def _compare(corpus: Corpus, chosen: np.ndarray, chance: Chance, settings: Settings) -> ComparisonAnalysis:
    counts = settings.count(corpus)
    contrast = Contrast(counts, chance, settings, SIDES)
    rows = {side: np.flatnonzero(each & contrast.usable) for side, each in zip(SIDES, chosen, strict=True)}
    for text, own in zip(settings.filters, rows.values(), strict=True):
        if len(own) < settings.min_documents:
            raise TooLittleData(f"{text!r} gives {len(own)} documents, and a side needs {settings.min_documents}.")
    first, second = map(contrast.side, rows.values())
    divergences, found_features = contrast.measure(second, first)
    if np.isnan(divergences["first"]):
        raise TooLittleData(f"The two sides share too little of any {settings.adjust} for its mix to be held fixed.")
    listed = Listed(contrast, contrast.listed({0: found_features}), {0: (second.rows, first.rows)})
    features = listed.table()

    def test(_: int, n_draws: int) -> Comparison:
        return contrast.test(second.rows, first.rows, generator(settings.seed), n_draws)

    family = comparisons.family([test(0, settings.shuffles)], test, chance.level)
    found = family.tests[0]
    measures = pl.DataFrame([found.columns("", divergences[side]) for side in SIDES])
    summary = pl.DataFrame(
        {
            "direction": SIDES,
            "filter": settings.filters,
            "n_documents": [len(own) for own in rows.values()],
            "n_tokens": [corpus.sizes[own].sum() for own in rows.values()],
            **{name.lstrip("_") or "divergence": measures[name] for name in measures.columns},
            "p_authors": found.p_authors,
            "n_distinct_shuffles": found.n_distinct,
        }
    )

    def examples() -> pl.DataFrame:
        leading = leading_features(features, _EXAMPLES, "direction")
        return leading.select("direction", "feature").hstack(listed.passages(leading))

    evidence = Evidence.each(family, chance)[0]
    split = None
    if evidence.verdict in FOUND or (chance.held and evidence.verdict == "none"):
        split = contrast.split(first.rows, second.rows, found, chance.n_groups)
    claim = about_sides(summary, features, found, evidence, chance, split)
    claims = claims_table([claim], pl.Int64)
    tables = Tables(summary=summary, features=features.drop("place", "point"), passages=examples, claims=claims)
    return ComparisonAnalysis(settings=settings, tables=tables, n_features=len(counts.names))
