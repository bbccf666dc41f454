"""A real Dask scheduler and two workers, on the loopback address."""

import json
import subprocess
import sys
import threading
import time

import pytest
from distributed import Client
from texts import ENCODER, papers

import diachrony as dy


@pytest.fixture
def cluster(tmp_path):
    dask, record = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard", "--scheduler-file", record]
    commands = [
        [*dask, "scheduler", "--port", "0", *local],
        *[[*dask, "worker", "--nthreads", "1", "--no-nanny", *local]] * 2,
    ]
    processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path) for command in commands]
    try:
        with Client(scheduler_file=str(record), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield json.loads(record.read_text())["address"], client, processes[1:]
    finally:
        for process in processes:
            process.kill()


def everything(folder, **where):
    corpus = dy.ingest(papers(0, 12), out=folder, **where)
    return [
        dy.divergence(corpus, shuffles=19, **where).timeline,
        dy.term(corpus, "current", model=ENCODER, shuffles=19, affinity_cap=0, heads=False, **where).timeline.select(
            "n_usages", "prt", "prt_p"
        ),
        dy.senses(corpus, "current", model=ENCODER, shuffles=19, **where).usages.select("id", "sense"),
        dy.topics(corpus, topics=4, iterations=30, seeds=2, shuffles=19, **where).topics,
        dy.vectors(corpus, epochs=1, **where).timeline,
    ]


def test_results_equal_the_local_ones_though_a_worker_is_killed(cluster, tmp_path):
    from polars.testing import assert_frame_equal

    address, client, workers = cluster

    def kill_a_worker_while_tagging():
        while not any(tmp_path.glob("remote/layers/tags")) or sum(map(len, client.processing().values())) < 2:
            time.sleep(0.01)
        workers[0].kill()

    threading.Thread(target=kill_a_worker_while_tagging, daemon=True).start()
    remote = everything(tmp_path / "remote", scheduler=address)
    assert workers[0].poll() is not None
    assert client.run(lambda: sys.modules.keys() >= {"spacy", "tokenizers", "numba"}).popitem()[1]
    for theirs, ours in zip(remote, everything(tmp_path / "local"), strict=True):
        assert_frame_equal(theirs, ours, rel_tol=1e-6)
