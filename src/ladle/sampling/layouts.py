"""Builds and reads the shards and blocks that each kernel samples.

Other modules only pass them to kernels, set a block's `eta`, or pack their arrays for a cluster.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle._kernels import dense, ordering, rows, sparse, tally
from ladle._kernels.alignment import aligned
from ladle._kernels.compiler import Compiled
from ladle._kernels.lanes import LANES
from ladle.core.tallies import Histogram, Integers, joined
from ladle.errors import LadleError
from ladle.sampling.plan import Plan

Words = NDArray[np.int32]
Offsets = NDArray[np.int64]
Assignments = NDArray[np.uint16]


_NO_ALPHA = np.empty(0, np.uint8)
# From this length, at most 3% of the draws in a document's own groups are rejected for each 100
# topics. It must not depend on K, since a chain keeps its groups when topics are merged.
_LONG_DOCUMENT = 50_000


class Layout(ABC):
    """A shard's `words` are its tokens in corpus order, and its `offsets` start from 0."""

    run_job: Compiled
    count_cell: Compiled

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    @abstractmethod
    def shard(self, words: Words, offsets: Offsets, topics: Assignments) -> Any: ...

    @abstractmethod
    def order(self, words: Words, offsets: Offsets) -> Words:
        """The place in `words` of each of the shard's tokens. It is recomputed to save memory."""

    @abstractmethod
    def block(self, index: int) -> Any:
        """Return a block with its pseudo-counts, and no tokens counted yet."""

    @abstractmethod
    def tally_shard(self, shard: Any) -> Histogram: ...

    @abstractmethod
    def entries(self, block: Any) -> tuple[Offsets, Offsets]:
        """Return the row and the value of every non-zero count."""

    @abstractmethod
    def add_shard(self, shard: Any, sums: NDArray[Any]) -> None: ...

    @abstractmethod
    def add_block(self, block: Any, sums: NDArray[Any]) -> None: ...

    @abstractmethod
    def n_bytes(self) -> int:
        """Return the size of all shards and blocks."""

    @abstractmethod
    def _tally_words(self, block: Any, n_tokens: int) -> Histogram:
        """Make the histogram of a block's counts, in whichever columns they lie."""

    def with_alpha(self, shard: Any, alpha: NDArray[np.uint16]) -> Any:
        """Return the shard with an alpha for each of its documents, as short floats."""
        table = aligned(len(alpha) * self.plan.stride, np.uint16)
        table.reshape(-1, self.plan.stride)[:, : self.plan.n_topics] = alpha
        return shard._replace(alpha=table)

    def tally_block(self, block: Any, index: int, by_word: bool) -> Histogram:
        words = self.plan.block_words[index]
        if by_word:
            places, counts = self.entries(block)
            return Histogram(words[places], counts, np.ones_like(counts))
        n_tokens = int(self.plan.frequencies[words].sum() + self.plan.pseudo.counts.sum())
        found = self._tally_words(block, n_tokens)
        return found._replace(columns=np.zeros_like(found.columns))

    def _split(self, words: Words, offsets: Offsets) -> tuple[Words, Words]:
        inside = not len(words) or 0 <= words.min() <= words.max() < len(self.plan.block_of)
        if not inside or offsets[0] or offsets[-1] != len(words) or (np.diff(offsets) < 0).any():
            raise LadleError("The corpus was changed while a chain was using it.")
        order = np.empty(len(words), np.int32)
        cuts = np.zeros((self.plan.partitions + 1, len(offsets) - 1), np.int32)
        ordering.split_by_block(words, offsets, self.plan.block_of, order, cuts)
        return order, cuts


