"""The parts of a section. They say what is shown, and each front end decides how."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import polars as pl

from diachrony import charts
from diachrony.analysis import Analysis
from diachrony.corpus.selection.periods import labels
from diachrony.inference.chance import Testing

MOST_GROUPS_SHOWN = 8
FILLED = "Filled points lie beyond it (q < .05, among authors too where they are named)."
BAND_CAPTION = f"The dashed floor and its grey band show what chance alone would draw. {FILLED}"


@dataclass
class Figure:
    """`name` is the figure's file name. `link` says what a click on it leads to in the explorer."""

    name: str
    title: str
    caption: str
    draw: Callable[[], Any]
    link: str = ""

    @cached_property
    def specification(self) -> dict[str, Any]:
        """The figure in Vega-Lite, with its data inside."""
        return charts.style.finished(self.draw())


@dataclass
class Table:
    """`columns` maps the columns to show to their headings. `searched` maps a column to the one that has its query.

    A column `linked` has lists of `text` and `query`, which a page that has links shows in place of `entries`.
    """

    title: str
    rows: pl.DataFrame
    columns: dict[str, str]
    caption: str = ""
    searched: dict[str, str] = field(default_factory=dict)


@dataclass
class Passages:
    """Rows as a concordance has them. A column `label` is shown before each."""

    title: str
    rows: pl.DataFrame
    aligned: bool = False


@dataclass
class Panel:
    """Blocks under a heading. A `folded` panel opens on a click, and one with a `group` shows that group of `--by`.

    Where its text `is_claim`, the explorer offers to pin it.
    """

    title: str
    text: str
    blocks: Sequence[Block] | Callable[[], Sequence[Block]]
    folded: bool = False
    group: str | None = None
    is_claim: bool = False

    @cached_property
    def contents(self) -> Sequence[Block]:
        return self.blocks() if callable(self.blocks) else self.blocks


Block = Figure | Table | Passages | Panel


@dataclass
class Section:
    """`answer` is what a terminal shows below the findings, and `details` makes what a page shows.

    `main` names the figure that stands for the section, if that is not the first. Findings that are claims have
    their `verdicts`.
    """

    title: str
    findings: list[str]
    details: Callable[[], Iterable[Block]] = tuple
    answer: Sequence[Table | Passages] = ()
    methods: str = ""
    notes: Sequence[str] = ()
    main: str | None = None
    verdicts: Sequence[str] = ()

    @cached_property
    def blocks(self) -> list[Block]:
        return list(self.details())

    @property
    def figures(self) -> dict[str, Figure]:
        return {block.name: block for block, _ in walk(self.blocks) if isinstance(block, Figure)}

    def subject(self, name: str) -> str:
        """What a figure shows, for a reader who does not see its page."""
        figure = self.figures[name]
        panels = next(panels for block, panels in walk(self.blocks) if block is figure)
        return ": ".join(dict.fromkeys(title for title in (self.title, *panels, figure.title) if title))

    def heading(self, name: str) -> dict[str, Any]:
        """What a figure needs above it once it has left its page: its subject, and its caption."""
        return dict(charts.style.heading(self.subject(name), self.figures[name].caption))

    def exported(self, name: str) -> dict[str, Any]:
        """A figure as Vega-Lite, under its heading."""
        return {**self.figures[name].specification, "title": self.heading(name)}


def walk(blocks: Iterable[Block], panels: tuple[str, ...] = ()) -> Iterator[tuple[Block, tuple[str, ...]]]:
    """Each block, with the titles of the panels that it lies in."""
    for block in blocks:
        yield block, panels
        if isinstance(block, Panel):
            yield from walk(block.contents, (*panels, block.title))


