"""The section on standard forms."""

import polars as pl

from diachrony.report.blocks import Section, Table
from diachrony.wording import listed, plural
lazy from diachrony.analyses.spellings.spellings import SpellingAnalysis

KINDS = {
    "spelling": ("old or variant spelling", "Spellings"),
    "misreading": ("misreading", "Misreadings"),
    "run together": ("lost space", "Words that ran together"),
    "broken": ("broken word", "Broken words"),
    "running head": ("running head", "Running heads"),
    "debris": ("unreadable scrap", "Debris"),
    "case": ("needless capital", "Capitals"),
    "yours": ("correction", "Your corrections"),
}
_COLUMNS = {
    "printed": "Printed",
    "standard": "Standard",
    "count": "Times",
    "first": "From",
    "last": "To",
    "example": "Example",
}
METHODS = (
    "Lemmas, tags, topics, word vectors and encoders read each token's standard form, which was learned from the "
    "corpus with the lexicons of wordfreq (Speer 2022) and simplemma (Barbaresi 2021)."
)


def in_words(totals: pl.DataFrame) -> str:
    return listed(plural(count, KINDS[kind][0]) for kind, count in totals.select("kind", "count").rows())


def spellings(analysis: SpellingAnalysis) -> Section:
    totals = analysis.tables["totals"]
    found = f"standardising found {in_words(totals)}" if totals.height else "each is its own standard form"
    tables = [
        Table(KINDS[kind][1], analysis.shown.filter(kind=kind), _COLUMNS, f"The commonest of {plural(n, 'form')}.")
        for kind, n in totals.select("kind", "n_forms").rows()
    ]
    advice = (
        "To correct the table, save it with --out, edit the column standard in spellings.csv, and give that file to "
        f"--corrections. An empty cell keeps the word as printed. Corrections are kept in {analysis.corrections_file}"
    )
    findings = [f"Among {analysis.n_tokens:,} tokens, {found}."]
    return Section("Standard forms", findings, lambda: tables, tables, METHODS, [*analysis.notes, advice])
