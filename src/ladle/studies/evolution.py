"""Fits each period, and tells real changes between neighbouring periods from luck.

Each period is fitted again five times, with another seed and without one fifth of its documents.
A change must come back in those refits, and must show in the documents that they left out.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.random_keys import random_key
from ladle.corpus import Corpus
from ladle.corpus.periods import periods_of
from ladle.corpus.variables import column_of
from ladle.errors import LadleError, warn
from ladle.evaluate import changes
from ladle.evaluate.changes import LINKED_FROM, MOST_REMAINING, Change
from ladle.evaluate.clusters import Clusters, choose_clusters, find_repeating_columns
from ladle.evaluate.findings import SIGNIFICANT
from ladle.evaluate.language import language_of
from ladle.evaluate.verdict import GRADES, judged
from ladle.locales import Language, Message, listed, option, say, together
from ladle.model import Model
from ladle.options.fitting import FitOptions, check_topics
from ladle.options.groups import Question
from ladle.runtime.progress import activity, note
from ladle.studies.choice import choose
from ladle.training.loop import Training
from ladle.training.starting import Recipe

N_REFITS = 5  # each leaves out another fifth of the documents
SUPPORTED_FROM = 0.6  # of the refits, which is three of five
FEWEST_DOCUMENTS = 50  # in a period, so that a fifth can be held out
FEWEST_PER_TOPIC = 5  # documents, likewise
FEWEST_CLUSTERS = 10  # in a period, two for each refit to leave out
MOST_TOPICS = 100
_CANDIDATES = (3, 5, 8, 12, 20, 30)  # when the number of topics is chosen
_EVENT_COLUMNS = ["period", "event", "topics", "next_topics", "support", "next_period", "p_value"]
_LINK_COLUMNS = ["period", "topic", "next_topic", "similarity", "support", "next_period"]


@dataclass(frozen=True)
class Timeline:
    by: str
    labels: list[str]
    models: list[Model]
    links: pd.DataFrame
    events: pd.DataFrame
    n_rejected: int  # changes that the links suggest, but that may be luck
    n_left_out: int  # documents in no period
    cluster: str | None
    has_chosen_topics: bool
    reading: dict[str, Any]  # the summary of the whole corpus
    language: Language


class _Refit(NamedTuple):
    model: Model
    matches: NDArray[np.int64]  # for each topic of the period's own fit; -1 if it has none
    held_out: Any  # documents x words, 1 where a document has the word
    clusters: NDArray[np.int64]  # of those documents


class _Period(NamedTuple):
    label: str
    model: Model
    refits: list[_Refit]


def topic_counts(given: Any, options: FitOptions) -> list[int] | None:
    """Check the numbers of topics: one for all periods, or one each. None stands for "auto"."""
    if isinstance(given, str) and given == "auto":
        return None
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    counts = [check_topics(count) for count in (given if is_list else [given])]
    for count in counts:
        if not 2 <= count <= MOST_TOPICS:
            raise LadleError(
                "A period takes from 2 to {most_topics} topics, not {count:,}.",
                most_topics=MOST_TOPICS,
                count=count,
            )
        Recipe(count, options)
    return counts


def follow(
    corpus: Corpus,
    question: Question,
    counts: list[int] | None,
    options: FitOptions,
    n_jobs: int | None,
) -> Timeline:
    """Fit each period. `counts` are from `topic_counts`."""
    corpus = corpus.detached()
    column = column_of(corpus, question.by, option("by"), "period")
    periods = periods_of(column, question.periods, question.dayfirst)
    clusters = choose_clusters(corpus, question.cluster, [column], find_repeating_columns(corpus))
    labels, units = periods.labels, clusters.codes
    if counts is not None and len(counts) not in (1, len(labels)):
        raise LadleError(
            "There are {n_counts} numbers of topics for {n_labels} periods ({labels}). Give one "
            "number, or one for each period.",
            n_counts=len(counts),
            n_labels=len(labels),
            labels=listed(labels),
        )
    wanted: Any = np.broadcast_to(counts or [0], len(labels)).tolist()
    rows = [np.flatnonzero(periods.codes == number) for number in range(len(labels))]
    for label, own, n_topics in zip(labels, rows, wanted, strict=True):
        _check_size(label, units[own[np.diff(corpus.offsets)[own] > 0]], n_topics, clusters)
    if n_left_out := int((periods.codes < 0).sum()):
        warn(
            say(
                "{n_left_out:,} documents are in no period of {name!r}, and are left out.",
                n_left_out=n_left_out,
                name=periods.name,
            )
        )
    fitted = [
        _fitted(label, corpus[own], units[own], n_topics, options, n_jobs)
        for label, own, n_topics in zip(labels, rows, wanted, strict=True)
    ]
    # Any topic of either period could have been a candidate, by itself or as a split or merge.
    n_tests = 2 * sum(a.model.n_topics + b.model.n_topics for a, b in pairwise(fitted))
    found = [row for pair in pairwise(fitted) for row in _candidates(*pair, n_tests)]
    events = pd.DataFrame([row for row, passes in found if passes], columns=_EVENT_COLUMNS)
    links = [row for pair in pairwise(fitted) for row in _links(*pair)]
    return Timeline(
        periods.name,
        labels,
        [period.model for period in fitted],
        pd.DataFrame(links, columns=_LINK_COLUMNS),
        events.astype({"support": float, "p_value": float}),
        len(found) - len(events),
        n_left_out,
        clusters.name,
        counts is None,
        corpus.summary(),
        language_of(corpus),
    )


def _check_size(label: str, units: NDArray[np.int64], n_topics: int, clusters: Clusters) -> None:
    if len(units) < (fewest := max(FEWEST_DOCUMENTS, FEWEST_PER_TOPIC * n_topics)):
        raise LadleError(
            "The period {label} has too few documents: {n_documents:,} with words, where "
            "its topics need {fewest:,}. Use longer periods or fewer topics, or split long "
            "texts.",
            label=label,
            n_documents=len(units),
            fewest=fewest,
        )
    if (n_units := len(np.unique(units))) < FEWEST_CLUSTERS:
        raise LadleError(
            "The period {label} has too few {units}: {n_units}, where the checks need "
            "{fewest_clusters}. Use longer periods, or give {option[cluster='none']} to treat "
            "every document as independent.",
            label=label,
            units=clusters.units,
            n_units=n_units,
            fewest_clusters=FEWEST_CLUSTERS,
        )


def _fitted(
    label: str,
    corpus: Corpus,
    units: NDArray[np.int64],
    n_topics: int,
    options: FitOptions,
    n_jobs: int | None,
) -> _Period:
    def fit(documents: Corpus, seed: int) -> Model:
        start = Recipe(n_topics, replace(options, random_state=seed)).start(documents)
        with activity("Fitting"):
            return Training(start, n_jobs).run()

    def seed_for(purpose: str) -> int:
        return random_key(options.random_state, f"{label} {purpose}") % 2**32

    if not n_topics:
        n_usable = np.count_nonzero(np.diff(corpus.offsets))
        candidates = [k for k in _CANDIDATES if 2 * FEWEST_PER_TOPIC * k <= n_usable]
        given = {name: value for name, value in vars(options).items() if name != "keyword_weight"}
        n_topics = choose(corpus, candidates, n_jobs=n_jobs, **given).best
    note(
        say(
            "Fitting {label}: {n_documents:,} documents, {n_topics} topics, {n_refits} refits",
            label=label,
            n_documents=len(corpus),
            n_topics=n_topics,
            n_refits=N_REFITS,
        )
    )
    model, refits = fit(corpus, options.random_state), []
    if doubt := doubt_about(label, model):
        warn(doubt)
    has_words = np.diff(corpus.offsets) > 0
    distinct, units = np.unique(units[has_words], return_inverse=True)
    folds = np.random.default_rng(seed_for("folds")).permutation(len(distinct))[units] % N_REFITS
    bare = Corpus(corpus.words, corpus.offsets, corpus.vocabulary)[has_words]
    for fold in range(N_REFITS):
        refit = replace(fit(bare[folds != fold], seed_for(f"refit {fold}")), documents=None)
        alike = changes.similarity(model, refit)
        matches = np.where(alike.max(axis=1) >= LINKED_FROM, alike.argmax(axis=1), -1)
        held_out = bare[folds == fold].to_matrix().sign()
        refits.append(_Refit(refit, matches, held_out, units[folds == fold]))
    return _Period(label, model, refits)


def _links(earlier: _Period, later: _Period) -> Iterator[tuple[Any, ...]]:
    alike = changes.similarity(earlier.model, later.model)
    again = [
        (changes.similarity(a.model, b.model)[np.ix_(a.matches, b.matches)] >= LINKED_FROM)
        & np.outer(a.matches >= 0, b.matches >= 0)
        for a, b in zip(earlier.refits, later.refits, strict=True)
    ]
    support = np.mean(again, axis=0)
    for topic, next_topic in np.argwhere(alike >= LINKED_FROM).tolist():
        pair = topic, next_topic
        yield earlier.label, *pair, alike[pair].round(9), support[pair], later.label


def _candidates(
    earlier: _Period, later: _Period, n_tests: int
) -> Iterator[tuple[tuple[Any, ...], bool]]:
    """Yield a row for each change that the links suggest, and whether it passes."""
    for change in changes.candidates(changes.similarity(earlier.model, later.model)):
        ours, theirs = (later, earlier) if change.side else (earlier, later)
        support, is_large, p_value = _evidence(change, ours.refits, theirs.refits)
        topics, p_value = (list(change.topics), list(change.next_topics)), min(1, p_value * n_tests)
        row = earlier.label, change.event, *topics, support, later.label, p_value
        yield row, support >= SUPPORTED_FROM and is_large and p_value < SIGNIFICANT


def _evidence(
    change: Change, ours: list[_Refit], theirs: list[_Refit]
) -> tuple[float, bool, float]:
    """Return the support, whether the difference between the periods is large, and its p-value."""

    def is_large(here: Any, there: Any) -> bool:
        return max(0, changes.level(there)) < MOST_REMAINING[change.event] * changes.level(here)

    found = []
    for own, other in zip(ours, theirs, strict=True):
        topics = np.unique(own.matches[list(change.measured)]).tolist()
        if topics[0] >= 0 and len(topics) >= min(2, len(change.measured)):
            words = changes.own_words(own.model, topics)
            parts = [changes.presence(words, refit.held_out) for refit in (own, other)]
            found.append((*parts, own.clusters, other.clusters))
    if not found:
        return 0.0, False, 1.0
    here, there, *clusters = map(np.concatenate, zip(*found, strict=True))
    support = sum(is_large(*refit[:2]) for refit in found) / N_REFITS
    return support, is_large(here, there), changes.p_value(here, there, tuple(clusters))


def doubt_about(label: str, model: Model) -> Message | None:
    """Return the verdict on a period's topics and its chief reason, unless they are sound."""
    advice = say("Use longer periods, or fewer topics.")
    grade, reasons = judged(model, advice)
    if grade == "sound":
        return None
    return say(
        "In {period}: {verdict}", period=label, verdict=together([GRADES[grade], reasons[0]])
    )
