"""Turn a stream of documents into shards, and make them the corpus in one step."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl

from diachrony.corpus import executor
from diachrony.corpus.store.fields import write_csv
from diachrony.corpus.store.files import is_free, key, locked, remove
from diachrony.corpus.store.integrity import Damaged, read_checked, write_checked
from diachrony.corpus.store.layout import (
    MANIFEST,
    SCHEMA,
    VERSION,
    Manifest,
    Shard,
    read_manifest,
    remove_unused,
    write_documents,
)
from diachrony.corpus.store.migrating import migrate
from diachrony.corpus.store.shards import ShardJob, build_shard, is_sound, read_summary
from diachrony.errors import DiachronyError
from diachrony.progress import track
from diachrony.sources.records import Document, Problem

# A study mirrors its sources in a corpus that it made itself. In any other it may only extend what is there.
Mode = Literal["update", "add", "replace", "mirror", "extend"]

# Shards grow with the corpus, so that a small one still keeps several cores busy and a large one has few files.
_SMALLEST_SHARD, _LARGEST_SHARD = 250_000, 4_000_000
_PROBLEMS = {"source": pl.String, "row": pl.Int64, "reason": pl.String, "id": pl.String, "skipped": pl.Boolean}
_PLACE = ["n_tokens", "shard", "shard_row", "first_token"]


class NothingUsable(DiachronyError):
    """The sources gave no document."""


@dataclass
class _Intake:
    """Sorts incoming documents into those that have a place in a shard already and those that need one."""

    folder: Path
    manifest: Manifest
    stored: pl.DataFrame
    mode: Mode
    rows: list[dict[str, Any]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    batches: list[list[dict[str, Any]]] = field(default_factory=list)

    def jobs(self, items: Iterable[Document | Problem]) -> Iterator[ShardJob]:
        sound = [name for name in self.stored["shard"].unique() if is_sound(self.folder / "shards" / name)]
        places = defaultdict(list)
        for digest, *place in self.stored.filter(pl.col("shard").is_in(sound)).select("digest", "id", *_PLACE).rows():
            places[digest].append(place)
        settings = key(self.manifest.language, self.manifest.spelling)
        documents: list[Document] = []
        rows: list[dict[str, Any]] = []
        size = total = 0
        for item in track(items, "Reading documents"):
            if isinstance(item, Problem):
                self.problems.append(item)
                continue
            row = _row(item, settings)
            self.rows.append(row)
            if claimed := self._claim(places[row["digest"]], item.id):
                row.update(zip(_PLACE, claimed, strict=True))
                continue
            documents.append(item)
            rows.append(row)
            size += len(item.text)
            if size >= np.clip(total // 8, _SMALLEST_SHARD, _LARGEST_SHARD):
                yield self._job(documents, rows)
                documents, rows, total, size = [], [], total + size, 0
        if documents:
            yield self._job(documents, rows)

    def _claim(self, places: list[list[Any]], identifier: str) -> list[Any] | None:
        """The place of a stored document with this text. When adding, one with another id keeps its place."""
        for number, place in enumerate(places):
            if place[0] == identifier or self.mode != "add":
                return places.pop(number)[1:]
        return None

    def _job(self, documents: list[Document], rows: list[dict[str, Any]]) -> ShardJob:
        # The ids are part of the name, so that two batches of the same texts are two shards.
        name = key([(row["digest"], row["id"]) for row in rows], len(self.batches), self.manifest.documents, VERSION)
        for number, row in enumerate(rows):
            row.update(shard=name, shard_row=number)
        self.batches.append(rows)
        return ShardJob(self.folder / "shards" / name, documents, self.manifest.language, self.manifest.spelling)


def _row(document: Document, settings: str) -> dict[str, Any]:
    digest = hashlib.sha256(f"{settings}{document.page_offsets}".encode())
    digest.update(document.text.encode())
    if document.tokens is not None:
        digest.update(repr(document.tokens).encode())
    return {
        **{_field_name(name): value for name, value in document.metadata.items()},
        "id": document.id,
        "date": document.date.day,
        "date_precision": document.date.precision,
        "date_written": document.date.written,
        "source_file": document.source,
        "source_row": document.row,
        "digest": digest.hexdigest()[:24],
    }


def _field_name(name: str) -> str:
    """Metadata keeps its name unless that is one of the store's own, or one that Polars would take for a pattern."""
    return f"given_{name}" if name in SCHEMA or name in ("text", "*") or name.startswith("^") else name


