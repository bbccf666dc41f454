"""Make, open, inspect and export a corpus."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from diachrony.api.options import File, Ingesting, Shared, Source, Texts, Time, many, reading_of
from diachrony.api.selecting import opened, selected
from diachrony.api.verbs import verb
from diachrony.errors import DiachronyError
from diachrony.progress import say

if TYPE_CHECKING:
    import polars as pl

    from diachrony.api.results import Result
    from diachrony.api.typed_results import Info, Spellings
    from diachrony.corpus.corpus import Corpus
    from diachrony.corpus.store.ingesting import Mode
    from diachrony.corpus.store.layout import Manifest
    from diachrony.sources.options import ReadOptions


def open(path: File) -> "Corpus":
    """Open a corpus that `ingest` made, or the documents that the study in a folder chose."""
    return opened(path)


@overload
def ingest(
    *sources: Any, out: File, add: bool = False, replace: bool = False, **shared: Unpack[Ingesting]
) -> "Corpus": ...
@overload
def ingest(*sources: Any, preview: Literal[True], **shared: Unpack[Ingesting]) -> "pl.DataFrame": ...
@verb
def ingest(
    *sources: Any,
    out: File | None = None,
    add: bool = False,
    replace: bool = False,
    preview: bool = False,
    **shared: Unpack[Ingesting],
) -> "Corpus | pl.DataFrame":
    """Read dated texts into a corpus.

    Parameters
    ----------
    sources
        Files, folders, globs or zip archives; in Python also Polars or pandas frames.
    out
        The corpus folder: a new one, or a corpus to bring up to date.
    add
        Keep the corpus's documents that these sources do not have.
    replace
        Drop the corpus's documents that these sources do not have.
    preview
        Store nothing, and show how a few documents of each kind of file would be read.
    """
    if preview:
        return _preview(many(sources), **reading_of(shared))
    if out is None:
        raise DiachronyError("Name a folder for the corpus with --out, or look first with --preview.")
    if add and replace:
        raise DiachronyError("--add keeps earlier documents and --replace drops them. Give one of the two.")
    mode: Mode = "update"
    if add or replace:
        mode = "add" if add else "replace"
    return read_into(Path(out), many(sources), mode, **reading_of(shared))


def _read_options(given: list[Any], language: str, columns: Texts = (), **reading: Any) -> "ReadOptions":
    from diachrony.sources.options import ReadOptions

    if not given:
        raise DiachronyError("Name at least one file or folder of texts.")
    names = tuple(name for text in many(columns) for name in text.replace(",", " ").split())
    return ReadOptions(columns=names, language=language, **reading)


def options_for_preview(given: list[Any], *, language: str | None = None, **reading: Any) -> "ReadOptions":
    from diachrony.corpus.words.languages import language_code

    for of_corpus in ("pipeline", "spelling", "standardise", "keyword"):
        reading.pop(of_corpus, None)
    return _read_options(given, language_code(language or "en"), **reading)


def _preview(given: list[Any], **reading: Any) -> "pl.DataFrame":
    import polars as pl

    from diachrony.sources import preview

    return pl.DataFrame(list(preview.preview(given, options_for_preview(given, **reading))), preview.COLUMNS)


def read_into(
    out: Path,
    given: list[Any],
    mode: "Mode",
    *,
    language: str | None = None,
    pipeline: str | None = None,
    spelling: File | None = None,
    standardise: bool | None = None,
    keyword: Texts = (),
    **reading: Any,
) -> "Corpus":
    """The work of `ingest`, which a study does too. `reading` has the other fields of `ReadOptions`."""
    from diachrony.analyses.audit.language import language_warning
    from diachrony.corpus import executor
    from diachrony.corpus.corpus import Corpus
    from diachrony.corpus.search.keywords import check_keywords, with_keywords
    from diachrony.corpus.standard.layer import standard_of
    from diachrony.corpus.store import ingesting
    from diachrony.corpus.store.files import key
    from diachrony.corpus.store.integrity import read_checked
    from diachrony.sources.reading import read_sources, source_files
    from diachrony.version import __version__

    folder, keywords = out.expanduser().resolve(), many(keyword)
    check_keywords(keywords)
    stored = ingesting.claim_folder(folder)
    # A study's options say all there is to say, so that its run.json can repeat it.
    settings = _settings(None if mode in ("mirror", "extend") else stored, language, pipeline, spelling, standardise)
    options = _read_options(given, settings.language, **reading)
    fingerprint = None
    if all(isinstance(source, str | Path) for source in given):
        files = [
            (path, path.stat().st_size, path.stat().st_mtime_ns)
            for path in source_files(given, options)
            if path.exists()
        ]
        fingerprint = key(__version__, files, options, settings, keywords, mode)
    tally: Counter[str] = Counter()
    items = read_sources(given, options, run=executor.run)
    items = with_keywords(items, keywords, settings, folder, tally) if keywords else items
    done = ingesting.ingest_documents(items, folder, settings, mode=mode, fingerprint=fingerprint, tally=tally)
    corpus = Corpus.open(folder)
    corpus.store.remembered("reused", lambda: not done)
    if (problems := read_checked(folder / "problems.parquet")).height:
        n_skipped = int(problems["skipped"].sum())
        counts = f"Files or rows not used: {n_skipped:,}. Remarks: {problems.height - n_skipped:,}."
        say(f"{counts} See {folder / 'problems.csv'}")
    if warning := language_warning(corpus):
        say(warning)
    standard_of(corpus.store)
    return corpus


def _settings(
    stored: "Manifest | None",
    language: str | None,
    pipeline: str | None,
    spelling: File | None,
    standardise: bool | None,
) -> "Manifest":
    """What is not given stays as the corpus has it."""
    from diachrony.corpus.store.layout import Manifest
    from diachrony.corpus.tags import pipelines
    from diachrony.corpus.words import languages, segmenting
    from diachrony.sources.cleaning.spelling import read_spelling

    code = languages.language_code(language or (stored.language if stored else "en"))
    segmenting.require_extra(code)
    if not languages.stop_words(code):
        say(f"No stop words are known for {languages.language_name(code)}. Give `topics` a list with --stop-words.")
    if pipeline:
        pipelines.locate(pipeline)
        pipeline = str(Path(pipeline).resolve()) if Path(pipeline).is_dir() else pipeline
    default = stored.pipeline if stored and stored.language == code else languages.default_pipeline(code)
    table = read_spelling(spelling, code).table if spelling else stored.spelling if stored else {}
    if standardise is None:
        standardise = stored.standardise if stored else True
    return Manifest(code, pipeline or default, table, standardise=standardise)


def ingest_account(corpus: "Corpus") -> "Result":
    """What the last ingest took, cleaned and could not use."""
    from diachrony.analyses.audit.account import last_ingest
    from diachrony.api.results import Result
    from diachrony.report.sections.corpus import ingested

    return Result(corpus, last_ingest(corpus), ingested)


@verb
def info(corpus: Source, *, period: Time = None, by: str | None = None, **shared: Unpack[Shared]) -> "Info":
    """Sizes over time, and what is wrong with the data."""
    from diachrony.analyses.audit.audit import Settings, audit
    from diachrony.api.typed_results import Info
    from diachrony.report.sections import corpus as sections

    corpus = selected(corpus, shared)
    return Info(corpus, audit(corpus, Settings(period=period, by=by)), sections.info)


@verb
def spellings(corpus: Source, *, corrections: File | None = None, **shared: Unpack[Shared]) -> "Spellings":
    """The standard forms that were learned for old spellings, capitals and misreadings.

    Parameters
    ----------
    corrections
        A table with the columns printed and standard, such as an edited spellings.csv. It is kept with the corpus.
    """
    from diachrony.analyses.spellings.spellings import Settings, spellings
    from diachrony.api.typed_results import Spellings
    from diachrony.report.sections import spellings as sections

    corpus = selected(corpus, shared)
    settings = Settings(corrections=None if corrections is None else str(corrections))
    return Spellings(corpus, spellings(corpus, settings), sections.spellings)


@verb
def export(
    corpus: Source,
    *,
    out: File,
    tags: bool = True,
    source_text: bool = False,
    overwrite: bool = False,
    **shared: Unpack[Shared],
) -> Path:
    """Write the documents as a table, or the tokens as VRT or CoNLL-U.

    Parameters
    ----------
    out
        A file that ends in .csv, .tsv, .jsonl, .parquet, .vrt or .conllu.
    tags
        Give tokens their lemmas and tags, tagging them first if need be.
    source_text
        In a table, write each text as it was read, not as it was cleaned.
    overwrite
        Replace the file if it exists.
    """
    from diachrony.corpus import exporting

    path = Path(out).expanduser()
    if path.is_dir() or (path.exists() and not overwrite):
        raise DiachronyError(
            f"{path} exists. Choose another --out" + ("." if path.is_dir() else ", or give --overwrite.")
        )
    exporting.export(selected(corpus, shared), path, tags=tags, source_text=source_text)
    return path
