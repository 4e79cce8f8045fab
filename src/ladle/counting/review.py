"""How well the predictor finds each code, which texts it doubts, and which fit no code."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle.core.tallies import Floats, Integers
from ladle.corpus.coding import UNJUDGED, YES
from ladle.counting.features import counted_documents
from ladle.counting.predictor import APPLIES_FROM, own_probabilities
from ladle.counting.sample import FEWEST_SAMPLED, sample_of
from ladle.model import Model


class Accuracy(NamedTuple):
    """For each code, among coded texts that were each predicted without their own codes."""

    n_having: Integers
    n_given: Integers  # the code, by the predictor
    n_both: Integers
    n_texts: int
    is_sampled: bool  # they are the random sample, and not all coded texts


def accuracy(model: Model) -> Accuracy:
    assert model.coding
    coding, sample = model.coding, sample_of(model)
    is_sampled = bool(sample.is_sampled.sum() >= FEWEST_SAMPLED)
    is_used = sample.weights > 0 if is_sampled else coding.marks != UNJUDGED
    has = is_used & (coding.marks == YES)
    gets = is_used & (own_probabilities(model)[coding.rows] >= APPLIES_FROM)
    n_texts = int(is_used.any(axis=1).sum())
    return Accuracy(
        has.sum(axis=0), gets.sum(axis=0), (has & gets).sum(axis=0), n_texts, is_sampled
    )


def doubtful(model: Model, n: int) -> tuple[Integers, Integers, Floats]:
    """Return uncoded rows, each with a code whose probability is near one half, and that.

    They are taken from each code in turn.
    """
    assert model.coding
    is_open, found = counted_documents(model).copy(), []
    is_open[model.coding.rows] = False
    rows, probabilities = np.flatnonzero(is_open), own_probabilities(model)
    for code, own in enumerate(probabilities.T):
        distances = np.abs(own[rows] - 0.5)
        near = np.flatnonzero(distances <= 0.5 - APPLIES_FROM)
        nearest = near[np.argsort(distances[near], kind="stable")[:n]]
        found += [(turn, distances[at], rows[at], code) for turn, at in enumerate(nearest)]
    chosen: dict[int, int] = {}
    for _, _, row, code in sorted(found):
        chosen.setdefault(int(row), code)
    places, codes = (np.array(own, np.int64)[:n] for own in ([*chosen], [*chosen.values()]))
    return places, codes, probabilities[places, codes].astype(float)


def fit_no_code(model: Model) -> NDArray[np.bool_]:
    """Mark the texts that get no code, from people or from the predictor."""
    assert model.coding
    coding, probabilities = model.coding, own_probabilities(model)
    has_code = probabilities.max(axis=1) >= APPLIES_FROM
    predicted = probabilities[coding.rows] >= APPLIES_FROM
    has_code[coding.rows] = np.where(coding.marks == UNJUDGED, predicted, coding.marks).any(axis=1)
    return np.asarray(counted_documents(model) & ~has_code)


class Missed(NamedTuple):
    """A topic that leads texts without a code."""

    topic: int
    n_without: int
    n_led: int
    example: int  # the row without a code that has most words of the topic


def missed_topics(model: Model, n: int) -> list[Missed]:
    """Return the topics with the most texts without a code, beyond what their size explains."""
    is_without, sums = fit_no_code(model), model.require_documents().sums
    tops = model.top_topics
    n_led, n_without = (
        np.bincount(tops[own & model.is_placed], minlength=model.n_topics)
        for own in (True, is_without)
    )
    excess = n_without - n_led * n_without.sum() / max(1, n_led.sum())
    excess[model.topics_named_as_codes()] = 0
    found = []
    for topic in np.argsort(-excess, kind="stable")[:n].tolist():
        if excess[topic] > 0:
            rows = np.flatnonzero(is_without & model.is_placed & (tops == topic))
            purity = sums[rows, topic] / (sums[rows].sum(axis=1) + 2 * model.n_states)
            found.append(
                Missed(topic, int(n_without[topic]), int(n_led[topic]), int(rows[purity.argmax()]))
            )
    return found
