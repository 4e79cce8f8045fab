"""Where a run begins: afresh, or from a model."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ladle.corpus import Corpus
from ladle.corpus.alignment import extended, places_among
from ladle.errors import LadleError, some_of, whole_number
from ladle.history import NO_HISTORY, History
from ladle.ingest.readers.codebook import Codebook, readings_of
from ladle.keywords import NO_KEYWORDS, Keywords, checked_weight
from ladle.model import (
    MAX_ITER,
    MAX_SEED,
    MAX_STARTS,
    MAX_SWEEPS,
    MAX_TOPICS,
    N_AVERAGED,
    TOL,
    Model,
    Parts,
    Run,
    Settings,
)
from ladle.priors import Alpha, Eta
from ladle.sampling.inference import Inference
from ladle.sampling.plan import check_partitions, check_sampler
from ladle.training import steering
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
    keywords: Keywords = NO_KEYWORDS
    history: History = NO_HISTORY
    owners: tuple[int, ...] = ()  # as in `Parts`, if the chain's topics above are parts


@dataclass(frozen=True)
class Recipe:
    """A fit's parameters, checked as far as they can be before the corpus is read."""

    settings: Settings
    alpha: Alpha
    eta: Any  # as given, since its length depends on the corpus
    codebooks: Sequence[Codebook] = ()  # the ways in which the keywords can be read
    keyword_weight: float = 1.0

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
        keywords: Any = None,
        keyword_weight: Any = 1.0,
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
        codebooks = [] if keywords is None else list(filter(None, readings_of(keywords)))
        if codebooks:
            steering.check_room(codebooks, n_topics)
        return cls(settings, alpha, topic_word_prior, codebooks, checked_weight(keyword_weight))

    def start(self, corpus: Corpus, named_columns: bool = False) -> StartingPoint:
        steered: dict[str, tuple[int, ...]] = {}
        if self.codebooks:
            corpus, steered = steering.steered(self.codebooks, corpus, len(self.alpha))
        return StartingPoint(
            corpus,
            replace(self.settings, named_columns=named_columns),
            Run(
                0,
                0,
                self.settings.max_iter,
                may_stop_early=self.settings.tol > 0,
                starts_due=count_starts(self.settings, self.alpha, bool(steered)),
            ),
            self.alpha,
            Eta.from_parameter(self.eta, len(corpus.vocabulary)),
            names=dict(enumerate(steered)),
            keywords=Keywords(dict(enumerate(steered.values())), self.keyword_weight),
        )


def _checked_starts(n_starts: object) -> int | Literal["auto"]:
    if isinstance(n_starts, str) and n_starts == "auto":
        return "auto"
    return whole_number(n_starts, "The number of starts (n_starts), if not 'auto',", 0, MAX_STARTS)


def check_earlier(earlier: Model, recipe: Recipe) -> None:
    if earlier.n_topics != len(recipe.alpha):
        raise LadleError(
            f"The model to start from has {earlier.n_topics} topics, not {len(recipe.alpha)}. "
            "Ask for as many, and merge or split them afterwards with refine."
        )
    if earlier.run.starts_due:
        raise LadleError("The model to start from has no topics yet. Finish its run with resume.")
    if recipe.settings.n_starts not in ("auto", 0):
        raise LadleError(
            "A fit that starts from a model has no search. Leave n_starts (--starts) out."
        )


def from_earlier(start: StartingPoint, earlier: Model, n_jobs: int | None) -> StartingPoint:
    """A fresh run whose tokens begin where another model would put them."""
    numbers = {name: topic for topic, name in earlier.names.items()}
    if unknown := [repr(name) for name in start.names.values() if name not in numbers]:
        raise LadleError(
            f"The model to start from has no topic named {some_of(unknown)}. "
            "Keywords steer the topics that have their names, so name those first."
        )
    places = places_among(start.corpus.vocabulary, earlier.vocabulary)
    into = np.where(places < 0, len(earlier.vocabulary), places)  # one new word stands for all
    return replace(
        start,
        run=replace(start.run, starts_due=0),
        alpha=replace(earlier.alpha, is_learned=True) if start.alpha.is_learned else start.alpha,
        assignments=Inference(earlier, 1).assignments(start.corpus, n_jobs, into),
        names=dict(earlier.names),
        keywords=start.keywords.with_topics(np.array([numbers[n] for n in start.names.values()])),
        history=History(began_from_model=True),
    )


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
        model.keywords,
        model.history,
    )
    start = start if documents.parts is None else in_parts(start, documents.parts)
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
    assignments = np.concatenate([(documents.parts or documents).assignments, placed])
    return replace(
        start, corpus=extended(documents.corpus, added), eta=eta, assignments=assignments
    )


def in_parts(start: StartingPoint, parts: Parts) -> StartingPoint:
    """What has been summed stays with each topic's first part."""
    more = (0, 0), (0, len(parts.owners) - len(start.alpha))
    return replace(
        start,
        alpha=parts.alpha,
        keywords=parts.keywords,
        assignments=parts.assignments,
        sums=start.sums and (np.pad(start.sums[0], more), np.pad(start.sums[1], more)),
        owners=parts.owners,
    )
