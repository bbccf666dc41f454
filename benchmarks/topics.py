"""Time to a given log-likelihood, beside tomotopy and MALLET on the same tokens and cores.

One function judges all from their topic assignments alone, fitting both priors to them. The target is the
lowest of the final values. MALLET takes part if it is on the PATH.

    python topics.py [TOPICS ...]
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import tomotopy
from common import CORES, corpus, table, timed
from scipy.optimize import minimize_scalar

from diachrony.analyses.topics import training
from diachrony.stats import gibbs

ITERATIONS, EVERY, BURN_IN = 500, 25, 200


def judge(words, documents, topics, k):
    by_word, by_document = (
        np.bincount(rows.astype(np.int64) * k + topics, minlength=(int(rows.max()) + 1) * k)
        .reshape(-1, k)
        .astype(np.float32)
        for rows in (words, documents)
    )
    alpha = gibbs.learn_alpha(by_document, np.full(k, 5 / k), 100)
    fit = minimize_scalar(
        lambda beta: -gibbs.log_likelihood(by_word, by_document, alpha, beta),
        bounds=(0.002, 0.2),
        method="bounded",
        options={"xatol": 1e-3},
    )
    return -fit.fun


def ours(tokens, ends, k, seed):
    gibbs.Sampler(tokens[:100], np.array([100]), int(tokens.max()) + 1, k, 0).sweep()
    seconds, sampler = timed(gibbs.Sampler, tokens, ends, int(tokens.max()) + 1, k, seed, threads=CORES)
    for _ in range(ITERATIONS // EVERY):
        seconds += timed(lambda: [training.advance(sampler, BURN_IN) for _ in range(EVERY)])[0]
        yield seconds, judge(sampler.words, sampler.documents, sampler.topics, k)


def with_tomotopy(tokens, ends, k, seed):
    model = tomotopy.LDAModel(k=k, alpha=5 / k, eta=0.01, seed=seed)
    model.burn_in, model.optim_interval, seconds = BURN_IN, 10, 0.0
    for part in np.split(tokens, ends[:-1]):
        model.add_doc(part.astype(str).tolist())
    model.train(0, workers=CORES)
    words = np.concatenate([np.array(each.words) for each in model.docs])
    for _ in range(ITERATIONS // EVERY):
        seconds += timed(model.train, EVERY, workers=CORES)[0]
        yield seconds, judge(words, owners(ends), np.concatenate([each.topics for each in model.docs]), k)


def with_mallet(tokens, ends, k, seed):
    """One run saves its states to be judged, and a second, which saves nothing, is timed from its tenth iteration."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in.txt").write_text(
            "".join(f"{n} x {' '.join(map(str, part))}\n" for n, part in enumerate(np.split(tokens, ends[:-1])))
        )
        subprocess.run(
            [
                "mallet",
                "import-file",
                "--input",
                folder / "in.txt",
                "--output",
                folder / "in",
                "--keep-sequence",
                "--token-regex",
                r"\S+",
            ],
            check=True,
        )
        options = {
            "input": folder / "in",
            "num-topics": k,
            "num-iterations": ITERATIONS,
            "num-threads": CORES,
            "random-seed": seed + 1,
        }
        options |= {"optimize-interval": 10, "optimize-burn-in": BURN_IN, "show-topics-interval": 0}
        train = [
            "mallet",
            "train-topics",
            *(str(word) for name, value in options.items() for word in (f"--{name}", value)),
        ]
        subprocess.run(
            [*train, "--output-state", folder / "state", "--output-state-interval", str(2 * EVERY)],
            check=True,
            capture_output=True,
        )
        with subprocess.Popen(train, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
            clock = {
                int(found[1]): time.perf_counter()
                for line in process.stderr
                if (found := re.match(r"<(\d+)> LL", line))
            }
        for iteration in range(2 * EVERY, ITERATIONS + 1, 2 * EVERY):
            state = pl.read_csv(
                folder / f"state.{iteration}", separator=" ", comment_prefix="#", has_header=False
            ).to_numpy()
            yield clock[iteration] - clock[10], judge(*(state[:, column].astype(np.int64) for column in (3, 0, 5)), k)


def owners(ends):
    return np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))


def race(tokens, ends, k, seed):
    runs = (ours, with_tomotopy, with_mallet) if shutil.which("mallet") else (ours, with_tomotopy)
    traces = [np.array(list(run(tokens, ends, k, seed))) for run in runs]
    target = min(trace[:, 1].max() for trace in traces)
    times = [float(np.interp(target, np.maximum.accumulate(trace[:, 1]), trace[:, 0])) for trace in traces]
    rates = [len(tokens) * ITERATIONS / trace[-1, 0] / 1e6 for trace in traces]
    return (
        k,
        seed,
        f"{target:.3f}",
        *[*times, ""][:3],
        min(times[1:]) / times[0],
        " / ".join(f"{rate:.0f}" for rate in rates),
        " / ".join(f"{trace[-1, 1]:.3f}" for trace in traces),
    )


if __name__ == "__main__":
    texts = corpus("philtrans").between(1780, 1809)
    tokens, ends, _ = training.in_parts(texts, "word", training.model_words(texts, "word", 5, ()))
    print(f"{len(tokens):,} tokens in {len(ends):,} parts, {ITERATIONS} iterations\n")
    headings = [
        "topics",
        "seed",
        "target",
        "Diachrony (s)",
        "tomotopy (s)",
        "MALLET (s)",
        "lead",
        "million tokens/s",
        "final log-likelihood",
    ]
    table(headings, (race(tokens, ends, int(k), seed) for k in sys.argv[1:] or (30, 200, 1000) for seed in range(3)))
