"""How much input is too much. Every limit lies well above what real collections need."""

from diachrony.errors import DiachronyError

MEGABYTE = 2**20
MAX_FILE_BYTES = 1024 * MEGABYTE
"""For a file that is read whole. CSV, JSON Lines, Parquet, VRT and CoNLL-U stream, at any size."""
MAX_EXPANSION = 200
"""How many times its own size an archive may unpack to. Text packs 3 to 20 times."""
FREE_EXPANSION_BYTES = 100 * MEGABYTE
MAX_NESTING = 500
"""Levels of XML, HTML or JSON."""
MAX_SECONDS = 600
"""For PDFium on one file, and for Tesseract on one image."""


def check_size(size: int) -> None:
    """Refuse a file that is too large to be read whole."""
    if size > MAX_FILE_BYTES:
        raise DiachronyError(
            f"The file is larger than {MAX_FILE_BYTES // MEGABYTE:,} MB, the limit for its format. "
            "Split it, or use CSV, JSON Lines or Parquet, which may have any size."
        )


def check_expansion(unpacked: int, packed: int) -> None:
    """Refuse an archive that unpacks to far more than text could."""
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise DiachronyError(
            f"The file unpacks to more than {MAX_EXPANSION} times its size, the limit for archives. "
            "If you trust it, unpack it yourself."
        )


def too_deep() -> DiachronyError:
    """The refusal of markup or JSON that nests beyond the limit."""
    return DiachronyError(f"The file nests more than {MAX_NESTING} levels deep, the limit. It is probably damaged.")
