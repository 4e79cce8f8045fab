"""Fits a model again with other seeds, to see which of its topics and findings come back."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ladle.core.document_prior import DocumentPrior, Features
from ladle.core.options import DEFAULTS
from ladle.core.random_keys import random_key
from ladle.corpus import Corpus
from ladle.errors import whole_number
from ladle.evaluate.effects import SIGNIFICANT, Question, effects
from ladle.evaluate.matching import match_topics
from ladle.evaluate.topics import names
from ladle.model import Model
from ladle.training.loop import Training
from ladle.training.search.searching import count_starts
from ladle.training.starting import Recipe

MAX_SEEDS = 1000
_CHEAP_TOKENS, _CHEAP_TOPICS = 100_000, 100  # then a refit takes a few seconds at most


def check_refitting(model: Model, n_seeds: int) -> Corpus:
    """The documents to fit again."""
    whole_number(n_seeds, "The number of seeds", 1, MAX_SEEDS)
    return model.require_documents("refitting with other seeds").corpus


def are_cheap(model: Model) -> bool:
    """Whether refits are quick, and would repeat how this model was made."""
    history = model.history
    return (
        len(model.require_documents("refitting").corpus.words) <= _CHEAP_TOKENS
        and model.n_topics <= _CHEAP_TOPICS
        and model.settings.max_iter <= DEFAULTS.max_iter
        and model.run.finished
        and history.stages[0].kind == "fit"
        and not (history.refinements or history.began_from_model)
    )


def refits(
    model: Model,
    n_seeds: int,
    n_jobs: int | None,
    client: Any = None,
) -> Iterator[Model]:
    """One at a time, with the model's settings."""
    check_refitting(model, n_seeds)
    for number in range(n_seeds):
        seed = random_key(model.settings.seed, f"refit {number}") % 2**32
        yield refit(model, seed, model.require_documents("refitting").features, n_jobs, client)


def refit(
    model: Model, seed: int, features: Features | None, n_jobs: int | None, client: Any = None
) -> Model:
    recipe = Recipe(model.n_topics, replace(model.options(), random_state=seed))
    start = recipe.start(model.require_documents("refitting").corpus)
    settings = replace(model.settings, seed=seed)
    n_starts = count_starts(
        start.corpus, settings, start.alpha, bool(model.keywords), model.sources
    )
    start = replace(
        start,
        settings=settings,
        run=replace(start.run, starts_due=n_starts),
        keywords=model.keywords,
        prior=model.prior and DocumentPrior.untrained(model.sources, start.alpha.values),
        features=features,
    )
    return Training(start, n_jobs, client).run()


def stability(model: Model, others: Iterable[Model]) -> pd.DataFrame:
    found = [match_topics(model, other) for other in others]
    return pd.DataFrame(
        {
            "topic": range(model.n_topics),
            "name": names(model),
            "recurs": np.mean([matching.recurs for matching in found], axis=0),
            "overlap": np.mean([matching.overlap for matching in found], axis=0),
        }
    )


def with_holds(
    table: pd.DataFrame, model: Model, question: Question, others: Iterable[Model]
) -> pd.DataFrame:
    """`table` answers `question` for `model`. A finding is more, less, or no clear difference."""

    def findings(tests: pd.DataFrame) -> Any:
        signs = np.sign(tests["estimate"]) * (tests["q_value"] < SIGNIFICANT)
        return signs.to_numpy().reshape(model.n_topics, -1)

    ours = findings(table)
    agree = [
        findings(effects(other, question))[match_topics(model, other).match] == ours
        for other in others
    ]
    holds = np.where(table["q_value"].isna(), np.nan, np.mean(agree, axis=0).ravel())
    return table.assign(holds=holds)
