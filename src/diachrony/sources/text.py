"""Turn bytes into text, and read plain text files."""

import io
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from diachrony.errors import DiachronyError
from diachrony.sources.drafts import Draft
from diachrony.sources.files import SourceFile, explain
from diachrony.sources.limits import MEGABYTE
from diachrony.sources.options import ReadOptions

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SAMPLE_BYTES = 4 * MEGABYTE


def _encoding_of(content: bytes) -> str:
    """The first usual encoding that fits. Ranking by plausibility misreads `20° Fahr.`, so it is switched off."""
    match = from_bytes(
        content,
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=100,
        language_threshold=2,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise _undecodable("UTF-8, UTF-16 or Windows-1252")
    return match.encoding


def _undecodable(encoding: str) -> DiachronyError:
    return DiachronyError(
        f"The file is not {encoding} text throughout. Save it as UTF-8, or name its encoding with --encoding."
    )


def _refuse_binary(text: str) -> None:
    if text.count("\0") > max(1, len(text) // 50):
        raise DiachronyError("The file is not text, or is UTF-16 with no byte-order mark: try --encoding utf-16-le.")


def decode(content: bytes, encoding: str | None = None) -> str:
    """Text with `\\n` line ends and no byte-order mark."""
    encoding = encoding or _encoding_of(content)
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise _undecodable(encoding) from None
    _refuse_binary(text)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def stream_lines(file: SourceFile, encoding: str | None = None) -> Iterator[str]:
    """The lines of a file of any size, with their `\\n`."""
    if encoding is None:
        sample = file.head(_SAMPLE_BYTES)
        if len(sample) == _SAMPLE_BYTES:  # End the sample on a whole character, in any of the encodings.
            end = max(sample.rfind(b" "), sample.rfind(b"\n"))
            sample = sample[: end - end % 4 if b"\0" in sample[:100] else end]
        encoding = _encoding_of(sample)
    with file.open() as stream:
        lines = io.TextIOWrapper(stream, encoding)
        try:
            if first := lines.readline():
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
