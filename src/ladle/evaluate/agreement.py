"""How well a model's topics agree with people's codes. No document is scored by its own code."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from ladle.core.tallies import Integers
from ladle.corpus.codes import codes_of
from ladle.corpus.coding import key_of
from ladle.errors import LadleError
from ladle.evaluate import labelled_topics
from ladle.evaluate.cross_fitting import N_FOLDS, cross_fitted, deal_folds
from ladle.evaluate.topics import names
from ladle.locales import NOTHING, Message, say, together
from ladle.model import Model
from ladle.runtime.memory import require_memory

Marks = NDArray[np.bool_]  # documents x codes
_N_SHUFFLES = 10  # of the topics, for the NMI that chance gives


@dataclass(frozen=True)
class Agreement:
    """`table` has a row for each code and a column for each topic, and counts documents.

    `matches` gives each code's topic. `kappa` is Cohen's, and `nmi` is the normalised mutual
    information. `by_code` has each code's `recall` and `precision`, with the documents that
    `have` it, that `get` it from the model, and that do `both`. Of the `n_documents`,
    `n_cross_validated` were predicted by a fit that didn't see them.
    """

    table: pd.DataFrame
    accuracy: float
    kappa: float
    nmi: float
    matches: dict[str, int]
    is_matched_by_name: bool
    n_cross_validated: int
    n_blank: int
    n_documents: int
    by_code: pd.DataFrame | None  # None only in a pickle of release 0.1.0, as is the next
    nmi_by_chance: float | None

    def described(self) -> Message:
        result = say(
            "Of {n:,} coded documents, {accuracy:.0%} get their own code: Cohen's kappa is "
            "{kappa:.2f}, and NMI is {nmi:.2f}.",
            n=self.n_documents,
            accuracy=self.accuracy,
            kappa=self.kappa,
            nmi=self.nmi,
        )
        chance = NOTHING
        if (nmi := self.nmi_by_chance) is not None:
            chance = say("Chance gives a kappa of 0, and here an NMI of {nmi:.2f}.", nmi=nmi)
        several = say("A document with several codes counts as right if it gets any of them.")
        has_several = self.table.to_numpy().sum() + self.n_blank > self.n_documents
        how = say(
            "Codes were matched to topics one to one, and each document was scored by a matching "
            "that was made without it."
        )
        if self.is_matched_by_name:
            how = say("Codes were matched to the topics that have their names.")
        validated = say(
            "The fit used the codes or covariates of {n:,} of them, so those were cross-validated: "
            "each was predicted by one of {n_folds} further runs that didn't see it.",
            n=self.n_cross_validated,
            n_folds=N_FOLDS,
        )
        blank = say("{n:,} have no words, and count as wrong.", n=self.n_blank)
        return together(
            [
                result,
                chance,
                several if has_several else NOTHING,
                how,
                validated if self.n_cross_validated else NOTHING,
                blank if self.n_blank else NOTHING,
            ]
        )

    def __str__(self) -> str:
        return self.described()

    def __setstate__(self, state: dict[str, Any]) -> None:
        n_documents = int(state["table"].to_numpy().sum()) + state["n_blank"]
        earlier = {"n_documents": n_documents, "by_code": None, "nmi_by_chance": None}
        vars(self).update(earlier | state)


def with_own_codes(model: Model) -> Agreement | None:
    """Compare with the codes of the fit itself. None unless it has at least two."""
    features = model.require_documents().features
    if features is None or len(model.sources.codes) < 2:
        return None
    return agreement(model, model.sources.codes, features.codes)


def agreement(model: Model, codes: tuple[str, ...], marks: Marks) -> Agreement:
    """Compare the topics with `codes`. `marks` says which of them each document has."""
    if len(codes) < 2:
        raise LadleError("Agreement needs at least two different codes among the documents.")
    require_memory(64 * len(codes) * model.n_topics, say("This table"), say("Use fewer codes."))
    rows, matches = np.flatnonzero(marks.any(axis=1)), _matches_by_name(model, codes)
    is_by_name = 2 * np.sum(matches >= 0) > min(len(codes), len(model.labelled_topics()))
    among = model.labelled_topics() if is_by_name else list(range(model.n_topics))
    topics, n_cross_validated = _predicted_topics(model, rows, among)
    own = marks[rows]
    table = _table(own, topics, model.n_topics)
    if is_by_name:
        guesses = topics[:, None] == np.where(matches >= 0, matches, model.n_topics)
    else:
        matches = _best_matches(table)
        guesses = _guesses_by_folds(own, topics, deal_folds(model, marks)[rows], model.n_topics)
    accuracy = float((own & guesses).any(axis=1).mean())
    by_chance = float(own.mean(axis=0) @ guesses.mean(axis=0))
    nmi, nmi_by_chance = _mutual_information(own, topics)
    return Agreement(
        pd.DataFrame(table, pd.Index(codes, name="code")).rename_axis(columns="topic"),
        accuracy,
        (accuracy - by_chance) / max(1 - by_chance, 1e-12),
        nmi,
        {code: int(topic) for code, topic in zip(codes, matches, strict=True) if topic >= 0},
        bool(is_by_name),
        n_cross_validated,
        int(np.sum(topics < 0)),
        len(rows),
        _by_code(codes, own, guesses),
        nmi_by_chance,
    )


def _matches_by_name(model: Model, codes: tuple[str, ...]) -> Integers:
    """Return each code's topic, or -1 if none has its name."""
    called = names(model)
    named = {key_of(called[topic]): topic for topic in model.labelled_topics()}
    named |= {key_of(code): topic for topic, code in enumerate(model.sources.codes)}
    return np.array([named.get(key_of(code), -1) for code in codes])


