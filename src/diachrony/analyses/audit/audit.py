"""A corpus's sizes over time, and a list of what could fake a trend in it, each with its remedy."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from diachrony.analyses.audit import language, quality
from diachrony.analyses.audit.duplicates import find_duplicates
from diachrony.analysis import MIN_DOCUMENTS, Periodic, Tables
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.counts import all_counts
from diachrony.corpus.selection.periods import Periods, When, labels, moment
from diachrony.corpus.store.integrity import read_checked
from diachrony.corpus.words.languages import language_name
from diachrony.inference.chance import NOBODY
from diachrony.wording import listed, plural

Finding = tuple[str, str, str]
_DOMINANT_DOCUMENT, _DOMINANT_AUTHOR, _MIX_SHIFT, _MIX_DOCUMENTS = 0.25, 0.4, 0.25, 10


@dataclass(frozen=True, kw_only=True)
class Settings:
    period: When
    by: str | None


@dataclass(frozen=True, kw_only=True)
class AuditAnalysis(Periodic[Settings]):
    """`field` is the one whose mix was looked at."""

    n_documents: int
    n_tokens: int
    n_words: int
    language: str
    span: str
    fields: list[str]
    field: str | None


def quality_breaks(corpus: Corpus, capitals: bool) -> np.ndarray:
    """The days on which the quality of the text breaks. A break in `capitals` matters to tags alone."""

    def find() -> np.ndarray:
        counts = all_counts(corpus, "word")
        found = quality.find_breaks(counts, quality.noise(counts) | (quality.capitals(corpus) if capitals else {}))
        return np.array([moment(date, "A break") for date in found["date"]], "M8[D]")

    return corpus.store.remembered(("breaks", corpus.identity, capitals), find)


def _inspect(corpus: Corpus) -> tuple[dict[str, np.ndarray], pl.DataFrame, pl.DataFrame, pl.DataFrame, int]:
    """What does not depend on the periods: noise, foreign documents, duplicates, breaks, and the number of words."""
    counts = all_counts(corpus, "word")
    noise = quality.noise(counts)
    breaks = quality.find_breaks(counts, noise | quality.capitals(corpus))
    n_words = int(((counts.totals > 0) & corpus.column("word").is_word).sum())
    return noise, language.foreign_documents(corpus), find_duplicates(corpus), breaks, n_words


def audit(corpus: Corpus, settings: Settings) -> AuditAnalysis:
    corpus, periods, notes = corpus.divide(settings.period)
    inspected = corpus.store.remembered(("audit", corpus.identity), lambda: _inspect(corpus))
    noise, foreign, duplicates, breaks, n_words = inspected
    documents = corpus.documents.select("id", "n_tokens", period=periods.of(corpus.days))
    overall = _sizes(documents.with_columns(**noise), periods)
    field = settings.by or next(
        (
            name
            for name in ("journal", "publication", "source", "type")
            if name in corpus.fields and 1 < corpus.values(name).n_unique() <= 50
        ),
        None,
    )
    tables = Tables(timeline=overall, duplicates=duplicates, foreign=foreign, breaks=breaks)
    findings = [
        *_sparse(overall),
        *_dominance(corpus, documents, overall),
        *_copies(duplicates),
        *_foreign(foreign, corpus),
    ]
    if field:
        parts = [
            _sizes(documents.filter(members), periods).select(pl.lit(name).alias("group"), pl.all())
            for name, members in corpus.groups(field).items()
        ]
        tables.add(groups=pl.concat(parts))
        findings += _mix(parts, overall, field)
        if settings.by:
            tables.add(timeline=pl.concat(parts), overall=overall)
    findings += _breaks(breaks)
    tables.add(
        audit=pl.DataFrame(findings, schema=dict.fromkeys(["kind", "finding", "remedy"], pl.String), orient="row"),
        skipped=read_checked(corpus.path / "problems.parquet").filter("skipped").drop("skipped"),
    )
    return AuditAnalysis(
        settings=settings,
        tables=tables,
        notes=notes,
        periods=periods,
        n_documents=len(corpus),
        n_tokens=corpus.n_tokens,
        n_words=n_words,
        language=language_name(corpus.language),
        span=corpus.span,
        fields=corpus.fields,
        field=field,
    )


def _sizes(documents: pl.DataFrame, periods: Periods) -> pl.DataFrame:
    sums = documents.group_by("period").agg(
        pl.len().cast(pl.Int64).alias("n_documents"), pl.col("n_tokens").sum(), pl.exclude("id", "n_tokens").mean()
    )
    table = periods.frame.with_columns(period=pl.int_range(pl.len())).join(
        sums, on="period", how="left", maintain_order="left"
    )
    return table.drop("period").with_columns(pl.col("n_documents", "n_tokens").fill_null(0))


def _sparse(timeline: pl.DataFrame) -> Iterator[Finding]:
    remedy = (
        "Give a longer --period, leave these years out with --from and --to, or correct wrong dates with --metadata."
    )
    empty = timeline.filter(pl.col("n_documents") == 0)
    if empty.height:
        yield "empty period", f"No text is dated {listed(labels(empty), 6, 'or')}.", remedy
    usual = pl.col("n_tokens").filter(pl.col("n_tokens") > 0).median()
    thin = timeline.filter(
        pl.col("n_documents") > 0, (pl.col("n_documents") < MIN_DOCUMENTS) | (pl.col("n_tokens") < usual / 10)
    )
    if thin.height:
        finding = f"Thin, with under {MIN_DOCUMENTS} documents or a tenth of the usual text: {listed(labels(thin), 6)}."
        yield "thin period", finding, remedy


def _dominance(corpus: Corpus, documents: pl.DataFrame, timeline: pl.DataFrame) -> Iterator[Finding]:
    when = labels(timeline)
    documents = documents.with_columns(
        share=pl.col("n_tokens") / pl.col("n_tokens").sum().over("period"), n=pl.len().over("period")
    )
    large = documents.filter(pl.col("share") > pl.max_horizontal(_DOMINANT_DOCUMENT, 2 / pl.col("n")))
    if large.height:
        cases = [
            f"{name} is {share:.0%} of {when[period]}"
            for name, share, period in large.sort("share", descending=True).select("id", "share", "period").rows()
        ]
        yield (
            "dominant document",
            f"One document dominates a period: {listed(cases, 5)}.",
            "List such ids in a file, and check each finding again with --exclude FILE.",
        )
    if "author" not in corpus.fields or corpus.values("author").n_unique() < 2:
        return
    authors = documents.with_columns(author=corpus.values("author")).filter(
        ~pl.col("author").str.to_lowercase().is_in(NOBODY)
    )
    authors = authors.group_by("period", "author").agg(pl.col("share").sum(), pl.len(), pl.col("n").first())
    large = authors.filter(pl.col("share") > _DOMINANT_AUTHOR, pl.col("len") > 1, pl.col("n") >= MIN_DOCUMENTS)
    if large.height:
        cases = [
            f"{name} wrote {share:.0%} of {when[period]}"
            for name, share, period in large.sort("share", "period", descending=[True, False])
            .select("author", "share", "period")
            .rows()
        ]
        remedy = "Heed the verdict `authors`, or leave their documents out with --where 'author!=NAME'."
        yield "dominant author", f"One author dominates a period: {listed(cases, 5)}.", remedy


def _copies(duplicates: pl.DataFrame) -> Iterator[Finding]:
    if duplicates.height:
        first = duplicates.row(0, named=True)
        finding = (
            f"Duplicates, whole or nearly: {plural(duplicates.height, 'document')}, such as {first['id']}, which "
            f"repeats {first['duplicate_of']}."
        )
        yield "duplicates", finding, "Drop them with --exclude duplicates.csv, a table that info --out writes."


def _foreign(foreign: pl.DataFrame, corpus: Corpus) -> Iterator[Finding]:
    if message := language.wrong_language(foreign, corpus):
        finding, remedy = message.split(". ", 1)
        yield "wrong language", f"{finding}.", remedy
    elif foreign.height:
        sizes = foreign["language"].value_counts().sort("count", "language", descending=[True, False])
        kinds = listed([f"{n:,} {language_name(code)}" for code, n in sizes.rows()], 4)
        finding = f"In another language: {plural(foreign.height, 'document')} ({kinds})."
        yield "foreign language", finding, "Drop them with --exclude foreign.csv, a table that info --out writes."


def _mix(parts: list[pl.DataFrame], timeline: pl.DataFrame, field: str) -> Iterator[Finding]:
    enough = np.flatnonzero(timeline["n_documents"].to_numpy() >= _MIX_DOCUMENTS)
    shares = np.array([part["n_tokens"].to_numpy()[enough] for part in parts]) / timeline["n_tokens"].to_numpy()[enough]
    changes, cases = np.diff(shares, axis=1), []
    for step in np.flatnonzero(np.abs(changes).sum(axis=0) / 2 >= _MIX_SHIFT):
        most = changes[:, step].argmax()
        rise = (
            f"{parts[most]['group'][0]} goes from {shares[most, step]:.0%} to {shares[most, step + 1]:.0%} of the text"
        )
        cases.append(f"in {labels(timeline)[int(enough[step + 1])]} {rise}")
    if cases:
        remedy = f"Check each finding within one group, with --by {field} or --where {field}=NAME."
        yield "mix shift", f"The mix by {field} shifts: {listed(cases, 4)}.", remedy


def _breaks(breaks: pl.DataFrame) -> Iterator[Finding]:
    for date, measure, before, after, _ in breaks.rows():
        finding = (
            f"The quality of the text breaks at {date}. The sign of it is {measure}: {before:.2%} before, {after:.2%} "
            "after."
        )
        remedy = (
            "A peak there may come from the printing or scanning, not the language. Study each side apart with "
            "--from and --to."
        )
        yield "quality break", finding, remedy
