"""The collapsed Gibbs chain."""

import hashlib
import threading
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ladle.corpus import Corpus
from ladle.errors import LadleError, whole_number
from ladle.memory import pieces, unload
from ladle.model import MAX_SEED, Sampler
from ladle.sampling import tallies
from ladle.sampling.engine import Engine, ThreadEngine
from ladle.sampling.plan import make_plan
from ladle.sampling.priors import check_alpha, check_eta
from ladle.sampling.site import Source
from ladle.sampling.tallies import Floats, Tally
from ladle.sampling.threads import uninterrupted

_WORK_PER_CALL = 500_000_000  # tokens x topics between looks at Ctrl-C: a fraction of a second


def random_key(seed: int, purpose: object) -> int:
    """An unrelated 64-bit key for each seed and purpose. A sweep's purpose is its number."""
    digest = hashlib.blake2b(f"{seed} {purpose}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


class Chain:
    """A collapsed Gibbs chain over the topic of every token.

    Its state is `assignments`, the priors and `n_sweeps`. A chain given the same, with the same
    seed, sampler and partitions, goes on identically on any number of threads.

    Parameters
    ----------
    corpus, n_topics
        What to sample.
    alpha, eta
        A number, or one value per topic and per word.
    sampler
        "dense" suits few topics and "sparse" many. Both draw from the same distribution.
    partitions
        How many threads can work at once. 1 is the exact sequential chain.
    n_jobs
        Threads; -1 is one per core.
    assignments, n_sweeps
        The state to go on from, in place of a random start.
    """

    def __init__(
        self,
        corpus: Corpus,
        n_topics: int,
        alpha: ArrayLike = 0.1,
        eta: ArrayLike = 0.01,
        seed: int = 0,
        sampler: Sampler | Literal["auto"] = "auto",
        partitions: int | Literal["auto"] = "auto",
        n_jobs: int | None = -1,
        *,
        assignments: ArrayLike | None = None,
        n_sweeps: int = 0,
        _engine: Engine | None = None,
        _spare_bytes: int = 0,
    ) -> None:
        if not isinstance(corpus, Corpus):
            raise LadleError("A chain takes a Corpus. Make one with Corpus.from_matrix, say.")
        self._corpus, self._n_jobs = corpus, n_jobs
        self._plan = plan = make_plan(corpus, n_topics, sampler, partitions)
        priors = check_alpha(alpha, plan.n_topics), check_eta(eta, len(corpus.vocabulary))
        self._seed = whole_number(seed, "The seed", 0, MAX_SEED)
        self._n_sweeps = whole_number(n_sweeps, "n_sweeps", 0)
        start = None if assignments is None else self._checked(np.asarray(assignments))
        self._lengths = tallies.of_values(np.diff(corpus.offsets))
        self._lock = threading.RLock()
        self._engine = _engine or ThreadEngine(n_jobs)
        self._engine.start(plan, partial(self._source, start), _spare_bytes)
        self._set_priors(*priors)

    def _checked(self, assignments: NDArray[Any]) -> NDArray[Any]:
        if (
            assignments.shape != self._corpus.words.shape
            or assignments.dtype.kind not in "iu"
            or any(part.min() < 0 or part.max() >= self.n_topics for _, part in pieces(assignments))
        ):
            raise LadleError(
                f"assignments must be {len(self._corpus.words):,} whole numbers, "
                f"one per token, from 0 to {self.n_topics - 1}."
            )
        return assignments

    def _source(self, assignments: NDArray[Any] | None, shard: int) -> Source:
        documents, tokens = self._plan.documents(shard), self._plan.tokens(shard)
        offsets = self._corpus.offsets[documents.start : documents.stop + 1] - tokens.start
        unload(self._corpus.words)
        if assignments is None:
            return Source(self._corpus.words[tokens], offsets, random_key(self._seed, "start"))
        unload(assignments)
        return Source(self._corpus.words[tokens], offsets, assignments[tokens].astype(np.uint16))

    def _set_priors(self, alpha: Floats, eta: float | Floats) -> None:
        self._alpha, self._eta = alpha, eta
        self._eta_sum = float(np.sum(eta) if np.ndim(eta) else eta * len(self._plan.row_of))
        self._engine.on_sites("set_priors", alpha, eta, self._eta_sum)

    @property
    def corpus(self) -> Corpus:
        return self._corpus

    @property
    def n_topics(self) -> int:
        return self._plan.n_topics

    @property
    def alpha(self) -> Floats:
        return self._alpha.copy()

    @property
    def eta(self) -> float | Floats:
        return self._eta.copy() if isinstance(self._eta, np.ndarray) else self._eta

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def sampler(self) -> Sampler:
        return self._plan.sampler

    @property
    def partitions(self) -> int:
        return self._plan.partitions

    @property
    def n_sweeps(self) -> int:
        """How many sweeps led to the present state."""
        return self._n_sweeps

    @property
    def assignments(self) -> NDArray[np.int32]:
        """Each token's topic, in the order of `corpus.words`."""
        return self._by_document("assignments", self._corpus.words.shape, np.int32)

    def sweep(self, n: int = 1) -> "Chain":
        """Draw every token's topic anew, `n` times. Ctrl-C stops between sweeps."""
        end = whole_number(n, "The number of sweeps", 0) + self._n_sweeps
        while self._n_sweeps < end:
            with self._lock, uninterrupted():
                self._advance(end)
        return self

    def _advance(self, end: int) -> None:
        """Sweep towards sweep number `end`, for a short while at most."""
        work = (len(self._corpus.words) + 10_000) * (self.n_topics + 50)
        sweeps = range(self._n_sweeps, min(end, self._n_sweeps + max(1, _WORK_PER_CALL // work)))
        self._engine.sweep(np.array([random_key(self._seed, sweep) for sweep in sweeps], np.int64))
        self._n_sweeps += len(sweeps)

    def log_joint(self) -> float:
        """log p(w, z | alpha, eta), constants included."""
        return self._log_joint(self._tally())

    def _log_joint(self, tally: Tally) -> float:
        return tallies.log_joint(tally, self._lengths, self._alpha, self._eta, self._eta_sum)

    def _tally(self) -> Tally:
        with self._lock:
            documents, words = zip(*self._engine.tally(bool(np.ndim(self._eta))), strict=True)
            totals = self._engine.totals[: self.n_topics].copy()
        return Tally(tallies.merged(documents), tallies.merged(words), totals)

    def _by_document(self, method: str, shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
        with self._lock:
            parts = (self._engine.on_part(method, shard) for shard in range(self.partitions))
            return self._engine.join(parts, shape, dtype)

    def _sums(self, dtype: Any) -> tuple[NDArray[Any], NDArray[Any]]:
        """Document and word counts by topic: summed over the averaged states, or else present."""
        words = np.empty((len(self._plan.row_of), self.n_topics), dtype)
        for index, rows in enumerate(self._plan.block_words):
            words[rows] = self._engine.on_part("word_sums", index)
        return self._by_document("document_sums", (len(self._corpus), self.n_topics), dtype), words

    def _set_sums(self, documents: NDArray[Any], words: NDArray[Any]) -> None:
        for index, rows in enumerate(self._plan.block_words):
            self._engine.on_part(
                "set_sums", index, documents[self._plan.documents(index)], words[rows]
            )
            unload(documents)

    def __reduce__(self) -> tuple[Any, ...]:
        # The engine holds threads and raw addresses, so a copy is rebuilt from the state.
        rebuild = partial(Chain, assignments=self.assignments, n_sweeps=self._n_sweeps)
        given = (self._corpus, self.n_topics, self._alpha, self._eta, self._seed)
        return rebuild, (*given, self.sampler, self.partitions, self._n_jobs)

    def __repr__(self) -> str:
        return (
            f"<Chain: {self.n_topics} topics, {self._n_sweeps} sweeps, "
            f"{self.sampler} sampler, {self.partitions} partitions>"
        )
