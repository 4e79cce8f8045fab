"""The one training loop: burn-in that learns the priors, then averaging with them frozen."""

import numbers
import time
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle.corpus import Corpus
from ladle.corpus.alignment import extended
from ladle.errors import LadleError, whole_number
from ladle.model import MAX_SEED, MAX_SWEEPS, MAX_TOPICS, Documents, Floats, Model, Run, Settings
from ladle.sampling import schedule
from ladle.sampling.chain import Chain
from ladle.sampling.engine import Engine, EngineLostError
from ladle.sampling.inference import Inference
from ladle.sampling.plan import check_partitions
from ladle.sampling.priors import check_alpha, check_eta, learn_alpha, learn_eta
from ladle.sampling.tallies import Tally
from ladle.sampling.threads import uninterrupted

FIRST_ALPHA, FIRST_ETA = 0.1, 0.01
SWEEPS_AFTER_ADDING = 100
CHECKPOINT_SECONDS = 30.0
_MOST_LOSSES = 5  # of an engine, with no checkpoint between them


@dataclass(frozen=True)
class Start:
    """Where a run begins or goes on. Without assignments it begins at random."""

    corpus: Corpus
    settings: Settings
    run: Run
    alpha: Floats
    eta: float | Floats
    assignments: NDArray[Any] | None = None
    sums: tuple[NDArray[Any], NDArray[Any]] | None = None
    names: dict[int, str] = field(default_factory=dict)


def check_settings(
    n_topics: Any,
    alpha: Any,
    eta: Any,
    max_iter: Any,
    n_averaged: Any,
    tol: Any,
    partitions: Any,
    seed: Any,
) -> Settings:
    """Everything that can be checked before the corpus is read."""
    n_topics = whole_number(n_topics, "The number of topics", 1, MAX_TOPICS)
    check_alpha(FIRST_ALPHA if alpha is None else alpha, n_topics)
    if isinstance(eta, numbers.Real):
        check_eta(eta, 1)
    if not isinstance(tol, numbers.Real) or not 0 <= float(tol) < np.inf:
        raise LadleError(f"tol must be a number of at least 0, not {tol!r}.")
    return Settings(
        learn_alpha=alpha is None,
        learn_eta=eta is None,
        max_iter=whole_number(max_iter, "The number of sweeps", 1, MAX_SWEEPS),
        n_averaged=whole_number(n_averaged, "n_averaged", 1, MAX_SWEEPS),
        tol=float(tol),
        seed=whole_number(seed, "The seed", 0, MAX_SEED),
        sampler="auto",
        partitions=check_partitions(partitions),
    )


def fresh(corpus: Corpus, n_topics: int, alpha: Any, eta: Any, settings: Settings) -> Start:
    return Start(
        corpus,
        settings,
        Run(0, 0, settings.max_iter, may_stop_early=settings.tol > 0),
        check_alpha(FIRST_ALPHA if alpha is None else alpha, n_topics),
        check_eta(FIRST_ETA if eta is None else eta, len(corpus.vocabulary)),
    )


def continued(
    model: Model, n_sweeps: int | None = None, added: Corpus | None = None, n_jobs: int | None = 1
) -> Start:
    """The rest of an interrupted run; or, given sweeps or documents, a new run from its state."""
    documents = model.require_documents("going on")
    sums = (documents.sums, model.word_sums) if model.run.n_summed else None
    start = Start(
        documents.corpus,
        model.settings,
        model.run,
        model.alpha,
        model.eta,
        documents.assignments,
        sums,
        model.names,
    )
    if n_sweeps is None and added is None:
        return start
    length = (
        SWEEPS_AFTER_ADDING
        if n_sweeps is None
        else whole_number(n_sweeps, "The number of sweeps", 1, MAX_SWEEPS)
    )
    now = model.run.sweep
    if n_sweeps is None and not model.run.finished:
        length = max(length, model.run.end - now)
    start = replace(start, run=Run(now, now, now + length, False, trace=model.run.trace), sums=None)
    if added is None:
        return start
    n_new_words = len(added.vocabulary) - len(model.vocabulary)
    placed = Inference(model, n_new_words).assignments(added, n_jobs)
    eta = np.pad(model.eta, (0, n_new_words), "mean") if np.ndim(model.eta) else model.eta
    assignments = np.concatenate([documents.assignments, placed])
    return replace(
        start, corpus=extended(documents.corpus, added), eta=eta, assignments=assignments
    )


