"""What is saved with a corpus besides its texts: fields that analyses derive, and the names that users give."""

from pathlib import Path

import polars as pl

from diachrony.corpus.store.files import atomically, locked
from diachrony.corpus.store.integrity import Damaged, read_checked, write_checked
from diachrony.corpus.store.layout import Store
from diachrony.errors import DiachronyError
from diachrony.progress import say
from diachrony.sources.tables.cells import IS_NUMBER, RUNS_AS_FORMULA, from_cell
from diachrony.wording import listed
lazy from diachrony.sources.tables.opening import read_table

_KINDS = ("cluster", "topic", "topic_group")


def save_field(store: Store, name: str, values: pl.DataFrame, names: Path) -> None:
    """Make `values` (`digest`, `key`, `label`) a field of the documents. The file `names` may call a key otherwise."""
    values = values.with_columns(names=pl.lit(names.relative_to(store.path).as_posix()))
    write_checked(values, store.path / "fields" / f"{name}.parquet")


def with_derived_fields(store: Store) -> pl.DataFrame:
    """The table of documents with the derived fields. One named like the user's metadata gets the prefix `main_`."""
    files = sorted([*store.path.glob("fields/[!.]*.parquet"), *store.path.glob("names/topics-*.csv")])
    versions = tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in files)
    return store.remembered(("fields", versions), lambda: _joined(store))


def _joined(store: Store) -> pl.DataFrame:
    documents = store.documents
    for path in sorted(store.path.glob("fields/[!.]*.parquet")):
        try:
            saved = read_checked(path).unique("digest", keep="first")
        except Damaged:
            say(f"{path} is damaged, so there is no field {path.stem} until `topics` is run again.")
            continue
        names = read_names(store.path / saved["names"][0]).get(path.stem, {})
        value = pl.col("key").replace_strict(names, default=pl.col("label")) if names else pl.col("label")
        values = saved.select(
            "digest", value.alias(f"main_{path.stem}" if path.stem in documents.columns else path.stem)
        )
        documents = documents.join(values, on="digest", how="left", maintain_order="left")
    return documents


def read_names(path: Path) -> dict[str, dict[str, str]]:
    """A file of names, as {kind: {key: name}}. It is a table with the columns `kind`, `key` and `name`."""
    if not path.is_file():
        return {}
    names: dict[str, dict[str, str]] = {}
    for kind, key, name in _names_table(path).select("kind", "key", "name").drop_nulls().rows():
        if name := from_cell(name.strip()):
            if kind.strip() not in _KINDS:
                raise DiachronyError(
                    f"{path}: the kind of {name!r} is {kind!r}. Change it back to {listed(_KINDS, 3, 'or')}."
                )
            names.setdefault(kind.strip(), {})[key.strip()] = name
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


def give_names(path: Path, names: dict[tuple[str, str], str]) -> None:
    """Set names by kind and key. An empty name brings back the default."""
    with locked(path.parent):
        table = _names_table(path)
        for (kind, key), name in names.items():
            chosen = (pl.col("kind") == kind) & (pl.col("key") == key)
            table = table.with_columns(name=pl.when(chosen).then(pl.lit(" ".join(name.split()))).otherwise("name"))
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
