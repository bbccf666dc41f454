"""The only module that calls PDFium. It runs as a program of its own, which answers one line of JSON with another."""

import json
import math
import re
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import pypdfium2

_LINE = re.compile("[^\r\n\ufffe\x02]+[\ufffe\x02]?")  # PDFium marks a hyphen that ends a line, and drops the break.
_DOTS_AN_INCH, _POINTS_AN_INCH, _MOST_PIXELS = 300, 72, 60e6


def contents(document: Any) -> dict[str, Any]:
    return {"pages": [_lines(page) for page in document], "properties": document.get_metadata_dict()}


def draw(document: Any, number: int, target: str) -> None:
    """Write a page as a grey image in the PGM format."""
    with closing(document[number]) as page:
        scale = min(_DOTS_AN_INCH / _POINTS_AN_INCH, math.sqrt(_MOST_PIXELS / max(math.prod(page.get_size()), 1)))
        bitmap = page.render(scale=scale, grayscale=True)
        Path(target).write_bytes(b"P5 %d %d 255\n" % (bitmap.stride, bitmap.height) + bytes(bitmap.buffer))


def _lines(page: Any) -> list[tuple[str, float, float, float]]:
    """The page's lines in the order that the file stores them, placed as shares of the upright page."""
    with closing(page), closing(page.get_textpage()) as layer:
        left, bottom, right, top = page.get_bbox()
        rotation = page.get_rotation()
        text = layer.get_text_range(errors="replace")
        wide = max(text, default="") > "\uffff"

        def centre(offset: int) -> tuple[float, float]:
            offset = len(text[:offset].encode("utf-16-le")) // 2 if wide else offset
            index = pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(layer, offset)
            box = layer.get_charbox(min(max(index, 0), layer.count_chars() - 1), loose=True)
            x = ((box[0] + box[2]) / 2 - left) / (right - left or 1)
            y = (top - (box[1] + box[3]) / 2) / (top - bottom or 1)
            return {90: (1 - y, x), 180: (1 - x, 1 - y), 270: (y, 1 - x)}.get(rotation, (x, y))

        lines = []
        for match in _LINE.finditer(text):
            if content := match[0].strip():
                start = match.end() - len(match[0].lstrip())
                (first, height), (last, _) = centre(start), centre(start + len(content) - 1)
                lines.append((content.replace("\ufffe", "-").replace("\x02", "-"), first, last, height))
        return lines


def _serve() -> None:
    """It ends with its input, and so with its parent, which also deals with Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tasks: dict[str, Any] = {"contents": contents, "draw": draw}
    for line in sys.stdin:
        task, path, *arguments = json.loads(line)
        try:
            with closing(pypdfium2.PdfDocument(path)) as document:
                answer = {"value": tasks[task](document, *arguments)}
        except Exception as error:
            answer = {"error": str(error) or type(error).__name__}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _serve()
