"""The signals that stop a job: Ctrl-C, and those of schedulers and of a terminal that closes."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_held: list[tuple[int, Any]] = []


@contextmanager
def _handled(handler: Callable[..., Any], takes: Callable[[Any], bool]) -> Iterator[dict[int, Any]]:
    """Yields the handlers that were replaced. Only the main thread gets signals."""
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
    """Each raises KeyboardInterrupt, and is noted, unless it is ignored or has its own handler."""

    def interrupt(stop: int, _: Any) -> None:
        received.append(stop)
        raise KeyboardInterrupt

    with _handled(interrupt, lambda theirs: theirs in (signal.SIG_DFL, signal.default_int_handler)):
        yield


@contextmanager
def ending_late() -> Iterator[None]:
    """A signal that would end the process interrupts the block first, so that it can save."""
    received: list[int] = []
    try:
        with as_interrupts(received):
            yield
    finally:
        for stop in set(received) - {signal.SIGINT}:
            signal.raise_signal(stop)


@contextmanager
def uninterrupted() -> Iterator[Callable[[], None]]:
    """Hold the signals back until the block ends, or calls the function that it is given."""
    before: dict[int, Any] = {}

    def deliver() -> None:
        if before and _held:
            (stop, frame), _held[:] = _held[0], []
            before[stop](stop, frame)

    try:
        with _handled(lambda stop, frame: _held.append((stop, frame)), callable) as before:
            yield deliver
    finally:
        deliver()


def is_stop_waiting() -> bool:
    return bool(_held)
