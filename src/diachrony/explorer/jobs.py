"""Work in the background: each job has a thread, reports its progress, and stops at its next step when cancelled."""

import threading
import traceback
from collections.abc import Callable
from contextvars import copy_context
from typing import Any

from diachrony.corpus.executor import stop_workers
from diachrony.errors import DiachronyError
from diachrony.explorer.address import Address
from diachrony.progress import listening

_MOST_KEPT = 6
_unfinished: set[Job] = set()


class Cancelled(Exception):
    pass


class Job:
    """`state` is what the work rests on. Once the user has had to wait, it has the `address` of its page."""

    def __init__(self, work: Callable[[], Any], name: str = "", title: str = "", state: object = None) -> None:
        self.name, self.title, self.state = name, title, state
        self.address: Address | None = None
        self.messages: list[str] = []
        self.outcome: Any = None
        self.error: str | None = None
        self.cancelled = False
        self._tasks: dict[str, tuple[int, int | None]] = {}
        self.ended = threading.Event()
        _unfinished.add(self)
        threading.Thread(target=copy_context().run, args=(self._run, work), daemon=True).start()

    def _run(self, work: Callable[[], Any]) -> None:
        try:
            with listening(self):
                self.outcome = work()
        except Cancelled:
            pass
        except (DiachronyError, OSError) as error:
            self.error = str(error)
        except Exception as error:
            if not self.cancelled:
                traceback.print_exc()
            self.error = f"This went wrong inside Diachrony ({type(error).__name__}). The terminal has the details."
        _unfinished.discard(self)
        self.ended.set()

    @property
    def running(self) -> bool:
        return not (self.ended.is_set() or self.cancelled)

    @property
    def progress(self) -> dict[str, Any]:
        """The task that was last heard of, or between tasks the last message."""
        between = (self.messages or ["Working"])[-1].removesuffix(" ..."), (0, None)
        task, (done, total) = [between, *self._tasks.copy().items()][-1]
        return {"task": task, "done": done, "total": total}

    def say(self, message: str) -> None:
        if self.cancelled:
            raise Cancelled
        self.messages.append(message)

    def advance(self, task: str, done: int, total: int | None) -> None:
        self._tasks.pop(task, None)
        if done != total:
            if self.cancelled:
                raise Cancelled
            self._tasks[task] = done, total


def completed[T](work: Callable[[], T]) -> T:
    """Do some work as a job, so that it stops with the explorer, and wait for it."""
    job = Job(work)
    job.ended.wait()
    if job.error or job.cancelled:
        raise DiachronyError(job.error or "The explorer is stopping.")
    return job.outcome


def stop_all() -> None:
    """Cancel every job and wait for it. A thread that is inside PyTorch when Python exits aborts the process."""
    jobs = list(_unfinished)
    for job in jobs:
        job.cancelled = True
    for job in jobs:
        while not job.ended.wait(0.1):
            stop_workers()


class Jobs:
    """Jobs by name. A finished one is kept until its page has been shown."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def get(self, name: str) -> Job | None:
        return self._jobs.get(name)

    def start(self, name: str, title: str, work: Callable[[], Any], state: object = None) -> Job:
        """The job with this name. It is started unless it is there already, for the same `state`."""
        with self._lock:
            if name in self._jobs and self._jobs[name].state != state:
                self._jobs.pop(name).cancelled = True
            if name not in self._jobs:
                self._jobs[name] = Job(work, name, title, state)
            started = self._jobs[name]
            ended = [each for each, job in self._jobs.items() if job.ended.is_set() and job is not started]
            for old in ended[:-_MOST_KEPT]:
                del self._jobs[old]
            return started

    def cancel(self, name: str) -> None:
        if (job := self.get(name)) and job.running:
            job.cancelled = True

    def forget(self, name: str) -> None:
        """Drop a job unless it is running. One that was cancelled is first left to finish its step."""
        if (job := self.get(name)) and not job.running:
            job.ended.wait()
            with self._lock:
                if self._jobs.get(name) is job:
                    del self._jobs[name]

    def announced(self) -> list[dict[str, Any]]:
        """What pages show of each job."""
        with self._lock:
            jobs = [job for job in self._jobs.values() if job.address and not job.cancelled]
        return [
            {"name": job.name, "title": job.title, "address": str(job.address), "running": job.running}
            | {"failed": bool(job.error), "messages": job.messages, **job.progress}
            for job in jobs
        ]
