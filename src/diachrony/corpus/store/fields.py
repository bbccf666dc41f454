"""What is saved with a corpus besides its texts: fields that analyses derive, and the names that users give."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from diachrony.corpus.store.files import atomically, key, locked, versions
from diachrony.corpus.store.integrity import Damaged, read_checked, write_checked
from diachrony.corpus.store.layout import Store
from diachrony.errors import DiachronyError, require_unchanged
from diachrony.progress import say
from diachrony.sources.tables.cells import IS_NUMBER, RUNS_AS_FORMULA, from_cell
from diachrony.wording import listed
lazy from diachrony.sources.tables.opening import read_table

_KINDS = ("cluster", "topic", "topic_group")


def save_fields(store: Store, tables: Mapping[str, pl.DataFrame], names: Path) -> str:
    """Make each table (`digest`, `key`, `label`) a field of the documents. The file `names` may call a key otherwise.

    A document's first row is its value, and any further row is one by which `--where` finds it too. Returns the key
    under which these fields stay, when another model has taken their place.
    """
    relative = names.relative_to(store.path).as_posix()
    model = key(relative, [table.write_csv() for table in tables.values()])[:12]
    for name, table in tables.items():
        write_checked(table.with_columns(names=pl.lit(relative)), store.path / "fields" / model / f"{name}.parquet")
    make_latest(store, model)
    return model


def make_latest(store: Store, model: str) -> None:
    """Let a model's fields be those that are used where none is named."""
    for path in _files(store, model):
        latest, content = store.path / "fields" / path.name, path.read_bytes()
        if not latest.is_file() or latest.read_bytes() != content:
            with atomically(latest) as temporary:
                temporary.write_bytes(content)


def _files(store: Store, model: str | None) -> list[Path]:
    folder = store.path / "fields"
    if model and not (model.isalnum() and (folder / model).is_dir()):
        raise DiachronyError(f"--topic-model {model!r} is not among this corpus's. Run `topics` again.")
    return sorted((folder / (model or "")).glob("[!.]*.parquet"))


def derived_name(store: Store, name: str) -> str:
    """A derived field that is named like the user's metadata gets the prefix `main_`."""
    return f"main_{name}" if name in store.documents.columns else name


def with_derived_fields(store: Store, model: str | None = None) -> pl.DataFrame:
    """The table of documents with the derived fields."""
    return _derived(store, model)[0]


def further_values(store: Store, model: str | None = None) -> dict[str, pl.DataFrame]:
    """For each derived field, every `value` by which the document in a `row` is found: a name or a number."""
    return _derived(store, model)[1]


def _derived(store: Store, model: str | None) -> tuple[pl.DataFrame, dict[str, pl.DataFrame]]:
    files = _files(store, model)
    state = versions([*files, *store.path.glob("names/topics-*.csv")])
    return store.remembered(("fields", state), lambda: _joined(store, files))


def _joined(store: Store, files: list[Path]) -> tuple[pl.DataFrame, dict[str, pl.DataFrame]]:
    documents, further = store.documents, {}
    for path in files:
        try:
            saved = read_checked(path)
        except Damaged:
            say(f"{path} is damaged, so there is no field {path.stem} until `topics` is run again.")
            continue
        names = read_names(store.path / saved["names"][0]).get(path.stem, {})
        value = pl.col("key").replace_strict(names, default=pl.col("label")) if names else pl.col("label")
        field = derived_name(store, path.stem)
        values = saved.select("digest", value.alias(field))
        documents = documents.join(
            values.unique("digest", keep="first"), on="digest", how="left", maintain_order="left"
        )
        either = [saved.select("digest", value=each) for each in (value, pl.col("label").str.extract(r"^(\d+)"))]
        rows = documents.select("digest").with_row_index("row")
        further[field] = rows.join(pl.concat(either), on="digest").select("row", "value")
    return documents, further


def read_names(path: Path) -> dict[str, dict[str, str]]:
    """A file of names, as {kind: {key: name}}. It is a table with the columns `kind`, `key` and `name`."""
    if not path.is_file():
        return {}
    names: dict[str, dict[str, str]] = {}
    for kind, own, name in _names_table(path).select("kind", "key", "name").drop_nulls().rows():
        if name := from_cell(name.strip()):
            if kind.strip() not in _KINDS:
                raise DiachronyError(
                    f"{path}: the kind of {name!r} is {kind!r}. Change it back to {listed(_KINDS, 3, 'or')}."
                )
            names.setdefault(kind.strip(), {})[own.strip()] = name
    return names


def _names_table(path: Path) -> pl.DataFrame:
    table = read_table(path).rename(lambda column: column.strip().lower())
    if not {"kind", "key", "name"} <= set(table.columns):
        raise DiachronyError(f"{path} needs the columns kind, key and name. Mend it, or delete it to start again.")
    return table.with_columns(pl.col("kind").str.to_lowercase(), pl.col("key").str.strip_suffix(".0"))


def offer_names(path: Path, rows: pl.DataFrame) -> None:
    """Make sure that a file of names has `rows` (`kind`, `key`, `words`) for the user to fill in."""
    rows = rows.select("kind", "key", pl.lit(None, pl.String).alias("name"), "words")
    if path.is_file() and rows.join(_names_table(path), on=["kind", "key"], how="anti").is_empty():
        return
    with locked(path.parent):
        table = _names_table(path) if path.is_file() else rows.clear()
        write_csv(
            pl.concat(
                [table, rows.join(table, on=["kind", "key"], how="anti", maintain_order="left")], how="diagonal_relaxed"
            ),
            path,
        )


def give_names(path: Path, names: Mapping[tuple[str, str], str], seen: Mapping[tuple[str, str], str] = {}) -> None:
    """Set names by kind and key. An empty name brings back the default.

    `seen` are the names that the user saw. If one has been changed since, nothing is set.
    """
    with locked(path.parent):
        table, present = _names_table(path), read_names(path)
        for (kind, own), typed in names.items():
            name, now = " ".join(typed.split()), present.get(kind, {}).get(own, "")
            require_unchanged(now, seen.get((kind, own), now), name)
            chosen = (pl.col("kind") == kind) & (pl.col("key") == own)
            table = table.with_columns(name=pl.when(chosen).then(pl.lit(name)).otherwise("name"))
        write_csv(table, path)


def write_csv(table: pl.DataFrame, path: Path) -> None:
    with atomically(path) as temporary:
        as_cells(table).write_csv(temporary, separator="\t" if path.suffix.lower() == ".tsv" else ",")


def as_cells(table: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""

    def guarded(text: pl.Expr) -> pl.Expr:
        runs = text.str.contains(RUNS_AS_FORMULA) & ~text.str.contains(IS_NUMBER)
        return pl.when(runs).then("'" + text).otherwise(text)

    texts = [name for name, kind in table.schema.items() if kind == pl.String]
    table = table.with_columns(guarded(pl.col(name)).alias(name) for name in texts)
    headers = pl.DataFrame({"name": table.columns}, {"name": pl.String}).select(guarded(pl.col("name"))).to_series()
    return table.rename(dict(zip(table.columns, headers, strict=True)))
