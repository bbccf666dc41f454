"""Fields that hold several values, such as the authors of one paper."""

import polars as pl

_MARKS = r"\s*[;|]\s*"
_CONJUNCTIONS = r",? (?:and|&) "
_TITLES = r"^(?:(?:Sir|Dr|Mr|Mrs|Miss|Rev|Prof|Professor)\.? )+(\S+ )"
_DEGREES = r"^([^,;|]+ [^,;|]+), [^;|]*\.[^;|]*$"
_ABBREVIATIONS = r", (?:(?:\p{Lu}\p{L}{0,2}\. ?)+|Jr|Sr|Esq|PhD|MD|FRS)(,|$)"
# What is left of `&c.` or of degrees, where a catalogue has put a bar before them.
_NO_NAME = r"^(?:,|(?:&(?:amp;)?)?c\.$)"
_SURNAME_FIRST = r"^[^\s,;|]+, "


def values_of(field: pl.Series) -> pl.Series:
    """Each document's values as a list of texts, without repeats. A document that has none gets an empty list.

    Semicolons and bars part the values. Outside `author`, they do so only if some part recurs in another cell, since
    a title may have a semicolon of its own.
    """
    cells = field.cast(pl.String).fill_null("")
    distinct = cells.unique()
    parts = _people(distinct) if field.name == "author" else _split(distinct)
    if field.name != "author" and not parts.explode().drop_nulls().is_duplicated().any():
        parts = distinct.reshape((-1, 1)).arr.to_list()
    parts = parts.list.eval(pl.element().filter(pl.element() != "")).list.unique(maintain_order=True)
    table = pl.DataFrame({"cell": distinct, "parts": parts})
    return cells.to_frame("cell").join(table, on="cell", how="left", maintain_order="left")["parts"].alias(field.name)


def first_values(field: pl.Series) -> pl.Series:
    """Each document's first value, or null."""
    return values_of(field).list.first()


def _split(cells: pl.Series) -> pl.Series:
    """The semicolon that closes an entity, as in `&amp;`, parts nothing."""
    marked = cells.str.replace_all(r"(&#?\w+);", "$1\x00").str.replace_all(_MARKS, "|")
    return marked.str.replace_all("\x00", ";").str.split("|").list.unique(maintain_order=True)


def _people(cells: pl.Series) -> pl.Series:
    """A field with hardly any semicolon or bar parts its people by `and`, or by commas unless surnames lead."""
    cells = cells.str.replace_all(r"\s+", " ").str.strip_chars()
    with_comma = cells.filter(cells.str.contains(","))
    surname_first = 3 * with_comma.str.contains(_SURNAME_FIRST).sum() > len(with_comma)
    if 10 * cells.str.contains(_MARKS).sum() <= cells.str.contains(f",|{_CONJUNCTIONS}").sum():
        cells = cells.str.replace_all(_CONJUNCTIONS, ";")
        if not surname_first:
            while cells.str.contains(_ABBREVIATIONS).any():
                cells = cells.str.replace_all(_ABBREVIATIONS, "$1")
            cells = cells.str.replace_all(", ", ";")
    names = pl.element() if surname_first else plain_name(pl.element())
    return _split(cells).list.eval(names.filter(~names.str.contains(_NO_NAME)))


def plain_name(name: pl.Expr) -> pl.Expr:
    """Without titles and degrees: `Sir Humphry Davy, F. R. S.` is `Humphry Davy`."""
    return name.str.replace(_DEGREES, "$1").str.replace(_TITLES, "$1")