def claim_folder(folder: Path) -> Manifest | None:
    """The manifest of the corpus in `folder`, or None if the folder is free. Refuses one that holds anything else."""
    manifest = read_manifest(folder) if folder.is_dir() else None
    if manifest is None and not is_free(folder):
        raise DiachronyError(f"{folder} exists and is not a Diachrony corpus. Choose a new or empty folder.")
    return manifest


def ingest_documents(
    items: Iterable[Document | Problem],
    folder: Path,
    settings: Manifest,
    *,
    mode: Mode,
    fingerprint: str | None,
    tally: Counter[str],
) -> bool:
    """Store the documents. Returns False, reading nothing, if the last ingest had the same `fingerprint`.

    Until the manifest is replaced the corpus is as it was, and shards written on the way are found again by name.
    """
    claim_folder(folder)
    migrate(folder, despite_damage=True)
    with locked(folder):
        before = read_manifest(folder)
        if before is None:
            before = settings
            before.write(folder)
        if fingerprint and before.ingest.get("fingerprint") == fingerprint and _is_intact(folder, before):
            return False
        stored = _stored_documents(folder, before, mode)
        manifest = replace(settings, documents=before.documents)
        intake = _Intake(folder, manifest, stored, mode)
        try:
            _build(intake, items)
            documents, changes = _merge(intake, before, tally)
        except DiachronyError:
            if before.documents is None and not intake.rows:
                remove(folder / MANIFEST)
                remove(folder / "shards")
            raise
        _commit(intake, before, documents, {"fingerprint": fingerprint, "mode": mode, **changes, **tally})
    return True


def _is_intact(folder: Path, manifest: Manifest) -> bool:
    try:
        for name in (manifest.documents, "problems.parquet"):
            read_checked(folder / str(name))
    except Damaged:
        return False
    return all(is_sound(folder / "shards" / shard.name) for shard in manifest.shards)


def _stored_documents(folder: Path, manifest: Manifest, mode: Mode) -> pl.DataFrame:
    """A damaged table may have held documents of other sources, so only --replace may go on without it."""
    try:
        if manifest.documents:
            return read_checked(folder / manifest.documents)
    except Damaged:
        if mode not in ("replace", "mirror"):
            raise
    return pl.DataFrame(schema=SCHEMA)


def _build(intake: _Intake, items: Iterable[Document | Problem]) -> None:
    for number, summary in enumerate(executor.run(build_shard, intake.jobs(items))):
        first = 0
        for row, n_tokens in zip(intake.batches[number], summary["n_tokens"], strict=True):
            row.update(n_tokens=n_tokens, first_token=first)
            first += n_tokens
    for row in intake.rows:
        if not row["n_tokens"]:
            reason = "No text is left after cleaning."
            intake.problems.append(Problem(row["source_file"], row["source_row"], reason, row["id"]))
    intake.rows = [row for row in intake.rows if row["n_tokens"]]


