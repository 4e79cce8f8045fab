"""Arguments, data and tables that the benchmarks share."""

import argparse
import importlib.util
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import pandas as pd
import scipy.sparse


def parser(description: str | None, **lists: str) -> argparse.ArgumentParser:
    """`lists` are options that take comma-separated values, with their defaults."""

    def values(text: str) -> list[Any]:
        return [int(part) if part.isdigit() else part for part in text.split(",") if part]

    made = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    made.add_argument("data", type=Path, help="the folder of corpora; see docs/benchmarks.md")
    for name, default in lists.items():
        made.add_argument(f"--{name}", type=values, default=default, help="comma-separated")
    return made


def load_counts(data: Path, corpus: str) -> Any:
    return scipy.sparse.csr_array(scipy.sparse.load_npz(data / "counts" / f"{corpus}.npz"))


def held_out(data: Path, corpus: str) -> Any:
    """The judge's split of a corpus, which scores any tool's topics by one method."""
    spec = importlib.util.spec_from_file_location("judge", data.resolve().parent / "judge.py")
    assert spec is not None and spec.loader is not None
    judge = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(judge)
    labels = data / "counts" / f"{corpus}.labels.txt"
    return judge.Split(
        load_counts(data, corpus), labels.read_text().split() if labels.exists() else None
    )


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """So that no run inherits another's memory or threads."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def show(title: str, table: pd.DataFrame | pd.Series, digits: int = 2) -> None:
    print(f"\n{title}\n{table.round(digits).to_string()}", flush=True)
