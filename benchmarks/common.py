"""Arguments, timing and tables that the benchmarks share."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import Any

import pandas as pd


class Parser(argparse.ArgumentParser):
    """`lists` are options that take comma-separated values, with their defaults.

    Of two defaults, the second is for a run without a folder of corpora.
    """

    def __init__(self, description: str | None, **lists: str | tuple[str, str]) -> None:
        super().__init__(description=description)
        self.add_argument("data", type=Path, nargs="?", help="the corpora; see docs/benchmarks.md")
        self._lists = {n: (d, d) if isinstance(d, str) else d for n, d in lists.items()}
        for name, (usual, _) in self._lists.items():
            self.add_argument(f"--{name}", help=f"comma-separated (default: {usual})")

    def given(self) -> argparse.Namespace:
        found = self.parse_args()
        for name, defaults in self._lists.items():
            typed = getattr(found, name)
            parts = (defaults[found.data is None] if typed is None else typed).split(",")
            setattr(found, name, [int(part) if part.isdigit() else part for part in parts if part])
        return found


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """So that no run inherits another's memory or threads."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def in_turns(
    actions: Mapping[Any, Callable[[], Any]],
    n_runs: int = 3,
    clock: Callable[[], float] = perf_counter,
) -> "pd.Series[float]":
    """The median seconds of each. They take turns, since a machine's speed drifts."""

    def seconds(action: Callable[[], Any]) -> float:
        start = clock()
        action()
        return clock() - start

    runs = [{name: seconds(action) for name, action in actions.items()} for _ in range(n_runs)]
    return pd.DataFrame(runs).median()


def seconds_and_peak(command: list[Any], folder: Path) -> tuple[float, int]:
    """Run a command. The peak is in bytes, and is that of its largest process. For Linux."""
    start = perf_counter()
    process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return perf_counter() - start, 1024 * usage.ru_maxrss


def logged(run: dict[str, Any]) -> dict[str, Any]:
    print(json.dumps(run), file=sys.stderr, flush=True)
    return run


def show(title: str, table: pd.DataFrame | pd.Series, digits: int = 2) -> None:
    print(f"\n{title}\n{table.round(digits).to_string()}", flush=True)
