"""The user's corrections to the standard forms, which are kept with the corpus as a small table."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from diachrony.corpus.store.fields import write_csv
from diachrony.corpus.store.files import locked
from diachrony.corpus.store.layout import Store
from diachrony.errors import DiachronyError, require_unchanged
from diachrony.folding import fold_word, plain
from diachrony.sources.tables.cells import from_cell
lazy from diachrony.sources.tables.opening import read_table

DEBRIS, LEFT_OUT = "(debris)", "(left out)"
_COLUMNS = ["printed", "standard"]


def file_of(store: Store) -> Path:
    return store.path / "names" / "spellings.csv"


def _row(printed: str, standard: str, language: str) -> tuple[str, str]:
    """Folded printed words and their standard. An empty standard means the print itself."""
    words = " ".join(fold_word(word, language) for word in printed.split())
    standard = " ".join(plain(standard).split())
    return words, standard.lower() if standard.lower() in (DEBRIS, LEFT_OUT) else standard or words


def _rows(path: Path, language: str) -> list[tuple[str, str]]:
    table = read_table(path).rename(lambda column: column.strip().lower())
    if not set(_COLUMNS) <= set(table.columns):
        raise DiachronyError(
            f"{path} needs the columns printed and standard, as `diachrony spellings --out` writes them."
        )
    cells = table.select(_COLUMNS).drop_nulls("printed").rows()
    return [_row(from_cell(printed), from_cell(standard or ""), language) for printed, standard in cells]


def _checked(rows: list[tuple[str, str]], source: object, language: str) -> dict[str, str]:
    corrections: dict[str, str] = {}
    for printed, standard in rows:
        if standard == LEFT_OUT or (" " in printed and fold_word(standard, language) != fold_word(printed, language)):
            raise DiachronyError(
                f"{source}: {printed!r} cannot become {standard!r}. One word can become any other, or {DEBRIS}. "
                "Several words can only be kept as printed: leave their standard empty."
            )
        if corrections.setdefault(printed, standard) != standard:
            raise DiachronyError(
                f"{source} turns {printed!r} into both {corrections[printed]!r} and {standard!r}. Keep one."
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
        _write(store, earlier, earlier | given)
    return sum(earlier.get(printed) != standard for printed, standard in given.items())


def correct(store: Store, typed: Mapping[str, str], seen: Mapping[str, str]) -> None:
    """Set the standard of some printed words. An empty one takes a correction back.

    `seen` are the corrections that the user saw. If one has been changed since, nothing is set.
    """
    language = store.manifest.language
    rows = {printed: _row(printed, standard, language) for printed, standard in typed.items()}
    given = _checked([row for printed, row in rows.items() if typed[printed].strip()], "Nothing was saved", language)
    with locked(file_of(store).parent):
        earlier = read_corrections(store)
        for printed, (words, standard) in rows.items():
            require_unchanged(earlier.get(words), seen[printed], standard)
        touched = {words for words, _ in rows.values()}
        _write(store, earlier, {words: each for words, each in earlier.items() if words not in touched} | given)


def _write(store: Store, earlier: dict[str, str], corrections: dict[str, str]) -> None:
    if not corrections:
        file_of(store).unlink(missing_ok=True)
    elif corrections != earlier:
        write_csv(pl.DataFrame(sorted(corrections.items()), _COLUMNS, orient="row"), file_of(store))
