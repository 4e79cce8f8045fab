"""A code's share in each group: the predictor's mean, corrected by its error on the sample.

This is survey sampling's difference estimator. docs/counting.md has the formulas.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from ladle.core.tallies import Floats, Integers
from ladle.corpus.coding import NO, UNJUDGED, YES
from ladle.counting.sample import FEWEST_SAMPLED, MOST_MISSED


class Base(NamedTuple):
    """What is counted. A unit is a text, or all that one respondent wrote within a group."""

    rows: Integers  # the documents
    units: Integers  # each row's unit
    groups: Integers  # each unit's group
    weights: Floats  # each unit's weight
    n_groups: int

    @classmethod
    def of(
        cls, groups: Integers, n_groups: int, people: Integers | None, weights: Floats
    ) -> "Base":
        """Take a value for each document. One whose group is -1, or weight NaN, is left out."""
        rows = np.flatnonzero((groups >= 0) & ~np.isnan(weights))
        if people is None:
            return cls(rows, np.arange(len(rows)), groups[rows], weights[rows], n_groups)
        units, keys = pd.factorize(groups[rows] << 32 | people[rows])
        return cls(
            rows,
            units,
            keys >> 32,
            np.bincount(units, weights[rows]) / np.bincount(units),
            n_groups,
        )

    @property
    def has_shared_units(self) -> bool:
        return len(self.groups) < len(self.rows)

    def sizes(self) -> Integers:
        return np.bincount(self.groups, minlength=self.n_groups)

    def total_weights(self) -> Floats:
        return np.asarray(np.bincount(self.groups, self.weights, self.n_groups), float)

    def mean(self, of_units: NDArray[Any]) -> Floats:
        return _ratio(
            np.bincount(self.groups, self.weights * of_units, self.n_groups), self.total_weights()
        )

    def any_of(self, probabilities: NDArray[Any]) -> Floats:
        """Return the chance that any of a unit's texts has the code, if they are independent."""
        if not self.has_shared_units:
            return probabilities
        with np.errstate(divide="ignore"):
            return -np.expm1(np.bincount(self.units, np.log1p(-probabilities.astype(float))))


class Evidence(NamedTuple):
    """What is known of one code, for each of a base's rows."""

    probabilities: Floats  # none from the row's own code
    marks: NDArray[np.int8]
    weights: Floats  # in the sample; 0 outside it
    could_be_drawn: NDArray[np.bool_]


class Shares(NamedTuple):
    """For each group. Without a margin, `low` and `high` are NaN."""

    share: Floats
    low: Floats
    high: Floats
    n_sampled: Integers


def _ratio(above: NDArray[Any], below: NDArray[Any]) -> Floats:
    return np.asarray(np.divide(above, below, out=np.full(len(below), np.nan), where=below > 0))


def without_margin(shares: Floats) -> Shares:
    missing = np.full(len(shares), np.nan)
    return Shares(shares, missing, missing, np.zeros(len(shares), np.int64))


def predicted(base: Base, probabilities: Floats) -> Shares:
    """Return the shares as the predictor alone has them."""
    return without_margin(base.mean(base.any_of(probabilities)) - _overlap(base, probabilities)[1])


def corrected(base: Base, evidence: Evidence) -> Shares:
    """Correct each group that has enough of the sample. Any other gets the predictor's share."""
    probabilities, marks, sample_weights, could_be_drawn = evidence
    groups, of_units = base.groups[base.units], base.any_of(probabilities)
    # How far a unit's chance moves with that of one of its texts.
    pulls = base.weights[base.units] * (1 - of_units[base.units]) / (1 - probabilities)

    def total(values: NDArray[Any]) -> Floats:
        return np.asarray(np.bincount(groups, pulls * values, base.n_groups), float)

    everything, rows = total(np.ones(1)), np.flatnonzero(sample_weights)
    expected = _ratio(total(probabilities), everything)
    sampled = _Sampled(groups[rows], base.n_groups, pulls[rows], sample_weights[rows])
    plain, errors = sampled.mean(marks[rows] == YES), marks[rows] - probabilities[rows]
    of_texts = (expected + sampled.mean(errors)).clip(0, 1)
    # A predictor can only be seen to help where the sample has the code, hence the added text.
    one_text = 1 / np.maximum(1, sampled.sizes())
    gain = (plain * (1 - plain) + one_text) / (sampled.variance(errors) + one_text)
    limits = np.array(
        [of_texts, *_wilson(of_texts, sampled.quantile() ** 2 * sampled.precision_lacked() / gain)]
    )
    share, low, high = base.mean(of_units) + (limits - expected) * _ratio(
        everything, base.total_weights()
    )
    least, likely, most = _overlap(base, probabilities)

    # The coded texts alone set limits, which meet once all are coded.
    certain, possible = (base.mean(base.any_of(known)) for known in (marks == YES, marks != NO))
    share, low, high = np.clip([share - likely, low - most, high - least], certain, possible)
    has_margin = (sampled.sizes() >= FEWEST_SAMPLED) & (
        total(~could_be_drawn) <= MOST_MISSED * everything
    )
    uncorrected = predicted(base, np.where(marks == UNJUDGED, probabilities, marks)).share
    exact = np.where(certain == possible, certain, np.nan)
    return Shares(
        np.where(has_margin, share, np.clip(uncorrected, certain, possible)),
        np.where(has_margin, low, exact),
        np.where(has_margin, high, exact),
        sampled.sizes(),
    )


