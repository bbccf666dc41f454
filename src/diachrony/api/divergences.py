"""How words and grammar differ over time, or between two subcorpora."""

from __future__ import annotations

from typing import TYPE_CHECKING

from diachrony.api.verbs import HELP, Texts, Time, many, settings_from, verb

if TYPE_CHECKING:
    from diachrony.api.follow_ups import Divergence
    from diachrony.api.results import Result
    from diachrony.corpus.corpus import Corpus

HELP.update(
    unit="word, lemma, or pos3 for part-of-speech trigrams.",
    smoothing="The weight of the whole corpus in each side's distribution.",
    min_count="How often a feature must occur in the corpus.",
    all_tokens="Count punctuation, numbers and single letters too.",
    top="How many features to list for each side. 0 lists all that pass the test.",
)


@verb
def divergence(
    corpus: Corpus,
    *,
    unit: str = "lemma",
    window: Time = None,
    step: Time = None,
    span: str | None = None,
    feature: Texts = (),
    by: str | None = None,
    shuffles: int = 199,
    shuffle_by: str | None = None,
    smoothing: float = 0.005,
    min_count: int = 5,
    min_documents: int = 3,
    all_tokens: bool = False,
    top: int = 50,
    seed: int = 0,
) -> Divergence:
    """When the language changed: each date's future against its past.

    Parameters
    ----------
    window
        The length of the past and of the future: 10, 6m or 30d. By default 10 years, or less in a short corpus.
    step
        The distance between dates. By default 2 years, or about a fifth of the window.
    span
        Also rank the features by how much their contribution varies over a span, such as 1780..1800.
    feature
        Give this feature's contribution over time. May be repeated. By default, those that lead the first peak.
    """
    options = dict(locals())
    from diachrony.analyses.divergence import curve
    from diachrony.analyses.divergence.contrast import Settings
    from diachrony.api.follow_ups import Divergence
    from diachrony.report.sections import divergence as sections
    from diachrony.studies.breaks import mark_breaks

    settings = settings_from(Settings, options)
    analysis = curve.divergence(corpus, settings, window=window, step=step, span=span, features=many(feature), by=by)
    return Divergence(corpus, mark_breaks(corpus, analysis), sections.divergence)


@verb
def compare(
    corpus: Corpus,
    first: str,
    second: str,
    *,
    unit: str = "lemma",
    by: str | None = None,
    shuffles: int = 199,
    shuffle_by: str | None = None,
    smoothing: float = 0.005,
    min_count: int = 5,
    min_documents: int = 3,
    all_tokens: bool = False,
    top: int = 50,
    seed: int = 0,
) -> Result:
    """Two subcorpora against each other, such as two decades or two journals.

    Parameters
    ----------
    first
        A filter as for --where: journal=X, year=1780..1789, or just 1780s.
    second
        Another filter.
    """
    options = dict(locals())
    from diachrony.analyses.divergence.compare import compare
    from diachrony.analyses.divergence.contrast import Settings
    from diachrony.api.results import Result
    from diachrony.report.sections import divergence as sections

    return Result(
        corpus, compare(corpus, (str(first), str(second)), settings_from(Settings, options), by), sections.comparison
    )


@verb
def entropy(
    corpus: Corpus,
    *,
    unit: str = "word",
    period: Time = None,
    by: str | None = None,
    shuffles: int = 199,
    shuffle_by: str | None = None,
    min_count: int = 5,
    min_documents: int = 3,
    all_tokens: bool = False,
    seed: int = 0,
) -> Result:
    """How varied the words of each period are: their plain unigram entropy."""
    options = dict(locals())
    from diachrony.analyses.divergence.contrast import Counting
    from diachrony.analyses.divergence.entropy import unigram_entropy
    from diachrony.api.results import Result
    from diachrony.report.sections import divergence as sections

    return Result(
        corpus, unigram_entropy(corpus, settings_from(Counting, options), period=period, by=by), sections.entropy
    )
