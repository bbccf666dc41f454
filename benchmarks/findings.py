"""A trial of when and why: do intervals hold a planted step, and is a planted shift of the mix told from a change?

    python findings.py [VERB...]

A run is 120 real passages dated 1800-1859, as in headlines.py. Steps come in a random year, inside the periods. Each
run's outcome is kept in the scratch folder. Delete `findings` there to start anew.
"""

import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import designs
import numpy as np
from common import CORES, SCRATCH, table
from headlines import DONORS, ENCODER, MEAN_LENGTH, N_TEXTS, PLANTED_QUERY, TERM, pools

import diachrony as dy
from diachrony.inference.claims import VERDICTS

# For each verb, the runs of each kind, and the sizes of a slight and of a plain step (see SHARES in headlines.py).
STEPS = {
    "frequency": (200, 0.015, 0.06),
    "topics": (40, 0.1, 0.5),
    "term": (20, 0.15, 1.0),
    "scan": (8, 0.5, 1.0),
}
MIXES = {"frequency": 100, "divergence": 30, "compare": 30, "entropy": 30, "topics": 20, "term": 8, "scan": 4}
SIZES, CASES = ("slight", "plain"), ("mix", "mix and change", "change alone")
# In a trial of the mix, the word that takes over from `DONORS` in both groups.
NEWCOMER = "whereupon"


def analyse(verb, corpus, query, number, **options):
    options |= {"seed": number, "workers": 1}
    if verb == "frequency":
        return dy.frequency(corpus, query, period=10, **options)
    if verb == "divergence":
        return dy.divergence(corpus, unit="word", **options)
    if verb == "compare":
        return dy.compare(corpus, f"year<{designs.MIDDLE}", f"year>={designs.MIDDLE}", unit="word", **options)
    if verb == "entropy":
        return dy.entropy(corpus, period=10, **options)
    if verb == "topics":
        return dy.topics(corpus, topics=20, iterations=250, period=10, **options)
    options |= {"model": ENCODER, "shuffles": 999, "period": 10}
    if verb == "term":
        return dy.term(corpus, TERM, max_usages=600, heads=False, affinity_cap=0, **options)
    return dy.scan(corpus, words=[TERM], usages=100, **options)


def leading(result, verb):
    claims = result.claims.filter(subject=TERM) if verb == "scan" else result.claims
    return claims.row(0, named=True) if claims.height else {"verdict": "untestable"}


def step(verb, size, number, folder):
    random = np.random.default_rng([1, SIZES.index(size), number])
    year, share = int(random.integers(1812, 1849)), STEPS[verb][1 + SIZES.index(size)]
    texts = designs.dated(pools()[0], designs.DESIGNS[number % 3], N_TEXTS, MEAN_LENGTH, random)
    if verb in ("term", "scan"):
        texts = designs.with_takeover(texts, "step", TERM, DONORS, share, random, year)
    else:
        texts = designs.with_other_text(texts, "step", pools()[1], share, random, year)
    claim = leading(
        analyse(verb, dy.ingest(designs.as_sources(texts), out=folder, workers=1), PLANTED_QUERY, number), verb
    )
    return {"year": year, **claim}


def mix(verb, case, number, folder):
    random = np.random.default_rng([2, CASES.index(case), number])
    texts = designs.mixed(pools(), N_TEXTS, MEAN_LENGTH, random, shifts=case != "change alone")
    if case != "mix" and verb in ("term", "scan"):
        texts = designs.with_takeover(texts, "step", TERM, DONORS, 0.5, random)
    elif case != "mix" and verb == "entropy":
        texts = designs.with_takeover(texts, "step", "the", (), 0.08, random)
    elif case != "mix" and verb == "topics":
        texts = designs.with_other_text(texts, "step", pools()[1], 0.5, random)
    elif case != "mix":
        texts = designs.with_takeover(texts, "step", NEWCOMER, DONORS, 0.5, random)
    corpus = dy.ingest(designs.as_sources(texts), out=folder, workers=1)
    query = PLANTED_QUERY if case == "mix" else f"{PLANTED_QUERY}|{NEWCOMER}"
    results = [analyse(verb, corpus, query, number, adjust=field) for field in (None, "venue")]
    return [min(result.claims["verdict"], key=VERDICTS.index) for result in results]


def file_of(verb, kind, number):
    return SCRATCH / "findings" / f"{verb}-{kind}-{number}.json"


def run(job):
    with tempfile.TemporaryDirectory() as folder:
        outcome = (step if job[1] in SIZES else mix)(*job, folder)
    file_of(*job).write_text(json.dumps(outcome))


def jobs(verbs):
    for verb in verbs:
        yield from ((verb, size, number) for size in SIZES for number in range(STEPS.get(verb, [0])[0]))
        yield from ((verb, case, number) for case in CASES for number in range(MIXES[verb]))


def outcomes(verb, kind):
    return [json.loads(file_of(*job).read_text()) for job in jobs([verb]) if job[1] == kind]


def report(verbs):
    rows = []
    for verb, size in ((verb, size) for verb in verbs if verb in STEPS for size in SIZES):
        runs = outcomes(verb, size)
        found = [each for each in runs if each["verdict"] == "change" and each["date"]]
        inside = sum(each["date_low"] <= each["year"] <= each["date_high"] for each in found)
        width = np.median([each["date_high"] - each["date_low"] for each in found] or [np.nan])
        n_steps = sum(each["shape"] == "step" for each in found)
        rows.append([verb, size, f"{len(found)} of {len(runs)}", inside, n_steps, f"{width:.0f}"])
    table(["verb", "step", "found", "within the interval", "called a step", "median width (years)"], rows)
    rows = []
    for verb in verbs:
        alone, both, change = (np.array(outcomes(verb, case)) for case in CASES)
        counts = [alone[:, 0] == "mix", *(each == "change" for each in (*alone.T, *both.T, change[:, 0]))]
        rows.append([verb, len(alone), *(int(each.sum()) for each in counts)])
    headings = ["shift: `mix`", "shift: `change`", "adjusted", "shift and change: `change`", "adjusted", "change alone"]
    table(["verb", "runs", *headings], rows)


if __name__ == "__main__":
    chosen = sys.argv[1:] or list(MIXES)
    (SCRATCH / "findings").mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(CORES, get_context("spawn")) as pool:
        list(pool.map(run, [job for job in jobs(chosen) if not file_of(*job).exists()]))
    report(chosen)
