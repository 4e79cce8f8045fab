"""How many threads to use, and running a function on them."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import joblib
import numpy as np

from ladle.errors import LadleError

Item = TypeVar("Item")
Result = TypeVar("Result")


_n_jobs: ContextVar[int | None] = ContextVar("n_jobs", default=-1)


@contextmanager
def limited_to(n_jobs: int | None) -> Iterator[None]:
    """Set `allowed_jobs` for the block. It reaches cached work, which takes no arguments."""
    token = _n_jobs.set(n_jobs)
    try:
        yield
    finally:
        _n_jobs.reset(token)


def allowed_jobs() -> int | None:
    return _n_jobs.get()


def count_threads(n_jobs: int | None) -> int:
    """Count threads as scikit-learn does: None is one, -1 every core, -2 all but one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0:
        raise LadleError(
            "{option[n_jobs]} must be a number of threads, or -1 for all; not {n_jobs!r}.",
            n_jobs=n_jobs,
        )
    return int(n_jobs if n_jobs > 0 else max(1, joblib.cpu_count() + 1 + n_jobs))


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], n_threads: int
) -> list[Result]:
    items = list(items)
    if min(n_threads, len(items)) <= 1:
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(n_threads)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)
