"""Trace a term and its senses with an encoder, and adapt an encoder to a corpus."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from diachrony.api.options import File, Shared, Source, Texts, Time, many
from diachrony.api.selecting import selected
from diachrony.api.verbs import verb
from diachrony.errors import DiachronyError

if TYPE_CHECKING:
    from diachrony.api.follow_ups import Senses, Term
    from diachrony.api.typed_results import Adaptation


@verb
def term(
    corpus: Source,
    query: str,
    *,
    period: Time = None,
    by: str | None = None,
    adjust: str | None = None,
    model: File | None = None,
    layers: str | int = "last4",
    precision: str = "auto",
    max_usages: int = 5000,
    all_usages: bool = False,
    clusters: int = 10,
    affinity_cap: int = 2500,
    shuffles: int = 9999,
    shuffle_by: str | None = None,
    min_documents: int = 3,
    min_usages: int = 10,
    rolling: int | None = None,
    near: Texts = (),
    explain: Time = None,
    heads: bool = True,
    pipeline: str | None = None,
    case_sensitive: bool = False,
    regex: bool = False,
    seed: int = 0,
    **shared: Unpack[Shared],
) -> "Term":
    """How a term's usage shifts and spreads over time.

    Parameters
    ----------
    max_usages
        With more usages than this, an equal random sample is taken from each period.
    all_usages
        Encode every usage, however long it takes.
    clusters
        The number of k-means clusters.
    affinity_cap
        The most usages among which affinity propagation looks for exemplars. 0 leaves it out.
    min_usages
        A period with fewer usages gets no value.
    rolling
        Add a centred mean over this many periods.
    near
        Give the term's similarity to this word over time. May be repeated.
    explain
        Explain the shift into the period that holds this date. By default, the greatest.
    heads
        Parse the term's sentences for its dependency heads, modifiers and arguments.
    pipeline
        The spaCy pipeline that parses, if not the corpus's own: a name or a folder.
    """
    from diachrony.analyses.audit.audit import quality_breaks
    from diachrony.analyses.terms.trace import Settings, trace
    from diachrony.api.follow_ups import Term
    from diachrony.report.sections import term as sections

    corpus = selected(corpus, shared)
    settings = Settings(
        query=query,
        period=period,
        by=by,
        adjust=adjust,
        model=str(model) if model else None,
        layers=layers,
        precision=precision,
        max_usages=max_usages,
        all_usages=all_usages,
        clusters=clusters,
        affinity_cap=affinity_cap,
        shuffles=shuffles,
        shuffle_by=shuffle_by,
        min_documents=min_documents,
        min_usages=min_usages,
        rolling=rolling,
        near=tuple(many(near)),
        explain=explain,
        heads=heads,
        pipeline=pipeline,
        case_sensitive=case_sensitive,
        regex=regex,
        seed=seed,
    )
    return Term(corpus, trace(corpus, settings, quality_breaks(corpus, capitals=False)), sections.term)


@verb
def senses(
    corpus: Source,
    query: str,
    *,
    labels: File | None = None,
    name: Texts = (),
    split: Texts = (),
    period: Time = None,
    by: str | None = None,
    adjust: str | None = None,
    model: File | None = None,
    precision: str = "auto",
    max_usages: int = 3000,
    all_usages: bool = False,
    shuffles: int = 999,
    shuffle_by: str | None = None,
    min_documents: int = 3,
    case_sensitive: bool = False,
    regex: bool = False,
    seed: int = 0,
    **shared: Unpack[Shared],
) -> "Senses":
    """A term's senses: when each appears or fades, and who had it first.

    Parameters
    ----------
    labels
        A table of lines with `id`, `offset` and `label`, the name of their sense. They are saved with the corpus.
    name
        Name a sense by its number, as 2=fuel. Senses with one name are merged. May be repeated.
    split
        Divide the sense with this number in two. May be repeated.
    max_usages
        With more usages than this, an equal random sample is taken from each period.
    all_usages
        Encode every usage, however long it takes.
    min_documents
        A period with fewer documents gets no test of its own.
    """
    from diachrony.api.follow_ups import Senses
    from diachrony.report.sections import senses as sections
    from diachrony.sources.tables.opening import read_table
    from diachrony.studies.senses.labels import as_labels
    from diachrony.studies.senses.senses import Settings, senses

    corpus = selected(corpus, shared)
    settings = Settings(
        query=query,
        period=period,
        by=by,
        adjust=adjust,
        model=str(model) if model else None,
        precision=precision,
        max_usages=max_usages,
        all_usages=all_usages,
        split=tuple(_sense_number(each, "--split") for each in many(split)),
        shuffles=shuffles,
        shuffle_by=shuffle_by,
        min_documents=min_documents,
        case_sensitive=case_sensitive,
        regex=regex,
        seed=seed,
    )
    lines = None if labels is None else (as_labels(read_table(labels), labels), labels)
    return Senses(corpus, senses(corpus, settings, lines, dict(map(_naming, many(name)))), sections.senses)


def _sense_number(text: object, option: str) -> int:
    if not str(text).strip().isdecimal():
        raise DiachronyError(f"{option} takes the number of a sense, and {text!r} is none.")
    return int(str(text))


def _naming(text: str) -> tuple[int, str]:
    number, sign, name = str(text).partition("=")
    if not sign:
        raise DiachronyError(f"--name {text!r} needs a sense's number and its name, as in 2=fuel.")
    return _sense_number(number, "--name"), " ".join(name.split())


@verb
def adapt(
    corpus: Source,
    *,
    out: File,
    model: Texts = (),
    term: str | None = None,
    epochs: int = 5,
    batch_size: int = 32,
    chunk: int = 128,
    rate: float = 5e-5,
    weight_decay: float = 0.01,
    masking: float = 0.15,
    held_out: float = 0.1,
    seed: int = 0,
    **shared: Unpack[Shared],
) -> "Adaptation":
    """Train an encoder further on a corpus, by masked language modelling.

    Parameters
    ----------
    out
        The folder for the adapted model. Run the same command again to resume.
    model
        The base model. Repeat it to compare several on the same held-out text.
    term
        Train only on the documents that hold this query.
    epochs
        Passes over the text. 0 only measures the loss.
    batch_size
        Chunks in a training step.
    chunk
        Subwords in a chunk.
    rate
        The first learning rate. It falls linearly to 0.
    weight_decay
        AdamW's weight decay.
    masking
        The share of the text that is hidden.
    held_out
        The share of the text held out as whole documents, up to about 100,000 tokens.
    """
    from diachrony.analyses.terms.encoding.models import require_torch

    require_torch("`adapt`")
    from diachrony.analyses.terms.adapt import Settings, adapt
    from diachrony.api.typed_results import Adaptation
    from diachrony.report.sections import term as sections

    corpus = selected(corpus, shared)
    settings = Settings(
        term=term,
        epochs=epochs,
        batch_size=batch_size,
        chunk=chunk,
        rate=rate,
        weight_decay=weight_decay,
        masking=masking,
        held_out=held_out,
        seed=seed,
    )
    names = [str(name) for name in many(model)]
    return Adaptation(corpus, adapt(corpus, names, Path(out).expanduser(), settings), sections.adaptation)
