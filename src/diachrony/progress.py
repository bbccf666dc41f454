"""Progress of long jobs. It goes to standard error unless a listener takes it."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress, TaskID


class Listener(Protocol):
    """Hears of progress. Raising from either method stops the job."""

    def say(self, message: str) -> None: ...

    def advance(self, task: str, done: int, total: int | None) -> None:
        """`done == total` ends the task."""


class Terminal:
    """Shows a bar for each task that lasts over a second, or a line now and then when there is no terminal."""

    def __init__(self) -> None:
        self._bars: Progress | None = None
        self._shown: dict[str, TaskID] = {}
        self._next_line: dict[str, float] = {}

    def _display(self) -> Progress:
        if self._bars is None:
            self._bars = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
        return self._bars

    def say(self, message: str) -> None:
        self._display().console.print(message, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def advance(self, task: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if done == total:
            self._next_line.pop(task, None)
            if task in self._shown:
                self._display().remove_task(self._shown.pop(task))
                if not self._shown:
                    self._display().stop()
        elif now >= self._next_line.setdefault(task, now + 1):
            self._show(task, done, total, now)

    def _show(self, task: str, done: int, total: int | None, now: float) -> None:
        bars = self._display()
        if not (bars.console.is_terminal or bars.console.is_jupyter):
            self._next_line[task] = now + 20
            self.say(f"{task}: {done:,}" + (f" of {total:,}" if total else ""))
            return
        if task not in self._shown:
            bars.start()
            self._shown[task] = bars.add_task(escape(task), total=total)
        bars.update(self._shown[task], completed=done)


class Silent:
    """For the steps of a job that reports its own progress."""

    def say(self, message: str) -> None:
        pass

    def advance(self, task: str, done: int, total: int | None) -> None:
        pass


_TERMINAL = Terminal()
_listener: ContextVar[Listener] = ContextVar("listener", default=_TERMINAL)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send this thread's progress to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def say(message: str) -> None:
    _listener.get().say(message)


def track[T](items: Iterable[T], task: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, reporting each as one step of `task`."""
    listener, done = _listener.get(), 0
    try:
        listener.advance(task, 0, total)
        for done, item in enumerate(items, 1):
            yield item
            listener.advance(task, done, total)
    finally:
        if done != total:
            listener.advance(task, done, done)


def duration(seconds: float) -> str:
    """A rough length of time, in words."""
    if seconds < 50:
        return "under a minute"
    if seconds < 90:
        return "about a minute"
    return f"about {seconds / 60:.0f} minutes" if seconds < 5400 else f"about {seconds / 3600:.1f} hours"
