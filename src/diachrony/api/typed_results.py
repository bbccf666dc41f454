"""Each verb's result, with its tables. Those that can be asked further questions are in `follow_ups`."""

from typing import Any

import polars as pl

from diachrony.analysis import Analysis
from diachrony.api.results import Result


class Claiming[A: Analysis[Any]](Result[A]):
    claims: pl.DataFrame
    """A verdict and a sentence for each subject. The findings are those that are a `headline`."""


class Spreading:
    attestations: pl.DataFrame
    """The first use in each of the ten earliest documents that have one."""
    users: pl.DataFrame
    """The authors and sources that use it, in order of their first use."""
    spread: pl.DataFrame
    """How many authors and sources use it in each period, and how many for the first time."""


class Info(Result):
    timeline: pl.DataFrame
    """Documents, tokens and signs of noise by period."""
    overall: pl.DataFrame
    """Under `by`, the timeline of all groups together."""
    groups: pl.DataFrame
    """The same for each value of a field such as `journal`, if there is one."""
    audit: pl.DataFrame
    """What could fake a trend, and its remedy."""
    duplicates: pl.DataFrame
    """Documents that repeat another, to pass to `exclude`."""
    foreign: pl.DataFrame
    """Documents in another language, to pass to `exclude`."""
    breaks: pl.DataFrame
    """Dates at which the quality of the text breaks."""
    quality: pl.DataFrame
    """Each document's share of words that were read rightly."""
    skipped: pl.DataFrame
    """What the last ingest could not use."""


class Spellings(Result):
    spellings: pl.DataFrame
    """Each printed word that has another standard form, or is debris, with its count and an example."""
    totals: pl.DataFrame
    """How many forms and tokens each kind of change has."""


class Concordance(Result):
    lines: pl.DataFrame
    """Each match with its context and citation."""


class Frequency(Claiming, Spreading):
    timeline: pl.DataFrame
    """`count`, `per_million` and `document_share` by query and period."""
    overall: pl.DataFrame
    """Under `by`, the timeline of all groups together."""
    totals: pl.DataFrame
    """Sums over time."""
    trends: pl.DataFrame
    """The least-squares slope of each curve and of its floor, with its test."""


class Style(Claiming):
    timeline: pl.DataFrame
    """`count`, `per_million` and `document_share` by feature and period, with the `query` that finds the feature."""
    features: pl.DataFrame
    """Each feature's query, its source in Biber (1988), and its precision."""
    passages: pl.DataFrame
    """Examples of each feature, from the span in which it is commonest."""


class Collocates(Result):
    collocates: pl.DataFrame
    """Words by period, with `log_dice` and the three counts behind it."""


class Comparison(Claiming):
    summary: pl.DataFrame
    """Each side's divergence from the other, with its floor, interval and test."""
    features: pl.DataFrame
    """What is typical of each side."""
    passages: pl.DataFrame
    """An example of each leading feature."""


class Entropy(Claiming):
    timeline: pl.DataFrame
    """`entropy` by period, and `entropy_corrected` with its interval."""
    trends: pl.DataFrame
    """The least-squares slope of each curve and of its floor, with its test."""


class Adaptation(Result):
    losses: pl.DataFrame
    """The loss before training and after each epoch."""
    held_out: pl.DataFrame
    """The ids of the documents that were held out."""


class Scan(Claiming):
    words: pl.DataFrame
    """All ranked words, those that changed first, with `score`, `date`, `q` and `verdict`."""
    passages: pl.DataFrame
    """For each tested word, a passage from each side of its date."""
    turnover: pl.DataFrame
    """The words that rose, fell, appeared and vanished. The lists are exploratory."""