def claiming(
    title: str,
    claims: pl.DataFrame,
    details: Callable[[], Iterable[Block]],
    answer: Sequence[Table | Passages] = (),
    methods: str = "",
    notes: Sequence[str] = (),
    main: str | None = None,
) -> Section:
    """A section whose findings are the claims that are headlines."""
    headlines = claims.filter("headline")
    return Section(
        title, headlines["sentence"].to_list(), details, answer, methods, notes, main, headlines["verdict"].to_list()
    )


def for_groups[A: Analysis[Any]](analysis: A, present: Callable[[A], Section], *first: Block) -> Section:
    """`present` applied to the analysis, or under `--by` to each of its largest groups."""
    if not analysis.groups:
        return present(analysis)
    groups: Mapping[str, Any] = analysis.groups
    shown = {name: present(each) for name, each in list(groups.items())[:MOST_GROUPS_SHOWN]}

    def details() -> Iterator[Block]:
        yield from first
        for number, (name, section) in enumerate(shown.items(), 1):
            for figure in section.figures.values():
                figure.name += f"-group-{number}"
            yield Panel(name, "", section.blocks, folded=bool(first) or number > 1, group=name)

    notes = [*analysis.notes, *(f"{name}: {note}" for name, each in analysis.groups.items() for note in each.notes)]
    if len(shown) < len(analysis.groups):
        notes.append(f"The {len(shown)} largest of {len(analysis.groups)} groups are shown. The tables hold them all.")
    leading = [f"{name}: {section.findings[0]}" for name, section in shown.items() if section.findings]
    answer = [
        replace(block, title=f"{name}: {block.title}")
        for name, section in shown.items()
        for block in section.answer[:1]
    ]
    one, verdicts = next(iter(shown.values())), [each.verdicts[0] for each in shown.values() if each.verdicts]
    return Section(
        f"{one.title}, by {analysis.settings.by}", leading, details, answer, one.methods, notes, None, verdicts
    )


def largest_groups(table: pl.DataFrame) -> pl.DataFrame:
    return table.filter(
        pl.col("group").is_in(table["group"].unique(maintain_order=True).head(MOST_GROUPS_SHOWN).implode())
    )


def with_when(table: pl.DataFrame) -> pl.DataFrame:
    """`table` with its period in words, as `when`."""
    return table.with_columns(when=labels(table))


def by_period(
    title: str,
    table: pl.DataFrame,
    text: pl.Expr,
    heading: str,
    most: int,
    caption: str = "",
    query: pl.Expr | None = None,
) -> Table:
    """A row for each period, with the first few of its entries joined. `query` finds an entry's lines."""
    linked = {} if query is None else {"linked": pl.struct(text=text, query=query).head(most)}
    periods = with_when(table).group_by("when", "start", "end", maintain_order=True)
    rows = periods.agg(entries=text.head(most).str.join(", "), **linked)
    return Table(title, rows, {"when": "Period", "entries": heading}, caption)


def unless_empty(block: Table | Passages) -> list[Table | Passages]:
    return [block] if block.rows.height else []


def _units(settings: Testing) -> str:
    return f"sets of documents by {settings.shuffle_by}" if settings.shuffle_by else "whole documents"


def _draws(settings: Testing) -> str:
    return (
        f"There were {settings.shuffles:,} draws (seed {settings.seed}), and more where their number could hold a "
        "result back. Where first authors are named and follow the dates, a change had to hold among them too. "
        + (f"The mix of {settings.adjust} was held fixed. " if settings.adjust else "")
        + "Each change was checked against the mix of every field that could be a source or a genre."
    )


def flips_method(settings: Testing) -> str:
    return f"Chance was drawn by flipping the signs of {_units(settings)} (a wild bootstrap). {_draws(settings)}"


def exchanges_method(settings: Testing) -> str:
    return (
        f"Chance was drawn by exchanging the values of {_units(settings)} across the periods, each carried over to the "
        "length of its new place. A curve was tested by the plainest of its steps, runs and trend, corrected for all "
        f"that were tried. Its shape and date were then fitted to the documents' own dates. {_draws(settings)}"
    )
