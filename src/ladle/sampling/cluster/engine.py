"""Runs a chain's shards on Dask workers. During sweeps only totals and histograms come back."""

import time
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from copy import copy
from typing import Any, Concatenate

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ladle.errors import LadleError
from ladle.locales import say
from ladle.runtime.memory import spooled
from ladle.runtime.signals import is_stop_waiting
from ladle.sampling.cluster import connection
from ladle.sampling.cluster.connection import keep_busy, live_workers, usable_workers
from ladle.sampling.cluster.worker import Peer, ShardActor
from ladle.sampling.engine import Engine, EngineLostError, P, Result
from ladle.sampling.plan import Plan
from ladle.sampling.shard_group import ShardGroup, Source

_POLL_SECONDS = 0.5  # how long to wait for an answer before looking for dead workers
_SECONDS_WHEN_STOPPING = 3  # to wait for a stalled worker after Ctrl-C


class ClusterEngine(Engine):
    can_be_lost = True

    def __init__(self, client: Any) -> None:
        self._client = client
        self._workers: list[str] = []
        self._actors: list[Any] = []
        self._made: list[Any] = []  # each actor's future, whose status says if it lives
        self._busy: list[Any] = []

    @property
    def totals(self) -> NDArray[np.int64]:
        return self._totals

    def start(self, plan: Plan, source: Callable[[int], Source], spare_bytes: int) -> None:
        self._busy = [keep_busy(self._client)]
        threads = usable_workers(self._client)
        self._workers, self._most_workers = list(threads)[: plan.partitions], plan.partitions
        self._busy += [keep_busy(self._client, worker) for worker in self._workers]
        cuts = [n * plan.partitions // len(self._workers) for n in range(len(self._workers) + 1)]
        runs = list(map(range, cuts[:-1], cuts[1:]))
        self._owners = [group for group, run in enumerate(runs) for _ in run]
        with warnings.catch_warnings(
            action="ignore", category=UserWarning
        ):  # a large plan is meant
            self._made = [
                self._client.submit(
                    ShardActor,
                    plan,
                    run,
                    threads[w],
                    spare_bytes,
                    actor=True,
                    workers=[w],
                    pure=False,
                )
                for w, run in zip(self._workers, runs, strict=True)
            ]
        actors = self._wait(self._made)
        with self._client.as_current():  # an actor takes the client that is current as it is built
            self._actors = list(map(copy, actors))
        # One shard a worker at a time, so that this process never holds many.
        self._totals = plan.pseudo.totals(plan.languages, plan.stride)
        for place in range(max(map(len, runs))):
            shards = [run[place] for run in runs if place < len(run)]
            self._totals += sum(
                self._wait(
                    self._holder(shard).call(ShardGroup.add_shard, shard, source(shard))
                    for shard in shards
                )
            )
        ring = [Peer(a.key, w) for a, w in zip(self._actors, self._workers, strict=True)]
        self._wait(
            actor.count([ring[group - step] for step in range(1, len(ring))], self._totals)
            for group, actor in enumerate(self._actors)
        )

    def sweep(self, keys: NDArray[np.int64]) -> None:
        self._totals = self._wait(actor.sweep(keys) for actor in self._actors)[0]

    def _on_groups(
        self,
        method: Callable[Concatenate[ShardGroup, P], Result],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> list[Result]:
        return self._wait(actor.call(method, *args, **kwargs) for actor in self._actors)

    def _on_holder(
        self,
        method: Callable[Concatenate[ShardGroup, int, P], Result],
        index: int,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> Result:
        holders = [self._holder(index)]
        answers: list[Result] = self._wait(
            holder.call(method, index, *args, **kwargs) for holder in holders
        )
        return answers[0]

    def could_grow(self) -> bool:
        if len(self._workers) < min(self._most_workers, len(live_workers(self._client))):
            with suppress(LadleError):  # a newcomer with another Ladle
                return len(usable_workers(self._client)) > len(self._workers)
        return False

    def _holder(self, index: int) -> Any:
        return self._actors[self._owners[index]]

    def _wait(self, calls: Iterable[Any]) -> list[Any]:
        """Make the calls and return their results, unless a worker or the scheduler is lost."""
        try:
            return [self._result(answer) for answer in list(calls)]
        except (LadleError, EngineLostError):
            raise
        except Exception as error:
            self._check_workers()
            is_lost = any(made.status != "finished" for made in self._made[: len(self._actors)])
            if is_lost or isinstance(error, OSError | CancelledError):
                raise EngineLostError(
                    say("a worker stopped answering ({error!r})", error=error)
                ) from None
            raise

    def _result(self, answer: Any) -> Any:
        began = time.monotonic()
        while True:
            try:
                return answer.result(timeout=_POLL_SECONDS)
            except TimeoutError:
                if answer.done():
                    return answer.result()
                self._check_workers(time.monotonic() - began)

    def _check_workers(self, waited: float = 0) -> None:
        states = connection.worker_states(self._client)
        patience = _SECONDS_WHEN_STOPPING if is_stop_waiting() else connection.STALL_SECONDS
        for worker in self._workers:
            if worker not in states:
                raise EngineLostError(say("the worker {worker} is gone", worker=worker))
            if states[worker].silence > patience:
                raise EngineLostError(
                    say("the worker {worker} has stopped answering", worker=worker)
                )
            if not states[worker].is_running and waited > patience:
                raise EngineLostError(
                    say("the worker {worker} is paused, or closing", worker=worker)
                )

    def join(
        self, parts: Iterable[NDArray[Any]], shape: tuple[int, ...], dtype: DTypeLike
    ) -> NDArray[Any]:
        return spooled(parts, dtype).reshape(shape)

    def close(self) -> None:
        with suppress(LadleError):
            alive = connection.worker_states(self._client) if self._actors else {}
            for worker, actor in zip(self._workers, self._actors, strict=False):
                if worker in alive:
                    with suppress(Exception):  # one that died just now needs no stopping
                        actor.stop().result(timeout=_POLL_SECONDS)
            if self._busy:
                with suppress(Exception):
                    self._client.cancel([*self._made, *self._busy], force=True)
        self._actors, self._made, self._busy = [], [], []
