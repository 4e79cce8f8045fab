"""Documents' topics as their texts alone give them, in a model that had codes or covariates.

Such a model told each document where to go, and then learned its words and vectors from that. So
a document is inferred here by a copy of the model that was sampled again without it.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ladle.core.document_prior import Sources
from ladle.core.random_keys import random_key
from ladle.core.tallies import Integers
from ladle.core.tree import added
from ladle.corpus import Corpus
from ladle.corpus.variables import sources_of
from ladle.errors import LadleError
from ladle.locales import say
from ladle.model import Model, Run
from ladle.model.coarser import changed, theme_numbers
from ladle.model.fitted import Inferred
from ladle.runtime.memory import require_memory
from ladle.runtime.progress import activity, advance
from ladle.runtime.threads import allowed_jobs
from ladle.training.loop import Training
from ladle.training.resuming import continued
from ladle.training.search.grouping import Grouping
from ladle.training.starting import StartingPoint
from ladle.training.thinning import Thinning

N_FOLDS = 5
_SWEEPS = 60  # enough for the other documents to forget those that were left out


def needs_cross_fitting(sources: Sources) -> bool:
    return bool(sources.codes or sources.covariates)


def cross_fitted(model: Model) -> Inferred:
    """Return each training document's topics, from a fit that saw neither it nor its source."""
    return model.require_documents().cross_fitted or model.cached(_cross_fitted)


def with_cross_fit(model: Model) -> Model:
    """Return a coded fit with its cross-fit, so that a file of it can count and suggest at once."""
    if not (model.sources.codes and model.documents and model.run.finished):
        return model
    if model.finer:
        return changed(model, with_cross_fit)
    if model.documents.cross_fitted:
        return model
    try:
        documents = replace(model.documents, cross_fitted=cross_fitted(model))
    except LadleError:  # too little memory, which must not keep a fit from being saved
        return model
    return replace(model, documents=documents)


@activity("Cross-validating", "folds", N_FOLDS)
def _cross_fitted(model: Model) -> Inferred:
    if model.finer and (groups := model.theme_members):
        of_topics = cross_fitted(model.finer)
        themes = theme_numbers(groups)[of_topics.assignments]
        return Inferred(added(of_topics.mixes, groups).astype(np.float32), themes)
    documents = model.require_documents()
    corpus, features = documents.corpus, documents.features
    assert features is not None
    require_memory(
        8 * len(corpus) * model.n_topics, say("Cross-validating"), say("Use fewer topics.")
    )
    folds, lengths = deal_folds(model, features.codes), np.diff(corpus.offsets)
    unguided = features.with_only_vectors()
    mixes = np.empty((len(corpus), model.n_topics), np.float32)
    assignments = np.empty(len(corpus.words), np.uint16)
    for fold in np.unique(folds):
        is_held_out = folds == fold
        # A corpus with just one document of words leaves nothing to sample without it.
        other = _without(model, is_held_out) if lengths[~is_held_out].any() else model
        assert other.prior is not None
        held_out = corpus.tokens_at(np.flatnonzero(is_held_out))
        inference, alpha = other.inference(), other.prior.alpha(unguided.at(is_held_out))
        mixes[is_held_out] = inference.mixes(held_out, allowed_jobs(), alpha)
        assignments[is_held_out.repeat(lengths)] = inference.assignments(
            held_out, allowed_jobs(), alpha=alpha
        )
        advance(1, "folds")
    return Inferred(mixes, assignments)


def deal_folds(model: Model, codes: NDArray[np.bool_]) -> Integers:
    """Deal the documents into folds. The passages of one text share theirs.

    Texts are dealt out code by code, so that each fold leaves most of every code in the others.
    """
    sources = sources_of(model.require_documents().corpus)
    first_rows = np.unique(sources, return_index=True)[1]
    first_codes = np.column_stack([codes[first_rows], np.ones(len(first_rows))]).argmax(axis=1)
    random = np.random.default_rng(random_key(model.settings.seed, "folds") % 2**64)
    places = np.argsort(np.lexsort((random.random(len(first_rows)), first_codes)))
    return places[sources] % N_FOLDS


def _without(model: Model, is_left_out: NDArray[np.bool_]) -> Model:
    """Return the model after a short run on the other documents, which learns their prior anew."""
    start, rows = Thinning(continued(model)).start, np.flatnonzero(~is_left_out)
    assert start.assignments is not None and start.features is not None
    tokens = start.corpus.tokens_at(rows)
    start = replace(
        start,
        corpus=Corpus(tokens.words, tokens.offsets, model.vocabulary),
        assignments=start.assignments[~is_left_out.repeat(np.diff(start.corpus.offsets))],
        features=start.features.at(rows),
    ).with_new_run(Run(0, 0, _SWEEPS, may_stop_early=False))
    return Training(_regrouped(start) if model.sources.codes else start, allowed_jobs()).run()


def _regrouped(start: StartingPoint) -> StartingPoint:
    """Group the documents again, around the codes that are left and the present free topics.

    Otherwise an uncoded document that followed a coded one which is now left out would stay with
    its code, and give it away.
    """
    assert start.assignments is not None and start.features is not None
    corpus, features, n_topics = start.corpus, start.features, len(start.alpha)
    grouping = Grouping(corpus, features, start.keywords, n_topics, start.settings.seed)
    grouping.seed_free_topics(start.top_topics())
    _, groups = grouping.start(0)
    assignments = grouping.assignments(groups)
    if not features.vectors.shape[1]:  # by words alone, sampling is enough to forget
        is_free = start.assignments >= features.codes.shape[1]
        assignments[is_free] = start.assignments[is_free]
    return replace(start, assignments=assignments)