def _merge(intake: _Intake, before: Manifest, tally: Counter[str]) -> tuple[pl.DataFrame, dict[str, int]]:
    """The new table of documents: those just read, and those stored earlier that are to stay."""
    if not intake.rows:
        raise NothingUsable(_nothing_usable(intake.problems, tally))
    fields = dict.fromkeys(name for row in intake.rows for name in row if name not in SCHEMA)
    read = pl.DataFrame(intake.rows, schema={**SCHEMA, **dict.fromkeys(fields, pl.String)})
    absent = intake.stored.join(read, on=["shard", "shard_row"], how="anti")
    reread = pl.col("source_file").is_in(read["source_file"].unique().implode()) & (pl.col("source_file") != "<frame>")
    from_other_sources = absent.filter(~reread).join(read, on=["id", "digest"], how="anti")
    if intake.mode == "extend" and absent.height:
        raise DiachronyError(
            f"{intake.folder} is a corpus that `ingest` made, and this study would drop or change {absent.height:,} of "
            f"its documents, such as {absent['id'][0]!r}. Choose another --out, or name that corpus as the source."
        )
    if intake.mode in ("replace", "mirror"):
        from_other_sources = from_other_sources.clear()
    elif from_other_sources.height and intake.mode == "update":
        raise DiachronyError(
            f"{intake.folder} holds {from_other_sources.height:,} documents that these sources do not, such as "
            f"{from_other_sources['id'][0]!r}. "
            "Keep them with --add, drop them with --replace, or choose another --out."
        )
    elif from_other_sources.height and (before.language, before.spelling) != (
        intake.manifest.language,
        intake.manifest.spelling,
    ):
        raise DiachronyError("Added documents must have the corpus's language and spelling table. Leave both out.")
    documents = _unique_ids(pl.concat([from_other_sources, read], how="diagonal"), intake.problems)
    n_new = read.join(intake.stored, on=["shard", "shard_row"], how="anti").height
    changes = {
        "n_read": read.height,
        "n_new": n_new,
        "n_kept": from_other_sources.height,
        "n_removed": absent.height - from_other_sources.height,
    }
    return documents.sort("date", "id"), changes


def _nothing_usable(problems: list[Problem], tally: Counter[str]) -> str:
    lines = [f"{each.source}{f', row {each.row}' if each.row else ''}: {each.reason}" for each in problems[:10]]
    if len(problems) > 10:
        lines.append(f"... and {len(problems) - 10:,} more.")
    if tally["without_keyword"]:
        lines.append(f"None of the {tally['without_keyword']:,} documents holds a --keyword.")
    return "\n  ".join(["No document could be used.", *(lines or ["The sources are empty."])])


def _unique_ids(documents: pl.DataFrame, problems: list[Problem]) -> pl.DataFrame:
    ids = documents["id"].to_list()
    taken = set(ids)
    last: Counter[str] = Counter()
    for place in (~documents["id"].is_first_distinct()).arg_true():
        given = ids[place]
        while ids[place] in taken:
            last[given] += 1
            ids[place] = f"{given}~{last[given] + 1}"
        taken.add(ids[place])
        source, row = documents["source_file"][place], documents["source_row"][place]
        problems.append(Problem(source, row, f"The id {given!r} is taken, so it is {ids[place]!r}.", ids[place], False))
    return documents.with_columns(id=pl.Series(ids))


def _commit(intake: _Intake, before: Manifest, documents: pl.DataFrame, account: dict[str, Any]) -> None:
    folder, used = intake.folder, set(documents["shard"].unique())
    shards = [shard for shard in before.shards if shard.name in used]
    cleaning: Counter[str] = Counter()
    for name in (rows[0]["shard"] for rows in intake.batches if rows[0]["shard"] in used):
        summary = read_summary(folder / "shards" / name)
        shards.append(Shard(name, sum(summary["n_tokens"]), summary["tagged"]))
        cleaning.update(summary["cleaning"])
    table = write_documents(folder, documents)
    problems = pl.DataFrame([asdict(problem) for problem in intake.problems], schema=_PROBLEMS)
    write_checked(problems, folder / "problems.parquet")
    write_csv(problems, folder / "problems.csv")
    manifest = replace(intake.manifest, documents=table, shards=shards, ingest={**account, "cleaning": dict(cleaning)})
    manifest.write(folder)
    remove_unused(folder, manifest, before.documents)
