"""Turn bytes into text, and read plain text files."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

lazy from bs4 import UnicodeDammit

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile, explain
from diachrony.sources.limits import MEGABYTE
from diachrony.sources.options import ReadOptions

_WESTERN = "cp1252"
_SAMPLE_BYTES = 4 * MEGABYTE
# What other encodings look like in Windows-1252, and no Western language does.
_NOT_WESTERN = re.compile(
    r"[À-ÖØ-öø-ÿ]{4}|\b[À-ÖØ-öø-ÿ]{3}\b"  # Cyrillic, Greek, Arabic, Hebrew
    r"|(?=[¡-ÿ]{6})(?:[¡-¿]{0,3}[À-ÖØ-öø-ÿ]){3}"  # Chinese, Japanese, Korean
    r"|[a-z][³¿][a-z]"  # Polish
    r"|[a-z]Ã[\xa0-¿]|â€[™œ”“]"  # UTF-8 with a stray byte
)


def _encoding_of(content: bytes) -> str:
    """That of the byte-order mark, else UTF-8, else Windows-1252. Guessing by statistics garbles `naïve` and `20°`."""
    if content.isascii():  # This spares most commands the import.
        return "utf-8"
    # It looks for a byte-order mark only in four bytes or more.
    found = UnicodeDammit(content.ljust(4), user_encodings=["utf-8", _WESTERN]).original_encoding or "utf-8"
    return found if found.startswith("utf") else _WESTERN


def _undecodable(encoding: str | None, evidence: str = "") -> DiachronyError:
    return DiachronyError(
        f"The file's encoding is not {encoding or 'UTF-8, UTF-16 or Windows-1252'} throughout{evidence}. Save it as "
        "UTF-8, or name its encoding with --encoding, such as cp1251 for Russian or cp1250 for Polish and Czech."
    )


def _refuse_binary(text: str) -> None:
    if text.count("\0") > max(1, len(text) // 50):
        raise DiachronyError("The file is not text, or is UTF-16 with no byte-order mark: try --encoding utf-16-le.")


def _unless_garbled(text: str) -> str:
    """Text that was taken for Windows-1252, if it looks it."""
    if not text.isascii() and (garbled := _NOT_WESTERN.search(text)):
        raise _undecodable(None, f": as Windows-1252, it would have {garbled[0]!r}")
    return text


def decode(content: bytes, encoding: str | None = None) -> str:
    """Text with `\\n` line ends and no byte-order mark."""
    used = encoding or _encoding_of(content)
    try:
        text = content.decode(used)
    except UnicodeError:
        raise _undecodable(encoding) from None
    _refuse_binary(text)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _unless_garbled(text) if used == _WESTERN and not encoding else text


def stream_lines(file: SourceFile, encoding: str | None = None) -> Iterator[str]:
    """The lines of a file of any size, with their `\\n`."""
    sample = file.head(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:  # End the sample on a whole character, in any of the encodings.
        end = max(sample.rfind(b" "), sample.rfind(b"\n"))
        sample = sample[: end - end % 4 if b"\0" in sample[:100] else end]
    used = encoding or _encoding_of(sample)
    with file.open() as stream:
        decoded = io.TextIOWrapper(stream, used)
        lines = map(_unless_garbled, decoded) if used == _WESTERN and not encoding else decoded
        try:
            if first := next(lines, ""):
                _refuse_binary(first)
                yield first.removeprefix("\ufeff")
            yield from lines
        except UnicodeError:
            raise _undecodable(encoding) from None


def read_text(path: str | Path, encoding: str | None = None) -> str:
    """The text of a file that the user named."""
    file = SourceFile.at(path)
    try:
        return decode(file.read(), encoding)
    except Exception as error:
        raise DiachronyError(f"{path}: {explain(error)}") from error


def read(file: SourceFile, options: ReadOptions) -> Iterator[Draft]:
    """A plain text file is one document."""
    yield Draft(decode(file.read(), options.encoding))
