"""The scholar's word on senses: lines with the name of their sense, kept with the corpus by document and offset.

A line is labelled `by` hand, or by the naming of a sense that it stands for. So a name outlasts the encoder, the
selection and the numbers of the senses.
"""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from diachrony.analyses.terms.encoding.encoder import Context
from diachrony.analyses.terms.usages import contexts_of
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.passages import passages
from diachrony.corpus.search.query import Hits, search
from diachrony.corpus.store.fields import write_csv
from diachrony.corpus.store.files import key, locked
from diachrony.errors import DiachronyError
from diachrony.folding import fold
from diachrony.sources.tables.cells import from_cell
from diachrony.studies.senses.space import REACH
from diachrony.wording import listed
lazy from diachrony.sources.tables.opening import read_table

BY_HAND, BY_NAMING = "hand", "naming"
_LINE = ["id", "offset"]
_SCHEMA = pl.Schema(
    {"id": pl.String, "offset": pl.Int64, **dict.fromkeys(("label", "by", "left", "match", "right"), pl.String)}
)
_QUOTED_TOKENS = 8


@dataclass(frozen=True)
class Term:
    """What is asked for. Each such query has its own labels."""

    query: str
    case_sensitive: bool
    regex: bool

    def hits(self, corpus: Corpus) -> Hits:
        return search(corpus, self.query, case_sensitive=self.case_sensitive, regex=self.regex).hits()

    def file_name(self, language: str) -> str:
        query = self.query.strip()
        is_plain = not (self.case_sensitive or self.regex or "[" in query or '"' in query)
        return f"senses-{key(fold(query, language) if is_plain else query, self.case_sensitive, self.regex)}"


def lines_of(corpus: Corpus, hits: Hits) -> pl.DataFrame:
    """Some usages as a file of labels knows them."""
    return passages(corpus, hits, _QUOTED_TOKENS).select("id", "offset", "left", "match", "right")


def as_labels(table: pl.DataFrame, source: object) -> pl.DataFrame:
    """The rows of a user's table that have a label. It is in the column `label`, or without one in `sense`."""
    table = table.rename(lambda column: column.strip().lower()).cast(pl.String)
    if "label" not in table.columns and "sense" in table.columns:
        table = table.rename({"sense": "label"})
    if missing := [name for name in (*_LINE, "label") if name not in table.columns]:
        raise DiachronyError(
            f"{source} has no column {listed(missing, conjunction='or')}. Labels need id, offset and label, as in "
            "the table doubtful.csv that `senses --out` writes."
        )
    table = table.with_columns(pl.all().map_elements(from_cell, pl.String))
    table = table.with_columns(pl.col("id", "label").str.strip_chars(), pl.col("offset").str.strip_chars())
    table = table.filter(pl.col("label") != "").with_columns(pl.col("label").str.replace_all(r"\s+", " "))
    offsets = table["offset"].str.replace(r"[.,]0$", "").str.replace_all(r"[,. ]", "").cast(pl.Int64, strict=False)
    if offsets.has_nulls():
        row = table.filter(offsets.is_null()).row(0, named=True)
        raise DiachronyError(f"{source}: the offset of a line from {row['id']} is {row['offset']!r}, and no number.")
    table = pl.concat([_SCHEMA.to_frame(), table.with_columns(offset=offsets)], how="diagonal")
    return table.select(_SCHEMA.names()).with_columns(pl.col("by").fill_null(BY_HAND))


class Labels:
    """The file of one term's labels. `corpus` has all the documents of its store."""

    def __init__(self, corpus: Corpus, term: Term) -> None:
        self._corpus, self._term = corpus, term
        self.path: Path = corpus.path / "names" / f"{term.file_name(corpus.language)}.csv"

    def read(self) -> pl.DataFrame:
        """A name that is written in several letter cases has its first."""
        if not self.path.is_file():
            return _SCHEMA.to_frame()
        table = as_labels(read_table(self.path), self.path)
        return table.with_columns(pl.col("label").first().over(pl.col("label").str.to_lowercase()))

    def _write(self, table: pl.DataFrame) -> None:
        if table.height:
            write_csv(table.select(_SCHEMA.names()).unique(_LINE, keep="last", maintain_order=True), self.path)
        else:
            self.path.unlink(missing_ok=True)

    def add(self, given: pl.DataFrame, source: object) -> None:
        """A user's lines, all of which must be usages of the term."""
        given = given.with_columns(by=pl.lit(BY_HAND))
        found = self.locate(given)[0]
        if found.height < given.height:
            row = given.with_row_index().filter(~pl.col("index").is_in(found["index"].implode())).row(0, named=True)
            raise DiachronyError(
                f"{source}: the document {row['id']!r} has no usage of {self._term.query!r} at the offset "
                f"{row['offset']}. Nothing was saved."
            )
        with locked(self.path.parent):
            self._write(pl.concat([self.read(), found.drop("index")]))

    def remove(self, lines: pl.DataFrame) -> None:
        """Take the labels off some lines, which have `id` and `offset`."""
        with locked(self.path.parent):
            self._write(self.read().join(lines, on=_LINE, how="anti", maintain_order="left"))

    def rename(self, names: dict[str, str], lines: pl.DataFrame) -> None:
        """Change some labels, where the empty one removes a line, and add `lines` that stand for newly named senses."""
        with locked(self.path.parent):
            table = self.read().with_columns(pl.col("label").replace(names))
            lines = lines.with_columns(by=pl.lit(BY_NAMING)).join(table, on=_LINE, how="anti", maintain_order="left")
            self._write(pl.concat([table, lines], how="diagonal").filter(pl.col("label") != ""))

    def locate(self, labels: pl.DataFrame) -> tuple[pl.DataFrame, list[Context]]:
        """The labels that still have their usage, each with its `index` among all, and those usages.

        A line is known by its words too, in case its document was corrected or cleaned anew.
        """
        holders = self._corpus.documents["id"].is_in(labels["id"].implode()).to_numpy()
        if not holders.any():
            return labels.clear().with_row_index(), []
        corpus, words = self._corpus.subset(holders), ["id", "left", "match", "right"]
        hits = self._term.hits(corpus)
        lines, labels = lines_of(corpus, hits).with_row_index("hit"), labels.with_row_index()
        ways = [labels.join(lines, on=on).select("index", "hit") for on in ([*words, "offset"], words, _LINE)]
        pairs = pl.concat(ways).unique("index", keep="first").sort("index")
        found = labels[pairs["index"]].select("index", "label", "by").hstack(lines[pairs["hit"]])
        return found.select("index", *_SCHEMA.names()), contexts_of(corpus, hits[pairs["hit"].to_numpy()], REACH)