def _predicted_topics(model: Model, rows: Integers, among: list[int]) -> tuple[Integers, int]:
    """Return each row's top topic, or -1 if it is blank; and how many rows were cross-validated."""
    documents = model.require_documents()
    topics = labelled_topics.of_own_documents(model, among)["topic"].to_numpy()[rows]
    if documents.features is None:
        return topics, 0
    # Whatever these codes are called, a document that was coded in the fit was told its topic.
    was_guided = documents.features.is_coded[rows] | bool(model.sources.covariates)
    if was_guided.any():
        mixes = [(slice(None), cross_fitted(model).mixes.astype(float))]
        unguided = labelled_topics.likeliest(model, documents.corpus, mixes, among)[
            "topic"
        ].to_numpy()
        topics = np.where(was_guided, unguided[rows], topics)
    return topics, int(was_guided.sum())


def _table(own: Marks, topics: Integers, n_topics: int) -> Integers:
    """Count codes x topics. A document counts under each of its codes, a blank one nowhere."""
    places, codes = np.nonzero(own & (topics >= 0)[:, None])
    table = np.zeros((own.shape[1], n_topics), np.int64)
    np.add.at(table, (codes, topics[places]), 1)
    return table


def _best_matches(table: Integers) -> Integers:
    """Each code's topic in the one-to-one matching that agrees best, or -1 if it has none."""
    matches = np.full(len(table), -1)
    codes, topics = scipy.optimize.linear_sum_assignment(table, maximize=True)
    matches[codes] = topics
    return matches


def _guesses_by_folds(own: Marks, topics: Integers, folds: Integers, n_topics: int) -> Marks:
    """Return the code that each document gets from the best matching of the other folds."""
    guesses = np.zeros_like(own)
    for fold in np.unique(folds):
        is_scored = (folds == fold) & (topics >= 0)
        matches = _best_matches(_table(own[folds != fold], topics[folds != fold], n_topics))
        guesses[is_scored] = topics[is_scored, None] == matches
    return guesses


def _mutual_information(own: Marks, topics: Integers) -> tuple[float, float]:
    """Return the NMI of codes and topics, and its mean when the topics are shuffled."""
    from sklearn.metrics import normalized_mutual_info_score  # slow to import

    places, codes = np.nonzero(own)
    random = np.random.default_rng(0)
    orders = [topics, *(random.permutation(topics) for _ in range(_N_SHUFFLES))]
    found, *by_chance = (normalized_mutual_info_score(codes, order[places]) for order in orders)
    return float(found), float(np.mean(by_chance))


def _by_code(codes: tuple[str, ...], own: Marks, guesses: Marks) -> pd.DataFrame:
    counts = {"have": own.sum(axis=0), "get": guesses.sum(axis=0), "both": (own & guesses).sum(0)}
    table = pd.DataFrame(counts, pd.Index(codes, name="code"))
    return table.assign(
        recall=table["both"] / table["have"], precision=table["both"] / table["get"]
    )


def with_given_codes(model: Model, codes: Any) -> Agreement:
    """Compare with codes that are given as `labels` is."""
    given = codes_of(model.require_documents().corpus, codes, "codes")
    return agreement(model, given.names, given.table(given.names))
