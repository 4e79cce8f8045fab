"""Clusters: groups of documents that are not independent, such as the passages of one speech."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.corpus import Corpus
from ladle.corpus.variables import Codes, column_of, leading_columns, levels_of
from ladle.locales import Sentence, say
from ladle.model import Model
from ladle.readers.intake import SOURCE

_MANY_DOCUMENTS = 3  # per value, for a column to be suggested as the cluster


class Clusters(NamedTuple):
    name: str | None  # None if each document is its own
    codes: Codes

    @property
    def units(self) -> str:
        return units_of(self.name).en


def units_of(cluster: str | None) -> Sentence:
    if cluster is None:
        return say("documents")
    if cluster == SOURCE:
        return say("source documents")
    return say("values of {cluster}", cluster=cluster)


def clusters_of(corpus: Corpus, given: Any) -> Clusters:
    if (
        isinstance(given, str)
        and given.lower() in ("auto", "none")
        and given not in corpus.metadata
    ):
        has_sources = corpus.facts.split and SOURCE in corpus.metadata
        given = SOURCE if has_sources and given.lower() == "auto" else None
    if given is None:
        return Clusters(None, np.arange(len(corpus)))
    column = column_of(corpus, given, "cluster", "cluster")
    return Clusters(str(column.name), levels_of(column)[0])


def repeating_columns(model: Model) -> dict[str, Codes]:
    """Columns that are mostly filled, with many documents per value; the coarsest first."""
    return dict(model.cached(_repeating))


def _repeating(model: Model) -> dict[str, Codes]:
    corpus = model.require_documents("groups").corpus
    found = {}
    for name in leading_columns(corpus):
        column = corpus.metadata[name]
        codes = levels_of(column)[0]
        if _MANY_DOCUMENTS * (codes.max() + 1) <= len(corpus) < 2 * (codes >= 0).sum():
            found[str(name)] = codes
    return dict(sorted(found.items(), key=lambda column: column[1].max()))


def nested_column(
    columns: dict[str, Codes], values: NDArray[Any], clusters: Clusters
) -> str | None:
    """The first column that is nested in the groups, and is coarser than the clusters."""
    groups = pd.factorize(values)[0]
    for name, codes in columns.items():
        if groups.max() < codes.max() < clusters.codes.max():
            is_known = (codes >= 0) & (groups >= 0)
            group_of = np.empty(codes.max() + 1, np.int64)
            group_of[codes[is_known]] = groups[is_known]
            if (group_of[codes[is_known]] == groups[is_known]).all():
                return name
    return None


def likelier_cluster(model: Model, values: NDArray[Any], clusters: Clusters) -> str | None:
    if clusters.name not in (None, SOURCE):
        return None
    return nested_column(repeating_columns(model), values, clusters)


def cluster_hint(name: str, by: str) -> Sentence:
    return say(
        "Each value of {name!r} has one {by} and many documents, which are then not "
        "independent. It may be the right cluster: give cluster={name!r} (--cluster-by), "
        "or these intervals may be too narrow.",
        name=name,
        by=by,
    )
