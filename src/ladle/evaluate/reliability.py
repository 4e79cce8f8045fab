"""How well a model's topics come back under another seed, from the other fits that it has seen."""

from dataclasses import replace
from itertools import chain
from typing import Literal

import numpy as np

from ladle.core.tallies import Floats
from ladle.evaluate.matching import (
    N_WORDS,
    RECURS_FROM,
    Matching,
    TopWords,
    match_topics,
    matched,
    overlaps,
)
from ladle.evaluate.topics import top_words
from ladle.locales import NOTHING, Message, say
from ladle.model.fitted import Model
from ladle.model.run import OtherFits

Level = Literal["low", "medium", "high"]
LEVELS: dict[Level, Message] = {"low": say("low"), "medium": say("medium"), "high": say("high")}
LOW_BELOW = 0.5  # most of such a topic's top words change with the seed
HIGH_FROM = RECURS_FROM


def matchings(model: Model, others: OtherFits) -> list[Matching]:
    top = top_words(model, N_WORDS).tolist()
    return [match_topics(top, theirs) for theirs in others.top_words]


def reliability(model: Model) -> Floats:
    """Return the mean share of each topic's top words that its match has in the other fits.

    It is NaN if the model has seen no other fit.
    """
    return reliability_of(top_words(model, N_WORDS).tolist(), model.run.other_fits)


def reliability_of(top: TopWords, others: OtherFits | None) -> Floats:
    if others is None:
        return np.full(len(top), np.nan)
    ends = np.cumsum(list(map(len, others.top_words)))[:-1]
    tables = np.hsplit(overlaps(top, list(chain.from_iterable(others.top_words))), ends)
    overlap = np.mean([matched(table, table).overlap for table in tables], axis=0)
    # A start that saw only part of the tokens misses far more words than a refit does. The root
    # makes up for that; benchmarks/verdicts.py sets the result beside whole refits.
    return np.asarray((np.sqrt(overlap) if others.source == "partial starts" else overlap).round(9))


def with_refits(model: Model, refits: OtherFits) -> Model:
    """Return the model with whole refits as the source of its reliability, unless it has more."""
    stored = model.run.other_fits
    if stored and stored.source == "refits" and len(stored.top_words) > len(refits.top_words):
        return model
    return replace(model, run=replace(model.run, other_fits=refits))


def source_of_reliability(model: Model) -> Message:
    if (others := model.run.other_fits) is None:
        return NOTHING
    n = len(others.top_words)
    if others.source == "refits":
        return say("Reliability was measured by whole refits with other seeds (n = {n}).", n=n)
    sources = {
        "starts": say("the short starts of the search"),
        "partial starts": say("the short starts of the search"),
        "short refits": say("short refits within the search"),
        "earlier refits": say("whole refits that were made before the model last changed"),
    }
    return say(
        "Reliability is an estimate from {source} (n = {n}).", source=sources[others.source], n=n
    )


def level_of(reliability: float) -> Level:
    if reliability < LOW_BELOW:
        return "low"
    return "medium" if reliability < HIGH_FROM else "high"


def as_figure(reliability: float) -> str:
    """Write it with two decimals. It is cut off, so that 0.499 doesn't read as a low 0.50."""
    return f"{np.floor(100 * reliability + 1e-6) / 100:.2f}"
