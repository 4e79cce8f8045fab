"""How wide the margins are, and how many more rows a narrower one needs."""

import math

import numpy as np

from ladle.counting.counts import Counts

_Z = 1.96  # standard errors on either side of a 95% interval
USUAL_MARGINS = 0.1, 0.07, 0.05, 0.04, 0.03, 0.02, 0.01, 0.005


def widest(counts: Counts) -> float | None:
    """Return half the width of the widest interval, or None if no count has one."""
    margins = np.array([(own.high - own.low) / 2 for own in counts.shares])
    return None if np.isnan(margins).all() else float(np.nanmax(margins))


def rows_for(counts: Counts, n_texts: int, margin: float) -> int:
    """Estimate how many more sampled rows would bring every code's overall margin down to this.

    It assumes that the predictor gets no better, so it errs on the high side.
    """
    needs = [0.0]
    for own in counts.shares:
        now, n_sampled = (own.high[0] - own.low[0]) / 2, int(own.n_sampled[0])
        if now > margin:
            lacking = max(0, 1 / n_sampled - 1 / n_texts) * (margin / now) ** 2
            needs.append(1 / (1 / n_texts + lacking) - n_sampled)
        elif np.isnan(now):
            needs.append(plain_rows_for(n_texts, margin))
    return math.ceil(max(needs))


def plain_rows_for(n_texts: int, margin: float) -> int:
    """Return the sample that gives this margin for a share of one half, with no predictor."""
    return math.ceil(1 / (1 / n_texts + (2 * margin / _Z) ** 2))
