"""OCR of all the scans before any is read, so that the pages of one book are spread over the cores."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

from diachrony.progress import track
from diachrony.sources.files import SourceFile
from diachrony.sources.formats.scans import ocr, pdf
from diachrony.sources.options import ReadOptions, Run

_Job = tuple[SourceFile, int | None, ReadOptions]


def _jobs(of_file: tuple[SourceFile, ReadOptions]) -> list[_Job]:
    file, options = of_file
    if file.suffix != ".pdf":
        return [(file, None, options)]
    with suppress(Exception):  # A broken file is reported when its turn comes.
        return [(file, number, options) for number in pdf.scanned_pages(pdf.contents(file)[0], options)]
    return []


def _recognise(job: _Job) -> None:
    with suppress(Exception):
        ocr.pages_of(*job)


def recognise(files: Sequence[SourceFile], options: ReadOptions, run: Run) -> None:
    ocr.model(options)
    jobs = list(chain.from_iterable(run(_jobs, ((file, options) for file in files))))
    deque(track(run(_recognise, jobs), "Reading scanned pages", len(jobs)), maxlen=0)
