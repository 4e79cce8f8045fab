"""Refuses the claim that some rows are a random sample, where the rows themselves deny it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.tallies import Integers
from ladle.corpus import Corpus
from ladle.corpus.codes import holds_ticks
from ladle.corpus.coding import Coding, Draw
from ladle.corpus.variables import leading_columns, levels_of
from ladle.errors import LadleError
from ladle.locales import Message, say

_PLAINLY_FALSE = 1e-6  # a p-value; a true sample is then refused about once in 100,000 times
_MOST_LEVELS = 200  # in a column whose groups are compared


def with_claim(
    coding: Coding, corpus: Corpus, is_counted: NDArray[np.bool_], drawn: Integers
) -> Coding:
    """Make the coded rows a sample, on the user's word. `drawn` are the rows of earlier samples."""
    if np.isin(coding.rows, drawn).all():
        return coding  # Ladle's own rule for skipped rows holds
    _check(corpus, is_counted, np.isin(np.flatnonzero(is_counted), coding.rows))
    draw = Draw(coding.rows, np.ones(len(corpus), bool), len(coding.rows), is_claimed=True)
    return replace(coding, draws=(draw,))


def _check(corpus: Corpus, is_counted: NDArray[np.bool_], is_chosen: NDArray[np.bool_]) -> None:
    if is_chosen.all() or not is_chosen.any():
        return
    for p_value, reason in _tests(corpus, is_counted, is_chosen):
        if p_value < _PLAINLY_FALSE:
            raise LadleError(
                "These {n:,} rows were not drawn at random: {reason}. Leave out "
                "{option[at_random=True]}, so that they only teach the model, and then code a "
                "sample that Ladle draws.",
                n=int(is_chosen.sum()),
                reason=reason,
            )


def _tests(
    corpus: Corpus, is_counted: NDArray[np.bool_], is_chosen: NDArray[np.bool_]
) -> Iterator[tuple[float, Message]]:
    places, n_chosen = np.arange(len(is_chosen)), int(is_chosen.sum())
    n_runs = int(np.sum(np.diff(is_chosen, prepend=False) & is_chosen))
    # The number of runs among n of N rows is hypergeometric.
    runs = scipy.stats.hypergeom(len(places), len(places) - n_chosen + 1, n_chosen)
    yield runs.cdf(n_runs), say("they stand together in the file")
    spread = scipy.stats.ks_2samp(places[is_chosen], places[~is_chosen], method="asymp")
    yield spread.pvalue, say("they are not spread over the whole file")
    lengths = np.diff(corpus.offsets)[is_counted]
    if np.ptp(lengths):
        by_length = scipy.stats.mannwhitneyu(
            lengths[is_chosen], lengths[~is_chosen], method="asymptotic"
        )
        yield by_length.pvalue, say("they are much longer or shorter than the other texts")
    for name in leading_columns(corpus):
        levels, labels = levels_of(corpus.metadata[name][is_counted])
        # A column that tells the coded rows from the others, such as the codes, proves nothing.
        is_flag = len(set(levels[~is_chosen & (levels >= 0)])) < 2 and holds_ticks(labels)
        if 1 < len(labels) <= _MOST_LEVELS and not is_flag:
            sizes, chosen = (
                np.bincount(levels[own & (levels >= 0)], minlength=len(labels))
                for own in (True, is_chosen)
            )
            law = scipy.stats.hypergeom(sizes.sum(), sizes, chosen.sum())
            least = min(law.cdf(chosen).min(), law.sf(chosen - 1).min())
            yield (
                least * 2 * len(labels),
                say("some values of {name!r} are far too common or too rare among them", name=name),
            )
