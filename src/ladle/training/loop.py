"""The one training loop. It runs the phases, keeps checkpoints, and outlives a lost engine."""

import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

from ladle.core.priors import trust_in
from ladle.errors import LadleError, warn
from ladle.model import Documents, Model
from ladle.runtime import signals
from ladle.runtime.progress import activity
from ladle.sampling import cluster
from ladle.sampling.engine import Engine, EngineLostError
from ladle.sampling.engine_chain import EngineChain
from ladle.sampling.plan import make_plan
from ladle.training.averaging import Averaging
from ladle.training.burn_in import BurnIn
from ladle.training.phase import Phase
from ladle.training.prior_learning import PriorLearner
from ladle.training.resuming import continued
from ladle.training.search.searching import Search
from ladle.training.starting import StartingPoint
from ladle.training.subtopics import alpha_factors, folded, held_by_merged_topics
from ladle.training.thinning import Thinning

PHASES: tuple[type[Phase], ...] = (Search, BurnIn, Averaging)
CHECKPOINT_SECONDS = 30.0
_CHECKPOINT_SPACING = 20  # times as long as saving takes, so a huge corpus has fewer checkpoints
_MOST_LOSSES = 5  # lost engines in a row, with no checkpoint between them

Save = Callable[[Model], None]


class Training:
    """Takes a starting point to its end. Whatever stops it, `model` is the last state kept."""

    def __init__(
        self,
        start: StartingPoint,
        n_jobs: int | None,
        client: Any = None,
        finish: Callable[[Model], Model] = lambda model: model,
    ) -> None:
        """`finish` completes the model of a run that has ended, before it is saved."""
        self.model: Model | None = None
        self._finish = finish
        self._start = replace(start, corpus=start.corpus.detached())
        if start.owners and start.held is None:
            self._start = replace(self._start, held=held_by_merged_topics(start))
        self._n_jobs, self._client = n_jobs, client

    def run(self, checkpoint: Save | None = None) -> Model:
        """Run to the end. On Ctrl-C, bring `model` and the checkpoint up to date first.

        With a checkpoint, SIGTERM and SIGHUP have the same effect.
        """
        self._losses = 0
        with signals.ending_late() if checkpoint else nullcontext():
            while (model := self._on_a_new_engine(checkpoint)) is None:
                self._start = self._start if self.model is None else continued(self.model)
        return model

    def _on_a_new_engine(self, checkpoint: Save | None) -> Model | None:
        """Run on one engine. Return None if it was lost, or if there are now more workers."""
        engine = cluster.engine_for(self._client, self._n_jobs)
        try:
            self._open(engine)
            # Signals are handled only between steps, so they can't spoil a step or a save.
            with signals.uninterrupted() as take_signals:
                try:
                    self._sample(engine, checkpoint, take_signals)
                except KeyboardInterrupt:
                    with suppress(EngineLostError, LadleError):  # the last checkpoint stands
                        self._snapshot()
                    if checkpoint and self.model is not None:
                        checkpoint(self.model)
                    raise
                if not self._run.finished:
                    return None
                model = self._snapshot()
                if checkpoint:
                    checkpoint(model)
                return model
        except EngineLostError as error:
            self._losses += 1
            if self._losses >= _MOST_LOSSES:
                raise LadleError(
                    "The cluster failed {losses} times in a row: {error}",
                    losses=self._losses,
                    error=error,
                ) from None
            warn("Going on from the last checkpoint, since {error}.", error=error)
            return None
        finally:
            engine.close()

    @activity("Setting up")
    def _open(self, engine: Engine) -> None:
        self._thinning = Thinning(self._start)
        start = self._thinning.start
        corpus, settings, self._run = start.corpus, start.settings, start.run
        cells = (len(corpus) + len(corpus.vocabulary)) * len(start.alpha)
        self._chain = chain = EngineChain(
            corpus,
            make_plan(
                corpus,
                len(start.alpha),
                settings.sampler,
                settings.partitions,
                start.keywords,
                start.languages,
            ),
            start.alpha,
            start.eta,
            settings.seed,
            engine,
            start.assignments,
            start.run.sweep,
            # The sums, a snapshot of them and of the assignments, and the estimates in doubles.
            spare_bytes=16 * cells + 4 * len(corpus.words),
            most_states=settings.n_averaged,
        )
        if start.sums is not None:
            chain.set_sums(*start.sums)
        if start.held is not None:
            chain.scale_alpha(alpha_factors(start.held, start.owners))
        self._learner = None
        if start.prior is not None and start.features is not None:
            self._learner = PriorLearner(start.prior, start.features, chain)
            if start.run.trace and not start.run.is_searching:
                self._learner.apply()
            elif not start.run.is_searching:  # else the search begins it, once it has a start
                self._learner.begin(trust_in(corpus))
        if not start.run.trace:
            self._run = replace(
                self._run, trace=((start.run.sweep, chain.log_joint(chain.tally())),)
            )

    def _sample(
        self,
        engine: Engine,
        checkpoint: Save | None,
        take_signals: Callable[[], None],
    ) -> None:
        start = self._start
        phases = [
            kind(self._chain, start.settings, start.keywords, self._learner, self._n_jobs)
            for kind in PHASES
        ]
        due = time.monotonic() + CHECKPOINT_SECONDS
        while not self._run.finished:
            phase = next(phase for phase in phases if phase.is_due(self._run))
            self._run = phase.step(self._run)
            phase.report_progress(self._run)
            take_signals()
            if (checkpoint or engine.can_be_lost) and (began := time.monotonic()) > due:
                self._snapshot()
                self._losses = 0
                try:
                    if checkpoint and self.model is not None:
                        checkpoint(self.model)
                except OSError as error:
                    warn("{error} The run goes on.", error=error)
                if not self._run.is_searching and engine.could_grow():
                    return
                due = time.monotonic() + max(
                    CHECKPOINT_SECONDS, _CHECKPOINT_SPACING * (time.monotonic() - began)
                )

    @activity("Gathering the counts")
    def _snapshot(self) -> Model:
        chain, corpus, settings = self._chain, self._start.corpus, self._start.settings
        if self._client is None:
            self.model = None  # no engine is lost here, and two snapshots take twice the memory
        document_sums, word_sums = chain.sums()
        assignments, document_sums = self._thinning.restored(chain.assignments(), document_sums)
        model = Model(
            replace(settings, sampler=chain.plan.sampler, partitions=chain.plan.partitions),
            self._run,
            corpus.vocabulary,
            corpus.steps,
            chain.alpha,
            chain.eta,
            word_sums,
            Documents(corpus, assignments, document_sums, features=self._start.features),
            self._start.names,
            keywords=self._start.keywords,
            history=self._start.history,
            prior=self._learner.prior if self._learner else None,
            coding=self._start.coding,
            languages=self._thinning.start.languages,
            outline=self._start.outline,
        )
        owners, held = self._start.owners, self._start.held
        self.model = folded(model, owners, held) if owners else model
        if self._run.finished:
            self.model = self._finish(self.model)
        return self.model
