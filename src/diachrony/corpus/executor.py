"""The one way that work is spread: over local processes, or over a Dask cluster when one is in use."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from itertools import chain, islice
from typing import Any
from weakref import WeakSet
lazy from multiprocessing import resource_tracker

lazy import psutil
lazy from loky import cpu_count, get_reusable_executor
lazy from threadpoolctl import ThreadpoolController

from diachrony.errors import DiachronyError

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"], "1")
# loky restarts a worker that grows by 300 MB, which one that loads a pipeline or a model always does.
_ENVIRONMENT = {**_ONE_THREAD, "LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}
_workers: ContextVar[int | None] = ContextVar("workers", default=None)
_client: ContextVar[Any] = ContextVar("client", default=None)
_in_thread: ContextVar[bool] = ContextVar("in_thread", default=False)
_pools: WeakSet[Any] = WeakSet()


@contextmanager
def using(workers: int | None = None, scheduler: Any = None) -> Iterator[None]:
    """Run the jobs inside on `workers` cores, or on a Dask scheduler, given as its address or as a client."""
    if workers is not None and workers < 1:
        raise DiachronyError(f"--workers is {workers}, but must be at least 1.")
    client = _connect(scheduler) if isinstance(scheduler, str) else scheduler
    tokens = _workers.set(workers or _workers.get()), _client.set(client or _client.get())
    try:
        yield
    except KeyboardInterrupt:
        stop_workers()
        raise
    finally:
        _workers.reset(tokens[0])
        _client.reset(tokens[1])
        if client is not scheduler:
            client.close()


@contextmanager
def in_this_process() -> Iterator[None]:
    """For work inside a job, which must not hand out jobs of its own."""
    tokens = _workers.set(1), _client.set(None)
    try:
        yield
    finally:
        _workers.reset(tokens[0])
        _client.reset(tokens[1])


def stop_workers() -> None:
    while _pools:
        _pools.pop().shutdown(kill_workers=True)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise DiachronyError('--scheduler needs Dask. Install it with: pip install "dask[distributed]"') from None
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DiachronyError(f"No Dask scheduler answers at {address}: {error}") from None


def n_workers() -> int:
    """How many local cores are to be used."""
    return _workers.get() or cpu_count()


def on_cluster() -> bool:
    return _client.get() is not None


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it if it is killed."""

    def watch() -> None:
        # On Windows an orphan keeps its parent's number, so the parent itself is watched.
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _local_pool() -> Executor:
    pool = get_reusable_executor(n_workers(), initializer=_follow_parent, initargs=(os.getpid(),), env=_ENVIRONMENT)
    _pools.add(pool)
    if os.name == "posix":
        # The first job starts the workers. They inherit the mask, so Ctrl-C cannot reach one that is still starting.
        resource_tracker.ensure_running()  # Starting this lifts the mask, so it goes first.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            pool.submit(int)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
    return pool


def outcome_of[Outcome](future: Future[Outcome]) -> Outcome:
    """Wait in short spells. Once Polars is imported, Ctrl-C no longer interrupts a wait that has no end."""
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=0.1)
    return future.result()


def _in_order[Job, Outcome](
    executor: Executor, function: Callable[[Job], Outcome], jobs: Iterable[Job], ahead: int
) -> Iterator[Outcome]:
    pending: deque[Future[Outcome]] = deque()
    try:
        for job in jobs:
            pending.append(executor.submit(function, job))
            if len(pending) > ahead:
                yield outcome_of(pending.popleft())
        while pending:
            yield outcome_of(pending.popleft())
    finally:
        # loky fails to stop its workers if a cancelled job is waiting.
        for future in () if executor in _pools else pending:
            future.cancel()


def run[Job, Outcome](function: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[Outcome]:
    """`map` over worker processes. Outcomes keep their order, and only a few jobs are held at a time."""
    if client := _client.get():
        ahead = 2 * max(8, sum(client.nthreads().values()))
        yield from _in_order(client.get_executor(pure=False), function, jobs, ahead)
        return
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    if len(first) < 2 or n_workers() == 1:
        for job in chain(first, jobs):
            with _one_native_thread():
                outcome = function(job)
            yield outcome
        return
    try:
        yield from _in_order(_local_pool(), function, chain(first, jobs), 3 * n_workers())
    except BrokenExecutor as error:
        raise DiachronyError(
            "A worker process died, most often for want of memory. Finished work is kept: run the command again, "
            "with fewer --workers if it happens twice."
        ) from error


@lru_cache(maxsize=1)
def _native_pools(n_modules: int) -> Any:
    """Looking for the thread pools of BLAS and its like takes long, so it is done again only after an import."""
    return ThreadpoolController()


def _one_native_thread() -> Any:
    """As in a worker. Threads that share one product spin while they wait, and their number can change its rounding."""
    return _native_pools(len(sys.modules)).limit(limits=1)


def run_threads[Job, Outcome](function: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[Outcome]:
    """`map` over local threads, for jobs that share large arrays and release the interpreter's lock.

    A job that asks for threads of its own does that work itself.
    """
    if _in_thread.get():
        yield from map(function, jobs)
        return
    pool = ThreadPoolExecutor(n_workers(), initializer=_in_thread.set, initargs=(True,))
    with _one_native_thread(), pool:
        yield from _in_order(pool, function, jobs, 2 * n_workers())
