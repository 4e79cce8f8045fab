"""Fits a model again with other seeds, to see which of its topics and findings come back."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ladle.core.document_prior import DocumentPrior, Features
from ladle.core.random_keys import random_key
from ladle.corpus import Corpus
from ladle.errors import warn, whole_number
from ladle.evaluate import columns
from ladle.evaluate.effects import effects
from ladle.evaluate.findings import Effects, is_clear
from ladle.evaluate.matching import N_WORDS, match_models
from ladle.evaluate.reliability import matchings, with_refits
from ladle.evaluate.topic_table import topic_table
from ladle.evaluate.topics import top_words
from ladle.locales import option, say
from ladle.model import Model
from ladle.model.coarser import changed
from ladle.options.fitting import DEFAULTS, MAX_REFITS
from ladle.options.groups import Question
from ladle.outline.themes import coarser, fresh_tree
from ladle.training.loop import Training
from ladle.training.other_fits import other_fits
from ladle.training.starting import Recipe

N_REFITS = 3  # that check a finding on a page
_CHEAP_TOKENS = 100_000  # up to this, a refit takes a few seconds at most
_CHEAP_TOPICS = 100  # likewise


def check_refitting(model: Model, n_seeds: int) -> Corpus:
    """Refuse a model that can't be fitted again, or return its documents."""
    whole_number(n_seeds, say("The number of seeds"), 1, MAX_REFITS)
    return model.require_documents().corpus


def are_cheap(model: Model) -> bool:
    """Tell whether refits are quick, and would repeat how this model was made."""
    history = model.history
    return (
        len(model.require_documents().corpus.words) <= _CHEAP_TOKENS
        and model.finest.n_topics <= _CHEAP_TOPICS
        and model.settings.max_iter <= DEFAULTS.max_iter
        and model.run.finished
        and history.stages[0].kind == "fit"
        and not history.refinements
        and model.run.plan.kind != "earlier"
    )


def refits(
    model: Model,
    n_seeds: int,
    n_jobs: int | None,
    client: Any = None,
) -> Iterator[Model]:
    """Yield fits with other seeds and the model's own settings, one at a time."""
    check_refitting(model, n_seeds)
    for number in range(n_seeds):
        seed = random_key(model.settings.seed, f"refit {number}") % 2**32
        other = refit(model.finest, seed, model.require_documents().features, n_jobs, client)
        yield coarser(other, model.n_topics) if model.finer else other


def refit(
    model: Model, seed: int, features: Features | None, n_jobs: int | None, client: Any = None
) -> Model:
    recipe = Recipe(model.n_topics, replace(model.options(), random_state=seed))
    start = recipe.start(model.require_documents().corpus)
    start = replace(
        start,
        settings=replace(model.settings, seed=seed),
        keywords=model.keywords,
        prior=model.prior and DocumentPrior.untrained(model.sources, start.alpha.values),
        features=features,
    )
    return Training(start.planned(), n_jobs, client).run()


def stability(model: Model, others: Iterable[Model]) -> tuple[pd.DataFrame, Model]:
    """Return how each topic comes back in whole refits, and the model with that reliability."""
    fits = ((_ranked_counts(each.finest), fresh_tree(each.finest)) for each in others)
    refitted = other_fits("refits", fits, np.arange(len(model.vocabulary)))
    found = matchings(model, (model.finer and refitted.coarser(model.n_topics)) or refitted)
    table = topic_table(model, [columns.TOPIC, columns.NAME]).frame()
    table["recurs"] = np.mean([matching.recurs for matching in found], axis=0)
    table["overlap"] = np.mean([matching.overlap for matching in found], axis=0)
    return table, changed(model, lambda own: with_refits(own, refitted))


def _ranked_counts(model: Model) -> Any:
    """Return the counts, with eta at each topic's top words, which then rank as they do in it."""
    top = top_words(model, N_WORDS)
    cells = np.arange(model.n_topics).repeat(top.shape[1]), top.ravel()
    return model.counts + scipy.sparse.csr_array(
        (model.eta.of(top.ravel()), cells), model.counts.shape
    )


def with_holds(found: Effects, model: Model, others: Iterable[Model]) -> Effects:
    """Add to each test the share of the refits in which the matching topic has the same finding.

    A finding is more, less, or no clear difference.
    """

    def findings(tests: pd.DataFrame) -> Any:
        signs = np.sign(tests["estimate"]) * is_clear(tests)
        return signs.to_numpy().reshape(model.n_topics, -1)

    ours = findings(found.tests)
    agree = [
        findings(effects(other, found.question).tests)[match_models(model, other).match] == ours
        for other in others
    ]
    holds = np.where(found.tests["q_value"].isna(), np.nan, np.mean(agree, axis=0).ravel())
    return replace(found, tests=found.tests.assign(holds=holds), n_refits=len(agree))


def checked_effects(model: Model, question: Question, others: Callable[[], list[Model]]) -> Effects:
    """Answer a question. If there is a finding, check it in the refits that `others` gives."""
    found = effects(model, question)
    return with_holds(found, model, others()) if is_clear(found.tests).any() and others() else found


def seeded_effects(
    model: Model, question: Question, n_seeds: int, n_jobs: int | None, client: Any = None
) -> Effects:
    """Answer a question, check it in `n_seeds` refits, and warn of its cautions."""
    found = effects(model, question)
    if whole_number(n_seeds, option("n_seeds"), 0, MAX_REFITS):
        found = with_holds(found, model, refits(model, n_seeds, n_jobs, client))
    for caution in found.cautions:
        warn(caution)
    return found
