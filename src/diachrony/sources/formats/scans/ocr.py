"""Tesseract's reading of an image or a PDF's page. Each is kept in the user's cache, so that no page is read twice."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from functools import cache, lru_cache
from pathlib import Path

import langcodes
from platformdirs import user_cache_path

from diachrony.errors import DiachronyError
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.layouts import hocr
from diachrony.sources.formats.layouts.pages import Page
from diachrony.sources.formats.scans import pdfium
from diachrony.sources.limits import MAX_SECONDS
from diachrony.sources.options import ReadOptions

_MODELS = {"zh": "chi_sim", "nb": "nor", "nn": "nor"}
# Tesseract takes any other file for a list of further files and addresses to read.
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|\0\0\0\x0cjP  \r\n")


@cache
def _about(option: str) -> list[str]:
    return subprocess.run(["tesseract", option], capture_output=True, text=True).stdout.splitlines()


def model(options: ReadOptions) -> str:
    """The name of Tesseract's data for the language. It raises if they or the program are missing."""
    if not shutil.which("tesseract"):
        raise DiachronyError(
            "--ocr needs the program Tesseract. Install it with `sudo apt install tesseract-ocr` on Debian or Ubuntu, "
            "`brew install tesseract tesseract-lang` on a Mac, or `winget install UB-Mannheim.TesseractOCR` on "
            "Windows, where its folder must be on the PATH."
        )
    code = options.language or "en"
    names = options.ocr_language or _MODELS.get(code) or langcodes.Language.get(code).to_alpha3()
    installed = _about("--list-langs")[1:]
    if missing := [name for name in names.split("+") if name not in installed]:
        raise DiachronyError(
            f"Tesseract has no data for {missing[0]}, only for {', '.join(installed)}. Install them, on Debian or "
            f"Ubuntu with `sudo apt install tesseract-ocr-{missing[0].replace('_', '-')}`, "
            "or choose with --ocr-language."
        )
    return names


@lru_cache(maxsize=4)
def _digest(file: SourceFile, modified: int) -> str:
    with file.open() as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]


def pages_of(file: SourceFile, number: int | None, options: ReadOptions) -> list[Page]:
    """A PDF's page by its `number` from 0, or with None all the pages of an image."""
    language = model(options)
    about = _digest(file, Path(file.path).stat().st_mtime_ns), number, language, _about("--version")[:1]
    kept = user_cache_path("diachrony") / "ocr" / f"{hashlib.sha256(repr(about).encode()).hexdigest()[:32]}.hocr"
    if not kept.is_file():
        kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            image = Path(folder, "page")
            if number is not None:
                pdfium.ask("draw", file, number, str(image))
            elif _IMAGE.match(file.head(16)):
                image.write_bytes(file.read())
            else:
                raise DiachronyError("It is not a PNG, JPEG, TIFF or JPEG 2000 image. Save it again.")
            _recognise(image, language).replace(kept)
    return hocr.pages(kept.read_text(encoding="utf-8"))


def _recognise(image: Path, language: str) -> Path:
    """Pages are read side by side, so each gets one thread."""
    command = ["tesseract", str(image), str(image), "-l", language, "-c", "tessedit_create_hocr=1"]
    try:
        done = subprocess.run(
            command, capture_output=True, timeout=MAX_SECONDS, env=os.environ | {"OMP_THREAD_LIMIT": "1"}
        )
    except subprocess.TimeoutExpired:
        raise DiachronyError(f"Tesseract took over {MAX_SECONDS // 60} minutes. Save each page as a file.") from None
    if done.returncode:
        raise DiachronyError("Tesseract could not read the image. It is probably damaged.")
    return image.with_suffix(".hocr")
