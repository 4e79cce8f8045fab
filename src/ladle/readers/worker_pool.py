"""Worker processes that read and cut text. Threads would wait for the GIL."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from importlib import import_module
from multiprocessing import resource_tracker
from typing import Any, NamedTuple, TypeVar

import psutil

from ladle.errors import LadleError
from ladle.runtime.memory import MANY_OBJECTS

Result = TypeVar("Result")
BYTES_PER_WORKER = 10_000_000  # of input; with less, starting one costs more than it gains


class WorkerPool(NamedTuple):
    """`submit` takes a function of no arguments, and returns a future."""

    submit: Callable[[Callable[[], Any]], Any]
    number: int

    def results(self, tasks: Iterable[Callable[[], Result]]) -> Iterator[Result]:
        """Yield results in order, only a few ahead, so that neither tasks nor results pile up."""
        running: deque[Any] = deque()
        for task in tasks:
            running.append(self.submit(task))
            if len(running) > 2 * self.number:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def local_pool(n_bytes: int, most: int) -> Iterator[WorkerPool | None]:
    """Yield a pool that suits this much input, or None if one process is quicker."""
    import joblib
    from joblib.externals.loky import ProcessPoolExecutor

    number = min(most, joblib.cpu_count(), n_bytes // BYTES_PER_WORKER)
    # A daemon may have no children, and a frozen program has no Python to start.
    if number < 2 or multiprocessing.current_process().daemon or hasattr(sys, "frozen"):
        yield None
        return
    pool = ProcessPoolExecutor(number, initializer=_serve, initargs=[os.getpid()])
    try:
        with _sigint_blocked():
            pool.submit(int)  # they start now, while the input is first examined
        yield WorkerPool(pool.submit, number)
    except BrokenExecutor:
        raise LadleError(
            "A process that was reading the input died, perhaps for lack of memory. To read in "
            "one process, give {option[n_jobs=1]}."
        ) from None
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """Block Ctrl-C, which reaches every process of a command. Only the parent handles it."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it later would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(parent: int) -> None:
    def end_with_parent() -> None:
        try:
            psutil.Process(parent).wait()
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    gc.set_threshold(MANY_OBJECTS)
    import_module("ladle.readers.text_batches")
