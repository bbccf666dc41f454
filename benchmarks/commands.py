"""Every command on a new corpus (cold), run again (warm), and as a call in a running Python, with peak memory.

    python commands.py [small] [medium] [large]

Commands run in the order shown, so `divergence` pays for tagging. Models must be on the machine already.
"""

import shutil
import sys

import polars as pl
from common import SCRATCH, SOURCES, command, data, table, timed

import diachrony as dy

JOBS = [
    ("info", [], {}),
    ("concordance", ["air"], {"limit": 25}),
    ("frequency", ["air"], {}),
    ("collocates", ["air"], {}),
    ("entropy", [], {}),
    ("divergence", [], {"unit": "word"}),
    ("divergence", [], {"unit": "lemma"}),
    ("divergence", [], {"unit": "pos3"}),
    ("compare", ["1770..1789", "1790..1809"], {}),
    ("term", ["current"], {}),
    ("topics", [], {}),
    ("vectors", [], {"word": "air"}),
    ("scan", [], {}),
]


def rows(source, corpus):
    cold, warm = (command("ingest", source, "--out", corpus) for _ in range(2))
    yield "ingest", *cold, *warm, timed(dy.ingest, source, out=corpus)[0]
    for verb, arguments, options in JOBS:
        flags = [word for name, value in options.items() for word in (f"--{name}", str(value))]
        cold, warm = (command(verb, corpus, *arguments, *flags) for _ in range(2))
        yield (
            " ".join([verb, *flags[: 2 * ("unit" in options)]]),
            *cold,
            *warm,
            timed(getattr(dy, verb), corpus, *arguments, **options)[0],
        )
    arguments = ["export", corpus, "--out", corpus.parent / "out.parquet", "--overwrite"]
    yield (
        "export",
        *command(*arguments),
        *command(*arguments),
        timed(dy.export, corpus, out=arguments[3], overwrite=True)[0],
    )


if __name__ == "__main__":
    print(f"--help takes {min(command('--help')[0] for _ in range(5)):.2f} s.\n")
    for size in sys.argv[1:] or ["small", "medium", "large"]:
        folder = SCRATCH / f"commands-{size}"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        source = data(SOURCES["rsc" if size == "large" else "philtrans"])
        if size == "small":
            pl.read_parquet(source).gather_every(10).write_parquet(source := folder / "source.parquet")
        table([size, "cold (s)", "GB", "warm (s)", "GB", "in Python (s)"], rows(source, folder / "corpus"))
