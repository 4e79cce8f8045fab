"""Names the work that can take long, so that whoever waits for it can be told."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

FIRST_LINE_SECONDS, LINE_SECONDS = 2.0, 10.0


@dataclass
class Activity:
    name: str
    unit: str
    total: int | None
    done: int = 0
    began: float = field(default_factory=time.monotonic)

    def __str__(self) -> str:
        of_total = f" of {self.total:,}" if self.total else ""
        counted = f"{self.done:,}{of_total} {self.unit}, " if self.done else ""
        return f"{self.name}: {counted}{time.monotonic() - self.began:.0f} s"


Show = Callable[[Activity], AbstractContextManager[object]]
_show: ContextVar[Show | None] = ContextVar("show", default=None)
_open: ContextVar[Activity | None] = ContextVar("open", default=None)


@contextmanager
def activity(name: str, unit: str = "", total: int | None = None) -> Iterator[None]:
    """Also a decorator. Inside another activity, it counts as part of that one."""
    if (show := _show.get()) is None or _open.get():
        yield
        return
    token = _open.set(current := Activity(name, unit, total))
    try:
        with show(current):
            yield
    finally:
        _open.reset(token)


def advance(n_done: int, unit: str) -> None:
    if (current := _open.get()) and current.unit == unit:
        current.done += n_done


@contextmanager
def shown_by(show: Show) -> Iterator[None]:
    token = _show.set(show)
    try:
        yield
    finally:
        _show.reset(token)


def in_lines(write: Callable[[str], None]) -> AbstractContextManager[None]:
    """Within it, an activity that lasts gets a line now and then."""

    @contextmanager
    def show(current: Activity) -> Iterator[None]:
        def tick(seconds: float) -> None:
            while not ended.wait(seconds):
                write(str(current))
                seconds = LINE_SECONDS

        ended = threading.Event()
        threading.Thread(target=tick, args=[FIRST_LINE_SECONDS], daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    return shown_by(show)


def printed(verbose: object) -> AbstractContextManager[None]:
    """For the `verbose` of the Python interface."""
    return in_lines(tell) if verbose is True else nullcontext()


def tell(message: object) -> None:
    with suppress(OSError, ValueError):  # a closed stream is no reason to lose a run
        print(message, file=sys.stderr)