class DenseLayout(Layout):
    run_job = staticmethod(dense.run_job)
    count_cell = staticmethod(dense.count_cell)

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.row_bits = max(len(words) for words in plan.block_words).bit_length()
        # A short document's row is fetched for only a few tokens, so smaller rows are faster.
        small = np.uint8 if plan.longest_document < 2**8 else np.uint16
        narrow, wide = (np.uint32, small, np.float32), (np.int64, np.int32, np.int32)
        types = narrow if self._fits_narrow_types() else wide
        self.token_type, self.document_type, self.word_type = map(np.dtype, types)

    def _fits_narrow_types(self) -> bool:
        """Tell whether they hold every value exactly. Both sets of types give the same draws."""
        plan = self.plan
        document_bits = int(np.diff(plan.first_documents).max()).bit_length()
        return bool(
            self.row_bits + document_bits <= 32
            and plan.stride << max(self.row_bits, document_bits) <= 2**32
            and plan.longest_document < 2**16
            and plan.masses.max() < 2**24
        )

    def shard(self, words: Words, offsets: Offsets, topics: Assignments) -> dense.Shard:
        tokens = np.zeros(len(words) + 2 * LANES, self.token_type)
        grouped_topics = np.zeros(len(words) + LANES, np.uint16)  # a last vector reads past the end
        sizes, cell_tokens = [], [0]
        for places, documents, group_sizes in self._cells(words, offsets):
            cell = slice(cell_tokens[-1], cell_tokens[-1] + len(places))
            tokens[cell] = documents << self.row_bits | self.plan.row_of[words[places]]
            grouped_topics[cell] = topics[places]
            sizes.append(group_sizes)
            cell_tokens.append(cell.stop)
        return dense.Shard(
            tokens,
            grouped_topics[: len(words)],
            np.concatenate(sizes),
            np.array(cell_tokens, np.int64),
            np.cumsum([0, *map(len, sizes)]),
            np.array([self.row_bits]),
            aligned((len(offsets) - 1) * self.plan.stride, self.document_type),
            _NO_ALPHA,
        )

    def renumbered(
        self, shard: dense.Shard, into: Assignments, n_documents: int, totals: Integers
    ) -> dense.Shard:
        """Return the shard with topic k as `into[k]`, and not yet counted except in `totals`."""
        dense.renumber(shard.topics, into, totals)
        return shard._replace(counts=aligned(n_documents * self.plan.stride, self.document_type))

    def order(self, words: Words, offsets: Offsets) -> Words:
        return np.concatenate([places for places, _, _ in self._cells(words, offsets)])

    def _cells(
        self, words: Words, offsets: Offsets
    ) -> Iterator[tuple[Words, Offsets, NDArray[np.uint8]]]:
        """Lay out each block: its tokens' places and documents by group, and the group sizes."""
        order, cuts = self._split(words, offsets)
        # With one token in each group, such a document would leave over half of the lanes idle.
        has_own_groups = np.diff(offsets) >= max(_LONG_DOCUMENT, 2 * len(words) / LANES)
        # Long documents go first: at the end, their tokens would be alone in their groups.
        lengths = np.maximum(np.diff(offsets), len(words) // (16 * LANES))
        # Neighbours often share words, so the rest come eight at a time from eight places.
        rounds = np.arange(len(lengths)) // 8 % max(1, len(lengths) // 64)
        visits = np.lexsort((rounds, -lengths)).astype(np.int64, copy=False)
        visits = visits[~has_own_groups[visits]]
        last_group = np.full(len(self.plan.block_of), -1, np.int32)
        for starts, ends in pairwise(cuts):
            n_tokens = int((ends - starts)[visits].sum())
            places, visited = np.empty((2, n_tokens), np.int32)
            sizes = np.empty(n_tokens, np.uint8)
            n_groups = ordering.form_groups(
                order, starts[visits], ends[visits], words, last_group, places, visited, sizes
            )
            parts = [(places, visits[visited], sizes[:n_groups])]
            for document in np.flatnonzero(has_own_groups):
                places, sizes = _own_groups(order[starts[document] : ends[document]], words)
                parts.append((places, np.full(len(places), document), sizes))
            places, documents, sizes = map(np.concatenate, zip(*parts, strict=True))
            yield places, documents, sizes

    def block(self, index: int) -> dense.Block:
        n_rows = len(self.plan.block_words[index])
        counts = aligned(n_rows * self.plan.stride, self.word_type)
        words, topics, pseudo = self.plan.pseudo_in(index)
        counts[words * self.plan.stride + topics] = pseudo
        return dense.Block(counts, np.zeros(n_rows, np.float32))

    def tally_shard(self, shard: dense.Shard) -> Histogram:
        return _gather(
            partial(tally.tally_table, shard.counts), self.plan.stride, len(shard.topics)
        )

    def _tally_words(self, block: dense.Block, n_tokens: int) -> Histogram:
        return _gather(partial(tally.tally_table, block.counts), 8, n_tokens)

    def entries(self, block: dense.Block) -> tuple[Offsets, Offsets]:
        places = np.flatnonzero(block.counts)
        return places // self.plan.stride, block.counts[places].astype(np.int64)

    def add_shard(self, shard: dense.Shard, sums: NDArray[Any]) -> None:
        tally.add_table(shard.counts, self.plan.stride, sums)

    def add_block(self, block: dense.Block, sums: NDArray[Any]) -> None:
        tally.add_table(block.counts, self.plan.stride, sums)

    def n_bytes(self) -> int:
        plan = self.plan
        tables = int(plan.first_documents[-1]) * self.document_type.itemsize + 4 * len(plan.row_of)
        return int(plan.first_tokens[-1]) * (self.token_type.itemsize + 2) + tables * plan.stride


class SparseLayout(Layout):
    run_job = staticmethod(sparse.run_job)
    count_cell = staticmethod(sparse.count_cell)

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.count_type = np.dtype(np.uint32 if self._fits_narrow_types() else np.int64)

    def _fits_narrow_types(self) -> bool:
        """Tell whether every count fits beside its topic. Both types give the same draws."""
        return bool(max(self.plan.longest_document, self.plan.masses.max()) < 2**16)

    def shard(self, words: Words, offsets: Offsets, topics: Assignments) -> sparse.Shard:
        tokens = np.zeros(len(words) + sparse.AHEAD, np.uint32)
        ordered_topics = np.empty(len(words), np.uint16)
        visits, cell_tokens = [], [0]
        for places, documents, ends in self._cells(words, offsets):
            cell = slice(cell_tokens[-1], cell_tokens[-1] + len(places))
            tokens[cell], ordered_topics[cell] = self.plan.row_of[words[places]], topics[places]
            tokens[cell][ends - 1] |= sparse.LAST
            visits.append(documents)
            cell_tokens.append(cell.stop)
        starts = np.concatenate([[0], np.cumsum(self._document_room(offsets))])
        return sparse.Shard(
            tokens,
            ordered_topics,
            np.concatenate([*visits, np.zeros(sparse.AHEAD, np.int32)]),
            np.array(cell_tokens, np.int64),
            np.cumsum([0, *map(len, visits)]),
            starts,
            np.zeros(len(offsets) - 1, np.int32),
            np.zeros(starts[-1] + LANES, self.count_type),
            _NO_ALPHA,
        )

    def order(self, words: Words, offsets: Offsets) -> Words:
        return np.concatenate([places for places, _, _ in self._cells(words, offsets)])

    def _cells(self, words: Words, offsets: Offsets) -> Iterator[tuple[Words, Words, Words]]:
        """Lay out each block: its tokens' places, the documents visited, and each visit's end."""
        order, cuts = self._split(words, offsets)
        for starts, ends in pairwise(cuts):
            documents = np.flatnonzero(ends > starts).astype(np.int32)
            sizes = ends[documents] - starts[documents]
            last = np.cumsum(sizes, dtype=np.int32)
            places = np.repeat(ends[documents] - last, sizes)
            yield order[places + np.arange(len(places), dtype=np.int32)], documents, last

    def _document_room(self, offsets: Offsets) -> Offsets:
        return np.asarray(np.minimum(np.diff(offsets), self.plan.n_topics) + 1)

    def _word_room(self, frequencies: Offsets) -> Offsets:
        return np.asarray((np.minimum(frequencies, self.plan.n_topics) // LANES + 1) * LANES)

    def block(self, index: int) -> sparse.Block:
        pseudo, frequencies = (
            self.plan.pseudo_in(index),
            self.plan.frequencies[self.plan.block_words[index]],
        )
        lengths = np.bincount(pseudo.words, minlength=len(frequencies)).astype(np.int32)
        starts = np.concatenate([[0], np.cumsum(self._word_room(frequencies + lengths))])
        counts, by_row = (
            aligned(starts[-1], self.count_type),
            np.argsort(pseudo.words, kind="stable"),
        )
        words = pseudo.words[by_row]
        places = starts[words] + np.arange(len(words)) - np.searchsorted(words, words)
        counts[places] = pseudo.counts[by_row] << rows.SHIFT | pseudo.topics[by_row] + 1
        return sparse.Block(starts, lengths, counts, np.zeros(len(lengths), np.float32))

    def tally_shard(self, shard: sparse.Shard) -> Histogram:
        return _gather(partial(tally.tally_rows, shard), self.plan.n_topics, len(shard.topics))

    def _tally_words(self, block: sparse.Block, n_tokens: int) -> Histogram:
        return _gather(partial(tally.tally_rows, block), self.plan.n_topics, n_tokens)

    def entries(self, block: sparse.Block) -> tuple[Offsets, Offsets]:
        words = np.repeat(np.arange(len(block.lengths)), block.lengths)
        return words, block.counts[block.counts > 0].astype(np.int64) >> rows.SHIFT

    def add_shard(self, shard: sparse.Shard, sums: NDArray[Any]) -> None:
        tally.add_rows(shard, sums)

    def add_block(self, block: sparse.Block, sums: NDArray[Any]) -> None:
        tally.add_rows(block, sums)

    def n_bytes(self) -> int:
        plan = self.plan
        n_documents, n_tokens = int(plan.first_documents[-1]), int(plan.first_tokens[-1])
        places = (
            min(n_tokens, n_documents * plan.n_topics) + self._word_room(plan.frequencies).sum()
        )
        visits = min(n_tokens, n_documents * plan.partitions)
        return int(6 * n_tokens + 4 * visits + 18 * n_documents + self.count_type.itemsize * places)


def layout_for(plan: Plan) -> Layout:
    return DenseLayout(plan) if plan.sampler == "dense" else SparseLayout(plan)


def _own_groups(places: Words, words: Words) -> tuple[Words, NDArray[np.uint8]]:
    """One document's tokens in groups that repeat no word, and the sizes of those groups."""
    by_word = places[np.argsort(words[places], kind="stable")]
    n_groups = max(-(-len(places) // LANES), np.bincount(words[places]).max(initial=1))
    groups = np.arange(len(places)) % n_groups
    return by_word[np.argsort(groups, kind="stable")], np.bincount(groups).astype(np.uint8)


def _gather(
    kernel: Callable[[Integers, Integers], int], n_columns: int, n_tokens: int
) -> Histogram:
    """Run a tally kernel over a table whose counts add up to at most `n_tokens`."""
    small = np.zeros((tally.BINS, n_columns), np.int64)
    large = np.empty((n_tokens // tally.BINS + 1, 2), np.int64)
    large = large[: kernel(small, large)]
    small[0] = 0
    counts, columns = np.nonzero(small)
    listed = Histogram(large[:, 0], large[:, 1], np.ones(len(large), np.int64))
    return joined([Histogram(columns, counts, small[counts, columns]), listed])
