"""A chain on an engine, with the moves that training needs. Callers validate arguments."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ladle.core import tallies
from ladle.core.document_prior import shortened
from ladle.core.priors import Alpha, Eta, documents_log_joint, log_joint, words_log_joint
from ladle.core.random_keys import random_key
from ladle.core.tallies import Histogram, Tally
from ladle.core.tokens import Tokens
from ladle.runtime.memory import unload
from ladle.sampling.engine import Engine
from ladle.sampling.plan import Plan
from ladle.sampling.shard_group import Source, Sums

_WORK_PER_CALL = 500_000_000  # tokens x topics between checks for Ctrl-C; under a second


class EngineChain:
    """Without `assignments` it starts at random.

    `spare_bytes` must fit in memory beside it, and it can sum up to `most_states` states.
    """

    def __init__(
        self,
        corpus: Tokens,
        plan: Plan,
        alpha: Alpha,
        eta: Eta,
        seed: int,
        engine: Engine,
        assignments: NDArray[Any] | None = None,
        n_sweeps: int = 0,
        spare_bytes: int = 0,
        most_states: int = 1000,
    ) -> None:
        self.corpus, self.plan, self.seed, self.n_sweeps = corpus, plan, seed, n_sweeps
        self._engine, self._spare_bytes = engine, spare_bytes
        self._lengths = tallies.of_values(np.diff(corpus.offsets))
        largest_sum = most_states * max(plan.longest_document, int(plan.frequencies.max()))
        of_words = np.int32 if largest_sum < 2**31 else np.int64
        are_short = most_states * plan.longest_document < 2**15
        self._sum_types = np.int16 if are_short else of_words, of_words  # documents' come first
        self._factors: NDArray[np.uint8] | None = None
        self.restart(assignments, alpha, eta)

    def restart(self, assignments: NDArray[Any] | None, alpha: Alpha, eta: Eta) -> None:
        """Put the chain in another state. Any sums and documents' own alphas are dropped."""
        self._document_alpha: NDArray[np.float32] | None = None
        self._engine.close()
        self._engine.start(self.plan, partial(self._source, assignments), self._spare_bytes)
        self.set_priors(alpha, eta)

    def _source(self, assignments: NDArray[Any] | None, shard: int) -> Source:
        documents, tokens = self.plan.documents(shard), self.plan.tokens(shard)
        offsets = self.corpus.offsets[documents.start : documents.stop + 1] - tokens.start
        unload(self.corpus.words)
        if assignments is None:
            return Source(self.corpus.words[tokens], offsets, random_key(self.seed, "start"))
        unload(assignments)
        return Source(self.corpus.words[tokens], offsets, assignments[tokens].astype(np.uint16))

    def set_priors(self, alpha: Alpha, eta: Eta) -> None:
        self.alpha, self.eta = alpha, eta
        self._engine.set_priors(alpha, eta)
        if self._factors is not None:
            self.set_document_alpha(alpha.values.astype(np.float32))

    def scale_alpha(self, factors: NDArray[np.uint8]) -> None:
        """From now on, multiply each document's alpha by its row of `factors`."""
        self._factors = factors
        self.set_priors(self.alpha, self.eta)

    def set_document_alpha(self, alpha: NDArray[np.float32]) -> None:
        """Use an alpha for each document and topic. The values must come from `shortened`."""
        if self._factors is not None:
            alpha = shortened(np.multiply(alpha, self._factors, dtype=np.float64))
        self._document_alpha = alpha
        for shard in range(self.plan.partitions):
            bits = alpha[self.plan.documents(shard)].view(np.uint32) >> 16
            self._engine.set_document_alpha(shard, bits.astype(np.uint16))

    def document_counts(self) -> Sums:
        """Count documents x topics in the present state."""
        return np.concatenate(list(map(self._engine.document_counts, range(self.plan.partitions))))

    def learn_priors(self, tally: Tally, trust: float) -> None:
        """Update the learned priors, and shrink them by `trust`, as in `priors.evidence`."""
        alpha, eta = self.alpha.updated(tally), self.eta.updated(tally)
        self.set_priors(alpha.pulled(trust), eta.pulled(trust))

    def advance(self, end: int) -> None:
        """Sweep towards sweep number `end`, for a short while at most."""
        work = (len(self.corpus.words) + 10_000) * (self.plan.n_topics + 50)
        sweeps = range(self.n_sweeps, min(end, self.n_sweeps + max(1, _WORK_PER_CALL // work)))
        self._engine.sweep(np.array([random_key(self.seed, sweep) for sweep in sweeps], np.int64))
        self.n_sweeps += len(sweeps)

    def sweep(self, n_sweeps: int) -> None:
        end = self.n_sweeps + n_sweeps
        while self.n_sweeps < end:
            self.advance(end)

    def tally(self) -> Tally:
        documents, words = zip(*self._engine.tally(self.eta.by_word), strict=True)
        totals = self._engine.totals[:, : self.plan.n_topics]
        pseudo, languages = self.plan.pseudo, self.plan.languages
        of_words = Histogram(
            pseudo.words * self.eta.by_word, pseudo.counts, np.ones_like(pseudo.counts)
        )
        of_topics = tallies.of_rows(pseudo.totals(languages, self.plan.n_topics))
        return Tally(
            tallies.merged(documents),
            tallies.merged([*words, tallies.negated(of_words)]),
            totals.sum(axis=0),
            tallies.joined([tallies.of_rows(totals), tallies.negated(of_topics)]),
            self._lengths,
            languages,
        )

    def log_joint(self, tally: Tally) -> float:
        if self._document_alpha is None:
            return log_joint(tally, self.alpha, self.eta)
        of_documents = documents_log_joint(self.document_counts(), self._document_alpha)
        return words_log_joint(tally, self.eta) + of_documents

    def assignments(self, dtype: DTypeLike = np.uint16) -> NDArray[Any]:
        parts = map(self._engine.assignments, range(self.plan.partitions))
        return self._engine.join(parts, self.corpus.words.shape, dtype)

    def accumulate(self) -> None:
        """Add the present counts to the sums that are averaged."""
        self._engine.accumulate(*self._sum_types)

    def sums(self) -> tuple[Sums, Sums]:
        """Return document and word counts by topic: summed over states, or else the present."""
        n_topics, (of_documents, of_words) = self.plan.n_topics, self._sum_types
        words = np.empty((len(self.plan.row_of), n_topics), of_words)
        for index, rows in enumerate(self.plan.block_words):
            words[rows] = self._engine.word_sums(index)
        parts = map(self._engine.document_sums, range(self.plan.partitions))
        return self._engine.join(parts, (len(self.corpus), n_topics), of_documents), words

    def set_sums(self, documents: Sums, words: Sums) -> None:
        for index, rows in enumerate(self.plan.block_words):
            parts = documents[self.plan.documents(index)], words[rows]
            self._engine.set_sums(index, *map(np.asarray, parts, self._sum_types))
            unload(documents)
