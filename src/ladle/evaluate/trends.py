"""Each topic's share as a smooth curve over time or a number, in each group."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from ladle.core.tallies import Floats
from ladle.corpus.variables import Variable
from ladle.errors import LadleError
from ladle.evaluate.comparisons import Comparison
from ladle.evaluate.effects import FEWEST_CLUSTERS, effects
from ladle.evaluate.findings import is_clear
from ladle.evaluate.groups import Groups
from ladle.evaluate.regression import Design, curve, shares_in_blocks
from ladle.locales import NOTHING, Message, listed, say
from ladle.model import Model
from ladle.options.groups import Question

_N_POINTS = 60  # at which a curve is drawn
_LEAST_TIME_WITHIN = 0.05  # of time's variance; five eras in a row leave less within them


class Trend(NamedTuple):
    """Points x topics, with a 95% band; NaN where the curve rests on one cluster."""

    group: str
    points: Floats
    mean: Floats
    low: Floats
    high: Floats


def trends(model: Model, by: Variable, comparison: Comparison) -> list[Trend]:
    """Fit a smooth curve for each group that has enough clusters and values."""
    _, clusters, within, weights = comparison
    if by.kind == "category":
        raise LadleError(
            "A trend needs dates or numbers, and {name!r} has categories.", name=by.name
        )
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
        blocks = (shares for _, shares in shares_in_blocks(model, rows))
        mean, errors, freedom = design.jackknife(blocks, spline(points), codes)
        margin = scipy.special.stdtrit(freedom, 0.975)[:, None] * errors
        found.append(
            Trend(str(label), points, *np.clip([mean, mean - margin, mean + margin], 0, 1))
        )
    if not found:
        raise LadleError(
            "A trend needs two values of {name!r}, and {fewest_clusters} clusters.",
            name=by.name,
            fewest_clusters=FEWEST_CLUSTERS,
        )
    return found


class Slopes(NamedTuple):
    rising: list[tuple[int, Message]]  # topics, each with any caution
    falling: list[tuple[int, Message]]
    checked: Message  # which columns were held equal


def slopes(model: Model, in_time: Comparison, columns: Sequence[Groups]) -> Slopes:
    """Find the topics whose share changes by more than chance would explain, the steepest first.

    Each has a caution if its trend vanishes with one of these `columns` of categories held equal.
    """
    name, cluster = in_time.groups.name, in_time.clusters.name
    table = effects(model, Question(name, cluster=cluster)).tests
    clear = table[is_clear(table)].sort_values("estimate", key=abs, ascending=False)
    explained: dict[str, Any] = {}
    for groups in columns if len(clear) else ():
        if groups.positions is None and not _names_eras(groups, in_time.groups):
            with suppress(LadleError):  # too few clusters are left for a test
                levels = pd.Series(pd.Categorical(groups.codes), name=groups.name)
                held = effects(model, Question(name, [levels], cluster)).tests
                explained[groups.name] = _has_vanished(table, held)

    def with_cautions(topics: Iterable[int]) -> Iterator[tuple[int, Message]]:
        for topic in topics:
            names = [column for column, has_vanished in explained.items() if has_vanished[topic]]
            caution = say("This trend vanishes with {names} held equal.", names=listed(names))
            yield topic, caution if names else NOTHING

    checked = say(
        "Each was tested again with each of these held equal: {names}.", names=listed([*explained])
    )
    return Slopes(
        list(with_cautions(clear["topic"][clear["estimate"] > 0].tolist())),
        list(with_cautions(clear["topic"][clear["estimate"] < 0].tolist())),
        checked if explained else NOTHING,
    )


def _names_eras(groups: Groups, times: Groups) -> bool:
    """Whether the groups follow one another, as presidents do. No trend is left within those."""
    steps = pd.Series(times.codes).where((times.codes >= 0) & (times.codes < len(times.known)))
    within = steps - steps.groupby(groups.codes).transform("mean")
    return bool(within.var() < _LEAST_TIME_WITHIN * steps.var())


def _has_vanished(plain: pd.DataFrame, held: pd.DataFrame) -> "pd.Series[bool]":
    """Tell whether the second slope is under half the first, and no finding in the same direction.

    An interval that still holds the first slope only shows that the test has become weak.
    """
    ratios = held["estimate"] / plain["estimate"]
    is_found = is_clear(held) & (ratios > 0)
    is_ruled_out = (plain["estimate"] < held["low"]) | (plain["estimate"] > held["high"])
    return (ratios < 0.5) & ~is_found & is_ruled_out
