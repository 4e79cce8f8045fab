"""Where a run begins: at random, or at another model's topics."""

import numbers
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle.core.document_prior import NO_SOURCES, DocumentPrior, Features
from ladle.core.keywords import NO_KEYWORDS, Keywords
from ladle.core.priors import Alpha, Eta, trust_in
from ladle.core.word_languages import WordLanguages
from ladle.corpus import Corpus
from ladle.corpus.alignment import places_among
from ladle.corpus.coding import Coding, key_of
from ladle.corpus.counts import batch_matrix
from ladle.errors import LadleError
from ladle.locales import listed
from ladle.model import Model, Run, Settings
from ladle.model.history import NO_HISTORY, History, Stage
from ladle.model.outline import NO_OUTLINE, Outline
from ladle.model.run import StartPlan
from ladle.options.fitting import (
    DEFAULTS,
    FitOptions,
    check_topics,
    sampling_values,
)
from ladle.readers.codebook import readings_of
from ladle.runtime.progress import activity
from ladle.training import steering
from ladle.training.search.plan import plan_start
from ladle.training.side_input import SideInput, file_named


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
    prior: DocumentPrior | None = None
    features: Features | None = None  # if there is a `prior`
    owners: tuple[int, ...] = ()  # as in `Subtopics`, if the chain's topics are subtopics
    held: NDArray[np.int32] | None = None  # as in `Subtopics`, if the run has begun
    coding: Coding | None = None  # with the next, passed on to the model; the chain reads neither
    outline: Outline = NO_OUTLINE

    @cached_property
    def languages(self) -> WordLanguages | None:
        if not (self.prior and self.features and (codes := self.prior.sources.language_codes)):
            return None
        return WordLanguages.by_use(codes, self.corpus, self.features.languages)

    def with_new_run(self, run: Run) -> "StartingPoint":
        """Return it for a new run, without what belongs to the last one alone."""
        return replace(self, run=run, sums=None, held=None)

    def with_changed_model(self) -> "StartingPoint":
        """Return it for other documents or topics, which its whole refits have not seen."""
        if not (others := self.run.other_fits) or others.source != "refits":
            return self
        earlier = replace(others, source="earlier refits")
        return replace(self, run=replace(self.run, other_fits=earlier))

    def planned(self) -> "StartingPoint":
        """Return it with the plan of a start for its present corpus."""
        sources = self.prior.sources if self.prior else NO_SOURCES
        plan = plan_start(self.corpus, self.settings, self.alpha, bool(self.keywords), sources)
        return replace(self, run=replace(self.run, plan=plan, is_searching=plan.n_starts > 0))

    def top_topics(self, owners: NDArray[Any] | None = None) -> NDArray[np.int64]:
        """The topic that has most of each document's tokens. With `owners`, the merged topic."""
        assert self.assignments is not None
        found, first = [], 0
        for batch in self.corpus.batches():
            topics = self.assignments[first : (first := first + len(batch.ids))]
            batch = batch._replace(ids=topics if owners is None else owners[topics])
            found.append(batch_matrix(batch, len(self.alpha)).argmax(axis=1))
        return np.concatenate(found)


