"""How far a run has come."""

from collections.abc import Callable
from typing import NamedTuple

from ladle.activity import tell

SEARCHING = "Searching"


class Progress(NamedTuple):
    """`done` of at most `total` sweeps. `log_joint` is there when it has just been computed."""

    stage: str
    done: int
    total: int
    log_joint: float | None = None


Watcher = Callable[[Progress], None]


def printer(verbose: bool) -> Watcher:
    """A line for each quarter of the search, and for every fiftieth sweep after it."""
    quarters = 0

    def watch(progress: Progress) -> None:
        nonlocal quarters
        stage, done, total, log_joint = progress
        quarters *= stage == SEARCHING
        if stage == SEARCHING and 4 * done // total > quarters:
            quarters = 4 * done // total
            tell(f"{stage}: sweep {done} of {total}")
        elif log_joint is not None and (done == total or done % 50 == 0):
            tell(f"Sweep {done} of at most {total}: log joint {log_joint:,.0f}")

    return watch if verbose else lambda _: None
