"""Stop each long command at random moments, or fill its disk, until it gets through. Its files must then be those of
an undisturbed run.

    python faults.py [--disk FOLDER] [--seed N] [COMMAND ...]

`--disk` names an empty folder on a volume of its own, of about 1 GB, which is filled to the last byte.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import psutil
from common import SCRATCH, SOURCES, TINY_ENCODER, data, table, timed

import diachrony as dy

MODEL = ["--model", TINY_ENCODER]
COMMANDS = {
    "ingest": ["--out", "corpus"],
    "divergence": ["--unit", "pos3"],
    "term": ["water", *MODEL, "--max-usages", 1000, "--affinity-cap", 500],
    "adapt": [*MODEL, "--epochs", 3, "--to", 1763],
    "topics": ["--iterations", 500],
    "vectors": ["--word", "air"],
    "scan": MODEL,
    "export": ["--out", "out/tokens.vrt", "--no-tags", "--overwrite"],
    "senses": ["water", *MODEL, "--max-usages", 1000],
    "study": ["--term", "mercury", *MODEL, "--only", "corpus,words,terms"],
}
SIGNALS = {
    "kill": (os.kill, signal.SIGKILL),
    "kill all": (os.killpg, signal.SIGKILL),
    "Ctrl-C": (os.killpg, signal.SIGINT),
}
FOLDER = SCRATCH / "faults"
SOURCE = FOLDER / "source.parquet"


def prepare(verb, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    if verb not in ("ingest", "study"):
        shutil.copytree(FOLDER / "corpus", folder / "corpus")
    return folder


def start(verb, folder):
    words = [verb, SOURCE if verb in ("ingest", "study") else "corpus", *COMMANDS[verb]]
    words += [] if "--out" in words else ["--out", "out"]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return psutil.Popen([sys.executable, "-m", "diachrony", *map(str, words)], cwd=folder, process_group=0, **streams)


def finish(verb, folder):
    """The results, and the names of any files that were left half written."""
    process = start(verb, folder)
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    if verb == "ingest":
        dy.export(folder / "corpus", out=folder / "out/tokens.vrt", tags=False, overwrite=True)
    kinds = (".csv", ".svg", ".vrt", ".safetensors")
    files = {path.relative_to(folder): path.read_bytes() for path in folder.glob("out/**/*") if path.suffix in kinds}
    return files, [path.name for path in folder.rglob("*.unfinished*")]


def stopped(verb, folder, seconds, chance):
    """Stop the command until a run ends in time. Yields how long each Ctrl-C took, or None for a kill."""
    for attempt in range(100):
        process, name = start(verb, folder), chance.choice(list(SIGNALS))
        try:
            errors = process.communicate(timeout=chance.uniform(0.2, seconds * (0.5 + attempt / 20)))[1]
        except subprocess.TimeoutExpired:
            workers, (send, number), sent = process.children(recursive=True), SIGNALS[name], time.monotonic()
            send(process.pid, number)
            errors = process.communicate(timeout=30)[1]
            waited = time.monotonic() - sent
            assert name != "Ctrl-C" or "Traceback" not in errors, errors
            assert not any(map(is_working, workers)), "A worker outlived the command."
            yield waited if name == "Ctrl-C" else None
        else:
            assert process.returncode == 0, errors
            return


def is_working(worker):
    try:
        worker.wait(0.5)
    except psutil.TimeoutExpired:
        return worker.status() != psutil.STATUS_ZOMBIE
    return False


def starved(verb, folder, chance):
    """Fill the disk, and give back a little more of it after each failure. Yields each failure's message."""
    ballast, step = folder.parent / "ballast", 20_000
    with ballast.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(folder).free)
    while True:
        process = start(verb, folder)
        errors = process.communicate()[1]
        if process.returncode == 0:
            break
        assert "Traceback" not in errors and "space" in errors.splitlines()[-1], errors
        yield errors.splitlines()[-1]
        step = int(step * chance.uniform(2, 4))
        os.truncate(ballast, max(0, ballast.stat().st_size - step))
    ballast.unlink()


def trial(verb, disk, chance):
    seconds, (expected, _) = timed(finish, verb, prepare(verb, FOLDER / "undisturbed"))
    folder = prepare(verb, (disk or FOLDER) / "disturbed")
    faults = list(starved(verb, folder, chance) if disk else stopped(verb, folder, seconds, chance))
    found, left = finish(verb, folder)
    different = sorted(str(name) for name in {*expected, *found} if expected.get(name) != found.get(name))
    slowest = max((each for each in faults if isinstance(each, float)), default="")
    shutil.rmtree(folder)
    return verb, len(faults), slowest, len(expected), ", ".join(different) or "none", len(left)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("commands", nargs="*", default=list(COMMANDS))
    parser.add_argument("--disk", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    pl.read_parquet(data(SOURCES["philtrans"])).gather_every(10).write_parquet(SOURCE)
    dy.ingest(SOURCE, out=FOLDER / "corpus")
    rows = (trial(verb, options.disk, random.Random(f"{verb}{options.seed}")) for verb in options.commands)
    table(["command", "faults", "slowest Ctrl-C (s)", "files", "of which differ", "left half written"], rows)
