"""What a chain asks of whoever runs its shards, and the engine that uses this machine's threads."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ladle.memory import require_memory
from ladle.sampling.layouts import layout_for
from ladle.sampling.plan import Plan
from ladle.sampling.site import Site, Source
from ladle.sampling.tallies import Histogram
from ladle.sampling.threads import count_threads


class EngineLostError(Exception):
    """Part of the chain is gone, but a new engine can go on from a snapshot."""


class Engine(ABC):
    """Runs one chain. Engines differ in where a turn is sampled, never in its result."""

    totals: NDArray[np.int64]
    can_be_lost = False

    @abstractmethod
    def start(self, plan: Plan, source: Callable[[int], Source], spare_bytes: int) -> None:
        """Build and count every shard, if there is room for them and `spare_bytes` more."""

    @abstractmethod
    def sweep(self, keys: NDArray[np.int64]) -> None:
        """One sweep for each key."""

    @abstractmethod
    def on_sites(self, method: str, *arguments: Any) -> list[Any]:
        """Call a method of every `Site`."""

    @abstractmethod
    def on_part(self, method: str, index: int, *arguments: Any) -> Any:
        """Call a method of the `Site` that holds shard and block `index`."""

    @abstractmethod
    def join(
        self, parts: Iterable[NDArray[Any]], shape: tuple[int, ...], dtype: DTypeLike
    ) -> NDArray[Any]:
        """One array from each shard's part of it."""

    @abstractmethod
    def close(self) -> None: ...

    def tally(self, by_word: bool) -> Iterator[tuple[Histogram, Histogram]]:
        for site in self.on_sites("tally", by_word):
            yield from site


class ThreadEngine(Engine):
    def __init__(self, n_jobs: int | None) -> None:
        self.n_threads = count_threads(n_jobs)

    def start(self, plan: Plan, source: Callable[[int], Source], spare_bytes: int) -> None:
        in_flight = min(self.n_threads, plan.partitions) * int(np.diff(plan.first_tokens).max())
        require_memory(
            layout_for(plan).n_bytes() + max(16 * in_flight, spare_bytes),
            f"Training {plan.n_topics:,} topics on this corpus",
            "Use fewer topics, documents or words, or a cluster.",
        )
        self.site = site = Site(plan, range(plan.partitions), self.n_threads)
        self.totals = site.totals
        self.totals += sum(site.each(lambda index: site.add_shard(index, source(index))))
        for turn in range(plan.partitions):
            site.count(turn)

    def sweep(self, keys: NDArray[np.int64]) -> None:
        self.site.run(range(self.site.plan.partitions), keys)

    def on_sites(self, method: str, *arguments: Any) -> list[Any]:
        return [getattr(self.site, method)(*arguments)]

    def on_part(self, method: str, index: int, *arguments: Any) -> Any:
        return getattr(self.site, method)(index, *arguments)

    def join(
        self, parts: Iterable[NDArray[Any]], shape: tuple[int, ...], dtype: DTypeLike
    ) -> NDArray[Any]:
        whole, filled = np.empty(shape, dtype), 0
        for part in parts:
            whole[filled : filled + len(part)] = part
            filled += len(part)
        return whole

    def close(self) -> None:
        self.__dict__.pop("site", None)
