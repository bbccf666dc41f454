"""What a corpus holds, what was left out of it, and what in it could fake a trend."""

from collections.abc import Iterator
from pathlib import PurePath

import polars as pl

from diachrony import charts
from diachrony.analyses.audit.account import Account
from diachrony.analyses.audit.audit import AuditAnalysis
from diachrony.analysis import Analysis
from diachrony.report.blocks import Block, Figure, Panel, Section, Table, unless_empty, with_when
from diachrony.report.sections import spellings
from diachrony.wording import listed, plural

CLEANING = (
    "Texts were cleaned of line-end hyphens, ligatures, long s, entities, tags, formulas and citation marks, and "
    "split into words and marks of punctuation, unless they came with tokens of their own. Token counts include "
    "punctuation."
)
AUDIT = "What could fake a trend"
_MOST_PROBLEMS = 30
_PROBLEM_COLUMNS = {"file": "File", "row": "Row", "id": "Id", "reason": "Reason"}


def _problems(title: str, table: pl.DataFrame, file: str) -> list[Table]:
    if table.is_empty():
        return []
    rows = table.head(_MOST_PROBLEMS)
    rows = rows.with_columns(file=pl.Series(["/".join(PurePath(source).parts[-2:]) for source in rows["source"]]))
    caption = f"The first {rows.height} of {table.height:,}. All are in {file}." if rows.height < table.height else ""
    return [Table(title, rows, _PROBLEM_COLUMNS, caption)]


def ingested(analysis: Analysis[Account]) -> Section:
    account, problems = analysis.settings, analysis.tables["problems"]
    skipped = problems.filter("skipped")
    findings = [
        f"Took {plural(account.n_read, 'document')}"
        + (f", and could not use {skipped.height:,}." if skipped.height else ".")
    ]
    if account.reused:
        findings.append("The sources are as they were at the last ingest, so nothing was done again.")
    elif account.n_new < account.n_read or account.n_kept or account.n_removed:
        findings.append(
            f"New: {account.n_new:,}. Stored already: {account.n_read - account.n_new:,}. "
            f"Kept from other sources: {account.n_kept:,}. Dropped or replaced: {account.n_removed:,}."
        )
    if account.n_without_keyword:
        findings.append(f"Passed over {plural(account.n_without_keyword, 'document')} without a keyword.")
    if account.cleaning:
        findings.append(f"Cleaned: {listed(f'{n:,} {what}' for what, n in sorted(account.cleaning.items()))}.")
    if (standard := analysis.tables["standard"]).height:
        findings.append(f"Given standard forms: {spellings.in_words(standard)}. `diachrony spellings` lists them.")
    findings.append(
        f"{account.path} holds {plural(account.n_documents, 'document')} and {account.n_tokens:,} tokens, dated "
        f"{account.span}."
    )
    file = f"{account.path}/problems.csv"
    answer = [*_problems("Not used", skipped, file), *_problems("Remarks", problems.filter(~pl.col("skipped")), file)]
    return Section("Ingest", findings, lambda: answer, answer)


def info(analysis: AuditAnalysis) -> Section:
    tables = analysis.tables
    timeline, audit, skipped = tables.get("overall", tables["timeline"]), tables["audit"], tables["skipped"]
    findings = [
        f"The corpus has {plural(analysis.n_documents, 'document')} in {analysis.language}, dated {analysis.span}, "
        f"with {analysis.n_tokens:,} tokens and {analysis.n_words:,} different words."
    ]
    if audit.height:
        findings.append(
            f"The audit flags what could fake a trend: {listed(audit['kind'].unique(maintain_order=True))}."
        )
    else:
        findings.append("The audit found nothing that could fake a trend.")
    if skipped.height:
        findings.append(f"Files or rows that could not be used: {skipped.height:,}.")
    audited = unless_empty(Table(AUDIT, audit, {"finding": "Finding", "remedy": "Remedy"}))
    sizes = Table("Sizes", with_when(timeline), {"when": "Period", "n_documents": "Documents", "n_tokens": "Tokens"})

    def draw_sizes() -> object:
        table, kind = (tables["groups"], "group") if "groups" in tables else (timeline, None)
        tokens = charts.shares.over_time(table, "n_tokens", "Tokens", kind, height=160)
        return charts.curves.stacked(charts.shares.over_time(timeline, "n_documents", "Documents", height=90), tokens)

    def draw_quality() -> object:
        titles = {
            **({"misread_words": "Misread words"} if "misread_words" in timeline.columns else {}),
            "one_off_words": "One-off words",
            "stray_letters": "Single letters",
            "mixed_tokens": "Letters with digits",
            "odd_symbols": "Unusual symbols",
        }
        return charts.curves.measures(
            timeline, titles, "Share of a document's tokens", zero=True, breaks=tables["breaks"]["date"]
        )

    def details() -> Iterator[Block]:
        by = f", by {analysis.field}" if analysis.field else ""
        yield Figure(
            "sizes", "The corpus over time", f"Documents and tokens in {analysis.periods.words}{by}.", draw_sizes
        )
        yield from audited
        quality = Figure(
            "quality", "Signs of noise", "A sudden change suggests another source of scans or OCR.", draw_quality
        )
        yield Panel("The quality of the text", "", [quality], folded=not tables["breaks"].height)
        if skipped.height:
            yield Panel("Files and rows that could not be used", "", _problems("", skipped, "skipped.csv"), folded=True)

    notes = [*analysis.notes, f"Fields for --where and --by: {', '.join(analysis.fields) or 'none but the date'}."]
    methods = f"{CLEANING} {spellings.METHODS}" if "quality" in tables else CLEANING
    return Section("The corpus", findings, details, [sizes, *audited], methods, notes)
