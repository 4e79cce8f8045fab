"""Topics' mean share by a category or over time."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray
from scipy.special import stdtrit

from ladle.core.tallies import Floats
from ladle.corpus.variables import weights_of
from ladle.errors import LadleError, LadleWarning
from ladle.evaluate.clusters import Clusters, clusters_for, units_of
from ladle.evaluate.groups import Groups
from ladle.evaluate.regression import satterthwaite, shares_in_blocks, which_mixes
from ladle.locales import Sentence, say, together
from ladle.model import Model
from ladle.runtime.memory import require_memory
from ladle.runtime.progress import activity


class Shares(NamedTuple):
    """Groups x topics, with a 95% interval for each mean."""

    documents: NDArray[np.int64]
    mean: Floats
    low: Floats
    high: Floats
    clusters: NDArray[np.int64]


def shares_by(
    model: Model, codes: NDArray[np.int64], clusters: Clusters, weights: Floats | None = None
) -> Shares:
    """The interval is Student's, on a jackknife over a group's clusters. With one it is NaN.

    A document whose code is -1, or whose weight is NaN, is left out.
    """
    n_groups, units = int(codes.max()) + 1, clusters.codes
    require_memory(100 * n_groups * model.n_topics, "This prevalence", "Use fewer groups.")
    weights = np.ones(len(codes)) if weights is None else weights
    is_counted = (codes >= 0) & ~np.isnan(weights)
    rows: Any = slice(None) if is_counted.all() else np.flatnonzero(is_counted)
    codes, weights = codes[rows], weights[rows]
    # A cell is the part of a cluster that is in one group.
    keys, cells = np.unique(codes << 32 | units[rows], return_inverse=True)
    groups, sizes = keys >> 32, np.bincount(cells, weights)
    n_clusters, totals = np.bincount(groups, minlength=n_groups), np.bincount(codes, weights)
    if not n_clusters.all():
        raise LadleError("In one of these groups, no document has a weight above 0.")
    in_cell, in_group = (
        scipy.sparse.csc_array((values, places, np.arange(len(places) + 1)))
        for values, places in ((weights, cells), (np.ones(len(groups)), groups))
    )
    mean, error = np.empty((2, n_groups, model.n_topics))
    n = n_clusters[:, None]
    others = np.where(n_clusters[groups] > 1, np.maximum(totals[groups] - sizes, 1e-12), 1)[:, None]
    for topics, mixes in shares_in_blocks(model, rows):
        sums = in_cell @ mixes
        mean[:, topics] = in_group @ sums / totals[:, None]
        moves = (sums - sizes[:, None] * mean[groups, topics]) / others
        spread = in_group @ moves**2 - (in_group @ moves) ** 2 / n
        error[:, topics] = np.sqrt(np.maximum(0, spread) * (n - 1) / n)
    noise = np.bincount(cells, weights**2)
    freedom = _freedom(groups, noise / np.bincount(groups, noise)[groups])[:, None]
    margin = np.where(n > 1, stdtrit(freedom, 0.975) * error, np.nan)
    low, high = (mean - margin).clip(0, 1), (mean + margin).clip(0, 1)
    return Shares(np.bincount(codes), mean, low, high, n_clusters)


def _freedom(groups: NDArray[np.int64], parts: Floats) -> Floats:
    """For each group's mean, from the part of its variance that each of its clusters holds."""
    # A move's variance is the odds p / (1 - p), and a covariance minus the product of two odds.
    odds = parts / np.where(parts < 1, 1 - parts, 1)
    first, second, fourth = (np.bincount(groups, odds**n).astype(float) for n in (1, 2, 4))
    return satterthwaite(first, second + np.maximum(0, second**2 - fourth))


def weights_for(model: Model, given: Any) -> Floats | None:
    if given is None:
        return None
    weights = weights_of(model.require_documents("prevalence").corpus, given)
    if n_missing := int(np.isnan(weights.values).sum()):
        message = f"{n_missing:,} documents have no weight in {weights.name!r}, and are left out."
        warnings.warn(message, LadleWarning, stacklevel=3)
    return weights.values


def clusters_of_groups(model: Model, cluster: Any, *compared: Groups | None) -> Clusters:
    return clusters_for(model, cluster, *(groups.column for groups in compared if groups))


def description(model: Model, clusters: Clusters, n_used: int) -> Sentence:
    """What the shares by group are, and which documents they rest on."""
    what = say(
        "Each share is a mean over a group's documents, of the topic's share of a document's "
        "words. The 95% intervals treat the {units} as independent, and the topics as known. "
        "Nothing is held equal, so a gap between groups may come from something else, such as "
        "when they wrote.",
        units=units_of(clusters.name),
    )
    return together([what, which_mixes(model, n_used)])


@activity("Comparing groups")
def prevalence(
    model: Model, groups: Groups, within: Groups | None, clusters: Clusters, weights: Floats | None
) -> pd.DataFrame:
    if within is not None and within.name == groups.name:
        raise LadleError(f"by and within are both {groups.name!r}. Give two different columns.")
    cells, codes = groups.codes | (0 if within is None else within.codes << 32), groups.codes.copy()
    keys, codes[model.is_placed] = np.unique(cells[model.is_placed], return_inverse=True)
    shares, n_topics = shares_by(model, codes, clusters, weights), model.n_topics
    table = {
        "topic": np.tile(np.arange(n_topics), len(keys)),
        "share": shares.mean.ravel(),
        "low": shares.low.ravel(),
        "high": shares.high.ravel(),
        "documents": shares.documents.repeat(n_topics),
    }
    labels = {
        f"{part.name}_input" if part.name in table else part.name: pd.Series(part.labels)
        .to_numpy()[places]
        .repeat(n_topics)
        for part, places in ((groups, keys & 0xFFFFFFFF), (within, keys >> 32))
        if part is not None
    }
    found = pd.DataFrame(labels | table)
    found.attrs["description"] = description(model, clusters, int(shares.documents.sum())).en
    return found