class Recipe:
    """A fit's parameters, checked as far as they can be before the corpus is read."""

    def __init__(self, n_topics: Any, options: FitOptions = DEFAULTS, keywords: Any = None) -> None:
        self.options, self.files = options, file_named(keywords=keywords)
        self.alpha = Alpha.from_parameter(options.doc_topic_prior, check_topics(n_topics))
        if isinstance(options.topic_word_prior, numbers.Real | str):
            self.eta(1)
        self.settings = Settings(
            **sampling_values(options),
            seed=options.random_state,
            chooses_partitions=options.partitions == "auto",
        )
        # A table of keywords without headings can be read by rows or by columns.
        self.codebooks = [] if keywords is None else list(filter(None, readings_of(keywords)))
        if self.codebooks:
            steering.check_room(self.codebooks, len(self.alpha))

    def with_topics(self, n_topics: int) -> "Recipe":
        other = copy(self)
        other.alpha = Alpha.from_parameter(self.options.doc_topic_prior, n_topics)
        return other

    def eta(self, n_words: int) -> Eta:
        return Eta.from_parameter(self.options.topic_word_prior, n_words)

    def parameters(self, n_words: int) -> dict[str, Any]:
        """Return the parameters for the model's history, under their names in `LDA`."""
        alpha, eta = self.alpha.as_parameter(), self.eta(n_words).as_parameter()
        return vars(self.options) | {
            "n_components": len(self.alpha),
            "doc_topic_prior": alpha.tolist() if isinstance(alpha, np.ndarray) else alpha,
            "topic_word_prior": "vector" if isinstance(eta, np.ndarray) else eta,
        }

    def start(
        self, corpus: Corpus, named_columns: bool = False, side: SideInput | None = None
    ) -> StartingPoint:
        side = side or SideInput()
        sources, features = side.labelled(corpus, len(self.alpha))
        steered: dict[str, tuple[int, ...]] = {}
        if self.codebooks:
            corpus, steered = steering.steered(self.codebooks, corpus, len(self.alpha))
        names, keywords = self._named_topics(sources.codes, steered)
        sources, features = side.with_vectors(corpus, sources, features)
        has_prior = sources is not NO_SOURCES
        stage = Stage.on(
            corpus,
            "fit",
            parameters=self.parameters(len(corpus.vocabulary))
            | {
                "keywords": {n: corpus.vocabulary[list(ids)].tolist() for n, ids in steered.items()}
            },
            source=corpus.facts.source,
            options={**corpus.facts.options, "split": corpus.facts.split},
            files=self.files | side.files,
            trust=trust_in(corpus),
        )
        return StartingPoint(
            corpus.with_facts(source=None),  # the history has it, as documents may be added later
            replace(self.settings, named_columns=named_columns),
            Run(0, 0, self.settings.max_iter, may_stop_early=self.settings.tol > 0),
            self.alpha,
            self.eta(corpus.n_words),
            names=names,
            keywords=keywords,
            history=NO_HISTORY.then(stage),
            prior=DocumentPrior.untrained(sources, self.alpha.values) if has_prior else None,
            features=features if has_prior else None,
        ).planned()

    def _named_topics(
        self, codes: Sequence[str], steered: dict[str, tuple[int, ...]]
    ) -> tuple[dict[int, str], Keywords]:
        """Number the named topics, codes first. Keywords under a code's name steer its topic."""
        names, by_topic = list(codes), dict[int, tuple[int, ...]]()
        topics = {key_of(code): topic for topic, code in enumerate(codes)}
        for name, words in steered.items():
            if (topic := topics.get(key_of(name), len(names))) == len(names):
                names.append(name)
            by_topic[topic] = tuple(dict.fromkeys([*by_topic.get(topic, ()), *words]))
        if len(names) > len(self.alpha):
            raise LadleError(
                "The codes and keywords name {n_names} topics, which is more than the {n_asked} "
                "asked for. Keywords steer a code's topic only under its name.",
                n_names=len(names),
                n_asked=len(self.alpha),
            )
        keywords = Keywords(dict(sorted(by_topic.items())), self.options.keyword_weight)
        return dict(enumerate(names)), keywords


def check_earlier(earlier: Model, recipe: Recipe, has_labels: bool) -> None:
    if has_labels:
        raise LadleError(
            "Labels decide the first topics, so such a fit can't also start from a model. "
            "Leave one of them out."
        )
    if earlier.n_topics != len(recipe.alpha):
        raise LadleError(
            "The model to start from has {n_topics} topics, not {n_asked}. Ask for as many, and "
            "merge or split them afterwards with refine.",
            n_topics=earlier.n_topics,
            n_asked=len(recipe.alpha),
        )
    if earlier.run.is_searching:
        raise LadleError("The model to start from has no topics yet. Finish its run with resume.")
    if recipe.settings.n_starts not in ("auto", 0):
        raise LadleError(
            "A fit that starts from a model has no search. Leave {option[n_starts]} out."
        )


@activity("Placing the earlier topics")
def from_earlier(
    start: StartingPoint, earlier: Model, path: object, n_jobs: int | None
) -> StartingPoint:
    """Return a fresh run whose tokens begin where another model would put them."""
    files = start.history.stages[-1].files | file_named(start=path)
    numbers = {name: topic for topic, name in earlier.names.items()}
    if unknown := [repr(name) for name in start.names.values() if name not in numbers]:
        raise LadleError(
            "The model to start from has no topic named {unknown}. Keywords steer the topics that "
            "have their names, so name those first.",
            unknown=listed(unknown, 10),
        )
    places = places_among(start.corpus.vocabulary, earlier.vocabulary)
    into = np.where(places < 0, len(earlier.vocabulary), places)  # one new word stands for all
    return replace(
        start,
        run=replace(start.run, plan=StartPlan("earlier"), is_searching=False),
        alpha=replace(earlier.alpha, is_learned=True) if start.alpha.is_learned else start.alpha,
        assignments=earlier.inference(1).assignments(start.corpus, n_jobs, into),
        names=dict(earlier.names),
        outline=NO_OUTLINE if earlier.finer or earlier.sources.codes else earlier.outline,
        keywords=start.keywords.with_topics(np.array([numbers[n] for n in start.names.values()])),
        history=start.history.amended(files=files),
    )
