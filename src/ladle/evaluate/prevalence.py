"""Topics' mean share by a category or over time."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray
from scipy.special import stdtrit

from ladle.core.tallies import Floats
from ladle.corpus.periods import periods_of
from ladle.corpus.variables import column_of, levels_of, times_of, weights_of
from ladle.errors import LadleError, LadleWarning
from ladle.evaluate.clusters import Clusters, cluster_hint, clusters_of, likelier_cluster
from ladle.evaluate.regression import satterthwaite, shares_in_blocks
from ladle.model import Model
from ladle.runtime.memory import require_memory
from ladle.runtime.progress import activity

MISSING = "(missing)"
_PERIODS = {"day": "D", "month": "M", "quarter": "Q", "year": "Y", "decade": "Y", "century": "Y"}
_YEARS = {"decade": 10, "century": 100}
_DAYS = {"day": 1, "month": 30.4, "quarter": 91.3, "year": 365.25}
_MOST_PERIODS = 60


class Groups(NamedTuple):
    name: str
    labels: list[Any]  # in order; MISSING comes last
    codes: NDArray[np.int64]
    positions: list[float] | None = None  # in years, for each period of time
    period: str | None = None

    @property
    def known(self) -> list[Any]:
        """The labels without MISSING."""
        return [label for label in self.labels if label != MISSING]

    @property
    def largest(self) -> Any:
        """The known label that has the most documents."""
        return self.labels[np.bincount(self.codes)[: len(self.known)].argmax()]


class Shares(NamedTuple):
    """Groups x topics, with a 95% interval for each mean."""

    documents: NDArray[np.int64]
    mean: Floats
    low: Floats
    high: Floats
    clusters: NDArray[np.int64]


def group(
    column: "pd.Series[Any]", period: str | None = None, dayfirst: bool | None = None
) -> Groups:
    """Dates fall into the shortest period that gives at most 60 groups. Years stay years."""
    if period is not None and period not in _PERIODS:
        raise LadleError(f"period must be one of {', '.join(_PERIODS)}; not {period!r}.")
    times = times_of(column, dayfirst, insist=period is not None)
    positions = None
    if times is None and period is not None:
        raise LadleError(f"{column.name!r} doesn't hold dates, so it has no periods.")
    if times is None:
        codes, labels = levels_of(column)
    else:
        periods, period = _in_periods(times, period)
        codes, found = pd.factorize(periods, sort=True)
        positions = [_position(label) for label in found.tolist()]
        labels = [label if isinstance(label, int) else str(label) for label in found.tolist()]
    if (codes < 0).any():
        codes, labels = np.where(codes < 0, len(labels), codes), [*labels, MISSING]
    return Groups(str(column.name), labels, codes.astype(np.int64), positions, period)


def _in_periods(times: "pd.Series[Any]", period: str | None) -> tuple["pd.Series[Any]", str | None]:
    """Each time's period, and the name of that period unless they are years already."""
    are_years = times.dtype.kind != "M"
    if period in _YEARS:
        years = (times if are_years else times.dt.year).astype("Int64")
        return years // _YEARS[period] * _YEARS[period], period
    if are_years and period not in (None, "year"):
        raise LadleError(
            f"{times.name!r} holds only years, so it can't be grouped by {period}. "
            "Use a column of dates, or the period year, decade or century."
        )
    if are_years:
        return times.astype("Int64"), None
    if period is None:
        days = (times.max() - times.min()).days if times.notna().any() else 0
        fitting = (name for name, length in _DAYS.items() if days / length < _MOST_PERIODS)
        return _in_periods(times, next(fitting, "decade"))
    return times.dt.to_period(_PERIODS[period]), period


def _position(period: Any) -> float:
    """In years."""
    if isinstance(period, int):
        return float(period)
    day = period.asfreq("D", "S")
    return float(day.year + (day.day_of_year - 1) / (365 + day.is_leap_year))


def stretches(positions: Sequence[float]) -> list[list[int]]:
    """The runs of periods with no gap, so that no line is drawn where there are no documents.

    The usual step is the shortest, since documents may come only every fourth year.
    """
    steps = np.diff(positions)
    after_gaps = np.flatnonzero(steps > 1.5 * steps.min(initial=np.inf)) + 1
    return [run.tolist() for run in np.split(np.arange(len(positions)), after_gaps)]


def own_clusters(clusters: Clusters) -> NDArray[np.int64]:
    """A document with no cluster is one of its own."""
    codes = clusters.codes
    return np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes)


def shares_by(
    model: Model, codes: NDArray[np.int64], clusters: Clusters, weights: Floats | None = None
) -> Shares:
    """The interval is Student's, on a jackknife over a group's clusters. With one it is NaN.

    A document whose weight is NaN is left out.
    """
    n_groups, units = int(codes.max()) + 1, own_clusters(clusters)
    require_memory(100 * n_groups * model.n_topics, "This prevalence", "Use fewer groups.")
    rows: Any = slice(None) if weights is None else np.flatnonzero(~np.isnan(weights))
    codes, weights = codes[rows], np.ones(len(codes)) if weights is None else weights[rows]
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


def groups_for(
    model: Model,
    by: Any,
    period: str | None = None,
    dayfirst: bool | None = None,
    periods: Any = None,
) -> Groups:
    column = column_of(model.require_documents("comparing groups").corpus, by, "by")
    if periods is None:
        return group(column, period, dayfirst)
    if period is not None:
        raise LadleError("Give period or periods, not both.")
    name, labels, codes = periods_of(column, periods, dayfirst)
    if empty := [label for number, label in enumerate(labels) if number not in codes]:
        raise LadleError(f"No document is in the period {empty[0]}. Leave it out.")
    missing = [MISSING] if (codes < 0).any() else []
    return Groups(name, labels + missing, np.where(codes < 0, len(labels), codes))


def weights_for(model: Model, given: Any) -> Floats | None:
    if given is None:
        return None
    weights = weights_of(model.require_documents("prevalence").corpus, given)
    if n_missing := int(np.isnan(weights.values).sum()):
        message = f"{n_missing:,} documents have no weight in {weights.name!r}, and are left out."
        warnings.warn(message, LadleWarning, stacklevel=3)
    return weights.values


def series_for(model: Model, within: Any, dayfirst: bool | None = None) -> Groups | None:
    corpus = model.require_documents("prevalence").corpus
    return (
        None
        if within is None
        else group(column_of(corpus, within, "within", "within"), None, dayfirst)
    )


def clusters_for(model: Model, cluster: Any, compared: Groups) -> Clusters:
    """Warns if another column may be the right cluster."""
    corpus = model.require_documents("prevalence").corpus
    clusters = clusters_of(corpus, cluster)
    if compared.positions is None and (name := likelier_cluster(model, compared.codes, clusters)):
        warnings.warn(cluster_hint(name, compared.name).en, LadleWarning, stacklevel=3)
    return clusters


@activity("Comparing groups")
def prevalence(
    model: Model, groups: Groups, within: Groups | None, clusters: Clusters, weights: Floats | None
) -> pd.DataFrame:
    if within is not None and within.name == groups.name:
        raise LadleError(f"by and within are both {groups.name!r}. Give two different columns.")
    keys, codes = np.unique(
        groups.codes | (0 if within is None else within.codes << 32), return_inverse=True
    )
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
    return pd.DataFrame(labels | table)
