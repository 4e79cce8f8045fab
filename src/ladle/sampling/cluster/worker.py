"""What runs on a worker: a group of shards that trades word blocks and totals with its peers."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle.locales import say
from ladle.runtime.memory import require_memory
from ladle.sampling.cluster.connection import STALL_SECONDS
from ladle.sampling.cluster.packing import pack, unpack
from ladle.sampling.cluster.ring import ring_sum
from ladle.sampling.engine import EngineLostError
from ladle.sampling.layouts import layout_for
from ladle.sampling.plan import Plan
from ladle.sampling.shard_group import ShardGroup

_PATIENCE_SECONDS = 5.0  # before asking whether a silent peer is still there


class Peer(NamedTuple):
    key: str  # of its actor
    address: str  # of its worker


class ShardActor:
    """Holds a run of shards. After each turn one block leaves for the group before, in a ring.

    Dask runs plain methods on a thread, one at a time, and `async` ones on the worker's event
    loop. So peers can deliver while this group samples.
    """

    def __init__(self, plan: Plan, indices: range, n_threads: int, spare_bytes: int) -> None:
        from distributed import get_worker

        self._worker: Any = get_worker()
        n_bytes = (layout_for(plan).n_bytes() + spare_bytes) * len(indices) / plan.partitions
        require_memory(
            n_bytes,
            say("A worker's part of this job"),
            say("Add workers and partitions, or use fewer topics."),
        )
        self._group, self._indices = ShardGroup(plan, indices, n_threads), indices
        self._arrived = threading.Condition()
        self._inbox: dict[int, bytes] = {}
        self._n_messages = 0  # every group sends its n-th at the same point of the same turn
        self._stopped = False

    def call(self, method: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return method(self._group, *args, **kwargs)

    def count(self, peers: list[Peer], totals: NDArray[np.int64]) -> None:
        """Count the tokens. `peers` are the other groups, backwards round the ring from here."""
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
        group = self._group
        leaving, arriving = (
            (end + turn) % group.plan.partitions
            for end in (self._indices.start, self._indices.stop)
        )

        def exchange(distance: int, sums: NDArray[np.int64]) -> NDArray[np.int64]:
            block = group.blocks[leaving] if distance == 1 else None  # it goes with the first
            message = sums.tobytes() + (b"" if block is None else pack(block))
            theirs = memoryview(self._exchange(distance, message))
            if block is not None:
                group.swap_block(leaving, arriving, unpack(theirs[sums.nbytes :], block))
            return np.frombuffer(theirs, np.int64, sums.size).reshape(sums.shape)

        group.totals[:] = before + ring_sum(group.totals - before, len(self._peers) + 1, exchange)

    def _exchange(self, distance: int, message: bytes) -> bytes:
        stamp, self._n_messages = self._n_messages, self._n_messages + 1
        try:
            sent = self._ask(self._peers[distance - 1], "deliver", stamp, message, reply=False)
            return self._collect(stamp, sent, self._peers[-distance])
        except Exception as error:
            self._stopped = True
            raise EngineLostError(
                say("a worker stopped answering ({error!r})", error=error)
            ) from None

    def _ask(self, peer: Peer, method: str, *args: Any, reply: bool = True) -> Future[Any]:
        """Ask a peer directly. Dask's proxy pickles, waits, and hangs on a dead actor."""
        call = self._worker.rpc(peer.address).actor_execute(
            actor=peer.key, function=method, args=args, reply=reply
        )
        return asyncio.run_coroutine_threadsafe(call, self._worker.loop.asyncio_loop)

    def _collect(self, stamp: int, sent: Future[Any], source: Peer) -> bytes:
        def is_ready() -> bool:
            return self._stopped or stamp in self._inbox

        pings: dict[Peer, Future[Any]] = {}
        overdue = 0.0
        while True:
            with self._arrived:
                if self._arrived.wait_for(is_ready, _PATIENCE_SECONDS):
                    break
            # Without this, a group whose client died would wait for ever and block its worker.
            if sent.done():
                sent.result()
            for peer in self._peers:
                if peer in pings and pings[peer].done():
                    if (n_sent := pings.pop(peer).result()["result"]) is None:
                        raise EngineLostError(say("a peer has stopped"))
                    overdue += _PATIENCE_SECONDS * (peer == source and n_sent > stamp)
                if peer not in pings:
                    pings[peer] = self._ask(peer, "ping")
            if overdue > STALL_SECONDS:
                raise EngineLostError(say("a message was lost on the way"))
        if self._stopped:
            raise EngineLostError(say("the run was stopped"))
        return self._inbox.pop(stamp)

    async def deliver(self, stamp: int, message: bytes) -> None:
        with self._arrived:
            self._inbox[stamp] = message
            self._arrived.notify()

    async def ping(self) -> int | None:
        """How many messages it has sent, unless it has stopped."""
        return None if self._stopped else self._n_messages

    async def stop(self) -> None:
        with self._arrived:
            self._stopped = True
            self._arrived.notify()
