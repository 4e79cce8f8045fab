"""What runs on a worker: a group of shards that trades word blocks and totals with its peers."""

import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle.cluster.packing import pack, unpack
from ladle.memory import require_memory
from ladle.sampling.engine import EngineLostError
from ladle.sampling.layouts import layout_for
from ladle.sampling.plan import Plan
from ladle.sampling.shards import ShardGroup

_PATIENCE_SECONDS = 5.0  # before asking whether a silent peer is still there


class ShardActor:
    """Holds a run of shards. After each turn one block leaves for the group before, in a ring.

    Dask runs plain methods on a thread, one at a time, and `async` ones on the worker's event
    loop. So peers can deliver while this group samples.
    """

    def __init__(self, plan: Plan, indices: range, n_threads: int, spare_bytes: int) -> None:
        n_bytes = (layout_for(plan).n_bytes() + spare_bytes) * len(indices) / plan.partitions
        require_memory(
            n_bytes,
            "A worker's part of this job",
            "Add workers and partitions, or use fewer topics.",
        )
        self._group, self._indices = ShardGroup(plan, indices, n_threads), indices
        self._arrived = threading.Condition()
        self._inbox: defaultdict[int, list[tuple[Any, Any]]] = defaultdict(list)
        self._n_turns = 0
        self._stopped = False

    def call(self, method: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return method(self._group, *args, **kwargs)

    def count(self, peers: list[Any], totals: NDArray[np.int64]) -> None:
        """`peers` are the other groups, going backwards round the ring from this one."""
        self._peers = peers
        self._group.totals[:] = totals
        for turn in range(self._group.plan.partitions):
            self._group.count(turn)
            self._trade(turn, totals)

    def sweep(self, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        for key in keys:
            for turn in range(self._group.plan.partitions):
                before = self._group.totals.copy()
                self._group.run(range(turn, turn + 1), np.array([key]))
                self._trade(turn, before)
        return self._group.totals

    def _trade(self, turn: int, before: NDArray[np.int64]) -> None:
        if not self._peers:
            return
        group, stamp = self._group, self._n_turns
        self._n_turns += 1
        leaving, arriving = (
            (end + turn) % group.plan.partitions
            for end in (self._indices.start, self._indices.stop)
        )
        change, block = (group.totals - before).tobytes(), group.blocks[leaving]
        try:
            sent = [
                peer.deliver(stamp, change, None if place else pack(block))
                for place, peer in enumerate(self._peers)
            ]
            messages = self._collect(stamp, sent)
        except Exception as error:
            self._stopped = True
            raise EngineLostError(f"a worker stopped answering ({error!r})") from None
        for theirs, packed in messages:
            group.totals += np.frombuffer(theirs, np.int64)
            if packed is not None:
                group.swap_block(leaving, arriving, unpack(packed, block))

    def _collect(self, stamp: int, sent: list[Any]) -> list[tuple[Any, Any]]:
        def is_ready() -> bool:
            return self._stopped or len(self._inbox[stamp]) == len(self._peers)

        while True:
            with self._arrived:
                if self._arrived.wait_for(is_ready, _PATIENCE_SECONDS):
                    break
            # Without this, a group whose client died would wait for ever and block its worker.
            for answer in sent:
                if answer.done():
                    answer.result()
            sent = [
                *(answer for answer in sent if not answer.done()),
                *(peer.ping() for peer in self._peers),
            ]
        if self._stopped:
            raise EngineLostError("the run was stopped")
        return self._inbox.pop(stamp)

    async def deliver(self, stamp: int, change: bytes, packed: bytes | None) -> None:
        with self._arrived:
            self._inbox[stamp].append((change, packed))
            self._arrived.notify()

    async def ping(self) -> None:
        if self._stopped:
            raise EngineLostError("a peer has stopped")

    async def stop(self) -> None:
        with self._arrived:
            self._stopped = True
            self._arrived.notify()
