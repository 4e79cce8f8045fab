"""Where a run begins: at random, or at another model's topics."""

import numbers
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ladle.activity import activity
from ladle.corpus import Corpus
from ladle.corpus.alignment import places_among
from ladle.errors import LadleError, some_of, whole_number
from ladle.history import NO_HISTORY, History, Stage
from ladle.ingest.readers.codebook import Codebook, readings_of
from ladle.ingest.readers.common import well_formed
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
    Run,
    Settings,
)
from ladle.priors import Alpha, Eta
from ladle.sampling.inference import Inference
from ladle.sampling.plan import check_partitions, check_sampler
from ladle.training import steering
from ladle.training.search import count_starts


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
    files: dict[str, str] = field(default_factory=dict)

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
            chooses_partitions=check_partitions(partitions) == "auto",
            steadies_small_corpora=True,
        )
        codebooks = [] if keywords is None else list(filter(None, readings_of(keywords)))
        if codebooks:
            steering.check_room(codebooks, n_topics)
        files = file_named(keywords=keywords)
        return cls(
            settings, alpha, topic_word_prior, codebooks, checked_weight(keyword_weight), files
        )

    def parameters(self, n_words: int) -> dict[str, Any]:
        """For the record, under the names that `LDA` has for them."""
        alpha, settings = self.alpha.as_parameter(), self.settings
        eta = Eta.from_parameter(self.eta, n_words).as_parameter()
        return {
            "n_components": len(self.alpha),
            "doc_topic_prior": alpha.tolist() if isinstance(alpha, np.ndarray) else alpha,
            "topic_word_prior": "vector" if isinstance(eta, np.ndarray) else eta,
            "keyword_weight": self.keyword_weight,
            "random_state": settings.seed,
        } | {
            name: getattr(settings, name)
            for name in ("max_iter", "n_averaged", "tol", "n_starts", "sampler", "partitions")
        }

    def start(self, corpus: Corpus, named_columns: bool = False) -> StartingPoint:
        steered: dict[str, tuple[int, ...]] = {}
        if self.codebooks:
            corpus, steered = steering.steered(self.codebooks, corpus, len(self.alpha))
        corpus = copy(corpus)
        corpus.facts = dict(corpus.facts)
        stage = Stage.on(
            corpus,
            "fit",
            parameters=self.parameters(len(corpus.vocabulary))
            | {
                "keywords": {n: corpus.vocabulary[list(ids)].tolist() for n, ids in steered.items()}
            },
            source=corpus.facts.pop("source", None),  # the model's own corpus may come to differ
            options=corpus.facts.get("options", {}) | {"split": corpus.facts.get("split")},
            files=self.files,
        )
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
            history=NO_HISTORY.then(stage),
        )


def file_named(**given: object) -> dict[str, str]:
    """Those of these arguments that are paths."""
    return {
        n: well_formed(str(path)) for n, path in given.items() if isinstance(path, str | PathLike)
    }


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


@activity("Placing the earlier topics")
def from_earlier(
    start: StartingPoint, earlier: Model, path: object, n_jobs: int | None
) -> StartingPoint:
    """A fresh run whose tokens begin where another model would put them."""
    files = start.history.stages[-1].files | file_named(start=path)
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
        history=replace(start.history, began_from_model=True).amended(files=files),
    )
