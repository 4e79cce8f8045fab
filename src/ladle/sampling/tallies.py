"""A chain's counts boiled down to histograms, and the log joint that follows from them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from ladle._kernels.tally import BINS

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


class Histogram(NamedTuple):
    """`times[i]` cells of column `columns[i]` of a table hold `counts[i]`. Zeros are left out."""

    columns: Integers
    counts: Integers
    times: Integers

    def log_rising(self, prior: float | Floats) -> float:
        """The sum over cells of log Gamma(count + prior) / Gamma(prior)."""
        prior = prior[self.columns] if isinstance(prior, np.ndarray) else prior
        return float(np.sum(self.times * (gammaln(self.counts + prior) - gammaln(prior))))


class Tally(NamedTuple):
    documents: Histogram  # columns are topics
    words: Histogram  # columns are words if eta is a vector, and otherwise all 0
    totals: Integers


def gather(tally: Callable[[Integers, Integers], int], n_columns: int, n_tokens: int) -> Histogram:
    """Run a tally kernel over a table whose counts add up to at most `n_tokens`."""
    small = np.zeros((BINS, n_columns), np.int64)
    large = np.empty((n_tokens // BINS + 1, 2), np.int64)
    large = large[: tally(small, large)]
    small[0] = 0
    counts, columns = np.nonzero(small)
    listed = Histogram(large[:, 0], large[:, 1], np.ones(len(large), np.int64))
    return joined([Histogram(columns, counts, small[counts, columns]), listed])


def of_values(values: Integers) -> Histogram:
    counts, times = np.unique(values[values > 0], return_counts=True)
    return Histogram(np.zeros_like(counts), counts, times)


def joined(parts: Sequence[Histogram]) -> Histogram:
    return Histogram(*(np.concatenate(field) for field in zip(*parts, strict=True)))


def merged(parts: Sequence[Histogram]) -> Histogram:
    """One sorted entry per column and count, so sums over it don't depend on how it was split."""
    columns, counts, times = joined(parts)
    keys, places = np.unique(columns << 32 | counts, return_inverse=True)
    return Histogram(keys >> 32, keys & 0xFFFFFFFF, np.bincount(places, times).astype(np.int64))


def log_joint(
    tally: Tally, lengths: Histogram, alpha: Floats, eta: float | Floats, eta_sum: float
) -> float:
    """log p(w, z | alpha, eta). `lengths` is the histogram of the documents' lengths."""
    words = tally.words.log_rising(eta) - of_values(tally.totals).log_rising(eta_sum)
    return words + tally.documents.log_rising(alpha) - lengths.log_rising(float(alpha.sum()))
