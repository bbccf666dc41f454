"""A whole study from files, beside the same study by an earlier release, and some commands on a busy machine.

    python study.py now [RELEASE] [busy]

RELEASE is the `src` folder of that release, as `git archive 3ce222f src` gives it.
Models must be on the machine already.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from common import SCRATCH, SOURCES, command, corpus, data, table


def study(folder, **environment):
    """Seconds until the first section that makes claims is written, and until the end."""
    words = [
        sys.executable,
        "-m",
        "diachrony",
        "study",
        data(SOURCES["philtrans"]),
        "--term=mercury",
        f"--out={folder}",
    ]
    started, first = time.perf_counter(), None
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, env=os.environ | environment) as process:
        while process.poll() is None:
            if first is None and any((folder / name / "timeline.csv").exists() for name in ("entropy", "lemmas")):
                first = time.perf_counter() - started
            time.sleep(0.05)
    assert process.returncode == 0
    return first, time.perf_counter() - started


def cold_and_warm(name, **environment):
    shutil.rmtree(folder := SCRATCH / "study", ignore_errors=True)
    return name, *study(folder, **environment), study(folder, **environment)[1]


def on_a_busy_machine(verb, *arguments):
    """Alone, and beside a program that takes one core."""
    path, times = corpus("philtrans").path, []
    for is_busy in (False, True):
        for made in ("models", "layers/usages", "layers/fits", "layers/parses"):
            shutil.rmtree(path / made, ignore_errors=True)
        with subprocess.Popen([sys.executable, "-c", f"while {is_busy}: pass"]) as other:
            try:
                times.append(command(verb, path, *arguments)[0])
            finally:
                other.kill()
    return verb, *times, times[1] / times[0]


if __name__ == "__main__":
    for name in sys.argv[1:]:
        if name == "busy":
            jobs = [("topics", "--iterations=300"), ("term", "mercury", "--max-usages=500")]
            table(["command", "alone (s)", "beside another (s)", "ratio"], (on_a_busy_machine(*job) for job in jobs))
        else:
            environment = {} if name == "now" else {"PYTHONPATH": str(Path(name).resolve())}
            table(["study", "first claims (s)", "cold (s)", "warm (s)"], [cold_and_warm(name, **environment)])
