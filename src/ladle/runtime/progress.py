"""One stream of events, from reading to the report, for whoever waits for the work."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ladle.locales import Message
from ladle.runtime.signals import stop_if_cancelled

FIRST_LINE_SECONDS = 2.0  # quicker work needs no line in a log
LINE_SECONDS = 10.0  # between later lines, so that a log stays short


class Event(NamedTuple):
    """An activity `began`, `advanced` or `ended`; the chain `swept`; or there is a `note`."""

    kind: Literal["began", "advanced", "ended", "swept", "note"]
    stage: str  # the name of the activity or the phase, or the text of the note
    done: int = 0
    total: int | None = None
    unit: str = ""
    log_joint: float | None = None

    def __str__(self) -> str:
        of_total = f" of {self.total:,}" if self.total else ""
        return f"{self.stage}: {self.done:,}{of_total} {self.unit}" if self.done else self.stage


Listener = Callable[[Event], None]


@dataclass
class _Activity:
    latest: Event


_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())
_current: ContextVar[_Activity | None] = ContextVar("current", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Pass the events of this thread's work in the block to `listener`."""
    token = _listeners.set((*_listeners.get(), listener))
    try:
        yield
    finally:
        _listeners.reset(token)


def _send(event: Event) -> None:
    for listener in _listeners.get():
        listener(event)


@contextmanager
def activity(name: str, unit: str = "", total: int | None = None) -> Iterator[None]:
    """Work that can take seconds; also a decorator. Work inside it counts as part of it."""
    stop_if_cancelled()
    if _current.get():
        yield
        return
    token = _current.set(current := _Activity(Event("began", name, 0, total, unit)))
    try:
        _send(current.latest)
        yield
    finally:
        _current.reset(token)
        _send(current.latest._replace(kind="ended"))


def advance(n_done: int, unit: str) -> None:
    stop_if_cancelled()
    if (current := _current.get()) and current.latest.unit == unit:
        current.latest = current.latest._replace(kind="advanced", done=current.latest.done + n_done)
        _send(current.latest)


def swept(stage: str, done: int, total: int, log_joint: float | None = None) -> None:
    """Report `done` of at most `total` sweeps, with the log joint if it has just been computed."""
    if not _current.get():
        _send(Event("swept", stage, done, total, "sweeps", log_joint))


def note(text: Message) -> None:
    _send(Event("note", text))


class LineWriter:
    """A listener for logs: a line for each tenth of the sweeps, and now and then for slow work."""

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write, self._ended = write, threading.Event()
        self._latest = self._first_sweep = self._last_sweep = Event("ended", "")
        self._began, self._tenths = 0.0, 0

    def __call__(self, event: Event) -> None:
        if event.kind == "note":
            self._write(event.stage)
            return
        self._latest = event
        if event.kind == "began":
            self._ended = threading.Event()
            threading.Thread(target=self._tick, args=[self._ended], daemon=True).start()
        elif event.kind == "ended":
            self._ended.set()
        elif event.kind == "swept":
            before, self._last_sweep = self._last_sweep, event
            if event.total != before.total or event.done < before.done:
                self._first_sweep, self._began, self._tenths = event, time.monotonic(), 0
            self._write_sweeps(event, event.total or 1)

    def _write_sweeps(self, event: Event, total: int) -> None:
        if (tenths := 10 * event.done // total) <= self._tenths:
            return
        self._tenths, line = tenths, f"{event.stage}: sweep {event.done:,} of {total:,}"
        if event.log_joint is not None:
            line += f", log joint {event.log_joint:,.0f}"
        pace = (time.monotonic() - self._began) / max(1, event.done - self._first_sweep.done)
        left = round(pace * (total - event.done))
        self._write(f"{line}, {left} s left" if left else line)

    def _tick(self, ended: threading.Event) -> None:
        began, seconds = time.monotonic(), FIRST_LINE_SECONDS
        while not ended.wait(seconds):
            self._write(f"{self._latest} ({time.monotonic() - began:.0f} s)")
            seconds = LINE_SECONDS


@contextmanager
def shown(verbose: bool | Listener) -> Iterator[None]:
    """Show progress for `verbose`: True prints lines, and a function gets the sweeps' events."""

    def pass_on(event: Event) -> None:
        if callable(verbose) and event.kind == "swept":
            verbose(event)

    with listening(LineWriter(_print) if verbose and not callable(verbose) else pass_on):
        yield


def _print(line: str) -> None:
    with suppress(OSError, ValueError):  # a closed stream is no reason to lose a run
        print(line, file=sys.stderr)
