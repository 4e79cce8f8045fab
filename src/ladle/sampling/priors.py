"""Checking Dirichlet priors, and learning them by Minka's fixed point."""

from typing import Any

import numpy as np
from scipy.special import digamma

from ladle.errors import LadleError
from ladle.model import PRIOR_RANGE
from ladle.sampling.tallies import Floats, Histogram, Tally, of_values

# A learned prior stays in here, so a topic that has lost its tokens can win some back.
_LEARNED_RANGE = (1e-4, 1e2)
_STEPS = 5  # of the fixed point each time; the next time starts where this one ends


def check_prior(prior: Any, name: str, length: int, unit: str) -> float | Floats:
    """A number, or a copy of a vector with one value per `unit`."""
    try:
        values = np.array(prior, dtype=np.float64)
    except (TypeError, ValueError):
        raise LadleError(f"{name} must be a number or one number per {unit}.") from None
    if values.shape not in ((), (length,)):
        raise LadleError(
            f"{name} has the wrong length: it must be a number or {length:,} numbers, "
            f"one per {unit}, but its shape is {values.shape}."
        )
    lowest, highest = PRIOR_RANGE
    if not np.all((values >= lowest) & (values <= highest)):
        raise LadleError(f"{name} must be positive and finite, from {lowest:g} to {highest:g}.")
    return values if values.ndim else float(values)


def check_alpha(alpha: Any, n_topics: int) -> Floats:
    return np.full(n_topics, check_prior(alpha, "alpha (doc_topic_prior)", n_topics, "topic"))


def check_eta(eta: Any, n_words: int) -> float | Floats:
    return check_prior(eta, "eta (topic_word_prior)", n_words, "word")


def _slopes(histogram: Histogram, prior: float | Floats) -> Floats:
    """The derivative of each entry's term of `Histogram.log_rising`."""
    return np.asarray(histogram.times * (digamma(histogram.counts + prior) - digamma(prior)))


def _settled(values: Any) -> Floats:
    # Rounded as the kernels will, which also hides last-digit differences between maths libraries.
    return np.asarray(np.clip(values, *_LEARNED_RANGE), np.float32).astype(np.float64)


def learn_alpha(alpha: Floats, tally: Tally, lengths: Histogram) -> Floats:
    """One value per topic."""
    topics = tally.documents.columns
    for _ in range(_STEPS):
        gains = np.bincount(topics, _slopes(tally.documents, alpha[topics]), len(alpha))
        alpha = _settled(alpha * gains / _slopes(lengths, float(alpha.sum())).sum())
    return alpha


def learn_eta(eta: float, tally: Tally, n_words: int) -> float:
    """One value for all words."""
    totals = of_values(tally.totals)
    for _ in range(_STEPS):
        ratio = _slopes(tally.words, eta).sum() / _slopes(totals, eta * n_words).sum()
        eta = float(_settled(eta * ratio / n_words))
    return eta
