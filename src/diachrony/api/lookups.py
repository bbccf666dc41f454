"""Look a query up."""

from typing import TYPE_CHECKING, Unpack

from diachrony.api.options import Shared, Source, Texts, Time, many
from diachrony.api.selecting import selected
from diachrony.api.verbs import verb

if TYPE_CHECKING:
    from diachrony.api.typed_results import Collocates, Concordance, Frequency


@verb
def concordance(
    corpus: Source,
    query: str,
    *,
    context: int = 12,
    sort: str = "date",
    near: str | None = None,
    limit: int | None = None,
    skip: int = 0,
    by: str | None = None,
    case_sensitive: bool = False,
    regex: bool = False,
    seed: int = 0,
    **shared: Unpack[Shared],
) -> "Concordance":
    """Every match of a query in its context.

    Parameters
    ----------
    context
        How many tokens to show on each side.
    sort
        date, left, right, match or random.
    near
        Keep only the lines whose context holds this second query.
    limit
        Take only this many lines. By default the table has all, and the first 25 are shown.
    skip
        Pass over this many lines first.
    by
        A metadata field to give with each line, as `group`.
    """
    from diachrony.analyses.lookup.concordance import Settings, concordance
    from diachrony.api.typed_results import Concordance
    from diachrony.report.sections import lookup

    corpus = selected(corpus, shared)
    settings = Settings(
        query=query,
        context=context,
        sort=sort,
        near=near,
        limit=limit,
        skip=skip,
        by=by,
        case_sensitive=case_sensitive,
        regex=regex,
        seed=seed,
    )
    return Concordance(corpus, concordance(corpus, settings), lookup.concordance)


@verb
def frequency(
    corpus: Source,
    *queries: Texts,
    period: Time = None,
    by: str | None = None,
    adjust: str | None = None,
    case_sensitive: bool = False,
    regex: bool = False,
    shuffles: int = 199,
    shuffle_by: str | None = None,
    min_documents: int = 3,
    seed: int = 0,
    **shared: Unpack[Shared],
) -> "Frequency":
    """How often queries occur over time, and in what share of the documents.

    Parameters
    ----------
    queries
        Words, phrases ("fixed air"), prefixes (phlogist*), several joined by |, "air NEAR/5 water", or CQL.
    min_documents
        A period with fewer documents gets no test of its own.
    """
    from diachrony.analyses.lookup.frequency import Settings, frequency
    from diachrony.api.typed_results import Frequency
    from diachrony.report.sections import lookup

    corpus = selected(corpus, shared)
    settings = Settings(
        queries=list(dict.fromkeys(many(queries))),
        period=period,
        by=by,
        adjust=adjust,
        case_sensitive=case_sensitive,
        regex=regex,
        shuffles=shuffles,
        shuffle_by=shuffle_by,
        min_documents=min_documents,
        seed=seed,
    )
    return Frequency(corpus, frequency(corpus, settings), lookup.frequency)


@verb
def collocates(
    corpus: Source,
    query: str,
    *,
    period: Time = None,
    by: str | None = None,
    unit: str = "word",
    span: int = 5,
    top: int = 20,
    min_count: int = 3,
    case_sensitive: bool = False,
    regex: bool = False,
    **shared: Unpack[Shared],
) -> "Collocates":
    """The words near a query in each period, ranked by logDice.

    Parameters
    ----------
    unit
        word, lemma or phrase.
    span
        How many tokens on each side count as near.
    top
        How many collocates to list for each period.
    min_count
        How often a word must stand near the query in a period.
    """
    from diachrony.analyses.lookup.collocates import Settings, collocates
    from diachrony.api.typed_results import Collocates
    from diachrony.report.sections import lookup

    corpus = selected(corpus, shared)
    settings = Settings(
        query=query,
        period=period,
        by=by,
        unit=unit,
        span=span,
        top=top,
        min_count=min_count,
        case_sensitive=case_sensitive,
        regex=regex,
    )
    return Collocates(corpus, collocates(corpus, settings), lookup.collocates)
