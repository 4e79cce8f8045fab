"""Where a run goes on from a model: with more sweeps, more documents or other parameters."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from ladle.core.document_prior import Features
from ladle.core.priors import trust_in
from ladle.corpus import Corpus
from ladle.corpus.adding import extended
from ladle.errors import warn, whole_number
from ladle.locales import listed, say
from ladle.model import Model, Run, Subtopics
from ladle.model.history import Stage
from ladle.options.fitting import MAX_SWEEPS, OPTIONS
from ladle.runtime.progress import activity
from ladle.sampling.plan import choose_partitions
from ladle.training.starting import Recipe, StartingPoint

SWEEPS_AFTER_ADDING = 100


def next_run(last: Run, n_sweeps: int | None, usual: int) -> Run:
    """A run of `n_sweeps`, or else of `usual`, that keeps what the last one's search found."""
    if n_sweeps is not None:
        n_sweeps = whole_number(n_sweeps, say("The number of sweeps"), 1, MAX_SWEEPS)
    now, end = last.sweep, last.sweep + (n_sweeps or usual)
    return Run(now, now, end, False, plan=last.plan, other_fits=last.other_fits)


@activity("Preparing to resume")
def continued(
    model: Model,
    n_sweeps: int | None = None,
    added: Corpus | None = None,
    n_jobs: int | None = 1,
    features: Features | None = None,
) -> StartingPoint:
    """The rest of an interrupted run; or, given sweeps or documents, a new run from its state.

    `features` are those of the added documents.
    """
    documents = model.require_documents()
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
        model.prior,
        documents.features,
        coding=model.coding,
        outline=model.outline,
    )
    start = start if documents.subtopics is None else with_subtopics(start, documents.subtopics)
    if model.run.is_searching:  # an earlier release may have begun it, with no plan
        start = start.planned()
    if n_sweeps is None and added is None:
        return start
    last = start.run
    run = next_run(last, n_sweeps, max(SWEEPS_AFTER_ADDING, last.end - last.sweep))
    run = replace(run, trace=last.trace, is_searching=last.is_searching)
    start = start.with_new_run(run)
    if added is None:
        return recorded(start, "resume", model)
    n_new_words = len(added.vocabulary) - len(model.vocabulary)
    alpha = None
    if model.prior and documents.features and features:
        alpha = model.prior.alpha(features)
        start = replace(start, features=documents.features.followed_by(features))
    placed = model.inference(n_new_words).assignments(added, n_jobs, alpha=alpha)
    if alpha is not None:  # by rounding, a token can very rarely get a topic that it may not use
        rows = np.repeat(np.arange(len(added)), np.diff(added.offsets))
        placed = np.where(
            alpha[rows, placed] > 0, placed, alpha.argmax(axis=1)[rows].astype(np.uint16)
        )
    eta = model.eta.grown(n_new_words)
    assignments = np.concatenate([(documents.subtopics or documents).assignments, placed])
    corpus, settings = extended(documents.corpus, added.detached()), model.settings
    if settings.chooses_partitions and settings.partitions != "auto":
        wanted = choose_partitions(len(corpus), corpus.frequencies())
        settings = replace(settings, partitions=max(settings.partitions, wanted))
    start = replace(start, corpus=corpus, settings=settings, eta=eta, assignments=assignments)
    start = start.planned() if last.is_searching else start.with_changed_model()
    source = added.facts.source
    return recorded(start, "resume", model, source=source, options={"split": added.facts.split})


def recorded(start: StartingPoint, kind: str, before: Model, **more: Any) -> StartingPoint:
    stage = Stage.on(
        start.corpus,
        kind,
        before.run.sweep,
        follows_interruption=not before.run.finished,
        trust=trust_in(start.corpus),
        **more,
    )
    return replace(start, history=start.history.then(stage))


_CHANGEABLE = [name for name, option in OPTIONS.items() if option.can_change]


def check_changes(changed: Collection[str], is_new_run: bool) -> set[str]:
    """Return the changed parameters that apply to going on, and warn of the others."""
    taken = {name for name in changed if is_new_run and name in _CHANGEABLE}
    if ignored := sorted({*changed} - taken):
        warn(
            "resume ignores the change to {ignored}. Given n_iter or add, and no freeze, it "
            "accepts {changeable}; anything else needs a new fit.",
            ignored=listed(ignored),
            changeable=listed(_CHANGEABLE),
        )
    return taken


def with_changes(start: StartingPoint, recipe: Recipe, changed: Collection[str]) -> StartingPoint:
    names = {*changed} & vars(recipe.settings).keys()
    if "partitions" in changed:
        names.add("chooses_partitions")
    if "random_state" in changed:
        names.add("seed")
    settings = {name: getattr(recipe.settings, name) for name in names}
    start = replace(start, settings=replace(start.settings, **settings))
    if changed:
        given = recipe.parameters(len(start.corpus.vocabulary))
        history = start.history.amended(parameters={name: given[name] for name in sorted(changed)})
        start = replace(start, history=history)
    if "doc_topic_prior" in changed:
        is_learned = recipe.alpha.is_learned
        fixed = recipe.alpha.among(np.array(start.owners)) if start.owners else recipe.alpha
        start = replace(start, alpha=replace(start.alpha, is_learned=True) if is_learned else fixed)
    if "topic_word_prior" in changed:
        eta = recipe.eta(start.corpus.n_words)
        start = replace(start, eta=eta.restarted(start.eta.total / len(start.corpus.vocabulary)))
    if "keyword_weight" in changed:
        start = replace(
            start, keywords=replace(start.keywords, weight=recipe.options.keyword_weight)
        )
    return start


def with_subtopics(start: StartingPoint, parts: Subtopics) -> StartingPoint:
    """Go back to the chain's own subtopics. The sums so far go to each topic's first."""
    more = (0, 0), (0, len(parts.owners) - len(start.alpha))
    return replace(
        start,
        alpha=parts.alpha,
        keywords=parts.keywords,
        assignments=parts.assignments,
        sums=start.sums and (np.pad(start.sums[0], more), np.pad(start.sums[1], more)),
        owners=parts.owners,
        held=parts.held,
    )
