"""Histograms of a chain's counts, which are all that the priors and the log joint need."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.word_languages import WordLanguages

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


def log_rising(counts: NDArray[Any], prior: float | Floats) -> Floats:
    """Return log Gamma(count + prior) / Gamma(prior) for each count."""
    return np.asarray(scipy.special.gammaln(counts + prior) - scipy.special.gammaln(prior))


def log_rising_slope(counts: NDArray[Any], prior: float | Floats) -> Floats:
    """Return the derivative of `log_rising` by the prior."""
    return np.asarray(scipy.special.digamma(counts + prior) - scipy.special.digamma(prior))


class Histogram(NamedTuple):
    """`times[i]` cells of column `columns[i]` of a table hold `counts[i]`. Zeros are left out.

    `times` is negative for pseudo-counts: they are part of the prior, so their term is subtracted.
    """

    columns: Integers
    counts: Integers
    times: Integers

    def log_rising(self, prior: float | Floats) -> float:
        """Return the sum over cells of log Gamma(count + prior) / Gamma(prior)."""
        prior = prior[self.columns] if isinstance(prior, np.ndarray) else prior
        return float(np.sum(self.times * log_rising(self.counts, prior)))


class Tally(NamedTuple):
    documents: Histogram  # columns are topics
    words: Histogram  # columns are words if eta is a vector, and otherwise all 0
    totals: Integers  # by topic, with any pseudo-counts
    sizes: Histogram  # of the totals in each language; columns are languages
    lengths: Histogram  # of the documents
    languages: WordLanguages


def of_values(values: Integers, column: int = 0) -> Histogram:
    counts, times = np.unique(values[values > 0], return_counts=True)
    return Histogram(np.full_like(counts, column), counts, times)


def of_rows(table: Integers) -> Histogram:
    """Make a histogram whose columns are the table's rows."""
    return joined([of_values(row, number) for number, row in enumerate(table)])


def negated(histogram: Histogram) -> Histogram:
    return histogram._replace(times=-histogram.times)


def joined(parts: Sequence[Histogram]) -> Histogram:
    return Histogram(*(np.concatenate(field) for field in zip(*parts, strict=True)))


def merged(parts: Sequence[Histogram]) -> Histogram:
    """Merge histograms into sorted entries, so that sums don't depend on how they were split."""
    columns, counts, times = joined(parts)
    keys, places = np.unique(columns << 32 | counts, return_inverse=True)
    return Histogram(keys >> 32, keys & 0xFFFFFFFF, np.bincount(places, times).astype(np.int64))
