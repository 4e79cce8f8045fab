"""What is decided before groups are compared: the groups, their clusters and the controls."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ladle.core.tallies import Floats
from ladle.corpus.dates import AmbiguousDatesError
from ladle.corpus.variables import MOST_EXAMINED, leading_columns, weights_of
from ladle.errors import warn
from ladle.evaluate.clusters import Clusters, clusters_for
from ladle.evaluate.groups import (
    Groups,
    circular,
    groups_for,
    groups_in,
    holds_the_codes,
    series_for,
)
from ladle.locales import Message, say
from ladle.model.fitted import Model
from ladle.options.groups import Question
from ladle.readers.intake import SOURCE

_MOST_CATEGORIES = 50  # in a column that is offered; more are names or ids


class Comparison(NamedTuple):
    groups: Groups
    clusters: Clusters
    within: Groups | None = None
    weights: Floats | None = None


def comparison_for(model: Model, question: Question) -> Comparison:
    groups = groups_for(model, question.by, question.period, question.dayfirst, question.periods)
    within = series_for(model, question.within, question.dayfirst)
    compared = (each.column for each in (groups, within) if each)
    clusters = clusters_for(model, question.cluster, *compared)
    return Comparison(groups, clusters, within, _weights_for(model, question.weights))


def comparison_of(
    model: Model, groups: Groups, cluster: Any = "auto", weights: Any = None
) -> Comparison:
    clusters = clusters_for(model, cluster, groups.column)
    return Comparison(groups, clusters, None, _weights_for(model, weights))


def usual_controls(offered: Sequence[Groups]) -> list[str]:
    """Name what is held equal unless the user chooses: time, which confounds most groups."""
    return [groups.name for groups in offered if groups.positions][:1]


def _weights_for(model: Model, given: Any) -> Floats | None:
    if given is None:
        return None
    weights = weights_of(model.require_documents().corpus, given)
    if n_missing := int(np.isnan(weights.values).sum()):
        warn(
            "{n_missing:,} documents have no weight in {name!r}, and are left out.",
            n_missing=n_missing,
            name=weights.name,
        )
    return weights.values


def offered_groups(model: Model, notes: list[Message]) -> list[Groups]:
    """List columns of dates, then those of a few categories. `notes` gets why any is left out."""
    return sorted(_offered(model, notes), key=lambda groups: groups.positions is None)


def _offered(model: Model, notes: list[Message]) -> Iterator[Groups]:
    corpus = model.require_documents().corpus
    if (n_columns := len(corpus.metadata.columns)) > len(leading_columns(corpus)):
        notes.append(
            say(
                "Only the first {most_examined} of the {n_columns:,} columns were examined. To "
                "compare by another, name it with {option[by]}.",
                most_examined=MOST_EXAMINED,
                n_columns=n_columns,
            )
        )
    for name in leading_columns(corpus):
        column = corpus.metadata[name]
        if name == SOURCE and corpus.facts.split:
            continue
        if holds_the_codes(model, column):
            notes.append(circular(name))
            continue
        try:
            groups = groups_in(model.is_placed, column)
        except AmbiguousDatesError as error:
            notes.append(say("The column {name} is not charted. {error}", name=name, error=error))
            continue
        if groups.positions is None:
            is_few = 1 < len(groups.labels) <= min(_MOST_CATEGORIES, len(corpus) / 2)
            if is_few and all(len(str(label)) <= 80 for label in groups.labels):
                yield groups
        elif len(groups.positions) > 60:
            yield groups_in(model.is_placed, column, "decade")
        elif len(groups.positions) > 1:
            yield groups
