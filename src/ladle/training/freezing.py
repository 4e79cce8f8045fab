"""Adds documents to a model and samples only those. The earlier ones keep their topics and mixes.

The earlier tokens enter the chain as fixed counts, in the way that keywords' pseudo-counts do.
So it draws from the exact posterior of the new tokens' topics, given those of the earlier ones.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle.core.keywords import PseudoCounts
from ladle.core.priors import WordEta
from ladle.core.random_keys import random_key
from ladle.core.tokens import Tokens
from ladle.core.word_languages import WordLanguages
from ladle.errors import LadleError
from ladle.model import Documents, Model
from ladle.runtime.memory import pieces
from ladle.runtime.progress import swept
from ladle.runtime.signals import stop_if_cancelled
from ladle.sampling.engine import ThreadEngine
from ladle.sampling.engine_chain import EngineChain
from ladle.sampling.plan import make_plan
from ladle.training.starting import StartingPoint
from ladle.training.thinning import Thinning


def check_freezing(freeze: object, has_added: bool, model: Model) -> None:
    if freeze not in (True, False):
        raise LadleError("{option[freeze]} must be True or False, not {freeze!r}.", freeze=freeze)
    if freeze and not has_added:
        raise LadleError(
            "With {option[freeze]}, only added documents are sampled. Give {option[add]} too."
        )
    if freeze and not model.run.finished:
        raise LadleError("This run was interrupted. Finish it with resume, and then add to it.")


def with_frozen(model: Model, start: StartingPoint, n_jobs: int | None) -> Model:
    """Sample only the added documents, which follow the finished `model`'s in `start`."""
    old, corpus = model.require_documents(), start.corpus
    sampled = (thinning := Thinning(start)).start
    assert sampled.assignments is not None
    n_sweeps, assignments = start.run.end - start.run.start, sampled.assignments
    n_documents, n_tokens = len(old.corpus), sampled.corpus.offsets[len(old.corpus)]
    largest = model.n_states * max(corpus.frequencies().max(), np.diff(corpus.offsets).max())
    sum_type: Any = np.int32 if largest < 2**31 else np.int64
    sums = np.pad(old.sums, ((0, len(corpus) - n_documents), (0, 0))).astype(sum_type, copy=False)
    n_new_words = corpus.n_words - len(model.vocabulary)
    word_sums = np.pad(model.word_sums, ((0, n_new_words), (0, 0))).astype(sum_type, copy=False)
    owners = np.array(start.owners or range(model.n_topics), np.uint16)
    if len(assignments) > n_tokens:
        words, chain = _chain(sampled, n_documents, n_jobs)
        _sample(chain, n_sweeps, model.n_states)
        assignments[n_tokens:] = chain.assignments()
        by_document, by_word = chain.sums()
        for subtopic, topic in enumerate(owners):
            sums[n_documents:, topic] += by_document[:, subtopic]
            word_sums[words, topic] += by_word[: len(words), subtopic]
    assignments, sums = thinning.restored(assignments, sums)
    subtopics = old.subtopics and replace(old.subtopics, assignments=assignments)
    return replace(
        model,
        vocabulary=corpus.vocabulary,
        eta=start.eta,
        word_sums=word_sums,
        documents=Documents(corpus, owners[assignments], sums, subtopics, start.features),
        history=start.history.amended(frozen_sweeps=n_sweeps),
        coding=start.coding,
        languages=sampled.languages,
    )


def _chain(
    start: StartingPoint, n_earlier: int, n_jobs: int | None
) -> tuple[NDArray[Any], EngineChain]:
    """Return the added documents' words, and their chain.

    In each language, one more word stands for all the others.
    """
    corpus, first = start.corpus, start.corpus.offsets[n_earlier]
    assert start.assignments is not None
    words, ids = np.unique(corpus.words[first:], return_inverse=True)
    languages = start.languages or WordLanguages.single(corpus.n_words)
    n_words = len(words) + len(languages)
    added = Tokens(ids.astype(np.int32), corpus.offsets[n_earlier:] - first, n_words)
    into = len(words) + languages.of_word.astype(np.int64)
    into[words] = np.arange(len(words))
    of_word = np.append(languages.of_word[words], range(len(languages))).astype(np.uint8)

    n_topics = len(start.alpha)
    fixed = np.zeros((added.n_words, n_topics), np.int64)
    for tokens, piece in pieces(corpus.words[:first]):
        np.add.at(fixed.ravel(), into[piece] * n_topics + start.assignments[tokens], 1)
    keywords = start.keywords.pseudo_counts(corpus.frequencies())
    np.add.at(fixed, (into[keywords.words], keywords.topics), keywords.counts)
    rows, topics = np.nonzero(fixed)
    plan = make_plan(
        added, n_topics, start.settings.sampler, languages=replace(languages, of_word=of_word)
    )
    plan = replace(plan, pseudo=PseudoCounts(rows, topics, fixed[rows, topics]))

    eta = WordEta(np.bincount(into, start.eta.of(slice(None)), added.n_words).astype(float))
    seed = random_key(start.settings.seed, f"added after {n_earlier}") % 2**32
    engine = ThreadEngine(n_jobs)
    chain = EngineChain(
        added,
        plan,
        start.alpha,
        eta,
        seed,
        engine,
        start.assignments[first:],
        most_states=start.settings.n_averaged,
    )
    if start.prior and start.features:
        own = start.features.at(slice(n_earlier, None))
        chain.set_document_alpha(replace(start.prior, owners=()).alpha(own))
    return words, chain


def _sample(chain: EngineChain, n_sweeps: int, n_states: int) -> None:
    """Sums as many states as the earlier documents have, evenly from the last two thirds."""
    burn_in = n_sweeps // 3
    for state in range(1, n_states + 1):
        due = burn_in + math.ceil((n_sweeps - burn_in) * state / n_states)
        while chain.n_sweeps < due:
            chain.advance(due)
            swept("Sampling", chain.n_sweeps, n_sweeps)
            stop_if_cancelled()
        chain.accumulate()
