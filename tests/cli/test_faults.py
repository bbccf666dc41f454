"""Commands that are killed, run out of disk or run at once leave a corpus that gives the undisturbed result."""

import os
import random
import re
import signal
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from texts import ENCODER, papers

import diachrony as dy
from diachrony.cli import main

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="These use POSIX signals and limits")
# Each long command, and what it writes once it is under way.
COMMANDS = {
    "divergence": (["divergence", "--unit", "pos3", "--shuffles", 19], "layers/tags/*/[0-9a-f]*"),
    "term": (
        ["term", "current", "--model", ENCODER, "--shuffles", 19, "--affinity-cap", 0, "--no-heads"],
        "layers/usages/*/[0-9a-f]*",
    ),
    "topics": (["topics", "--topics", 4, "--iterations", 1500, "--shuffles", 19], "models/topics/*"),
    "vectors": (["vectors", "--epochs", 15, "--period", 10], "layers/vectors/*/period-*"),
}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("source") / "papers.parquet"
    papers(0, 14).write_parquet(path)
    return path


@pytest.fixture(scope="module")
def undisturbed(source, tmp_path_factory):
    return dy.ingest(source, out=tmp_path_factory.mktemp("undisturbed"))


def under_way(process, folder, pattern):
    while process.poll() is None and not any(folder.glob(pattern)):
        time.sleep(0.005)
    return psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []


def all_end(workers, seconds=5):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in workers):
                return True
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.05)
    return False


def printed(process, corpus):
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return output.replace(str(corpus), "")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_killed_command_keeps_its_work_and_ends_the_same(name, source, undisturbed, tmp_path, start):
    (verb, *options), pattern = COMMANDS[name]
    corpus = dy.ingest(source, out=tmp_path).path
    process = start(verb, corpus, *options)
    workers = under_way(process, corpus, pattern)
    time.sleep(random.Random(name).random() / 4)
    process.kill()
    assert all_end(workers)
    finished = {path: path.stat().st_ino for path in corpus.glob(pattern)}
    again, reference = start(verb, corpus, *options), start(verb, undisturbed.path, *options)
    assert printed(again, corpus) == printed(reference, undisturbed.path)
    assert finished and all(path.stat().st_ino == inode for path, inode in finished.items())


def test_a_killed_ingest_resumes(source, undisturbed, tmp_path, start):
    process = start("ingest", source, "--out", tmp_path, "--workers", 1)
    under_way(process, tmp_path, "shards/[0-9a-f]*")
    process.kill()
    process.wait()
    finished = {path: path.stat().st_mtime_ns for path in tmp_path.glob("shards/[0-9a-f]*")}
    assert dy.ingest(source, out=tmp_path).identity == undisturbed.identity
    assert finished and all(path.stat().st_mtime_ns == stamp for path, stamp in finished.items())


@pytest.mark.parametrize("moment", ["as they start", "as they work"])
def test_ctrl_c_stops_all_workers(moment, source, tmp_path, start):
    corpus = dy.ingest(source, out=tmp_path).path
    process = start("vectors", corpus, "--epochs", 1000, "--workers", 2, start_new_session=True)
    while len(workers := psutil.Process(process.pid).children()) < 3 and process.poll() is None:
        time.sleep(0.005)
    if moment == "as they work":
        workers = under_way(process, corpus, "layers/vectors/*")
        time.sleep(1)
    os.killpg(process.pid, signal.SIGINT)
    errors = process.communicate(timeout=10)[1]
    assert process.returncode == 130 and "Traceback" not in errors and all_end(workers)


def test_ctrl_c_stops_the_explorer_in_the_middle_of_a_job(source, tmp_path, start):
    corpus = dy.ingest(source, out=tmp_path).path
    process = start("explore", corpus, "--port", 0, "--no-browser", "--workers", 2, start_new_session=True)
    address = re.search(r"http\S+", process.stdout.readline())[0].replace("/?", "/words?period=10&")
    with ThreadPoolExecutor(1) as browser:
        browser.submit(urllib.request.urlopen, address)
        workers = []
        while len(workers) < 2 and process.poll() is None:
            workers = [each for each in psutil.Process(process.pid).children() if "--process-name" in each.cmdline()]
        # Held still, they stand for a job of any length.
        for worker in workers:
            worker.suspend()
    os.killpg(process.pid, signal.SIGINT)
    assert not process.communicate(timeout=10)[1] and process.returncode == 0 and all_end(workers)


def test_a_full_disk_gets_a_message_and_loses_nothing(source, undisturbed, tmp_path, start):
    import resource

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    first = dy.ingest(papers(0, 14).head(5), out=tmp_path)
    process = start("ingest", source, "--out", tmp_path, "--workers", 1, preexec_fn=no_room)
    errors = process.communicate()[1]
    assert process.returncode == 1 and "could not be read or written" in errors and "Traceback" not in errors
    assert dy.open(tmp_path).identity == first.identity
    assert dy.ingest(source, out=tmp_path).identity == undisturbed.identity


SMALL = {
    "divergence": ["--unit", "pos3", "--shuffles", 19],
    "term": ["current", "--model", ENCODER, "--shuffles", 19, "--affinity-cap", 0, "--no-heads"],
    "adapt": ["--model", ENCODER, "--epochs", 2, "--to", 1755],
    "topics": ["--topics", 2, "--iterations", 20, "--shuffles", 19],
    "vectors": ["--epochs", 1, "--period", 20],
}


@pytest.mark.parametrize("verb", SMALL)
def test_a_command_that_runs_out_of_room_at_each_file_ends_the_same(verb, tmp_path, capsys):
    import resource

    if verb == "adapt":
        pytest.importorskip("torch")

    def run(folder, room):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room or before[0], before[1]))
        try:
            return main(
                list(map(str, [verb, folder / "corpus", *SMALL[verb], "--workers", 1, "--out", folder / "out"]))
            )
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    roomy, tight = (dy.ingest(papers(0, 1), out=tmp_path / name / "corpus").path.parent for name in ("roomy", "tight"))
    assert run(roomy, None) == 0
    room = 100
    while run(tight, room):
        assert "could not be read or written: File too large" in capsys.readouterr().err
        room *= 30
    assert room > 100 and not list(tight.rglob("*.unfinished*"))
    for path in [*roomy.glob("out/*.csv"), *roomy.glob("out/*.safetensors")]:
        assert path.read_bytes() == (tight / "out" / path.name).read_bytes()


def test_what_a_killed_writer_left_is_cleared_and_a_living_one_is_let_be(undisturbed, tmp_path):
    program = (
        "import pathlib, sys; from diachrony.corpus.store.files import atomically\n"
        "with atomically(pathlib.Path(sys.argv[1])) as temporary: temporary.touch(); print(flush=True); input()"
    )
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    killed, living = (subprocess.Popen([sys.executable, "-c", program, tmp_path / name], **streams) for name in "ab")
    assert killed.stdout.readline() and living.stdout.readline()
    killed.kill()
    killed.communicate()
    dy.export(undisturbed, out=tmp_path / "c.csv")
    living.communicate(b"\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b", "c.csv"]


def test_two_commands_at_once(source, undisturbed, tmp_path, start):
    for arguments in (["ingest", source, "--out", tmp_path], ["frequency", tmp_path, "lemma:be"]):
        outputs = [printed(process, tmp_path) for process in [start(*arguments), start(*arguments)]]
    assert outputs[0] == outputs[1] == printed(start("frequency", undisturbed.path, "lemma:be"), undisturbed.path)
