"""The interface of an engine, which samples a chain's shards; and the engine on threads."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ladle.core.priors import Alpha, Eta
from ladle.core.tallies import Histogram
from ladle.locales import say
from ladle.runtime.memory import joined, require_memory
from ladle.runtime.threads import count_threads
from ladle.sampling.layouts import Assignments, layout_for
from ladle.sampling.plan import Plan
from ladle.sampling.shard_group import ShardGroup, Source, Sums

P = ParamSpec("P")
Result = TypeVar("Result")


class EngineLostError(Exception):
    """Part of the chain is gone, but a new engine can go on from a snapshot."""


class Engine(ABC):
    """Runs one chain. Engines differ in where a turn is sampled, never in its result."""

    can_be_lost = False

    @property
    @abstractmethod
    def totals(self) -> NDArray[np.int64]:
        """The tokens as languages x topics, with rows padded to whole vectors."""

    @abstractmethod
    def start(self, plan: Plan, source: Callable[[int], Source], spare_bytes: int) -> None:
        """Build and count every shard, if there is room for them and `spare_bytes` more."""

    @abstractmethod
    def sweep(self, keys: NDArray[np.int64]) -> None:
        """Run one sweep for each key."""

    @abstractmethod
    def _on_groups(
        self,
        method: Callable[Concatenate[ShardGroup, P], Result],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> list[Result]:
        """Call a method of every group, in the order of their shards."""

    @abstractmethod
    def _on_holder(
        self,
        method: Callable[Concatenate[ShardGroup, int, P], Result],
        index: int,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> Result:
        """Call a method of the group that holds shard and block `index`."""

    @abstractmethod
    def join(
        self, parts: Iterable[NDArray[Any]], shape: tuple[int, ...], dtype: DTypeLike
    ) -> NDArray[Any]:
        """Join one array from each shard's part of it."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the shards. The engine can then be started again."""

    def could_grow(self) -> bool:
        """Tell whether a new engine would have more workers."""
        return False

    def set_priors(self, alpha: Alpha, eta: Eta) -> None:
        self._on_groups(ShardGroup.set_priors, alpha, eta)

    def tally(self, by_word: bool) -> list[tuple[Histogram, Histogram]]:
        """Return the histograms of each shard's and block's counts."""
        return [pair for group in self._on_groups(ShardGroup.tally, by_word) for pair in group]

    def accumulate(self, of_documents: DTypeLike, of_words: DTypeLike) -> None:
        """Add the present counts to the sums that are averaged."""
        self._on_groups(ShardGroup.accumulate, of_documents, of_words)

    def set_sums(self, index: int, documents: Sums, words: Sums) -> None:
        self._on_holder(ShardGroup.set_sums, index, documents, words)

    def document_sums(self, shard: int) -> Sums:
        """Return the summed counts, or the present state's if none is summed yet."""
        return self._on_holder(ShardGroup.document_sums, shard)

    def document_counts(self, shard: int) -> Sums:
        return self._on_holder(ShardGroup.document_counts, shard)

    def set_document_alpha(self, shard: int, alpha: NDArray[np.uint16]) -> None:
        self._on_holder(ShardGroup.set_document_alpha, shard, alpha)

    def word_sums(self, block: int) -> Sums:
        return self._on_holder(ShardGroup.word_sums, block)

    def assignments(self, shard: int) -> Assignments:
        return self._on_holder(ShardGroup.assignments, shard)


class ThreadEngine(Engine):
    def __init__(self, n_jobs: int | None) -> None:
        self.n_threads = count_threads(n_jobs)

    @property
    def totals(self) -> NDArray[np.int64]:
        return self.group.totals

    def start(self, plan: Plan, source: Callable[[int], Source], spare_bytes: int) -> None:
        in_flight = min(self.n_threads, plan.partitions) * int(np.diff(plan.first_tokens).max())
        require_memory(
            layout_for(plan).n_bytes() + max(16 * in_flight, spare_bytes),
            say("Training {n_topics:,} topics on this corpus", n_topics=plan.n_topics),
            say("Use fewer topics, documents or words, or a cluster."),
        )
        self.group = group = ShardGroup(plan, range(plan.partitions), self.n_threads)
        group.totals += sum(group.each(lambda index: group.add_shard(index, source(index))))
        for turn in range(plan.partitions):
            group.count(turn)

    def sweep(self, keys: NDArray[np.int64]) -> None:
        self.group.run(range(self.group.plan.partitions), keys)

    def _on_groups(
        self,
        method: Callable[Concatenate[ShardGroup, P], Result],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> list[Result]:
        return [method(self.group, *args, **kwargs)]

    def _on_holder(
        self,
        method: Callable[Concatenate[ShardGroup, int, P], Result],
        index: int,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> Result:
        return method(self.group, index, *args, **kwargs)

    def join(
        self, parts: Iterable[NDArray[Any]], shape: tuple[int, ...], dtype: DTypeLike
    ) -> NDArray[Any]:
        return joined(parts, shape, dtype)

    def close(self) -> None:
        self.__dict__.pop("group", None)
