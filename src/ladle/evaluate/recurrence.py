"""Whether a model's topics come back: in the search's starts, and in full refits."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from scipy.optimize import linear_sum_assignment

from ladle.corpus import Corpus
from ladle.errors import whole_number
from ladle.evaluate.matching import match_topics
from ladle.evaluate.topics import names, top_words
from ladle.model import N_START_WORDS, Floats, Model
from ladle.sampling.keys import random_key
from ladle.training.loop import Training
from ladle.training.progress import Watcher
from ladle.training.search import count_starts
from ladle.training.starting import Recipe

MAX_SEEDS = 1000
# Of a topic's top words, among twice as many of a start's. It is low because a start is short and
# sees few documents; at this value, support is close to the chance of recurring.
_FOUND_FROM = 0.4


def support(model: Model) -> Floats:
    """The share of the starts that found each topic; missing with fewer than two."""
    starts, n_words = model.run.start_words, len(model.vocabulary)
    if len(starts) < 2:
        return np.full(model.n_topics, np.nan)
    top = top_words(model, N_START_WORDS // 2)
    ours, n_found = as_rows(top.tolist(), n_words), np.zeros(model.n_topics)
    for start in starts:
        overlap = (ours @ as_rows(start, n_words).T).toarray() / top.shape[1]
        topics, matches = linear_sum_assignment(overlap, maximize=True)
        n_found[topics] += overlap[topics, matches] >= _FOUND_FROM
    return n_found / len(starts)


def as_rows(topics: Any, n_words: int) -> Any:
    words = np.array([word for topic in topics for word in topic], np.int64)
    offsets = np.cumsum([0, *map(len, topics)])
    return scipy.sparse.csr_array((np.ones(len(words)), words, offsets), (len(topics), n_words))


def support_in_words(share: float, model: Model) -> str | None:
    n_starts = len(model.run.start_words)
    return None if np.isnan(share) else f"found in {round(share * n_starts)} of {n_starts} starts"


def check_refitting(model: Model, n_seeds: int) -> Corpus:
    """The documents to fit again."""
    whole_number(n_seeds, "The number of seeds", 1, MAX_SEEDS)
    return model.require_documents("refitting with other seeds").corpus


def stability(
    model: Model, n_seeds: int, n_jobs: int | None, client: Any, watch: Watcher
) -> pd.DataFrame:
    corpus, found = check_refitting(model, n_seeds), []
    for number in range(n_seeds):
        seed = random_key(model.settings.seed, f"refit {number}") % 2**32
        recipe = Recipe.checked(
            model.n_topics,
            seed,
            doc_topic_prior=model.alpha.as_parameter(),
            topic_word_prior=model.eta.as_parameter(),
        )
        start = replace(recipe, settings=replace(model.settings, seed=seed)).start(corpus)
        run = replace(
            start.run, starts_due=count_starts(start.settings, start.alpha, bool(model.keywords))
        )
        start = replace(start, keywords=model.keywords, run=run)
        found.append(match_topics(model, Training(start, n_jobs, client).run(watch)))
    return pd.DataFrame(
        {
            "topic": range(model.n_topics),
            "name": names(model),
            "recurs": np.mean([matching.recurs for matching in found], axis=0),
            "overlap": np.mean([matching.overlap for matching in found], axis=0),
        }
    )
