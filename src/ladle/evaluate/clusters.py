"""Clusters: groups of documents that are not independent, such as the passages of one speech."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ladle.corpus import Corpus
from ladle.corpus.variables import Codes, column_of, leading_columns, levels_of, sources_of
from ladle.locales import Message, option, say
from ladle.model import Model
from ladle.readers.intake import SOURCE

_LEAST_DOCUMENTS = 1.5  # for each value, on average, in a column that could be the cluster
_LEAST_VALUES = 6  # a column with fewer is part of a study's design, as its questions are
_LONGEST_SCALE = 12  # values of a rating, which a column of labels may merely spell out
_NESTED_FROM = 0.9  # of the way from chance to always, that two documents of a value share a group


class Clusters(NamedTuple):
    name: str | None  # None if each document is its own
    codes: Codes  # from 0, with none missing
    too_coarse: str | None = None  # a column that is nested in the groups, but has too few values

    @property
    def units(self) -> Message:
        return units_of(self.name)


def units_of(cluster: str | None) -> Message:
    if cluster is None:
        return say("documents")
    if cluster == SOURCE:
        return say("source documents")
    return say("values of {cluster}", cluster=cluster)


def clusters_for(model: Model, given: Any, *compared: "pd.Series[Any]") -> Clusters:
    """Return the clusters for comparing a model's documents by these columns."""
    corpus = model.require_documents().corpus
    is_chosen = compared and _means(given, "auto", corpus)
    return choose_clusters(corpus, given, compared, repeating_columns(model) if is_chosen else {})


def choose_clusters(
    corpus: Corpus,
    given: Any,
    compared: Iterable["pd.Series[Any]"],
    candidates: Mapping[str, Codes],
) -> Clusters:
    """Choose the clusters. `given` is a column, "none" or "auto".

    "auto" is the coarsest of the `candidates` that is nested in a compared column and has at least
    six values. If there is none, it is the source of each passage, or else each document.
    """
    if given is None or _means(given, "none", corpus):
        return Clusters(None, np.arange(len(corpus)))
    sources = sources_of(corpus)
    if not _means(given, "auto", corpus):
        column = column_of(corpus, given, option("cluster"), "cluster")
        return Clusters(str(column.name), _filled(levels_of(column)[0], sources))
    nested = {name for column in compared for name in _nested_in(column, corpus, candidates)}
    too_coarse = None
    for name, codes in candidates.items():
        if name in nested and codes.max() < sources.max():
            if codes.max() + 1 >= _LEAST_VALUES:
                return Clusters(name, _filled(codes, sources), too_coarse)
            too_coarse = too_coarse or name
    has_sources = corpus.facts.split and SOURCE in corpus.metadata
    return Clusters(SOURCE if has_sources else None, sources, too_coarse)


def _means(given: Any, word: str, corpus: Corpus) -> bool:
    return isinstance(given, str) and given.lower() == word and given not in corpus.metadata


def _filled(codes: Codes, sources: Codes) -> Codes:
    """Give each text whose cluster is missing a cluster of its own."""
    filled = np.where(codes < 0, codes.max() + 1 + sources, codes)
    return np.asarray(pd.factorize(filled)[0], np.int64)


def repeating_columns(model: Model) -> dict[str, Codes]:
    return model.cached(_repeating_columns)


def _repeating_columns(model: Model) -> dict[str, Codes]:
    return find_repeating_columns(model.require_documents().corpus)


def find_repeating_columns(corpus: Corpus) -> dict[str, Codes]:
    """Find the columns that are mostly filled and whose values repeat, coarsest first."""
    found = {}
    for name in leading_columns(corpus):
        codes = levels_of(corpus.metadata[name])[0]
        if _LEAST_DOCUMENTS * (codes.max() + 1) <= len(corpus) < 2 * (codes >= 0).sum():
            found[str(name)] = codes
    return dict(sorted(found.items(), key=lambda column: column[1].max()))


def _nested_in(
    column: "pd.Series[Any]", corpus: Corpus, candidates: Mapping[str, Codes]
) -> list[str]:
    """Return the candidates that divide this column's groups further, and don't cross them."""
    groups = levels_of(column)[0]
    # Each author can have a number of their own, such as a score, and so a group of their own.
    is_score = column.dtype.kind in "iuf" and groups.max() >= _LONGEST_SCALE
    return [
        name
        for name, codes in candidates.items()
        if (
            codes.max() > groups.max()
            or (
                is_score and codes.max() == groups.max() and corpus.metadata[name].dtype.kind == "O"
            )
        )
        and _keeps_to_groups(codes, groups)
    ]


def _keeps_to_groups(codes: Codes, groups: Codes) -> bool:
    """Tell whether a value's documents nearly always share a group. A few may cross."""
    is_known = (codes >= 0) & (groups >= 0)
    codes, groups = codes[is_known], groups[is_known]
    n_values = np.count_nonzero(np.bincount(codes))
    if n_values == len(codes) or not np.ptp(groups):
        return False
    group_of = np.empty(codes.max() + 1, np.int64)
    group_of[codes] = groups  # that of one of its documents, which is not counted below
    observed = (np.sum(group_of[codes] == groups) - n_values) / (len(codes) - n_values)
    by_chance = np.square(np.bincount(groups) / len(groups)).sum()
    return bool(observed - by_chance >= _NESTED_FROM * (1 - by_chance))


def too_coarse_caution(name: str, by: str) -> Message:
    return say(
        "Each value of {name!r} goes with one {by}, so a difference by {by} may as well be one "
        "between the values of {name!r}. They are too few to tell which.",
        name=name,
        by=by,
    )
