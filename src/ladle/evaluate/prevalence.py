"""Topics' mean share by a category or over time."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from ladle.core.tallies import Floats
from ladle.errors import LadleError
from ladle.evaluate import columns
from ladle.evaluate.clusters import Clusters
from ladle.evaluate.comparisons import Comparison
from ladle.evaluate.regression import satterthwaite, shares_in_blocks, which_mixes
from ladle.evaluate.tables import Column, Table
from ladle.locales import Message, say, together, verbatim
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


def _shares_by(
    model: Model, codes: NDArray[np.int64], clusters: Clusters, weights: Floats | None = None
) -> Shares:
    """Estimate groups' mean shares, with Student's interval on a jackknife over clusters.

    A document whose code is -1, or whose weight is NaN, is left out.
    """
    n_groups, units = int(codes.max()) + 1, clusters.codes
    require_memory(
        100 * n_groups * model.n_topics, say("This prevalence"), say("Use fewer groups.")
    )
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
    margin = np.where(n > 1, scipy.special.stdtrit(freedom, 0.975) * error, np.nan)
    low, high = (mean - margin).clip(0, 1), (mean + margin).clip(0, 1)
    return Shares(np.bincount(codes), mean, low, high, n_clusters)


def _freedom(groups: NDArray[np.int64], parts: Floats) -> Floats:
    """Return each group's degrees of freedom, from its clusters' parts of the variance."""
    # A move's variance is the odds p / (1 - p), and a covariance minus the product of two odds.
    odds = parts / np.where(parts < 1, 1 - parts, 1)
    first, second, fourth = (np.bincount(groups, odds**n).astype(float) for n in (1, 2, 4))
    return satterthwaite(first, second + np.maximum(0, second**2 - fourth))


class Prevalence(NamedTuple):
    """Each topic's mean share in each group."""

    labels: dict[str, Any]  # for each column that is compared by, each group's value
    shares: Shares
    description: Message

    def table(self) -> Table:
        """Return a row for each group and topic."""
        n_groups, n_topics = self.shares.mean.shape
        own = {
            columns.TOPIC: np.tile(np.arange(n_topics), n_groups),
            columns.MEAN_SHARE: self.shares.mean.ravel(),
            columns.LOW: self.shares.low.ravel(),
            columns.HIGH: self.shares.high.ravel(),
            columns.N_DOCUMENTS: self.shares.documents.repeat(n_topics),
        }
        taken = {column.name for column in own}
        labels = {
            Column(f"{name}_input" if name in taken else name, verbatim(name)): values.repeat(
                n_topics
            )
            for name, values in self.labels.items()
        }
        return Table(say("Topics by group"), labels | own, self.description)


@activity("Comparing groups")
def prevalence(model: Model, comparison: Comparison) -> Prevalence:
    groups, clusters, within, weights = comparison
    if within is not None and within.name == groups.name:
        raise LadleError(
            "{option[by]} and {option[within]} are both {name!r}. Give two different columns.",
            name=groups.name,
        )
    cells, codes = groups.codes | (0 if within is None else within.codes << 32), groups.codes.copy()
    keys, codes[model.is_placed] = np.unique(cells[model.is_placed], return_inverse=True)
    shares = _shares_by(model, codes, clusters, weights)
    labels = {
        part.name: pd.Series(part.labels).to_numpy()[places]
        for part, places in ((groups, keys & 0xFFFFFFFF), (within, keys >> 32))
        if part is not None
    }
    what = say(
        "Each share is a mean over a group's documents, of the topic's share of a document's "
        "words. The 95% intervals treat the {units} as independent, and the topics as known. "
        "Nothing is held equal, so a gap between groups may come from something else, such as "
        "when they wrote.",
        units=clusters.units,
    )
    used = which_mixes(model, int(shares.documents.sum()))
    return Prevalence(labels, shares, together([what, used]))
