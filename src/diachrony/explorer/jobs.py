"""Work in the background: each job has a thread, reports its progress, and stops at its next step when cancelled."""

import threading
import traceback
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextvars import copy_context
from typing import Any

from diachrony.corpus.executor import stop_workers
from diachrony.errors import DiachronyError
from diachrony.progress import listening

_MOST_KEPT = 40
_unfinished: set[Job] = set()


class Cancelled(Exception):
    pass


class Job:
    def __init__(self, title: str, address: str, work: Callable[[], Any]) -> None:
        self.title, self.address = title, address
        self.outcome: Any = None
        self.error: str | None = None
        self.cancelled = False
        self.progress: dict[str, Any] = {"task": "Working", "done": 0, "total": None}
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

    def say(self, message: str) -> None:
        self.advance(message, 0, None)

    def advance(self, task: str, done: int, total: int | None) -> None:
        if self.cancelled and done != total:
            raise Cancelled
        self.progress = (
            {"task": task, "done": done, "total": total}
            if done != total
            else {"task": "Working", "done": 0, "total": None}
        )


def stop_all() -> None:
    """Cancel every job and wait for it. A thread that is inside PyTorch when Python exits aborts the process."""
    jobs = list(_unfinished)
    for job in jobs:
        job.cancelled = True
    for job in jobs:
        while not job.ended.wait(0.1):
            stop_workers()


class Jobs:
    """Jobs by key. Finished ones are kept for a while, so that going back to a page costs nothing."""

    def __init__(self) -> None:
        self._jobs: OrderedDict[Hashable, Job] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Job | None:
        return self._jobs.get(key)

    def start(self, key: Hashable, title: str, address: str, work: Callable[[], Any]) -> Job:
        """The job with this key, which is started unless it is there already."""
        with self._lock:
            if key not in self._jobs:
                self._jobs[key] = Job(title, address, work)
            self._jobs.move_to_end(key)
            for old in [each for each, job in self._jobs.items() if not job.running][:-_MOST_KEPT]:
                del self._jobs[old]
            return self._jobs[key]

    def forget(self, key: Hashable | None = None) -> None:
        """Drop one job that is not running, or all such."""
        with self._lock:
            for each in [each for each, job in self._jobs.items() if not job.running and key in (None, each)]:
                del self._jobs[each]

    def running(self) -> list[Job]:
        with self._lock:
            return [job for job in self._jobs.values() if job.running]
