"""Whether a model's topics would come back, from what its search saw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse
from scipy.optimize import linear_sum_assignment

from ladle.core.tallies import Floats
from ladle.evaluate.matching import N_WORDS, RECURS_FROM
from ladle.evaluate.topics import top_words
from ladle.model import Model

LOW_BELOW, HIGH_FROM = 0.5, RECURS_FROM  # of reliability
# Of a topic's top words, among twice as many of a start's. It is low because a start is short and
# sees few tokens; at this value, support is close to the chance of recurring.
_FOUND_FROM = 0.4


def reliability(model: Model) -> Floats:
    """From 0 to 1, how well each topic comes back under another seed. Missing with no search.

    On a small corpus it is the share of the topic's top words that the search's refits also have.
    With vectors, the search's other starts stand in for those. Elsewhere, `support` estimates it.
    """
    if model.run.search == "vectors" and (other_starts := model.run.start_words[1:]):
        return np.asarray(_overlaps(model, other_starts).mean(axis=0).round(9))
    if not model.run.refit_words:
        return support(model)
    refits = [[words[:N_WORDS] for words in refit] for refit in model.run.refit_words]
    return np.asarray(_overlaps(model, refits).mean(axis=0).round(9))


def level_of(reliability: float) -> str:
    if reliability < LOW_BELOW:
        return "low"
    return "medium" if reliability < HIGH_FROM else "high"


def as_figure(reliability: float) -> str:
    """Cut off, not rounded, so that 0.499 doesn't read as a low 0.50."""
    return f"{np.floor(100 * reliability + 1e-6) / 100:.2f}"


def support(model: Model) -> Floats:
    """The share of the starts that found each topic; missing with fewer than two."""
    if len(model.run.start_words) < 2:
        return np.full(model.n_topics, np.nan)
    return np.asarray((_overlaps(model, model.run.start_words) >= _FOUND_FROM).mean(axis=0))


def _overlaps(model: Model, chains: Sequence[Sequence[Sequence[int]]]) -> Floats:
    """Chains x topics: the share of a topic's top words that its match in each chain has."""
    top, n_words = top_words(model, N_WORDS), len(model.vocabulary)
    ours, found = as_rows(top.tolist(), n_words), np.zeros((len(chains), model.n_topics))
    for number, chain in enumerate(chains):
        overlap = (ours @ as_rows(chain, n_words).T).toarray() / top.shape[1]
        topics, matches = linear_sum_assignment(overlap, maximize=True)
        found[number, topics] = overlap[topics, matches]
    return found


def as_rows(topics: Any, n_words: int) -> Any:
    words = np.array([word for topic in topics for word in topic], np.int64)
    offsets = np.cumsum([0, *map(len, topics)])
    return scipy.sparse.csr_array((np.ones(len(words)), words, offsets), (len(topics), n_words))
