"""How words and grammar differ over time, or between two subcorpora."""

from typing import TYPE_CHECKING, Unpack

from diachrony.api.options import Shared, Source, Texts, Time, many
from diachrony.api.selecting import selected
from diachrony.api.verbs import verb

if TYPE_CHECKING:
    from diachrony.api.follow_ups import Divergence
    from diachrony.api.typed_results import Comparison, Entropy, Style


@verb
def divergence(
    corpus: Source,
    *,
    unit: str = "lemma",
    window: Time = None,
    step: Time = None,
    span: str | None = None,
    feature: Texts = (),
    by: str | None = None,
    adjust: str | None = None,
    shuffles: int = 199,
    shuffle_by: str | None = None,
    smoothing: float = 0.005,
    min_count: int = 5,
    min_documents: int = 3,
    all_tokens: bool = False,
    top: int = 50,
    seed: int = 0,
    **shared: Unpack[Shared],
) -> "Divergence":
    """When the language changed: each date's future against its past.

    Parameters
    ----------
    window
        The length of the past and of the future: 10, 6m or 30d. By default 10 years, or what the corpus supports.
    step
        The distance between dates. By default 2 years, or about a fifth of the window.
    span
        Also rank the features by how much their contribution varies over a span, such as 1780..1800.
    feature
        Give this feature's contribution over time. May be repeated. By default, those that lead the first peak.
    """
    from diachrony.analyses.audit.audit import quality_breaks
    from diachrony.analyses.divergence.curve import Settings, divergence
    from diachrony.api.follow_ups import Divergence
    from diachrony.report.sections import divergence as sections

    corpus = selected(corpus, shared)
    settings = Settings(
        window=window,
        step=step,
        span=span,
        features=many(feature),
        smoothing=smoothing,
        top=top,
        unit=unit,
        by=by,
        adjust=adjust,
        shuffles=shuffles,
        shuffle_by=shuffle_by,
        min_count=min_count,
        min_documents=min_documents,
        all_tokens=all_tokens,
        seed=seed,
    )
    breaks = quality_breaks(corpus, capitals=unit == "pos3")
    return Divergence(corpus, divergence(corpus, settings, breaks), sections.divergence)


@verb
def compare(
    corpus: Source,
    first: str,
    second: str,
    *,
    unit: str = "lemma",
    by: str | None = None,
    adjust: str | None = None,
    shuffles: int = 199,
    shuffle_by: str | None = None,
    smoothing: float = 0.005,
    min_count: int = 5,
    min_documents: int = 3,
    all_tokens: bool = False,
    top: int = 50,
    seed: int = 0,
    **shared: Unpack[Shared],
) -> "Comparison":
    """Two subcorpora against each other, such as two decades or two journals.

    Parameters
    ----------
    first
        A filter as for --where: journal=X, year=1780..1789, or just 1780s.
    second
        Another filter.
    """
    from diachrony.analyses.divergence.compare import Settings, compare
    from diachrony.api.typed_results import Comparison
    from diachrony.report.sections import divergence as sections

    corpus = selected(corpus, shared)
    settings = Settings(
        filters=[str(first), str(second)],
        smoothing=smoothing,
        top=top,
        unit=unit,
        by=by,
        adjust=adjust,
        shuffles=shuffles,
        shuffle_by=shuffle_by,
        min_count=min_count,
        min_documents=min_documents,
        all_tokens=all_tokens,
        seed=seed,
    )
    return Comparison(corpus, compare(corpus, settings), sections.comparison)


@verb
def style(
    corpus: Source,
    *,
    period: Time = None,
    by: str | None = None,
    adjust: str | None = None,
    shuffles: int = 199,
    shuffle_by: str | None = None,
    min_documents: int = 3,
    seed: int = 0,
    **shared: Unpack[Shared],
) -> "Style":
    """Named features of grammar and style over time: passives, relative clauses, pronouns and more.

    Parameters
    ----------
    min_documents
        A period with fewer documents gets no test of its own.
    """
    from diachrony.analyses.audit.language import without_foreign
    from diachrony.analyses.style.style import Settings, style
    from diachrony.api.typed_results import Style
    from diachrony.report.sections import style as sections

    corpus = selected(corpus, shared)
    settings = Settings(
        period=period,
        by=by,
        adjust=adjust,
        shuffles=shuffles,
        shuffle_by=shuffle_by,
        min_documents=min_documents,
        seed=seed,
    )
    native, notes = without_foreign(corpus)
    return Style(corpus, style(native, settings).with_notes_first(notes), sections.style)


@verb
def entropy(
    corpus: Source,
    *,
    unit: str = "standard",
    period: Time = None,
    by: str | None = None,
    adjust: str | None = None,
    shuffles: int = 199,
    shuffle_by: str | None = None,
    min_count: int = 5,
    min_documents: int = 3,
    all_tokens: bool = False,
    seed: int = 0,
    **shared: Unpack[Shared],
) -> "Entropy":
    """How varied the words of each period are: their plain unigram entropy."""
    from diachrony.analyses.divergence.entropy import Settings, unigram_entropy
    from diachrony.api.typed_results import Entropy
    from diachrony.report.sections import divergence as sections

    corpus = selected(corpus, shared)
    settings = Settings(
        period=period,
        unit=unit,
        by=by,
        adjust=adjust,
        shuffles=shuffles,
        shuffle_by=shuffle_by,
        min_count=min_count,
        min_documents=min_documents,
        all_tokens=all_tokens,
        seed=seed,
    )
    return Entropy(corpus, unigram_entropy(corpus, settings), sections.entropy)
