"""Metadata as numbers, however their thousands and decimals are written: 1250, 1,250, 1.250,5 or 1 250."""

import polars as pl

_SPACED_THOUSANDS = r"(\d)[ '’\xa0\u2009\u202f](\d{3})"
_COMMA_THOUSANDS = r"^[+-]?[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d*)?$"
_POINT_THOUSANDS = r"^[+-]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?$"


def _bare(values: pl.Series) -> pl.Series:
    text = values.cast(pl.String).str.strip_chars().str.replace("−", "-")
    return text.str.replace_all(_SPACED_THOUSANDS, "$1$2").str.replace_all(_SPACED_THOUSANDS, "$1$2")


def read_numbers(values: pl.Series, *, decimal_comma: bool) -> pl.Series:
    """The values as numbers, or null. `decimal_comma` settles 1,250 and 1.250. The others have only one reading."""
    text = _bare(values).to_frame("text")
    own = pl.col("text")
    with_point = pl.when(own.str.contains(_COMMA_THOUSANDS)).then(own.str.replace_all(",", "")).otherwise(own)
    with_comma = pl.when(own.str.contains(_POINT_THOUSANDS)).then(own.str.replace_all(r"\.", "")).otherwise(own)
    readings = [each.cast(pl.Float64, strict=False) for each in (with_point, with_comma.str.replace(",", "."))]
    return text.select(pl.coalesce(reversed(readings) if decimal_comma else readings).fill_nan(None)).to_series()


def has_decimal_comma(values: pl.Series) -> bool | None:
    """Whether a field writes three and a half as 3,5. None if it has numbers like 1.250, and nothing tells."""
    text = _bare(values).drop_nulls()
    if text.str.contains(r"^[+-]?(?:\d+,(?:\d{1,2}|\d{4,})|0,\d+|\d+(?:\.\d{3})+,\d+|\d+(?:\.\d{3}){2,})$").any():
        return True
    with_point = text.filter(text.str.contains(r"^[+-]?[\d,]*\.\d+$"))
    return None if len(with_point) and with_point.str.contains(_POINT_THOUSANDS).all() else False
