"""How many threads to use, and running a function on them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import joblib
import numpy as np

from ladle.errors import LadleError

Item = TypeVar("Item")
Result = TypeVar("Result")


def count_threads(n_jobs: int | None) -> int:
    """As in scikit-learn: None is one thread, -1 is every core, -2 is all but one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0:
        raise LadleError(f"n_jobs must be a number of threads, or -1 for all; not {n_jobs!r}.")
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
