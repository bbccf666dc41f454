"""The explorer's views. Each has a form, and turns an address into a page from the library's own results."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from diachrony.analyses.lookup.concordance import SORTS
from diachrony.analysis import Tables
from diachrony.api.results import Result
from diachrony.corpus.search.matching.parsing import either, in_any_spelling
from diachrony.corpus.search.passages import citations
from diachrony.errors import DiachronyError
from diachrony.explorer.workspace import Address, Workspace
from diachrony.report import cells
from diachrony.report.blocks import Block, Panel, Passages, Section
from diachrony.report.sections import divergence, term, topics, vectors

LINES_A_PAGE, CHARACTERS_A_PAGE = 40, 60_000


@dataclass(frozen=True)
class Field:
    """A text box, or with `choices` a list. The choices `fields` are the corpus's metadata."""

    name: str
    label: str
    hint: str = ""
    choices: Mapping[str, str] | str | None = None
    size: int = 8


@dataclass
class Page:
    """`chosen` is what a click asked for. `nameable` lists (kind, number, name, words) for the form of names."""

    section: Section
    result: Result | None = None
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    chosen: Sequence[Block] = ()
    links: Sequence[tuple[str, str]] = ()
    nameable: Sequence[tuple[str, int, str, str]] = ()
    text: tuple[str, str, str] | None = None
    python: str = ""


@dataclass(frozen=True)
class View:
    """A view shows its `invitation` until the address has the parameter `needs`."""

    title: str
    fields: tuple[Field, ...]
    build: Callable[[Workspace, Address], Page]
    needs: str | None = None
    invitation: str = ""


def _page(result: Result, **more: Any) -> Page:
    return Page(result.section, result, **{"tables": result.tables, **more})


def overview(workspace: Workspace, address: Address) -> Page:
    return _page(workspace.call(address, "info", taken=("period", "by")))


def change(workspace: Workspace, address: Address) -> Page:
    result = workspace.call(address, "divergence", taken=("window", "step"), unit=address.get("unit", "word"))
    chosen: list[Block] = []
    offered = ("timeline", "peaks", "features", "eras")
    tables, links, python = Tables(**{name: partial(result.tables.__getitem__, name) for name in offered}), [], ""
    date = result.nearest(address.get("date")) if address.get("date") else None
    if feature := address.get("feature"):
        tables.add(contributions=result.follow(feature))
        python = f"\nresult.follow({feature!r})"
        query = result.query(feature)
        lines = workspace.call(address, "concordance", query, limit=12, sort="random")
        blocks: list[Block] = [
            replace(divergence.contributions_figure(tables["contributions"]), name="feature"),
            Passages("", lines.lines.sort("date"), aligned=True),
        ]
        chosen.append(Panel(f"“{feature}” over time", lines.findings[0], blocks))
        links.append((f"The whole concordance of “{feature}”", address.search(query)))
    if date is not None:
        features, passages = result.analysis.at(date, 4)
        blocks = divergence.at_date(result.analysis, features, passages, "date")
        text = (
            "Click a bar for its curve and its concordance."
            if blocks
            else "No feature passes the test at this date. Click another."
        )
        chosen.append(Panel(f"What changes around {date}", text, blocks))
        python += f"\nresult.at({str(date)!r})"
    return _page(result, tables=tables, chosen=chosen, links=links, python=python)


