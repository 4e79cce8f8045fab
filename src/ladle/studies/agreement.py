"""How well a model's topics agree with people's codes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score

from ladle.core.document_prior import Features
from ladle.core.random_keys import random_key
from ladle.corpus.codes import Codes, key_of
from ladle.errors import LadleError
from ladle.evaluate.coding import of_own_documents
from ladle.evaluate.matching import match_topics
from ladle.evaluate.topics import names
from ladle.locales import NOTHING, Sentence, say, together
from ladle.model import Model
from ladle.runtime.memory import require_memory
from ladle.runtime.progress import activity, advance
from ladle.studies.refits import refit

N_FOLDS = 5
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Agreement:
    """`table` counts the coded documents, with a row for each code and a column for each topic.

    `matches` gives each code's topic. `kappa` is Cohen's, and `nmi` is the normalised mutual
    information. `n_cross_validated` documents were predicted without their own codes.
    """

    table: pd.DataFrame
    accuracy: float
    kappa: float
    nmi: float
    matches: dict[str, int]
    is_matched_by_name: bool
    n_cross_validated: int
    n_blank: int

    def described(self) -> Sentence:
        result = say(
            "Of {n:,} coded documents, {accuracy:.0%} get their own code: Cohen's kappa is "
            "{kappa:.2f}, and NMI is {nmi:.2f}.",
            n=int(self.table.to_numpy().sum()) + self.n_blank,
            accuracy=self.accuracy,
            kappa=self.kappa,
            nmi=self.nmi,
        )
        how = say("Codes were matched to topics one to one, in the way that agrees best.")
        if self.is_matched_by_name:
            how = say("Codes were matched to the topics that have their names.")
        validated = say(
            "The fit used the codes of {n:,} of them, so those were cross-validated: each was "
            "predicted by one of {n_folds} refits that didn't see its code.",
            n=self.n_cross_validated,
            n_folds=N_FOLDS,
        )
        blank = say("{n:,} have no words, and count as wrong.", n=self.n_blank)
        return together(
            [
                result,
                how,
                validated if self.n_cross_validated else NOTHING,
                blank if self.n_blank else NOTHING,
            ]
        )

    def __str__(self) -> str:
        return self.described().en


def agreement(model: Model, codes: Codes, n_jobs: int | None, client: Any = None) -> Agreement:
    """A document with several codes agrees if any of them is its topic's."""
    rows = np.flatnonzero(list(map(len, codes.by_document)))
    if len(codes.names) < 2:
        raise LadleError("Agreement needs at least two different codes among the documents.")
    require_memory(64 * len(codes.names) * model.n_topics, "This table", "Use fewer codes.")
    called = names(model)
    named = {key_of(called[topic]): topic for topic in model.labelled_topics()}
    named |= {key_of(code): topic for topic, code in enumerate(model.sources.codes)}
    matches = np.array([named.get(key_of(code), -1) for code in codes.names])
    is_by_name = 2 * np.sum(matches >= 0) > min(len(matches), len(model.labelled_topics()))
    among = model.labelled_topics() if is_by_name else list(range(model.n_topics))
    topics = of_own_documents(model, among)["topic"].to_numpy(copy=True)

    # Whatever these codes are called, a document that was coded in the fit was told its topic.
    features, seen = model.require_documents("agreement").features, rows[:0]
    if features is not None and len(seen := rows[features.is_coded[rows]]):
        topics[seen] = _cross_validated(model, features, seen, among, n_jobs, client)

    topics, own = topics[rows], [codes.by_document[row] for row in rows]
    if not is_by_name:
        counts = _table([first for first, *_ in own], topics, len(matches), model.n_topics)
        matches[:] = -1
        matched, columns = linear_sum_assignment(counts, maximize=True)
        matches[matched] = columns
    code_of = np.full(model.n_topics + 1, -1)  # the last place is for blank documents
    code_of[matches[matches >= 0]] = np.flatnonzero(matches >= 0)
    guesses = code_of[topics]
    truths = np.array([g if g in its else its[0] for g, its in zip(guesses, own, strict=True)])
    accuracy = float(np.mean(truths == guesses))
    by_chance = float(
        np.mean(np.bincount(truths, minlength=len(matches))[guesses] * (guesses >= 0)) / len(rows)
    )
    table = _table(truths, topics, len(matches), model.n_topics)
    return Agreement(
        pd.DataFrame(table, pd.Index(codes.names, name="code")).rename_axis(columns="topic"),
        accuracy,
        (accuracy - by_chance) / max(1 - by_chance, 1e-12),
        float(normalized_mutual_info_score(truths, topics)),
        {code: int(topic) for code, topic in zip(codes.names, matches, strict=True) if topic >= 0},
        bool(is_by_name),
        len(seen),
        int(np.sum(topics < 0)),
    )


def _table(codes: Any, topics: Integers, n_codes: int, n_topics: int) -> Integers:
    table = np.zeros((n_codes, n_topics + 1), np.int64)
    np.add.at(table, (codes, topics), 1)
    return table[:, :-1]


def _cross_validated(
    model: Model,
    features: Features,
    rows: Integers,
    among: list[int],
    n_jobs: int | None,
    client: Any,
) -> Integers:
    """The topic of each of these coded rows, from a refit in which it is uncoded."""
    random = np.random.default_rng(random_key(model.settings.seed, "folds") % 2**64)
    # Dealt out code by code, so that every fold leaves most of each code's documents in the fit.
    order = np.lexsort((random.random(len(rows)), features.codes[rows].argmax(axis=1)))
    topics = np.empty(len(rows), np.int64)
    with activity("Cross-validating", "refits", N_FOLDS):
        for fold in (order[first::N_FOLDS] for first in range(min(N_FOLDS, len(rows)))):
            codes = features.codes.copy()
            codes[rows[fold]] = False
            other = refit(
                model, model.settings.seed, features._replace(codes=codes), n_jobs, client
            )
            found = of_own_documents(other, among)["topic"].to_numpy()[rows[fold]]
            topics[fold] = _in_our_numbers(model, other)[found]
            advance(1, "refits")
    return topics


def _in_our_numbers(model: Model, other: Model) -> Integers:
    """Free topics have other numbers in a refit. The last place keeps -1 for a blank document."""
    numbers = np.append(np.argsort(match_topics(model, other).match), -1)
    numbers[model.labelled_topics()] = model.labelled_topics()
    return numbers
