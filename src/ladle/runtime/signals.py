"""What stops a job: Ctrl-C, a scheduler, a terminal that closes, or another thread."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_held: list[tuple[int, Any]] = []
_request: ContextVar[threading.Event | None] = ContextVar("request", default=None)


@contextmanager
def _handled(handler: Callable[..., Any], takes: Callable[[Any], bool]) -> Iterator[dict[int, Any]]:
    """Yield the handlers that were replaced. Only the main thread gets signals."""
    is_main = threading.current_thread() is threading.main_thread()
    before = {
        stop: signal.getsignal(stop) for stop in STOPS if is_main and takes(signal.getsignal(stop))
    }
    try:
        for stop in before:
            signal.signal(stop, handler)
        yield before
    finally:
        for stop, theirs in before.items():
            signal.signal(stop, theirs)


@contextmanager
def as_interrupts(received: list[int]) -> Iterator[None]:
    """Record each stop signal and raise KeyboardInterrupt, unless it has another handler."""

    def interrupt(stop: int, _: Any) -> None:
        received.append(stop)
        raise KeyboardInterrupt

    with _handled(interrupt, lambda theirs: theirs in (signal.SIG_DFL, signal.default_int_handler)):
        yield


@contextmanager
def ending_late() -> Iterator[None]:
    """Let a signal that would end the process interrupt the block first, so it can save."""
    received: list[int] = []
    try:
        with as_interrupts(received):
            yield
    finally:
        for stop in set(received) - {signal.SIGINT}:
            signal.raise_signal(stop)


class Cancelled(KeyboardInterrupt):
    """It is handled as Ctrl-C is, so a cancelled run keeps its work."""


@contextmanager
def cancelled_by(request: threading.Event | None) -> Iterator[None]:
    """Stop this thread's work at its next safe point, once another thread sets `request`."""
    token = _request.set(request)
    try:
        yield
    finally:
        _request.reset(token)


def stop_if_cancelled() -> None:
    if (request := _request.get()) and request.is_set():
        raise Cancelled


@contextmanager
def uninterrupted() -> Iterator[Callable[[], None]]:
    """Delay signals and cancelling until the block ends, or calls the function that it gets."""
    before: dict[int, Any] = {}
    request = _request.get()

    def deliver() -> None:
        if before and _held:
            (stop, frame), _held[:] = _held[0], []
            before[stop](stop, frame)

    def stop_if_asked() -> None:
        deliver()
        if request and request.is_set():
            raise Cancelled

    try:
        with (
            cancelled_by(None),
            _handled(lambda stop, frame: _held.append((stop, frame)), callable) as before,
        ):
            yield stop_if_asked
    finally:
        deliver()


def notes_on(interrupt: BaseException | None) -> list[str]:
    """Return an interrupt's notes, with those of any earlier one that it cut short."""
    if not isinstance(interrupt, KeyboardInterrupt):
        return []
    return [*notes_on(interrupt.__context__), *getattr(interrupt, "__notes__", ())]


def is_stop_waiting() -> bool:
    return bool(_held)
