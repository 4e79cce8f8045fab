"""A chain on this machine whose topics can be merged or dropped, and what each move would cost."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ladle._kernels import dropping, merging
from ladle._kernels.alignment import aligned
from ladle.core.keywords import NO_KEYWORDS, Keywords
from ladle.core.priors import Alpha, SharedEta
from ladle.core.random_keys import random_key
from ladle.core.tallies import Floats, Tally, log_rising
from ladle.core.tokens import Tokens
from ladle.sampling.engine import ThreadEngine
from ladle.sampling.engine_chain import EngineChain
from ladle.sampling.layouts import Assignments
from ladle.sampling.plan import make_plan

_SMALL_COUNTS = 24  # documents' counts below this are looked up, and the rest computed
BYTES_A_PAIR = 4 * _SMALL_COUNTS + 300  # of topics, while gains are found


class MergingChain(EngineChain):
    """Always dense: that kernel's order of tokens doesn't depend on the number of topics."""

    def __init__(
        self,
        corpus: Tokens,
        alpha: Alpha,
        eta: SharedEta,
        seed: int,
        n_threads: int,
        assignments: Assignments | None = None,
        keywords: Keywords = NO_KEYWORDS,
    ) -> None:
        """Start a chain. Topics with `keywords` must be the first, and keep their numbers."""
        engine = ThreadEngine(n_threads)
        plan = make_plan(corpus, len(alpha), "dense", keywords=keywords)
        super().__init__(corpus, plan, alpha, eta, seed, engine, assignments)
        self._group = engine.group

    def merge(self, into: NDArray[np.integer]) -> None:
        """Renumber topic k as `into[k]`, which runs from 0 with no gap. Their alphas add."""
        alpha = replace(self.alpha, values=np.bincount(into, self.alpha.values).astype(float))
        self._renumber(into, alpha)

    def drop(self, kept: NDArray[np.bool_]) -> None:
        """Keep only these topics. The tokens of the others are drawn anew among them."""
        group, key = self._group, random_key(self.seed, f"drop {self.n_sweeps}")
        alpha, inverse = self._padded(self.alpha.values), self._padded(kept / self._topic_masses())

        def redraw(index: int) -> None:
            for cell, block in group.blocks.items():
                stream = random_key(key, index)
                dropping.redraw(
                    group.shards[index], cell, block, alpha, inverse, stream, np.empty(len(kept))
                )

        group.each(redraw)
        into = np.where(kept, np.cumsum(kept) - 1, 0)
        self._renumber(into, replace(self.alpha, values=self.alpha.values[kept]))

    def drop_losses(self) -> tuple[Floats, Floats]:
        """Measure how much worse tokens predict one another without each topic, in log terms.

        Also, topics x topics, how many of each one's tokens would be drawn to each other one.
        """
        group, n_topics, stride = self._group, self.plan.n_topics, self.plan.stride
        alpha, inverse = self._padded(self.alpha.values), self._padded(1 / self._topic_masses())
        masses = (np.diff(self.corpus.offsets) - 1 + self.alpha.total).astype(np.float32)

        def of_shard(index: int) -> tuple[Floats, Floats]:
            given = alpha, inverse, masses[self.plan.documents(index)]
            room = aligned(3 * stride, np.float32), np.ones(stride)
            losses, heirs = np.zeros(n_topics), aligned(n_topics * stride, np.float32)
            for cell, block in group.blocks.items():
                dropping.add_losses(group.shards[index], cell, block, *given, *room, losses, heirs)
            return losses, heirs.reshape(n_topics, stride)[:, :n_topics].astype(np.float64)

        losses, heirs = zip(*group.each(of_shard), strict=True)
        return np.sum(losses, axis=0), np.sum(heirs, axis=0)

    def _topic_masses(self) -> Floats:
        return np.asarray(self._group.totals[0, : self.plan.n_topics] + self.eta.total, np.float64)

    def _padded(self, values: Floats) -> NDArray[np.float32]:
        padded = aligned(self.plan.stride, np.float32)
        padded[: len(values)] = values
        return padded

    def _renumber(self, into: NDArray[np.integer], alpha: Alpha) -> None:
        self.plan = replace(self.plan, n_topics=len(alpha))
        self._group.renumber(self.plan, into.astype(np.uint16))
        self.set_priors(alpha, self.eta)

    def merge_gains(self, tally: Tally) -> Floats:
        """Return, for each pair of topics, the exact change in the log joint if they merged."""
        group, alpha, n_topics = self._group, self.alpha.values, self.plan.n_topics
        (eta,) = self.eta.of(slice(1))
        of_words = log_rising(np.arange(self.plan.masses.max() + 1), eta)
        both = alpha[:, None] + alpha
        of_documents = np.zeros((n_topics, n_topics, _SMALL_COUNTS), np.float32)
        for count in range(1, _SMALL_COUNTS):
            of_documents[:, :, count] = of_documents[:, :, count - 1] + np.log(both + count - 1)

        def of_rows(index: int) -> Floats:
            gains, room = np.zeros((n_topics, n_topics)), np.empty(2 * n_topics, np.int64)
            words, documents = group.blocks[index], group.shards[index]
            merging.add_word_gains(words, self.plan.stride, of_words, room, gains)
            merging.add_document_gains(
                documents, self.plan.stride, alpha, of_documents, room, gains
            )
            return gains

        gains = np.sum(group.each(of_rows), axis=0)  # in the shards' order, on any threads
        # A topic's own counts score anew under the larger alpha.
        edges = np.searchsorted(tally.documents.columns, range(n_topics + 1))
        for topic, entries in enumerate(map(slice, edges[:-1], edges[1:])):
            counts, times = (
                tally.documents.counts[entries, None],
                tally.documents.times[entries, None],
            )
            change = log_rising(counts, both[topic]) - log_rising(counts, alpha[topic])
            gains[topic] += (times * change).sum(axis=0)
        alone = log_rising(tally.totals, self.eta.total)
        together = log_rising(tally.totals[:, None] + tally.totals, self.eta.total)
        return np.asarray(gains + gains.T - together + alone[:, None] + alone)
