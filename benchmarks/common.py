"""What the benchmarks share: the data, a place for corpora, clocks and a table.

DIACHRONY_DATA names the folder of real data. DIACHRONY_SCRATCH names where corpora are built and kept between runs.
PEERS_PYTHON names a Python 3.13 with gensim, onnx, onnxruntime and openvino.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import diachrony as dy

SCRATCH = Path(os.environ.get("DIACHRONY_SCRATCH", Path(tempfile.gettempdir()) / "diachrony-benchmarks"))
SOURCES = {"philtrans": "philtrans/*.parquet", "rsc": "rsc/*.parquet"}
CORES = 2
TINY_ENCODER = "google/bert_uncased_L-2_H-128_A-2"


def data(*parts):
    if "DIACHRONY_DATA" not in os.environ:
        sys.exit("Set DIACHRONY_DATA to the folder of real data.")
    return Path(os.environ["DIACHRONY_DATA"]).joinpath(*parts)


def corpus(name):
    return dy.ingest(data(SOURCES[name]), out=SCRATCH / name)


def timed(function, *arguments, **options):
    """Seconds, and the function's outcome."""
    started = time.perf_counter()
    outcome = function(*arguments, **options)
    return time.perf_counter() - started, outcome


def measured(*command):
    """Seconds, and the peak of the memory in GB that a process and its workers hold together."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as errors:
        process = psutil.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL, stderr=errors)
        while True:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
                process.wait(0.02 if time.perf_counter() - started < 2 else 0.2)
                break
            except psutil.TimeoutExpired, psutil.NoSuchProcess:
                continue
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{command} failed: {errors.read().decode()[-2000:]}")
    return time.perf_counter() - started, peak / 1e9


def ask_peer(script, *arguments):
    """The numbers in the last line that a script prints, in the Python that PEERS_PYTHON names."""
    words = [os.environ["PEERS_PYTHON"], Path(__file__).with_name(script), *map(str, arguments)]
    return [float(number) for number in subprocess.check_output(words).splitlines()[-1].split()]


def command(*arguments):
    return measured("-m", "diachrony", *arguments)


def table(headings, rows):
    for row in [headings, ["---"] * len(headings)]:
        print("| " + " | ".join(row) + " |")
    for row in rows:
        print(
            "| "
            + " | ".join(
                f"{cell:,.{0 if cell >= 100 else 1 if cell >= 10 else 2}f}" if isinstance(cell, float) else str(cell)
                for cell in row
            )
            + " |",
            flush=True,
        )
    print()
