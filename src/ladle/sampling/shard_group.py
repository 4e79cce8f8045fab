"""The shards and blocks that one process holds, and the threads that sample them."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import joblib
import numpy as np
from numpy.typing import DTypeLike, NDArray

from ladle._kernels.alignment import aligned
from ladle._kernels.draws import starting_topics
from ladle._kernels.lanes import LANES
from ladle._kernels.turns import N_COUNTERS, Job, Workspace, must_wait
from ladle.core.priors import Alpha, Eta
from ladle.core.tallies import Histogram
from ladle.runtime.threads import in_threads
from ladle.sampling.layouts import Assignments, DenseLayout, Offsets, Words, layout_for
from ladle.sampling.plan import Plan

Sums = NDArray[Any]
_LONGEST_NAP = 0.002  # seconds


class Source(NamedTuple):
    """A shard in corpus order. In place of topics, a key from which to draw them."""

    words: Words
    offsets: Offsets
    topics: Assignments | int


class ShardGroup:
    """Between sweeps it holds block p for each of its shards p. On one machine it holds all."""

    def __init__(self, plan: Plan, indices: Sequence[int], n_threads: int) -> None:
        self.indices, self.layout = list(indices), layout_for(plan)
        # A turn ends with its slowest thread, so one without a core holds up all the others.
        self.n_threads = min(n_threads, len(indices))
        if self.n_threads > 1:
            self.n_threads = min(self.n_threads, joblib.cpu_count())
        self.shards: dict[int, Any] = {}
        self._text: dict[int, tuple[Words, Offsets]] = {}
        self._helpers = ThreadPoolExecutor(max(1, self.n_threads - 1), "ladle")
        self._clear(plan)

    def _clear(self, plan: Plan) -> None:
        """Make anew all that depends on the number of topics, except the shards."""
        self.plan = self.layout.plan = plan
        self.blocks = {index: self.layout.block(index) for index in self.indices}
        self._sums: dict[int, tuple[Sums, Sums]] = {}  # by document and by word
        self.totals = plan.pseudo.totals(plan.languages, plan.stride)
        self._eta_sums = np.ones(len(plan.languages))
        self._alpha = aligned(plan.stride, np.float32)
        self._workspaces = [
            Workspace(
                plan.n_topics,
                thread,
                self._alpha,
                self._eta_sums,
                self.totals,
                0.0,
                self.totals[0],
                aligned(plan.stride, np.int32),
                aligned((3 + LANES) * (plan.stride + LANES), np.float32),
                aligned(plan.stride, np.int32),
                aligned(plan.stride, np.int32),
            )
            for thread in range(self.n_threads)
        ]
        self._job: tuple[range, Job] | None = None
        self._places: dict[tuple[str, int], list[int]] = {}  # of each shard's and block's arrays

    def renumber(self, plan: Plan, into: Assignments) -> None:
        """Go over to a plan of fewer topics, and count again. For dense shards, all held here."""
        assert isinstance(self.layout, DenseLayout) and len(self.indices) == plan.partitions
        assert len(plan.languages) == 1
        self._clear(plan)
        for index, shard in self.shards.items():
            self.shards[index] = self.layout.renumbered(
                shard, into, len(self._text[index][1]) - 1, self.totals[0]
            )
        for turn in range(plan.partitions):
            self.count(turn)

    def each(self, function: Callable[[int], Any]) -> list[Any]:
        return in_threads(function, self.indices, self.n_threads)

    def add_shard(self, index: int, source: Source) -> NDArray[np.int64]:
        """Take in a shard, and return its tokens as languages x topics."""
        words, offsets, topics = source
        words = words.view()
        words.flags.writeable = False  # one array type, so one compiled kernel
        if isinstance(topics, int):
            key, topics = topics, np.empty(len(words), np.uint16)
            free = self.plan.pseudo.free_topics(self.plan.n_topics).astype(np.uint16)
            starting_topics(key, self.plan.first_tokens[index], len(free), topics)
            if len(self.plan.pseudo.words):
                topics = free[topics]
                self.plan.pseudo.place(words, offsets, topics)
        self._text[index] = words, offsets
        self.shards[index] = self.layout.shard(words, offsets, topics)
        totals = np.zeros_like(self.totals)
        if len(totals) == 1:  # several times quicker
            np.add.at(totals[0], topics, 1)
        else:
            np.add.at(totals, (self.plan.languages.of_word[words], topics), 1)
        return totals

    def count(self, turn: int) -> None:
        """Count the tokens of a turn's cells. One sweep of these fills the tables."""
        for index in self.indices:
            cell = (index + turn) % self.plan.partitions
            self.layout.count_cell(self.shards[index], cell, self.blocks[cell], self.plan.stride)

    def set_priors(self, alpha: Alpha, eta: Eta) -> None:
        self._alpha[: self.plan.n_topics] = alpha.values
        sums = eta.totals(self.plan.languages)
        self._eta_sums[:] = np.where(sums > 0, sums, 1)  # a language can be left with no word
        for index, block in self.blocks.items():
            block.eta[:] = eta.of(self.plan.block_words[index])

    def set_document_alpha(self, index: int, alpha: NDArray[np.uint16]) -> None:
        """Give a shard its documents' alphas. All must have theirs before the next sweep."""
        self.shards[index] = self.layout.with_alpha(self.shards[index], alpha)
        self._job = None
        self._places.pop(("shard", index), None)

    def swap_block(self, leaving: int, arriving: int, block: Any) -> None:
        del self.blocks[leaving]
        self.blocks[arriving] = block
        self._job = None  # it holds the addresses of the blocks
        self._places.pop(("block", leaving), None)

    def run(self, turns: range, keys: NDArray[np.int64]) -> None:
        """Sample these turns, once for each key."""
        if self._job is None or self._job[0] != turns:
            self._job = turns, self._make_job(turns)
        job = self._job[1]._replace(keys=keys, counters=np.zeros(N_COUNTERS, np.int64))
        # Nobody waits for a helper to start, so a late one, or none after a fork, does no harm.
        for workspace in self._workspaces[1:]:
            self._helpers.submit(self._work, job, workspace)
        self._work(job, self._workspaces[0])

    def _work(self, job: Job, workspace: Workspace) -> None:
        while not self.layout.run_job(job, workspace):
            # The late thread may need this core. Sleeping adds at most a quarter to the wait.
            began = time.perf_counter()
            while must_wait(job):
                time.sleep(min(_LONGEST_NAP, (time.perf_counter() - began) / 4))

    def _make_job(self, turns: range) -> Job:
        held = {index: place for place, index in enumerate(self.blocks)}
        cells = [
            (place, held[block], index, block, self.plan.block_languages[block])
            for turn in turns
            for place, index in enumerate(self.indices)
            for block in [(index + turn) % self.plan.partitions]
        ]
        unset, pending = np.empty(0, np.int64), aligned(self.n_threads * self.totals.size, np.int64)
        shards = self._addresses("shard", {index: self.shards[index] for index in self.indices})
        blocks = self._addresses("block", self.blocks)
        return Job(np.array(cells), len(self.indices), unset, unset, pending, *shards, *blocks)

    def _addresses(self, kind: str, parts: dict[int, Any]) -> tuple[Any, NDArray[np.int64]]:
        """Return one of the parts, and a row of addresses for each. The rows are cached."""
        for index, arrays in parts.items():
            if (kind, index) not in self._places:
                self._places[kind, index] = [n for a in arrays for n in (a.ctypes.data, len(a))]
        rows = [self._places[kind, index] for index in parts]
        return next(iter(parts.values())), np.array(rows, np.int64)

    def tally(self, by_word: bool) -> list[tuple[Histogram, Histogram]]:
        return self.each(
            lambda index: (
                self.layout.tally_shard(self.shards[index]),
                self.layout.tally_block(self.blocks[index], index, by_word),
            )
        )

    def accumulate(self, of_documents: DTypeLike, of_words: DTypeLike) -> None:
        """Add the present counts to the sums that are averaged."""

        def add(index: int) -> None:
            if index not in self._sums:
                n_rows = len(self._text[index][1]) - 1, len(self.plan.block_words[index])
                self._sums[index] = (
                    self._zeros(n_rows[0], of_documents),
                    self._zeros(n_rows[1], of_words),
                )
            self.layout.add_shard(self.shards[index], self._sums[index][0])
            self._add_tokens(index, self._sums[index][1])

        self.each(add)

    def set_sums(self, index: int, documents: Sums, words: Sums) -> None:
        self._sums[index] = np.array(documents, order="C"), np.array(words, order="C")

    def document_sums(self, index: int) -> Sums:
        """Return the summed counts, or the present state's if none is summed yet."""
        if index in self._sums:
            return self._sums[index][0]
        return self.document_counts(index)

    def document_counts(self, index: int) -> Sums:
        counts = self._zeros(len(self._text[index][1]) - 1, np.int32)
        self.layout.add_shard(self.shards[index], counts)
        return counts

    def word_sums(self, index: int) -> Sums:
        if index in self._sums:
            return self._sums[index][1]
        counts = self._zeros(len(self.plan.block_words[index]), np.int32)
        self._add_tokens(index, counts)
        return counts

    def _add_tokens(self, block: int, sums: Sums) -> None:
        rows, topics, pseudo = self.plan.pseudo_in(block)
        sums[rows, topics] -= pseudo
        self.layout.add_block(self.blocks[block], sums)

    def _zeros(self, n_rows: int, dtype: DTypeLike) -> Sums:
        return np.zeros((n_rows, self.plan.n_topics), dtype)

    def assignments(self, index: int) -> Assignments:
        topics = np.empty_like(self.shards[index].topics)
        topics[self.layout.order(*self._text[index])] = self.shards[index].topics
        return np.asarray(topics)
