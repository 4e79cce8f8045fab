"""Where a run begins: afresh, or from a model."""

import numbers
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ladle.corpus import Corpus
from ladle.corpus.alignment import extended
from ladle.errors import LadleError, whole_number
from ladle.model import (
    MAX_ITER,
    MAX_SEED,
    MAX_STARTS,
    MAX_SWEEPS,
    MAX_TOPICS,
    N_AVERAGED,
    TOL,
    Model,
    Run,
    Settings,
)
from ladle.priors import Alpha, Eta
from ladle.sampling.inference import Inference
from ladle.sampling.plan import check_partitions, check_sampler
from ladle.training.search import count_starts

SWEEPS_AFTER_ADDING = 100


@dataclass(frozen=True)
class StartingPoint:
    """Where a run begins or goes on. Without assignments it begins at random."""

    corpus: Corpus
    settings: Settings
    run: Run
    alpha: Alpha
    eta: Eta
    assignments: NDArray[Any] | None = None
    sums: tuple[NDArray[Any], NDArray[Any]] | None = None
    names: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Recipe:
    """A fit's parameters, checked as far as they can be before the corpus is read."""

    settings: Settings
    alpha: Alpha
    eta: Any  # as given, since its length depends on the corpus

    @classmethod
    def checked(
        cls,
        n_components: Any,
        seed: Any,
        *,
        doc_topic_prior: Any = None,
        topic_word_prior: Any = None,
        max_iter: Any = MAX_ITER,
        n_averaged: Any = N_AVERAGED,
        tol: Any = TOL,
        n_starts: Any = "auto",
        sampler: Any = "auto",
        partitions: Any = "auto",
    ) -> "Recipe":
        n_topics = whole_number(n_components, "The number of topics", 1, MAX_TOPICS)
        alpha = Alpha.from_parameter(doc_topic_prior, n_topics)
        if isinstance(topic_word_prior, numbers.Real | str):
            Eta.from_parameter(topic_word_prior, 1)
        if not isinstance(tol, numbers.Real) or not 0 <= float(tol) < np.inf:
            raise LadleError(f"tol must be a number of at least 0, not {tol!r}.")
        settings = Settings(
            max_iter=whole_number(max_iter, "The number of sweeps", 1, MAX_SWEEPS),
            n_averaged=whole_number(n_averaged, "n_averaged", 1, MAX_SWEEPS),
            tol=float(tol),
            seed=whole_number(seed, "The seed", 0, MAX_SEED),
            n_starts=_checked_starts(n_starts),
            sampler=check_sampler(sampler),
            partitions=check_partitions(partitions),
        )
        return cls(settings, alpha, topic_word_prior)

    def start(self, corpus: Corpus, named_columns: bool = False) -> StartingPoint:
        return StartingPoint(
            corpus,
            replace(self.settings, named_columns=named_columns),
            Run(
                0,
                0,
                self.settings.max_iter,
                may_stop_early=self.settings.tol > 0,
                starts_due=count_starts(self.settings, self.alpha),
            ),
            self.alpha,
            Eta.from_parameter(self.eta, len(corpus.vocabulary)),
        )


def _checked_starts(n_starts: object) -> int | Literal["auto"]:
    if isinstance(n_starts, str) and n_starts == "auto":
        return "auto"
    return whole_number(n_starts, "The number of starts (n_starts), if not 'auto',", 0, MAX_STARTS)


def continued(
    model: Model, n_sweeps: int | None = None, added: Corpus | None = None, n_jobs: int | None = 1
) -> StartingPoint:
    """The rest of an interrupted run; or, given sweeps or documents, a new run from its state."""
    documents = model.require_documents("going on")
    sums = (documents.sums, model.word_sums) if model.run.n_summed else None
    start = StartingPoint(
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
    run = Run(
        now,
        now,
        now + length,
        False,
        trace=model.run.trace,
        starts_due=model.run.starts_due,
        start_words=model.run.start_words,
    )
    start = replace(start, run=run, sums=None)
    if added is None:
        return start
    n_new_words = len(added.vocabulary) - len(model.vocabulary)
    placed = Inference(model, n_new_words).assignments(added, n_jobs)
    eta = model.eta.grown(n_new_words)
    assignments = np.concatenate([documents.assignments, placed])
    return replace(
        start, corpus=extended(documents.corpus, added), eta=eta, assignments=assignments
    )