class _Sampled:
    """Weighted statistics of the sampled rows, by group."""

    def __init__(
        self, groups: Integers, n_groups: int, pulls: Floats, sample_weights: Floats
    ) -> None:
        self._groups, self._n_groups = groups, n_groups
        self._weights, self._uncoded = pulls * sample_weights, 1 - 1 / sample_weights

    def _sum(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(self._groups, values, self._n_groups)

    def sizes(self) -> Integers:
        return np.bincount(self._groups, minlength=self._n_groups)

    def mean(self, values: NDArray[Any]) -> Floats:
        return _ratio(self._sum(self._weights * values), self._sum(self._weights))

    def variance(self, values: NDArray[Any]) -> Floats:
        squares = self._weights**2
        return _ratio(
            self._sum(squares * (values - self.mean(values)[self._groups]) ** 2), self._sum(squares)
        )

    def quantile(self) -> Floats:
        """Return Student's quantile for 95%, since the predictor's gain is itself estimated."""
        n_effective = _ratio(self._sum(self._weights) ** 2, self._sum(self._weights**2))
        return np.asarray(scipy.special.stdtrit(np.maximum(1, n_effective - 1), 0.975))

    def precision_lacked(self) -> Floats:
        """Return 1 over the size of the plain sample, from endless texts, that is as precise."""
        return _ratio(self._sum(self._weights**2 * self._uncoded), self._sum(self._weights) ** 2)


def _wilson(share: Floats, step: Floats) -> tuple[Floats, Floats]:
    """Return the score interval. `step` is the squared quantile over the size of the sample."""
    half = np.sqrt(step * share * (1 - share) + step**2 / 4)
    return (share + step / 2 - half) / (1 + step), (share + step / 2 + half) / (1 + step)


def _overlap(base: Base, probabilities: Floats) -> tuple[Floats, Floats, Floats]:
    """Return how much respondents who repeat themselves lower the share: least, likely and most.

    A sample of texts seldom has two by one respondent, so it can't measure that. But the
    probabilities show it for all respondents, weakened by the predictor's noise.
    """
    if not base.has_shared_units:
        return (nothing := np.zeros(base.n_groups)), nothing, nothing
    largest = np.zeros(len(base.groups))
    np.maximum.at(largest, base.units, probabilities)
    at_most = base.mean(base.any_of(probabilities) - largest)
    mean, sizes = probabilities.mean(), np.bincount(base.units)
    centred, n_pairs = probabilities - mean, sizes @ (sizes - 1) / 2
    variance = max(centred.var(), 1e-12)
    products = (np.square(np.bincount(base.units, centred)).sum() - centred @ centred) / 2
    correlation, error = products / n_pairs / variance, n_pairs**-0.5
    explained = variance / max(mean * (1 - mean), 1e-12)
    # Copies share their noise, so their codes correlate as much. Other texts' correlate more.
    likely = np.clip(correlation / max(explained**0.5, 0.5), 0, 1)
    most = np.clip((correlation + error) / explained, likely, 1)
    return min(0, correlation) * at_most, likely * at_most, most * at_most


def parts_of_whole(shares: Shares, totals: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each group's part of all texts with the code, and its 95% interval.

    The interval joins those of the group and the rest, as Donner and Zou (2012) do for a ratio.
    """
    own, own_low, own_high = (
        np.nan_to_num(shares[n] * totals, nan=np.nan if n else 0) for n in range(3)
    )
    rest = own.sum() - own
    # A small group without a margin may have any share.
    falls, rises = np.square(
        [
            np.where(np.isnan(own_low), own, own - own_low),
            np.where(np.isnan(own_high), totals - own, own_high - own),
        ]
    )
    rest_low = np.maximum(0, rest - np.sqrt(np.maximum(0, falls.sum() - falls)))
    rest_high = rest + np.sqrt(np.maximum(0, rises.sum() - rises))
    low = _least_part(own, own_low, rest, rest_high)
    high = np.where(np.isnan(own_low), np.nan, 1 - _least_part(rest, rest_low, own, own_high))
    return _ratio(own, own + rest), low, high


def _least_part(own: Floats, own_low: Floats, rest: Floats, rest_high: Floats) -> Floats:
    room = own_low * (2 * own - own_low)
    root = np.sqrt(np.maximum(0, (own * rest) ** 2 - room * rest_high * (2 * rest - rest_high)))
    return np.where(own_low == 0, 0, _ratio(room, room + own * rest + root))
