"""The collapsed Gibbs chain, as users see it."""

import threading
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ladle.core.priors import Alpha, Eta
from ladle.core.tallies import Floats
from ladle.core.tokens import Tokens
from ladle.errors import LadleError, whole_number
from ladle.locales import option, say
from ladle.options.fitting import Sampler, check_seed
from ladle.runtime.memory import pieces
from ladle.runtime.signals import uninterrupted
from ladle.sampling.engine import ThreadEngine
from ladle.sampling.engine_chain import EngineChain
from ladle.sampling.plan import make_plan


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

    Examples
    --------
    >>> ladle.Chain(corpus, 3).sweep(10).n_sweeps
    10
    """

    def __init__(
        self,
        corpus: Tokens,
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
    ) -> None:
        if not isinstance(corpus, Tokens):
            raise LadleError("A chain takes a Corpus. Make one with Corpus.from_matrix, say.")
        plan = make_plan(corpus, n_topics, sampler, partitions)
        self._n_jobs, self._lock = n_jobs, threading.RLock()
        self._chain = EngineChain(
            corpus,
            plan,
            Alpha.checked(alpha, plan.n_topics),
            Eta.checked(eta, corpus.n_words),
            check_seed(seed),
            ThreadEngine(n_jobs),
            None if assignments is None else _checked(assignments, corpus, plan.n_topics),
            whole_number(n_sweeps, option("n_sweeps"), 0),
        )

    @property
    def corpus(self) -> Tokens:
        return self._chain.corpus

    @property
    def n_topics(self) -> int:
        return self._chain.plan.n_topics

    @property
    def alpha(self) -> Floats:
        return self._chain.alpha.values.copy()

    @property
    def eta(self) -> float | Floats:
        return self._chain.eta.plain()

    @property
    def seed(self) -> int:
        return self._chain.seed

    @property
    def sampler(self) -> Sampler:
        return self._chain.plan.sampler

    @property
    def partitions(self) -> int:
        return self._chain.plan.partitions

    @property
    def n_sweeps(self) -> int:
        """How many sweeps led to the present state."""
        return self._chain.n_sweeps

    @property
    def assignments(self) -> NDArray[np.int32]:
        """Each token's topic, in the order of `corpus.words`."""
        with self._lock:
            return self._chain.assignments(np.int32)

    def sweep(self, n: int = 1) -> "Chain":
        """Draw every token's topic anew, `n` times. Ctrl-C stops between sweeps.

        Returns
        -------
        This chain.

        Examples
        --------
        >>> len(ladle.Chain(corpus, 3).sweep().assignments)
        2160
        """
        end = whole_number(n, say("The number of sweeps"), 0) + self.n_sweeps
        while self.n_sweeps < end:
            with self._lock, uninterrupted():
                self._chain.advance(end)
        return self

    def log_joint(self) -> float:
        """Score the present state.

        Returns
        -------
        log p(w, z | alpha, eta), constants included.

        Examples
        --------
        >>> chain = ladle.Chain(corpus, 3)
        >>> chain.log_joint() < chain.sweep(10).log_joint()
        True
        """
        with self._lock:
            return self._chain.log_joint(self._chain.tally())

    def __reduce__(self) -> tuple[Any, ...]:
        # The engine holds threads and raw addresses, so a copy is rebuilt from the state.
        rebuild = partial(Chain, assignments=self.assignments, n_sweeps=self.n_sweeps)
        given = (self.corpus, self.n_topics, self.alpha, self.eta, self.seed)
        return rebuild, (*given, self.sampler, self.partitions, self._n_jobs)

    def __repr__(self) -> str:
        return (
            f"<Chain: {self.n_topics} topics, {self.n_sweeps} sweeps, "
            f"{self.sampler} sampler, {self.partitions} partitions>"
        )


def _checked(given: ArrayLike, corpus: Tokens, n_topics: int) -> NDArray[Any]:
    assignments = np.asarray(given)
    if (
        assignments.shape != corpus.words.shape
        or assignments.dtype.kind not in "iu"
        or any(part.min() < 0 or part.max() >= n_topics for _, part in pieces(assignments))
    ):
        raise LadleError(
            "assignments must be {n_tokens:,} whole numbers, one per token, from 0 to {last}.",
            n_tokens=len(corpus.words),
            last=n_topics - 1,
        )
    return assignments
