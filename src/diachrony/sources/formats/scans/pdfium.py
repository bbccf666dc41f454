"""PDFium in helper processes: it is not safe for threads, and a damaged file can crash it or hold it for ever."""

import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from diachrony.errors import DiachronyError
from diachrony.sources.files import SourceFile
from diachrony.sources.limits import MAX_SECONDS

COMMAND = [sys.executable, "-P", str(Path(__file__).with_name("pdfium_process.py"))]
# A helper serves one caller at a time, and waits here between calls.
_idle: SimpleQueue[subprocess.Popen[str]] = SimpleQueue()


def _helper() -> subprocess.Popen[str]:
    with suppress(Empty):
        while (helper := _idle.get_nowait()).poll() is not None:
            pass
        return helper
    return subprocess.Popen(
        COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )


@contextmanager
def _on_disk(file: SourceFile) -> Iterator[str]:
    if file.is_plain:
        yield file.path
        return
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "copy.pdf").write_bytes(file.read())
        yield str(Path(folder, "copy.pdf"))


def ask(task: str, file: SourceFile, *arguments: object) -> Any:
    """The answer of the function `task` in `pdfium_process`."""
    with _on_disk(file) as path:
        helper, line = _helper(), ""
        assert helper.stdin and helper.stdout
        timer = threading.Timer(MAX_SECONDS, helper.kill)
        timer.start()
        try:
            with suppress(OSError):
                print(json.dumps([task, path, *arguments]), file=helper.stdin, flush=True)
                line = helper.stdout.readline()
        finally:
            timer.cancel()
            if line.endswith("\n"):
                _idle.put(helper)
            else:
                helper.kill()
                helper.wait()
    if not line.endswith("\n"):
        raise DiachronyError(
            f"The PDF library crashed on this file, or took over {MAX_SECONDS // 60} minutes. Print it to a new PDF."
        )
    answer = json.loads(line)
    if "password" in answer.get("error", "").lower():
        raise DiachronyError("The PDF has a password. Save a copy without one.")
    if "error" in answer:
        raise ValueError(answer["error"])
    return answer["value"]
