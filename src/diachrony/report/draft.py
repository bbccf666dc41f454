"""A collection of pins as the draft of an article: figures, claims and quotations, their methods and their commands."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from diachrony.charts import files
from diachrony.corpus.corpus import Corpus
from diachrony.report.sections import spellings
from diachrony.report.sections.corpus import CLEANING
from diachrony.version import __version__
from diachrony.wording import capitalised, listed, plural

_PAPERS = (
    "The measures follow Bizzoni, Degaetano-Ortlieb, Fankhauser and Teich (2020), “Linguistic Variation and Change in "
    "250 Years of English Scientific Writing”, and Zichert and Wüthrich (2024), “Tracing the Development of the "
    "Virtual Particle Concept Using Semantic Change Detection”. The floors, which show what chance alone would draw, "
    "are Diachrony's own."
)


@dataclass(frozen=True)
class Origin:
    """The result that something was pinned from: its `documents` in words, its methods and its command."""

    title: str
    documents: str
    methods: str
    command: str


@dataclass(frozen=True)
class Pin:
    """A figure with its caption as `text`, a claim, or a passage with what stands `before` and `after` its match.

    `view` and `parameters` are those of its page in the explorer.
    """

    kind: str
    text: str
    origin: Origin
    view: str
    parameters: dict[str, str] = field(default_factory=dict)
    note: str = ""
    before: str = ""
    after: str = ""
    reference: str = ""
    page: int | None = None
    is_removed: bool = False

    @property
    def citation(self) -> str:
        return f"{self.reference}, p. {self.page}." if self.page else f"{self.reference}."


@dataclass(frozen=True)
class Text:
    """A paragraph in one of Word's styles. `runs` alternate between plain and bold text."""

    style: str
    runs: tuple[str, ...]


@dataclass(frozen=True)
class Picture:
    name: str
    description: str
    png: bytes
    svg: bytes


def _general_methods(corpus: Corpus) -> str:
    about = f"The corpus has {plural(len(corpus), 'document')} and {corpus.n_tokens:,} tokens, dated {corpus.span}."
    standard = [spellings.METHODS] if corpus.store.manifest.standardise else []
    return " ".join([about, f"It was studied with Diachrony {__version__}.", CLEANING, *standard, _PAPERS])


def draft(
    title: str, corpus: Corpus, pins: Mapping[str, Pin], figure: Callable[[str], dict[str, Any]]
) -> Iterator[Text | Picture]:
    """`figure` gives a pinned figure by its key."""
    yield Text("Title", (title,))
    numbers: Counter[str] = Counter()
    labels: dict[str, str] = {}
    for name, pin in pins.items():
        numbers[pin.kind] += 1
        labels[name] = label = f"{capitalised(pin.kind)} {numbers[pin.kind]}"
        yield from (Text("Normal", (line,)) for line in pin.note.splitlines() if line.strip())
        if pin.kind == "figure":
            chart = figure(name)
            stem = label.lower().replace(" ", "-")
            yield Picture(stem, pin.origin.title, files.render(chart, "png"), files.render(chart, "svg"))
            yield Text("Caption", ("", f"{label}. {pin.origin.title}.", f" {pin.text} Texts: {pin.origin.documents}."))
        elif pin.kind == "claim":
            yield Text("Normal", (pin.text,))
            yield Text("Caption", ("", f"{label}.", f" {pin.origin.title}. Texts: {pin.origin.documents}."))
        else:
            yield Text("Quote", (pin.before, pin.text, pin.after))
            yield Text("Caption", ("", f"{label}.", f" {pin.citation}"))

    def grouped(text_of: Callable[[Pin], str]) -> dict[str, str]:
        """Each text, with the labels of the pins that have it."""
        having = defaultdict(list)
        for name, pin in pins.items():
            having[text_of(pin)].append(labels[name])
        return {text: listed(own) for text, own in having.items() if text}

    yield Text("Heading 1", ("Methods",))
    yield Text("Normal", (_general_methods(corpus),))
    for methods, label in grouped(lambda pin: pin.origin.methods if pin.kind != "passage" else "").items():
        yield Text("Normal", ("", f"{label}.", f" {methods}"))
    if references := sorted(grouped(lambda pin: pin.reference), key=str.casefold):
        yield Text("Heading 1", ("Sources quoted",))
        yield from (Text("Normal", (f"{each}.",)) for each in references)
    if commands := grouped(lambda pin: pin.origin.command):
        yield Text("Heading 1", ("Commands that repeat it",))
        for command, label in commands.items():
            yield Text("Normal", (f"{label}:",))
            yield Text("Code", (command,))
