"""The user's corrections to the standard forms, which are kept with the corpus as a small table."""

from pathlib import Path

import polars as pl

from diachrony.corpus.store.fields import write_csv
from diachrony.corpus.store.files import locked
from diachrony.corpus.store.layout import Store
from diachrony.errors import DiachronyError
from diachrony.folding import fold_word, plain
from diachrony.sources.tables.cells import from_cell
lazy from diachrony.sources.tables.opening import read_table

DEBRIS, LEFT_OUT = "(debris)", "(left out)"
_COLUMNS = ["printed", "standard"]


def file_of(store: Store) -> Path:
    return store.path / "names" / "spellings.csv"


def _rows(path: Path, language: str) -> list[tuple[str, str]]:
    """Pairs of folded printed words and their standard. An empty standard means the print itself."""
    table = read_table(path).rename(lambda column: column.strip().lower())
    if not set(_COLUMNS) <= set(table.columns):
        raise DiachronyError(
            f"{path} needs the columns printed and standard, as `diachrony spellings --out` writes them."
        )
    rows = []
    for printed, standard in table.select(_COLUMNS).drop_nulls("printed").rows():
        words = " ".join(fold_word(word, language) for word in from_cell(printed).split())
        standard = " ".join(plain(from_cell(standard or "")).split())
        rows.append((words, standard.lower() if standard.lower() in (DEBRIS, LEFT_OUT) else standard or words))
    return rows


def _checked(rows: list[tuple[str, str]], path: Path, language: str) -> dict[str, str]:
    corrections: dict[str, str] = {}
    for printed, standard in rows:
        if standard == LEFT_OUT or (" " in printed and fold_word(standard, language) != fold_word(printed, language)):
            raise DiachronyError(
                f"{path}: {printed!r} cannot become {standard!r}. One word can become any other, or {DEBRIS}. Several "
                "words can only be kept as printed: leave their standard empty."
            )
        if corrections.setdefault(printed, standard) != standard:
            raise DiachronyError(
                f"{path} turns {printed!r} into both {corrections[printed]!r} and {standard!r}. Keep one."
            )
    return corrections


def read_corrections(store: Store) -> dict[str, str]:
    path, language = file_of(store), store.manifest.language
    if not path.is_file():
        return {}
    version = ("corrections", path.stat().st_mtime_ns, path.stat().st_size)
    return store.remembered(version, lambda: _checked(_rows(path, language), path, language))


def add_corrections(store: Store, path: Path, current: pl.DataFrame) -> int:
    """Keep those rows of a user's table that the `current` table lacks. Returns how many of them are new."""
    language = store.manifest.language
    rows = pl.DataFrame(_rows(path, language), dict.fromkeys(_COLUMNS, pl.String), orient="row")
    given = _checked(rows.join(current, on=_COLUMNS, how="anti", maintain_order="left").rows(), path, language)
    with locked(file_of(store).parent):
        earlier = read_corrections(store)
        n_new = sum(earlier.get(printed) != standard for printed, standard in given.items())
        if n_new:
            write_csv(pl.DataFrame(sorted((earlier | given).items()), _COLUMNS, orient="row"), file_of(store))
    return n_new
