"""Each topic's share as a smooth curve over time or a number, in each group."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ladle.core.tallies import Floats
from ladle.corpus.variables import Variable
from ladle.errors import LadleError
from ladle.evaluate.clusters import Clusters
from ladle.evaluate.effects import FEWEST_CLUSTERS
from ladle.evaluate.groups import Groups
from ladle.evaluate.regression import Design, curve
from ladle.model import Model

_N_POINTS = 60


class Trend(NamedTuple):
    """Points x topics, with a 95% band; NaN where the curve rests on one cluster."""

    group: str
    points: Floats
    mean: Floats
    low: Floats
    high: Floats


def trends(
    model: Model,
    by: Variable,
    within: Groups | None,
    clusters: Clusters,
    weights: Floats | None = None,
) -> list[Trend]:
    """Groups with too few clusters or values for a curve are left out."""
    if by.kind == "category":
        raise LadleError(f"A trend needs dates or numbers, and {by.name!r} has categories.")
    is_used = model.is_placed & ~np.isnan(by.values if weights is None else by.values + weights)
    found = []
    for code, label in enumerate(within.labels if within else [""]):
        is_member = True if within is None else within.codes == code
        rows = np.flatnonzero(is_used & is_member)
        values = by.values[rows]
        distinct, codes = np.unique(clusters.codes[rows], return_inverse=True)
        if len(distinct) < FEWEST_CLUSTERS or not np.ptp(values):
            continue
        # With few clusters, a curve of many bends would follow single ones.
        spline = curve(values, max(1, len(distinct) // 5))
        points = np.linspace(values.min(), values.max(), _N_POINTS)
        design = Design(spline(values), None if weights is None else weights[rows])
        mean, errors, freedom = design.jackknife(model, rows, spline(points), codes)
        margin = stdtrit(freedom, 0.975)[:, None] * errors
        found.append(
            Trend(str(label), points, *np.clip([mean, mean - margin, mean + margin], 0, 1))
        )
    if not found:
        raise LadleError(
            f"A trend needs two values of {by.name!r}, and {FEWEST_CLUSTERS} clusters."
        )
    return found
