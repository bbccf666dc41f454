"""Every command on a new corpus (cold), run again (warm), and as a call in a running Python, with peak memory.

    python commands.py [small] [medium] [large] [demo]

Commands run in the order shown, and each uses what those before it stored. Models must be on the machine already.
"""

import re
import shutil
import subprocess
import sys
import time

import polars as pl
import psutil
from common import SCRATCH, SOURCES, TINY_ENCODER, command, data, table, timed
from explorer import fetch

import diachrony as dy


def jobs(source, folder):
    corpus = folder / "corpus"
    yield "ingest", [source], {"out": corpus}
    yield "info", [corpus], {}
    yield "spellings", [corpus], {}
    yield "concordance", [corpus, "air"], {"limit": 25}
    yield "frequency", [corpus, "air"], {}
    yield "collocates", [corpus, "air"], {}
    yield "entropy", [corpus], {}
    for unit in ("word", "lemma", "pos3"):
        yield "divergence", [corpus], {"unit": unit}
    yield "style", [corpus], {}
    yield "compare", [corpus, "1770..1789", "1790..1809"], {}
    yield "term", [corpus, "mercury"], {}
    yield "senses", [corpus, "mercury"], {}
    yield "adapt", [corpus], {"model": TINY_ENCODER, "term": "phlogiston", "epochs": 1, "out": folder / "adapted"}
    yield "topics", [corpus], {}
    yield "vectors", [corpus], {"word": "air"}
    yield "scan", [corpus], {}
    yield "export", [corpus], {"out": folder / "texts.parquet", "overwrite": True}
    yield "study", [corpus], {"term": "mercury", "out": folder / "study"}
    yield "repeat", [folder / "study" / "lemmas"], {"out": folder / "again"}


def explored(corpus):
    """Seconds from the command to its first page, and its memory then."""
    started = time.perf_counter()
    words = [sys.executable, "-m", "diachrony", "explore", corpus, "--port", "0", "--no-browser"]
    with psutil.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            fetch(re.search(r"http\S+", server.stdout.readline())[0], "overview?period=10")
            return time.perf_counter() - started, server.memory_info().rss / 1e9
        finally:
            server.terminate()


def row(verb, arguments, options):
    flags = [f"--{name}" + ("" if value is True else f"={value}") for name, value in options.items()]
    cold, warm = (command(verb, *arguments, *flags) for _ in range(2))
    # The first call pays for the imports. `repr` asks for the findings, which some results leave until then.
    in_python = [timed(lambda: repr(getattr(dy, verb)(*arguments, **options)))[0] for _ in range(2)][-1]
    return " ".join([verb, *flags[: "unit" in options]]), *cold, *warm, in_python


def rows(size, folder):
    if size == "demo":
        yield row("demo", [], {"out": folder / "demo"})
        return
    source = data(SOURCES["rsc" if size == "large" else "philtrans"])
    if size == "small":
        pl.read_parquet(source).gather_every(10).write_parquet(source := folder / "source.parquet")
    yield from (row(*job) for job in jobs(source, folder))
    yield "explore", "", "", *explored(folder / "corpus"), ""


if __name__ == "__main__":
    print(f"--help takes {min(command('--help')[0] for _ in range(5)):.2f} s.\n")
    for size in sys.argv[1:] or ["small", "medium", "large", "demo"]:
        folder = SCRATCH / f"commands-{size}"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        table([size, "cold (s)", "GB", "warm (s)", "GB", "in Python (s)"], rows(size, folder))
