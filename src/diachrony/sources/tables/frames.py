"""Parquet files, and Polars and pandas frames."""

import io
from collections.abc import Callable, Iterable, Iterator
from typing import Any

lazy import pyarrow.parquet

from diachrony.errors import DiachronyError
from diachrony.sources.files import SourceFile
from diachrony.sources.options import ReadOptions
from diachrony.sources.tables.grid import Row, Table, as_text, name_columns

FRAME = "<frame>"
_BATCH_ROWS = 256


def open_table(file: SourceFile, options: ReadOptions) -> Table:
    """A Parquet file, read a few rows at a time."""
    content = None if file.is_plain else file.read()

    def parquet() -> Any:
        source = file.path if content is None else io.BytesIO(content)
        return pyarrow.parquet.ParquetFile(source, buffer_size=2**20, pre_buffer=False)

    def records() -> Iterator[tuple[object, ...]]:
        with parquet() as opened:
            for batch in opened.iter_batches(_BATCH_ROWS, use_threads=False):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    return _table(file.source, parquet().schema_arrow.names, records)


def table_from_frame(frame: Any) -> Table:
    """A Polars frame, lazy or not, or a pandas frame, whose index is a column if it has a name."""
    if hasattr(frame, "collect_schema"):
        eager = frame.lazy().collect()
        return _table(FRAME, eager.columns, eager.iter_rows)
    if hasattr(frame, "itertuples"):
        if any(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        plain = frame.astype(object).where(frame.notna(), None)
        return _table(FRAME, map(str, plain.columns), lambda: plain.itertuples(index=False, name=None))
    raise DiachronyError(f"A source must be a path or a Polars or pandas frame, not a {type(frame).__name__}.")


def _table(source: str, names: Iterable[str], records: Callable[[], Iterator[tuple[object, ...]]]) -> Table:
    columns = name_columns(names)

    def rows() -> Iterator[Row]:
        for number, record in enumerate(records(), 1):
            yield Row(number, dict(zip(columns, map(as_text, record), strict=True)))

    return Table(source, columns, rows)