class Training:
    """Runs a `Start` to its end. Whatever stops it, `model` is the last state that was saved."""

    def __init__(self, start: Start, new_engine: Callable[[], Engine]) -> None:
        self.model: Model | None = None
        self._start, self._new_engine = start, new_engine

    def run(
        self,
        watch: Callable[[Run], None] = lambda _: None,
        checkpoint: Callable[[Model], None] | None = None,
    ) -> Model:
        """On Ctrl-C, `model` is brought up to date before the interrupt goes on its way."""
        self._losses = 0
        while True:
            engine = self._new_engine()
            try:
                self._open(engine)
                try:
                    self._sample(engine, watch, checkpoint)
                except KeyboardInterrupt:
                    with suppress(EngineLostError, LadleError):  # the last checkpoint stands
                        self._snapshot()
                    raise
                with uninterrupted():
                    return self._snapshot()
            except EngineLostError as error:
                self._losses += 1
                if self._losses >= _MOST_LOSSES:
                    raise LadleError(
                        f"The cluster failed {self._losses} times in a row: {error}"
                    ) from None
                self._start = self._start if self.model is None else continued(self.model)
            finally:
                engine.close()

    def _open(self, engine: Engine) -> None:
        start = self._start
        corpus, settings, self._run = start.corpus, start.settings, start.run
        largest = max(np.diff(corpus.offsets).max(initial=0), corpus._frequencies().max(initial=0))
        self._sum_type = np.int32 if int(largest) * settings.n_averaged < 2**31 else np.int64
        cells = (len(corpus) + len(corpus.vocabulary)) * len(start.alpha)
        self._chain = Chain(
            corpus,
            len(start.alpha),
            start.alpha,
            start.eta,
            settings.seed,
            settings.sampler,
            settings.partitions,
            assignments=start.assignments,
            n_sweeps=start.run.sweep,
            _engine=engine,
            # The sums, a snapshot of them and of the assignments, and the estimates in doubles.
            _spare_bytes=16 * cells + 4 * len(corpus.words),
        )
        if start.sums is not None:
            self._chain._set_sums(*(sums.astype(self._sum_type, copy=False) for sums in start.sums))
        if not start.run.trace:
            self._run = replace(self._run, trace=((start.run.sweep, self._chain.log_joint()),))

    def _sample(
        self,
        engine: Engine,
        watch: Callable[[Run], None],
        checkpoint: Callable[[Model], None] | None,
    ) -> None:
        due = time.monotonic() + CHECKPOINT_SECONDS
        while not self._run.finished:
            with uninterrupted():
                self._step()
            watch(self._run)
            if (checkpoint or engine.can_be_lost) and (began := time.monotonic()) > due:
                model = self._snapshot()
                self._losses = 0
                if checkpoint:
                    checkpoint(model)
                # On a huge corpus, checkpoints thin out to a tenth of the time.
                due = time.monotonic() + max(CHECKPOINT_SECONDS, 10 * (time.monotonic() - began))

    def _step(self) -> None:
        chain, settings = self._chain, self._start.settings
        stop = schedule.next_stop(self._run, settings)
        chain._advance(stop)
        run = replace(self._run, sweep=chain.n_sweeps)
        if run.sweep == stop:
            if stop % schedule.CHECK_EVERY == 0 or run.finished:
                tally = chain._tally()
                if run.averaging_from is None:
                    self._learn_priors(tally)
                run = replace(run, trace=(*run.trace, (stop, chain._log_joint(tally))))
            if run.averaging_from is None:
                run = schedule.after_burn_in_step(run, settings, len(chain.corpus.words))
            if (
                run.averaging_from is not None
                and stop == run.averaging_from + run.n_summed * run.spacing
            ):
                chain._engine.on_sites("accumulate", self._sum_type)
                run = replace(run, n_summed=run.n_summed + 1)
        self._run = run

    def _learn_priors(self, tally: Tally) -> None:
        chain, settings = self._chain, self._start.settings
        alpha, eta = chain.alpha, chain.eta
        if settings.learn_alpha:
            alpha = learn_alpha(alpha, tally, chain._lengths)
        if settings.learn_eta:
            eta = learn_eta(float(eta), tally, len(chain.corpus.vocabulary))
        chain._set_priors(alpha, eta)

    def _snapshot(self) -> Model:
        chain, corpus = self._chain, copy(self._start.corpus)
        corpus._cut = None
        document_sums, word_sums = chain._sums(self._sum_type)
        assignments = chain._by_document("assignments", corpus.words.shape, np.uint16)
        self.model = Model(
            replace(self._start.settings, sampler=chain.sampler, partitions=chain.partitions),
            self._run,
            corpus.vocabulary,
            corpus._steps,
            chain.alpha,
            chain.eta,
            word_sums,
            Documents(corpus, assignments, document_sums),
            self._start.names,
        )
        return self.model