def search(workspace: Workspace, address: Address) -> Page:
    queries, show = address.listed("q") or [""], address.get("show", "frequency")
    if show == "frequency":
        return _page(workspace.call(address, "frequency", *queries, taken=("period", "by")))
    if show == "collocates":
        return _page(workspace.call(address, "collocates", either(queries), taken=("period", "by")))
    number = max(1, address.number("page", 1))
    result = workspace.call(
        address,
        "concordance",
        either(queries),
        taken=("sort", "near"),
        limit=LINES_A_PAGE,
        skip=(number - 1) * LINES_A_PAGE,
    )
    last = max(1, -(-result.analysis.n_matches // LINES_A_PAGE))
    steps = {"First": 1, "Previous": min(number - 1, last), "Next": number + 1, "Last": last}
    links = [(label, address.link(page=page)) for label, page in steps.items() if 1 <= page <= last and page != number]
    section = replace(
        result.section,
        notes=[*result.analysis.notes, f"Page {number:,} of {last:,}. Click a match to read its document."],
    )
    return Page(section, result, result.tables, links=links)


def document(workspace: Workspace, address: Address) -> Page:
    corpus = workspace.corpus
    place, text = corpus.row(address.get("id")), corpus.text(address.get("id"))
    start = min(max(address.number("offset", 0), 0), len(text))
    # The match was shown with its white space folded.
    match = re.compile(r"\s+".join(map(re.escape, address.get("match").split()))).match(text, start)
    end = match.end() if match else start
    first = max(0, address.number("first", start - CHARACTERS_A_PAGE // 2))
    stop = first + CHARACTERS_A_PAGE
    start, end = (min(max(each, first), stop) for each in (start, end))
    steps = []
    if first > 0:
        steps.append(("Earlier text", max(0, first - CHARACTERS_A_PAGE)))
    if stop < len(text):
        steps.append(("Later text", stop))
    row = citations(corpus, np.array([place])).with_columns(page=None).row(0, named=True)
    fields = corpus.documents.row(place, named=True)
    notes = [f"{name}: {fields[name]}" for name in corpus.fields if fields[name] and name not in ("author", "title")]
    section = Section(
        row["title"] or row["id"], [f"{row['date']}. {cells.citation({**row, 'title': None})}"], notes=notes
    )
    links = [(label, address.link(first=each)) for label, each in steps]
    return Page(section, links=links, text=(text[first:start], text[start:end], text[end:stop]))


def trace(workspace: Workspace, address: Address) -> Page:
    result = workspace.call(
        address,
        "term",
        address.get("q"),
        taken=("period", "by", "clusters", "max_usages"),
        near=address.listed("near"),
        model=workspace.model,
    )
    chosen, python = [], ""
    if date := address.get("explain"):
        chosen, python = [term.peak_panel(result.explain(date))], f"\nresult.explain({date!r})"
    names = [("cluster", *row) for row in result.clusters.select("cluster", _own_name(), "words").rows()]
    return _page(result, chosen=chosen, nameable=names, python=python)


def _own_name() -> pl.Expr:
    """The name that the user gave, or nothing."""
    return pl.when(pl.col("name").str.contains(r"^\d+(: |$)")).then(pl.lit("")).otherwise("name").alias("name")


def topic_model(workspace: Workspace, address: Address) -> Page:
    result = workspace.call(address, "topics", taken=("topics", "iterations", "period", "groups"))
    chosen, links = [], []
    if address.get("topic"):
        rows = result.topics.filter(topic=address.number("topic", 0)).rows(named=True)
        if not rows:
            raise DiachronyError(
                f"There is no topic {address.get('topic')}. They are numbered 1 to {result.topics.height}."
            )
        chosen.append(topics.topic_panel(result.tables, rows[0], figures=True))
        links = [(word, address.search(in_any_spelling(word))) for word in rows[0]["words"].split()]
    names = [
        (kind, *row)
        for kind, table in (("topic_group", result.topic_groups), ("topic", result.topics))
        for row in table.select(kind, _own_name(), "words").rows()
    ]
    return _page(result, chosen=chosen, links=links, nameable=names)


def words(workspace: Workspace, address: Address) -> Page:
    if address.get("show") == "scan":
        return _page(workspace.call(address, "scan", taken=("period",), model=workspace.model))
    result = workspace.call(address, "vectors", taken=("period",))
    asked = address.get("word").replace(";", " ").replace(",", " ").split()
    if not asked:
        return _page(result)
    own = workspace.call(address, "vectors", taken=("period",), word=asked)
    chosen = list(vectors.word_blocks(own.tables))
    section = replace(
        own.section, details=lambda: [block for block in result.section.blocks if not isinstance(block, Panel)]
    )
    links = [(f"Concordance of “{word}”", address.elsewhere("search", q=word, show="concordance")) for word in asked]
    return Page(section, own, own.tables, chosen, links)


_PERIOD, _BY = Field("period", "Period", "auto", size=5), Field("by", "By", choices="fields")
_UNITS = {"word": "Words", "standard": "Standard forms", "phrase": "Phrases", "lemma": "Lemmas", "pos3": "Grammar"}
_SHOW = {"frequency": "Frequency", "concordance": "Concordance", "collocates": "Collocates"}
VIEWS = {
    "overview": View("Overview", (_PERIOD, _BY), overview),
    "change": View(
        "Change",
        (
            Field("unit", "Of", choices=_UNITS),
            Field("window", "Window", "10", size=4),
            Field("step", "Step", "2", size=4),
            Field("date", "At date"),
            Field("feature", "Feature", size=12),
        ),
        change,
    ),
    "search": View(
        "Search",
        (
            Field("q", "Queries", "air; fixed air; phlogist*", size=26),
            Field("show", "Show", choices=_SHOW),
            _PERIOD,
            _BY,
            Field("sort", "Sort lines by", choices={each: each.capitalize() for each in SORTS}),
            Field("near", "Lines that also have"),
        ),
        search,
        "q",
        "Type a word, a phrase, a prefix such as phlogist*, air NEAR/5 water, or CQL such as "
        '[lemma="be"] []{0,2} [tag="VBN"]. Join spellings with | and separate queries with a semicolon.',
    ),
    "term": View(
        "Term",
        (
            Field("q", "Term", "a word or phrase", size=18),
            _PERIOD,
            _BY,
            Field("clusters", "Clusters", "10", size=3),
            Field("max_usages", "Usages", "5000", size=5),
            Field("near", "Compare with"),
            Field("explain", "Explain date"),
        ),
        trace,
        "q",
        "Type a term to trace how its use changes. The first run takes up to a few minutes, and you can use the "
        "other pages meanwhile.",
    ),
    "topics": View(
        "Topics",
        (
            Field("topics", "Topics", "30", size=4),
            Field("iterations", "Iterations", "1000", size=5),
            Field("groups", "Groups", "auto", size=4),
            _PERIOD,
            Field("topic", "Show topic", size=4),
        ),
        topic_model,
        "go",
        "Press Show to find the topics. A model that was trained before is opened, and a new one takes up to a few "
        "minutes.",
    ),
    "words": View(
        "Words",
        (
            Field("show", "Show", choices={"map": "Map and neighbours", "scan": "Words that changed"}),
            Field("word", "Words", "current stream", size=22),
            _PERIOD,
        ),
        words,
        "go",
        "Press Show for a map of the vocabulary, or for the words that changed most. Type two words for their "
        "distance over time. The first run trains word vectors, which takes some minutes.",
    ),
    "document": View("Document", (), document),
}
