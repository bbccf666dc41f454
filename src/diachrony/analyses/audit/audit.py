"""A corpus's sizes over time, and a list of what could fake a trend in it, each with its remedy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import special

from diachrony.analyses.audit import language, quality
from diachrony.analyses.audit.duplicates import find_duplicates
from diachrony.analysis import MIN_DOCUMENTS, Periodic, Tables
from diachrony.corpus.corpus import MOST_GROUPS, NOBODY, Corpus
from diachrony.corpus.search.counts import all_counts
from diachrony.corpus.search.passages import date_text
from diachrony.corpus.selection.filters import condition
from diachrony.corpus.selection.periods import Periods, When, labels, moment, round_widths
from diachrony.corpus.store.integrity import read_checked
from diachrony.corpus.words.languages import language_name
from diachrony.inference.chance import LEVEL, Mix
from diachrony.inference.mixes import shift_of
from diachrony.wording import listed, plural

_DOMINANT_DOCUMENT, _DOMINANT_AUTHOR, _MIX_SHIFT, _MIX_DOCUMENTS = 0.25, 0.4, 0.25, 10


@dataclass(frozen=True)
class Remedy:
    """Advice as an `option` of the verbs and its `value`, with the `action` and its `effect` in words."""

    action: str
    effect: str
    option: str
    value: str | list[str]


@dataclass(frozen=True)
class Finding:
    kind: str
    finding: str
    advice: str
    remedies: Sequence[Remedy] = ()


@dataclass(frozen=True, kw_only=True)
class Settings:
    period: When
    by: str | None


@dataclass(frozen=True, kw_only=True)
class AuditAnalysis(Periodic[Settings]):
    """`field` is the one whose groups have their sizes in the tables."""

    found: list[Finding] = field(repr=False)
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

    return corpus.store.remembered(("breaks", corpus.identity, corpus.standard.key, capitals), find)


def _inspect(corpus: Corpus) -> tuple[dict[str, np.ndarray], pl.DataFrame, pl.DataFrame, pl.DataFrame, int]:
    """What does not depend on the periods: noise, foreign documents, duplicates, breaks, and the number of words."""
    counts = all_counts(corpus, "word")
    noise = quality.noise(counts)
    breaks = quality.find_breaks(counts, noise | quality.capitals(corpus))
    n_words = int(((counts.totals > 0) & corpus.column("word").looks_like_word).sum())
    return noise, language.foreign_documents(corpus), find_duplicates(corpus), breaks, n_words


def audit(corpus: Corpus, settings: Settings) -> AuditAnalysis:
    corpus, periods, notes = corpus.divide(settings.period)
    inspected = corpus.store.remembered(("audit", corpus.identity, corpus.standard.key), lambda: _inspect(corpus))
    noise, foreign, duplicates, breaks, n_words = inspected
    documents = corpus.documents.select("id", "n_tokens", period=periods.of(corpus.days))
    overall = _sizes(documents.with_columns(**noise), periods)
    few = [name for name in corpus.origins if corpus.memberships(name)["value"].n_unique() <= MOST_GROUPS]
    field = settings.by or next(iter(few), None)
    tables = Tables(timeline=overall, duplicates=duplicates, foreign=foreign, breaks=breaks)
    if "misread_words" in noise:
        tables.add(quality=corpus.documents.select("id", date_text(), quality=(1 - noise["misread_words"]).round(4)))
    findings = [
        *_sparse(overall, periods, corpus),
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
        if settings.by:
            tables.add(timeline=pl.concat(parts), overall=overall)
    for name in dict.fromkeys([*([settings.by] if settings.by else []), *corpus.origins]):
        findings += _mix(Mix.of(corpus, name), documents, overall)
    findings += _breaks(breaks, "quality" in tables)
    tables.add(
        audit=pl.DataFrame(
            [(each.kind, each.finding, each.advice) for each in findings],
            schema=dict.fromkeys(["kind", "finding", "remedy"], pl.String),
            orient="row",
        ),
        skipped=read_checked(corpus.path / "problems.parquet").filter("skipped").drop("skipped"),
    )
    return AuditAnalysis(
        settings=settings,
        tables=tables,
        notes=notes,
        periods=periods,
        found=findings,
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


def _longer(periods: Periods, corpus: Corpus) -> list[Remedy]:
    """The next round width that is at least twice as long as most periods, if the corpus holds two of them."""
    n_days = np.diff(periods.edges).astype(np.int64)
    widths = [
        each for each in round_widths(corpus.precision) if 1.9 * np.median(n_days) <= each.days <= n_days.sum() / 2
    ]
    return [
        Remedy(f"Use periods of {each.words}", f"Periods of {each.words}", "period", str(each)) for each in widths[:1]
    ]


def _without(what: str, option: str, value: str | list[str]) -> Remedy:
    return Remedy(f"Leave out {what}", f"Without {what}", option, value)


def _sparse(timeline: pl.DataFrame, periods: Periods, corpus: Corpus) -> Iterator[Finding]:
    advice = (
        "Give a longer --period, leave these years out with --from and --to, or correct wrong dates with --metadata."
    )
    empty, longer = timeline.filter(pl.col("n_documents") == 0), _longer(periods, corpus)
    if empty.height:
        yield Finding("empty period", f"No text is dated {listed(labels(empty), 6, 'or')}.", advice, longer)
    usual = pl.col("n_tokens").filter(pl.col("n_tokens") > 0).median()
    thin = timeline.filter(
        pl.col("n_documents") > 0, (pl.col("n_documents") < MIN_DOCUMENTS) | (pl.col("n_tokens") < usual / 10)
    )
    if thin.height:
        finding = f"Thin, with under {MIN_DOCUMENTS} documents or a tenth of the usual text: {listed(labels(thin), 6)}."
        spans = ",".join(f"{start}..{end}" for start, end in thin.select("start", "end").rows())
        without = _without(listed(labels(thin), 3), "where", f"date!={spans}")
        yield Finding("thin period", finding, advice, [*longer, without])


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
        ids = large["id"].to_list()
        yield Finding(
            "dominant document",
            f"One document dominates a period: {listed(cases, 5)}.",
            "List such ids in a file, and check each finding again with --exclude FILE.",
            [_without(plural(len(ids), "dominant document"), "exclude", ids)],
        )
    if "author" not in corpus.fields or corpus.values("author").n_unique() < 2:
        return
    writers = corpus.memberships("author")
    authors = documents[writers["document"]].with_columns(author=writers["value"])
    authors = authors.filter(~pl.col("author").str.to_lowercase().is_in(NOBODY))
    authors = authors.group_by("period", "author").agg(pl.col("share").sum(), pl.len(), pl.col("n").first())
    large = authors.filter(pl.col("share") > _DOMINANT_AUTHOR, pl.col("len") > 1, pl.col("n") >= MIN_DOCUMENTS)
    if large.height:
        cases = [
            f"{name} wrote {share:.0%} of {when[period]}"
            for name, share, period in large.sort("share", "period", descending=[True, False])
            .select("author", "share", "period")
            .rows()
        ]
        advice = "Heed the verdict `authors`, or leave their documents out with --where 'author!=NAME'."
        names = large.sort("share", "period", descending=[True, False])["author"].unique(maintain_order=True)
        remedies = [_without(name, "where", condition("author", name, "!=")) for name in names.head(5)]
        yield Finding("dominant author", f"One author dominates a period: {listed(cases, 5)}.", advice, remedies)


def _copies(duplicates: pl.DataFrame) -> Iterator[Finding]:
    if duplicates.height:
        first = duplicates.row(0, named=True)
        finding = (
            f"Duplicates, whole or nearly: {plural(duplicates.height, 'document')}, such as {first['id']}, which "
            f"repeats {first['duplicate_of']}."
        )
        advice = "Drop them with --exclude duplicates.csv, a table that info --out writes."
        remedy = _without(plural(duplicates.height, "duplicate"), "exclude", duplicates["id"].to_list())
        yield Finding("duplicates", finding, advice, [remedy])


def _foreign(foreign: pl.DataFrame, corpus: Corpus) -> Iterator[Finding]:
    if message := language.wrong_language(foreign, corpus):
        finding, advice = message.split(". ", 1)
        name = language_name(code := language.commonest(foreign))
        remedy = Remedy(f"Read the files again as {name}", f"Read as {name}", "language", code)
        yield Finding("wrong language", f"{finding}.", advice, [remedy])
    elif foreign.height:
        sizes = foreign["language"].value_counts().sort("count", "language", descending=[True, False])
        kinds = listed([f"{n:,} {language_name(code)}" for code, n in sizes.rows()], 4)
        finding = f"In another language: {plural(foreign.height, 'document')} ({kinds})."
        advice = "Drop them with --exclude foreign.csv, a table that info --out writes."
        what = f"{plural(foreign.height, 'document')} in another language"
        yield Finding("foreign language", finding, advice, [_without(what, "exclude", foreign["id"].to_list())])


def _mix(mix: Mix, documents: pl.DataFrame, timeline: pl.DataFrame) -> Iterator[Finding]:
    """The steps at which most of the text changes its group, or else the way from the first period to the last."""
    enough = np.flatnonzero(timeline["n_documents"].to_numpy() >= _MIX_DOCUMENTS).tolist()
    period, when, cases = documents["period"].to_numpy(), labels(timeline), []
    for pairs in (pairwise(enough), zip(enough[:1], enough[-1:], strict=True)):
        for earlier, later in pairs:
            rows = slice(*np.searchsorted(period, [earlier, later + 1]))
            sides = [period[rows] == each for each in (earlier, later)]
            before, after = (np.bincount(mix.group[rows][side], minlength=len(mix.names)) for side in sides)
            moved = np.abs(after / after.sum() - before / before.sum()).sum() / 2
            if moved >= _MIX_SHIFT and _is_beyond_chance(before, after):
                shift = shift_of(mix[rows], documents["n_tokens"].to_numpy()[rows], *sides)
                cases.append((moved, f"from {when[earlier]} to {when[later]}, {shift} of the text"))
        if cases:
            greatest = [text for _, text in sorted(cases, key=lambda case: -case[0])]
            finding = f"The mix of {mix.field} shifts: {'; '.join(greatest[:3])}"
            finding += f"; and {len(cases) - 3} times more." if len(cases) > 3 else "."
            advice = f"Heed the verdict `mix`, or hold the mix fixed with --adjust {mix.field}."
            action, effect = f"Hold the mix of {mix.field} fixed", f"The mix of {mix.field} held fixed"
            yield Finding("mix shift", finding, advice, [Remedy(action, effect, "adjust", mix.field)])
            return


def _is_beyond_chance(before: np.ndarray, after: np.ndarray) -> bool:
    """Pearson's test of two periods' documents by group."""
    table = np.array([before, after])[:, before + after > 0]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return bool(special.chdtrc(table.shape[1] - 1, np.sum((table - expected) ** 2 / expected)) < LEVEL)


def _breaks(breaks: pl.DataFrame, knows_quality: bool) -> Iterator[Finding]:
    for date, measure, before, after, *_ in breaks.rows():
        finding = (
            f"The quality of the text breaks at {date}. The sign of it is {measure}: {before:.2%} before, {after:.2%} "
            "after."
        )
        advice = (
            "Heed the verdict `artefact`. Or keep the better texts with --where 'quality>=0.99', or study each side "
            "apart with --from and --to."
        )
        remedies = [
            Remedy(f"Keep the texts before {date}", f"Only texts before {date}", "where", f"date<{date}"),
            Remedy(f"Keep the texts from {date} on", f"Only texts from {date} on", "where", f"date>={date}"),
        ]
        if knows_quality:
            remedies.insert(0, _without("texts with over 1% of misread words", "where", "quality>=0.99"))
        yield Finding("quality break", finding, advice, remedies)
